"""Corrections, quality checks and import attempts."""

import datetime as dt

import numpy as np
import pytest
from pydantic import TypeAdapter

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions
from hydrogui.core.tables.stations.importing import select_reusable_options
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.core.tables.stations.station_data import Correction, StationData, find_quality_issues
from hydrogui.core.timeseries.months import to_month
from hydrogui.presentation.stations.import_preview import attempt_import
from hydrogui.presentation.stations.overview import build_quality_table, describe_forecast_blocker
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    FLOWS,
    FLOWS_BY_YEAR,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    write_text_file,
    write_workbook,
)

TABLE_ROWS = [["date", "flow"], *([f"{y}-{m:02d}", flow] for y, m, flow in MONTHLY_ROWS)]
JUNE, NEXT_MONTH = to_month(1958, 6), to_month(1962, 1)


def parse_epoch_day(text):
    return int(np.datetime64(text, "D").astype(int))


@pytest.fixture
def data(tmp_path):
    return read_station_data(write_text_file(tmp_path, TABLE_ROWS))


@pytest.fixture
def daily_data(tmp_path):
    return read_station_data(write_text_file(tmp_path, [["date", "flow"], *DAILY_FLOWS.items()]))


def test_corrections_do_not_mutate_source_data(data):
    corrections = [Correction("flow", JUNE, 3.0), Correction("flow", JUNE + 1, None)]
    edited = data.with_corrections(corrections)
    assert_series_equal(edited.record["flow"], [*FLOWS[:5], 3, np.nan, *FLOWS[7:]])
    assert_series_equal(data.record["flow"])
    assert_series_equal(edited.without_corrections(corrections).record["flow"])


def test_month_added_after_end_leaves_gap(data):
    edited = data.with_corrections([data.create_correction("flow", NEXT_MONTH + 1, 4.0)])
    assert_series_equal(edited.record["flow"], [*FLOWS, np.nan, 4])


def test_reimport_keeps_corrections_and_replaces_provisional_months(tmp_path, data):
    corrections = [data.create_correction("flow", month, 3.0) for month in (JUNE, NEXT_MONTH, NEXT_MONTH + 1)]
    previous = data.with_corrections(corrections).with_unit("flow", "m³/s")
    reimported = read_station_data(write_text_file(tmp_path, [*TABLE_ROWS, ["1962-01", 7]])).with_edits_from(previous)
    assert_series_equal(reimported.record["flow"], [*FLOWS[:5], 3, *FLOWS[6:], 7, 3])
    assert reimported.record["flow"].unit == "m³/s"


def test_daily_correction_updates_monthly_mean(daily_data):
    series = daily_data.with_corrections(
        [Correction("flow", parse_epoch_day("1959-01-02"), DAILY_FLOWS[dt.date(1959, 1, 2)] + 31, True)]
    ).record["flow"]
    assert_series_equal(series, [MONTHLY_MEANS[0] + 1, *MONTHLY_MEANS[1:]], (1959, 1))


def test_monthly_correction_masks_daily_values(daily_data):
    series = daily_data.with_corrections(
        [Correction("flow", to_month(1959, 2), 1.0), Correction("flow", to_month(1961, 1), 2.0)]
    ).record["flow"]
    assert np.flatnonzero(np.isnan(series.daily.values)).tolist() == [*range(31, 59), *range(731, 762)]


def test_unit_and_aggregate_select_mean_or_sum(daily_data, tmp_path):
    assert daily_data.with_unit("flow", "ML").record["flow"].values[0] == pytest.approx(31 * MONTHLY_MEANS[0])
    path = write_text_file(
        tmp_path, [["date", "a (ML)", "b (ML/d)", "temp"], *([d, f, f, f] for d, f in DAILY_FLOWS.items())]
    )
    for aggregate, unit, factor in (("mean", "ML/d", 1), ("sum", "ML", 31)):
        *flows, temperature = read_station_data(path, ReadOptions(aggregate=aggregate)).record.series
        assert [(flow.unit, flow.values[0]) for flow in flows] == [(unit, pytest.approx(factor * MONTHLY_MEANS[0]))] * 2
        assert temperature.values[0] == pytest.approx(MONTHLY_MEANS[0])


def test_irregular_readings_are_time_weighted(tmp_path):
    rows = [
        [f"{day} {hour:02d}:00", flow]
        for day in list(DAILY_FLOWS)[:31]
        for hour, flow in ((4, 1), (11, 1), (12, 25), (13, 1))
    ]
    assert read_station_data(write_text_file(tmp_path, rows)).record.series[0].values.tolist() == [2]


@pytest.mark.parametrize(("unit", "total"), [("ML", 31 * 4 * 2), ("ML/d", 31 * 2)])
def test_subdaily_amounts_summed_and_rates_averaged(tmp_path, unit, total):
    rows = [[f"{day} {hour:02d}:00", 2] for day in list(DAILY_FLOWS)[:31] for hour in range(0, 24, 6)]
    data = read_station_data(
        write_text_file(tmp_path, [["time", f"flow ({unit})"], *rows]), ReadOptions(aggregate="sum")
    )
    assert (data.record["flow"].unit, data.record["flow"].values.tolist()) == ("ML", [total])


def test_invalid_corrections_rejected(data):
    with pytest.raises(InputError, match="number"):
        Correction("flow", JUNE, np.inf)
    with pytest.raises(InputError, match="1,000 years"):
        data.with_corrections([Correction("flow", 10**9, 1.0)])


