"""Deterministic and probabilistic forecast scores. `observed` and `forecast` are (N,) arrays in one flow unit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition import validate_choice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.climatology import DECILES
from hydrogui.core.runoff.evaluation.significance import (
    FIRST_LEAD_LEVEL,
    SIGNIFICANCE_LEVEL,
    SkillTest,
    Verdict,
    compare_losses,
    judge_leads,
)
from hydrogui.core.runoff.results import ForecastPairs

Grade = Literal["A", "B", "C", ""]  # 甲, 乙 and 丙 of GB/T 22482; empty is below grade C
PassBasis = Literal["range", "observed"]

INTERVAL_PERCENTS = (20, 40, 60, 80)  # the central prediction intervals bounded by the deciles
_RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class PassRule:
    """The permissible error: `percent` of the calendar month's historical range, or of the observed flow."""

    basis: PassBasis = "range"
    percent: float = 20.0

    def __post_init__(self) -> None:
        validate_choice("basis", self.basis, get_args(PassBasis))
        if not 0 < self.percent <= 100:
            message = _("The permissible error must be above 0 and at most 100 %, not {percent:g}.")
            raise InputError(message.format(percent=self.percent))

    def compute_pass_rate(self, observed: FloatArray, forecast: FloatArray, ranges: FloatArray) -> float:
        """Return the percentage of errors that are permissible, among those that have a forecast and a limit."""
        limits = self.percent / 100 * (ranges if self.basis == "range" else np.abs(observed))
        margins = limits + _RELATIVE_TOLERANCE * np.abs(observed) - np.abs(forecast - observed)
        return 100 * _divide_or_nan(int((margins >= 0).sum()), int(np.isfinite(margins).sum()))


@dataclass(frozen=True)
class Scores:
    """An undefined score, such as the NSE of a constant flow, is NaN."""

    pair_count: int  # scored pairs
    unscored_count: int = 0  # pairs with a missing value
    zero_flow_count: int = 0  # pairs excluded from MAPE
    mae: float = math.nan  # flow unit
    rmse: float = math.nan  # flow unit
    mape: float = math.nan  # percent
    nse: float = math.nan
    kge: float = math.nan
    bias: float = math.nan  # 100 · Σ(forecast − observed) / Σ observed
    pass_rate: float = math.nan  # percent
    climatology_pass_rate: float = math.nan  # percent; of the reference's mean as the forecast
    climatology_nse: float = math.nan
    skill: float = math.nan  # pinball skill score: 0 equals climatology, 1 is perfect
    verdict: Verdict = "similar"
    coverage: tuple[float, ...] = (math.nan,) * len(INTERVAL_PERCENTS)  # percent of observations in each interval

    @property
    def nse_grade(self) -> Grade:
        return _assign_grade(self.nse, 0.9, 0.7, 0.5)

    @property
    def pass_grade(self) -> Grade:
        return _assign_grade(self.pass_rate, 85, 70, 60)

    @property
    def climatology_pass_grade(self) -> Grade:
        return _assign_grade(self.climatology_pass_rate, 85, 70, 60)

    @property
    def beats_climatology(self) -> bool:
        return self.verdict == "better"


def _assign_grade(value: float, min_a: float, min_b: float, min_c: float) -> Grade:
    return "A" if value >= min_a else "B" if value >= min_b else "C" if value >= min_c else ""


_DEFAULT_RULE = PassRule()


def compute_scores(pairs: ForecastPairs, rule: PassRule = _DEFAULT_RULE, level: float = FIRST_LEAD_LEVEL) -> Scores:
    """Score all complete rows of `pairs` together, with one test of the skill at significance `level`.

    For the verdict at one of several leads, use `compute_scores_by_lead`.
    """
    valid = _select_complete_rows(pairs)
    observed, forecast, count = valid.observed, valid.forecast, len(valid.months)
    if not count:
        return Scores(0, len(pairs.months))
    errors, tolerances, is_nonzero = np.abs(forecast - observed), _RELATIVE_TOLERANCE * np.abs(observed), observed != 0
    climatology, skill_test = valid.climatology, _compute_skill(valid)
    has_reference = np.isfinite(climatology.means)
    reference_nse = math.nan
    if has_reference.any():
        reference_nse = compute_nse(observed=observed[has_reference], forecast=climatology.means[has_reference])
    return Scores(
        pair_count=count,
        unscored_count=len(pairs.months) - count,
        zero_flow_count=count - int(is_nonzero.sum()),
        mae=float(errors.mean()),
        rmse=math.sqrt((errors**2).mean()),
        mape=100 * _divide_or_nan(np.abs(errors[is_nonzero] / observed[is_nonzero]).sum(), is_nonzero.sum()),
        nse=compute_nse(observed=observed, forecast=forecast),
        kge=_compute_kge(observed=observed, forecast=forecast),
        bias=100 * _divide_or_nan((forecast - observed).sum(), observed.sum()),
        pass_rate=rule.compute_pass_rate(observed, forecast, climatology.ranges),
        climatology_pass_rate=rule.compute_pass_rate(observed, climatology.means, climatology.ranges),
        climatology_nse=reference_nse,
        skill=skill_test.skill,
        verdict=skill_test.judge(level),
        coverage=_compute_coverage(valid, tolerances),
    )


