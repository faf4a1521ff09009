"""Append forecasts to the issued record, and determine which issues still stand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.runoff.climatology import compute_reference_climatology
from hydrogui.core.runoff.issues.observations import get_last_observed_month, index_observations
from hydrogui.core.runoff.issues.records import OUTER_PERCENTS, ForecastIssue, IssuedForecast, IssuedSeason
from hydrogui.core.runoff.products import DisplaySettings, summarize_months
from hydrogui.core.runoff.results import Forecast
from hydrogui.core.runoff.timing import split_day
from hydrogui.core.timeseries import StationRecord, to_day

IssueStatus = Literal["current", "superseded", "withdrawn"]

_RECENT_MONTH_COUNT = 24


def list_statuses(issues: Sequence[ForecastIssue]) -> list[IssueStatus]:
    successors = find_successors(issues)
    return ["withdrawn" if issue.withdrawal else "superseded" if issue in successors else "current" for issue in issues]


def find_successors(issues: Sequence[ForecastIssue]) -> dict[ForecastIssue, ForecastIssue]:
    """Map each superseded issue to the next one that has the same station and issue month, and is not withdrawn.

    Retrospective issues rank before all others, so hindsight replaces nothing that was issued in time.
    """
    successors: dict[ForecastIssue, ForecastIssue] = {}
    latest: dict[tuple[str, int], ForecastIssue] = {}
    for issue in sorted(issues, key=lambda issue: not issue.is_retrospective):
        if issue.withdrawal is None:
            key = issue.station, _find_issue_month(issue)
            if key in latest:
                successors[latest[key]] = issue
            latest[key] = issue
    return successors


def _find_issue_month(issue: ForecastIssue) -> int:
    """Return the first month that is not complete at the issue date. It is after lead 1 only at a late station."""
    if not issue.data_date:  # in format 1, `issue_date` is the date of recording
        return issue.forecast.last_observed_month + 1
    return split_day(to_day(date.fromisoformat(issue.issue_date)))[0]


def find_issue(issues: Sequence[ForecastIssue], forecast: Forecast) -> ForecastIssue | None:
    """Return the issue of exactly this `forecast`, unless it is withdrawn or a later one has the same issue month."""
    timing = forecast.timing
    month = split_day(to_day(timing.issue_date))[0]
    for issue in reversed(issues):
        if issue.station == forecast.station and issue.withdrawal is None and _find_issue_month(issue) == month:
            has_same_timing = issue.headline_month == _get_headline_month(forecast) and (
                not issue.data_date or issue.issue_date == timing.issue_date.isoformat()
            )
            deciles = issue.forecast.deciles
            has_same_values = deciles.shape == forecast.deciles.shape and np.allclose(
                deciles, forecast.deciles, rtol=1e-6, atol=0, equal_nan=True
            )
            return issue if has_same_timing and has_same_values else None
    return None


def create_issues(
    forecasts: Iterable[Forecast], record: StationRecord, display: DisplaySettings, today: date
) -> list[ForecastIssue]:
    """Summarize `forecasts`, one per station, as issues that `append_issues` then numbers."""
    observations = index_observations(record)
    return [
        ForecastIssue(
            forecast=_summarize_forecast(forecast, display),
            issue_date=forecast.timing.issue_date.isoformat(),
            recent_values=forecast.reference_series.values[-_RECENT_MONTH_COUNT:].copy(),
            number=0,
            headline_month=_get_headline_month(forecast),
            recorded_date=today.isoformat(),
            data_date=forecast.timing.data_date.isoformat(),
            is_retrospective=get_last_observed_month(observations, forecast.station, 0) >= int(forecast.months[0]),
            season=_summarize_season(forecast, display),
        )
        for forecast in forecasts
    ]


def append_issues(issues: Sequence[ForecastIssue], new_issues: Sequence[ForecastIssue]) -> tuple[ForecastIssue, ...]:
    """Give `new_issues` one number. Stations that are issued one by one for the same issue date share it."""
    number = max((issue.number for issue in issues), default=0)
    stations, issue_dates = {issue.station for issue in new_issues}, {issue.issue_date for issue in new_issues}
    is_continued = number > 0 and all(
        issue.issue_date in issue_dates and issue.station not in stations and issue.withdrawal is None
        for issue in issues
        if issue.number == number
    )
    return (*issues, *(replace(issue, number=number + (not is_continued)) for issue in new_issues))


def _get_headline_month(forecast: Forecast) -> int:
    return int(forecast.last_observed_month + forecast.headline_lead)


def _summarize_forecast(forecast: Forecast, display: DisplaySettings) -> IssuedForecast:
    series, months = forecast.reference_series, summarize_months(replace(display, unit="").convert_forecast(forecast))
    return IssuedForecast(
        station=series.name,
        model=forecast.model,
        unit=series.unit,
        last_observed_month=int(series.end),
        climatology_start=int(series.start),
        mean=forecast.mean,
        deciles=forecast.deciles,
        exceedance_values=np.array([list(map(month.compute_exceedance_value, OUTER_PERCENTS)) for month in months]),
        climatology=compute_reference_climatology(series, forecast.months),
        normals=np.array([month.normal for month in months]),
        elapsed_flow=forecast.elapsed_flow,
    )


def _summarize_season(forecast: Forecast, display: DisplaySettings) -> IssuedSeason | None:
    try:
        season = display.summarize_season(replace(forecast, backtest=None)).total
    except InputError:  # for example, the season ends after the last lead
        return None
    months = int(season.first_month), int(season.last_month)
    return IssuedSeason(*months, season.unit, season.mean, season.deciles, season.normal)
