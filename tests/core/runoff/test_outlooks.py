"""Archived and typed precipitation outlooks, scenarios, and each station's predictors."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import cache
from hydrogui.core.runoff.evaluation.scores import compute_scores
from hydrogui.core.runoff.features.inputs import suggest_predictors
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.settings import ForecastSettings, ModelSetup
from hydrogui.core.timeseries.months import to_month
from hydrogui.core.timeseries.station_record import StationRecord
from tests.core.runoff.synthetic import (
    START_MONTH,
    build_daily_record,
    build_record,
    generate_daily_columns,
    generate_flows,
    run_backtests,
    run_forecasts,
)

RECORD = build_daily_record(generate_daily_columns(300))  # 1980 to 2004
SETUP = {"predictors": ("rain",)}


def add_archive(record, values):
    return replace(record, series=(*record.series, replace(RECORD["rain"], name="archive", values=values, daily=None)))


def run_forecast(typed_outlook=None, **settings):
    return run_forecasts(RECORD, ("best",), SETUP, typed_outlook=typed_outlook, **settings)["best"]


def test_worth_of_an_archive_is_learned():
    rain = RECORD["rain"].values

    def compute_skill(values, outlook="archive"):
        backtests = run_backtests(add_archive(RECORD, values), ("best",), setup=SETUP | {"outlook": outlook})
        return compute_scores(backtests["best"].test).skill

    baseline = compute_skill(rain, outlook="")
    assert compute_skill(30 * rain * np.random.default_rng(0).lognormal(0, 0.2, 300)) > baseline + 0.05
    assert compute_skill(np.random.default_rng(0).permutation(rain)) == pytest.approx(baseline, abs=0.005)


@pytest.mark.parametrize(("issue_day", "first_changed_month"), [(None, 290), (20, 289)])
def test_outlook_is_known_only_at_the_last_issue_before_its_month(issue_day, first_changed_month, monkeypatch):
    monkeypatch.setattr(cache, "_load", lambda namespace, keys: {})
    changed = RECORD["rain"].values * np.where(np.arange(300) >= 290, 3, 1)
    options = {"setup": SETUP | {"outlook": "archive"}, "issue_day": issue_day, "test_months": 12, "lead_count": 3}
    before, after = (
        run_backtests(add_archive(RECORD, values), ("best",), **options)["best"].test
        for values in (RECORD["rain"].values, changed)
    )
    assert np.isfinite(before.deciles).all()
    first_leads = before.months - before.leads + 1
    assert first_leads[before.forecast != after.forecast].min() == START_MONTH + first_changed_month


def test_archive_without_next_month_is_neither_used_nor_backtested():
    setup, record = SETUP | {"outlook": "archive"}, add_archive(RECORD, RECORD["rain"].values)
    forecast = run_forecasts(record, ("best",), setup, include_backtest=True, lead_count=1)["best"]
    assert forecast.provenance.outlook == forecast.backtest.provenance.outlook == ""


def test_typed_outlook_moves_next_month_in_proportion_to_its_reliability():
    options = {"issue_date": date(2004, 6, 25), "lead_count": 3}
    baseline = run_forecast(**options)
    ignored, doubted, trusted = (run_forecast(TypedOutlook(40.0, None, r), **options) for r in (0.0, 0.4, 1.0))
    np.testing.assert_allclose(ignored.deciles, baseline.deciles)
    np.testing.assert_allclose(trusted.deciles[0], baseline.deciles[0])
    assert baseline.mean[1] < doubted.mean[1] < trusted.mean[1]
    assert np.isfinite(trusted.traces).all()
    assert trusted.provenance.typed_outlook.month == to_month(2004, 7)


def test_tercile_probabilities_shift_the_forecast_unless_equal_or_obsolete():
    baseline = run_forecast()
    equal, dry = (
        run_forecast(TypedOutlook(None, percents), normal_years=(1982, 2004))  # the Januaries of the training period
        for percents in ((33.3, 33.3, 33.3), (60, 30, 10))
    )
    np.testing.assert_allclose(equal.deciles, baseline.deciles, rtol=1e-6)
    assert dry.mean[0] < 0.97 * baseline.mean[0]
    assert run_forecast(TypedOutlook(50.0, month=to_month(2004, 12))).provenance.typed_outlook is None


def test_scenarios_are_ordered_and_narrower_than_the_forecast():
    forecast = run_forecast()
    dry, normal, wet = forecast.scenarios
    assert dry.precipitation_percent < normal.precipitation_percent < wet.precipitation_percent
    assert (dry.mean[:2] < normal.mean[:2]).all()
    assert (normal.mean[:2] < wet.mean[:2]).all()
    assert np.ptp(normal.deciles[0]) < np.ptp(forecast.deciles[0])


@pytest.mark.parametrize(
    "arguments", [(), (-101,), (np.nan,), (10, (30, 40, 30)), (None, (50, 50)), (None, (50, 40, 30)), (10, None, 1.5)]
)
def test_invalid_typed_outlook_is_rejected(arguments):
    with pytest.raises(InputError, match="outlook"):
        TypedOutlook(*arguments)


def test_typed_outlook_needs_precipitation():
    with pytest.raises(InputError, match="no precipitation series"):
        run_forecasts(build_record(generate_flows()), typed_outlook=TypedOutlook(20.0))


def build_two_basins():
    other = build_daily_record(generate_daily_columns(300, seed=1))
    renamed = (replace(series, name=f"other {series.name}") for series in other.series)
    return StationRecord("", (*renamed, *RECORD.series))


@pytest.mark.parametrize("setup", [ModelSetup(), ModelSetup(suggests_predictors=True)])
def test_each_station_gets_the_gauge_of_its_own_basin(setup):
    forecasts = forecast_stations(build_two_basins(), ForecastSettings(lead_count=1, setup=setup)).forecasts
    assert [forecast.provenance.gauges for forecast in forecasts] == [("other rain",), ("rain",)]


def test_own_predictors_replace_the_shared_ones_and_exclude_the_station():
    setup = ModelSetup(predictors=("rain",), station_predictors={"other river": ("other river", "other rain")})
    forecasts = forecast_stations(build_two_basins(), ForecastSettings(lead_count=1, setup=setup)).forecasts
    assert [forecast.provenance.predictors for forecast in forecasts] == [("other rain",), ("rain",)]


def test_suggestion_ignores_the_test_period():
    leaked = np.concatenate([generate_flows(225, seed=5), RECORD["river"].values[226:], [1]])
    record = replace(RECORD, series=(*RECORD.series, replace(RECORD["river"], name="leak", values=leaked, daily=None)))
    assert suggest_predictors(record, "river", ModelSetup()) == ("rain",)


def forecast_wetter_record(normal_years, setup=None, **options):
    """Forecast from a record whose precipitation doubles in 1995."""
    rain = RECORD["rain"]
    wetter = replace(rain, values=rain.values * np.where(np.arange(300) >= 180, 2, 1), daily=None)
    record = replace(RECORD, series=tuple(wetter if series is rain else series for series in RECORD.series))
    settings = ForecastSettings(setup=ModelSetup(**SETUP, **setup or {}), lead_count=1, **options)
    return forecast_stations(record, settings.with_normal_years(normal_years, record)).forecasts[0], wetter


@pytest.mark.parametrize("outlook", [TypedOutlook(0.0, None, 1.0), TypedOutlook(None, (20, 50, 30))])
def test_typed_outlook_refers_to_the_normal_period(outlook):
    dry, default, wet = (
        forecast_wetter_record(years, typed_outlook=outlook)[0].mean[0] for years in ((1980, 1994), None, (1995, 2004))
    )
    assert dry < default < wet


@pytest.mark.parametrize("setup", [None, {"training_period": "from", "training_start": to_month(1990, 1)}])
@pytest.mark.parametrize(
    ("normal_years", "expected_years"),
    [(None, slice(23)), ((1981, 1988), slice(1, 9)), ((1996, 2020), slice(16, 23)), ((1950, 1981), slice(23))],
)
def test_scenarios_use_the_normal_period_up_to_the_issue_date(normal_years, expected_years, setup):
    forecast, rain = forecast_wetter_record(normal_years, setup, issue_date=date(2002, 12, 31))
    totals = rain.values[::12][expected_years]
    expected = 100 * np.quantile(totals, [1 / 6, 1 / 2, 5 / 6]) / totals.mean()
    assert [scenario.precipitation_percent for scenario in forecast.scenarios] == pytest.approx(expected)
