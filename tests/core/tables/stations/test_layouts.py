"""Layout detection: the same synthetic series in many table layouts."""

import calendar
import datetime as dt

import numpy as np
import pytest

from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.stations.selection import select_stations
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
    MONTHS,
    assert_series_equal,
    get_daily_flow,
    write_text_file,
    write_workbook,
)

WATER_YEAR_MONTH_NAMES = MONTH_NAMES[9:] + MONTH_NAMES[:9]
WATER_YEARS = {1958 + i: ([""] * 3 + FLOWS + [""] * 9)[12 * i : 12 * i + 12] for i in range(5)}  # keyed by end year


def iter_rows_with_annual_means():
    for year, flows in FLOWS_BY_YEAR.items():
        yield from ([year if m == 1 else "", m, flow] for m, flow in enumerate(flows, 1))
        yield ["", "年平均", 9.9]


MONTHLY_LAYOUTS = {
    "no header": ISO_ROWS,
    "values before dates": [["flow", "date"], *([flow, date] for date, flow in ISO_ROWS)],
    "newest first": [["date", "flow"], *ISO_ROWS[::-1]],
    "sorted by flow": [["date", "flow"], *sorted(ISO_ROWS, key=lambda row: row[1])],
    "row numbers": [["", "date", "flow"], *([i, *row] for i, row in enumerate(ISO_ROWS))],
    "row numbers, no header": [[i, *row] for i, row in enumerate(ISO_ROWS, 1)],
    "row numbers with an ID header": [["ID", "date", "flow"], *([i, *row] for i, row in enumerate(ISO_ROWS, 1))],
    "offset from A1": [[], [], ["", "", "date", "flow"], *(["", "", *row] for row in ISO_ROWS)],
    "titles, units, blanks, totals": [
        ["Mill Creek, 1958-1961"],
        ["2024-03-05"],
        [],
        ["date", "flow"],
        ["", "m3/s"],
        [],
        *ISO_ROWS[:20],
        [],
        *ISO_ROWS[20:],
        ["Mean", 9.9],
        ["", 476],
        ["Source: the yearbook"],
    ],
    "date and number in the preamble": [["2024-03-05", 2], ["date", "flow"], *ISO_ROWS],
    "more notes than rows": [["date", "flow"], *ISO_ROWS, *([f"Note {n}: synthetic"] for n in range(200))],
    "header on every page": [["date", "flow"], *ISO_ROWS[:24], [], ["date", "flow"], *ISO_ROWS[24:]],
    "commented header": [["# synthetic"], ["#date", "flow"], *ISO_ROWS],
    "period start and end": [
        ["start date", "end date", "flow"],
        *([dt.date(y, m, 1), dt.date(y, m, calendar.monthrange(y, m)[1]), flow] for y, m, flow in MONTHLY_ROWS),
    ],
    "date and date parts": [
        ["year", "month", "date", "days", "flow"],
        *([y, m, dt.date(y, m, 1), 30, f] for y, m, f in MONTHLY_ROWS),
    ],
    "year and month": [["Year", "Month", "Q"], *MONTHLY_ROWS],
    "month and year": [["Month", "Year", "Q"], *([MONTH_NAMES[m - 1], y, f] for y, m, f in MONTHLY_ROWS)],
    "year and month, no header": MONTHLY_ROWS,
    "sorted by month, then year": [["Year", "Month", "Q"], *sorted(MONTHLY_ROWS, key=lambda row: row[1])],
    "year written once, with yearly means": [["年", "月", "流量"], *iter_rows_with_annual_means()],
    "year written with January": [["时间", "流量"], *([f"{y}年" * (m == 1) + f"{m}月", f] for y, m, f in MONTHLY_ROWS)],
    "year in a separator row": [
        ["月份", "流量"],
        *(
            row
            for year, flows in FLOWS_BY_YEAR.items()
            for row in ([f"{year}年"], *zip(CHINESE_MONTH_NAMES, flows, strict=True))
        ),
    ],
    "two columns of one table side by side": [
        ["date", "flow", "", "date", "flow"],
        *([*a, "", *b] for a, b in zip(ISO_ROWS[:24], ISO_ROWS[24:], strict=True)),
    ],
    "flags and notes": [["date", "flow", "flow_cd", "Quality", "备注"], *([*row, "A", 10, "估计"] for row in ISO_ROWS)],
    "water year and month": [["Water Year", "Month", "Flow"], *([y + (m > 9), m, f] for y, m, f in MONTHLY_ROWS)],
    "grid": [["Year", *MONTH_NAMES, "Annual"], *([*row, 9.9] for row in GRID_ROWS), ["Mean", *FLOWS[:13]]],
    "grid, numbered months": [["年份", *range(1, 13), "年平均"], *([*row, 9.9] for row in GRID_ROWS)],
    "grid, Chinese months": [
        ["甲站逐月流量"],
        ["年\\月", *CHINESE_MONTH_NAMES, "汛期"],
        *([f"{y}年", *f, 1] for y, f in FLOWS_BY_YEAR.items()),
    ],
    "grid, initials": [["Y", *"JFMAMJJASOND"], *GRID_ROWS],
    "grid, months embedded in headers": [["year", *(f"Q_{name}" for name in MONTH_NAMES)], *GRID_ROWS],
    "grid, months as dates": [["year", *(dt.date(2000, m, 1) for m in range(1, 13))], *GRID_ROWS],
    "grid, two header rows": [["年份", "月平均流量"], ["", *range(1, 13)], *GRID_ROWS],
    "grid, two-digit years": [["Yr", *MONTH_NAMES], *([year % 100, *flows] for year, flows in FLOWS_BY_YEAR.items())],
    "grid, dekads": [
        ["年份", *(cell for name in CHINESE_MONTH_NAMES for cell in (name, "", "", ""))],
        ["", *["上旬", "中旬", "下旬", "月平均"] * 12],
        *(
            [year, *(cell for flow in flows for cell in (flow, flow, flow, 9.9))]
            for year, flows in FLOWS_BY_YEAR.items()
        ),
    ],
    "grid, right to left": [["Annual", *MONTH_NAMES[::-1], "Year"], *([9.9, *row[::-1]] for row in GRID_ROWS)],
    "grid, no header": GRID_ROWS,
    "grid, newest first, numbered": [
        ["No", "Year", *MONTH_NAMES],
        *([i, *row] for i, row in enumerate(GRID_ROWS[::-1], 1)),
    ],
    "grid, interleaved flags": [
        ["Year", *(c for n in MONTH_NAMES for c in (n, "SYM"))],
        *([y, *(c for v in f for c in (v, "B"))] for y, f in FLOWS_BY_YEAR.items()),
    ],
    "grid, continued": [
        ["Mill Creek"],
        ["Year", *MONTH_NAMES],
        *GRID_ROWS[:2],
        [],
        ["Mill Creek (continued)"],
        ["Year", *MONTH_NAMES],
        *GRID_ROWS[2:],
    ],
    "grid, alphabetical months": [
        ["Year", *sorted(MONTH_NAMES)],
        *([y, *(f[MONTH_NAMES.index(n)] for n in sorted(MONTH_NAMES))] for y, f in FLOWS_BY_YEAR.items()),
    ],
    "transposed grid": [
        ["Month", *FLOWS_BY_YEAR, "Mean"],
        *([n, *FLOWS[i::12], 9.9] for i, n in enumerate(MONTH_NAMES)),
        ["Total", 1, 2, 3, 4],
    ],
    "transposed grid, publication year in title": [
        ["1999"],
        ["", *(f"{y}年" for y in FLOWS_BY_YEAR)],
        *([n, *FLOWS[i::12]] for i, n in enumerate(MONTH_NAMES)),
    ],
    "transposed grid, numbered months": [
        ["", *(f"{y}年" for y in FLOWS_BY_YEAR)],
        *([i + 1, *FLOWS[i::12]] for i in range(12)),
    ],
    "water years": [["Water year", *WATER_YEAR_MONTH_NAMES], *([y, *f] for y, f in WATER_YEARS.items())],
    "water years as spans": [
        ["Year", *WATER_YEAR_MONTH_NAMES],
        *([f"{y - 1}/{y % 100}", *f] for y, f in WATER_YEARS.items()),
    ],
    "water years from and to": [
        ["from", "to", *WATER_YEAR_MONTH_NAMES],
        *([y - 1, y, *f] for y, f in WATER_YEARS.items()),
    ],
    "water years, transposed": [
        ["", *(f"{y - 1}-{y}" for y in WATER_YEARS)],
        *([n, *(f[i] for f in WATER_YEARS.values())] for i, n in enumerate(WATER_YEAR_MONTH_NAMES)),
    ],
    "dates as columns": [["station", *(date for date, flow in ISO_ROWS)], ["Mill", *FLOWS]],
    "years and months as columns": [
        ["", *(y if m == 1 else "" for y, m in MONTHS)],
        ["station", *MONTH_NAMES * 4],
        ["Mill", *FLOWS],
    ],
}


