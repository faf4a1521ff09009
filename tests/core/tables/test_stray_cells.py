"""A cell far from the table is skipped or named, without loading the rectangle that it spans."""

import re
import zipfile

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.cells import format_cell_address
from hydrogui.core.tables.formats import parse_sheets
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.presentation.stations import describe_import_note, format_note_address
from tests.core.tables.synthetic_records import (
    ISO_ROWS,
    assert_series_equal,
    index_cells,
    write_binary_workbook,
    write_open_document,
    write_workbook,
)

LAST_ROW, LAST_COLUMN = 1_048_575, 16_383
TABLE = index_cells(ISO_ROWS)
XML_VARIANTS = {
    "plain": ("^", ""),
    "stale dimension": (r'<dimension ref="[^"]*"', '<dimension ref="A1:B48"'),
    "no dimension": (r"<dimension[^>]*>", ""),
    "reference last": (r'<c (r="\w+") ([^>]*)>', r"<c \2 \1>"),
    "namespace prefix": (r"(</?)(?=\w)|xmlns=", lambda match: f"{match[1]}x:" if match[1] else "xmlns:x="),
}


def write_sparse_workbook(directory, sheets, variant):
    """Write `sheets`, which maps names to {(row, column): cell}, as .ods, .xlsb or as one of `XML_VARIANTS`."""
    if variant in ("ods", "xlsb"):
        return (write_open_document if variant == "ods" else write_binary_workbook)(directory, sheets)
    workbook = openpyxl.load_workbook(path := write_workbook(directory, {name: [] for name in sheets}))
    for name, cells in sheets.items():
        for (row, column), cell in cells.items():
            workbook[name].cell(row + 1, column + 1, cell)
    workbook.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in members.items():
            archive.writestr(name, re.sub(*XML_VARIANTS[variant], xml) if "worksheets/" in name else xml)
    return path


@pytest.mark.parametrize("variant", [*XML_VARIANTS, "ods", "xlsb"])
@settings(max_examples=5)
@example(row=LAST_ROW, column=LAST_COLUMN)
@example(row=LAST_ROW, column=0)
@given(row=st.integers(20_000, LAST_ROW), column=st.integers(50, LAST_COLUMN))
def test_stray_cell_skipped_and_noted(tmp_path_factory, variant, row, column):
    path = write_sparse_workbook(tmp_path_factory.mktemp("stray"), {"Mill": TABLE | {(row, column): "x"}}, variant)
    data = read_station_data(path)
    assert_series_equal(*data.record.series)
    notes = [(format_note_address(data.files[0], note), describe_import_note(note)) for note in data.notes]
    assert notes == [(format_cell_address(row, column), "A stray cell far from the table was skipped.")]


@pytest.mark.parametrize("variant", ["stale dimension", "ods", "xlsb"])
def test_stray_cell_beside_long_table_not_loaded(tmp_path, variant):
    cells = {(row, column): row + 0.5 for row in range(3000) for column in (0, 1)} | {
        (7, 700): "x",
        (9, LAST_COLUMN): 1,
    }
    _first, sheet = parse_sheets(write_sparse_workbook(tmp_path, {"A": TABLE, "B & C": cells}, variant).read_bytes())
    assert (sheet.row_count, len(sheet.columns), sheet.stray_cells) == (3000, 2, ((7, 700), (9, LAST_COLUMN)))


@pytest.mark.parametrize("variant", ["plain", "ods", "xlsb"])
def test_distant_row_with_date_and_value_is_kept(tmp_path, variant):
    cells = {(600_000 if row == 47 else row, column): cell for (row, column), cell in TABLE.items()}
    (sheet,) = parse_sheets(write_sparse_workbook(tmp_path, {"Mill": cells}, variant).read_bytes())
    assert (sheet.get_row(600_000), sheet.stray_cells) == (ISO_ROWS[47], ())


@pytest.mark.parametrize("variant", ["stale dimension", "ods", "xlsb"])
def test_distant_block_named_in_error_and_other_sheet_readable(tmp_path, variant):
    block = {(LAST_ROW - row, LAST_COLUMN - column): 1 for row in (0, 1) for column in (0, 1)}
    path = write_sparse_workbook(tmp_path, {"Mill": TABLE, "Ford": TABLE | block}, variant)
    with pytest.raises(InputError, match=r"Ford!XFD1048576: .* Delete any stray cells"):
        read_record(path)
    assert_series_equal(*read_record(path, ReadOptions(sheet="Mill")).series)


def test_stray_cell_in_plant_log_noted(tmp_path):
    cells = index_cells([["time", "a"], *([f"2021-03-14 {hour:02}:00", hour + 0.5] for hour in range(6))])
    path = write_sparse_workbook(tmp_path, {"Log": cells | {(LAST_ROW, LAST_COLUMN): "x"}}, "plain")
    log = read_log([path], LogLayout("time", 3600, ("a",)))
    assert log["a"].tolist() == [hour + 0.5 for hour in range(6)]
    assert ["Log!XFD1048576" in str(note) for note in log.notes] == [True]
