"""Estimate the dose that meets the turbidity limit, as feedforward plus an offset that the measured outlet shows.

The offset is observed from the doses that were applied, not integrated from an error. It therefore cannot wind up,
and stays valid when operators ignore the advice.
"""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.feedback.evidence import OutletEvidence
from hydrogui.core.dosing.feedback.filters import compute_decayed_mean, compute_decayed_sum
from hydrogui.core.dosing.preprocessing import count_steps_since, forward_fill, shift_rows

# Time constants and windows in periods, tuned in closed loop like the constants below.
_FAST, _SLOW, _ERROR, _STORM = (1.2, 12), (24.0, 48), (100.0, 96), (2.3, 12)
_RISE_GAIN, _FALL_GAIN = 1.15, 0.38  # the share of the fast mean's departure from the slow one that is followed
_MAX_SPIKE = 0.15  # by which one reading may exceed the two before it
_BOOST_GAIN, _BOOST_THRESHOLD, _MAX_BOOST_EXCESS = 1.2, 0.05, 0.25
_MAX_DEMAND = 0.4  # by which a reading may call for more than the dose that produced it
_BASE_MARGIN, _ERROR_GAIN, _STORM_GAIN = 0.022, 0.65, 0.08
_HIGH_ERROR, _HIGH_ERROR_GAIN = 0.057, 1.4  # a larger error is mostly real variation, which needs a wider margin
_MAX_ERROR, _PRIOR_PERIODS = 0.3, 12
_MAX_REDUCTION_STEP = 0.07  # below the doses whose result has been measured
_MAX_REDUCTION = 0.35  # below the dose that Net2 predicts for the reference level
_MAX_SURGE_INCREASE, _MAX_UNPROVEN_INCREASE, _MAX_INCREASE = 0.2, 0.3, 0.47  # over the doses that last met the limit
_RESPONSE_PERIODS = 12  # after which a higher dose has failed if the outlet is still over its limit
_MIN_READINGS = 4  # before feedback acts
_MAX_RAW_NOISE, _MAX_OUTLET_NOISE = 0.05, 0.06


@dataclass(frozen=True, eq=False)
class DoseRequirement:
    """Scaled doses (steps,), each for that step's raw water. The first three are NaN without evidence."""

    marginal: FloatArray  # just meets the limit
    safe: FloatArray  # meets it with the margin
    tested: FloatArray  # the lowest dose that is near enough to those with measured results
    cap: FloatArray  # a higher dose is predicted to raise turbidity, or is too far above the last compliant ones
    surge_cap: FloatArray  # the highest dose while the feed may be lost; NaN at other times
    unproven_cap: FloatArray  # the same while higher doses have not restored the outlet

    def select_rows(self, rows: IntArray | slice) -> DoseRequirement:
        return DoseRequirement(*(values[rows] for values in vars(self).values()))

    def replace_rows(self, mask: BoolArray, other: DoseRequirement) -> DoseRequirement:
        return DoseRequirement(*(np.where(mask, getattr(other, name), values) for name, values in vars(self).items()))


def combine_requirements(requirements: list[DoseRequirement]) -> DoseRequirement:
    """Return the requirement that satisfies every turbidity outlet."""
    marginal, safe, tested, *caps = np.array([list(vars(item).values()) for item in requirements]).swapaxes(0, 1)
    return DoseRequirement(*(x.max(axis=0) for x in (marginal, safe, tested)), *(np.fmin.reduce(x) for x in caps))