def iter_yearbook_rows(year):
    yield [f"{year}年 甲河 乙站 逐日平均流量表"]
    yield ["集水面积 1876 km²", "", "流量 m³/s"]
    yield ["日\\月", *CHINESE_MONTH_NAMES]
    for day in range(1, 32):
        yield [day, *(get_daily_flow(year, month, day) for month in range(1, 13))]
        if day in (10, 20):
            yield []
    yield from (
        ["平均", *FLOWS[:12]],
        ["最大", *FLOWS[:12]],
        ["日期", *range(3, 15)],
        ["年统计", "最大流量 99.1", "7月3日"],
    )
    yield ["附注：资料已整编"]


DAILY_LAYOUTS = {
    "dates": [["date", "flow"], *DAILY_FLOWS.items()],
    "year, month, day": [["年", "月", "日", "流量"], *([d.year, d.month, d.day, f] for d, f in DAILY_FLOWS.items())],
    "year, month, day, no header": [[d.year, d.month, d.day, f] for d, f in DAILY_FLOWS.items()],
    "day, month, year": [["Day", "Month", "Year", "Q"], *([d.day, d.month, d.year, f] for d, f in DAILY_FLOWS.items())],
    "year and month written once": [
        ["年", "月", "日", "流量"],
        *(
            [d.year if (d.month, d.day) == (1, 1) else "", d.month if d.day == 1 else "", d.day, f]
            for d, f in DAILY_FLOWS.items()
        ),
    ],
    "year-month and day": [["年月", "日", "流量"], *([f"{d:%Y-%m}", d.day, f] for d, f in DAILY_FLOWS.items())],
    "day of the year": [["Year", "DOY", "Q"], *([d.year, d.timetuple().tm_yday, f] for d, f in DAILY_FLOWS.items())],
    "year and month-day": [
        ["年份", "日期", "Q"],
        *([d.year, f"{d.month}月{d.day}日", f] for d, f in DAILY_FLOWS.items()),
    ],
    "six-hourly": [
        ["time", "flow"],
        *(
            [f"{d} {h:02d}:00", f + delta]
            for d, f in DAILY_FLOWS.items()
            for h, delta in ((0, 1), (6, -1), (12, 2), (18, -2))
        ),
    ],
    "separate time column": [
        ["date", "time", "flow"],
        *([d, t, f + delta] for d, f in DAILY_FLOWS.items() for t, delta in (("12:00", 1), ("24:00", -1))),
    ],
    "yearbook pages": [*iter_yearbook_rows(1959), [], *iter_yearbook_rows(1960)],
    "year and day as rows, months as columns": [
        ["YEAR", "DD", *MONTH_NAMES],
        *([y, d, *(get_daily_flow(y, m, d) for m in range(1, 13))] for y in (1959, 1960) for d in range(1, 32)),
    ],
    "days as columns": [
        ["Year", "Month", *range(1, 32), "Mean"],
        *([y, m, *(get_daily_flow(y, m, d, -999) for d in range(1, 32)), 5] for y, m in DAILY_MONTHS),
    ],
    "days as rows, years as columns": [
        ["月", "日", 1959, 1960],
        *([d.month, d.day, get_daily_flow(1959, d.month, d.day), f] for d, f in list(DAILY_FLOWS.items())[365:]),
    ],
    "days as rows, months as columns": [
        ["Day", *(f"{y}-{m:02d}" for y, m in DAILY_MONTHS)],
        *([d, *(get_daily_flow(y, m, d) for y, m in DAILY_MONTHS)] for d in range(1, 32)),
    ],
}


