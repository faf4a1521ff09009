"""Hand-edited spreadsheets and irregular exports: pagination, side tables, typos and markup formats."""

import calendar
import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.progress import NULL_PROGRESS
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.stations.reader import load_sheets, parse_station_data, read_station_data
from hydrogui.core.timeseries.months import format_month, to_month
from tests.core.tables.synthetic_records import (
    CHINESE_MONTH_NAMES,
    DAILY_FLOWS,
    DAILY_MONTHS,
    FLOWS,
    FLOWS_BY_YEAR,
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

DEKAD_NAMES = ["上旬", "中旬", "下旬"]
DAY_GRID_ROWS = [[y, m, *(get_daily_flow(y, m, day) for day in range(1, 32))] for y, m in DAILY_MONTHS]


def append_side_table(table, side):
    return [[*row, "", *(side[index] if index < len(side) else [])] for index, row in enumerate(table)]


def format_html_rows(rows):
    return "".join("<tr>" + "".join(f"<td><b>{cell}</b>&nbsp;</td>" for cell in row) + "</tr>\n" for row in rows)


MONTHLY_LAYOUTS = {
    "misspelled month": [["Year", *MONTH_NAMES[:7], "Agu", *MONTH_NAMES[8:]], *GRID_ROWS],
    "misspelled first and last months": [["Year", "Janaury", *MONTH_NAMES[1:11], "Dce"], *GRID_ROWS],
    "Roman months": [["Год", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"], *GRID_ROWS],
    "no header, and a mean": [[*row, round(np.mean(row[1:]), 1)] for row in GRID_ROWS],
    "two-digit years": [["年份", *CHINESE_MONTH_NAMES], *([f"{year % 100}年", *flows] for year, *flows in GRID_ROWS)],
    "decade mean row": [["年份", *CHINESE_MONTH_NAMES], *GRID_ROWS[:2], ["50年代", *FLOWS[:12]], *GRID_ROWS[2:]],
    "side table of yearly means": append_side_table(
        [["date", "Mill"], *ISO_ROWS], [["Year", "Wet"], *([y, 5.5] for y in FLOWS_BY_YEAR)]
    ),
    "column of yearly means": [
        ["y", "m", "Mill", "Annual"],
        *([*row, 5.5 if row[1] == 12 else ""] for row in MONTHLY_ROWS),
    ],
    "date of revision": [["Updated", "Date", "Flow"], *([f"{int(d[:4]) + 1}-03-05", d, flow] for d, flow in ISO_ROWS)],
    "quality codes next to a value": [
        ["Fecha", "Valor", "Grado"],
        *([*row, 900 + i % 2 * 300] for i, row in enumerate(ISO_ROWS)),
    ],
    "dekads as columns": [["年", "月", *DEKAD_NAMES], *([y, m, flow, flow, flow] for y, m, flow in MONTHLY_ROWS)],
    "numbered dekads": [
        ["年", "月", "旬", "流量"],
        *([y, m, n, flow] for y, m, flow in MONTHLY_ROWS for n in (1, 2, 3)),
    ],
    "36 dekads": [["年份", *range(1, 37)], *([year, *np.repeat(flows, 3).tolist()] for year, *flows in GRID_ROWS)],
    "each line in one cell": [[line] for line in format_csv([["date", "flow"], *ISO_ROWS]).splitlines()],
    "padded with tabs": "站码,时间,流量\n" + "".join(f"00123\t,{date}\t,{flow}\n" for date, flow in ISO_ROWS),
    "text formulas": "站码,时间,流量\n" + "".join(f'="00123",="{date}",="{flow}"\n' for date, flow in ISO_ROWS),
    "notes on years": [
        ["月份", 1958, "1959(插补)", 1960, "1961年(初步)"],
        *([m + 1, *FLOWS[m::12]] for m in range(12)),
    ],
    "stacked half years": [
        ["年份", *CHINESE_MONTH_NAMES[:6]],
        *(row[:7] for row in GRID_ROWS),
        ["年份", *CHINESE_MONTH_NAMES[6:]],
    ]
    + [[row[0], *row[7:]] for row in GRID_ROWS],
    "pivot table": [["Row Labels", "Flow"]]
    + [row for year, flows in FLOWS_BY_YEAR.items() for row in [[year, 5.5], *zip(MONTH_NAMES, flows, strict=True)]],
    "doubled tabs": "date\tflow\n" + "".join(date + "\t" * (1 + (flow > 9)) + f"{flow}\n" for date, flow in ISO_ROWS),
    "exponents": "".join(f"{y:16.7e}{m:16.7e}{flow:16.7e}\n" for y, m, flow in MONTHLY_ROWS),
    "end before start": [["End", "Start", "Flow"]]
    + [[f"{y + m // 12}-{m % 12 + 1}-1", f"{y}-{m}-1", flow] for y, m, flow in MONTHLY_ROWS],
    "month of the water year": [["Year", "WY month", "Month", "Flow"]]
    + [[y, (m + 2) % 12 + 1, m, flow] for y, m, flow in MONTHLY_ROWS],
    "years with a thousands separator": [
        ["Year", *MONTH_NAMES],
        *([f"{year:,}", *flows] for year, *flows in GRID_ROWS),
    ],
    "ditto marks": [["年", "月", "流量"], *([y if m == 1 else "〃", m, flow] for y, m, flow in MONTHLY_ROWS)],
    "years in Chinese numerals": [["年份", *CHINESE_MONTH_NAMES]]
    + [[f"一九{year}年", *FLOWS_BY_YEAR[1958 + index]] for index, year in enumerate(("五八", "五九", "六〇", "六一"))],
    "Chinese full stops": [["年月", "流量"], *([date, str(flow).replace(".", "。")] for date, flow in ISO_ROWS)],
    "periods": [["时段", "流量"], *([f"{date}-01~{date}-28", flow] for date, flow in ISO_ROWS)],
    "design years below": [
        ["年份", *CHINESE_MONTH_NAMES],
        *GRID_ROWS,
        ["P=75%", *FLOWS[:12]],
        ["丰水年(1959)", *FLOWS[12:24]],
    ],
    "day and month swapped by Excel": [["date", "flow"], *([dt.date(y, 1, m), flow] for y, m, flow in MONTHLY_ROWS)],
}
DAILY_LAYOUTS = {
    "mistyped day": [["Year", "Month", *range(1, 17), "l7", *range(18, 32)], *DAY_GRID_ROWS],
    "months stacked": [
        row
        for y, m in DAILY_MONTHS
        for row in [[f"{y}年{m}月"], ["日", "流量"], *([day, get_daily_flow(y, m, day)] for day in range(1, 32))]
    ],
    "months in separator rows": [["日", "流量"]]
    + [
        row
        for y, m in DAILY_MONTHS
        for row in [[f"{y}年{m}月"], *([day, get_daily_flow(y, m, day)] for day in range(1, 32))]
    ],
    "days as columns, no header": DAY_GRID_ROWS,
    "time before date": [["Date", "Flow"], *([f"00:00:00 {day:%d/%m/%Y}", flow] for day, flow in DAILY_FLOWS.items())],
    "ordinal dates": [["Date", "Flow"], *([f"{day:%Y%j}", flow] for day, flow in DAILY_FLOWS.items())],
    "year and day, no header": [[day.year, f"{day:%j}", flow] for day, flow in DAILY_FLOWS.items()],
    "hours, no header": [[d.year, d.month, d.day, hour, flow] for d, flow in DAILY_FLOWS.items() for hour in (8, 20)],
    "Fortran dates": "".join(f"{d.year}{d.month:2}{d.day:2}{flow:10.2f}\n" for d, flow in DAILY_FLOWS.items()),
}


@pytest.mark.parametrize("name", MONTHLY_LAYOUTS)
def test_irregular_monthly_layouts(tmp_path, name):
    (series,) = read_record(write_text_file(tmp_path, MONTHLY_LAYOUTS[name])).series
    assert_series_equal(series)


@pytest.mark.parametrize("name", DAILY_LAYOUTS)
def test_irregular_daily_layouts(tmp_path, name):
    (series,) = read_record(write_text_file(tmp_path, DAILY_LAYOUTS[name])).series
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))


@given(st.integers(1999, 2012), st.integers(1, 40), st.sampled_from("-/"), st.booleans())
def test_last_month_not_read_as_water_year(year, count, separator, has_header):
    end = to_month(year, max((year + 1) % 100 % 13, 1))
    rows = [[format_month(end - count + 1 + i).replace("-", separator), FLOWS[i] + 0.001] for i in range(count)]
    sheets = load_sheets(format_csv([["date", "flow"]] * has_header + rows).encode(), ReadOptions(), NULL_PROGRESS)
    (series,) = parse_station_data(sheets, "pasted", ReadOptions(), NULL_PROGRESS).record.series
    assert (series.end, series.values.tolist()) == (end, [flow for month, flow in rows])


def test_unpadded_january_at_end_of_short_record(tmp_path):
    rows = [["时间", "流量"], *zip(("1958.11", "1958.12", "1959.1"), FLOWS, strict=False)]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, FLOWS[:3], (1958, 11))


