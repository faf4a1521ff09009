"""Read the headers of station files and logs: locate the rows, fill group labels and look up columns by name."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, Sheet, format_cell, format_column_letters, normalize_cell
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.parsing import (
    classify_header,
    is_date,
    is_missing,
    is_number,
    normalize_name,
    parse_time_of_day,
)

MAX_HEADER_ROWS = 8
_SEARCH_ROWS = 200
_MAX_ROWS_TO_DATA = 3  # from the row of names to the first data row
_MAX_LISTED_NAMES = 30
_UNIT_SUFFIX = re.compile(r"[(\[].*[)\]]$")


@dataclass(frozen=True)
class Header:
    rows: range  # the data start at `rows.stop`
    names: tuple[str, ...]  # a column with data but no header is named by its letter
    parts: tuple[tuple[str, ...], ...]  # by column, the non-empty header cells

    @cached_property
    def keys(self) -> list[str]:
        return list(map(normalize_name, self.names))

    def find_column(self, name: str, allow_duplicates: bool = False) -> int | None:
        """Match `name` exactly, then normalized, then against single header rows, then without the unit."""
        key = normalize_name(name)
        for matches in (
            [candidate == name for candidate in self.names],
            [candidate == key for candidate in self.keys],
            [key in map(normalize_name, (*parts, "".join(parts))) for parts in self.parts],
            [_UNIT_SUFFIX.sub("", candidate) == key for candidate in self.keys],
            [normalize_name("".join(parts[:-1])) == key for parts in self.parts],
        ):
            if sum(matches) > 1 and not allow_duplicates:
                letters = [format_column_letters(column) for column, is_match in enumerate(matches) if is_match]
                message = _("Columns {letters} are all called {name}. Give each a unique name.")
                raise InputError(message.format(letters=format_name_list(letters), name=name))
            if any(matches):
                return matches.index(True)
        return None


def format_name_list(names: Sequence[str]) -> str:
    return _(", ").join([*names[:_MAX_LISTED_NAMES], *["…"] * (len(names) > _MAX_LISTED_NAMES)])


def find_header(sheet: Sheet, expected: Collection[str] = ()) -> Header | None:
    """Read the header of a table whose first data row is not known, preferring a row with the `expected` names."""
    rows = [sheet.get_row(index) for index in range(min(sheet.row_count, _SEARCH_ROWS))]
    if (name_row := _find_name_row(rows, set(map(normalize_name, expected)))) is None:
        return None
    stop = name_row + 1
    while stop < min(len(rows), name_row + _MAX_ROWS_TO_DATA) and _list_texts(rows[stop]) and not _has_data(rows[stop]):
        stop += 1
    names = [format_cell(cell) for cell in rows[name_row]]
    is_used = [any(normalize_cell(row[column]) for row in rows[stop:]) for column in range(len(names))]
    used_names = [name for column, name in enumerate(names) if is_used[column]]
    is_unique = all(used_names) and len(set(used_names)) == len(used_names)
    has_group_row = not is_unique and name_row > 0 and len(_list_texts(rows[name_row - 1])) > 1
    header_rows = range(name_row - has_group_row, stop)
    labels = [[format_cell(cell) for cell in rows[index]] for index in header_rows]
    if not is_unique and len(labels) > 1:
        labels[0] = _fill_group_labels(labels[0], list(map(bool, labels[1])))
    parts = tuple(tuple(filter(None, column)) for column in zip(*labels, strict=True))
    names = names if is_unique else list(map(" ".join, parts))
    names = [name or format_column_letters(column) * is_used[column] for column, name in enumerate(names)]
    return Header(header_rows, tuple(names), parts)


def _find_name_row(rows: list[list[Cell]], expected_keys: set[str]) -> int | None:
    """Rank the rows of text by their expected names, then by being just above data, then by their text cells."""
    filled = [index for index, row in enumerate(rows) if any(map(normalize_cell, row))]
    rows = [rows[index] for index in filled]

    def score_row(index: int) -> tuple[int, bool, int]:
        is_above_data = any(map(_has_data, rows[index + 1 : index + 1 + _MAX_ROWS_TO_DATA]))
        match_count = len(expected_keys.intersection(map(normalize_name, rows[index])))
        return match_count, is_above_data, len(_list_texts(rows[index]))

    candidates = [
        index
        for index, row in enumerate(rows)
        if _list_texts(row) and not any(map(is_date_or_time, row)) and sum(map(bool, map(normalize_cell, row))) > 1
    ]
    if not candidates:
        return None
    best = max(candidates, key=score_row)
    # In concatenated exports a later header may have more columns, but the table starts at the first header.
    for index in candidates[: candidates.index(best)]:
        names = set(_list_texts(rows[index]))
        if _has_data(rows[index + 1]) and len(names) > 1 and names <= set(rows[best]):
            return filled[index]
    return filled[best]


def find_header_rows(block: Block) -> range:
    """Locate the header of a table whose first data row is known, excluding blank rows, titles and comments."""
    stop, columns = block.rows.start, block.non_time_columns
    while stop > max(block.title_start, block.rows.start - 4):
        is_blank = all(is_missing(block.get_cell(stop - 1, column)) for column in columns)
        if not is_blank or any(map(is_time_label, block.get_row(stop - 1))):
            break
        stop -= 1
    start = stop
    while start > max(block.title_start, stop - MAX_HEADER_ROWS):
        cells = block.get_row(start - 1)
        is_time_header = start == stop and any(is_time_label(cell) for cell in cells if isinstance(cell, str))
        is_key_value = normalize_cell(cells[0]).endswith(":") and sum(cell != "" for cell in cells) == 2
        is_comment = is_key_value or normalize_cell(cells[0]).startswith("#")
        is_blank = all(block.get_cell(start - 1, column) == "" for column in columns)
        is_title = start < stop and all(cell == "" for cell in cells[1:])
        if ((is_comment or is_blank) and not is_time_header) or is_title or any(map(is_date, cells)):
            break
        start -= 1
    return range(start, stop) if start < stop else range(block.rows.start, block.rows.start)


def read_header_row(block: Block, row: int, columns: Sequence[int]) -> dict[int, str]:
    """Return the text of `row` by column, filled across merged cells and the blanks that they leave in a CSV file."""
    time_columns = block.time_columns.values()
    texts = dict(zip(block.columns, map(format_cell, block.get_row(row)), strict=True))
    for (top, left), (_bottom, right) in block.sheet.merged_ranges:
        if top == row and left in texts and left > min(time_columns, default=-1):
            texts.update(dict.fromkeys(range(left, right + 1), texts[left]))
    if row < block.header_rows.stop - 1 and sum(bool(texts[c]) for c in block.columns if c not in time_columns) > 1:
        has_subheader = [c not in time_columns and block.get_cell(row + 1, c) != "" for c in block.columns]
        labels = _fill_group_labels([texts[column] for column in block.columns], has_subheader)
        texts.update(zip(block.columns, labels, strict=True))
    return {column: texts[column] for column in columns}


def _fill_group_labels(labels: Sequence[str], has_subheader: Sequence[bool]) -> list[str]:
    """Repeat a group label such as "Raw water" over the blank cells to its right, while the subheaders continue."""
    filled = list(labels)
    for column in range(1, len(filled)):
        if not filled[column] and has_subheader[column] and has_subheader[column - 1]:
            filled[column] = filled[column - 1]
    return filled


def is_time_label(cell: Cell) -> bool:
    return classify_header(cell) in ("date", "year", "month")


def is_non_numeric_date(cell: Cell) -> bool:
    """Like `is_date`, but false for 3.2021, which in a log is a reading and not a month."""
    return is_date(cell) and not is_number(cell)


def is_date_or_time(cell: Cell) -> bool:
    return is_non_numeric_date(cell) or parse_time_of_day(cell) >= 0


def is_text(cell: Cell) -> bool:
    return not (is_missing(cell) or is_number(cell) or is_date_or_time(cell))


def _list_texts(row: Sequence[Cell]) -> list[Cell]:
    return list(filter(is_text, row))


def _has_data(row: Sequence[Cell]) -> bool:
    return any(is_date_or_time(cell) or is_number(cell) for cell in row)
