"""Trend and change-point tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hydrogui.core.timeseries.station_record import StationSeries
from hydrogui.core.timeseries.trends import analyze_trend, run_mann_kendall_test
from tests.core.runoff.synthetic import START_MONTH, generate_flows


@given(st.integers(0, 999), st.integers(10, 80), st.floats(-0.1, 0.1))
def test_mann_kendall_matches_scipy(seed, count, slope):
    years = 1950 + np.arange(count)
    values = slope * years + np.random.default_rng(seed).normal(size=count)
    trend, tau = run_mann_kendall_test(years, values), stats.kendalltau(years, values, method="asymptotic")
    assert trend.slope == pytest.approx(stats.theilslopes(values, years).slope)
    # SciPy omits the continuity correction.
    statistic = abs(tau.statistic) * count * (count - 1) / 2
    assert abs(trend.z) == pytest.approx(
        stats.norm.isf(tau.pvalue / 2) * max(statistic - 1, 0) / max(statistic, 1), abs=1e-6
    )


def test_change_point_uses_complete_years_only():
    flows = np.repeat([10.0, 4.0], [117, 130])
    flows[20] = np.nan
    analysis = analyze_trend(StationSeries("river", START_MONTH + 3, flows))
    assert analysis.years.tolist() == list(range(1982, 2000))
    assert (analysis.change_point.year, analysis.change_point.mean_before, analysis.change_point.mean_after) == (
        1990,
        10,
        4,
    )
    assert analysis.change_point.p_value == pytest.approx(2 * np.exp(-6 * 80**2 / (18**3 + 18**2)))
    assert analysis.change_point.is_significant
    assert analysis.trend.is_significant


def test_short_series_is_not_tested_and_constant_series_has_no_trend():
    assert analyze_trend(StationSeries("river", START_MONTH, generate_flows(119))) is None
    constant = analyze_trend(StationSeries("river", START_MONTH, np.ones(240)))
    assert not constant.trend.is_significant
    assert not constant.change_point.is_significant
