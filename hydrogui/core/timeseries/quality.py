"""Quality checks of a station series: gaps, negative values, flat runs and outliers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.timeseries.months import convert_days_to_months
from hydrogui.core.timeseries.station_record import DailyValues, StationSeries

IssueKind = Literal["gap", "negative", "flat", "outlier"]

_MIN_FLAT_MONTHS, _MIN_FLAT_DAYS = 4, 30
_OUTLIER_SIGMAS = 4.0
_EXTREME_RATIO = 3.0
_SPIKE_RATIO = 8.0
_IMPLAUSIBLE_RECORD_RATIO, _IMPLAUSIBLE_SEASON_RATIO = 10.0, 100.0
_MIN_REFERENCE_VALUES = 12


@dataclass(frozen=True)
class QualityIssue:
    kind: IssueKind
    start: int  # days since 1970-01-01 if `is_daily`, else a `Month`
    end: int  # inclusive
    is_daily: bool
    value: float  # at `start`


def check_series_quality(series: StationSeries, daily: DailyValues | None) -> list[QualityIssue]:
    """Return the issues, monthly before daily and in time order. With `daily`, only outliers are checked by month."""
    values, start = (daily.values, daily.first_day) if daily else (series.values, series.start)
    equals_next = np.append(values[1:] == values[:-1], False) & (values != 0)  # runs of zero flow are normal
    min_length = _MIN_FLAT_DAYS if daily else _MIN_FLAT_MONTHS
    runs: list[tuple[IssueKind, int, int]] = [("gap", *run) for run in find_runs(np.isnan(values))]
    runs += [("flat", first, last + 1) for first, last in find_runs(equals_next) if last + 2 - first >= min_length]
    if series.kind in ("flow", "precipitation", "snow"):
        runs += [("negative", *run) for run in find_runs(values < 0)]
    if daily and series.kind == "flow":
        runs += [("outlier", day, day) for day in np.flatnonzero(_detect_spikes(values)).tolist()]
    issues = [QualityIssue(kind, start + i, start + j, bool(daily), float(values[i])) for kind, i, j in runs]
    for month in series.months[_detect_monthly_outliers(series)].tolist():
        issues.append(QualityIssue("outlier", month, month, False, series.get_value(month)))
    return sorted(issues, key=lambda issue: (issue.is_daily, issue.start))


def detect_implausible_values(values: FloatArray, start: int, is_daily: bool) -> BoolArray:
    """Flag values over 10 times all others, and over 100 times their median, overall and in that calendar month.

    Up to a year or a quarter of the positive values may be flagged together, as after a change of unit. `start` is
    the day or month of `values[0]`.
    """
    mask, positive_count = np.zeros(len(values), bool), np.count_nonzero(values > 0)
    max_count = min(366 if is_daily else 12, positive_count // 4, positive_count - _MIN_REFERENCE_VALUES)
    if max_count < 1:
        return mask
    # Most series end here, without sorting: their largest value is under 100 times their median.
    if 2 * np.count_nonzero(values > np.fmax.reduce(values) / _IMPLAUSIBLE_SEASON_RATIO) > positive_count + max_count:
        return mask
    positives = np.sort(values[values > 0])
    largest = positives[-max_count - 1 :]
    for maximum in largest[:-1][largest[1:] > _IMPLAUSIBLE_RECORD_RATIO * largest[:-1]]:
        times, is_reference = start + np.arange(len(values)), values <= maximum
        months = (convert_days_to_months(times) if is_daily else times) % 12
        median = np.median(positives[positives <= maximum])
        for month in np.unique(months[values > maximum]):
            season = values[is_reference & (months == month)]
            normal = max(median, np.median(season)) if len(season) else maximum
            if (values[months == month] > max(_IMPLAUSIBLE_SEASON_RATIO * normal, maximum)).any():
                return values > maximum
    return mask


def find_runs(mask: BoolArray) -> Iterator[tuple[int, int]]:
    """Yield the first and last index of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True)


def _detect_spikes(flows: FloatArray) -> BoolArray:
    """Flag days `_SPIKE_RATIO` times above or below both neighbors (a misplaced decimal point), except at low flow."""
    before, after = np.append(np.nan, flows[:-1]), np.append(flows[1:], np.nan)
    lower, upper, observed = np.minimum(before, after), np.maximum(before, after), flows[~np.isnan(flows)]
    is_flowing = lower > (0.2 * observed.mean() if len(observed) else 0)
    return is_flowing & ((flows > _SPIKE_RATIO * upper) | (_SPIKE_RATIO * flows < lower))


def _detect_monthly_outliers(series: StationSeries) -> BoolArray:
    """Flag months over `_OUTLIER_SIGMAS` σ from their calendar month's median, on a log scale for nonnegative kinds.

    σ is the 80% quantile of the absolute deviations / 1.28 (exact for a normal distribution), and at least its mean.
    """
    values, observed = series.values, series.values[~np.isnan(series.values)]
    is_extreme = np.zeros(len(values), bool)
    if len(observed) < 36:
        return is_extreme
    if series.kind not in ("temperature", "other"):
        # The σ of a flashy river masks even a value several times its third-largest flood.
        is_extreme = values > _EXTREME_RATIO * (np.sort(observed)[-3] or np.inf)
        values = np.log(np.where(values < 0, np.nan, values) + (0.05 * np.abs(observed).mean() or 1))
    deviations, sigmas = np.full(len(values), np.nan), np.zeros(len(values))
    for month in range(12):
        if len(sample := values[month::12][~np.isnan(values[month::12])]):
            deviations[month::12] = np.abs(values[month::12] - np.median(sample))
            sigmas[month::12] = np.quantile(np.abs(sample - np.median(sample)), 0.8) / 1.28
    return is_extreme | (deviations > _OUTLIER_SIGMAS * np.maximum(sigmas, sigmas.mean() or np.inf))
