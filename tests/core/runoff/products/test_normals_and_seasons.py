"""The normal period, the verification of season totals, and adjustments."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.runoff.products.adjustment import adjust_forecast
from hydrogui.core.runoff.products.conversion import convert_to_monthly_totals
from hydrogui.core.runoff.products.display import DisplaySettings, Volume
from hydrogui.core.runoff.products.period_forecast import classify_anomaly, summarize_months
from hydrogui.core.timeseries.months import count_days, to_month
from hydrogui.core.timeseries.station_record import StationSeries
from hydrogui.presentation.runoff.seasons import describe_season_skill
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows, run_forecasts

FLOWS = generate_flows(484)  # up to April 2020
JUNE_TO_SEPTEMBER = DisplaySettings(season=(5, 8))


@pytest.fixture(scope="module")
def forecast(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
        return run_forecasts(build_record(FLOWS, unit="10⁸ m³"), include_backtest=True)["lssvm"]


@pytest.mark.parametrize(("years", "rows"), [(None, slice(10, 40)), ((1981, 2000), slice(1, 21))])
def test_normal_is_independent_of_training(years, rows):
    setup = {"training_period": "from", "training_start": to_month(2008, 1)}
    forecast = run_forecasts(build_record(FLOWS), ("climatology",), setup)["climatology"]
    may = summarize_months(DisplaySettings(normal_years=years).convert_forecast(forecast))[0]
    assert may.normal == pytest.approx(FLOWS[4::12][rows].mean())


@pytest.mark.parametrize("years", [None, (1991, 2020)])
def test_months_seasons_classes_and_probabilities_share_one_normal(forecast, years):
    display = replace(JUNE_TO_SEPTEMBER, normal_years=years)
    months, total = summarize_months(display.convert_forecast(forecast)), display.summarize_season(forecast).total
    assert total.normal == pytest.approx(sum(month.normal for month in months[1:5]))
    classes = [classify_anomaly(100 * (sample / total.normal - 1)) for sample in total.samples]
    groups = ("dry", "below-normal"), ("normal",), ("above-normal", "wet")
    assert total.class_probabilities == pytest.approx([np.isin(classes, group).mean() for group in groups])


def test_normal_period_outside_the_record_gives_no_anomaly(forecast):
    may = summarize_months(DisplaySettings(normal_years=(1951, 1982)).convert_forecast(forecast))[0]
    assert may.anomaly_class == ""
    assert np.isnan([may.normal, *may.class_probabilities]).all()
    with pytest.raises(InputError, match="2020–1991"):
        DisplaySettings(normal_years=(2020, 1991))


@pytest.mark.parametrize(("season", "observed_count"), [((5, 8), 0), ((2, 6), 2), ((10, 1), 0)])
def test_season_is_verified_on_issues_of_the_same_calendar_month(forecast, season, observed_count):
    result, pairs = DisplaySettings(season=season).summarize_season(forecast), forecast.backtest.test
    scores, total = result.scores, result.total
    assert len(scores.observed) >= 9
    for index, last_month in enumerate(scores.last_months):
        shift = total.last_month - last_month
        months = np.arange(total.first_month, total.last_month + 1) - shift
        rows = (pairs.months - pairs.leads == forecast.last_observed_month - shift) & np.isin(pairs.months, months)
        known = FLOWS[months[:observed_count] - START_MONTH].sum()
        assert scores.observed[index] == pytest.approx(FLOWS[months - START_MONTH].sum())
        assert scores.forecast[index] == pytest.approx(known + pairs.forecast[rows].sum())
        assert scores.climatology[index] == pytest.approx(known + pairs.climatology.means[rows].sum())


@pytest.mark.parametrize(("factor", "verdict", "phrase"), [(1, "better", "was better"), (2, "worse", "was worse")])
def test_season_verdict_follows_the_totals(forecast, factor, verdict, phrase):
    pairs = replace(forecast.backtest.test, forecast=factor * forecast.backtest.test.observed)
    scores = JUNE_TO_SEPTEMBER.summarize_season(
        replace(forecast, backtest=replace(forecast.backtest, test=pairs))
    ).scores
    assert scores.verdict == verdict
    assert phrase in describe_season_skill(scores)


def test_skill_at_lead_1_is_not_credited_to_a_later_season(forecast):
    assert not DisplaySettings(season=(11, 2)).summarize_season(forecast).is_skillful
    assert JUNE_TO_SEPTEMBER.summarize_season(replace(forecast, backtest=None)).scores is None


@given(st.sampled_from([5, 25, 50, 75, 95]), st.sampled_from(["", "m³/s", "ML"]))
def test_volume_probability_inverts_the_exceedance_value_in_any_unit(forecast, percent, unit):
    value = JUNE_TO_SEPTEMBER.summarize_season(forecast).total.compute_exceedance_value(percent)
    display = replace(JUNE_TO_SEPTEMBER, unit=unit, season_volumes={"river": Volume(1e4 * value, "10⁴ m³")})
    assert display.summarize_season(forecast).volume_probability == pytest.approx(percent / 100, abs=0.002)


@given(st.floats(10, 500))
def test_adjustment_moves_one_month_and_keeps_what_has_flowed(forecast, value):
    forecast = replace(forecast, elapsed_flow=10.0)
    adjusted = adjust_forecast(forecast, np.array([value, *[np.nan] * 11]))
    assert adjusted.mean[0] == value
    assert adjusted.traces[:, 0].mean() == pytest.approx(value, rel=0.02)
    assert adjusted.traces.min(axis=0)[0] >= 10 - 1e-9
    np.testing.assert_array_equal(adjusted.traces[:, 1:], forecast.traces[:, 1:])


def test_precipitation_rates_become_monthly_totals():
    series = StationSeries("rain", START_MONTH, np.full(3, 2.0), "mm/d", "precipitation")
    totals = convert_to_monthly_totals(series)
    assert (totals.unit, totals.values.tolist()) == ("mm", pytest.approx(2 * count_days(series.months)))
    assert convert_to_monthly_totals(totals) is totals
