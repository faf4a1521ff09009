"""Select the columns to read, and note those that are left out."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import format_cell_address, format_column_letters
from hydrogui.core.tables.errors import prefix_error_location
from hydrogui.core.tables.layout import find_value_columns, infer_column_role, read_header_text, sample_column
from hydrogui.core.tables.parsing import is_number
from hydrogui.core.tables.profiles import ProfileBlock
from hydrogui.core.tables.stations.context import BlockContext
from hydrogui.core.tables.stations.source_series import ImportNote


def get_column_name(table: ProfileBlock, column: int) -> str:
    """Return the name by which notes and the `kinds` option refer to a column: its header, or else its letters."""
    return table.names.get(column) or read_header_text(table.block, column) or format_column_letters(column)


def select_value_columns(context: BlockContext, table: ProfileBlock) -> tuple[list[int], set[int]]:
    """Return the columns to read, and those among them that only the `kinds` option includes."""
    block, options = table.block, context.options
    columns = find_value_columns(block, options)
    if block.time_axis or options.value_columns:
        return columns, set()
    others = set(block.non_time_columns) - set(columns) if options.kinds else ()
    included = {c for c in others if options.find_kind(get_column_name(table, c)) not in (None, "skip")}
    return sorted({*columns, *included}), included


def drop_headerless_columns(
    context: BlockContext, table: ProfileBlock, headerless: list[int], columns: list[int]
) -> list[int]:
    """Return `columns` without ad hoc calculations, which lack a header in a table that has one."""
    if len(headerless) == len(columns):
        return columns
    block = context.block
    headerless = [
        c for c in headerless if c not in table.rules and not context.options.find_kind(format_column_letters(c))
    ]
    if not headerless:
        return columns
    if block.sheet.delimiter in (",", " ") and headerless[0] - 1 in columns and headerless[-1] == max(columns):
        message = _(
            "Rows have more cells than the header has names, as when a number or name holds the delimiter. "
            "Save the file as a workbook or with semicolons, or give the columns with --value-columns."
        )
        raise prefix_error_location(InputError(message), format_cell_address(block.rows.start, headerless[0]))
    return [column for column in columns if column not in headerless]


def note_unused_columns(context: BlockContext, table: ProfileBlock, used_columns: set[int]) -> None:
    block = table.block
    for column in block.non_time_columns if not context.options.value_columns else ():
        if column in used_columns or infer_column_role(block, column) in ("station", "parameter", "unit"):
            continue
        cells, name = sample_column(block, column), get_column_name(table, column)
        is_numeric = 2 * sum(map(is_number, cells)) > len(cells)
        if is_numeric and not block.time_axis:
            context.notes.append(ImportNote("skipped_column", context.encode_cell_id(0, column), text=name))
        elif is_numeric or (cells and read_header_text(block, column)):
            context.notes.append(ImportNote("unused_column", context.encode_cell_id(0, column), text=name))