@lru_cache(maxsize=8)  # the window asks again on each refresh
def compute_verdicts(pairs: ForecastPairs) -> Mapping[int, Verdict]:
    """Judge each lead. The verdicts allow for the twelve tests, and none depends on a longer lead."""
    valid = _select_complete_rows(pairs)
    return judge_leads({lead: _compute_skill(valid.select_lead(lead)) for lead in np.unique(pairs.leads).tolist()})


def compute_scores_by_lead(pairs: ForecastPairs, rule: PassRule = _DEFAULT_RULE) -> dict[int, Scores]:
    return {lead: compute_scores_at_lead(pairs, lead, rule) for lead in compute_verdicts(pairs)}


def compute_scores_at_lead(pairs: ForecastPairs, lead: int, rule: PassRule = _DEFAULT_RULE) -> Scores:
    """Score one lead, with its entry of `compute_verdicts`."""
    return replace(compute_scores(pairs.select_lead(lead), rule), verdict=compute_verdicts(pairs).get(lead, "similar"))


def compute_scores_by_calendar_month(pairs: ForecastPairs, rule: PassRule = _DEFAULT_RULE) -> tuple[Scores, ...]:
    """Return 12 scores by target month, starting with January. The verdicts have a Bonferroni correction."""
    level = SIGNIFICANCE_LEVEL / 12
    return tuple(compute_scores(pairs.select_rows(pairs.months % 12 == month), rule, level) for month in range(12))


def compute_nse(*, observed: FloatArray, forecast: FloatArray) -> float:
    """Return the Nash-Sutcliffe efficiency, 1 − MSE / var(observed)."""
    return 1 - _divide_or_nan(((forecast - observed) ** 2).mean(), _compute_std(observed) ** 2)


def _compute_kge(*, observed: FloatArray, forecast: FloatArray) -> float:
    """Return the Kling-Gupta efficiency (Gupta et al., 2009), 1 − ‖(correlation, std ratio, mean ratio) − 1‖."""
    observed_std, forecast_std = _compute_std(observed), _compute_std(forecast)
    covariance = ((observed - observed.mean()) * (forecast - forecast.mean())).mean()
    correlation = _divide_or_nan(covariance, observed_std * forecast_std)
    std_ratio, mean_ratio = _divide_or_nan(forecast_std, observed_std), _divide_or_nan(forecast.mean(), observed.mean())
    return 1 - math.hypot(correlation - 1, std_ratio - 1, mean_ratio - 1)


def _select_complete_rows(pairs: ForecastPairs) -> ForecastPairs:
    return pairs.select_rows(np.isfinite(pairs.observed) & np.isfinite(pairs.forecast))


def _compute_skill(pairs: ForecastPairs) -> SkillTest:
    """Compare the pinball loss of complete `pairs` with climatology's."""
    deciles = np.where(np.isnan(pairs.deciles), pairs.forecast[:, None], pairs.deciles)  # a hindcast is a point mass
    losses = compute_pinball_losses(pairs.observed, deciles)
    reference_losses = compute_pinball_losses(pairs.observed, pairs.climatology.deciles)
    if np.nansum(reference_losses) <= _RELATIVE_TOLERANCE * np.abs(pairs.observed).sum():
        return SkillTest()
    return compare_losses(losses, reference_losses, pairs.climatology, pairs.months // 12)


def compute_pinball_losses(observed: FloatArray, deciles: FloatArray) -> FloatArray:
    """Return the (N,) means over levels τ of max(τ·e, (τ − 1)·e), where e = observed − (N, 9) deciles."""
    errors = observed[:, None] - deciles
    return np.maximum(DECILES * errors, (DECILES - 1) * errors).mean(axis=1)


def _compute_coverage(pairs: ForecastPairs, tolerances: FloatArray) -> tuple[float, ...]:
    if np.isnan(pairs.deciles).all():
        return Scores.coverage
    lower, upper = pairs.deciles[:, 3::-1].T, pairs.deciles[:, 5:].T
    is_inside = (lower - tolerances <= pairs.observed) & (pairs.observed <= upper + tolerances)
    return tuple((100 * is_inside.mean(axis=1)).tolist())


def _compute_std(values: FloatArray) -> float:
    """Return the population standard deviation, or 0 if it is within rounding error."""
    std = float(values.std())
    return std if std > _RELATIVE_TOLERANCE * np.abs(values).max() else 0.0


def _divide_or_nan(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan
