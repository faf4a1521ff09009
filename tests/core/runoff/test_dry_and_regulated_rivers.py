"""The probability of zero flow, and dams that are too recent to train a model on."""

import numpy as np
import pytest

from hydrogui.core.runoff.features.recent_regime import find_recent_regime_start
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows, run_backtests, run_forecasts


@pytest.mark.parametrize("model", ["best", "lssvm"])
def test_month_that_is_nearly_always_dry_is_forecast_dry(model):
    flows = np.maximum(generate_flows(188) - 45, 0)
    flows[np.isin(np.arange(188) % 12, (6, 7, 8, 9, 10))] = 0
    flows[8 + 12 * 4] = 6
    forecast = run_forecasts(build_record(flows), (model,))[model]
    assert not forecast.deciles[0, :7].any()
    assert (forecast.traces[:, 0] > 0).mean() < 0.3
    assert (forecast.traces[:, 7] > 0).mean() > 0.8  # the wet season


def add_dam(flows, month_count, level):
    return np.concatenate([flows, level * np.random.default_rng(1).lognormal(0, 0.07, month_count)])


@pytest.mark.parametrize("level", [5, 60])
@pytest.mark.parametrize("month_count", [12, 19, 30, 41])
def test_recent_dam_sets_the_forecast(month_count, level):
    forecast = run_forecasts(build_record(add_dam(generate_flows(305), month_count, level)), ("best",))["best"]
    assert forecast.provenance.regime_change == pytest.approx(START_MONTH + 305, abs=2)
    np.testing.assert_allclose(forecast.mean, level, rtol=0.15)
    np.testing.assert_allclose(forecast.deciles, level, rtol=0.35)


def test_whole_record_training_ignores_a_recent_dam():
    record = build_record(add_dam(generate_flows(300), 24, 5))
    assert run_forecasts(record, setup={"training_period": "whole"})["lssvm"].provenance.regime_change is None


def test_backtest_follows_a_dam_after_a_year():
    test = run_backtests(build_record(add_dam(generate_flows(300), 24, 5)), test_months=24)["lssvm"].test
    assert test.forecast[0] > 20
    np.testing.assert_allclose(test.forecast[12:], 5, rtol=0.2)


def test_natural_rivers_have_no_recent_regime():
    for seed in range(5):
        flows = generate_flows(600, seed)
        assert not any(find_recent_regime_start(flows[:count]) for count in range(96, 600, 3))
