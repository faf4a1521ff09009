"""Total the coagulant of a month, and compare its doses with those of earlier months in similar raw water."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant, get_flow_factor
from hydrogui.core.dosing.reporting.coverage import compute_durations
from hydrogui.core.dosing.trials import find_temperature_column
from hydrogui.core.timeseries import Month, ProcessLog, Samples, to_month, to_seconds

COMPARED_MONTHS = 12
_TURBIDITY_BIN_RATIO = 1.25
_TEMPERATURE_BIN_WIDTH = 5  # in the column's unit
_MIN_BIN_STEPS = 3
_MIN_MATCHED_FRACTION = 0.25


@dataclass(frozen=True)
class Consumption:
    mean_dose: float | None  # mg/L, which equals kg per 1,000 m³; weighted by flow if there is one
    volume: float | None  # m³; None without a flow of known unit
    basis_kg: float | None
    covered_fraction: float  # of the time, in which the dose and the flow are known


@dataclass(frozen=True)
class DoseComparison:
    """Both doses are for the reported month's raw water, as far as the earlier period had similar water."""

    month: Month | None  # None for all earlier months together
    matched_fraction: float
    earlier_dose: float
    reported_dose: float


def compute_consumption(
    plant: Plant, log: ProcessLog, samples: Samples, start: datetime, stop: datetime
) -> Consumption:
    """Integrate dose × flow over the flow's samples. Without a flow, average the dose over the steps."""
    steps = slice(*(log.find_step_index(np.datetime64(time, "s")) for time in (start, stop)))
    flow = samples[plant.flow.column].select_period(start, stop) if plant.flow else None
    if flow is None or not (flow.values > 0).any():
        doses = log[plant.dose.column][steps]
        weights = durations = np.full(len(doses), float(log.step_seconds))
        flow_factor = None
    else:
        durations = compute_durations(flow.seconds, to_seconds(stop), log.step_seconds)
        doses, weights = _hold_doses(plant, log, samples, flow.seconds), np.maximum(flow.values, 0) * durations
        flow_factor = get_flow_factor(plant)
    is_known = (doses >= 0) & ~np.isnan(weights)
    total, dosed = float(weights[is_known].sum()), float(doses[is_known] @ weights[is_known])
    return Consumption(
        dosed / total if total else None,
        flow_factor and flow_factor * total / 3600,
        flow_factor and flow_factor * dosed / 3600 / 1000,
        float(durations[is_known].sum()) / (stop - start).total_seconds(),
    )


def _hold_doses(plant: Plant, log: ProcessLog, samples: Samples, seconds: IntArray) -> FloatArray:
    """Return the last dose entry at each time. The log supplies earlier entries, and knows when one has expired."""
    entries, step_indices = samples[plant.dose.column], (seconds - to_seconds(log.times[0])) // log.step_seconds
    step_doses = log[plant.dose.column].take(step_indices, mode="clip")
    counts = entries.seconds.searchsorted(seconds, "right")
    return np.where((counts == 0) | np.isnan(step_doses), step_doses, np.append(np.nan, entries.values)[counts])


def compare_earlier_months(plant: Plant, log: ProcessLog, month: Month) -> tuple[DoseComparison, ...]:
    """Compare mean doses within bins of raw turbidity and temperature, weighted by the flow of `month`."""
    if not plant.raw_turbidity_column:
        return ()
    months = log.times.astype("datetime64[M]").astype(np.int64) + to_month(1970, 1)
    turbidity, doses = log[plant.raw_turbidity_column], log[plant.dose.column]
    temperature = log[column] if (column := find_temperature_column(plant)) else np.zeros(len(log))
    weights = log[plant.flow.column] if plant.flow else np.ones(len(log))
    is_usable = (turbidity > 0) & (doses > 0) & (weights > 0) & np.isfinite(temperature)
    is_usable &= (months >= month - COMPARED_MONTHS) & (months <= month)
    months, doses, weights = months[is_usable], doses[is_usable], weights[is_usable]
    keys = [
        np.log(turbidity[is_usable]) / np.log(_TURBIDITY_BIN_RATIO),
        temperature[is_usable] / _TEMPERATURE_BIN_WIDTH,
    ]
    bins = np.unique(np.floor(keys), axis=1, return_inverse=True)[1]

    def sum_bins(mask: np.ndarray) -> list[FloatArray]:
        return [np.bincount(bins, mask * values).astype(float) for values in (1, weights, weights * doses)]

    comparisons, (_counts, volumes, masses) = [], sum_bins(months == month)
    earlier_months = np.unique(months[months < month])[::-1].tolist()
    for earlier in [None, *earlier_months] if len(earlier_months) > 1 else earlier_months:
        counts, earlier_volumes, earlier_masses = sum_bins(months < month if earlier is None else months == earlier)
        volume = volumes[is_matched := counts >= _MIN_BIN_STEPS].sum()
        if volume > _MIN_MATCHED_FRACTION * volumes.sum():
            earlier_dose = volumes[is_matched] @ (earlier_masses[is_matched] / earlier_volumes[is_matched]) / volume
            reported_dose = masses[is_matched].sum() / volume
            comparisons.append(DoseComparison(earlier, volume / volumes.sum(), float(earlier_dose), reported_dose))
    return tuple(comparisons)
