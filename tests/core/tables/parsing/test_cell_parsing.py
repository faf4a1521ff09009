"""Parsing of dates, numbers, units and encodings in their common variants."""

import calendar
import datetime as dt

import numpy as np
import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.parsing.numbers import mask_sentinels, parse_numbers, parse_user_number
from hydrogui.core.tables.parsing.timestamps import parse_dates, parse_times_of_day
from hydrogui.core.tables.parsing.unit_names import split_unit
from hydrogui.core.timeseries.units import COMMON_UNITS
from tests.core.tables.synthetic_records import (
    CHINESE_MONTH_NAMES,
    DAILY_FLOWS,
    FLOWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    format_csv,
    write_text_file,
    write_workbook,
)

NAN = np.nan
MONTH_FORMATS = {
    "1958年1月": lambda y, m: f"{y}年{m}月",
    "一九五八年一月": lambda y, m: (
        str(y).translate(str.maketrans("0123456789", "〇一二三四五六七八九")) + "年" + CHINESE_MONTH_NAMES[m - 1]
    ),
    "１９５８／１": lambda y, m: f"{y}/{m}".translate({code: code + 0xFEE0 for code in range(47, 58)}),
    "195801": lambda y, m: 100 * y + m,
    "19580101": lambda y, m: 10_000 * y + 100 * m + 1,
    "1958.01 as a number": lambda y, m: float(f"{y}.{m:02d}"),
    "1958.1 for January and October": lambda y, m: float(f"{y}.{m}"),
    "1958.1 as text": lambda y, m: f"{y}.{m}",
    "1958.042": lambda y, m: round(y + (m - 0.5) / 12, 3),
    "1958.0": lambda y, m: round(y + (m - 1) / 12, 4),
    "1958M01": lambda y, m: f"{y}M{m:02d}",
    "1/1958": lambda y, m: f"{m}/{y}",
    "01.1958": lambda y, m: f"{m:02d}.{y}",
    "01--1958": lambda y, m: f"{m:02d}--{y}",
    "Jan-58": lambda y, m: f"{MONTH_NAMES[m - 1]}-{y % 100}",
    "58-Jan": lambda y, m: f"{y % 100}-{MONTH_NAMES[m - 1]}",
    "January 1958": lambda y, m: f"{calendar.month_name[m]} {y}",
    "month end": lambda y, m: dt.date(y, m, calendar.monthrange(y, m)[1]),
    "mid-month": lambda y, m: f"{y}-{m:02d}-15T12:00:00Z",
    "1/2/1958": lambda y, m: f"1/{m}/{y}",
    "2/1/1958": lambda y, m: f"{m}/1/{y}",
    "2/1/58": lambda y, m: f"{m}/1/{y % 100}",
    "Excel serial date": lambda y, m: (dt.date(y, m, 1) - dt.date(1899, 12, 30)).days,
    "Unix time": lambda y, m: 86_400 * (dt.date(y, m, 1) - dt.date(1970, 1, 1)).days,
}


@pytest.mark.parametrize("save", [write_text_file, write_workbook])
@pytest.mark.parametrize("form", MONTH_FORMATS)
def test_month_formats(tmp_path, save, form):
    rows = [["when", "flow"], *([MONTH_FORMATS[form](y, m), flow] for y, m, flow in MONTHLY_ROWS)]
    assert_series_equal(*read_record(save(tmp_path, rows)).series)


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%y/%m/%d",
        "%d-%b-%y",
        "%b %d, %Y",
        "%A, %d %B %Y",
        "%Y年%m月%d日",
        "%Y%m%d",
        "%m/%d/%Y 12:00:00 AM",
        "%d%b%Y",
    ],
)
def test_day_formats(tmp_path, form):
    rows = [["date", "flow"], *([day.strftime(form), flow] for day, flow in DAILY_FLOWS.items())]
    assert_series_equal(*read_record(write_text_file(tmp_path, rows)).series, MONTHLY_MEANS, (1959, 1))


def test_text_dates_before_1900_among_date_cells(tmp_path):
    rows = [[f"{y - 60}-{m}-1" if y < 1960 else dt.date(y - 60, m, 1), flow] for y, m, flow in MONTHLY_ROWS]
    assert_series_equal(*read_record(write_workbook(tmp_path, [["date", "flow"], *rows])).series, start=(1898, 1))


def test_day_and_month_swapped_by_excel_are_restored(tmp_path):
    rows = [
        [dt.date(d.year, d.day, d.month) if d.day <= 12 else f"{d:%d/%m/%Y}", flow] for d, flow in DAILY_FLOWS.items()
    ]
    assert_series_equal(*read_record(write_workbook(tmp_path, rows)).series, MONTHLY_MEANS, (1959, 1))


