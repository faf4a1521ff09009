"""Appends text and tables to a worksheet, with typed numbers and dates. Strings never become formulas."""

import re
import textwrap
from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break

from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Column, Table
from hydrogui.presentation.export.workbook_archive import open_sheet_buffer
from hydrogui.presentation.formatting import format_cell, is_missing, measure_text_width, replace_control_characters

_FONTS = {
    "title": Font("Calibri", 14, bold=True),
    "heading": Font("Calibri", 11, bold=True),
    "caveat": Font("Calibri", 11, bold=True, color="B03F00"),
    "note": Font("Calibri", 11, color="5B6675"),
}
_PAGE_ROWS = 30
_LINE_WIDTH = 130  # characters
_BOLD_WIDTH_FACTOR = 1.25
_LEFT_ALIGNMENT = Alignment("left", indent=1)
_HEADER_FILL = PatternFill("solid", fgColor="E7F1FA")
_NUMBER_FORMATS = {
    "decimal": "0.0",
    "score": "0.000",
    "p_value": '[<0.001]"<0.001";0.000',
    "integer": "0",
    "percent": "0.0%",
    "month": "yyyy-mm",
    "time": "yyyy-mm-dd hh:mm",
}


def _choose_number_format(values: Iterable[Any]) -> str:
    """Return an Excel number format that shows four significant digits of the median magnitude."""
    magnitudes = [abs(value) for value in values if isinstance(value, float) and value and not is_missing(value)]
    decimals = int(np.clip(3 - np.floor(np.log10(np.median(magnitudes))), 0, 10)) if magnitudes else 0
    return "#,##0" + ("." + "0" * decimals if decimals else "")


def _to_excel_value(value: Any, column: Column) -> object:
    if is_missing(value):
        return None
    if isinstance(value, str):
        return value
    if column.format == "month":
        # Excel has no dates before 1900.
        return date(int(value) // 12, int(value) % 12 + 1, 1) if value // 12 >= 1900 else format_month(int(value))
    if column.format == "time":
        return np.datetime64(value, "s").item()
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float | date) else str(value)


def _set_cell_value(cell: Any, value: object) -> Any:
    cell.value = replace_control_characters(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type = "s"  # never a formula or an error code
    return cell


class SheetWriter:
    """Appends to a new sheet of a write-only workbook. The column widths are fitted to `tables`."""

    def __init__(self, workbook: Any, title: str, tables: Iterable[Table] = ()) -> None:
        name = re.sub(r"[\\/?*\[\]:]", " ", replace_control_characters(title).replace("'", "’"))[:28].strip()
        self.sheet = workbook.create_sheet(name or "Sheet")
        self.sheet.sheet_view.showGridLines = False
        self.sheet.page_setup.orientation = "landscape"
        self.sheet.page_setup.fitToHeight = 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = True
        self.row_count = self._page_start_row = 0
        widths: dict[int, int] = {}
        for table in tables:
            for index, column in enumerate(table.columns):
                cell_widths = [measure_text_width(format_cell(row[index], column)) for row in table.rows[:200]]
                title_width = min(round(_BOLD_WIDTH_FACTOR * measure_text_width(column.title)), 20)
                widths[index] = max(widths.get(index, 10), title_width, *cell_widths)
        for index, width in widths.items():
            self.sheet.column_dimensions[get_column_letter(index + 1)].width = min(width, 70) + 3
        if not widths:  # a sheet of text; the factor also allows for a wider substitute font
            self.sheet.column_dimensions["A"].width = _LINE_WIDTH * _BOLD_WIDTH_FACTOR
        open_sheet_buffer(self.sheet)

    def _create_cell(self, value: object = None) -> Any:
        return _set_cell_value(WriteOnlyCell(self.sheet), value)

    def _append_row(self, cells: list[Any]) -> None:
        self.sheet.append(cells)
        self.row_count += 1

    def skip_rows(self, row_count: int = 1) -> None:
        for _row in range(row_count):
            self._append_row([])

    def reserve_page_rows(self, row_count: int) -> None:
        """Insert a page break if the next `row_count` rows might not fit on the current printed page."""
        if self.row_count > self._page_start_row and self.row_count + row_count - self._page_start_row > _PAGE_ROWS:
            self.sheet.row_breaks.append(Break(self.row_count))
            self._page_start_row = self.row_count

    def write_text(self, text: str, font: str = "") -> None:
        """Write `text` wrapped over several rows, because text that overflows a cell does not wrap."""
        line_length = _LINE_WIDTH * len(text) // (measure_text_width(text) or 1)
        for line in (line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, line_length)):
            cell = self._create_cell(line)
            if font:
                cell.font = _FONTS[font]
            self._append_row([cell])

    def _write_group_header(self, groups: list[tuple[str, slice]]) -> None:
        titles = (text for title, span in groups for text in (title, *[""] * (span.stop - span.start - 1)))
        cells = [self._create_cell(title or None) for title in titles]
        for cell in cells:
            cell.font, cell.fill, cell.alignment = _FONTS["heading"], _HEADER_FILL, Alignment("center")
        self._append_row(cells)
        for _title, span in groups:
            if span.stop - span.start > 1:
                self.sheet.merged_cells.add(CellRange(None, span.start + 1, self.row_count, span.stop, self.row_count))

    def write_table(self, table: Table) -> None:
        if groups := table.list_column_groups():
            self._write_group_header(groups)
        header = [self._create_cell(column.title) for column in table.columns]
        for cell, column in zip(header, table.columns, strict=True):
            cell.font, cell.fill = _FONTS["heading"], _HEADER_FILL
            is_left = column.is_left_aligned
            cell.alignment = Alignment("left" if is_left else "right", "center", wrap_text=True, indent=int(is_left))
        self._append_row(header)
        # A row is serialized when it is appended, so one styled cell per column is reused for all rows.
        cells = [self._create_cell() for _column in table.columns]
        for index, (cell, column) in enumerate(zip(cells, table.columns, strict=True)):
            if column.format == "number":
                cell.number_format = _choose_number_format(row[index] for row in table.rows)
            elif column.format in _NUMBER_FORMATS:
                cell.number_format = _NUMBER_FORMATS[column.format]
            if column.is_left_aligned:
                cell.alignment = _LEFT_ALIGNMENT
        for row in table.rows:
            values = zip(cells, map(_to_excel_value, row, table.columns, strict=True), strict=True)
            self._append_row([None if value is None else _set_cell_value(cell, value) for cell, value in values])
