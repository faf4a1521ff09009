"""The normal: the mean of a calendar month over the normal period. Anomalies and classes are relative to it."""

from dataclasses import replace

import numpy as np

from hydrogui.core.runoff.climatology import REFERENCE_YEARS, Climatology
from hydrogui.core.timeseries import StationSeries, reshape_by_year

MIN_NORMAL_YEARS = 5


def select_normal_period(series: StationSeries, normal_years: tuple[int, int] | None = None) -> StationSeries:
    """Return `series` with NaN outside the inclusive `normal_years`; by default, its last 30 values of each month.

    A calendar month with fewer than `MIN_NORMAL_YEARS` values has no normal, and is NaN throughout.
    """
    by_year = reshape_by_year(series.values, series.start)
    is_used = np.isfinite(by_year)
    if normal_years is None:
        is_used &= is_used[::-1].cumsum(axis=0)[::-1] <= REFERENCE_YEARS
    else:
        years = series.start // 12 + np.arange(len(by_year))[:, None]
        is_used &= (normal_years[0] <= years) & (years <= normal_years[1])
    is_used &= is_used.sum(axis=0) >= MIN_NORMAL_YEARS
    values = np.where(is_used, by_year, np.nan).ravel()[series.start % 12 :][: len(series.values)]
    return replace(series, values=values, daily=None)


def compute_normals(series: StationSeries, normal_years: tuple[int, int] | None = None) -> Climatology:
    """Return the statistics of the normal period in 12 rows, indexed by `month % 12`."""
    return Climatology.from_flows(select_normal_period(series, normal_years).values, series.start)
