"""Distinguish a false raw-turbidity spike from a storm's onset by the other columns that change in a storm."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing.array_operations import shift_rows
from hydrogui.core.dosing.preprocessing.cleaning import CleanedLog
from hydrogui.core.dosing.preprocessing.scaling import ColumnScaler, Scalers, StormCovariate
from hydrogui.core.dosing.preprocessing.screening import Problem, Problems, ScaledLog
from hydrogui.core.timeseries import ProcessLog

MIN_STORM_COUNT = 12  # storm onsets needed to fit a covariate
SPIKE_LOG_ODDS_THRESHOLD = 4.0  # high, because dosing a storm late is worse than dosing a false spike
_DEGREES_OF_FREEDOM = 5  # heavy tails, so that one faulty covariate cannot dominate the sum


def fit_storm_covariates(scalers: Scalers, cleaned: CleanedLog, plant: Plant) -> Scalers:
    """Add covariates to `scalers`, unless they would classify any training-period storm as a spike.

    Over the onsets, slope = median(change / rise) and residual_scale = Q80(|change - slope × rise|).
    """
    if not plant.raw_turbidity_column:
        return scalers
    split = cleaned.test_start_index
    readings = {column: scalers[column].scale(cleaned.get_measurements(column)[:split]) for column in plant.raw_columns}
    turbidity = readings.pop(plant.raw_turbidity_column)
    rise = turbidity - shift_rows(turbidity, 1)
    is_sustained = shift_rows(turbidity, -1) > turbidity - rise / 2
    onsets = np.flatnonzero(is_sustained & (rise > 0.7 * _compute_rise_threshold(scalers[plant.raw_turbidity_column])))
    updated_scalers, log_odds, rise = {}, np.zeros(len(onsets)), rise[onsets]
    for column, values in readings.items():
        change = np.diff(values, prepend=np.nan)[onsets]
        if np.isfinite(change).sum() < MIN_STORM_COUNT:
            continue
        slope = float(np.nanmedian(change / rise))
        covariate = StormCovariate(slope, float(np.nanquantile(np.abs(change - slope * rise), 0.8)))
        if 0 < covariate.residual_scale < abs(slope) * np.median(rise):
            updated_scalers[column] = replace(scalers[column], storm_covariate=covariate)
            log_odds += _compute_spike_log_odds(covariate, change, rise)
    return scalers if (log_odds > SPIKE_LOG_ODDS_THRESHOLD).any() else scalers | updated_scalers


def suppress_spikes(
    log: ProcessLog, plant: Plant, scalers: Scalers, scaled_log: ScaledLog, problems: Problems
) -> tuple[ScaledLog, Problems]:
    """Replace each sudden rise that the covariates refute with the previous reading, for that step only.

    A rise that is neither refuted nor confirmed is kept, and recorded in `ScaledLog.pre_rise_turbidity`.
    """
    turbidity_column, index, raw = plant.raw_turbidity_column, plant.raw_turbidity_index, scaled_log.raw.copy()
    if index is None:
        return scaled_log, problems
    previous = shift_rows(raw[:, index], 1)
    rise = raw[:, index] - np.fmax(previous, shift_rows(previous, 1))  # the return from a dip is not a rise
    is_sudden = rise > _compute_rise_threshold(scalers[turbidity_column])
    rise[~(is_sudden & _is_new_reading(problems[turbidity_column]))] = np.nan
    log_odds = np.zeros(len(log))
    for column in plant.raw_columns:
        if covariate := scalers[column].storm_covariate:
            change = np.diff(scalers[column].scale(log[column]), prepend=np.nan)
            change[~_is_new_reading(problems[column])] = np.nan
            log_odds += _compute_spike_log_odds(covariate, change, rise)
    is_spike = log_odds > SPIKE_LOG_ODDS_THRESHOLD
    raw[is_spike, index] = previous[is_spike]
    pre_rise = np.where(np.isfinite(rise) & (np.abs(log_odds) <= SPIKE_LOG_ODDS_THRESHOLD), previous, np.nan)
    is_imputed = np.maximum(scaled_log.is_imputed, is_spike)
    problems = problems | {turbidity_column: np.where(is_spike, Problem.SPIKE, problems[turbidity_column])}
    return replace(scaled_log, raw=raw, is_imputed=is_imputed, pre_rise_turbidity=pre_rise), problems


def _compute_rise_threshold(scaler: ColumnScaler) -> float:
    return scaler.sensor.spike_threshold / scaler.std


def _is_new_reading(problem: IntArray) -> BoolArray:
    """Flag steps that have a reading, even an outlier, directly after a valid one."""
    has_reading = np.isin(problem, (Problem.NONE, Problem.OUT_OF_RANGE, Problem.JUMP))
    return has_reading & np.append(False, problem[:-1] == Problem.NONE)


def _compute_spike_log_odds(covariate: StormCovariate, change: FloatArray, rise: FloatArray) -> FloatArray:
    """Return log p(change | no storm) - log p(change | storm) with Student's t residuals; 0 where missing."""
    residuals = (change - covariate.slope * rise, change)
    storm, no_storm = (np.log1p((x / covariate.residual_scale) ** 2 / _DEGREES_OF_FREEDOM) for x in residuals)
    # An unchanged reading is no evidence: the sensor may be stuck or between samples.
    return np.nan_to_num((_DEGREES_OF_FREEDOM + 1) / 2 * (storm - no_storm)) * (change != 0)
