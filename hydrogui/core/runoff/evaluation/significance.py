"""Tests of whether a forecast is better or worse than climatology."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.climatology import Climatology
from hydrogui.core.runoff.settings import MAX_LEAD

Verdict = Literal["better", "similar", "worse"]

SIGNIFICANCE_LEVEL = 0.05  # the probability of any false "better" among a station's leads
FIRST_LEAD_LEVEL = 0.6 * SIGNIFICANCE_LEVEL  # lead 1 is the most likely to have skill
_LATER_LEAD_LEVEL = (SIGNIFICANCE_LEVEL - FIRST_LEAD_LEVEL) / (MAX_LEAD - 1)
_WORSE_LEVEL = 0.1  # uncorrected: a false warning costs less than a false claim
_MIN_SKILL, _CLEARLY_WORSE_SKILL = 0.01, -0.05
_MIN_PAIR_COUNT = 5
_SPREAD_FLOOR = 0.2  # as a fraction of the mean spread


@dataclass(frozen=True)
class SkillTest:
    skill: float = math.nan  # 1 − Σ loss / Σ reference loss
    better_p_value: float = 1.0
    worse_p_value: float = 1.0

    def judge(self, level: float) -> Verdict:
        if self.skill > _MIN_SKILL and self.better_p_value <= level:
            return "better"
        is_significant = self.skill < -_MIN_SKILL and self.worse_p_value <= _WORSE_LEVEL
        return "worse" if is_significant or self.skill < _CLEARLY_WORSE_SKILL else "similar"


def compare_losses(
    losses: FloatArray, reference_losses: FloatArray, climatology: Climatology, years: IntArray
) -> SkillTest:
    """Apply one-sided Diebold-Mariano tests to (N,) losses in target `years`, ignoring a NaN reference.

    Sampling error adds about 1 / n to the loss of a climatology of n years. A model that pools months avoids up to half
    of that even on white noise, so the test for "better" discounts the reference by n / (n + ½). It also divides each
    row by its climatological spread, so that a few wet months do not dominate the variance.
    """
    is_valid = np.isfinite(reference_losses) & (climatology.year_counts > 0)
    losses, reference_losses, years = losses[is_valid], reference_losses[is_valid], years[is_valid]
    if not reference_losses.sum() > 0:
        return SkillTest()
    skill = 1 - float(losses.sum() / reference_losses.sum())
    if len(losses) < _MIN_PAIR_COUNT:
        return SkillTest(skill)
    year_counts, spreads = climatology.year_counts[is_valid], np.ptp(climatology.deciles[is_valid], axis=1)
    scales = spreads + _SPREAD_FLOOR * spreads.mean() if spreads.any() else 1.0
    gains, deficits = (
        (reference_losses * year_counts / (year_counts + 0.5) - losses) / scales,
        losses - reference_losses,
    )
    return SkillTest(skill, _compute_p_value(gains, years), _compute_p_value(deficits, years))


def judge_leads(tests: Mapping[int, SkillTest]) -> dict[int, Verdict]:
    """Apply the fallback procedure (Wiens, 2003): a lead that is better passes its level on to the next lead."""
    verdicts: dict[int, Verdict] = {}
    level = 0.0
    for lead in sorted(tests):
        inherited = level if verdicts.get(lead - 1) == "better" else 0.0
        level = inherited + (FIRST_LEAD_LEVEL if lead == 1 else _LATER_LEAD_LEVEL)
        verdicts[lead] = tests[lead].judge(level)
    return verdicts


def _compute_p_value(differences: FloatArray, years: IntArray) -> float:
    """Return the p-value of a t-test that the mean of (N,) `differences` is positive."""
    count, residuals = len(differences), differences - differences.mean()
    _years, year_indices = np.unique(years, return_inverse=True)
    year_sums = np.bincount(year_indices, residuals)
    # Errors are correlated within a year, so use the larger of the independent and the year-clustered variance.
    clustered = (year_sums**2).sum() * len(year_sums) / max(len(year_sums) - 1, 1)
    variance = max((residuals**2).sum() * count / (count - 1), clustered)
    if variance == 0:
        return float(differences.sum() <= 0)
    t, degrees = differences.sum() / math.sqrt(variance), count - 1
    # Wallace's (1959) normal approximation of Student's t, since the GUI process does not load SciPy.
    z = math.copysign(math.sqrt(degrees * math.log1p(t**2 / degrees)), t) * (8 * degrees + 1) / (8 * degrees + 3)
    return math.erfc(z / math.sqrt(2)) / 2
