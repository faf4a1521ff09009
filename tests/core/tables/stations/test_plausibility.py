"""Implausible values, contradictory periods, flagged zeros and swapped dates are repaired or asked about."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hydrogui
from hydrogui.core.errors import InputError
from hydrogui.core.tables import AmbiguousInputError, ReadOptions
from hydrogui.core.tables.layout.date_repairs import restore_day_month_order
from hydrogui.core.tables.stations import read_station_data
from hydrogui.core.timeseries import detect_implausible_values
from hydrogui.presentation.stations import describe_import_note, format_note_address
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    FLOWS,
    ISO_ROWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    get_daily_flow,
    write_text_file,
    write_workbook,
)


def list_notes(data):
    assert all(map(describe_import_note, data.notes))
    return [(note.category, format_note_address(data.files[0], note), note.count) for note in data.notes]


def write_scaled_flows(directory, indices):
    rows = [[month, 2000 + 1000 * flow if index in indices else flow] for index, (month, flow) in enumerate(ISO_ROWS)]
    return write_text_file(directory, [["month", "Mill"], *rows])


@pytest.mark.parametrize("indices", [[47], [20], [45, 46, 47]])
def test_implausible_value_requires_outliers_option(tmp_path, indices):
    path, cell = write_scaled_flows(tmp_path, indices), f"B{indices[0] + 2}"
    with pytest.raises(AmbiguousInputError, match=f"{cell}: Mill is .* in {ISO_ROWS[indices[0]][0]}.*--outliers skip"):
        read_station_data(path)
    kept, skipped = (read_station_data(path, ReadOptions(outliers=policy)) for policy in ("keep", "skip"))
    assert (kept.record["Mill"].values[indices] > 2000).all()
    assert (values := skipped.record["Mill"].values)[~np.isnan(values)].tolist() == np.delete(FLOWS, indices).tolist()
    assert list_notes(kept) == [("kept_outlier", cell, len(indices))]
    assert list_notes(skipped) == [("skipped_outlier", cell, len(indices))]


def test_outliers_argument_of_python_api(tmp_path):
    with pytest.raises(InputError, match='outliers="skip"'):
        hydrogui.read_stations(path := write_scaled_flows(tmp_path, [47]))
    assert hydrogui.read_stations(path, outliers="skip")["Mill"].tolist() == FLOWS[:47]


@given(st.integers(0, 2**32 - 1), st.booleans(), st.floats(1e-3, 1e3))
def test_thousandfold_value_detected_but_not_record_flood(seed, is_daily, scale):
    values = scale * np.random.default_rng(seed).lognormal(0, 0.3, 1000 if is_daily else 120)
    values[-2] = 9 * values.max()
    assert not detect_implausible_values(values, 0, is_daily).any()
    values[-2:] = scale, 1000 * values[-1]
    assert np.flatnonzero(detect_implausible_values(values, 0, is_daily)).tolist() == [len(values) - 1]


def build_year_page(title, year=1959):
    days = ([day, *(get_daily_flow(year, month, day) for month in range(1, 13))] for day in range(1, 32))
    return [title, ["Day", *MONTH_NAMES], *days]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("2016", ["Station 2016 Brugg, daily mean flow (m3/s), year 1959"]),
        ("2016", ["Gauge no.", 2016, "Year", 1959]),
        ("Station 2016", ["Daily flow 1959"]),
        ("2016", ["站号:2016 1959年逐日平均流量表"]),
        ("1959", ["Station 2016, daily flow"]),
        ("1959", ["Daily flow, catchment area 1980 km2, printed 2003"]),
        ("1959", ["逐日平均流量表 1956年黄海高程 1985国家高程基准"]),
        ("1959", ["Daily flow, record 1950-1990"]),
    ],
)
def test_year_told_from_other_numbers_without_question(tmp_path, name, title):
    data = read_station_data(write_workbook(tmp_path, {name: build_year_page(title)}))
    assert_series_equal(*data.record.series, MONTHLY_MEANS[:12], (1959, 1))


@pytest.mark.parametrize("name", ["2015", "Mill 2015"])
@pytest.mark.parametrize("title", ["Daily flow 1959", "2015 Brugg, year 1959", "1959年逐日平均流量表"])
def test_contradictory_year_requires_date_source(tmp_path, name, title):
    path = write_workbook(tmp_path, {name: build_year_page([title])})
    with pytest.raises(AmbiguousInputError, match=r"--date-source title \(1959.*--date-source sheet \(2015"):
        read_station_data(path)
    for source, year in (("title", 1959), ("sheet", 2015)):
        record = read_station_data(path, ReadOptions(date_source=source)).record
        assert_series_equal(*record.series, MONTHLY_MEANS[:12], (year, 1))


def test_station_number_is_not_a_year(tmp_path):
    with pytest.raises(AmbiguousInputError, match="which year"):
        read_station_data(write_workbook(tmp_path, {"2016": build_year_page(["Station 2016, daily flow"])}))


def test_title_copied_from_other_sheet_is_overridden(tmp_path):
    sheets = {str(year): build_year_page(["Daily flow 1959"], year) for year in (1959, 1960)}
    data = read_station_data(write_workbook(tmp_path, sheets))
    assert_series_equal(*data.record.series, MONTHLY_MEANS, (1959, 1))
    assert [(note.category, note.text) for note in data.notes] == [("copied_title", "1960")]


def test_contradictory_month_requires_date_source(tmp_path):
    rows = [["1959年1月流量"], ["日", "流量"], *([day, get_daily_flow(1959, 1, day)] for day in range(1, 32))]
    with pytest.raises(AmbiguousInputError, match="Which month"):
        read_station_data(path := write_workbook(tmp_path, {"1959年3月": rows}))
    for source, month in (("title", 1), ("sheet", 3)):
        record = read_station_data(path, ReadOptions(date_source=source)).record
        assert_series_equal(*record.series, MONTHLY_MEANS[:1], (1959, month))


@pytest.mark.parametrize(
    ("flag", "other_flag", "is_missing"),
    [
        *((flag, "Good", True) for flag in ("Missing", "no data", "缺测", "M")),
        *((flag, "Good", False) for flag in ("Good", "Dry", "Estimated", "NA", "", "Not missing")),
        ("M", "M", False),
        ("Missing", "Missing", True),
    ],
)
def test_zero_flagged_as_missing(tmp_path, flag, other_flag, is_missing):
    rows = [
        [month, 0, flag] if index == 5 else [month, flow, other_flag] for index, (month, flow) in enumerate(ISO_ROWS)
    ]
    data = read_station_data(write_text_file(tmp_path, [["date", "Mill", "Quality"], *rows]))
    assert_series_equal(*data.record.series, [*FLOWS[:5], np.nan if is_missing else 0, *FLOWS[6:]])
    assert [note for note in list_notes(data) if note[0] != "unused_column"] == [("flagged_zero", "B7", 1)] * is_missing


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["Mill", "Flag", "Ford", "Flag"], ["Mill"]),
        (["Mill", "Ford", "Ford flag", "Mill flag"], ["Ford"]),
        (["Mill", "Ford", "Mill flag"], ["Mill"]),
        (["Quality", "Mill", "Ford"], ["Mill", "Ford"]),
    ],
)
def test_flag_applies_to_its_own_column(tmp_path, header, expected):
    is_value = [name in ("Mill", "Ford") for name in header]
    rows = [[month, *(flow if value else "Good" for value in is_value)] for month, flow in ISO_ROWS]
    rows[5][1:] = [0 if value else "Good" for value in is_value]
    rows[5][1 + is_value.index(False)] = "Missing"
    record = read_station_data(write_text_file(tmp_path, [["date", *header], *rows])).record
    assert [series.name for series in record.series if np.isnan(series.values[5])] == expected


def swap_day_and_month(date):
    return date.replace(month=date.day, day=date.month) if date.day <= 12 else date


@pytest.mark.parametrize("text_format", ["", "%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize("step", [1, -1])
def test_half_swapped_daily_dates_restored(tmp_path, text_format, step):
    rows = [
        [date.strftime(text_format) if text_format and date.day > 12 else swap_day_and_month(date), flow]
        for date, flow in list(DAILY_FLOWS.items())[::step]
    ]
    data = read_station_data(write_workbook(tmp_path, [["date", "flow"], *rows]))
    assert_series_equal(*data.record.series, MONTHLY_MEANS, (1959, 1))


def test_swapped_dates_in_text_file_noted_and_overridable(tmp_path):
    rows = [[swap_day_and_month(date), flow] for date, flow in DAILY_FLOWS.items()]
    data = read_station_data(path := write_text_file(tmp_path, [["date", "flow"], *rows]))
    assert_series_equal(*data.record.series, MONTHLY_MEANS, (1959, 1))
    assert list_notes(data) == [("swapped_dates", "A3", 2 * 12 * 11)]
    assert read_station_data(path, ReadOptions(date_order="ymd")).source_series[0].values[31] == rows[1][1]


def test_swapped_monthly_dates_with_gap_restored(tmp_path):
    rows = [[dt.date(year, 1, month), flow] for year, month, flow in MONTHLY_ROWS]
    data = read_station_data(write_workbook(tmp_path, [["date", "flow"], *rows[:5], *rows[6:]]))
    assert_series_equal(*data.record.series, [*FLOWS[:5], np.nan, *FLOWS[6:]])


@given(st.integers(0, 2**32 - 1), st.integers(13, 800), st.sampled_from([1, 7, 10, 30]), st.integers(1, 3))
def test_correct_dates_never_swapped_in_any_row_order(seed, count, step, station_count):
    generator = np.random.default_rng(seed)
    days = generator.integers(-9000, 9000) + step * np.arange(count)
    by_day_of_month = sorted(days, key=lambda day: str(np.datetime64(int(day), "D"))[-2:])
    for ordered in (days, days[::-1], generator.permutation(days), by_day_of_month):
        for column in (np.tile(ordered, station_count), np.repeat(ordered, station_count)):
            assert restore_day_month_order(column).tolist() == column.tolist()
