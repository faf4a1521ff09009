"""Pair issued forecasts with the observations of their stations."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.errors import InputError
from hydrogui.core.runoff.climatology import Climatology, compute_reference_climatology
from hydrogui.core.runoff.issues.history import IssueStatus, find_successors, list_statuses
from hydrogui.core.runoff.issues.observations import REVISION_TOLERANCE, get_values, index_observations
from hydrogui.core.runoff.issues.records import ForecastIssue, IssuedForecast
from hydrogui.core.runoff.results import ForecastPairs
from hydrogui.core.timeseries import StationRecord, StationSeries, compute_conversion_factors, to_date, to_first_days

CORRECTION_DAYS = 7  # an issue whose successor has fewer extra days of data was corrected rather than updated
_MIN_CORRELATED_MONTHS, _MIN_RANK_CORRELATION = 12, 0.5


@dataclass(frozen=True, eq=False)
class VerifiedIssue:
    """An issue beside its observations, with one row per lead."""

    issue: ForecastIssue
    status: IssueStatus
    unit: str  # the station's present unit; the issue's if it cannot be converted
    pairs: ForecastPairs  # `observed` is NaN for a month that is not complete
    adjusted_values: FloatArray  # NaN for a month without an adjustment
    is_scored: BoolArray  # whether the month counts in the scores once it is observed
    has_series: bool  # whether the project still has the station, in a unit to which the issue can be converted
    is_revised: bool  # whether most of the observations before the issue have changed since

    @property
    def is_counted(self) -> BoolArray:
        return self.is_scored & np.isfinite(self.pairs.observed) & np.isfinite(self.pairs.forecast)


def verify_issues(
    issues: Sequence[ForecastIssue], record: StationRecord | None, areas_km2: Mapping[str, float] | None = None
) -> list[VerifiedIssue]:
    """Verify every issue, in order, against the series of its name. No issue is omitted."""
    observations, successors = index_observations(record), find_successors(issues)
    verified = []
    for issue, status in zip(issues, list_statuses(issues), strict=True):
        forecast, present = issue.forecast, observations.get(issue.station)
        candidates = [series for series in (present, *issue.archived_series) if series]
        matches = list(_match_records(issue, candidates, (areas_km2 or {}).get(issue.station)))
        empty_series = StationSeries("", 0, np.full(1, np.nan), forecast.unit)
        series, factors, is_revised = matches[0] if matches else (empty_series, np.ones(len(forecast.mean)), False)
        observed = get_values(series, forecast.months)
        for archived, archived_factors, _is_revised in matches[1:]:
            archived_values = get_values(archived, forecast.months) * factors / archived_factors
            observed = np.where(np.isnan(observed), archived_values, observed)
        verified.append(
            VerifiedIssue(
                issue=issue,
                status=status,
                unit=series.unit or forecast.unit,
                pairs=_build_pairs(issue.forecast, series, observed, factors),
                adjusted_values=factors * issue.adjusted_values,
                is_scored=_find_scored_months(issue, successors.get(issue)),
                has_series=series is present,
                is_revised=is_revised,
            )
        )
    return verified


def _match_records(
    issue: ForecastIssue, candidates: Iterable[StationSeries], area_km2: float | None
) -> Iterator[tuple[StationSeries, FloatArray, bool]]:
    """Yield the candidates against which `issue` can be verified, each with the result of `_compare_records`."""
    for series in candidates:
        if _is_same_river(issue, series):
            with suppress(InputError):  # the units cannot be converted
                yield series, *_compare_records(issue, series, area_km2)


def _is_same_river(issue: ForecastIssue, series: StationSeries) -> bool:
    """False only if `series` is clearly another river of the same name: a revision keeps the order of the flows."""
    months = issue.forecast.last_observed_month + np.arange(1 - len(issue.recent_values), 1)
    values = np.stack([issue.recent_values, get_values(series, months)])
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.shape[1] < _MIN_CORRELATED_MONTHS or np.array_equal(*values):
        return True
    return statistics.correlation(*values.argsort(kind="stable").argsort().tolist()) >= _MIN_RANK_CORRELATION


def _build_pairs(
    forecast: IssuedForecast, series: StationSeries, observed: FloatArray, factors: FloatArray
) -> ForecastPairs:
    if forecast.climatology:
        climatology = _scale_climatology(forecast.climatology, factors)
    else:
        climatology = compute_reference_climatology(series, forecast.months, forecast.climatology_start)
    values = factors * forecast.mean, factors[:, None] * forecast.deciles
    return ForecastPairs(forecast.months, forecast.leads, observed, *values, climatology)


def _compare_records(issue: ForecastIssue, series: StationSeries, area_km2: float | None) -> tuple[FloatArray, bool]:
    """Return the (leads,) factors to the unit of `series`, and whether the record has been revised since the issue.

    If the numbers are unchanged, any new unit only corrects their label, and nothing is converted.
    """
    forecast, count = issue.forecast, len(issue.recent_values)
    months = forecast.last_observed_month + np.arange(1 - count, len(forecast.mean) + 1)
    current = get_values(series, months[:count])
    is_comparable = np.isfinite(current) & (np.abs(issue.recent_values) > 0)

    def count_matches(values: FloatArray) -> int:
        return int((np.abs(current - values) <= REVISION_TOLERANCE * np.abs(values))[is_comparable].sum())

    factors = np.ones(len(months))
    if forecast.unit and series.unit and not 2 * count_matches(issue.recent_values) > is_comparable.sum():
        factors = compute_conversion_factors(forecast.unit, series.unit, months, area_km2)
    return factors[count:], bool(2 * count_matches(factors[:count] * issue.recent_values) < is_comparable.sum())


def _find_scored_months(issue: ForecastIssue, successor: ForecastIssue | None) -> BoolArray:
    if issue.withdrawal:
        return issue.forecast.months <= issue.withdrawal.last_observed_month
    is_corrected = successor is not None and (
        abs(_get_data_date(successor) - _get_data_date(issue)) < timedelta(CORRECTION_DAYS)
    )
    return np.full(len(issue.forecast.mean), not is_corrected)


def _get_data_date(issue: ForecastIssue) -> date:
    if issue.data_date:
        return date.fromisoformat(issue.data_date)
    return to_date(int(to_first_days(issue.forecast.last_observed_month + 1)) - 1)


def _scale_climatology(climatology: Climatology, factors: FloatArray) -> Climatology:
    means, deciles, ranges = climatology.means, climatology.deciles, climatology.ranges
    return replace(climatology, means=factors * means, deciles=factors[:, None] * deciles, ranges=factors * ranges)
