"""Input that could be misread silently: ambiguous sentinels, calendar eras, water years and shifted rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.stations.importing import select_reusable_options
from hydrogui.presentation.stations.import_preview import attempt_import
from tests.core.tables.synthetic_records import (
    CHINESE_MONTH_NAMES,
    DAILY_FLOWS,
    DAILY_MONTHS,
    FLOWS,
    GRID_ROWS,
    ISO_ROWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    format_csv,
    get_daily_flow,
    write_text_file,
    write_workbook,
)


def capture_ambiguity(path, **options):
    with pytest.raises(AmbiguousInputError) as exc_info:
        read_record(path, ReadOptions(**options))
    return exc_info.value


def replace_at(values, value, *indices):
    return [value if index in indices else old for index, old in enumerate(values)]


def write_flows(directory, flows):
    return write_text_file(directory, [["date", "flow"], *zip((date for date, flow in ISO_ROWS), flows, strict=True)])


@pytest.mark.parametrize(("sentinel", "scale", "base"), [(999, 1, 0), (9999, 80, 0), (99.9, 0.1, 0), (999, 100, 4000)])
def test_isolated_sentinel_requires_missing_option(tmp_path, sentinel, scale, base):
    flows = replace_at([base + scale * flow for flow in FLOWS], sentinel, 5)
    error = capture_ambiguity(path := write_flows(tmp_path, flows))
    assert "B7" in error.text
    as_sentinel, as_value = error.choices
    assert_series_equal(*read_record(path, ReadOptions(missing=as_sentinel)).series, replace_at(flows, np.nan, 5))
    assert_series_equal(*read_record(path, ReadOptions(missing=(float(as_value),))).series, flows)


def test_999_within_flood_range_is_real_unless_repeated(tmp_path):
    flows = [14 * flow for flow in FLOWS]
    assert_series_equal(
        *read_record(write_flows(tmp_path, replace_at(flows, 999, 5))).series, replace_at(flows, 999, 5)
    )
    assert capture_ambiguity(write_flows(tmp_path, replace_at(flows, 999, 5, 6, 7, 20))).option == "missing"


def test_ambiguous_sentinels_excluded_from_reusable_options():
    assert select_reusable_options(ReadOptions(missing=(999, -999, -1))) == {"missing": (-1,)}


def test_999_in_dry_season_requires_missing_option(tmp_path):
    rows = [
        [day, 999 if day == min(DAILY_FLOWS) else flow * (30 if day.month == 7 else 0.5)]
        for day, flow in DAILY_FLOWS.items()
    ]
    assert capture_ambiguity(write_text_file(tmp_path, [["date", "flow"], *rows])).option == "missing"


MINGUO_LAYOUTS = {
    "header": [["民國年", *CHINESE_MONTH_NAMES], *([year - 1911, *flows] for year, *flows in GRID_ROWS)],
    "header in parentheses": [["年(民國)", "月", "流量"], *([y - 1911, m, flow] for y, m, flow in MONTHLY_ROWS)],
    "cells": [["日期", "流量"], *([f"民國{y - 1911}年{m}月", flow] for y, m, flow in MONTHLY_ROWS)],
    "slashes": [["日期(民國)", "流量"], *([f"{y - 1911:03d}/{m:02d}/01", flow] for y, m, flow in MONTHLY_ROWS)],
    "compact dates": [["民國年月", "流量"], *([f"{y - 1911:03d}{m:02d}", flow] for y, m, flow in MONTHLY_ROWS)],
    "years as columns": [
        ["月份", *(f"民國{y}年" for y in range(47, 51))],
        *([m + 1, *FLOWS[m::12]] for m in range(12)),
    ],
    "English": [["ROC year", *MONTH_NAMES], *([year - 1911, *flows] for year, *flows in GRID_ROWS)],
}


@pytest.mark.parametrize("name", MINGUO_LAYOUTS)
def test_minguo_years_converted(tmp_path, name):
    assert_series_equal(*read_record(write_workbook(tmp_path, MINGUO_LAYOUTS[name])).series)


def test_chinese_years_over_100_read_as_minguo(tmp_path):
    path = write_text_file(tmp_path, [["年", "月", "流量"], *([y - 1860, m, flow] for y, m, flow in MONTHLY_ROWS)])
    assert_series_equal(*read_record(path).series, start=(2009, 1))
    assert attempt_import(path, ReadOptions()).previews[0].get_column_letters("dates") == ("A", "B")


@pytest.mark.parametrize("title", ["濁水溪歷年月平均流量", "流量(cms)", "民国以来流量"])
def test_possible_minguo_years_require_start_option(tmp_path, title):
    rows = [[title], ["年", *CHINESE_MONTH_NAMES], *([year - 1911, *flows] for year, *flows in GRID_ROWS)]
    path = write_workbook(tmp_path, {"Sheet1": rows, "Notes": [["area", 12.5], ["height", 30.2]]})
    assert list(capture_ambiguity(path).choices) == ["1958", "1947"]
    for year in (1958, 1947):
        assert_series_equal(*read_record(path, ReadOptions(start=str(year))).series, start=(year, 1))


OTHER_ERAS = [
    ("昭和", [["流量 (昭和)"], ["年", *CHINESE_MONTH_NAMES], *([year - 1925, *flows] for year, *flows in GRID_ROWS)]),
    ("平成", [["年(平成)", *CHINESE_MONTH_NAMES], *([year - 1957, *flows] for year, *flows in GRID_ROWS)]),
    ("昭和", [["年月", "流量"], *([f"昭和{y - 1925}年{m}月", flow] for y, m, flow in MONTHLY_ROWS)]),
    ("2501.*Buddhist", [["Year", *MONTH_NAMES], *([year + 543, *flows] for year, *flows in GRID_ROWS)]),
]


@pytest.mark.parametrize(("era", "rows"), OTHER_ERAS)
def test_unsupported_era_named_in_error(tmp_path, era, rows):
    with pytest.raises(InputError, match=era):
        read_record(write_workbook(tmp_path, rows))


def test_climate_projection_years_unchanged(tmp_path):
    rows = [["Year", *MONTH_NAMES], *([year + 112, *flows] for year, *flows in GRID_ROWS)]
    assert_series_equal(*read_record(write_workbook(tmp_path, rows)).series, start=(2070, 1))


@pytest.mark.parametrize("title", ["民国35年建站", "50年一遇", "濁水溪40年流量", "昭和12年建站"])
def test_four_digit_years_override_era_in_title(tmp_path, title):
    assert_series_equal(
        *read_record(write_workbook(tmp_path, [[title], ["年", *CHINESE_MONTH_NAMES], *GRID_ROWS])).series
    )


NUMBERED_MONTH_LAYOUTS = {
    "header": [["Water year", *range(1, 13)], *GRID_ROWS],
    "title": [["月平均流量(水文年)"], ["年份", *range(1, 13)], *GRID_ROWS],
    "months as rows": [["Flow by hydrological year"], ["Month", *range(1958, 1962)]]
    + [[m + 1, *FLOWS[m::12]] for m in range(12)],
}


@pytest.mark.parametrize("name", NUMBERED_MONTH_LAYOUTS)
def test_water_years_with_numbered_months(tmp_path, name):
    path = write_text_file(tmp_path, NUMBERED_MONTH_LAYOUTS[name])
    assert capture_ambiguity(path).option == "start"
    assert_series_equal(*read_record(path, ReadOptions(start="1958-01")).series)
    assert capture_ambiguity(path, start="1958-10").option == "water_year"
    assert_series_equal(*read_record(path, ReadOptions(start="1958-10", water_year="start")).series, start=(1958, 10))
    assert_series_equal(*read_record(path, ReadOptions(start="1957-10", water_year="end")).series, start=(1957, 10))


def test_year_spans_with_numbered_months(tmp_path):
    path = write_text_file(
        tmp_path, [["Year", *range(1, 13)], *([f"{y}/{y % 100 + 1}", *flows] for y, *flows in GRID_ROWS)]
    )
    assert capture_ambiguity(path).option == "start"
    assert_series_equal(*read_record(path, ReadOptions(start="1958-04")).series, start=(1958, 4))


def test_yearbook_title_does_not_imply_water_years(tmp_path):
    assert_series_equal(
        *read_record(write_text_file(tmp_path, [["摘自水文年鉴"], ["年份", *range(1, 13)], *GRID_ROWS])).series
    )


@given(st.sets(st.integers(0, 2), min_size=1, max_size=2), st.integers(1, 12), st.integers(0, 2), st.booleans())
def test_row_with_omitted_month_rejected(tmp_path_factory, years, month, total_count, is_fixed_width):
    rows = [[year, *(f"{flow:06.2f}" if is_fixed_width else flow for flow in flows)] for year, *flows in GRID_ROWS]
    rows = [row[:month] + row[month + (index in years) :] + ["123.45"] * total_count for index, row in enumerate(rows)]
    text = format_csv([["Year", *MONTH_NAMES, *["Mean", "Total"][:total_count]], *rows], " ")
    with pytest.raises(InputError, match="too few values"):
        read_record(write_text_file(tmp_path_factory.mktemp("short"), text))


def test_incomplete_last_year_accepted_unless_it_has_total(tmp_path):
    rows = [
        ["Year", *MONTH_NAMES, "Total"],
        *([*row, round(sum(row[1:]), 2)] for row in GRID_ROWS[:3]),
        GRID_ROWS[3][:6],
    ]
    assert_series_equal(*read_record(write_text_file(tmp_path, format_csv(rows, " "))).series, FLOWS[:41])
    rows[-1].append(round(sum(FLOWS[36:41]), 2))
    with pytest.raises(InputError, match="B5: This row has too few values"):
        read_record(write_text_file(tmp_path, format_csv(rows, " ")))


def test_omitted_value_rejected_and_omitted_flag_accepted(tmp_path):
    rows = [[date, flow, 2 * flow] for date, flow in ISO_ROWS]
    del rows[7][1]
    with pytest.raises(InputError, match="B9: This row has too few values"):
        read_record(write_text_file(tmp_path, format_csv([["date", "Mill", "Ford"], *rows], " ")))
    rows = [[date, flow, flow, *["E"] * (flow > 9)] for date, flow in ISO_ROWS]
    assert_series_equal(
        read_record(write_text_file(tmp_path, format_csv([["date", "Mill", "Ford", "flag"], *rows], " ")))["Ford"]
    )


def test_short_months_need_no_placeholders(tmp_path):
    def drop_blanks(cells):
        return [cell for cell in cells if cell != ""]

    days_as_rows = [
        ["1959年"],
        ["日", *CHINESE_MONTH_NAMES],
        *(drop_blanks([d, *(get_daily_flow(1959, m, d) for m in range(1, 13))]) for d in range(1, 32)),
    ]
    days_as_columns = [
        ["年", "月", *range(1, 32)],
        *(drop_blanks([y, m, *(get_daily_flow(y, m, d) for d in range(1, 32))]) for y, m in DAILY_MONTHS),
    ]
    assert_series_equal(
        *read_record(write_text_file(tmp_path, format_csv(days_as_rows, " "))).series, MONTHLY_MEANS[:12], (1959, 1)
    )
    assert_series_equal(
        *read_record(write_text_file(tmp_path, format_csv(days_as_columns, " "))).series, MONTHLY_MEANS, (1959, 1)
    )


def build_day_rows(year, month):
    return [[day.day, flow] for day, flow in DAILY_FLOWS.items() if (day.year, day.month) == (year, month)]


MONTH_SHEET_LAYOUTS = {
    "days": {f"{y}年{m}月": [["日", "流量"], *build_day_rows(y, m)] for y, m in DAILY_MONTHS},
    "compact names": {f"{y}{m:02d}": [["日期", "流量"], *build_day_rows(y, m)] for y, m in DAILY_MONTHS},
    "English names": {f"{MONTH_NAMES[m - 1]} {y}": [["Day", "Flow"], *build_day_rows(y, m)] for y, m in DAILY_MONTHS},
    "titles": {
        f"Sheet{n}": [[f"华县站{y}年{m}月逐日流量"], ["日", "流量"], *build_day_rows(y, m)]
        for n, (y, m) in enumerate(DAILY_MONTHS)
    },
    "dates": {
        f"{y}-{m:02d}": [["Date", "Flow"], *([f"{y}-{m}-{d}", flow] for d, flow in build_day_rows(y, m))]
        for y, m in DAILY_MONTHS
    },
    "years as rows": {
        CHINESE_MONTH_NAMES[m]: [["年份", "华县"], [1959, MONTHLY_MEANS[m]], [1960, MONTHLY_MEANS[12 + m]]]
        for m in range(12)
    },
    "years as columns": {
        MONTH_NAMES[m - 1]: [
            ["Day", 1959, 1960],
            *([d, get_daily_flow(1959, m, d), get_daily_flow(1960, m, d)] for d in range(1, 32)),
        ]
        for m in range(1, 13)
    },
    "days as columns": {
        f"{y}.{m}": [
            ["站名", *range(1, len(build_day_rows(y, m)) + 1)],
            ["华县", *(flow for d, flow in build_day_rows(y, m))],
        ]
        for y, m in DAILY_MONTHS
    },
}


@pytest.mark.parametrize("name", MONTH_SHEET_LAYOUTS)
def test_monthly_sheets_concatenated(tmp_path, name):
    assert_series_equal(
        *read_record(write_workbook(tmp_path, MONTH_SHEET_LAYOUTS[name])).series, MONTHLY_MEANS, (1959, 1)
    )


def test_monthly_sheets_without_year_require_start_option(tmp_path):
    path = write_workbook(tmp_path, {f"{m}月": [["日", "流量"], *build_day_rows(1959, m)] for m in range(1, 13)})
    assert capture_ambiguity(path).option == "start"
    assert_series_equal(*read_record(path, ReadOptions(start="1959")).series, MONTHLY_MEANS[:12], (1959, 1))


@pytest.mark.parametrize("header", ["去年同期(万m³)", "累计来水量", "距平(%)", "发电量(万kWh)", "径流系数", "蒸發量"])
def test_derived_columns_are_not_stations(tmp_path, header):
    rows = [["年月", "入库水量(万m³)", "出库水量(万m³)", header], *([date, *[flow] * 3] for date, flow in ISO_ROWS)]
    assert [station.name for station in read_record(write_workbook(tmp_path, rows)).stations] == [
        "入库水量",
        "出库水量",
    ]


def test_peak_date_rows_skipped(tmp_path):
    labels = ["平均", "最大", "日期", "最小", "日期"]
    rows = [[y, label, *(f + n for f in flows)] for y, *flows in GRID_ROWS for n, label in enumerate(labels)]
    assert_series_equal(
        *read_record(write_workbook(tmp_path, [["年份", "项目", *CHINESE_MONTH_NAMES], *rows])).stations
    )


@pytest.mark.parametrize(
    ("unit_text", "unit"),
    [("千m³", "ML"), ("千万m³", "10⁷ m³"), ("百萬立方公尺", "10⁶ m³"), ("秒立方公尺", "m³/s"), ("万吨", "10⁴ m³")],
)
def test_chinese_unit_multipliers(tmp_path, unit_text, unit):
    assert read_record(write_workbook(tmp_path, [["年月", f"径流量({unit_text})"], *ISO_ROWS]))["径流量"].unit == unit


@pytest.mark.parametrize(("name", "title"), [("Sheet2", "制表: 2020年5月"), ("7月洪峰", "")])
def test_annual_sheet_that_mentions_month_skipped(tmp_path, name, title):
    yearly = [[title], ["年份", "流量"], *(row[:2] for row in GRID_ROWS)]
    assert_series_equal(
        *read_record(write_workbook(tmp_path, {"Flow": [["date", "flow"], *ISO_ROWS], name: yearly})).series
    )
