"""Each type of quantity has its own aggregation, and each value is dated in its own period."""

import calendar
import datetime as dt
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.errors import AmbiguousInputError
from tests.core.tables.synthetic_records import (
    CHINESE_MONTH_NAMES,
    DAILY_FLOWS,
    DAILY_MONTHS,
    DAILY_RAIN,
    DAYS,
    FLOWS,
    GRID_ROWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    average_by_month,
    write_text_file,
    write_workbook,
)

MONTH_LENGTHS = [calendar.monthrange(*month)[1] for month in DAILY_MONTHS]
ONE_DAY = dt.timedelta(1)


def read_series(directory, header, rows, **options):
    (series,) = read_record(write_text_file(directory, [["date", header], *rows]), ReadOptions(**options)).series
    return series


@pytest.mark.parametrize(
    ("header", "unit", "is_summed"),
    [
        ("Inflow (acre-ft)", "acre-ft", True),
        ("Evaporation (acre-ft)", "acre-ft", True),
        ("Evaporation (mm)", "mm/d", False),
        ("Storage (acre-ft)", "acre-ft", False),
        ("库容(万m3)", "10⁴ m³", False),
        ("Volumen embalsado (hm3)", "10⁶ m³", False),
        ("Water level (cm)", "cm", False),
        ("SWE (mm)", "mm", False),
    ],
)
def test_only_totals_are_summed(tmp_path, header, unit, is_summed):
    series = read_series(tmp_path, header, DAILY_FLOWS.items())
    assert series.unit == unit
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1), MONTH_LENGTHS if is_summed else 1)


@pytest.mark.parametrize("header", ["Storage (ML)", "Level (cm)", "Snow depth (cm)"])
def test_state_is_averaged_within_days_and_despite_aggregate_option(tmp_path, header):
    rows = [[f"{day} {hour:02d}:00", value] for day, value in DAILY_FLOWS.items() for hour in (0, 12)]
    assert_series_equal(read_series(tmp_path, header, rows, aggregate="sum"), MONTHLY_MEANS, (1959, 1))


def test_storage_named_only_in_title(tmp_path):
    rows = [["Reservoir storage (10^6 m3)"], ["date", "Shasta"], *DAILY_FLOWS.items()]
    (series,) = read_record(write_text_file(tmp_path, rows)).series
    assert (series.kind, series.unit) == ("other", "10⁶ m³")
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))


def accumulate_rain(reset_month):
    """Return the total since the first day of `reset_month`, at the end of each day."""
    years = itertools.groupby(DAYS, lambda day: day.year + (day.month >= reset_month))
    totals = (total for _year, days in years for total in itertools.accumulate(DAILY_RAIN[day] for day in days))
    return dict(zip(DAYS, (round(total, 1) for total in totals), strict=True))


@pytest.mark.parametrize("header", ["Accumulated precipitation (mm)", "累计雨量(mm)", "Lluvia acumulada", "PREC (mm)"])
@pytest.mark.parametrize("reset_month", [1, 10])
def test_running_total_is_differenced(tmp_path, header, reset_month):
    series = read_series(tmp_path, header, accumulate_rain(reset_month).items())
    np.testing.assert_allclose(series.daily.values[1:], list(DAILY_RAIN.values())[1:], atol=1e-9)


def test_running_total_at_start_of_day_with_gap_and_noise(tmp_path):
    totals = {day + ONE_DAY: total for day, total in accumulate_rain(13).items() if day.year == 1959}
    del totals[dt.date(1959, 3, 10)]
    dry_day = next(day for day in totals if day.month == 6 and not DAILY_RAIN[day - ONE_DAY])
    totals[dry_day] -= 0.1
    series = read_series(tmp_path, "Precipitation Accumulation (in) Start of Day Values", totals.items())
    np.testing.assert_allclose(series.values[1:], average_by_month(DAILY_RAIN)[1:12])


