"""The inputs of a bulletin, and what it reports for each station."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import (
    DisplaySettings,
    Forecast,
    ForecastBatch,
    ForecastPairs,
    PeriodForecast,
    SeasonForecast,
    compute_anomaly_percent,
    compute_normals,
    summarize_headline_month,
)
from hydrogui.core.runoff.evaluation import PassRule, Verdict, compute_verdicts
from hydrogui.core.runoff.issues import Adjustment, ForecastIssue, VerifiedIssue, find_issue, verify_issues
from hydrogui.core.runoff.products import BulletinSettings, adjust_forecast
from hydrogui.core.timeseries import Month, StationRecord, compute_conversion_factors


@dataclass(frozen=True, eq=False)
class BulletinSources:
    batch: ForecastBatch  # the bulletin reports its first model
    record: StationRecord
    display: DisplaySettings = field(default_factory=DisplaySettings)
    rule: PassRule = field(default_factory=PassRule)
    issues: Sequence[ForecastIssue] = ()
    settings: BulletinSettings = field(default_factory=BulletinSettings)


@dataclass(frozen=True, eq=False)
class StationSummary:
    """Values are in the display unit, and include the forecaster's adjustments."""

    forecast: Forecast
    headline: PeriodForecast
    verdict: Verdict | None  # at the headline month's lead; None without a backtest
    season: SeasonForecast | None
    season_error: str  # why `season` is None
    observed: float  # in the month under review
    observed_anomaly_percent: float
    issue: ForecastIssue | None = None  # of this forecast
    adjustments: tuple[tuple[Adjustment, float], ...] = ()  # each with the model's value
    previous: ForecastPairs | None = None  # one row, in the record's unit: what was issued for the month under review
    previous_value: float = math.nan


def summarize_stations(sources: BulletinSources, review_month: Month) -> list[StationSummary]:
    display, summaries = sources.display, []
    verified = verify_issues(sources.issues, sources.record, display.areas_km2)
    for forecast in sources.batch.forecasts:
        if forecast.model != sources.batch.settings.models[0]:
            continue
        issue = find_issue(sources.issues, forecast)
        adjusted = adjust_forecast(forecast, issue.adjusted_values) if issue else forecast
        summary = summarize_forecast(adjusted, display, sources.rule, review_month)
        model_values, months = display.convert_forecast(forecast).mean.tolist(), forecast.months.tolist()
        adjustments = tuple(
            (adjustment, value)
            for month, value in zip(months, model_values, strict=True)
            if issue and (adjustment := issue.get_adjustment(month))
        )
        previous = _find_previous_forecast(verified, forecast, review_month)
        area = display.areas_km2.get(forecast.station)
        factor = compute_conversion_factors(forecast.unit, summary.forecast.unit, review_month, area)
        value = float(factor * previous.forecast[0]) if previous else math.nan
        summaries.append(
            replace(summary, issue=issue, adjustments=adjustments, previous=previous, previous_value=value)
        )
    return summaries


def summarize_forecast(
    forecast: Forecast, display: DisplaySettings, rule: PassRule, review_month: Month
) -> StationSummary:
    converted, season, season_error, verdict = display.convert_forecast(forecast), None, "", None
    try:
        season = display.summarize_season(forecast, rule)
    except InputError as error:
        season_error = str(error)
    if forecast.backtest and forecast.station:  # a basin total's backtest has no deciles
        verdict = compute_verdicts(forecast.backtest.test).get(forecast.headline_lead)
    observed = converted.observations.get_value(review_month)
    normal = compute_normals(converted.observations, display.normal_years).means[review_month % 12]
    anomaly = compute_anomaly_percent(observed, float(normal))
    return StationSummary(
        converted, summarize_headline_month(converted), verdict, season, season_error, observed, anomaly
    )


def _find_previous_forecast(
    verified: Sequence[VerifiedIssue], forecast: Forecast, month: Month
) -> ForecastPairs | None:
    """Return the latest value issued in time for `month`, preferring an issue that had it as its headline month."""
    candidates = [
        item
        for item in verified
        if (item.issue.station, item.unit or forecast.unit) == (forecast.station, forecast.unit or item.unit)
        if not item.issue.is_retrospective and item.is_counted[item.pairs.months == month].any()
    ]
    if not candidates:
        return None
    item = max(reversed(candidates), key=lambda item: item.issue.headline_month == month)
    values = np.where(np.isnan(item.adjusted_values), item.pairs.forecast, item.adjusted_values)
    return replace(item.pairs, forecast=values).select_rows(item.pairs.months == month)
