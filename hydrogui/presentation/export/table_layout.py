"""Fits the columns of a table to a page, so that no number or word is broken across lines."""

import re
from collections.abc import Iterable
from dataclasses import replace

from hydrogui.presentation.content import Column, Table
from hydrogui.presentation.formatting import format_cell, measure_text_width

CELL_MARGIN_POINTS = 3
_POINTS_PER_CHARACTER = 4.4  # the mean for 8-point text
_MAX_PREFERRED_CHARACTERS, _MAX_WORD_CHARACTERS, _MIN_TEXT_CHARACTERS, _MIN_HEADER_CHARACTERS = 30, 19, 12, 6
_WORD = re.compile(r"[^\s\u2e80-\uffff]+")  # East Asian text wraps between any two characters


def split_wide_table(table: Table, page_width: float) -> list[Table]:
    """Return tables that each fit `page_width` points. Each repeats the leading text columns; the last has the note."""
    widths = [minimum for minimum, _preferred in _measure_columns(table)]
    key_count = 0
    while key_count < len(widths) - 1 and table.columns[key_count].is_left_aligned:
        if sum(widths[: key_count + 1]) > 0.6 * page_width:
            break
        key_count += 1
    parts = [list(range(key_count))]
    group_stops = {span.start: span.stop for group, span in table.list_column_groups() if group}
    for index in range(key_count, len(widths)):
        following = range(index, group_stops.get(index, index + 1))  # a group moves to the next table as a whole
        if len(parts[-1]) > key_count and sum(widths[i] for i in (*parts[-1], *following)) > page_width:
            parts.append(list(range(key_count)))
        parts[-1].append(index)
    return [replace(table.select_columns(part), note=table.note if part is parts[-1] else "") for part in parts]


def compute_column_widths(table: Table, page_width: float) -> list[float]:
    """Return widths in points that sum to `page_width`. Spare width first goes to the columns that would wrap."""
    measured = _measure_columns(table)
    min_total, preferred_total = map(sum, zip(*measured, strict=True))
    fraction = min(max(page_width - min_total, 0) / (preferred_total - min_total or 1), 1)
    widths = [minimum + fraction * (preferred - minimum) for minimum, preferred in measured]
    return [width * page_width / sum(widths) for width in widths]


def _measure_columns(table: Table) -> list[tuple[float, float]]:
    columns = enumerate(table.columns)
    return [_measure_column(column, [format_cell(row[i], column) for row in table.rows]) for i, column in columns]


def _measure_text(text: str) -> float:
    """Return the width in mean characters, in the widest font that a reader may substitute (DejaVu)."""
    extra_width = (
        0.45 * sum(map(str.isupper, text)) + 0.17 * sum(map(str.isdigit, text)) + 1.5 * text.replace("'", "").isalpha()
    )
    return measure_text_width(text) + extra_width - 0.35 * sum(map(text.count, ".,- "))


def _measure_wrapped_text(text: str, min_line_width: int) -> float:
    """Return the width of the longest word, and at least `min_line_width` unless all of `text` is shorter."""
    word_width = max(map(_measure_text, _WORD.findall(text)), default=0)
    return min(max(word_width, min(_measure_text(text), min_line_width)), _MAX_WORD_CHARACTERS)


def _measure_column(column: Column, cells: Iterable[str]) -> tuple[float, float]:
    """Return the minimum and preferred widths in points."""
    texts, title_width = set(cells), _measure_text(column.title)
    minimum = cell_width = max(map(_measure_text, texts), default=1)
    if column.format == "text":
        minimum = max((_measure_wrapped_text(text, _MIN_TEXT_CHARACTERS) for text in texts), default=1)
    minimum = max(minimum, _measure_wrapped_text(column.title, _MIN_HEADER_CHARACTERS))
    preferred = max(minimum, min(cell_width + 1, _MAX_PREFERRED_CHARACTERS), min(title_width, 10))
    margins = 2 * CELL_MARGIN_POINTS
    return margins + _POINTS_PER_CHARACTER * minimum, margins + _POINTS_PER_CHARACTER * preferred