def test_subdaily_running_total_newest_first(tmp_path):
    totals = accumulate_rain(10)
    rows = [
        [f"{day} {hour}:00", round(totals[day] - DAILY_RAIN[day] * (23 - hour) / 12, 2)]
        for day in DAYS
        for hour in (11, 17, 23)
    ]
    series = read_series(tmp_path, "Accumulated rain (mm)", rows[::-1])
    np.testing.assert_allclose(series.daily.values[1:], list(DAILY_RAIN.values())[1:], atol=1e-9)


def test_monthly_running_total_of_runoff(tmp_path):
    rows = [
        [f"{y}-{m:02d}", total] for y, *flows in GRID_ROWS for m, total in enumerate(itertools.accumulate(flows), 1)
    ]
    series = read_series(tmp_path, "Cumulative runoff (ML)", rows)
    assert series.kind == "flow"
    assert_series_equal(series)


def test_daily_total_called_cumulative_is_not_differenced(tmp_path):
    series = read_series(tmp_path, "20-20时累计降水量(mm)", DAILY_RAIN.items())
    assert_series_equal(series, average_by_month(DAILY_RAIN), (1959, 1))


@pytest.mark.parametrize("unit", ["(0.1mm)", "（0.1毫米）", "[0,1 mm]", "(1/10 mm)", "(tenths of mm)", "in 0.1 mm"])
def test_scaled_unit(tmp_path, unit):
    series = read_series(tmp_path, f"Rain {unit}", [[day, round(10 * rain)] for day, rain in DAILY_RAIN.items()])
    assert (series.name, series.unit) == ("Rain", "mm/d")
    assert_series_equal(series, average_by_month(DAILY_RAIN), (1959, 1))


def test_scaled_unit_in_title(tmp_path):
    rows = [["逐月降水量 单位：0.1mm"], ["年", *MONTH_NAMES], *GRID_ROWS]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, scale=0.1)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    offset_hours=st.sampled_from([0, 1, 2, 3, 5.5, 8, 9, 10, -5, -8]),
    has_summer_time=st.booleans(),
    suffix=st.sampled_from(["Z", ".000Z", "+00:00", " UTC"]),
    is_daily=st.booleans(),
)
def test_local_midnight_in_utc(tmp_path_factory, offset_hours, has_summer_time, suffix, is_daily):
    values = DAILY_FLOWS if is_daily else {dt.date(y, m, 1): flow for y, m, flow in MONTHLY_ROWS}
    rows = []
    for day, value in values.items():
        offset = dt.timedelta(hours=offset_hours + (has_summer_time and 3 < day.month < 11))
        rows.append([(dt.datetime.combine(day, dt.time()) - offset).isoformat() + suffix, value])
    series = read_series(tmp_path_factory.mktemp("utc"), "Flow", rows)
    assert_series_equal(series, *((MONTHLY_MEANS, (1959, 1)) if is_daily else (FLOWS, (1958, 1))))


def list_month_ends(time):
    return [[f"{y}-{m:02d}-{calendar.monthrange(y, m)[1]}{time}", flow] for y, m, flow in MONTHLY_ROWS]


@pytest.mark.parametrize("time", ["T23:59:59Z", "T12:00:00Z", "T23:00:00+01:00", " 20:00", " 24:00"])
def test_month_end_timestamp_stays_in_its_month(tmp_path, time):
    assert_series_equal(read_series(tmp_path, "Flow", list_month_ends(time)))


def test_unix_time_of_local_midnight(tmp_path):
    rows = [[calendar.timegm((y + 40, m, 1, -8, 0, 0)), flow] for y, m, flow in MONTHLY_ROWS]
    assert_series_equal(read_series(tmp_path, "Flow", rows), start=(1998, 1))


