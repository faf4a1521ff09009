"""The distribution of flow in each calendar month, and the reference against which forecasts are scored."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.timeseries import Month, StationSeries, reshape_by_year

DECILES = np.arange(1, 10) / 10
TERCILES = np.array([1, 2]) / 3
REFERENCE_YEARS = 30


@dataclass(frozen=True, eq=False)
class Climatology:
    """Statistics of past years in the flow unit, one row per month. A row without any year is NaN."""

    means: FloatArray  # (rows,)
    deciles: FloatArray  # (rows, 9)
    ranges: FloatArray  # (rows,) maximum − minimum
    year_counts: IntArray  # (rows,)

    @classmethod
    def from_years(cls, flows: FloatArray) -> Self:
        """Summarize each column of (years, rows) `flows`, ignoring NaN."""
        means, quantiles = summarize_columns(flows, np.concatenate([DECILES, [0, 1]]))
        return cls(means, quantiles[:, :9], quantiles[:, 10] - quantiles[:, 9], np.isfinite(flows).sum(axis=0))

    @classmethod
    def from_flows(cls, flows: FloatArray, start: Month) -> Self:
        """Return 12 rows, indexed by `month % 12`."""
        return cls.from_years(reshape_by_year(flows, start))

    def select_rows(self, rows: BoolArray | IntArray) -> Self:
        return type(self)(self.means[rows], self.deciles[rows], self.ranges[rows], self.year_counts[rows])


def select_reference_years(series: StationSeries, months: IntArray, first_months: ArrayLike = 0) -> FloatArray:
    """Return the (years, M) flows of the same calendar month in the 30 observed years before each of (M,) `months`.

    Flows before `first_months`, the start of the regime, are NaN. At leads up to 12, all are known at the issue date.
    """
    past_months = months - 12 * np.arange(1, max(int(months.max(initial=0)) - series.start, 12) // 12 + 1)[:, None]
    is_known = (past_months >= np.maximum(first_months, series.start)) & (past_months <= series.end)
    flows = np.where(is_known, series.values.take(past_months - series.start, mode="clip"), np.nan)
    return np.where(np.isfinite(flows).cumsum(axis=0) <= REFERENCE_YEARS, flows, np.nan)


def compute_reference_climatology(series: StationSeries, months: IntArray, first_months: ArrayLike = 0) -> Climatology:
    """Return the reference forecast of each of `months`: the statistics of `select_reference_years`."""
    return Climatology.from_years(select_reference_years(series, months, first_months))


def compute_column_means(rows: FloatArray | list[FloatArray]) -> FloatArray:
    """Return the (C,) means of (R, C) `rows`, ignoring NaN. Unlike np.nanmean, an all-NaN column does not warn."""
    counts = np.isfinite(rows).sum(axis=0)
    return np.nansum(rows, axis=0) / np.where(counts, counts, np.nan)


def summarize_columns(rows: FloatArray, levels: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the (C,) means and (C, levels) linearly interpolated quantiles of (R, C) `rows`, ignoring NaN."""
    sorted_rows = np.sort(rows, axis=0)
    ranks = levels[:, None] * np.maximum(np.isfinite(rows).sum(axis=0) - 1, 0)
    lower, upper = (np.take_along_axis(sorted_rows, bound.astype(int), 0) for bound in (ranks, np.ceil(ranks)))
    return compute_column_means(rows), (lower + (upper - lower) * (ranks % 1)).T