@pytest.mark.parametrize("write_file", [write_text_file, write_workbook])
@pytest.mark.parametrize("layout", MONTHLY_LAYOUTS)
def test_monthly_layouts(tmp_path, write_file, layout):
    (series,) = read_record(write_file(tmp_path, MONTHLY_LAYOUTS[layout])).series
    assert_series_equal(series)
    assert (series.kind, series.daily is None) == ("flow", "dekads" not in layout)


@pytest.mark.parametrize("write_file", [write_text_file, write_workbook])
@pytest.mark.parametrize("layout", DAILY_LAYOUTS)
def test_daily_layouts(tmp_path, write_file, layout):
    (series,) = read_record(write_file(tmp_path, DAILY_LAYOUTS[layout])).series
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))
    np.testing.assert_allclose(series.daily.values, list(DAILY_FLOWS.values()))
    assert np.datetime64(series.daily.first_day, "D") == np.datetime64("1959-01-01")


DOUBLED_ROWS = [[date, 2 * flow] for date, flow in ISO_ROWS]
DOUBLED_GRID = [[year, *(2 * flow for flow in flows)] for year, flows in FLOWS_BY_YEAR.items()]
TWO_STATION_LAYOUTS = {
    "side by side": [["date", "Mill", "Ford"], *([d, f, 2 * f] for d, f in ISO_ROWS)],
    "with a total": [["date", "Mill", "Ford", "Total"], *([d, f, 2 * f, 3 * f] for d, f in ISO_ROWS)],
    "station column": [
        ["site", "date", "flow"],
        *(["Mill", *r] for r in ISO_ROWS),
        *(["Ford", *r] for r in DOUBLED_ROWS),
    ],
    "interleaved, unrecognized key header": [
        ["date", "where", "value"],
        *(r for d, f in ISO_ROWS for r in ([d, "Mill", f], [d, "Ford", 2 * f])),
    ],
    "station written once": [
        ["站名", "年月", "流量"],
        *(
            [name * (i == 0), *r]
            for name, rows in (("Mill", ISO_ROWS), ("Ford", DOUBLED_ROWS))
            for i, r in enumerate(rows)
        ),
    ],
    "station names above variables": [
        ["", "Mill", "", "Ford", ""],
        ["date", "flow", "flag", "flow", "flag"],
        *([d, f, 1, 2 * f, 1] for d, f in ISO_ROWS),
    ],
    "names over units and areas": [
        ["date", "Mill", "Ford"],
        ["unit", "cfs", "cfs"],
        ["area", 12, 30],
        *([d, f, 2 * f] for d, f in ISO_ROWS),
    ],
    "separate date columns": [
        ["date", "Mill", "", "date", "Ford"],
        *([*a, "", *b] for a, b in zip(ISO_ROWS, DOUBLED_ROWS[::-1], strict=True)),
    ],
    "separate date columns, unrecognized headers": [
        ["when", "Mill", "measured on", "Ford"],
        *([*a, *b] for a, b in zip(ISO_ROWS, DOUBLED_ROWS[::-1], strict=True)),
    ],
    "separate date columns below station names": [
        ["Mill", "", "Ford", ""],
        ["date", "flow", "date", "flow"],
        *([*a, *b] for a, b in zip(ISO_ROWS, DOUBLED_ROWS, strict=True)),
    ],
    "stacked": [["Station: Mill"], ["date", "flow"], *ISO_ROWS, [], ["Station: Ford"], ["date", "flow"], *DOUBLED_ROWS],
    "stacked grids": [
        ["Mill"],
        ["Year", *MONTH_NAMES],
        *GRID_ROWS,
        ["Mean", *FLOWS[:12]],
        [],
        ["Ford"],
        ["Year", *MONTH_NAMES],
        *DOUBLED_GRID,
    ],
    "grid with a station column": [
        ["Station", "Year", *MONTH_NAMES],
        *(["Mill", *r] for r in GRID_ROWS),
        *(["Ford", *r] for r in DOUBLED_GRID),
    ],
    "grids with separate year columns": [
        ["Mill", *[""] * 12, "Ford"],
        ["Year", *MONTH_NAMES] * 2,
        *(a + b for a, b in zip(GRID_ROWS, DOUBLED_GRID[::-1], strict=True)),
    ],
    "grids side by side": [
        ["", "Mill", *[""] * 11, "Ford"],
        ["Year", *MONTH_NAMES * 2],
        *(a + b[1:] for a, b in zip(GRID_ROWS, DOUBLED_GRID, strict=True)),
    ],
    "dates as columns": [
        ["name", "area", *(d for d, f in ISO_ROWS)],
        ["Mill", 12, *FLOWS],
        ["Ford", 30, *(f for d, f in DOUBLED_ROWS)],
        ["Total", 42, *FLOWS],
    ],
}


