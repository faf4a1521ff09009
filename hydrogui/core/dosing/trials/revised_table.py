"""Revise a dose table from a trial's measured effect and the outlet readings of the whole log."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.model import EffectEstimate, fit_ridge
from hydrogui.core.dosing.trials.block_doses import flag_storms
from hydrogui.core.dosing.trials.dose_table import DoseTable, round_dose_up, round_significant
from hydrogui.core.dosing.trials.plan import DoseTrial
from hydrogui.core.dosing.trials.step_size import TrialReadings, take_log

_COVERAGE = 0.995  # of a cell's steps, in which its dose must be expected to meet the limit
_TARGET_LEVEL = 0.93  # of the limit
_CURVATURE_FACTOR = 1.2
_MIN_SLOPE = 0.5  # of log turbidity against log dose
_MIN_CELL_SECONDS = 48 * 3600  # a cell with fewer readings keeps the table's dose
_MAX_BAND_RATIO = 1.6  # a wider turbidity band is split
_MIN_TEMPERATURE_SPAN = 6  # a narrower range of temperatures is one band


@dataclass(frozen=True)
class RevisedTable:
    table: DoseTable
    previous_doses: tuple[tuple[float, ...], ...]  # of the trial's baseline, in the cells of `table`
    saving: float  # estimated over the log, as a fraction of the baseline's coagulant


def revise_table(
    trial: DoseTrial,
    readings: TrialReadings,
    temperature: FloatArray,
    flow: FloatArray | None,
    effect: EffectEstimate,
    lowest_ratio: float,
) -> RevisedTable:
    """Lower each cell's dose as far as its logged outlet readings allow, but not below `lowest_ratio` of the baseline.

    `readings.outlet_level` is aligned with `readings.dose`, which is mixed as in the tanks. Storm cells are unchanged.
    """
    turbidity, baseline = readings.turbidity, trial.baseline
    turbidity_bounds = _select_turbidity_bounds(trial, turbidity[np.isfinite(turbidity)])
    temperature_bounds = _select_temperature_bounds(baseline, temperature[np.isfinite(temperature)])
    # A band's upper bound lies in the same cell of the baseline as the rest of the band.
    corners = np.meshgrid([*turbidity_bounds, np.inf], [*temperature_bounds, np.inf], indexing="ij")
    previous = baseline.get_doses(*corners)
    grid = DoseTable(turbidity_bounds, temperature_bounds, tuple(map(tuple, previous.tolist())))
    # The dose at which each step would have reached the limit. The measured slope underestimates the slope there.
    slope = max(-_CURVATURE_FACTOR * np.log2(1 + effect.estimate), -np.log2(1 + effect.low), _MIN_SLOPE)
    required = take_log(readings.dose) + take_log(readings.outlet_level / _TARGET_LEVEL) / slope
    features = np.column_stack([np.ones(len(required)), take_log(turbidity), *[temperature] * bool(temperature_bounds)])
    is_usable = np.isfinite(required + features.sum(axis=1)) & ~flag_storms(trial, turbidity)
    required, features = required[is_usable], features[is_usable]
    rows, columns = grid.find_cells(turbidity[is_usable], temperature[is_usable])
    # A cell spans few changes of the weather, so its dose must also allow for the variation seen in all other cells.
    trend = features @ fit_ridge(features, required, 1e-6)
    pooled = trend + np.quantile(required - trend, _COVERAGE)
    doses = previous.copy()
    for row, column in np.ndindex(doses.shape):
        if (in_cell := (rows == row) & (columns == column)).sum() >= max(_MIN_CELL_SECONDS / trial.step_seconds, 10):
            log_dose = max(np.quantile(required[in_cell], _COVERAGE), np.median(pooled[in_cell]))
            doses[row, column] = (
                np.clip(np.exp(log_dose) / previous[row, column], lowest_ratio, 1) * previous[row, column]
            )
    for column, is_revised in enumerate((doses != previous).T):  # a revised dose also suffices in clearer water
        first = is_revised.argmax()
        doses[:first, column] = np.minimum(doses[:first, column], doses[first, column])
    doses = np.minimum(
        round_dose_up(np.maximum.accumulate(np.maximum(doses, lowest_ratio * previous), axis=0)), previous
    )
    table = DoseTable(turbidity_bounds, temperature_bounds, tuple(map(tuple, doses.tolist())))
    weights = 1 if flow is None else flow
    revised_use, previous_use = (np.nansum(item.get_doses(turbidity, temperature) * weights) for item in (table, grid))
    return RevisedTable(table, grid.doses, float(1 - revised_use / previous_use) if previous_use else 0.0)


def _select_turbidity_bounds(trial: DoseTrial, turbidity: FloatArray) -> tuple[float, ...]:
    """Return the baseline's bounds and the storm threshold, with the wide bands below that threshold split."""
    bounds = {*trial.baseline.turbidity_bounds, trial.storm_turbidity}
    lowest = max(float(np.quantile(turbidity, 0.02)), 0.05)
    for low, high in pairwise([lowest, *sorted(bound for bound in bounds if lowest < bound <= trial.storm_turbidity)]):
        count = int(np.ceil(np.log(high / low) / np.log(_MAX_BAND_RATIO)))
        inner = np.geomspace(low, high, count + 1)[1:-1]
        bounds.update(np.where(inner > 4, round_significant(inner).round(), round_significant(inner)).tolist())
    return tuple(sorted(bounds))


def _select_temperature_bounds(baseline: DoseTable, temperature: FloatArray) -> tuple[float, ...]:
    """Return the baseline's bounds, or else the rounded terciles."""
    if baseline.temperature_bounds or not len(temperature):
        return baseline.temperature_bounds
    low, *terciles, high = np.quantile(temperature, [0.05, 1 / 3, 2 / 3, 0.95])
    return tuple(np.unique(np.round(terciles)).tolist()) if high - low >= _MIN_TEMPERATURE_SPAN else ()
