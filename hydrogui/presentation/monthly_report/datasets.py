"""The columns of `hydrogui dosing report` and `hydrogui dosing shifts`."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.dosing import ShiftEntry
from hydrogui.core.dosing.plant import compute_cost
from hydrogui.core.dosing.reporting import Compliance, MonthlyReport
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.datasets import Dataset
from hydrogui.presentation.dosing.datasets import flag_simulated

_RESULTS = {True: "met", False: "not-met", None: ""}


def _to_floats(values: Sequence[float | None]) -> np.ndarray:
    return np.array(values, float)


def _get_percent_met(compliance: Compliance) -> float | None:
    return None if compliance.fraction_met is None else 100 * compliance.fraction_met


def build_compliance_dataset(report: MonthlyReport) -> Dataset:
    """Build one row per outlet measure. The month's coagulant figures are repeated in each."""
    outlets, used, plant = report.outlets, report.consumption, report.plant
    own = [item.compliance for item in outlets]
    standard = [item.standard_compliance or item.compliance for item in outlets]
    readings = [item.readings.values if len(item.readings) else np.full(1, np.nan) for item in outlets]
    totals = {
        "volume_m3": used.volume,
        "coagulant_kg": used.basis_kg,
        "mean_dose": used.mean_dose,
        "cost_per_1000_m3": used.mean_dose and compute_cost(plant, used.mean_dose),
    }
    dataset: Dataset = [
        ("column", np.array(plant.outlet_columns, object)),
        ("reading_count", np.array([item.reading_count for item in own])),
        ("percent_met", _to_floats(list(map(_get_percent_met, own)))),
        ("result", np.array([_RESULTS[item.is_compliant] for item in own], object)),
        *((f"limit_{name}", _to_floats([getattr(item.limit, name) for item in own])) for name in ("min", "max")),
        (
            "percent_required",
            _to_floats([100 * (item.limit.share or 1) if item.limit.is_set else None for item in own]),
        ),
        ("never_above", _to_floats([item.limit.never_above for item in standard])),
        ("never_above_count", np.array([item.never_above_count for item in standard])),
        ("standard_percent_met", _to_floats(list(map(_get_percent_met, standard)))),
        ("standard_result", np.array([_RESULTS[item.is_compliant] for item in standard], object)),
        ("exceedance_count", np.array([len(item.exceedances) for item in outlets])),
        (
            "exceedance_hours",
            _to_floats([sum(event.duration.total_seconds() for event in item.exceedances) / 3600 for item in outlets]),
        ),
        ("percent_missing", _to_floats([100 * item.missing_fraction for item in outlets])),
        *((name, _to_floats([getattr(values, name)() for values in readings])) for name in ("min", "mean", "max")),
        ("month", np.full(len(outlets), format_month(report.month), object)),
        *((name, _to_floats([value] * len(outlets))) for name, value in totals.items()),
    ]
    return flag_simulated(dataset, report.log.simulated)


def build_exceedances_dataset(report: MonthlyReport) -> Dataset:
    columns = [item.outlet.column for item in report.outlets for _event in item.exceedances]
    events = [event for item in report.outlets for event in item.exceedances]
    return [
        ("column", np.array(columns, object)),
        ("start", np.array([event.start for event in events], "datetime64[s]")),
        ("duration_minutes", _to_floats([event.duration.total_seconds() / 60 for event in events])),
        ("peak", _to_floats([event.peak for event in events])),
        ("reading_count", np.array([event.reading_count for event in events], np.int64)),
    ]


def build_shift_dataset(entries: Sequence[ShiftEntry]) -> Dataset:
    """Build one row per entry, ending with a column for each raw-water reading."""
    names = dict.fromkeys(name for entry in entries for name in entry.readings)
    return [
        ("time", np.array([entry.time for entry in entries], "datetime64[s]")),
        ("dose", _to_floats([entry.dose for entry in entries])),
        ("advised", _to_floats([entry.advised_dose for entry in entries])),
        *(
            (name, np.array([getattr(entry, name) for entry in entries], object))
            for name in ("status", "basis", "operator", "reason")
        ),
        ("simulated", np.array([entry.simulated for entry in entries], bool)),
        *((name, _to_floats([entry.readings.get(name) for entry in entries])) for name in names),
    ]
