"""Detect a frozen sensor whose readings still vary, but far less than they did in training."""

from functools import lru_cache

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.feedback.filters import compute_decayed_mean, compute_decayed_sum, latch_condition
from hydrogui.core.dosing.model import Advisor, DoseHistory
from hydrogui.core.dosing.preprocessing import shift_rows

# (changes, their RMS per normal noise) that a healthy sensor undercuts less than once in 10,000 steps.
_FROZEN_TESTS = ((5, 0.09), (10, 0.24))
_QUIET_TEST = (3, 0.1)  # about once in 700 steps, so it needs other evidence
_THAW_RATIO = 0.6  # of one change to the normal noise
_MAX_LATCH_STEPS = 8
_RECENT_STEPS, _RECENT_LAG = 72, 10
_MIN_NOISE_RATIO = 0.15  # of the training noise, so that a sensor stays frozen however long that lasts
_MEAN_ABSOLUTE_NORMAL = 0.8
_NORMAL_QUANTILES = {0.25: 0.319, 0.5: 0.674}  # of |N(0, 1)|


def estimate_step_noise(advisor: Advisor, column: str, quantile: float = 0.5) -> float:
    """Return the standard deviation of a column's scaled one-step change in training, from a `quantile` of its size.

    Samples several steps apart are scaled as a random walk, which underestimates the noise.
    """
    plant = advisor.plant
    index = (*plant.raw_columns, *plant.outlet_columns).index(column)
    return (
        _compute_change_quantile(advisor.dose_history, index, plant.step_seconds, quantile)
        / _NORMAL_QUANTILES[quantile]
    )


@lru_cache(maxsize=32)
def _compute_change_quantile(history: DoseHistory, index: int, step_seconds: int, quantile: float) -> float:
    values = (*history.raw.T, *history.outlet.T)[index]
    is_finite = np.isfinite(values)
    gaps = np.diff(history.times[is_finite]) / np.timedelta64(step_seconds, "s")
    if len(gaps) < 20:
        return 0.0
    return float(
        np.quantile((np.abs(np.diff(values[is_finite])) / np.sqrt(gaps))[gaps <= np.quantile(gaps, 0.2)], quantile)
    )


def detect_frozen_sensor(advisor: Advisor, column: str, readings: FloatArray) -> tuple[BoolArray, BoolArray]:
    """Flag the steps at which the sensor is frozen, and those at which it may be.

    A sensor that often repeats a reading has a lower quartile of 0, and is left to the flat-line test.
    """
    scaler = advisor.scalers[column]
    trained_noise, scaled = estimate_step_noise(advisor, column, 0.25), scaler.scale(readings)
    change = np.abs(scaled - shift_rows(scaled, 1))
    # Means of live samples vary less than the spot readings of a training log, so recent days count too.
    recent_noise = compute_decayed_mean(change.clip(max=2 * trained_noise), _RECENT_STEPS) / _MEAN_ABSOLUTE_NORMAL
    noise = np.fmin(shift_rows(recent_noise, _RECENT_LAG), trained_noise).clip(min=_MIN_NOISE_RATIO * trained_noise)
    change = np.nan_to_num(change, nan=1e6)

    def is_quiet(count: int, ratio: float) -> BoolArray:
        return compute_decayed_sum(change**2, count) < count * (ratio * noise) ** 2

    is_set = np.any([is_quiet(*test) for test in _FROZEN_TESTS], axis=0)
    is_frozen = latch_condition(is_set, change > _THAW_RATIO * noise, _MAX_LATCH_STEPS)
    is_frozen |= scaler.sensor.is_stuck(readings)
    return is_frozen, is_frozen | is_quiet(*_QUIET_TEST)
