"""Model skill and robustness on regular and irregular synthetic records."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from hydrogui.core.decomposition import ceemdan
from hydrogui.core.decomposition.settings import DecompositionSettings, DecompositionTuning
from hydrogui.core.errors import InputError
from hydrogui.core.runoff.climatology import DECILES
from hydrogui.core.runoff.evaluation.scores import compute_scores
from hydrogui.core.runoff.settings import MODELS, ComparisonSettings, ForecastSettings, ModelSetup
from hydrogui.core.timeseries.station_record import StationSeries
from tests.core.runoff.synthetic import (
    START_MONTH,
    build_daily_record,
    build_record,
    generate_daily_columns,
    generate_flows,
    run_backtests,
    run_forecasts,
)

CALENDAR_MONTHS = np.arange(240) % 12


def compute_skill(record, **settings):
    return compute_scores(run_backtests(record, test_months=72, **settings)["lssvm"].test).skill


def test_skill_approaches_that_of_generating_process():
    flows, season = generate_flows(400), 50 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(400) / 12))
    backtests = run_backtests(build_record(flows), MODELS, lead_count=2)
    median = season[300:] * (flows / season)[299:-1] ** 0.7
    ideal = replace(
        backtests["best"].test.select_lead(1), deciles=np.outer(median, np.exp(0.35 * stats.norm.ppf(DECILES)))
    )
    assert compute_scores(backtests["climatology"].test).skill == pytest.approx(0, abs=1e-12)
    for model in MODELS[:5]:
        test, training = compute_scores(backtests[model].test.select_lead(1)), compute_scores(backtests[model].training)
        assert test.pair_count == 100
        assert test.beats_climatology
        assert min(test.skill, training.skill) > compute_scores(ideal).skill - 0.05
        assert 70 <= test.coverage[-1] <= 90
        assert compute_scores(backtests[model].test.select_lead(2)).skill < test.skill


def test_persistence_repeats_last_observed_flow():
    flows = generate_flows()
    flows[170] = np.nan
    test = run_backtests(build_record(flows), ("persistence",), test_months=12)["persistence"].test
    np.testing.assert_array_equal(test.forecast, flows[[167, 168, 169, 169, *range(171, 179)]])
    assert (compute_scores(test).pair_count, compute_scores(test).unscored_count) == (11, 1)


def test_predictors_are_opt_in_and_month_end_features_are_automatic():
    days = generate_daily_columns(300)
    monthly = build_daily_record(days, include_daily=False)
    flow_only_skill = compute_skill(monthly)
    assert flow_only_skill == compute_skill(build_record(monthly["river"].values))
    assert (
        flow_only_skill + 0.03
        < compute_skill(monthly, setup={"predictors": ("rain", "temperature")})
        < compute_skill(build_daily_record(days))
    )


def test_predictor_may_start_late_end_early_and_be_negative():
    index = np.random.default_rng(0).normal(size=300)
    flows = generate_flows(300) * np.exp(0.6 * np.roll(index, 1))
    flow_only_skill = compute_skill(build_record(flows))

    def compute_skill_with_index(start, end):
        record = build_record(flows, StationSeries("index", START_MONTH + start, index[start:end]))
        return compute_skill(record, setup={"predictors": ("index",)})

    assert compute_skill_with_index(100, 300) > flow_only_skill + 0.15
    assert compute_skill_with_index(0, 200) == pytest.approx(flow_only_skill)
    assert compute_skill_with_index(280, 300) == pytest.approx(flow_only_skill)


def test_training_starts_after_regime_change():
    flows = generate_flows(480)
    flows[300:] = flows.mean() * (flows[300:] / flows.mean()) ** 0.1
    forecasts = run_forecasts(build_record(flows), ("lssvm", "climatology"))
    for forecast in forecasts.values():
        assert forecast.provenance.regime_change == START_MONTH + 300
        assert np.ptp(forecast.mean) < 0.25 * flows.mean()
    unsegmented = run_forecasts(build_record(flows), ("climatology",), {"training_period": "whole"})["climatology"]
    assert unsegmented.provenance.regime_change is None
    assert np.ptp(unsegmented.mean) > 0.5 * flows.mean()


def test_training_start_excludes_earlier_months():
    flows, setup = generate_flows(240), {"training_period": "from", "training_start": START_MONTH + 60}
    other = np.concatenate([generate_flows(60, seed=5), flows[60:]])
    first, second = (run_forecasts(build_record(values), ("best",), setup)["best"] for values in (flows, other))
    assert first.provenance.training_start == START_MONTH + 60
    np.testing.assert_array_equal(first.deciles, second.deciles)


@pytest.mark.parametrize("level", [0.0, 4.2])
def test_constant_record_is_rejected_and_constant_training_data_predicts_constant(level):
    with pytest.raises(InputError, match="in every month"):
        run_forecasts(build_record(np.full(130, level)), MODELS)
    for backtest in run_backtests(build_record(np.append(np.full(130, level), level + 1)), MODELS).values():
        np.testing.assert_allclose([backtest.test.forecast, *backtest.test.deciles.T], level)


def test_single_outlier_does_not_degrade_skill():
    flows = generate_flows(300)
    assert (
        compute_skill(build_record(np.where(np.arange(300) == 100, 1e7, flows)))
        > compute_skill(build_record(flows)) - 0.03
    )


def test_zero_flow_season_is_forecast_as_zero():
    forecast = run_forecasts(build_record(np.where(CALENDAR_MONTHS < 7, generate_flows(240), 0)), ("best",))["best"]
    assert (forecast.deciles[7:] == 0).all()
    assert (forecast.deciles[:7] > 0).all()


def test_unobserved_calendar_months_are_nan_and_trailing_gap_is_trimmed():
    flows = np.where(np.arange(480) % 12 < 4, generate_flows(480), np.nan)
    for forecast in run_forecasts(build_record(flows), MODELS).values():
        assert forecast.last_observed_month == START_MONTH + 471
        assert np.isnan(forecast.mean[:8]).all()
        assert (forecast.mean[8:] > 0).all()


def test_forecast_issued_in_gap_has_wider_interval():
    flows = generate_flows(300)
    with_gap = np.where(np.isin(np.arange(300), range(290, 296)), np.nan, flows)
    narrow, wide = (
        run_backtests(build_record(values), test_months=4)["lssvm"].test.deciles[0] for values in (flows, with_gap)
    )
    assert wide[-1] / wide[0] > 1.2 * narrow[-1] / narrow[0]


@settings(max_examples=15)
@given(
    st.integers(0, 999), st.integers(140, 200), st.floats(0, 0.2), st.floats(0, 0.2), st.floats(0, 0.7), st.booleans()
)
def test_deciles_are_sorted_and_non_negative(
    seed, month_count, gap_fraction, negative_fraction, zero_fraction, has_outlier
):
    rng, flows = np.random.default_rng(seed), generate_flows(month_count, seed)
    flows -= np.quantile(flows, negative_fraction)
    flows[rng.random(month_count) < zero_fraction] = 0
    flows[rng.integers(month_count)] *= 1000 if has_outlier else 1
    flows[rng.choice(month_count, int(gap_fraction * month_count), replace=False)] = np.nan
    for forecast in run_forecasts(build_record(flows), ("best", "climatology", "persistence")).values():
        assert (forecast.mean >= 0).all()
        assert (forecast.traces >= 0).all()
        assert (np.diff(forecast.deciles, prepend=0) >= 0).all()


def test_published_protocol_matches_paper():
    flows = generate_flows(516)
    tuning = DecompositionTuning(DecompositionSettings(trials=3), parameter_source="ceemdan")
    backtests = run_backtests(build_record(flows), ("lssvm", "vmd-lssvm"), tuning, protocol="published")
    hindcast = backtests["vmd-lssvm"]
    assert (hindcast.training.months[-1], len(hindcast.test.months)) == (START_MONTH + 491, 24)
    assert hindcast.provenance.decomposition.modes == len(ceemdan(flows, trials=3).modes)
    assert np.isnan(hindcast.test.deciles).all()
    assert compute_scores(hindcast.test).nse > max(compute_scores(backtests["lssvm"].test).nse, 0.9)
    main, other = hindcast.mode_groups
    assert sorted(main.mode_numbers + other.mode_numbers) == list(range(1, hindcast.provenance.decomposition.modes + 1))
    assert main.weight + other.weight == pytest.approx(1)
    assert main.test_nse > other.test_nse


def test_manual_vmd_parameters_are_used_unchanged():
    tuning = DecompositionTuning(DecompositionSettings(modes=3, alpha=321, trials=3), parameter_source="manual")
    for protocol in ("past-only", "published"):
        backtest = run_backtests(build_record(generate_flows()), ("vmd-lssvm",), tuning, protocol=protocol)["vmd-lssvm"]
        decomposition = backtest.provenance.decomposition
        assert (decomposition.modes, decomposition.alpha) == (3, 321)


@pytest.mark.parametrize(
    ("flows", "options", "cause"),
    [
        (generate_flows(100), {}, "about ten years"),
        (np.full(200, np.nan), {}, "0 months"),
        (generate_flows() - 60, {}, "negative"),
        (np.where(CALENDAR_MONTHS % 2, generate_flows(240), np.nan), {}, "too many gaps"),
        (generate_flows(), {"test_months": 100}, "at most 96"),
        (generate_flows(), {"setup": {"training_period": "from", "training_start": START_MONTH + 100}}, "from 1988-05"),
        (generate_flows(), {"setup": {"predictors": ("snow",)}}, "no series called snow"),
    ],
)
def test_unusable_record_error_names_cause(flows, options, cause):
    with pytest.raises(InputError, match=cause):
        run_backtests(build_record(flows), **options)


@pytest.mark.parametrize(
    ("settings_class", "options"),
    [
        (ComparisonSettings, {"models": ("arima",)}),
        (ComparisonSettings, {"test_months": 0}),
        (ComparisonSettings, {"protocol": "other"}),
        (ForecastSettings, {"models": ()}),
        (ForecastSettings, {"lead_count": 13}),
        (ModelSetup, {"training_period": "from"}),
    ],
)
def test_invalid_settings_are_rejected(settings_class, options):
    with pytest.raises(InputError):
        settings_class(**options)
