"""Detect a lasting change in the dose that the same raw water needs, such as that of a weak delivery."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.feedback.evidence import OutletEvidence
from hydrogui.core.dosing.feedback.filters import (
    compute_decayed_mean,
    compute_decayed_sum,
    hold_value,
    latch_condition,
    mix_and_delay,
)
from hydrogui.core.dosing.preprocessing import count_steps_since, shift_rows

# In periods.
_SHORT_WINDOW, _BASELINE_WINDOW, _LONG_WINDOW, _VARIATION_WINDOW = 12, 24, 36, 72
_STEP_LAG, _FALL_LAG = 16, 48
_ON_DELAY, _MAX_DURATION = 24, 45
# In log dose. A delivery that is 25 % weaker is a rise of 0.29.
_MIN_STEP, _MIN_RISE, _MIN_FALL, _HYSTERESIS = 0.15, 0.19, 0.35, 0.03
_MAX_OPPOSITE_CHANGE = 0.12  # of the applied dose; after a larger one, the curve's own error could be the cause
_MAX_SPIKE = 0.15
_NOISE_MULTIPLE = 1.5  # of the one-step noise, which raises the thresholds at a noisy plant
_VARIATION_MULTIPLE = 2.3  # of the standard deviation of the earlier short means
_SLOPE_RANGE = (0.3, 3.0)


def detect_drift(evidence: OutletEvidence, dose: FloatArray, is_valid: BoolArray) -> IntArray:
    """Return 1 where the plant needs more coagulant than before, -1 where it needs less, and otherwise 0.

    Organic matter also changes the demand, but gradually or briefly, so a rise must be a step that lasts.
    """
    period, (shift, weight) = evidence.period, _estimate_demand_shift(evidence, dose, is_valid)

    def compute_mean(values: FloatArray, window: int, lag: int = 0) -> FloatArray:
        total, count = (compute_decayed_sum(x, window * period) for x in (values * weight, weight))
        has_readings = compute_decayed_sum(weight > 0, window * period) * (evidence.max_gap + 1) >= window * period
        return shift_rows(total / np.where(has_readings & (count > 0), count, np.nan), lag * period)

    def compute_dose_change(lag: int) -> FloatArray:
        recent, earlier = (
            compute_decayed_mean(evidence.applied, n * period) for n in (_SHORT_WINDOW, _BASELINE_WINDOW)
        )
        change = recent - shift_rows(earlier, lag * period)
        # Without a learned curve, only the outlet at an unchanged dose is evidence.
        return np.where(evidence.feedforward.is_learned | (np.abs(change) < _MAX_OPPOSITE_CHANGE), change, np.nan)

    recent, lasting = compute_mean(shift, _SHORT_WINDOW), compute_mean(shift, _LONG_WINDOW)
    mean, mean_square = (compute_decayed_mean(x, _VARIATION_WINDOW * period) for x in (recent, recent**2))
    variation = np.sqrt(np.maximum(mean_square - mean**2, 0))
    noise = _NOISE_MULTIPLE * evidence.noise / evidence.slope

    def compute_threshold(minimum: float, lag: int) -> FloatArray:
        """Raise `minimum` at a plant whose demand varied widely up to `lag` periods ago."""
        return minimum * np.fmax(
            np.fmax(noise, _VARIATION_MULTIPLE * shift_rows(variation, lag * period)) / _MIN_RISE, 1
        )

    baseline = compute_mean(shift, _BASELINE_WINDOW, _STEP_LAG)
    is_step = recent - np.maximum(baseline, shift_rows(recent, _STEP_LAG * period)) > compute_threshold(
        _MIN_STEP, _STEP_LAG
    )
    is_step &= compute_dose_change(_STEP_LAG) > -_MAX_OPPOSITE_CHANGE
    is_onset = is_step & ~(shift_rows(count_steps_since(is_step).astype(float), 1) < _SHORT_WINDOW * period)
    rise = np.minimum(lasting, recent + 2 * _HYSTERESIS) - hold_value(baseline, is_onset, _MAX_DURATION * period)
    age, threshold = (
        count_steps_since(is_onset) / period,
        hold_value(compute_threshold(_MIN_RISE, _STEP_LAG), is_onset, _MAX_DURATION * period),
    )
    is_set = (age >= _ON_DELAY) & (rise > threshold)
    is_higher = latch_condition(is_set, ~(rise > threshold - _HYSTERESIS), _ON_DELAY * period)

    baseline = compute_mean(shift, _LONG_WINDOW, _FALL_LAG)
    is_set = np.maximum(recent, compute_mean(shift, _BASELINE_WINDOW)) < baseline - compute_threshold(
        _MIN_FALL, _FALL_LAG
    )
    is_set &= compute_dose_change(_FALL_LAG) < _MAX_OPPOSITE_CHANGE
    is_set &= (recent < -_MIN_FALL / 2) | (not evidence.feedforward.is_learned)  # a return to normal is no drift
    has_recovered = recent > hold_value(baseline, is_set, _ON_DELAY * period) - _MIN_FALL / 2
    return np.select([is_higher, latch_condition(is_set, has_recovered, _ON_DELAY * period)], [1, -1])


def _estimate_demand_shift(
    evidence: OutletEvidence, dose: FloatArray, is_valid: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return the shift in log dose that explains each reading's residual, and its least-squares weight, slope²."""
    feedforward, period = evidence.feedforward, evidence.period
    level, slope = (
        mix_and_delay(x, feedforward.mixing_weights, evidence.delay) for x in feedforward.predict_level(dose)
    )
    slope = slope.clip(*_SLOPE_RANGE)
    shift = (evidence.level - level) / slope
    ceiling = np.fmax(shift_rows(shift, period), shift_rows(shift, 2 * period)) + _MAX_SPIKE
    shift = np.where(shift > ceiling, ceiling, shift)
    return shift, np.where(is_valid & np.isfinite(shift), slope**2, 0)
