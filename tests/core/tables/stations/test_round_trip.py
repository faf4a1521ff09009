"""Property tests: a random series written in a random layout is read back unchanged."""

import calendar
import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.tables import read_record
from hydrogui.core.tables.cells import LazyColumn
from hydrogui.core.tables.formats import delimited
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.core.tables.stations.source_series import CellIndex
from tests.core.tables.synthetic_records import (
    CHINESE_MONTH_NAMES,
    DAILY_FLOWS,
    MONTH_NAMES,
    assert_series_equal,
    format_csv,
    write_text_file,
    write_workbook,
)

DATE_FORMATS = [
    "{y}-{m:02d}",
    "{y}/{m}/1",
    "{y}年{m}月",
    "{y}{m:02d}",
    "{y}.{m:02d}",
    "{name} {y}",
    "{last}/{m}/{y}",
    "{m}/{last}/{y}",
    "01.{m:02d}.{y}",
    "{y}-{m:02d}-{last} 00:00:00",
]
MISSING_MARKERS = ["", "-", "NA", "缺测", -999, -9999]
FUZZ_CELLS = [
    *("", "date", "Year", "Month", "Day", "site", "unit", "Jan", "Feb", "Mar", "1958", "1959", "1958-01", "1958-02"),
    *("1958-02-02", "1/2/58", "1", "2", "13", "4.5", "1,5", "-999", "12:00", "x", "平均", "1958/59"),
]


