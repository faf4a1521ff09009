"""Trend and change-point tests on annual means."""

import math
from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries.seasonality import reshape_by_year
from hydrogui.core.timeseries.station_record import StationSeries

MIN_TREND_YEARS = 10
_SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class _TestResult:
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < _SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class Trend(_TestResult):
    z: float
    slope: float  # of Sen's line, `intercept + slope * year`, in the series' unit per year
    intercept: float


@dataclass(frozen=True)
class ChangePoint(_TestResult):
    year: int  # the first year after the change
    mean_before: float
    mean_after: float


@dataclass(frozen=True, eq=False)
class TrendAnalysis:
    years: IntArray  # the calendar years with no missing month
    annual_means: FloatArray  # unweighted means of the monthly values
    trend: Trend
    change_point: ChangePoint


def analyze_trend(series: StationSeries) -> TrendAnalysis | None:
    """Run both tests; return None if `series` has fewer than MIN_TREND_YEARS complete years."""
    means = reshape_by_year(series.values, series.start).mean(axis=1)
    complete = np.flatnonzero(np.isfinite(means))
    if len(complete) < MIN_TREND_YEARS:
        return None
    years, means = series.start // 12 + complete, means[complete]
    return TrendAnalysis(years, means, run_mann_kendall_test(years, means), run_pettitt_test(years, means))


def run_mann_kendall_test(years: IntArray, values: FloatArray) -> Trend:
    """Test (n,) `values` for a trend (Mann, 1945), with tie and continuity corrections; the slope is Sen's (1968)."""
    n = len(values)
    earlier, later = np.triu_indices(n, 1)
    differences = values[later] - values[earlier]
    statistic = float(np.sign(differences).sum())
    ties = np.unique(values, return_counts=True)[1]
    variance = (n * (n - 1) * (2 * n + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18
    z = (statistic - math.copysign(1, statistic)) / math.sqrt(variance) if statistic else 0.0
    slope = float(np.median(differences / (years[later] - years[earlier])))
    return Trend(math.erfc(abs(z) / math.sqrt(2)), z, slope, float(np.median(values - slope * years)))


def run_pettitt_test(years: IntArray, values: FloatArray) -> ChangePoint:
    """Test (n,) `values` for a change point (Pettitt, 1979): p ≈ 2·exp(−6·max|Uₜ|² / (n³ + n²))."""
    n = len(values)
    statistics = np.abs(np.sign(values[:, None] - values).sum(axis=1).cumsum()[:-1])
    split = int(statistics.argmax()) + 1
    p_value = min(1.0, 2 * math.exp(-6 * float(statistics.max()) ** 2 / (n**3 + n**2)))
    return ChangePoint(p_value, int(years[split]), float(values[:split].mean()), float(values[split:].mean()))
