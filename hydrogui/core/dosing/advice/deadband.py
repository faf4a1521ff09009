"""Keep the present dose unless a change is needed or worthwhile, because a person has to make each change."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.advice.situation import Situation
from hydrogui.core.dosing.feedback import DoseRequirement

# In log dose.
SHORTFALL_TOLERANCE = 0.025  # by which the present dose may lack the safety margin
PRACTICE_SHIFT = 0.02  # of the deadband around the usual dose, which has a margin of its own
_MIN_EXCESS_TOLERANCE, _EXTRA_EXCESS_TOLERANCE = 0.022, 0.11
_SETTLING_TOLERANCE = 0.25  # so that only a gross overdose is reversed within the step of a change
_HEADROOM = 0.044  # of a new dose above the safe one, so that it can be kept for hours
_NARROW_HEADROOM, _NARROW_MARGINS = 0.022, (0.039, 0.05)  # it grows to `_HEADROOM` over this range of feedback's margin
_DECAY_PERIODS = 10.0
_NARROW_EXTRA_RATIO = 0.25  # to `_EXTRA_EXCESS_TOLERANCE`
_NARROW_CHANGE_COUNTS = (4, 6)  # in a day, over which a narrow deadband widens to the default


def compute_excess_tolerance(situation: Situation, extra_ratio: BoolArray | FloatArray) -> FloatArray:
    """Return the log excess over the target dose that is kept. `extra_ratio` scales its increase after a change."""
    extra = _EXTRA_EXCESS_TOLERANCE * np.exp(-np.nan_to_num(situation.held_periods) / _DECAY_PERIODS)
    return np.where(situation.is_settling, _SETTLING_TOLERANCE, _MIN_EXCESS_TOLERANCE + extra * extra_ratio)


def compute_feedback_deadband(
    situation: Situation, requirement: DoseRequirement, is_narrow: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the headroom of a new dose, and the excess tolerance above that dose.

    `is_narrow` suits a dose table, which is often so close to the requirement that the default deadband would cost a
    quarter of the possible saving. The headroom then follows the margin, which grows with the variation in demand.
    """
    weight = is_narrow * np.interp(situation.change_count, _NARROW_CHANGE_COUNTS, (1, 0))
    margin = np.nan_to_num(requirement.safe - requirement.marginal, nan=np.inf)
    headroom = _HEADROOM - weight * np.interp(margin, _NARROW_MARGINS, (_HEADROOM - _NARROW_HEADROOM, 0))
    extra_ratio = situation.is_followed * (1 - weight * (1 - _NARROW_EXTRA_RATIO))
    return headroom, compute_excess_tolerance(situation, extra_ratio)