def test_period_that_ends_on_first_of_month(tmp_path):
    rows = [[dt.date(y + m // 12, m % 12 + 1, 1), flow] for y, m, flow in MONTHLY_ROWS]
    assert_series_equal(*read_record(write_text_file(tmp_path, [["Period ending", "Flow"], *rows])).series)


@pytest.mark.parametrize("time", [" 23:00", "T19:00:00-05:00"])
def test_late_month_end_in_unknown_time_zone_is_ambiguous(tmp_path, time):
    rows = list_month_ends(time)
    with pytest.raises(AmbiguousInputError, match=r"A2.*--utc-dates local"):
        read_series(tmp_path, "Flow", rows)
    assert_series_equal(read_series(tmp_path, "Flow", rows, utc_dates="written"))
    assert_series_equal(read_series(tmp_path, "Flow", rows, utc_dates="local"), start=(1958, 2))


@pytest.mark.parametrize("template", ["{:%d%b%Y} 2400", "{:%d%b%Y}, 24:00", "{:%d %b %Y}  2400"])
@pytest.mark.parametrize("convert_case", [str, str.upper])
def test_end_of_day_written_as_2400(tmp_path, template, convert_case):
    rows = [[convert_case(template.format(day)), flow] for day, flow in DAILY_FLOWS.items()]
    assert_series_equal(read_series(tmp_path, "Flow", rows), MONTHLY_MEANS, (1959, 1))


@pytest.mark.parametrize(
    ("header", "labels"), [("resolution", ("daily", "monthly")), ("时段", ("日", "月")), ("Type", "DM")]
)
def test_daily_and_monthly_rows_are_one_station(tmp_path, header, labels):
    rows = [[day, labels[0], flow] for day, flow in DAILY_FLOWS.items() if day.month != 2 or day.day > 15]
    rows += [[dt.date(*month, 1), labels[1], mean] for month, mean in zip(DAILY_MONTHS, MONTHLY_MEANS, strict=True)]
    (series,) = read_record(write_text_file(tmp_path, [["date", header, "flow"], *rows])).series
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))
    assert series.daily.values[0] == DAILY_FLOWS[DAYS[0]]


DEKADS = np.round(np.random.default_rng(6).lognormal(2, 0.5, (2, 12, 3)), 2)
DEKAD_MEANS = [
    np.average(v, weights=[10, 10, n - 20]) for v, n in zip(DEKADS.reshape(-1, 3), MONTH_LENGTHS, strict=True)
]


@pytest.mark.parametrize("corner", [["", ""], ["年份", "旬"]])
@pytest.mark.parametrize("labels", [("上旬", "中旬", "下旬"), ("上", "中", "下"), ("上旬", "中旬", "下旬", "月平均")])
def test_three_rows_of_dekads_a_year(tmp_path, corner, labels):
    rows = [
        ["" if index else 1959 + year, label, *DEKADS[year, :, index % 3].tolist()]
        for year in range(2)
        for index, label in enumerate(labels)
    ]
    (series,) = read_record(write_workbook(tmp_path, [[*corner, *CHINESE_MONTH_NAMES], *rows])).series
    assert_series_equal(series, DEKAD_MEANS, (1959, 1))


@pytest.mark.parametrize("has_mean", [False, True])
def test_headerless_rows_of_36_dekads(tmp_path, has_mean):
    rows = [[1959 + year, *DEKADS[year].ravel(), *[DEKADS[year].mean()] * has_mean] for year in range(2)]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, DEKAD_MEANS, (1959, 1))


@pytest.mark.parametrize(("header", "value"), [("Temperature (°C)", 235), ("Rain (mm)", 2500)])
def test_physically_impossible_value_is_ambiguous(tmp_path, header, value):
    rows = [[day, value if day == DAYS[40] else 20 + day.day] for day in DAYS]
    with pytest.raises(InputError, match=rf"B42.*{value}.*--outliers"):
        read_series(tmp_path, header, rows)
    assert np.isnan(read_series(tmp_path, header, rows, outliers="skip").daily.values[40])