def test_json_round_trip(daily_data):
    edited = daily_data.with_corrections([Correction("flow", to_month(1959, 2), None)]).with_kind("flow", "snow")
    adapter = TypeAdapter(StationData)
    loaded = adapter.validate_json(adapter.dump_json(edited))
    assert_series_equal(loaded.record["flow"], edited.record["flow"].values, (1959, 1))
    assert loaded.record["flow"].kind == "snow"
    assert loaded.format_source_address(loaded.source_series[0], parse_epoch_day("1959-01-03")) == "B4"


def test_quality_table_lists_issues_with_cell_ranges(tmp_path):
    flows = np.round(np.random.default_rng(3).lognormal(3, 0.2, (10, 12)), 2).astype(object)
    flows[1, 2:4], flows[2, 0], flows[3, 4:9], flows[5, 6] = "", -3, 20.5, 215
    grid = [["Year", *MONTH_NAMES], *([1958 + index, *row] for index, row in enumerate(flows))]
    data = read_station_data(write_workbook(tmp_path, {"Mill": grid, "Notes": [["none"]]}))
    table = build_quality_table(data, "Mill", find_quality_issues(data, "Mill"), [])
    assert [(row[0], row[1], row[3]) for row in table.rows[:-1]] == [
        ("Gap", "1959-03 – 1959-04", "Mill!D3 – Mill!E3"),
        ("Negative", "1960-01", "Mill!B4"),
        ("Flat run", "1961-05 – 1961-09", "Mill!F5 – Mill!J5"),
        ("Outlier", "1963-07", "Mill!H7"),
    ]


def test_extreme_value_on_flashy_river_and_missing_row_reported(tmp_path):
    flows = np.round(np.random.default_rng(4).lognormal(0, 2, 240), 3)
    flows[100] = 10 * flows.max()
    rows = [[f"{1950 + m // 12}-{m % 12 + 1:02d}", flow] for m, flow in enumerate(flows) if m != 5]
    data = read_station_data(write_text_file(tmp_path, rows))
    issues = [
        (row[0], row[3]) for row in build_quality_table(data, "record", find_quality_issues(data, "record"), []).rows
    ]
    assert {("Gap", "after B5"), ("Outlier", "B100")} <= set(issues)


def test_daily_spike_reported_as_outlier(tmp_path):
    rows = [[day, 201 if str(day) == "1959-03-04" else 20 + day.day / 10] for day in DAILY_FLOWS]
    data = read_station_data(write_text_file(tmp_path, rows))
    assert [(issue.kind, issue.start) for issue in find_quality_issues(data, "record")] == [
        ("outlier", parse_epoch_day("1959-03-04"))
    ]


def test_short_or_constant_record_blocks_forecast(data, tmp_path):
    assert "only 48 months" in describe_forecast_blocker(data.record["flow"])
    constant = read_station_data(
        write_text_file(tmp_path, [[f"{1900 + m // 12}-{m % 12 + 1:02d}", 5.5] for m in range(240)])
    )
    assert "Every value of record is 5.5" in describe_forecast_blocker(constant.record.series[0])


def test_preview_marks_cell_roles(tmp_path):
    rows = [
        ["Title"],
        ["Year", *MONTH_NAMES, "Mean"],
        *([year, *flows, 1] for year, flows in FLOWS_BY_YEAR.items()),
        ["Mean", 1],
    ]
    (sheet,) = attempt_import(write_text_file(tmp_path, rows), ReadOptions()).previews
    roles = [sheet.get_cell_role(*cell) for cell in ((0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 13), (6, 1))]
    assert roles == [None, "header", "dates", "dates", "values", None, None]
    assert (sheet.encoding, sheet.delimiter) == ("utf-8", ",")


def test_preview_includes_error_cell(tmp_path):
    rows = [[day, "1..2" if index == 600 else flow] for index, (day, flow) in enumerate(DAILY_FLOWS.items())]
    (sheet,) = attempt_import(write_text_file(tmp_path, rows), ReadOptions()).previews
    assert sheet.rows[sheet.error_cell[0]][sheet.error_cell[1]] == "1..2"


def test_saved_date_order_applies_only_to_ambiguous_file(tmp_path):
    ambiguous_path = write_text_file(
        tmp_path, [["date", "flow"], *([f"1/{m}/1958", f] for y, m, f in MONTHLY_ROWS[:12])], name="a.csv"
    )
    first_attempt = attempt_import(ambiguous_path, ReadOptions())
    assert first_attempt.error.option == "date_order"
    saved_options = {
        first_attempt.layout_fingerprint: select_reusable_options(ReadOptions(date_order="dmy", duplicates="last"))
    }
    assert saved_options[first_attempt.layout_fingerprint] == {"date_order": "dmy"}
    assert attempt_import(ambiguous_path, ReadOptions(), saved_options).used_saved_options
    unambiguous_attempt = attempt_import(
        write_text_file(tmp_path, [["date", "flow"], *([f"{m}/1/{y}", f] for y, m, f in MONTHLY_ROWS)]),
        ReadOptions(),
        saved_options,
    )
    assert (unambiguous_attempt.layout_fingerprint, unambiguous_attempt.used_saved_options) == (
        first_attempt.layout_fingerprint,
        False,
    )
    assert_series_equal(*unambiguous_attempt.data.record.series)