def assert_two_stations(record):
    assert [series.name for series in record.series] == ["Mill", "Ford"]
    assert_series_equal(record["Mill"])
    assert_series_equal(record["Ford"], scale=2)


@pytest.mark.parametrize("write_file", [write_text_file, write_workbook])
@pytest.mark.parametrize("layout", TWO_STATION_LAYOUTS)
def test_two_station_layouts(tmp_path, write_file, layout):
    assert_two_stations(read_record(write_file(tmp_path, TWO_STATION_LAYOUTS[layout])))


def test_one_sheet_per_station_with_unrelated_sheets(tmp_path):
    sheets = {
        "old": DOUBLED_ROWS,
        "Notes": [["Synthetic"]],
        "Mill": [["date", "flow"], *ISO_ROWS],
        "Ford": [["Year", *MONTH_NAMES], *DOUBLED_GRID],
        "Rating": [["stage", "flow"], *([i / 10, i**2] for i in range(30))],
        "Normals": [["month", "flow"], *enumerate(FLOWS[:12], 1)],
        "Annual": [["year", "flow"], *([y, 3.3] for y in range(1950, 1990))],
        "Empty": [],
    }
    path = write_workbook(tmp_path, sheets, hidden=["old"])
    assert_two_stations(read_record(path))
    assert_series_equal(*read_record(path, ReadOptions(sheet="old")).series, scale=2)


