"""How successive issues changed the total of a season."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrogui.core.runoff.features import align_to_months
from hydrogui.core.runoff.issues.history import IssueStatus
from hydrogui.core.runoff.issues.records import ForecastIssue
from hydrogui.core.runoff.issues.verification import VerifiedIssue
from hydrogui.core.runoff.products import PeriodForecast, compute_month_weights
from hydrogui.core.timeseries import StationSeries, compute_conversion_factors


@dataclass(frozen=True, eq=False)
class IssuedTotal:
    """Values are in the unit of the present total. Months observed before the issue have their present values."""

    issue: ForecastIssue
    status: IssueStatus
    total: float  # with the forecaster's adjustments
    model_total: float
    interval: tuple[float, float]  # the model's 10–90 %; NaN if another season was selected at the time


def list_issued_totals(
    verified: Sequence[VerifiedIssue], series: StationSeries, season: PeriodForecast, area_km2: float | None = None
) -> list[IssuedTotal]:
    """Return the total of the months of `season` from each issue of `series` that reached its end, by issue date."""
    months, totals = np.arange(season.first_month, season.last_month + 1), []
    factors = compute_conversion_factors(series.unit, season.unit, months, area_km2)
    weights = factors * compute_month_weights(months, season.unit)
    for item in sorted(verified, key=lambda item: item.issue.issue_date):
        pairs = item.pairs
        if item.issue.station == series.name and item.has_series and season.last_month in pairs.months:
            indices = months - pairs.months[0]
            final_values = np.where(np.isnan(item.adjusted_values), pairs.forecast, item.adjusted_values)
            total, model_total = (
                float(np.where(indices < 0, align_to_months(series, months), values[indices.clip(0)]) @ weights)
                for values in (final_values, pairs.forecast)
            )
            interval = _convert_interval(item.issue, season, model_total)
            totals.append(IssuedTotal(item.issue, item.status, total, model_total, interval))
    return totals


def _convert_interval(issue: ForecastIssue, season: PeriodForecast, model_total: float) -> tuple[float, float]:
    """Scale the issued interval with its total, which covers any change of unit or revision of the record."""
    issued = issue.season
    if not issued or (issued.first_month, issued.last_month) != (season.first_month, season.last_month):
        return math.nan, math.nan
    low, high = issued.deciles[[0, -1]] * (model_total / issued.mean if issued.mean > 0 else 1.0)
    return float(low), float(high)
