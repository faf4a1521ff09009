"""Convert each outlet turbidity reading to the dose that would have just met the limit, and test its plausibility."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.feedback.feedforward import Feedforward
from hydrogui.core.dosing.feedback.filters import (
    compute_decayed_mean,
    count_period_steps,
    hold_value,
    latch_condition,
    mix_and_delay,
)
from hydrogui.core.dosing.feedback.sensor_noise import estimate_step_noise
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import LOG_TURBIDITY_STD, count_steps_since, forward_fill, shift_rows

FAULT_PERIODS = 36  # for which the conditions before a fault remain its reference
_MAX_DROP_PERIODS = 160  # for which a sensor is distrusted after a drop
_BASELINE_PERIODS, _BASELINE_TIME_CONSTANT = 16, 6.0
_ONSET_PERIODS = 3  # a fault is a change within this time
_MIN_SURGE = 0.5  # in log dose: as if 40 % of the dose were lost, which is more than a weak delivery explains
_MIN_DROP, _MIN_DEFICIT = 0.4, 0.5  # in level: of a sudden fall, and below the prediction for the usual dose
_MAX_SURGE_DOSE_CHANGE = 0.3  # after a larger increase, the cause may be an overdose
_SURGE_STORM_GAIN, _DROP_STORM_GAIN = 0.3, 0.5  # feedforward errs in proportion to its recent change
_STEEP_SLOPE = 1.5  # above it, a change in demand moves the level further from the prediction
_MIN_SLOPE_RATIO = 0.25
_NOISE_MULTIPLE = 5.0  # of the one-step noise, which raises these thresholds at a noisy plant


@dataclass(frozen=True, eq=False)
class OutletEvidence:
    """Arrays (steps,) for one turbidity outlet. An offset is a scaled dose minus `feedforward.dose`."""

    feedforward: Feedforward
    period: int  # this and the next two are in steps
    delay: int
    max_gap: int  # between the readings of a working sensor
    noise: float  # the standard deviation of the level's one-step change in training
    level: FloatArray  # the measured log(turbidity / limit)
    slope: FloatArray  # the fall in level per log dose
    applied: FloatArray  # the offset of the doses that produced the reading
    required: FloatArray  # the offset that would have given level 0
    baseline_applied: FloatArray  # the means of these two over the last readings within the limit
    baseline_required: FloatArray
    is_elevated: BoolArray  # the required offset is clearly above its baseline
    is_surge: BoolArray  # the reading rose over the limit suddenly, and neither raw water nor dose explains it
    is_too_low: BoolArray  # the reading is implausibly low


def collect_evidence(
    advisor: Advisor, column: str, feedforward: Feedforward, dose: FloatArray, readings: FloatArray
) -> OutletEvidence:
    """`dose` is scaled, and `readings` are the valid measurements of `column`, in NTU."""
    plant, scaler, outlet = advisor.plant, advisor.scalers[column], advisor.plant.get_outlet(column)
    period, delay = count_period_steps(plant), plant.count_delay_steps(outlet)
    level = LOG_TURBIDITY_STD * (scaler.scale(readings) - scaler.scale_limit(plant.get_limit(outlet))[1])
    noise, max_gap = LOG_TURBIDITY_STD * estimate_step_noise(advisor, column), scaler.sensor.timeout_steps

    def align_with_outlet(values: FloatArray) -> FloatArray:
        # Net2 learns mixing over five steps, which is too short if steps are minutes.
        return compute_decayed_mean(mix_and_delay(values, feedforward.mixing_weights, delay), period)

    def compute_baseline(values: FloatArray, is_valid: BoolArray) -> FloatArray:
        mean = compute_decayed_mean(
            np.where(is_valid, values, np.nan), _BASELINE_PERIODS * period, _BASELINE_TIME_CONSTANT * period
        )
        return shift_rows(hold_value(mean, is_valid, FAULT_PERIODS * period), period)

    def compute_recent_change(values: FloatArray) -> FloatArray:
        return values - shift_rows(forward_fill(values, max_gap), _ONSET_PERIODS * period)

    slope = np.nan_to_num(shift_rows(compute_decayed_mean(feedforward.slope, 4 * period), delay), nan=1.0)
    applied = align_with_outlet(dose - feedforward.dose)
    required = applied + level / slope
    # Where more coagulant no longer clears the water, a high reading is no evidence that more is needed.
    predicted_level, predicted_slope = feedforward.predict_level(dose)
    is_past_optimum = np.isfinite(feedforward.overdose) & (predicted_slope < _MIN_SLOPE_RATIO * feedforward.slope)
    is_overdosed = align_with_outlet(is_past_optimum.astype(float)) > 0.5
    predicted_required = align_with_outlet(feedforward.reference_dose - feedforward.dose)
    ceiling = np.where(is_overdosed, predicted_required, np.inf)
    is_compliant = (level <= 0) & np.isfinite(required)
    baseline_applied, baseline_required = (compute_baseline(values, is_compliant) for values in (applied, required))

    raw_change = np.nan_to_num(np.abs(compute_recent_change(align_with_outlet(feedforward.dose))))
    threshold = max(_MIN_SURGE, _NOISE_MULTIPLE * noise) + _SURGE_STORM_GAIN * raw_change
    excess = required - baseline_required
    rise = np.minimum(compute_recent_change(required), compute_recent_change(level) / slope)
    is_onset = (level > 0) & (excess > threshold) & (rise > 0.8 * threshold)
    is_onset &= applied < baseline_applied + _MAX_SURGE_DOSE_CHANGE
    # While the feed is lost, the logged dose has no effect, so a lower one must not pass for a recovery.
    has_receded = excess + np.maximum(baseline_applied - applied, 0) < 0.7 * _MIN_SURGE
    is_surge = latch_condition(is_onset, (level <= 0) | has_receded, FAULT_PERIODS * period)

    # The return from a rise, as after a lost feed, is no drop: the reading must also be below the baseline.
    threshold = max(_MIN_DROP, _NOISE_MULTIPLE * noise) + _DROP_STORM_GAIN * raw_change
    changes = (slope * compute_recent_change(required), compute_recent_change(level), slope * excess)
    was_overdosed = count_steps_since(is_overdosed) <= _ONSET_PERIODS * period
    is_drop = (np.max(changes, axis=0) < -threshold) & ~(was_overdosed & (compute_recent_change(applied) < -0.1))
    is_first_drop = is_drop & (shift_rows(count_steps_since(is_drop).astype(float), 1) >= _ONSET_PERIODS * period)
    max_steps = (_MAX_DROP_PERIODS if feedforward.is_learned else FAULT_PERIODS) * period
    has_recovered = slope * (required - hold_value(baseline_required, is_first_drop, max_steps)) > -_MIN_DROP / 2
    is_too_low = np.zeros(len(level), bool)
    if feedforward.is_learned:
        # A drop to the predicted level, as at the end of a weak delivery, is plausible.
        has_recovered |= level > align_with_outlet(predicted_level) - _MIN_DROP / 4
        usual_level = align_with_outlet(np.fmin(predicted_level, feedforward.predict_level(feedforward.trend)[0]))
        threshold = _MIN_DEFICIT * np.maximum(slope / _STEEP_SLOPE, 1)
        is_deficit = level < usual_level - threshold - _NOISE_MULTIPLE / 2 * noise - _DROP_STORM_GAIN * raw_change
        is_too_low = latch_condition(is_deficit, level > usual_level - threshold / 2, _BASELINE_PERIODS * period)
    is_too_low |= latch_condition(is_first_drop & ~has_recovered, has_recovered, max_steps)
    return OutletEvidence(
        feedforward,
        period,
        delay,
        max_gap,
        noise,
        level,
        slope,
        applied,
        np.minimum(required, ceiling),
        baseline_applied,
        baseline_required,
        excess > max(_MIN_SURGE, _NOISE_MULTIPLE * noise) / 2,
        is_surge,
        is_too_low,
    )
