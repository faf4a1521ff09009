"""Detect rows whose values would silently be dropped or assigned to the wrong column."""

import re

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, format_cell, normalize_cell
from hydrogui.core.tables.layout import Timeline
from hydrogui.core.tables.parsing import NO_DATE, is_number, is_summary, parse_numbers, parse_year
from hydrogui.core.tables.stations.context import BlockContext
from hydrogui.core.tables.stations.source_series import ImportNote

_NON_DATE_LABEL = re.compile(r"\d{4} ?[-~至] ?\d{4}|\w{3} \w+ |:")  # a range of years, or a footnote


def check_undated_rows(context: BlockContext, timeline: Timeline, value_columns: list[int]) -> None:
    """Report rows that have numbers but no date, other than summary rows."""
    block, has_date, get_cell = context.block, timeline.has_date, context.get_cell
    date_columns = [column for part, column in block.time_columns.items() if part != "clock"]
    dated_offsets, year_column = np.flatnonzero(has_date), block.time_columns.get("year")
    first, last = dated_offsets[[0, -1]] if len(dated_offsets) else (0, len(has_date))
    is_in_summary = False
    for offset in np.flatnonzero(~has_date).tolist() if date_columns else ():
        if not any(is_number(get_cell(offset, column)) for column in value_columns):
            continue
        labels = [get_cell(offset, column) for column in block.columns if column not in value_columns]
        continues_summary = is_in_summary and not has_date[offset - 1] and get_cell(offset, date_columns[0]) == ""
        is_in_summary = continues_summary or any(is_summary(label) for label in labels if isinstance(label, str))
        column = date_columns[-1]  # the cell to report, unless the year is invalid
        if year_column is not None and (year := get_cell(offset, year_column)) != "" and not parse_year(year):
            column = year_column
        cell = get_cell(offset, column)
        if is_in_summary or (year_column is None and parse_year(cell) > 0):
            continue
        is_mistyped = bool(re.search(r"\d", normalize_cell(cell))) and not _NON_DATE_LABEL.search(normalize_cell(cell))
        if not first - is_mistyped <= offset <= last + is_mistyped:
            context.notes.append(ImportNote("row", context.encode_cell_id(offset, column), text=format_cell(cell)))
        elif cell == "":
            context.report_unreadable(offset, column, _("This row holds values but no date."), "row")
        else:
            context.report_unreadable(offset, column, _("“{text}” is not a date, but its row holds values."), "row")


def check_short_rows(context: BlockContext, timeline: Timeline, value_columns: list[int]) -> None:
    """Reject whitespace-delimited rows that omit a value, since the following values may be shifted."""
    block, sheet = context.block, context.block.sheet
    if not sheet.unaligned_rows or len(value_columns) < 2:
        return
    trailing_columns = sheet.columns[value_columns[-1] + 1 :] if block.time_axis else []
    has_totals = any(is_number(cell) for column in trailing_columns for cell in column[block.rows.start :][:5])
    for row in sorted(row for row in sheet.unaligned_rows if row in block.rows):
        offset, cells = row - block.rows.start, [cell for cell in sheet.get_row(row) if cell != ""]
        if not timeline.has_date[offset] or not any(map(is_number, cells[value_columns[0] :])):
            continue
        if block.time_axis and not timeline.has_date[offset + 1 :].any():  # the last row may be incomplete
            is_ambiguous = has_totals and _is_last_cell_total(cells[value_columns[0] :])
        else:
            is_valid_date = np.broadcast_to(timeline.days[offset] != NO_DATE, len(value_columns))
            is_ambiguous = has_totals or len(cells) <= np.array(value_columns)[is_valid_date].max()
        if is_ambiguous:
            message = _("This row has too few values, so their columns are ambiguous. Put a dash in each gap.")
            raise context.locate_error(InputError(message), offset, value_columns[0])


def _is_last_cell_total(cells: list[Cell]) -> bool:
    """Whether the last cell is the sum or mean of the others."""
    *values, last = parse_numbers(cells).values
    divisors = np.array([1, len(values), 12])
    return len(values) > 2 and bool(np.isclose(last, np.nansum(values) / divisors, rtol=0.01).any())
