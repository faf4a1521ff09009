"""The issued record: statuses, amendments, and verification after the record has changed."""

from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import DisplaySettings, ForecastSettings, forecast_stations
from hydrogui.core.runoff.evaluation.scores import PassRule
from hydrogui.core.runoff.issues.amendments import adjust_issue, withdraw_issues
from hydrogui.core.runoff.issues.history import append_issues, create_issues, find_issue, list_statuses
from hydrogui.core.runoff.issues.observations import archive_observations
from hydrogui.core.runoff.issues.scoring import group_by_station
from hydrogui.core.runoff.issues.verification import verify_issues
from hydrogui.core.timeseries.months import count_days
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries
from tests.basin_files import FIRST_MONTH, NEXT_MONTH, UPPER

TODAY = date(2011, 1, 4)


def build_record(month_count=132, factor=1.0, unit="m³/s"):
    return StationRecord("", (StationSeries("Mill", FIRST_MONTH, factor * UPPER[:month_count], unit),))


@cache
def run_forecast(month_count=132, model="persistence"):
    return forecast_stations(build_record(month_count), ForecastSettings(models=(model,))).forecasts[0]


def issue_forecast(issues=(), month_count=132, model="persistence", known_month_count=None):
    record, display = build_record(known_month_count or month_count), DisplaySettings(season=(5, 8))
    return append_issues(issues, create_issues([run_forecast(month_count, model)], record, display, TODAY))


def count_scored_values(issues):
    return [int(item.is_counted.sum()) for item in verify_issues(issues, build_record(156))]


def test_issue_stores_what_a_bulletin_needs():
    (issue,), forecast = issue_forecast(), run_forecast()
    assert (issue.number, issue.issue_date, issue.headline_month) == (1, "2010-12-31", NEXT_MONTH)
    volume = (forecast.mean * count_days(forecast.months) * 86_400)[5:9].sum()
    assert issue.season.mean * {"10⁸ m³": 1e8, "10⁴ m³": 1e4}[issue.season.unit] == pytest.approx(volume)
    means = UPPER[:132].reshape(-1, 12).mean(axis=0)
    np.testing.assert_allclose([issue.forecast.climatology.means, issue.forecast.normals], [means, means])
    assert (issue.forecast.exceedance_values[:, 0] >= forecast.deciles[:, -1]).all()
    assert find_issue([issue], forecast) is issue and find_issue([issue], run_forecast(model="climatology")) is None


def test_correction_supersedes_until_it_is_withdrawn():
    issues = issue_forecast(issue_forecast(), model="climatology")
    assert (list_statuses(issues), count_scored_values(issues)) == (["superseded", "current"], [0, 12])
    issues = withdraw_issues(issues, issues[1:], build_record(), "wrong model", TODAY)
    assert (list_statuses(issues), count_scored_values(issues)) == (["current", "withdrawn"], [12, 0])


def test_update_with_many_more_days_leaves_the_earlier_issue_scored():
    first, second = issue_forecast(issue_forecast(), model="climatology")
    issues = first, replace(second, data_date="2011-01-25")
    assert (list_statuses(issues), count_scored_values(issues)) == (["superseded", "current"], [12, 12])


@pytest.mark.parametrize(
    ("month_count", "issue_date", "expected_status"),
    [(131, date(2011, 1, 31), "current"), (132, date(2010, 12, 31), "superseded")],
)
def test_late_station_is_superseded_only_in_the_same_issue_month(month_count, issue_date, expected_status):
    issues = ()
    for record, day in ((build_record(131), date(2010, 12, 31)), (build_record(month_count), issue_date)):
        forecasts = forecast_stations(record, ForecastSettings(models=("persistence",), issue_date=day)).forecasts
        issues = append_issues(issues, create_issues(forecasts, record, DisplaySettings(), TODAY))
        assert find_issue(issues, forecasts[0]) is issues[-1]
    assert (list_statuses(issues), count_scored_values(issues)) == ([expected_status, "current"], [12, 12])


def test_hindsight_changes_no_score():
    issues = issue_forecast(issue_forecast(), model="climatology", known_month_count=135)
    assert (issues[1].is_retrospective, count_scored_values(issues)) == (True, [12, 0])
    with pytest.raises(InputError, match="2011-03 has been observed"):
        adjust_issue(issues, issues[0], build_record(135), NEXT_MONTH + 2, 5, "reason", TODAY)
    withdrawn = withdraw_issues(issues[:1], issues[:1], build_record(135), "missed", TODAY)
    assert count_scored_values(withdrawn) == [3]


def test_hindsight_is_refused_after_the_file_is_removed():
    issues = archive_observations(issue_forecast(), build_record(135), None)
    with pytest.raises(InputError, match="has been observed"):
        adjust_issue(issues, issues[0], None, NEXT_MONTH, 5, "reason", TODAY)