@st.composite
def generate_records(draw):
    """Draw (first year, first month, flows of shape (stations, months))."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    shape = (draw(st.integers(1, 3)), draw(st.integers(26, 70)))
    flows = np.round(rng.lognormal(draw(st.floats(-1, 13)), draw(st.floats(0.05, 1.5)), shape), draw(st.integers(0, 2)))
    flows[:, 1:-1][rng.random(shape)[:, 2:] < draw(st.sampled_from([0, 0.1, 0.4]))] = np.nan
    return draw(st.integers(1750, 2020)), draw(st.integers(1, 12)), flows


def build_rows(layout, stations, months, format_date, month_names):
    """Return the rows of `layout`. `stations` maps each name to its cells by (year, month)."""
    years = sorted({year for year, month in months})
    if layout == "side by side":
        return [
            ["date", *stations],
            *([format_date(*year_month), *(cells[year_month] for cells in stations.values())] for year_month in months),
        ]
    if layout == "year and month":
        return [
            ["年", "月", *stations],
            *([*year_month, *(cells[year_month] for cells in stations.values())] for year_month in months),
        ]
    if layout == "station column":
        return [
            ["site", "date", "value", "flag"],
            *(
                [name, format_date(*year_month), cells[year_month], "A"]
                for name, cells in stations.items()
                for year_month in months
            ),
        ]
    if layout == "grid":
        rows = (
            [name, y, *(cells.get((y, m), "") for m in range(1, 13))] for name, cells in stations.items() for y in years
        )
        return [["Station", "Year", *month_names], *rows]
    rows = []
    for name, cells in stations.items():
        rows += [[f"Station: {name}"], ["Month", *years]]
        rows += [[month_names[m - 1], *(cells.get((y, m), "") for y in years)] for m in range(1, 13)] + [[]]
    return rows


@settings(max_examples=250)
@given(generate_records(), st.data())
def test_monthly_round_trip(tmp_path_factory, record, data):
    def choose(*choices):
        return data.draw(st.sampled_from(choices))

    year, month, flows = record
    months = [(year + (month - 1 + step) // 12, (month - 1 + step) % 12 + 1) for step in range(flows.shape[1])]
    date_format, gap, delimiter = choose(*DATE_FORMATS), choose(*MISSING_MARKERS), choose(",", ";", "\t", None)
    format_number = choose(float, "{:.2f}".format, "{:,.2f}".format, lambda flow: f"{flow:.2f}".replace(".", ","))
    stations = {
        name: {
            year_month: gap if np.isnan(flow) else format_number(flow)
            for year_month, flow in zip(months, row, strict=True)
        }
        for name, row in zip(("Mill", "华县", "Ford 2"), flows, strict=False)
    }

    def format_date(y, m):
        return date_format.format(y=y, m=m, name=MONTH_NAMES[m - 1], last=calendar.monthrange(y, m)[1])

    layout = choose("side by side", "year and month", "station column", "grid", "transposed grid")
    rows = build_rows(
        layout, stations, months[:: choose(1, -1)], format_date, choose(MONTH_NAMES, CHINESE_MONTH_NAMES, range(1, 13))
    )
    margin = [""] * choose(0, 0, 2)
    rows = [*choose([], [["Monthly flows, m3/s"], []], [["# synthetic"]]), *rows, *choose([], [[], ["Source: none"]])]
    rows, directory = [[*margin, *row] for row in rows], tmp_path_factory.mktemp("round_trip")
    path = (
        write_text_file(directory, format_csv(rows, delimiter), choose("utf-8", "utf-8-sig", "utf-16"))
        if delimiter
        else write_workbook(directory, rows)
    )
    actual = read_record(path).series
    assert [series.name for series in actual] == list(stations)
    for series, row in zip(actual, flows, strict=True):
        assert_series_equal(series, row, (year, month))


@given(
    st.dates(dt.date(1850, 1, 1), dt.date(2020, 1, 1)),
    st.integers(0, 2**32 - 1),
    st.floats(0, 0.25),
    st.booleans(),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y%m%d"]),
)
def test_month_allows_at_most_five_missing_days(
    tmp_path_factory, first_day, seed, missing_fraction, is_volume, date_format
):
    rng = np.random.default_rng(seed)
    days = [first_day + dt.timedelta(step) for step in range(400)]
    flows = {day: round(rng.lognormal(), 2) for day in days if day.month == 6 or rng.random() >= missing_fraction}
    rows = [
        ["date", "flow (ML)" if is_volume else "flow (m3/s)"],
        *([day.strftime(date_format), flow] for day, flow in flows.items()),
    ]
    (series,) = read_record(write_text_file(tmp_path_factory.mktemp("days"), rows)).series
    actual = dict(zip(series.months.tolist(), series.values.tolist(), strict=True))
    for year, month in {(day.year, day.month) for day in days}:
        length = calendar.monthrange(year, month)[1]
        observed = [flow for day, flow in flows.items() if (day.year, day.month) == (year, month)]
        expected = np.mean(observed) * (length if is_volume else 1) if length - len(observed) <= 5 else np.nan
        assert actual.get(12 * year + month - 1, np.nan) == pytest.approx(expected, nan_ok=True)


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(FUZZ_CELLS), max_size=5), max_size=8))
def test_arbitrary_table_is_read_or_raises_input_error(tmp_path_factory, rows):
    try:
        record = read_record(write_text_file(tmp_path_factory.mktemp("any"), rows))
    except InputError as error:
        assert str(error).startswith("record.csv: ")
    else:
        assert all(np.isfinite(series.values[[0, -1]]).all() for series in record.series)


@given(st.lists(st.integers(-1, 40), min_size=1, max_size=30))
def test_cell_index_round_trip(cells):
    cell_index = CellIndex.from_cell_ids(np.array(cells))
    assert [cell_index[index] for index in range(len(cells))] == cells


def test_arrow_reader_matches_default_reader(tmp_path, monkeypatch):
    rows = [
        [f"S{site}", day, "缺测" if day.day == site else flow, "" if day.day < 3 else site]
        for site in range(12)
        for day, flow in DAILY_FLOWS.items()
    ]
    path = write_text_file(
        tmp_path, [["Title", "", "", "", "wide"], ["site", "date", "flow", "rain"], *rows, [], ["End"]]
    )
    small = read_station_data(path)
    monkeypatch.setattr(delimited, "_MIN_ARROW_BYTES", 0)
    assert isinstance(delimited.parse_text_sheet(path.read_bytes()).columns[0], LazyColumn)
    large = read_station_data(path)
    assert (len(large.source_series), large.notes) == (24, small.notes)
    for expected, actual in zip(small.source_series, large.source_series, strict=True):
        assert (expected.name, expected.start, expected.cell_index[400]) == (
            actual.name,
            actual.start,
            actual.cell_index[400],
        )
        np.testing.assert_array_equal(expected.values, actual.values)
