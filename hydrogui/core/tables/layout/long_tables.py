"""Detect long tables, which have one row per timestamp."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hydrogui.core.tables.cells import Sheet, factorize_cells, normalize_cell
from hydrogui.core.tables.layout.blocks import Block, get_explicit_time_columns
from hydrogui.core.tables.layout.header import MAX_HEADER_ROWS, find_header_rows, is_time_label
from hydrogui.core.tables.layout.time_columns import TimePart, find_time_columns
from hydrogui.core.tables.layout.titles import infer_sheet_month, split_month
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_date, is_extreme, is_number

_MAX_PREAMBLE_ROWS = 2000
_LONG_TABLE_PARTS: tuple[TimePart, ...] = ("year", "date", "month", "day", "day_of_year", "month_day", "clock")


def find_long_table(sheet: Sheet, options: ReadOptions, columns: range) -> Block | None:
    rows = range(options.header_row or 0, sheet.row_count)
    candidates = get_explicit_time_columns(options, None) or find_time_columns(sheet, rows, columns, _LONG_TABLE_PARTS)
    if not (parts := _select_date_parts(sheet, rows, candidates)):
        return None
    block = Block(sheet, 0, range(0), rows, columns, {part: candidates[part] for part in parts if part in candidates})
    if options.header_row is not None:
        return replace(block, header_rows=range(max(rows.start - 1, 0), rows.start))
    return _locate_data_rows(block)


def _select_date_parts(sheet: Sheet, rows: range, candidates: dict[TimePart, int]) -> list[TimePart]:
    """Return the parts to build timestamps from, or an empty list if `candidates` do not determine a month."""
    if "date" in candidates:
        dates = sheet.columns[candidates["date"]][rows.start :][:_MAX_PREAMBLE_ROWS]
        has_repeats = "day" in candidates and len(set(dates)) < len(dates) / 2.5
        are_months = has_repeats and not any(getattr(cell, "day", 1) > 1 for cell in dates)
        return ["date", "clock", "day"] if are_months else ["date", "clock"]
    if "month" in candidates:
        return ["year", "month", "day", "clock"]
    if "month_day" in candidates:
        return ["year", "month_day", "clock"]
    if candidates.keys() >= {"year", "day_of_year"}:
        return ["year", "day_of_year", "clock"]
    if ("day" in candidates and infer_sheet_month(sheet)) or ("year" in candidates and split_month(sheet.name)[1]):
        return ["year", "day", "clock"]
    return []


def _locate_data_rows(block: Block) -> Block | None:
    """Advance `block.rows` past the preamble and set the header rows; None if there is no data row."""
    rows = block.rows[:_MAX_PREAMBLE_ROWS]
    time_cells = block.sheet.columns[min(block.time_columns.values())]

    def is_preamble_date(row: int) -> bool:
        if row + 1 not in rows or (block.has_time(row + 1) and block.has_numbers(row + 1)):
            return False
        is_above_header = any(map(is_time_label, time_cells[row + 1 : row + 5]))
        return is_above_header or not (block.has_numbers(row) or block.has_time(row + 1))

    def is_data_row(row: int) -> bool:
        resembles_date = any(block.match_time_parts(row)) or re.search(r"\d\D?\d\D?\d", normalize_cell(time_cells[row]))
        return bool(resembles_date) and block.has_numbers(row) and not is_time_label(time_cells[row])

    start = next((row for row in rows if block.has_time(row) and not is_preamble_date(row)), None)
    if start is None:
        return None
    # Include leading rows with a mistyped date, so that they are reported instead of read as the header.
    while start > block.rows.start and is_data_row(start - 1):
        start -= 1
    block = replace(block, rows=range(start, block.rows.stop))
    return replace(block, header_rows=find_header_rows(block))


def _find_time_header_row(block: Block) -> int | None:
    """Return the header row that labels the first time column."""
    cells = block.sheet.columns[min(block.time_columns.values())]
    rows = [row for row in block.header_rows if cells[row] != ""]
    return max([row for row in rows if is_time_label(cells[row])] or rows, default=None)


def split_side_by_side(block: Block, options: ReadOptions) -> list[Block]:
    """Split `block` into horizontally adjacent tables that have separate time columns."""
    first, row = min(block.time_columns.values()), _find_time_header_row(block)
    headers = [] if row is None else [re.sub(r"[._ ]?\d+$", "", normalize_cell(cell)) for cell in block.get_row(row)]
    starts, sample_rows = [first], list(map(block.get_row, block.rows[:3]))
    for column in () if options.date_columns else block.columns[first + 2 : -1]:
        header = headers[column] if headers else ""
        is_date_between_values = "date" in block.time_columns and any(
            is_date(cells[column])
            and is_number(cells[column + 1])
            and any(map(is_number, cells[starts[-1] + 1 : column]))
            for cells in sample_rows
        )
        if (header and header == headers[first]) or (is_date_between_values and not is_extreme(header)):
            starts.append(column)
    if len(starts) == 1:
        return [block]
    # Row numbers or names before the first table's dates are repeated before the other tables' dates.
    edges = [start - first if headers and headers[start - first] == headers[0] else start for start in starts[1:]]
    spans = pairwise([0, *edges, len(block.columns)])
    candidates = [find_long_table(block.sheet, options, range(*span)) for span in spans]
    panels = [panel for panel in candidates if panel and panel.non_time_columns]
    return panels if len(panels) == len(candidates) else [block]


def split_stacked(block: Block) -> Iterator[Block]:
    """Split `block` into vertically stacked tables wherever its time header is repeated."""
    column, header_row = min(block.time_columns.values()), _find_time_header_row(block)
    if header_row is not None and (header := block.get_cell(header_row, column)) in block.get_column(column):
        uniques, codes = factorize_cells(block.get_column(column))
        for row in (block.rows.start + np.flatnonzero(codes == uniques.index(header))).tolist():
            end = block.find_end_above(row)
            next_block = _locate_data_rows(replace(block, title_start=end, rows=range(row + 1, block.rows.stop)))
            if next_block and next_block.rows.start - row <= MAX_HEADER_ROWS:
                yield replace(block, rows=range(block.rows.start, end))
                block = next_block
    yield block