@pytest.mark.parametrize(
    ("month", "value", "reason", "message"),
    [
        (12, 5, "x", "covers 2011-01 to 2011-12"),
        (0, -1, "x", "at least 0"),
        (0, np.nan, "x", "nan"),
        (0, 5, " ", "reason"),
    ],
)
def test_invalid_adjustment_is_rejected(month, value, reason, message):
    issues = issue_forecast()
    with pytest.raises(InputError, match=message):
        adjust_issue(issues, issues[0], build_record(), NEXT_MONTH + month, value, reason, TODAY)


def test_latest_adjustment_is_scored_beside_the_model():
    issues = issue_forecast()
    for value in (99, UPPER[133] + 1):
        issues = adjust_issue(issues, issues[0], build_record(), NEXT_MONTH + 1, value, "release", TODAY)
    (station,) = group_by_station(verify_issues(issues, build_record(144)))
    model, adjusted = station.score_adjustments(PassRule())
    assert len(issues[0].adjustments) == 2
    assert (model.mae, adjusted.mae) == pytest.approx((abs(run_forecast().mean[1] - UPPER[133]), 1))


def test_scores_are_grouped_by_lead_year_and_headline():
    (station,) = group_by_station(verify_issues(issue_forecast(issue_forecast(), 138), build_record(147)))
    rule = PassRule("observed", 30)
    assert {year: scores.pair_count for year, scores in station.score_by_year(rule).items()} == {2011: 18, 2012: 3}
    assert [scores.pair_count for scores in station.score_by_lead(rule).values()] == [2] * 9 + [1] * 3
    errors = [abs(run_forecast(count).mean[0] - UPPER[count]) for count in (132, 138)]
    assert station.score_headline_months(rule).mae == pytest.approx(np.mean(errors))


@pytest.mark.parametrize(
    ("factor", "unit", "expected_factor", "is_revised"),
    [(1.3, "m³/s", 1, True), (1000, "L/s", 1000, False), (1, "ft³/s", 1, False), (1, "", 1, False)],
    ids=["rating revision", "converted file", "corrected label", "removed label"],
)
def test_changed_record_is_verified(factor, unit, expected_factor, is_revised):
    (issue,) = issue_forecast()
    (item,) = verify_issues([issue], build_record(144, factor, unit))
    np.testing.assert_allclose(item.pairs.observed, factor * UPPER[132:144])
    np.testing.assert_allclose(item.pairs.forecast, expected_factor * issue.forecast.mean)
    np.testing.assert_allclose(item.pairs.climatology.means, expected_factor * issue.forecast.climatology.means)
    assert item.is_revised == is_revised


def test_unconvertible_record_leaves_the_issue_listed():
    (item,) = verify_issues(issue_forecast(), build_record(144, 3, "mm"))
    assert (item.has_series, item.unit, np.isnan(item.pairs.observed).all()) == (False, "m³/s", True)


def test_another_river_of_the_same_name_is_not_scored():
    other_record = StationRecord("", (StationSeries("Mill", FIRST_MONTH, UPPER[6:], "m³/s"),))
    (item,) = verify_issues(archive_observations(issue_forecast(), build_record(134), other_record), other_record)
    assert (item.has_series, item.pairs.observed[item.is_counted].tolist()) == (False, UPPER[132:134].tolist())


@given(st.lists(st.sampled_from([None, 120, 132, 135, 140, 150]), min_size=1, max_size=6))
def test_no_sequence_of_files_loses_an_observation(month_counts):
    issues, record = issue_forecast(), build_record()
    for month_count in month_counts:
        new_record = month_count and build_record(month_count)
        issues, record = archive_observations(issues, record, new_record), new_record
    observed = verify_issues(issues, record)[0].pairs.observed
    assert (
        observed[np.isfinite(observed)].tolist() == UPPER[132 : max(count or 0 for count in month_counts)][:12].tolist()
    )


def test_adjustment_below_the_elapsed_flow_is_rejected():
    record, forecast = build_record(), replace(run_forecast(), elapsed_flow=12.5)
    issues = append_issues((), create_issues([forecast], record, DisplaySettings(), TODAY))
    with pytest.raises(InputError, match=r"already amount to 12\.5 m³/s, which exceeds 12\.4"):
        adjust_issue(issues, issues[0], record, NEXT_MONTH, 12.4, "reason", TODAY)
    for month, value in ((NEXT_MONTH, 12.5), (NEXT_MONTH + 1, 0.0)):
        (adjusted,) = adjust_issue(issues, issues[0], record, month, value, "reason", TODAY)
        assert adjusted.get_adjustment(month).value == value
