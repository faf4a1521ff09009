"""Detect a horizontal time axis: a header row whose labels are months, days, years or dates."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Literal

from hydrogui.core.tables.cells import Cell, normalize_cell
from hydrogui.core.tables.parsing import (
    DEKAD_START_DAYS,
    MONTHS_BY_NAME,
    DateOrder,
    classify_header,
    is_date,
    is_number,
    is_summary,
    parse_dates,
    parse_day,
    parse_month_day,
    parse_month_number,
    parse_year,
)

_MONTH_INITIALS = "JFMAMJJASOND"
_ROMAN_MONTHS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_DEKADS_PER_YEAR = 36

_Cells = dict[int, Cell]  # the non-empty cells of a row, by column index
_Labels = dict[int, int]


@dataclass(frozen=True)
class TimeAxis:
    part: Literal["month", "month_day", "day", "year", "date"]
    labels: _Labels  # by column index; encoded as in `date_parts`, or days since 1970-01-01 for "date"


def detect_time_axes(row: Sequence[Cell], date_order: DateOrder | None = None) -> Iterator[TimeAxis]:
    """Yield every valid interpretation of `row` as a time axis, in order of precedence."""
    cells = {column: cell for column, cell in enumerate(row) if cell != ""}
    month_days = _parse_labels(cells, lambda cell: parse_month_day(cell) if isinstance(cell, str) else 0)
    if len(month_days) >= _DEKADS_PER_YEAR:
        yield TimeAxis("month_day", month_days)
    elif dekads := _find_numbered_labels(cells, _DEKADS_PER_YEAR):
        yield TimeAxis("month_day", {column: encode_dekad(number) for column, number in dekads.items()})
    if months := _find_month_labels(cells):
        yield TimeAxis("month", months)
    if days := _find_day_labels(cells):
        yield TimeAxis("day", days)
    if years := _find_year_labels(cells):
        yield TimeAxis("year", years)
    if dates := _find_date_labels(cells, date_order):
        yield TimeAxis("date", dates)


def encode_dekad(number: int) -> int:
    """Return 100 × month + first day of the year's dekad `number`, from 1 to 36."""
    return 100 * ((number + 2) // 3) + 10 * ((number - 1) % 3) + 1


def subdivide_time_axis(axis: TimeAxis, header: Sequence[Cell], subheader: Sequence[Cell]) -> TimeAxis | None:
    """Extend each label over its subcolumns (dekads, or mean, peak and flag); None if there are no subcolumns."""
    labels, label = {}, 0
    for column, (cell, name) in enumerate(zip(header, subheader, strict=True)):
        label = axis.labels.get(column, label if cell == "" else 0)
        if not label:
            continue
        is_text = isinstance(name, str) and not is_number(name)
        if not is_text or parse_year(name) or parse_month_number(name) or is_date(name):
            return None
        if name and classify_header(name) is None:
            labels[column] = label
    if labels.keys() <= axis.labels.keys():
        return None
    dekads = {column: day for column in labels if (day := DEKAD_START_DAYS.get(normalize_cell(subheader[column])))}
    if axis.part == "month" and dekads:
        return TimeAxis("month_day", {column: 100 * labels[column] + day for column, day in dekads.items()})
    return TimeAxis(axis.part, labels)


def _parse_labels(cells: _Cells, parse: Callable[[Cell], int]) -> _Labels:
    return {column: label for column, cell in cells.items() if (label := parse(cell))}


def _find_month_labels(cells: _Cells) -> _Labels:
    """Try month names, Roman numerals, numbers, initials and names embedded in text, in that order."""
    months = _parse_labels(cells, parse_month_number)
    named = {column: month for column, month in months.items() if not is_number(cells[column])}
    if len(set(named.values())) >= 3:
        return _add_misspelled_months(named, cells)
    texts = {column: normalize_cell(cell) for column, cell in cells.items()}
    numerals = {column: _ROMAN_MONTHS.index(text) + 1 for column, text in texts.items() if text in _ROMAN_MONTHS}
    if _is_month_cycle(numerals):
        return numerals
    continues_past_12 = (parse_day(cell) == 13 and parse_day(cells.get(c + 1, "")) for c, cell in cells.items())
    if _is_month_cycle(months) and not any(continues_past_12):
        return months
    steps = {(later - earlier) % 12 for earlier, later in pairwise(months.values())}
    is_consecutive = sum(map(is_number, cells.values())) == len(months) > 3 and steps == {1}
    if is_consecutive and months[min(months)] > 1 and classify_header(cells[min(cells)]) == "year":
        return months  # a flood season; numbers that start at 1 could be quarters or stations
    initials = dict([(column, text.upper()) for column, text in texts.items() if len(text.upper()) == 1][-12:])
    if len(initials) == 12 and (first := (2 * _MONTH_INITIALS).find("".join(initials.values()))) >= 0:
        return {column: (first + offset) % 12 + 1 for offset, column in enumerate(initials)}
    embedded = _parse_labels(cells, _extract_month)
    return embedded if _is_month_cycle(embedded) else {}


def _add_misspelled_months(months: _Labels, cells: _Cells) -> _Labels:
    """Add the unrecognized labels whose month follows from their position among `months`."""
    pairs = [(left, right, (months[right] - months[left]) % 12) for left, right in pairwise(months)]
    stride = min((right - left for left, right, step in pairs if step == 1), default=0)
    if not stride:
        return months
    labels = dict(months)
    for left, right, step in pairs:
        if right - left == step * stride:
            labels |= {left + offset * stride: (months[left] + offset - 1) % 12 + 1 for offset in range(step)}
    # Totals and row labels also adjoin the two ends, so a label there must resemble the month's name.
    for column, step in ((min(months), -1), (max(months), 1)):
        month, cell = (months[column] + step - 1) % 12 + 1, cells.get(column + step * stride, "")
        text, names = normalize_cell(cell).lower(), [name for name, number in MONTHS_BY_NAME.items() if number == month]
        if len(months) > 6 and not classify_header(cell) and get_close_matches(text, names, cutoff=0.65):
            labels[column + step * stride] = month
    return {c: labels[c] for c in sorted(labels) if c in months or not is_summary(normalize_cell(cells.get(c, "")))}


def _extract_month(cell: Cell) -> int:
    """Return the month embedded in a header such as `Q_Jan` or `1月流量`, or 0."""
    if not isinstance(cell, str) or is_date(cell) or classify_header(cell) == "metadata":
        return 0
    text = normalize_cell(cell)
    months = [month for word in re.findall(r"[A-Za-z]{3,}|\d+月", text) if (month := parse_month_number(word))]
    return months[0] if len(months) == 1 and not re.search(r"\d[-~]\d", text) else 0


def _is_month_cycle(months: _Labels) -> bool:
    return len(months) >= 12 and all((later - earlier) % 12 == 1 for earlier, later in pairwise(months.values()))


def _find_numbered_labels(cells: _Cells, count: int) -> _Labels:
    """Find the labels 1 to `count`, bare or with a common prefix (FLOW1, FLOW2). Up to three may be mistyped."""
    by_prefix: dict[str, _Labels] = {}
    for column, cell in cells.items():
        match = re.fullmatch(r"([A-Za-z_ 第]*)(\d+)(?:日|号|旬|st|nd|rd|th)?", normalize_cell(cell))
        if match and classify_header(match[1]) != "metadata":
            by_prefix.setdefault(match[1], {})[column] = int(match[2])
    for labels in by_prefix.values():
        if list(labels.values()) == list(range(1, count + 1)):
            return labels
        stride, remainder = divmod(max(labels) - min(labels), count - 1)
        expected = {min(labels) + stride * index: index + 1 for index in range(count)}
        if not remainder and len(expected.items() & labels.items()) >= count - 3:
            return expected
    return {}


def _find_day_labels(cells: _Cells) -> _Labels:
    """Find the days of one month, or the first days of its three dekads."""
    for day_count in (31, 30, 29, 28) if len(cells) > 25 else ():
        if days := _find_numbered_labels(cells, day_count):
            return days
    days = {c: DEKAD_START_DAYS[match[0]] for c in cells if (match := re.match("[上中下]旬", normalize_cell(cells[c])))}
    return days if list(days.values()) == [1, 11, 21] else {}


def _find_year_labels(cells: _Cells) -> _Labels:
    years = _parse_labels(cells, parse_year)
    steps = [abs(later) - abs(earlier) for earlier, later in pairwise(years.values())]
    is_monotonic = all(0 < step < 50 for step in steps) or all(-50 < step < 0 for step in steps)
    return years if is_monotonic and not any(is_number(cells[column]) for column in cells.keys() - years) else {}


def _find_date_labels(cells: _Cells, date_order: DateOrder | None) -> _Labels:
    texts = {column: normalize_cell(cell) for column, cell in cells.items()}
    columns = [c for c in cells if is_date(cells[c]) or re.fullmatch(r"[12]\d{3}[.,]?[01]\d?(\d\d)?", texts[c])]
    if len(columns) < 3 or 2 * len(columns) < len(cells):
        return {}
    # Include mistyped dates between valid ones, so that they are reported instead of skipped.
    interior = [c for c in cells if columns[0] < c < columns[-1] and not parse_year(cells[c])]
    columns = sorted({*columns, *(c for c in interior if re.fullmatch(r"\d{3,5}([-/.]\w{1,3}){1,2}", texts[c]))})
    dates = parse_dates([cells[column] for column in columns], date_order, allow_serials=False)
    return dict(zip(columns, dates.days.tolist(), strict=True)) if dates.is_valid.mean() > 0.8 else {}