def build_yearbook_page(year, titles):
    return [
        *titles,
        ["日期", *range(1, 13)],
        *([day, *(get_daily_flow(year, month, day) for month in range(1, 13))] for day in range(1, 32)),
        *([label, *[9.9] * 12] for label in (*DEKAD_NAMES, "平均")),
        ["年统计", "最大流量 980", "7月12日"],
        ["", "径流量 17.4×10⁸m³", "径流深度", 16.3],
        ["附注", "表内流量用临时曲线法推求"],
    ]


@pytest.mark.parametrize(
    "titles",
    [
        lambda year: [[f"{year}年 华县站 逐日平均流量表"], ["流量 m³/s"]],
        lambda year: [["华县站逐日平均流量表"], ["年份：", year, "单位：m³/s"]],
        lambda year: [[f"一九{'五九' if year == 1959 else '六〇'}年华县站逐日平均流量表(m³/s)"]],
        lambda year: [[f"华县站 {year} 逐日平均流量表(m³/s)"], ["集水面积", 1876, "km²"]],
    ],
)
def test_yearbook_pages_with_footers(tmp_path, titles):
    (series,) = read_record(
        write_text_file(tmp_path, build_yearbook_page(1959, titles(1959)) + build_yearbook_page(1960, titles(1960)))
    ).series
    assert (series.name, series.unit) == ("华县站", "m³/s")
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))


