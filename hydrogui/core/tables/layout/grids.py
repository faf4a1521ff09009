"""Detect grids: tables with time along both axes, such as year × month."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, Sheet, normalize_cell
from hydrogui.core.tables.layout.blocks import Block, get_explicit_time_columns
from hydrogui.core.tables.layout.column_headers import infer_column_role
from hydrogui.core.tables.layout.time_axis import TimeAxis, detect_time_axes, encode_dekad, subdivide_time_axis
from hydrogui.core.tables.layout.time_columns import TimePart, find_time_columns
from hydrogui.core.tables.layout.titles import infer_sheet_month
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import (
    classify_header,
    is_date,
    is_number,
    parse_month_number,
    parse_numbers,
    parse_year,
)
from hydrogui.core.timeseries import convert_days_to_months

# By the date part of the time axis, the parts that the time columns may hold.
_COMPLEMENTARY_PARTS: dict[str, tuple[TimePart, ...]] = {
    "month": ("year", "end_year", "day", "date"),
    "month_day": ("year", "end_year"),
    "day": ("year", "date", "month"),
    "year": ("month_day", "month", "day", "day_of_year"),
    "date": ("year", "day"),
}
_SAMPLE_ROWS = 120


def find_grids(sheet: Sheet, header_row: int, options: ReadOptions) -> list[Block]:
    """Return the grids whose header is `header_row`, and those stacked below them."""
    cells = sheet.get_row(header_row)
    corner = next((cell for cell in cells if classify_header(cell) in ("year", "month", "day")), None)
    corner_columns = [column for column, cell in enumerate(cells) if cell == corner]
    bounds = pairwise([0, *corner_columns[1:], len(cells)])
    panels = [_find_panel_grids(sheet, header_row, range(start, stop), options) for start, stop in bounds]
    if len(panels) > 1 and not all(panels):
        return _find_panel_grids(sheet, header_row, range(len(cells)), options)
    return [grid for panel in panels for grid in panel]


def _find_panel_grids(sheet: Sheet, header_row: int, columns: range, options: ReadOptions) -> list[Block]:
    for candidate in _iter_grid_candidates(sheet, header_row, columns, options):
        if grid := _assign_time_columns(candidate, options):
            return list(_split_stacked_grids(grid, options))
    return []


def _iter_grid_candidates(sheet: Sheet, row: int, columns: range, options: ReadOptions) -> Iterator[Block]:
    """Yield a block without time columns for each interpretation of `row` as a time axis."""
    if row + 1 >= sheet.row_count:
        return
    header, below = ([cell if c in columns else "" for c, cell in enumerate(sheet.get_row(r))] for r in (row, row + 1))
    for axis in detect_time_axes(header, options.date_order):
        if axis.part == "month" and sum(parse_month_number(cell) > 0 and not is_number(cell) for cell in below) >= 12:
            continue  # this row only numbers the month names in the next row
        subdivided = subdivide_time_axis(axis, header, below)
        start = row + (2 if subdivided else 1)
        yield Block(sheet, 0, range(row, start), range(start, sheet.row_count), columns, {}, subdivided or axis)


def _split_stacked_grids(grid: Block, options: ReadOptions) -> Iterator[Block]:
    assert grid.time_axis is not None
    part, column, is_partial_year = grid.time_axis.part, min(grid.axis_labels), len(grid.axis_labels) < 12
    first_label = grid.get_cell(grid.header_rows.start, column)
    title_count = len(_filter_nonempty_rows(grid, range(grid.header_rows.start)))
    for row, cell in enumerate(grid.get_column(column), grid.rows.start):
        is_label = bool(parse_year(cell) or is_date(cell)) if part in ("year", "date") else cell == first_label
        is_label |= part == "month" and is_partial_year and parse_month_number(cell) > 0  # the rest of the year
        if not is_label or (is_number(cell) and grid.time_columns and grid.has_time(row)):
            continue
        candidates = _iter_grid_candidates(grid.sheet, row, grid.columns, options)
        if next_grid := next((block for block in candidates if block.time_axis and block.time_axis.part == part), None):
            end = grid.find_end_above(row)
            yield replace(grid, rows=range(grid.rows.start, end))
            # Pages share a template, so rows in excess of the first page's title count are the previous page's footer.
            title_rows = _filter_nonempty_rows(grid, range(end, row))[-title_count:]
            grid = replace(next_grid, title_start=min(title_rows, default=end), time_columns=grid.time_columns)
    yield grid


def _filter_nonempty_rows(grid: Block, rows: range) -> list[int]:
    return [row for row in rows if any(map(normalize_cell, grid.get_row(row)))]


def _assign_time_columns(grid: Block, options: ReadOptions) -> Block | None:
    """Add the time columns that complete the dates of the axis; None if the candidate is not a grid."""
    sheet, rows, axis = grid.sheet, grid.rows, grid.time_axis
    assert axis is not None
    header, parts = sheet.get_row(grid.header_rows.start), _COMPLEMENTARY_PARTS[axis.part]
    left = [column for column in grid.non_time_columns if column < min(axis.labels)]
    right = [column for column in grid.non_time_columns if column not in left and classify_header(header[column])]
    time_columns = (
        get_explicit_time_columns(options, axis)
        or find_time_columns(sheet, rows, left, parts)
        or find_time_columns(sheet, rows, right, parts)
    )
    if axis.part in ("month", "month_day", "year") and _has_row_months(grid, axis, left):
        return None
    if axis.part == "date" and "year" in time_columns and len(axis.labels) == 12:
        # The labels are full dates, formatted to display only the month.
        months = convert_days_to_months(list(axis.labels.values())) % 12 + 1
        axis = TimeAxis("month", dict(zip(axis.labels, months.tolist(), strict=True)))
    elif axis.part == "date":
        time_columns.pop("year", None)
    elif axis.part == "month":
        time_columns.pop("date", None)
    elif axis.part != "month_day" and not time_columns.keys() & {"date", "month", "month_day", "day_of_year"}:
        if not ((axis.part == "day" or "day" in time_columns) and infer_sheet_month(sheet)):
            return None
    elif axis.part == "day" and len(axis.labels) > 3 and not _has_short_months(grid):
        return None
    return replace(grid, time_columns=time_columns, time_axis=axis) if rows else None


def _has_row_months(grid: Block, axis: TimeAxis, columns: list[int]) -> bool:
    """Whether `columns` give each row a year and month, in which case the axis labels are station numbers."""
    parts = find_time_columns(grid.sheet, grid.rows, columns, ("year", "date", "month"))
    if "year" in parts:
        return "month" in parts and infer_column_role(grid, parts["month"]) == "month"
    return "date" in parts and axis.part != "year"


def _has_short_months(grid: Block) -> bool:
    """Whether the 31st column is often padding, which distinguishes 31 days from 31 stations."""
    cells = grid.get_column(max(grid.axis_labels))[:_SAMPLE_ROWS]
    return len(grid.axis_labels) == 31 and (len(cells) < 3 or sum(map(_is_padding, cells)) > len(cells) / 4)


def _is_padding(cell: Cell) -> bool:
    return not is_number(cell) or bool(re.match(r"-9|0(\.0*)?$", normalize_cell(cell)))


def infer_day_axis(block: Block) -> Block:
    """Add a day axis to a year-month table, regardless of its header, if only 31-day months fill some column."""
    columns = [column for column in block.non_time_columns if column > max(block.time_columns.values())]
    if block.time_columns.keys() != {"year", "month"} or not 28 <= len(columns) <= 36:
        return block
    month_cells = block.get_column(block.time_columns["month"])[:_SAMPLE_ROWS]
    is_short_month = [parse_month_number(cell) in (2, 4, 6, 9, 11) for cell in month_cells]
    for day_count, column in enumerate(columns[27:], 28) if len(month_cells) >= 12 else ():
        if np.equal(list(map(_is_padding, block.get_column(column)[:_SAMPLE_ROWS])), is_short_month).mean() > 0.95:
            if day_count != 31:
                message = _("The columns are days of the month, but there are {count} of them. Label them 1 to 31.")
                raise InputError(message.format(count=day_count))
            return replace(block, time_axis=TimeAxis("day", dict(zip(columns, range(1, 32), strict=False))))
    return block


def find_headerless_grid(sheet: Sheet) -> list[Block]:
    """Find rows that consist of a year, 12 monthly or 36 dekadal values, and optionally their mean or total."""
    time_columns = find_time_columns(sheet, range(sheet.row_count), [0], ["year"])
    rows = [row for row, cell in enumerate(sheet.columns[0]) if parse_year(cell)] if time_columns else []
    if len(rows) > 1 and sum(cell != "" for cell in sheet.get_row(rows[0])) == 2:  # the first and the last year
        del rows[0]
    if not rows or (rows[0] and all(cell != "" for cell in sheet.get_row(rows[0] - 1)[1:])):
        return []
    # Words of a footer may lie to the right of the table.
    width = 1 + max(index for index, cells in enumerate(sheet.columns) if any(cells[row] != "" for row in rows))
    count = next((n for n in (12, 36) if width == n + 1 or (width == n + 2 and _has_summary_column(sheet, rows, n))), 0)
    if not count:
        return []
    if count == 12:
        axis = TimeAxis("month", {month: month for month in range(1, 13)})
    else:
        axis = TimeAxis("month_day", {number: encode_dekad(number) for number in range(1, 37)})
    data_rows = range(rows[0], sheet.row_count)
    return [Block(sheet, 0, data_rows[:0], data_rows, range(count + 1), time_columns, axis)]


def _has_summary_column(sheet: Sheet, rows: list[int], count: int) -> bool:
    values = np.array([parse_numbers([column[row] for row in rows]).values for column in sheet.columns[1 : count + 2]])
    totals = values[:count].sum(axis=0)
    return any(np.isclose(values[count], totals / divisor, rtol=0.03).mean() > 0.7 for divisor in (1, count))
