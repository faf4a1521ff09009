"""Remove stray cells from a workbook's parts before calamine allocates the whole rectangle that they span."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
lazy import html

import numpy as np

from hydrogui.core.arrays import BoolArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import limits
from hydrogui.core.tables.cells import format_cell_address, format_column_letters, parse_column_letters
from hydrogui.core.tables.formats import xlsb_records

_MIN_INSPECTED_AREA = 1_000_000  # cells; a smaller rectangle is cheap to load however empty it is
_MIN_ROW_GAP, _MIN_COLUMN_GAP = 1000, 100  # between the table and a stray cell
_MAX_STRAY_CELLS = 20  # per direction
_MAX_INDEX = 10**9  # keeps products of indices within int64

_XLSX_PREFIX = re.compile(rb"<(\w+:|)sheetData\b")
_XLSX_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{0,3})(\d{1,9})""")
_ODS_TABLE = re.compile(rb'<table:table\s[^>]*?table:name="([^"]*)"[^>]*(?<!/)>')
_ODS_ELEMENT = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb'-repeated="(\d{1,18})"')
_ODS_ROW_REPEAT = re.compile(rb'rows-repeated="(\d{1,18})"')
_ODS_LONG_COLUMN_REPEAT = re.compile(rb'columns-repeated="(\d{2,18})"')
_ODS_VALUE = b"office:value-type"

# A filled cell element: its last row and column, the number of cells that it stands for, and its byte range.
type _Element = tuple[int, int, int, int, int]


@dataclass(frozen=True)
class CleanedSheet:
    content: bytes
    stray_cells: tuple[tuple[int, int], ...] = ()  # (row, column) of each removed cell
    error: InputError | None = None  # why the sheet must not be loaded; starts with a cell address


def clean_xlsx_sheet(xml: bytes) -> CleanedSheet:
    """Clean a worksheet part. Its declared dimension is ignored, since it may be stale or include empty cells."""
    prefix = match[1] if (match := _XLSX_PREFIX.search(xml)) else b""
    stop = xml.rfind(b"</%bc>" % prefix)  # formatted empty rows may follow
    if stop < 0 or not _may_be_sparse_xlsx(xml, prefix, stop):
        return CleanedSheet(xml)
    return _remove_stray_cells(xml, _iterate_xlsx_elements(xml, prefix, stop), b"")


def clean_xlsb_sheet(part: bytes) -> CleanedSheet:
    """Clean a binary worksheet part, unless its declared dimension is small: finding its cells takes a slow pass."""
    for record_type, body, _start, _stop in xlsb_records.iterate_records(part):
        if record_type == xlsb_records.SHEET_DIMENSION:
            _first_row, last_row, _first_column, last_column = struct.unpack_from("<4I", body)
            if 1 < (last_row + 1) * (last_column + 1) <= _compute_area_budget(part):
                return CleanedSheet(part)
        if record_type in (xlsb_records.SHEET_DIMENSION, xlsb_records.SHEET_DATA_START):
            break
    return _remove_stray_cells(part, _iterate_xlsb_elements(part), b"")


def clean_ods_content(xml: bytes) -> tuple[bytes, dict[str, CleanedSheet]]:
    """Return the cleaned content.xml, and the sheets that changed by name.

    calamine loads all sheets together, so a sheet with an error is emptied to keep the others readable.
    """
    sheets, parts, position = {}, [], 0
    for table in _ODS_TABLE.finditer(xml):
        stop = xml.find(b"</table:table>", table.end())
        if table.end() < position or stop < 0 or not _may_be_sparse_ods(body := xml[table.end() : stop]):
            continue
        sheet = _remove_stray_cells(body, _iterate_ods_elements(body), b"<table:table-cell/>")
        if sheet.error or sheet.stray_cells:
            sheets[html.unescape(table[1].decode(errors="replace"))] = sheet
            parts += [xml[position : table.end()], b"" if sheet.error else sheet.content]
            position = stop
    return b"".join([*parts, xml[position:]]), sheets