def test_year_in_sheet_name_overrides_title(tmp_path):
    path = write_workbook(
        tmp_path, {str(year): build_yearbook_page(year, [["1959年逐日平均流量表"]]) for year in (1959, 1960)}
    )
    assert_series_equal(*read_record(path).series, MONTHLY_MEANS, (1959, 1))


def test_year_separator_rows_under_one_header(tmp_path):
    rows = [
        ["日", *CHINESE_MONTH_NAMES],
        *(row for year in (1959, 1960) for row in [[f"{year}年"], *build_yearbook_page(year, [])[1:32]]),
    ]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, MONTHLY_MEANS, (1959, 1))


def test_daily_grid_for_one_water_year(tmp_path):
    months = DAILY_MONTHS[9:21]
    rows = [["Discharge, October 1959 to September 1960"], ["Day", *(MONTH_NAMES[m - 1] for y, m in months)]]
    rows += [[day, *(get_daily_flow(y, m, day) for y, m in months)] for day in range(1, 32)]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, MONTHLY_MEANS[9:21], (1959, 10))


@pytest.mark.parametrize("label", ["{0}.10-{1}.9", "{0}年—{1}年", "{2}/{3}"])
def test_water_year_labels(tmp_path, label):
    rows = [[label.format(year, year + 1, year - 1900, year - 1899), *flows] for year, *flows in GRID_ROWS]
    path = write_text_file(tmp_path, [["Year", *MONTH_NAMES[9:], *MONTH_NAMES[:9]], *rows])
    assert_series_equal(*read_record(path).series, start=(1958, 10))


