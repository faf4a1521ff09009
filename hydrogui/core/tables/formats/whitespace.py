"""Split whitespace-delimited and fixed-width text into rows."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from hydrogui.core.tables.parsing import classify_header

_FORTRAN_DATE = re.compile(r"[12]\d{3}[ 1]\d[ 123]\d ")  # format I4,I2,I2: 10 January 1958 is "1958 110"
_TOKEN = re.compile(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]]| \d\d?:\d\d\S*)?')


def split_on_whitespace(text: str) -> tuple[list[list[str]], frozenset[int]]:
    """Return the rows, and the indices of short rows that could not be aligned with the columns by position."""
    lines = text.expandtabs().splitlines()
    if any(re.match(r"\d{4} \d{3} ", line) for line in lines[:400]) and all(
        _FORTRAN_DATE.match(line) for line in lines if line[:1].isdigit()
    ):
        lines = [line[:8].replace(" ", "0") + line[8:] if line[:1].isdigit() else line for line in lines]
    rows = [[line] if line.startswith("#") else [token.strip('"') for token in _TOKEN.findall(line)] for line in lines]
    widths = Counter(len(row) for row in rows if row and row[0][:1].isdigit())
    if not widths:
        return rows, frozenset()
    width = max(size for size, count in widths.items() if count > 1 or widths.total() < 4 or size == min(widths))
    full_lines = [line for line, row in zip(lines, rows, strict=True) if len(row) == width and row[0][:1].isdigit()]
    sample = full_lines[:: 1 + len(full_lines) // 500]
    boundaries, is_padded, unaligned_rows = _find_column_boundaries(sample), _is_padded(sample), set()
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        names = _TOKEN.findall(line.lstrip("#")) if line.startswith("#") else []
        if len(names) == width and classify_header(names[0]) in ("date", "year") and ":" not in line:
            rows[index] = names  # a header written as a comment
        if len(row) in (0, 1, width):
            continue
        columns = [bisect_right(boundaries, sum(token.span()) / 2) for token in _TOKEN.finditer(line)]
        if len(names := re.split(" {2,}", line.strip())) == width:
            rows[index] = names  # a header whose names contain single spaces
        elif len(row) == width - 1 and line[0] in ' "' and not row[0][:1].isdigit():
            rows[index] = ["", *row]  # a header without a name for the first column
        elif len(set(columns)) == len(row) and (is_padded or columns[-1] >= len(row)):
            cells_by_column = dict(zip(columns, row, strict=True))
            rows[index] = [cells_by_column.get(column, "") for column in range(width)]
        elif len(row) < width:
            rows[index] = _pad_short_months(row, rows[index - 1] or [""])
            if len(rows[index]) < width:
                unaligned_rows.add(index)
    return rows, frozenset(unaligned_rows)


def _is_padded(lines: list[str]) -> bool:
    """Whether the separators vary in length. If not, the columns line up only because the numbers are equally long."""
    return len({len(spaces) for line in lines for spaces in re.findall(r"(?<=\S) +(?=\S)", line)[1:]}) > 1


def _pad_short_months(row: list[str], previous: list[str]) -> list[str]:
    """In a yearbook's row for day 29, 30 or 31, insert empty cells for the months that lack that day."""
    months = {("28", "29"): (2,), ("29", "30"): (2,), ("30", "31"): (2, 4, 6, 9, 11)}.get((previous[0], row[0]), ())
    if len(previous) != 13 or len(row) + len(months) != 13:
        return row
    cells = iter(row)
    return ["" if month in months else next(cells) for month in range(13)]


def _find_column_boundaries(lines: list[str]) -> list[float]:
    """Return the character offsets between columns, or an empty list if the columns overlap."""
    columns = zip(*([token.span() for token in _TOKEN.finditer(line)] for line in lines), strict=True)
    spans = [(min(start for start, _end in column), max(end for _start, end in column)) for column in columns]
    if any(left[1] >= right[0] for left, right in pairwise(spans)):
        return []
    return [(left[1] + right[0]) / 2 for left, right in pairwise(spans)]
