"""Probabilities, period totals, unit conversion and the verification of issued forecasts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.runoff.products.conversion import convert_forecast
from hydrogui.core.runoff.products.period_forecast import classify_anomaly, summarize_months, summarize_period
from hydrogui.core.timeseries.months import count_days
from hydrogui.core.timeseries.units import UNITS
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows, run_forecasts

FLOWS = generate_flows(420)
ISSUE_MONTH = START_MONTH + 399


@pytest.fixture(scope="module")
def forecast(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
        return run_forecasts(build_record(FLOWS[:400]))["lssvm"]


def test_probabilities_agree_with_deciles(forecast):
    for period, deciles in zip(summarize_months(forecast), forecast.deciles, strict=True):
        for percent in (5, 10, 25, 30, 50, 70, 75, 90, 95):
            assert period.compute_probability_above(period.compute_exceedance_value(percent)) == pytest.approx(
                percent / 100, abs=0.002
            )
        assert period.compute_exceedance_value(10) == deciles[-1]
        assert period.normal == pytest.approx(FLOWS[(period.first_month - START_MONTH) % 12 : 400 : 12][-30:].mean())
        assert period.anomaly_percent == pytest.approx(100 * (period.mean - period.normal) / period.normal)


def test_high_recent_flow_favors_upper_tercile():
    period = summarize_months(run_forecasts(build_record([*FLOWS[:398], *(3 * FLOWS[398:400])]))["lssvm"])[0]
    below, near, above = period.tercile_probabilities
    assert below < near < above
    assert period.anomaly_class == "wet"


def test_anomaly_class_boundaries():
    classes = [classify_anomaly(anomaly) for anomaly in (-20.1, -20, -10.1, -10, 10, 10.1, 20, 20.1, np.nan)]
    assert classes == ["dry", *["below-normal"] * 2, *["normal"] * 2, *["above-normal"] * 2, "wet", ""]


def test_period_total_reflects_correlation_between_leads(forecast):
    volumes = convert_forecast(forecast, "10⁸ m³")
    total = summarize_period(volumes, ISSUE_MONTH + 1, ISSUE_MONTH + 12)
    independent_totals = np.random.default_rng(0).permuted(volumes.traces, axis=0).sum(axis=1)
    assert (
        np.ptp(np.quantile(independent_totals, [0.1, 0.9])) * 1.2
        < np.ptp(total.deciles)
        < np.ptp(volumes.deciles.sum(axis=0))
    )
    assert total.mean == pytest.approx(forecast.mean @ count_days(forecast.months) * 86_400 / 1e8)
    assert total.samples.mean() == pytest.approx(total.mean, rel=0.01)


def test_period_total_intervals_are_calibrated():
    is_covered = []
    for seed in range(80):
        flows = generate_flows(246, seed)
        total = summarize_period(
            run_forecasts(build_record(flows[:240], unit="m³"))["lssvm"], START_MONTH + 240, START_MONTH + 245
        )
        is_covered.append(total.deciles[0] <= flows[240:].sum() <= total.deciles[-1])
    assert 0.7 <= np.mean(is_covered) <= 0.9


def test_period_in_progress_includes_observed_months(forecast):
    volumes = convert_forecast(forecast, "m³")
    full_period, remainder = (
        summarize_period(volumes, first, ISSUE_MONTH + 2) for first in (ISSUE_MONTH - 1, ISSUE_MONTH + 1)
    )
    assert (full_period.observed_month_count, full_period.is_mean) == (2, False)
    np.testing.assert_allclose(full_period.deciles, remainder.deciles + volumes.reference_series.values[-2:].sum())


@given(st.sampled_from(list(UNITS)), st.integers(-6, 12), st.integers(1, 12))
def test_period_total_is_unit_invariant(forecast, unit, first, last):
    first, last = ISSUE_MONTH + min(first, last), ISSUE_MONTH + last
    period, in_cubic_meters = (
        summarize_period(convert_forecast(forecast, target_unit, 250), first, last) for target_unit in (unit, "m³")
    )
    factor = UNITS[unit].cubic_meters * (250 if UNITS[unit].is_depth else 1)
    factor *= count_days(np.arange(first, last + 1)).sum() if period.is_mean else 1
    np.testing.assert_allclose(factor * period.deciles, in_cubic_meters.deciles)


def test_period_outside_range_or_with_gap_is_rejected(forecast):
    with pytest.raises(InputError, match="end from 2013-05 to 2014-04"):
        summarize_period(forecast, ISSUE_MONTH + 1, ISSUE_MONTH + 13)
    with_gap = replace(
        forecast,
        record_series=replace(forecast.reference_series, values=np.where(np.arange(400) == 398, np.nan, FLOWS[:400])),
    )
    with pytest.raises(InputError, match="no value for 2013-03"):
        summarize_period(with_gap, ISSUE_MONTH - 3, ISSUE_MONTH + 1)