@pytest.mark.parametrize("header", [[*range(5, 10), "合计"], [*MONTH_NAMES[4:9], "Other"]])
def test_grid_with_flood_season_months_only(tmp_path, header):
    (series,) = read_record(
        write_text_file(tmp_path, [["Year", *header], *([r[0], *r[5:10], 99] for r in GRID_ROWS)])
    ).series
    assert series.values[~np.isnan(series.values)].tolist() == [flow for y, m, flow in MONTHLY_ROWS if 5 <= m <= 9]
    assert series.start == to_month(1958, 5)


@pytest.mark.parametrize(("title", "unit"), [(["集水面积：1234km²", "单位：m³/s"], "m³/s"), (["历年流量表"], "")])
def test_annual_volume_unit_not_applied_to_months(tmp_path, title, unit):
    rows = [title, ["年份", *CHINESE_MONTH_NAMES, "年径流量(亿m³)"], *([*row, 3.3] for row in GRID_ROWS)]
    assert read_record(write_text_file(tmp_path, rows)).series[0].unit == unit


def test_month_names_override_numbering_row(tmp_path):
    rows = [["", *range(1, 13)], ["Water Year", *MONTH_NAMES[9:], *MONTH_NAMES[:9]], *GRID_ROWS]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, start=(1957, 10))


@pytest.mark.parametrize(("negatives", "gap_count"), [([-28.29] * 3, 3), ([-28.29, -3.1, -7.4], 0), ([-0.1] * 3, 0)])
def test_repeated_negative_value_is_sentinel(tmp_path, negatives, gap_count):
    rows = zip((date for date, flow in ISO_ROWS), FLOWS[:9] + negatives + FLOWS[12:], strict=True)
    assert np.isnan(read_record(write_text_file(tmp_path, list(rows))).series[0].values).sum() == gap_count


def test_two_digit_years_converted_to_days_by_excel(tmp_path):
    dates = [dt.date(y + 41, m, 1) if y < 1960 else dt.date(2024, m, y - 1959) for y, m, flow in MONTHLY_ROWS]
    path = write_workbook(tmp_path, [["Month", "Flow"], *zip(dates, FLOWS, strict=True)])
    assert_series_equal(*read_record(path).series, start=(1999, 1))


@pytest.mark.parametrize(
    ("rows", "stations"),
    [
        ([["时间", "径流", "NDVI"], *([*row, 0.5] for row in ISO_ROWS)], ["径流"]),
        ([["时间", "华县", "平均流量"], *([*row, row[1]] for row in ISO_ROWS)], ["华县", "平均流量"]),
        ([["year", "month", 2001, 2002], *([*row, row[2]] for row in MONTHLY_ROWS)], ["2001", "2002"]),
        ([["date", *range(1, 37)], *([date, *[flow] * 36] for date, flow in ISO_ROWS)], list(map(str, range(1, 37)))),
        ([["date", "M2", "M3"], *([*row, row[1]] for row in ISO_ROWS)], ["M2", "M3"]),
        (
            [["PointID", "Year", *MONTH_NAMES], *([point, *row] for point in (701, 702) for row in GRID_ROWS)],
            ["701", "702"],
        ),
        ([["Nivel", "date", "flow"], *([n, *row] for n in (1, 2) for row in ISO_ROWS)], ["Nivel 1", "Nivel 2"]),
        ([["date", "Qobs", "Qsim"], *([*row, row[1]] for row in ISO_ROWS)], ["Qobs", "Qsim"]),
        (format_csv([["Mill", "Ford"], *([*row, row[1]] for row in ISO_ROWS)], "\t"), ["Mill", "Ford"]),
        ("# date precip flow\n" + format_csv([[date, 0.5, flow] for date, flow in ISO_ROWS], " "), ["flow"]),
        (append_side_table([["date", "Mill"], *ISO_ROWS], [["Year", *MONTH_NAMES], *GRID_ROWS]), ["Mill", "record"]),
    ],
)
def test_station_columns_detected(tmp_path, rows, stations):
    record = read_record(write_text_file(tmp_path, rows))
    assert [station.name for station in record.stations] == stations
    for station in record.stations:
        assert_series_equal(station)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_html_saved_as_xls(tmp_path, encoding):
    header = "<tr><th rowspan=2>年份<th colspan=12>月平均流量(m<sup>3</sup>/s)</tr>" + format_html_rows(
        [CHINESE_MONTH_NAMES]
    )
    text = (
        f"<html><style>td {{}}</style><h1>渭河 华县站</h1><TABLE>{header}{format_html_rows(GRID_ROWS)}</TABLE></html>"
    )
    (series,) = read_record(write_text_file(tmp_path, text, encoding, "export.xls")).series
    assert (series.name, series.unit) == ("华县站", "m³/s")
    assert_series_equal(series)


