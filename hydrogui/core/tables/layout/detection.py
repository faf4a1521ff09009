"""The entry point of layout detection: find every table on a sheet."""

from dataclasses import replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Sheet, format_column_letters, parse_column_letters
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.grids import find_grids, find_headerless_grid, infer_day_axis
from hydrogui.core.tables.layout.header import find_header_rows
from hydrogui.core.tables.layout.long_tables import find_long_table, split_side_by_side, split_stacked
from hydrogui.core.tables.layout.time_columns import find_time_columns
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_date

_MAX_TITLE_ROWS = 100


def find_blocks(sheet: Sheet, options: ReadOptions) -> list[Block]:
    """Try grids, long tables, a headerless grid and undated columns, in that order."""
    if not sheet.row_count:
        return []
    _validate_explicit_indices(sheet, options)
    table = find_long_table(sheet, options, range(len(sheet.columns)))
    header_rows = range(min(sheet.row_count, _MAX_TITLE_ROWS))
    if options.header_row is not None:
        header_rows = range(options.header_row)[-1:]
    elif table and table.time_columns.keys() & {"date", "year"}:
        # A grid's header is above the first dated row, unless that row is itself an axis of dates.
        header_rows = header_rows[: table.rows.start + (sum(map(is_date, sheet.get_row(table.rows.start))) > 2)]
    for row in header_rows if len(sheet.columns) > 1 else ():
        if grids := find_grids(sheet, row, options):
            return _add_adjacent_long_table(grids, options)
    if table:
        return [infer_day_axis(part) for panel in split_side_by_side(table, options) for part in split_stacked(panel)]
    return find_headerless_grid(sheet) or _find_undated_block(sheet, options)


def _add_adjacent_long_table(grids: list[Block], options: ReadOptions) -> list[Block]:
    """Prepend the long table to the left of `grids`, if there is one beyond an empty column."""
    sheet, left_columns = grids[0].sheet, range(min(grids[0].time_columns.values(), default=0))
    gap = max((column for column in left_columns if all(cell == "" for cell in sheet.columns[column])), default=0)
    table = None if options.date_columns else find_long_table(sheet, options, range(gap))
    if not table or not table.non_time_columns:
        return grids
    return [table, *(replace(grid, columns=range(max(gap, grid.columns.start), grid.columns.stop)) for grid in grids)]


def _validate_explicit_indices(sheet: Sheet, options: ReadOptions) -> None:
    columns = map(parse_column_letters, options.date_columns + options.value_columns)
    if max(columns, default=0) >= len(sheet.columns) or (options.header_row or 0) >= sheet.row_count:
        message = _("The chosen rows or columns lie outside the table, which ends at column {column}, row {row}.")
        raise InputError(message.format(column=format_column_letters(len(sheet.columns) - 1), row=sheet.row_count))


def _find_undated_block(sheet: Sheet, options: ReadOptions) -> list[Block]:
    """Find value columns without dates. Their rows are consecutive months from `options.start`."""
    block = Block(sheet, 0, range(0), range(sheet.row_count), range(len(sheet.columns)), {})
    first_row = next(filter(block.has_numbers, block.rows[:200]), None)
    if first_row is None or find_time_columns(sheet, block.rows, block.columns, ["year"]):
        return []
    block = replace(block, rows=block.rows[first_row if options.header_row is None else options.header_row :])
    return [replace(block, header_rows=find_header_rows(block))]
