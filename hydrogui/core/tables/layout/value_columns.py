"""Select the columns that hold measurements, as opposed to flags, codes, row numbers and totals."""

import re
from itertools import pairwise

from hydrogui.core.tables.cells import Cell, factorize_cells, normalize_cell, parse_column_letters
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.column_headers import AGGREGATE_HEADER, infer_column_role
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import (
    ColumnRole,
    has_flow_term,
    infer_column_quantity,
    is_date,
    is_generic,
    is_missing,
    is_number,
    split_unit,
)

_PROBE_COUNT = 12
_SAMPLE_SIZE = 200
_LABEL_ROLES = ("station", "parameter", "year", "month", "day", "metadata")


def find_value_columns(block: Block, options: ReadOptions) -> list[int]:
    if block.time_axis:
        return list(block.axis_labels)
    if explicit_columns := set(map(parse_column_letters, options.value_columns)):
        return [column for column in block.non_time_columns if column in explicit_columns]
    roles = {column: infer_column_role(block, column) for column in block.non_time_columns}
    stop = next((c for c, role in roles.items() if _is_side_table_start(block, c, role)), block.columns.stop)
    roles = {column: role for column, role in roles.items() if column < stop}
    # The values override the header, since a station may be named Y, Reservoir or Grade Creek.
    inferred = {c: role for c, role in roles.items() if c not in block.declared_roles}
    roles |= {c: None for c, role in inferred.items() if role in _LABEL_ROLES and _has_varied_decimals(block, c)}
    columns = [c for c, role in roles.items() if role in (None, "total") and _is_numeric_column(block, c)]
    if block.declared_roles:
        return [c for c in columns if c in block.declared_roles or not _is_flag_column(block, c)]
    first_time_column = min(block.time_columns.values(), default=1)
    columns = [c for c in columns if c >= first_time_column or not _is_label_column(block, c)] or columns
    if generic := [column for column in columns if _has_generic_header(block, column)]:
        columns = [c for c in columns if c in generic or _has_kind_or_unit(block, c) or not _is_flag_column(block, c)]
    without_totals = [column for column in columns if roles[column] != "total"]
    return without_totals if len(without_totals) > 1 else columns


def _is_side_table_start(block: Block, column: int, role: ColumnRole | None) -> bool:
    """Whether `column` lists the years or months of a short summary table to the right of the record."""
    if role not in ("year", "month") or column < max(block.time_columns.values(), default=column) + 2:
        return False
    cells = block.get_column(column)
    return any(cell != "" for cell in cells[:5]) and all(cell == "" for cell in cells[len(cells) // 2 :])


def sample_column(block: Block, column: int) -> list[Cell]:
    """Return a few evenly spaced cells, without the missing ones."""
    cells = block.get_column(column)
    return [cell for cell in cells[:: max(len(cells) // _PROBE_COUNT, 1)] if not is_missing(cell)]


def _is_numeric_column(block: Block, column: int) -> bool:
    cells, is_numeric = block.get_column(column), list(map(_is_number_like, sample_column(block, column)))
    if 2 * sum(is_numeric) <= len(is_numeric) or len(is_numeric) < 3:
        # The column is sparse or has much text such as "Ice". Count unique cells instead, since flags have few.
        is_numeric = [_is_number_like(cell) for cell in list(dict.fromkeys(cells))[:2000] if not is_missing(cell)]
    return any(is_numeric) and 2 * sum(is_numeric) >= len(is_numeric)


def _is_number_like(cell: Cell) -> bool:
    """Accept malformed numbers too, so that a column of them is reported instead of skipped as text."""
    pattern = r"[^\w#]{0,2}\d[\d.,]*\W{0,2}[kKM万亿]?"
    return is_number(cell) or bool(re.fullmatch(pattern, normalize_cell(cell)) and not is_date(cell))


def _has_kind_or_unit(block: Block, column: int) -> bool:
    """Words for other quantities, such as "level", also name grades."""
    texts = block.get_header_texts(column)
    kinds = {quantity.kind for quantity in map(infer_column_quantity, texts) if quantity}
    return bool(kinds - {"other"}) or any(split_unit(text)[1] for text in texts)


def _has_generic_header(block: Block, column: int) -> bool:
    name = split_unit(block.get_header_texts(column)[-1])[0] if block.header_rows else ""
    return bool(name) and is_generic(name) and (has_flow_term(name) or not AGGREGATE_HEADER.match(name))


def _is_flag_column(block: Block, column: int) -> bool:
    """Whether `column` holds only a few distinct integers."""
    texts = [normalize_cell(cell) for cell in factorize_cells(block.get_column(column))[0] if not is_missing(cell)]
    return len(texts) <= min(8, len(block.rows) // 20) and all(re.fullmatch(r"-?\d{1,4}", text) for text in texts)


def _has_varied_decimals(block: Block, column: int) -> bool:
    texts = list(map(normalize_cell, block.get_column(column)[:_SAMPLE_SIZE]))
    decimals = {text for text in texts if re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", text)}
    return len(decimals) > max(len(texts) / 4, 5) and len(set(map(len, decimals))) > 1


def _is_label_column(block: Block, column: int) -> bool:
    """Whether a numeric column left of the dates is a row counter or a near-constant station attribute."""
    texts = [normalize_cell(cell) for cell in block.get_column(column)[:_SAMPLE_SIZE] if is_number(cell)]
    if len(texts) <= 2 or _has_kind_or_unit(block, column):
        return False
    integers = [int(text) for text in texts if text.isdecimal()]
    unit_step_count = sum(abs(later - earlier) == 1 for earlier, later in pairwise(integers))
    return unit_step_count > 0.8 * len(texts) - 1 or len(set(texts)) <= max(len(texts) / 20, 1)
