"""Past-only forecasts have no look-ahead."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hydrogui.core.runoff import cache
from hydrogui.core.runoff.climatology import DECILES
from hydrogui.core.runoff.evaluation.scores import compute_scores
from hydrogui.core.runoff.settings import MODELS
from hydrogui.core.timeseries.months import to_first_days
from hydrogui.core.timeseries.station_record import StationSeries
from tests.core.runoff.synthetic import (
    FAST_TUNING,
    START_MONTH,
    build_daily_record,
    build_record,
    generate_daily_columns,
    generate_flows,
    run_backtests,
    run_forecasts,
)


@pytest.fixture(autouse=True)
def _disable_cache(monkeypatch):
    """Cache keys assume that there is no look-ahead, so a cache hit would mask it."""
    monkeypatch.setattr(cache, "_load", lambda namespace, keys: {})


def assert_equal_until(before, after, last_issue_month):
    for model, backtest in before.items():
        old, new = backtest.test, after[model].test
        is_earlier = old.months - old.leads <= last_issue_month
        np.testing.assert_array_equal(old.forecast[is_earlier], new.forecast[is_earlier], model)
        np.testing.assert_array_equal(old.deciles[is_earlier], new.deciles[is_earlier], model)
        assert not np.array_equal(old.forecast, new.forecast)


@pytest.mark.parametrize(("prefix_length", "parameter_source"), [(140, "suggested"), (161, "default")])
def test_future_flows_do_not_affect_earlier_forecasts(prefix_length, parameter_source):
    flows = generate_flows()
    flows[[30, 100, prefix_length - 2, prefix_length - 1]] = np.nan
    changed = np.concatenate([flows[:prefix_length], 9 * generate_flows(seed=1)[prefix_length:]])
    tuning = replace(FAST_TUNING, parameter_source=parameter_source)
    runs = (
        run_backtests(build_record(values), MODELS, tuning, test_months=40, lead_count=12)
        for values in (flows, changed)
    )
    assert_equal_until(*runs, START_MONTH + prefix_length - 1)


def test_future_covariates_do_not_affect_earlier_forecasts():
    days, other, prefix_length = generate_daily_columns(170), generate_daily_columns(170, seed=1), 153
    prefix_days = to_first_days(START_MONTH + prefix_length) - to_first_days(START_MONTH)
    changed = {name: np.concatenate([days[name][:prefix_days], 3 * other[name][prefix_days:]]) for name in days}

    def run_with_index(columns, sign):
        index = np.sin(np.arange(150.0))
        index[prefix_length - 20 :] *= sign
        record = build_daily_record(columns)
        record = replace(record, series=(*record.series, StationSeries("index", START_MONTH + 20, index)))
        return run_backtests(
            record, MODELS, setup={"predictors": ("rain", "temperature", "index")}, test_months=30, lead_count=6
        )

    before = run_with_index(days, 1)
    assert before["best"].provenance.uses_month_end
    assert before["best"].provenance.predictors == ("rain", "temperature", "index")
    assert_equal_until(before, run_with_index(changed, -1), START_MONTH + prefix_length - 1)


def test_future_regime_change_does_not_affect_earlier_forecasts():
    flows = generate_flows(300)
    dammed = np.concatenate([flows[:216], 20 + 0.02 * flows[216:]])
    assert_equal_until(
        *(run_backtests(build_record(values), test_months=96) for values in (flows, dammed)), START_MONTH + 215
    )


@pytest.mark.parametrize("prefix_length", [144, 163])
def test_backtest_row_equals_forecast_from_truncated_record(prefix_length):
    flows, models = generate_flows(), ("best", "vmd-lssvm")
    backtests = run_backtests(build_record(flows), models, test_months=40, lead_count=12)
    for model, forecast in run_forecasts(build_record(flows[:prefix_length]), models).items():
        test = backtests[model].test
        rows = test.select_rows(test.months - test.leads == forecast.last_observed_month)
        np.testing.assert_allclose(rows.forecast, forecast.mean, rtol=1e-9)
        np.testing.assert_allclose(rows.deciles, forecast.deciles, rtol=1e-9)


def test_white_noise_has_skill_only_in_hindcast():
    noise = build_record(np.random.default_rng(3).normal(20, 2, 420))
    for backtest in run_backtests(noise, MODELS, test_months=72).values():
        assert compute_scores(backtest.test).nse < 0.03
        # The reference is the true deciles: pooling months can beat the noisy sample climatology.
        true_climatology = replace(backtest.test.climatology, deciles=np.tile(stats.norm.ppf(DECILES, 20, 2), (72, 1)))
        assert compute_scores(replace(backtest.test, climatology=true_climatology)).skill < 0.01
    assert compute_scores(run_backtests(noise, ("vmd-lssvm",), protocol="published")["vmd-lssvm"].test).nse > 0.6


def test_backtests_are_unit_invariant():
    days = generate_daily_columns(150)
    other = {
        "river": 35.3147 * days["river"],
        "rain": days["rain"] / 25.4,
        "temperature": 32 + 1.8 * days["temperature"],
    }
    setup = {"predictors": ("rain", "temperature")}
    for protocol in ("past-only", "published"):
        metric, imperial = (
            run_backtests(build_daily_record(columns), MODELS, setup=setup, protocol=protocol, lead_count=3)
            for columns in (days, other)
        )
        for model in MODELS:
            old, new = metric[model].test, imperial[model].test
            np.testing.assert_allclose(new.forecast, 35.3147 * old.forecast, rtol=1e-6, err_msg=model)
            np.testing.assert_allclose(new.deciles, 35.3147 * old.deciles, rtol=1e-6, err_msg=model)
