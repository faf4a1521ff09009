"""Daily values on the calendar of a station's history, and their summaries at the issue dates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.timeseries import MAX_MISSING_DAYS, DailyValues, Month, StationSeries, to_first_days
lazy from hydrogui.core.runoff.features.daily_kernel import sample_ewmas

_MIN_COARSE_MONTHS = 6
_DEKAD_DAYS = 10


@dataclass(frozen=True, eq=False)
class IssueCalendar:
    """Row t is issued at the end of day `issue_day` of month `start + t + 1`; day 0 is the end of the month before.

    Day indices count from the first day of `start`, and cover `row_count + 1` months.
    """

    start: Month
    row_count: int
    issue_day: int

    @cached_property
    def month_edges(self) -> IntArray:
        """The (row_count + 2,) indices of each month's first day."""
        return to_first_days(self.start + np.arange(self.row_count + 2)) - to_first_days(self.start)

    @cached_property
    def elapsed_days(self) -> IntArray:
        """At least one day remains, so a late `issue_day` is the penultimate day of a short month."""
        return np.minimum(self.issue_day, self.month_lengths - 1)

    @property
    def month_lengths(self) -> IntArray:
        return np.diff(self.month_edges[1:])

    @property
    def issue_indices(self) -> IntArray:
        return self.month_edges[1:-1] + self.elapsed_days - 1

    def align(self, daily: DailyValues | None) -> FloatArray | None:
        """Return the values of the calendar's days, without any leading monthly values; None if none remain."""
        if daily is None:
            return None
        days = to_first_days(self.start) + np.arange(self.month_edges[-1])
        values, starts = take_or_nan(daily.values, days - daily.first_day), self.month_edges[:-1]
        maxima = np.fmax.reduceat(values, starts)
        first_varying = int(np.append(maxima > np.fmin.reduceat(values, starts), True).argmax())
        if (maxima[:first_varying] > 0).sum() >= _MIN_COARSE_MONTHS:
            values[: self.month_edges[first_varying]] = np.nan
        return values if np.isfinite(values).any() else None

    def round_issue_day(self, values: FloatArray) -> int:
        """Return `issue_day`, rounded down to the end of a dekad (旬) if `values` change only between dekads."""
        changes = 1 + np.flatnonzero(np.abs(np.diff(values)) > 0)
        offsets = changes - self.month_edges[self.month_edges.searchsorted(changes, "right") - 1]
        is_dekadal = len(changes) >= _MIN_COARSE_MONTHS and not (offsets % _DEKAD_DAYS).any()
        return min(self.issue_day // _DEKAD_DAYS, 2) * _DEKAD_DAYS if is_dekadal else self.issue_day

    def compute_elapsed_means(self, values: FloatArray) -> FloatArray:
        return compute_period_means(values, self.month_edges[1:-1], self.issue_indices + 1)

    def compute_remaining_means(self, values: FloatArray) -> FloatArray:
        return compute_period_means(values, self.issue_indices + 1, self.month_edges[2:])

    def compute_currency(self, values: FloatArray, max_lag_days: int) -> BoolArray:
        """Return whether each row has a value within `max_lag_days` before its issue date."""
        return np.isfinite(values[self.issue_indices[:, None] - np.arange(max_lag_days + 1)]).any(axis=1)

    def compute_ewmas(self, values: FloatArray, half_lives: tuple[float, ...]) -> FloatArray:
        """Return (H, rows) means up to each issue date, with `half_lives` in days; NaN in a gap."""
        means = sample_ewmas(values, np.array(half_lives, float), self.issue_indices)
        return np.where(self.compute_currency(values, MAX_MISSING_DAYS), means, np.nan)


def compute_period_means(values: FloatArray, starts: IntArray, stops: IntArray) -> FloatArray:
    """Return the means of `values[start:stop]`; NaN if over `MAX_MISSING_DAYS` or over half of the days are missing."""
    is_valid, bounds = np.isfinite(values), np.column_stack([starts, stops]).ravel()
    totals = np.add.reduceat(np.append(np.where(is_valid, values, 0), 0), bounds)[::2]
    counts = np.diff(np.append(0, is_valid.cumsum())[bounds])[::2]
    is_usable = (counts > 0) & (stops - starts - counts <= np.minimum(MAX_MISSING_DAYS, counts))
    return totals / np.where(is_usable, counts, np.nan)


def take_or_nan(values: FloatArray, indices: IntArray) -> FloatArray:
    padded = np.append(np.where(np.isfinite(values), values, np.nan), np.nan)
    return padded[np.where((indices >= 0) & (indices < len(values)), indices, -1)]


def align_to_months(series: StationSeries, months: IntArray) -> FloatArray:
    """Return the values of `series` in `months`, with NaN where it has none."""
    return take_or_nan(series.values, months - series.start)
