"""The coagulant saved and the limits exceeded during a trial. Readings are used as logged, without cleaning."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.plant import Outlet, Plant, compute_feed_rates
from hydrogui.core.dosing.trials.plan import DoseTrial
from hydrogui.core.dosing.trials.results import Exceedance, TrialSaving
from hydrogui.core.dosing.trials.step_size import TrialReadings
from hydrogui.core.timeseries import ProcessLog


def measure_saving(plant: Plant, readings: TrialReadings, flow: FloatArray | None, is_trial: BoolArray) -> TrialSaving:
    weights = np.ones(len(is_trial)) if flow is None else flow
    differences = np.where(is_trial, (readings.baseline_dose - readings.dose) * weights, np.nan)
    saved, used = (
        float(np.nansum(differences)),
        float((readings.baseline_dose * weights)[np.isfinite(differences)].sum()),
    )
    rates = compute_feed_rates(plant, saved * plant.step_seconds / 3600, None if flow is None else 1.0)
    cost = None if rates.cost_per_day is None else rates.cost_per_day / 24
    return TrialSaving(saved / used if used else 0.0, rates.kg_per_hour, cost)


def measure_compliance(log: ProcessLog, plant: Plant, mask: BoolArray) -> float | None:
    """Return the fraction of the measured steps in `mask` in which all outlets met their limits."""
    mask = mask & np.any([np.isfinite(log[column]) for column in plant.outlet_columns], axis=0)
    has_failure = np.any([_flag_failures(log, plant, outlet) for outlet in plant.outlets], axis=0)
    return float(1 - has_failure[mask].mean()) if mask.any() else None


def find_exceedances(
    trial: DoseTrial, log: ProcessLog, plant: Plant, readings: TrialReadings
) -> tuple[Exceedance, ...]:
    exceedances, is_below_table = [], readings.dose < 0.98 * readings.baseline_dose
    for outlet, delay in zip(plant.outlets, plant.delay_steps, strict=True):
        is_failing = _flag_failures(log, plant, outlet) & trial.flag_steps(log.times)
        low, high = plant.get_limit(outlet).bounds
        for start, stop in np.flatnonzero(np.diff(is_failing, prepend=False, append=False)).reshape(-1, 2).tolist():
            values = log[outlet.column][start:stop]
            peak = float(values[np.maximum(low - values, values - high).argmax()])
            is_after_reduction = is_below_table[max(start - delay - trial.block_steps // 2, 0) : start + 1].any()
            time, duration = log.times[start].item(), (stop - start) * log.step_seconds
            exceedances.append(Exceedance(outlet.column, time, duration, peak, bool(is_after_reduction)))
    return tuple(sorted(exceedances, key=lambda exceedance: exceedance.start))


def _flag_failures(log: ProcessLog, plant: Plant, outlet: Outlet) -> BoolArray:
    values, limit = log[outlet.column], plant.get_limit(outlet)
    return np.isfinite(values) & limit.is_set & (~limit.is_met_by(values) | log.flag_over_range(outlet.column))