def _compute_area_budget(content: bytes) -> int:
    """Return the area in cells whose memory is in proportion to `content` in size."""
    return min(max(_MIN_INSPECTED_AREA, len(content) // 4), limits.MAX_CELLS)


def _may_be_sparse_xlsx(xml: bytes, prefix: bytes, stop: int) -> bool:
    """Whether the last row, or a filled cell too far right for that row count, may exceed the area budget."""
    row_start = xml.rfind(b"<%brow" % prefix, 0, stop)
    reference = _XLSX_REFERENCE.search(xml, row_start, stop)
    row_count = max(int(reference[2]), 1) if reference else xml.count(b"<%brow" % prefix) + 1
    if row_count > max(len(xml) // 20, _MIN_ROW_GAP):
        return True
    if (width := _compute_area_budget(xml) // row_count) >= limits.MAX_COLUMNS:
        return False
    last = format_column_letters(max(width - 1, 0))
    later = [f"{last[:i]}[{chr(ord(c) + 1)}-Z][A-Z]{{{len(last) - i - 1}}}" for i, c in enumerate(last) if c < "Z"]
    columns = "|".join([*later, f"[A-Z]{{{len(last) + 1},}}"])
    # The lookahead rejects most cells of a narrow sheet at their second character.
    pattern = rf"""r=["']{"(?=.[A-Z])" * (len(last) > 1)}(?:{columns})\d+["'][^>/]*>\s*<(?!/)"""
    return bool(re.search(pattern.encode(), xml))


def _iterate_xlsx_elements(xml: bytes, prefix: bytes, stop: int) -> Iterator[_Element]:
    """Yield the filled cells up to the end tag at `stop`. One without a reference follows its predecessor."""
    row, column, end_tag = -1, -1, b"</%bc>" % prefix
    for match in re.compile(rb"<%b(row|c)(?=[\s/>])([^>]*)>" % prefix).finditer(xml, 0, stop):
        reference = _XLSX_REFERENCE.search(match[2])
        if match[1] == b"row":
            row, column = int(reference[2]) - 1 if reference else row + 1, -1
            continue
        column += 1
        if reference and reference[1]:
            row, column = int(reference[2]) - 1, parse_column_letters(reference[1].decode())
        if not match[2].endswith(b"/") and (end := xml.find(end_tag, match.end())) > match.end():
            yield row, column, 1, match.start(), end + len(end_tag)


def _iterate_xlsb_elements(part: bytes) -> Iterator[_Element]:
    row = 0
    for record_type, body, start, stop in xlsb_records.iterate_records(part):
        if record_type == xlsb_records.ROW_HEADER:
            row = int.from_bytes(body[:4], "little")
        elif record_type in xlsb_records.FILLED_CELLS:
            yield row, int.from_bytes(body[:4], "little"), 1, start, stop


def _may_be_sparse_ods(xml: bytes) -> bool:
    """Whether many repeated rows or columns precede a value. Writers pad every sheet with trailing ones."""
    stop = xml.find(b">", xml.rfind(_ODS_VALUE)) if _ODS_VALUE in xml else 0
    repeated_row_count = sum(map(int, _ODS_ROW_REPEAT.findall(xml, 0, stop)))
    if repeated_row_count > _MIN_ROW_GAP:
        return True
    width = _compute_area_budget(xml) // (4 * (xml.count(b"<table:table-row") + repeated_row_count + 1))
    for match in _ODS_LONG_COLUMN_REPEAT.finditer(xml, 0, stop):
        if int(match[1]) > width:
            start = xml.rfind(b"<", 0, match.start())
            if _ODS_VALUE in xml[start : xml.find(b"<table:table-row", start)]:
                return True
    return False


def _iterate_ods_elements(xml: bytes) -> Iterator[_Element]:
    row, column, row_count = -1, -1, 1
    for match in _ODS_ELEMENT.finditer(xml):
        count = min(int(repeat[1]), _MAX_INDEX) if (repeat := _ODS_REPEAT.search(match[2])) else 1
        if match[1] == b"table-row":
            row, column, row_count = min(row + count, _MAX_INDEX), -1, count
            continue
        column = min(column + count, _MAX_INDEX)
        if _ODS_VALUE in match[2]:
            end_tag = b"" if match[2].endswith(b"/") else b"</table:%b>" % match[1]
            yield row, column, row_count * count, match.start(), xml.find(end_tag, match.end()) + len(end_tag)


def _remove_stray_cells(content: bytes, elements: Iterator[_Element], empty_cell: bytes) -> CleanedSheet:
    rows, columns, counts, starts, stops = np.fromiter(chain.from_iterable(elements), np.int64).reshape(-1, 5).T
    if _compute_area(rows, columns) <= _compute_area_budget(content):
        return CleanedSheet(content)
    is_stray = _detect_isolated(rows, counts, _MIN_ROW_GAP) | _detect_isolated(columns, counts, _MIN_COLUMN_GAP)
    if error := _find_size_error(rows[~is_stray], columns[~is_stray], float(counts[~is_stray].sum(dtype=float))):
        return CleanedSheet(content, error=error)
    ranges = zip([0, *stops[is_stray]], [*starts[is_stray], len(content)], strict=True)
    stray_cells = tuple(zip(rows[is_stray].tolist(), columns[is_stray].tolist(), strict=True))
    return CleanedSheet(empty_cell.join(content[start:stop] for start, stop in ranges), stray_cells)


def _compute_area(rows: IntArray, columns: IntArray) -> int:
    return (int(rows.max(initial=0)) + 1) * (int(columns.max(initial=0)) + 1)


def _detect_isolated(indices: IntArray, counts: IntArray, min_gap: int) -> BoolArray:
    """Flag the last cells along one axis if they follow a gap over `min_gap` and each is alone at its index.

    Cells that share a row or column may be a date and its value, so they are never flagged.
    """
    uniques, codes = np.unique(indices, return_inverse=True)
    shared = np.flatnonzero(np.bincount(codes, counts) > 1)
    first = max(int(shared.max(initial=-1)) + 1, len(uniques) - _MAX_STRAY_CELLS)
    gaps = np.flatnonzero(np.diff(uniques, prepend=0)[first:] > min_gap)
    return codes >= (first + gaps[0] if len(gaps) else len(uniques))


def _find_size_error(rows: IntArray, columns: IntArray, filled_count: float) -> InputError | None:
    """Return an error that names the outermost cell, if the rectangle of these cells is too large to load."""
    area = _compute_area(rows, columns)
    if area <= min(limits.MAX_CELLS, max(limits.MAX_SPARSE_CELLS, filled_count / limits.MIN_FILLED_FRACTION)):
        return None
    index = np.argmax((rows + 1) / (np.median(rows) + 1) + (columns + 1) / (np.median(columns) + 1))
    message = _(
        "{cell}: With this cell, the sheet spans {rows:,} rows and {columns:,} columns, which is too large to read. "
        "Delete any stray cells far from the data, or split the file."
    )
    cell = format_cell_address(int(rows[index]), int(columns[index]))
    return InputError(message.format(cell=cell, rows=rows.max() + 1, columns=columns.max() + 1))
