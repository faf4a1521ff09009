"""Verification of a season's total, as it was forecast at the same time of each backtest year."""

import math
from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.climatology import Climatology, select_reference_years
from hydrogui.core.runoff.evaluation import PassRule, Verdict, compare_losses, compute_nse
from hydrogui.core.runoff.features import align_to_months
from hydrogui.core.runoff.products.conversion import compute_month_weights
from hydrogui.core.runoff.results import Forecast
from hydrogui.core.timeseries import Month, compute_conversion_factors

MIN_SEASON_COUNT = 5
_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class SeasonScores:
    """Values are totals for a volume or depth, and otherwise means, in the forecast's unit."""

    last_months: IntArray  # (years,) of each season
    observed: FloatArray
    forecast: FloatArray
    climatology: FloatArray  # the months that were already observed, plus the reference's means for the others
    nse: float
    climatology_nse: float
    skill: float  # 1 − MAE / climatology's MAE
    pass_rate: float  # percent
    climatology_pass_rate: float
    verdict: Verdict


def verify_season(
    forecast: Forecast, first_month: Month, last_month: Month, rule: PassRule, area_km2: float | None = None
) -> SeasonScores | None:
    """Score the backtest's totals of this season that were issued in the same calendar month as `forecast`.

    Returns None with fewer than `MIN_SEASON_COUNT` complete seasons.
    """
    if forecast.backtest is None:
        return None
    pairs, series, issue_month = forecast.backtest.test, forecast.observations, forecast.last_observed_month
    issue_months = pairs.months - pairs.leads
    shifts = np.unique(issue_months[(issue_months - issue_month) % 12 == 0]) - issue_month
    months = shifts[:, None] + np.arange(first_month, last_month + 1)
    observed = align_to_months(series, months)
    # The rows of each issue replace the observations from lead 1 on.
    predicted = np.where(np.arange(first_month, last_month + 1) <= issue_month, observed, np.nan)
    reference = predicted.copy()
    columns = issue_month + pairs.leads - first_month
    is_used = np.isin(issue_months - issue_month, shifts) & (columns >= 0) & (columns < months.shape[1])
    cells = shifts.searchsorted(issue_months[is_used] - issue_month), columns[is_used]
    factors = compute_conversion_factors(forecast.backtest.unit, forecast.unit, pairs.months[is_used], area_km2)
    predicted[cells], reference[cells] = factors * pairs.forecast[is_used], factors * pairs.climatology.means[is_used]
    is_complete = np.isfinite(observed + predicted + reference).all(axis=1)
    if is_complete.sum() < MIN_SEASON_COUNT:
        return None
    months = months[is_complete]
    weights = compute_month_weights(months, series.unit)
    totals = [(values[is_complete] * weights).sum(axis=1) for values in (observed, predicted, reference)]
    past_flows = select_reference_years(series, months.ravel()).reshape(-1, *months.shape)
    return _score_totals(months[:, -1], totals, Climatology.from_years((past_flows * weights).sum(axis=2)), rule)


def _score_totals(last_months: IntArray, totals: list[FloatArray], past: Climatology, rule: PassRule) -> SeasonScores:
    observed, forecast, reference = totals
    test = compare_losses(np.abs(forecast - observed), np.abs(reference - observed), past, last_months // 12)
    nse, verdict = compute_nse(observed=observed, forecast=forecast), test.judge(_LEVEL)
    return SeasonScores(
        last_months=last_months,
        observed=observed,
        forecast=forecast,
        climatology=reference,
        nse=nse,
        climatology_nse=compute_nse(observed=observed, forecast=reference),
        skill=test.skill,
        pass_rate=rule.compute_pass_rate(observed, forecast, past.ranges),
        climatology_pass_rate=rule.compute_pass_rate(observed, reference, past.ranges),
        # Beating a biased climatology is no skill if the totals' own mean would have done better.
        verdict="similar" if verdict == "better" and (math.isnan(nse) or nse <= 0) else verdict,
    )