def estimate_requirement(
    evidence: OutletEvidence, is_valid: BoolArray, is_feed_suspect: BoolArray, lag: int
) -> DoseRequirement:
    """Estimate each step's requirement from the `is_valid` readings up to `lag` steps before it, which is 0 or 1."""
    period, feedforward = evidence.period, evidence.feedforward

    def compute_mean(values: FloatArray, time_constant: float, window: int) -> FloatArray:
        return compute_decayed_mean(values, window * period + evidence.max_gap, time_constant * period)

    required = np.where(is_valid, evidence.required, np.nan)
    required = np.where(np.isfinite(required), compute_decayed_mean(required, period), np.nan)
    previous = np.fmax(shift_rows(required, period), shift_rows(required, 2 * period))
    ceiling = np.fmin(previous + _MAX_SPIKE, evidence.applied + _MAX_DEMAND)
    ceiling = np.fmin(ceiling, np.where(is_feed_suspect, evidence.baseline_required + _MAX_SURGE_INCREASE, np.nan))
    clipped = np.where(required > ceiling, ceiling, required)
    fast, slow = compute_mean(clipped, *_FAST), compute_mean(clipped, *_SLOW)
    marginal = slow + np.where(fast > slow, _RISE_GAIN, _FALL_GAIN) * (fast - slow)
    errors = np.where(is_feed_suspect, np.nan, required) - shift_rows(marginal, 3 * period)
    reading_count = compute_decayed_sum(np.isfinite(required), _SLOW[1] * period + evidence.max_gap)
    marginal[reading_count < _MIN_READINGS] = np.nan

    # Short steps and a running step are read often. Their noise would cause changes, so only a large rise counts.
    base = np.maximum(compute_decayed_mean(feedforward.dose, period + (lag == 0)), feedforward.dose - _MAX_RAW_NOISE)
    storm_margin = _STORM_GAIN * np.abs(base - shift_rows(compute_mean(base, *_STORM), 1))
    # Mixing hides most of a sudden rise in demand at first, so a reading over the limit is extrapolated.
    boost = _BOOST_GAIN * (required - slow - _BOOST_THRESHOLD).clip(0, _MAX_BOOST_EXCESS)
    boost *= (compute_decayed_mean(evidence.level, period) > 0) & ~is_feed_suspect
    safe_offset = marginal + _compute_margin(evidence, errors) + np.nan_to_num(forward_fill(boost, evidence.max_gap))
    previous_offset = shift_rows(safe_offset, 1)
    safe = base + storm_margin + (previous_offset if lag else np.fmax(previous_offset, safe_offset - _MAX_OUTLET_NOISE))
    tested = compute_mean(np.where(np.isfinite(required), evidence.applied, np.nan), *_FAST) - _MAX_REDUCTION_STEP
    is_exceeding = compute_decayed_mean(evidence.level, evidence.max_gap + 1) > 0
    is_unproven = count_steps_since(~is_exceeding) > _RESPONSE_PERIODS * period + evidence.delay
    exceedance_cap = np.where(is_exceeding, evidence.baseline_applied + _MAX_INCREASE, np.nan)
    surge_cap = np.where(is_feed_suspect, evidence.baseline_applied + _MAX_SURGE_INCREASE, np.nan)
    unproven_cap = np.where(is_unproven, np.fmax(evidence.baseline_applied + _MAX_UNPROVEN_INCREASE, -np.inf), np.nan)
    return DoseRequirement(
        base + shift_rows(marginal, lag),
        np.maximum(safe, feedforward.reference_dose - _MAX_REDUCTION),
        base + shift_rows(tested, lag),
        np.fmin(feedforward.overdose, base + shift_rows(exceedance_cap, lag)),
        base + shift_rows(surge_cap, lag),
        base + shift_rows(unproven_cap, lag),
    )


def _compute_margin(evidence: OutletEvidence, errors: FloatArray) -> FloatArray:
    """Return the safety margin in log dose, from the recent mean absolute error and a prior of the training noise."""
    (time_constant, window), period = _ERROR, evidence.period
    sizes, prior_count = np.abs(errors).clip(max=_MAX_ERROR), _PRIOR_PERIODS * period
    total, count = (
        compute_decayed_sum(x, window * period, time_constant * period) for x in (sizes, np.isfinite(sizes))
    )
    error = (total + prior_count * 0.8 * evidence.noise / evidence.slope) / (count + prior_count)
    return _BASE_MARGIN + _ERROR_GAIN * error + _HIGH_ERROR_GAIN * np.maximum(error - _HIGH_ERROR, 0)