def test_two_digit_years_span_more_than_a_century():
    cells = [f"{name}-{year % 100:02d}" for year in range(1905, 2021) for name in MONTH_NAMES]
    times = parse_dates(cells).times.astype("datetime64[M]")
    assert (times == np.arange("1905-01", "2021-01", dtype="datetime64[M]")).all()


def test_two_digit_years_restart_for_each_station():
    cells = [f"Jan-{year % 100:02d}" for year in range(1990, 2011)] * 2
    assert (parse_dates(cells).times.astype("datetime64[Y]").astype(int) + 1970).tolist() == [*range(1990, 2011)] * 2


def test_ambiguous_date_order_raises():
    cells = [f"01/{month:02d}/2020" for month in range(1, 13)]
    with pytest.raises(AmbiguousInputError, match=r"01/02/2020.*--date-order dmy"):
        parse_dates(cells)
    assert str(parse_dates(cells, "mdy").times[1]) == "2020-01-02T00:00:00"


def test_mixed_date_orders_are_rejected():
    with pytest.raises(InputError, match=r"13/01/2020.*01/14/2020"):
        parse_dates(["13/01/2020", "01/14/2020"])


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["07:00", "7:30 PM", "24:00", "12:00 AM"], [7, 19.5, 24, 0]),
        (["0700", "1930", "0"], [7, 19.5, 0]),
        ([0.25, 0.5], [6, 12]),
        ([dt.time(7), "8时"], [7, 8]),
    ],
)
def test_time_of_day_formats(cells, hours):
    assert (parse_times_of_day(cells) / 3600).tolist() == hours


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["8,17", "1.234,5", "1.234"], [8.17, 1234.5, 1234]),
        (["1,234.5", "1,234", "2 345", "1'234"], [1234.5, 1234, 2345, 1234]),
        (["1,234", "987"], [1234, 987]),
        (["1.234", "2.500", "12.125"], [1.234, 2.5, 12.125]),
        ([" ８．１７ ", "−3", "1.5E+3", ".5", "7."], [8.17, -3, 1500, 0.5, 7]),
        (["12.5e", "3*", "4 A", "<0.1", "5 m3/s"], [12.5, 3, 4, 0.1, 5]),
        (["河干", "断流", "Dry", 2], [0, 0, 0, 2]),
        (["", "-", "—", "缺测", "NA", "NULL", "#DIV/0!", "Ice", "inf", 1], [NAN] * 9 + [1]),
    ],
)
def test_number_formats(cells, values):
    numbers = parse_numbers(cells)
    np.testing.assert_array_equal(numbers.values, values)
    assert not len(numbers.malformed_indices)


@pytest.mark.parametrize("cell", ["1..2", "1O.5", "(12.3)", "1.2万", "3k", "12 or 13", dt.date(2020, 1, 2)])
def test_malformed_number_is_reported(cell):
    assert parse_numbers([1.5, cell, "2.5"]).malformed_indices.tolist() == [1]


@pytest.mark.parametrize("cells", [["1,234", "2,500"], ["1.234", "987", "640", "2.345", "3.456"]])
def test_ambiguous_decimal_mark_raises(cells):
    with pytest.raises(AmbiguousInputError, match="--decimal"):
        parse_numbers(cells, delimiter=";")


def test_decimal_mark_inferred_from_other_column(tmp_path):
    rows = [[f"{y}-{m:02d}", "1,234", str(flow).replace(".", ",")] for y, m, flow in MONTHLY_ROWS]
    assert_series_equal(read_record(write_text_file(tmp_path, format_csv(rows, ";"))).series[0], [1.234] * 48)


def test_sentinels_masked_unless_near_other_values():
    np.testing.assert_array_equal(mask_sentinels(np.array([5, -99, -999.9, 9999, 1e30])), [5, NAN, NAN, NAN, NAN])
    real = np.array([-120, -80, -99, -300, 9999, 8000.0])
    np.testing.assert_array_equal(mask_sentinels(real), real)


def test_minus_one_is_missing_for_flow_but_not_temperature(tmp_path):
    rows = [
        ["date", "flow", "temp"],
        *([f"{y}-{m:02d}", *[-1 if m == 2 else 777 if m == 3 else f] * 2] for y, m, f in MONTHLY_ROWS),
    ]
    flow, temperature = read_record(write_text_file(tmp_path, rows), ReadOptions(missing=(777,))).series
    assert np.isnan(flow.values).sum() == 8
    assert temperature.values[1] == -1


