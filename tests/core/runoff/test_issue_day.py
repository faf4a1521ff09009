"""Issues on any day: no look-ahead, the flow that has already passed, and one target month per basin."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import cache
from hydrogui.core.runoff.evaluation.scores import compute_scores
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.settings import MODELS, ForecastSettings
from hydrogui.core.timeseries.months import to_date, to_day, to_month
from hydrogui.core.timeseries.station_record import StationRecord
from tests.core.runoff.synthetic import (
    FIRST_DAY,
    build_daily_record,
    build_daily_series,
    build_record,
    generate_daily_columns,
    generate_flows,
    run_backtests,
    run_forecasts,
)

COLUMNS = generate_daily_columns(132)  # 1980 to 1990
SETUP = {"predictors": ("rain", "temperature")}


@pytest.mark.parametrize("issue_date", [date(1990, 8, 10), date(1990, 8, 28)])
def test_backtest_row_equals_forecast_of_every_model_from_truncated_days(issue_date):
    options = {"setup": SETUP, "lead_count": 3}
    backtests = run_backtests(build_daily_record(COLUMNS), MODELS, issue_day=issue_date.day, test_months=6, **options)
    for model, forecast in run_forecasts(build_daily_record(COLUMNS, last_date=issue_date), MODELS, **options).items():
        assert (forecast.months[0], forecast.provenance.issue_day) == (to_month(1990, 8), issue_date.day)
        test = backtests[model].test
        rows = test.select_rows(test.months - test.leads == forecast.last_observed_month)
        if model != "persistence":  # its past changes are fixed at the start of the test period
            np.testing.assert_allclose(rows.deciles, forecast.deciles, rtol=1e-9, err_msg=model)
        assert forecast.traces[:, 0].min() >= forecast.elapsed_flow > 0


def test_later_days_change_no_earlier_forecast(monkeypatch):
    monkeypatch.setattr(cache, "_load", lambda namespace, keys: {})
    count, other = to_day(date(1990, 5, 12)) + 1 - FIRST_DAY, generate_daily_columns(132, seed=1)
    changed = {name: np.concatenate([values[:count], 5 * other[name][count:]]) for name, values in COLUMNS.items()}
    before, after = (
        run_backtests(build_daily_record(columns), ("best",), setup=SETUP, issue_day=12, test_months=20, lead_count=4)
        for columns in (COLUMNS, changed)
    )
    for model, backtest in before.items():
        is_earlier = backtest.test.months - backtest.test.leads < to_month(1990, 5)
        np.testing.assert_array_equal(backtest.test.deciles[is_earlier], after[model].test.deciles[is_earlier], model)
        assert not np.array_equal(backtest.test.deciles, after[model].test.deciles)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.dates(date(1990, 1, 1), date(1990, 11, 30)), st.floats(1, 50), st.booleans())
def test_no_quantile_is_below_the_elapsed_flow(issue_date, flood_factor, is_summed):
    stop = to_day(issue_date) + 1 - FIRST_DAY
    flows = COLUMNS["river"].copy()
    flows[stop - issue_date.day] *= flood_factor
    record = StationRecord("", (build_daily_series("river", flows, is_summed=is_summed),))
    forecast = run_forecasts(record, ("best",), issue_date=issue_date, lead_count=1)["best"]
    if to_date(to_day(issue_date) + 1).day == 1:
        assert forecast.elapsed_flow == 0
        return
    month_length = int(np.ptp([to_day(issue_date.replace(day=1)), to_day(date(1990, issue_date.month + 1, 1))]))
    expected = flows[stop - issue_date.day : stop].sum() / (1 if is_summed else month_length)
    assert forecast.elapsed_flow == pytest.approx(expected)
    assert min(forecast.deciles.min(), forecast.traces.min()) >= forecast.elapsed_flow


def test_issue_date_ignores_later_data():
    issue_date = date(1990, 3, 25)
    truncated = run_forecasts(build_daily_record(COLUMNS, last_date=issue_date), ("best",), SETUP)["best"]
    dated = run_forecasts(build_daily_record(COLUMNS), ("best",), SETUP, issue_date=issue_date)["best"]
    np.testing.assert_array_equal(dated.traces, truncated.traces)
    assert dated.timing == truncated.timing


def test_newer_days_raise_the_skill_of_this_month_and_the_next():
    record = build_daily_record(generate_daily_columns(240))
    tests = [run_backtests(record, ("best",), issue_day=day, lead_count=2)["best"].test for day in (None, 10, 25)]
    this_month, next_month = ([compute_scores(test.select_lead(lead)).skill for test in tests] for lead in (1, 2))
    assert this_month[0] + 0.1 < this_month[1] < this_month[2] - 0.1
    assert next_month[2] > next_month[0] + 0.1


def test_late_station_reaches_the_target_month_and_is_marked():
    stop = to_day(date(1990, 3, 25)) + 1 - FIRST_DAY
    current, late = (build_daily_series(name, COLUMNS["river"][: stop - lag]) for name, lag in (("a", 0), ("b", 40)))
    monthly = replace(current, name="c", daily=None)
    closed = replace(monthly, name="d", values=monthly.values[:-14])
    record = StationRecord("", (current, late, monthly, closed))
    forecasts = forecast_stations(record, ForecastSettings(lead_count=1, headline_offset=1)).forecasts
    assert {forecast.timing.target_month for forecast in forecasts} == {to_month(1990, 4)}
    summary = [(forecast.is_late, forecast.has_target_month, forecast.headline_lead) for forecast in forecasts]
    assert summary == [(False, True, 2), (True, True, 3), (False, True, 2), (True, False, 1)]
    assert forecasts[1].timing.data_date == date(1990, 2, 13)


def test_backtest_has_only_the_inputs_and_issue_day_that_the_forecast_used():
    record = build_daily_record(COLUMNS, last_date=date(1990, 8, 10))
    stale = build_daily_record(COLUMNS, last_date=date(1990, 5, 31)).series[1:]
    options = {"include_backtest": True, "lead_count": 1}
    forecast = run_forecasts(replace(record, series=(record["river"], *stale)), ("best",), SETUP, **options)["best"]
    flow_only = run_forecasts(replace(record, series=record.series[:1]), ("best",), **options)["best"]
    provenance = forecast.backtest.provenance
    assert (provenance.predictors, provenance.gauges, provenance.issue_day) == ((), (), 10)
    np.testing.assert_array_equal(forecast.deciles, flow_only.deciles)
    np.testing.assert_array_equal(forecast.backtest.test.deciles, flow_only.backtest.test.deciles)


def test_month_with_too_few_days_is_forecast_from_the_previous_month_end():
    columns = {"river": COLUMNS["river"].copy()}
    columns["river"][to_day(date(1990, 8, 1)) - FIRST_DAY : to_day(date(1990, 8, 15)) - FIRST_DAY] = np.nan
    forecast = run_forecasts(build_daily_record(columns, last_date=date(1990, 8, 20)))["lssvm"]
    assert (forecast.timing.data_date, forecast.is_late, forecast.elapsed_flow) == (date(1990, 7, 31), True, 0)


def test_dekadal_values_are_used_only_once_their_dekad_has_ended():
    dates = [to_date(FIRST_DAY + index) for index in range(len(COLUMNS["river"]))]
    dekads = np.cumsum([day.day in (1, 11, 21) for day in dates]) - 1
    record = build_daily_record({"river": (np.bincount(dekads, COLUMNS["river"]) / np.bincount(dekads))[dekads]})
    assert run_backtests(record, issue_day=15, test_months=3)["lssvm"].provenance.issue_day == 10


def test_invalid_issue_settings_are_rejected():
    with pytest.raises(InputError, match="need daily flows"):
        run_backtests(build_record(generate_flows()), issue_day=10)
    with pytest.raises(InputError, match="from 1 to 30, not 31"):
        run_backtests(build_daily_record(COLUMNS), issue_day=31)
    with pytest.raises(InputError, match="from 1991-01 to 1991-12, not 1990-12"):
        run_forecasts(build_daily_record(COLUMNS), headline_month=to_month(1990, 12))