def test_sparse_last_row_not_read_as_next_title(tmp_path):
    rows = [
        ["Mill"],
        ["Month", 1958, 1959],
        ["Jan", 1, 2],
        ["Feb", 3, ""],
        ["Ford"],
        ["Month", 1958, 1959],
        ["Jan", 4, 5],
        ["Feb", 6, 7],
    ]
    assert read_record(write_text_file(tmp_path, rows))["Mill"].values[1] == 3


def test_yearly_sheets_concatenated(tmp_path):
    sheets = {
        f"{y}年": [["站名", *CHINESE_MONTH_NAMES], ["Mill", *f], ["Ford", *(2 * v for v in f)]]
        for y, f in FLOWS_BY_YEAR.items()
    }
    assert_two_stations(read_record(write_workbook(tmp_path, sheets)))
    (series,) = read_record(
        write_workbook(tmp_path, {str(y): list(iter_yearbook_rows(y)) for y in (1959, 1960)})
    ).series
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))
    assert (series.name, series.unit) == ("乙站", "m³/s")


def test_merged_headers_qualify_variable_names(tmp_path):
    rows = [
        ["日期", "甲站", "", "乙站", ""],
        ["", "流量(m³/s)", "降水量(mm)", "流量(m³/s)", "水位(m)"],
        *([d, f, 5, 2 * f, 7] for d, f in ISO_ROWS),
    ]
    record = read_record(write_workbook(tmp_path, rows, merged=["A1:A2", "B1:C1", "D1:E1"]))
    assert [(s.name, s.kind, s.unit) for s in record.series] == [
        ("甲站", "flow", "m³/s"),
        ("乙站", "flow", "m³/s"),
        ("甲站 降水量", "precipitation", "mm"),
        ("乙站 水位", "other", "m"),
    ]
    assert_series_equal(record["乙站"], scale=2)


def test_kind_inferred_from_header_ignoring_place_names(tmp_path):
    kinds = {
        "Snow Creek": "flow",
        "Rainy River": "flow",
        "Temple": "flow",
        "Station 7": "flow",
        "雪山站": "flow",
        "snowmelt runoff": "flow",
        "Rainfall": "precipitation",
        "降水量": "precipitation",
        "prcp_mm": "precipitation",
        "Tmax": "temperature",
        "气温": "temperature",
        "air (°C)": "temperature",
        "SWE": "snow",
        "Nino3.4": "other",
    }
    record = read_record(write_text_file(tmp_path, [["date", *kinds], *([d, *[f] * len(kinds)] for d, f in ISO_ROWS)]))
    assert {header: select_stations(record, [header])[0].kind for header in kinds} == kinds