def test_parse_user_number():
    assert [parse_user_number(text) for text in ("12,5", "１２", " ", "河干")] == [12.5, 12, None, 0]
    for text in ("abc", "1,234", "inf"):
        with pytest.raises(InputError, match=text):
            parse_user_number(text)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        *((f"Mill ({unit})", "Mill", unit) for unit in COMMON_UNITS),
        ("Q [m^3 s-1]", "Q", "m³/s"),
        ("流量（立方米每秒）", "流量", "m³/s"),
        ("flow_cms", "flow", "m³/s"),
        ("discharge_m3s", "discharge", "m³/s"),
        ("Flow in cfs", "Flow", "ft³/s"),
        ("径流量/亿m3", "径流量", "10⁸ m³"),
        ("来水(万立方米)", "来水", "10⁴ m³"),
        ("Volume (million cubic metres)", "Volume", "10⁶ m³"),
        ("Inflow (1000 acre-feet)", "Inflow", "10³ acre-ft"),
        ("Flow (ML/day)", "Flow", "ML/d"),
        ("runoff (mm/month)", "runoff", "mm"),
        ("Gauge 01434000 m3/s", "Gauge 01434000", "m³/s"),
        ("Mill (upper)", "Mill (upper)", ""),
        ("yield (L/s/km2)", "yield (L/s/km2)", ""),
        ("MAF", "MAF", ""),
        ("Taf", "Taf", ""),
        ("Inflow TAF", "Inflow", "10³ acre-ft"),
        ("Mill (1000 GL)", "Mill", "10⁹ m³"),
        ("Mill (CFS-days)", "Mill", "ft³/s·d"),
        ("flow_cfs_days", "flow", "ft³/s·d"),
        ("Mill (second-foot days)", "Mill", "ft³/s·d"),
        ("径流量((m3/s)·d)", "径流量", "m³/s·d"),
        ("Mill (cfs) days 1-31", "Mill days 1-31", "ft³/s"),
        ("Mill (cfs)-daily", "Mill -daily", "ft³/s"),
        ("Mill (in/day)", "Mill", "in/d"),
        ("Mill (in/out)", "Mill (in/out)", ""),
        ("Mill_m3_a", "Mill a", "m³"),
    ],
)
def test_unit_split_from_header(header, name, unit):
    assert split_unit(header) == (name, unit)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " ", "，"])
def test_encodings_and_delimiters(tmp_path, encoding, delimiter):
    rows = [["日期", "华县流量(m3/s)"], *([f"{y}年{m}月", flow] for y, m, flow in MONTHLY_ROWS)]
    (series,) = read_record(write_text_file(tmp_path, format_csv(rows, delimiter), encoding)).series
    assert_series_equal(series)
    assert (series.name, series.unit) == ("华县流量", "m³/s")


@pytest.mark.parametrize("delimiter", [";", "\t", " "])
def test_cp1252_text_with_decimal_commas(tmp_path, delimiter):
    rows = [["Datum", "Abfluß"], *([f"01.{m:02d}.{y}", str(flow).replace(".", ",")] for y, m, flow in MONTHLY_ROWS)]
    assert_series_equal(read_record(write_text_file(tmp_path, format_csv(rows, delimiter), "cp1252"))["Abfluß"])


def test_single_chinese_word_is_decoded(tmp_path):
    path = write_text_file(
        tmp_path,
        [["date", "flow"], *([f"{y}-{m:02d}", "河干" if (y, m) == (1958, 1) else f] for y, m, f in MONTHLY_ROWS)],
        "gbk",
    )
    try:
        record = read_record(path)
    except AmbiguousInputError as error:
        record = read_record(path, ReadOptions(**{error.option: next(iter(error.choices))}))
    assert_series_equal(*record.series, [0, *FLOWS[1:]])


@pytest.mark.parametrize("header", [["Jahr", "Monat", "Tag"], ["年", "年积日"]])
def test_date_part_headers_apply_to_station_files_and_logs(tmp_path, header):
    parts = "%Y %m %d" if len(header) == 3 else "%Y %j"
    rows = ([*day.strftime(parts).split(), 8, flow] for day, flow in DAILY_FLOWS.items())
    path = write_text_file(tmp_path, [[*header, "Uhrzeit", "flow"], *rows])
    assert_series_equal(*read_record(path).series, MONTHLY_MEANS, (1959, 1))
    log = read_log([path], LogLayout(header[0], 86_400, ("flow",)))
    np.testing.assert_allclose(log["flow"], list(DAILY_FLOWS.values()))