@pytest.mark.parametrize("prefix", ["<![odd[ ]]>", f"<!--{'x' * 600_000}-->"], ids=["declaration", "long comment"])
def test_html_table_after_ignored_markup(tmp_path, prefix):
    assert_series_equal(
        *read_record(write_text_file(tmp_path, f"{prefix}<table>{format_html_rows(ISO_ROWS)}</table>")).series
    )


def test_xml_spreadsheet(tmp_path):
    rows = "".join(
        f'<Row><Cell><Data><![CDATA[{date}]]></Data></Cell><Cell ss:Index="3"><Data>{flow}</Data></Cell></Row>'
        for date, flow in ISO_ROWS
    )
    sheets = "".join(f'<Worksheet ss:Name="{name}"><Table>{rows}</Table></Worksheet>' for name in ("Mill", "Ford"))
    path = write_text_file(tmp_path, f'<?xml version="1.0"?><Workbook>{sheets}</Workbook>', name="export.xls")
    assert [series.name for series in read_record(path).series] == ["Mill", "Ford"]
    assert_series_equal(*read_record(path, ReadOptions(sheet="ford")).series)


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ([["Year", *MONTH_NAMES], GRID_ROWS[0], [2059, *GRID_ROWS[1][1:]], *GRID_ROWS[2:]], "B3: The date 2059-01-01"),
        ([["Year", "Month", *range(1, 17), *range(18, 32)], *(r[:18] + r[19:] for r in DAY_GRID_ROWS)], "30 of them"),
        (
            format_csv([["Year", *MONTH_NAMES], GRID_ROWS[0][:4], *GRID_ROWS[1:]], " "),
            "B2: This row has too few values",
        ),
        ([["站名", *(date.replace("59-03", "59-O3") for date, flow in ISO_ROWS)], ["Mill", *FLOWS]], "P2"),
        ("<table>" + format_html_rows(ISO_ROWS), "truncated"),
        ("<![odd[ ]]><table></table>", "empty|no table"),
        ("<table><tr><td colspan=999999999></table>", "the limits are"),
    ],
)
def test_malformed_tables_rejected(tmp_path, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_record(write_text_file(tmp_path, content))


def test_volume_unit_override_sums_source_steps(tmp_path):
    dekads = [
        ["年", "月", "旬", "Mill"],
        *([y, m, dekad, flow] for y, m, flow in MONTHLY_ROWS for dekad in DEKAD_NAMES),
    ]
    assert_series_equal(
        *read_station_data(write_text_file(tmp_path, dekads)).with_unit("Mill", "10⁴ m³").record.series, scale=3
    )
    hours = [["time", "Mill"], *([f"{day} {hour}:00", flow] for day, flow in DAILY_FLOWS.items() for hour in (10, 22))]
    data = read_station_data(write_text_file(tmp_path, hours)).with_unit("Mill", "ML")
    totals = [
        2 * mean * calendar.monthrange(*month)[1] for mean, month in zip(MONTHLY_MEANS, DAILY_MONTHS, strict=True)
    ]
    assert_series_equal(*data.record.series, totals, (1959, 1))
    assert_series_equal(*data.with_unit("Mill", "m³/s").record.series, MONTHLY_MEANS, (1959, 1))