@pytest.mark.parametrize(
    "rows",
    [
        [["date", "Max", "Mean"], *([date, 99, flow] for date, flow in ISO_ROWS)],
        [
            ["Year", "", *MONTH_NAMES],
            *(row for y, f in FLOWS_BY_YEAR.items() for row in ([y, "Max", *[99] * 12], ["", "Mean", *f])),
        ],
        [
            ["Year", *(cell for name in MONTH_NAMES for cell in (name, ""))],
            ["", *["Max", "Mean"] * 12],
            *([year, *(cell for flow in flows for cell in (99, flow))] for year, flows in FLOWS_BY_YEAR.items()),
        ],
    ],
    ids=["in columns", "in rows", "under each month"],
)
def test_maxima_next_to_mean_are_not_stations(tmp_path, rows):
    (station,) = read_record(write_text_file(tmp_path, rows)).stations
    assert_series_equal(station)


def test_names_with_spaces_in_aligned_text(tmp_path):
    text = "Date  Mill Creek  Bay Area\n" + "".join(f"{date}  {flow}  {flow}\n" for date, flow in ISO_ROWS)
    assert [series.name for series in read_record(write_text_file(tmp_path, text)).series] == ["Mill Creek", "Bay Area"]


def test_31_numbered_stations_are_not_days(tmp_path):
    rows = [["date", *(f"Q{n}" for n in range(1, 32))], *([d, *[f] * 31] for d, f in ISO_ROWS)]
    assert len(read_record(write_text_file(tmp_path, rows)).stations) == 31


def test_station_numbers_as_headers(tmp_path):
    record = read_record(write_text_file(tmp_path, [["date", "01434000", "1958"], *([d, f, f] for d, f in ISO_ROWS)]))
    assert [series.name for series in record.series] == ["01434000", "1958"]


def test_flows_in_year_range_not_read_as_years(tmp_path):
    flows = [1950 + index % 7 for index in range(48)]
    rows = [["flow", "year", "month"], *([flow, y, m] for flow, (y, m) in zip(flows, MONTHS, strict=True))]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, flows)


def test_fixed_width_short_row_keeps_column_alignment(tmp_path):
    rows = [["Year", *MONTH_NAMES], [1958, *[""] * 3, *FLOWS[3:12]], *GRID_ROWS[1:]]
    text = "\n".join("".join(f"{cell:>8}" for cell in row) for row in rows)
    assert_series_equal(*read_record(write_text_file(tmp_path, text)).series, FLOWS[3:], (1958, 4))


def test_dekad_means_weighted_by_day_count(tmp_path):
    dekads = (("上旬", 1), ("中旬", 1), ("下旬", 4))
    rows = [["年", "月", "旬", "流量"], *([y, m, *dekad] for y, m in MONTHS for dekad in dekads)]
    lengths = np.array([calendar.monthrange(*month)[1] for month in MONTHS])
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, (20 + 4 * (lengths - 20)) / lengths)


def test_daily_record_with_leading_monthly_values(tmp_path):
    rows = [["date", "flow"], *([dt.date(y, m, 1), f] for y, m, f in MONTHLY_ROWS[:12]), *DAILY_FLOWS.items()]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, FLOWS[:12] + MONTHLY_MEANS)


def test_single_day_in_daily_table_not_read_as_month(tmp_path):
    rows = [["site", "date", "flow"], *(["Mill", *row] for row in DAILY_FLOWS.items()), ["Ford", "1959-01-01", 3]]
    assert [series.name for series in read_record(write_text_file(tmp_path, rows)).series] == ["Mill"]


def test_explicit_options_override_detection(tmp_path):
    path = write_text_file(tmp_path, [["x", "a", "b", "c", "code"], *([7, m, y, 1.5, f] for y, m, f in MONTHLY_ROWS)])
    options = ReadOptions(header_row=1, date_columns=("C", "B"), value_columns=("E",))
    assert_series_equal(*read_record(path, options).series)
    undated_path = write_text_file(tmp_path, [["flow"], *([flow] for flow in FLOWS)])
    assert_series_equal(*read_record(undated_path, ReadOptions(start="1958-01")).series)
