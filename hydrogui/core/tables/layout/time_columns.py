"""Detect time columns: dates, or separate years, months, days and times of day."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.tables.cells import Cell, Sheet, normalize_cell
from hydrogui.core.tables.parsing import (
    DEKAD_START_DAYS,
    DITTO_MARKS,
    ColumnRole,
    classify_header,
    has_flow_term,
    is_date,
    is_generic,
    is_number,
    is_ordinal_date,
    normalize_words,
    parse_dates,
    parse_day,
    parse_day_of_year,
    parse_grouped_year,
    parse_month_day,
    parse_month_number,
    parse_time_of_day,
    parse_two_digit_year,
    parse_year,
    split_unit,
)

TimePart = Literal["date", "year", "end_year", "month", "month_day", "day", "day_of_year", "clock"]
_Assigned = dict[TimePart, int]  # the column index of each part detected so far

_SCAN_ROWS = 1500  # allows for a long preamble
_PROBE_COUNT = 9
_MAX_ROW_NUMBER = 1097  # a daily series that starts at a serial date up to this is a row counter
_SAMPLE_SIZE = 400  # more than a year of days
_NUMERIC_DATE = re.compile(r"-?\d{4}[\d.,]*")
# Dates on which a row was revised or the station opened, as opposed to measurement dates.
_METADATA_HEADER = re.compile(
    r"^(last |date )?(updated?|modified|revised|created|opened)( date| time| at| on)?$"
    r"|^(修改|录入|设站)(日期|时间)$"
)
# Headers that take precedence over the column to their left: "Start" over "End", "Month" over "WY month".
_PRIORITY_HEADERS = {
    "date": re.compile(r"(start|from|begin)( date| time)?|(开始|起始)(日期|时间)"),
    "month": re.compile("month|月份?"),
}
PART_PARSERS: dict[TimePart, Callable[[Cell], int]] = {
    "year": parse_grouped_year,
    "end_year": parse_year,
    "month": lambda cell: parse_month_number(normalize_cell(cell).rpartition("年")[2]),  # 1958年1月, 2月, 3月
    "month_day": parse_month_day,
    "day": parse_day,
    "day_of_year": parse_day_of_year,
}
PART_PREDICATES: dict[TimePart, Callable[[Cell], object]] = {
    "date": lambda cell: is_date(cell) or is_ordinal_date(cell) or _NUMERIC_DATE.fullmatch(normalize_cell(cell)),
    "year": lambda cell: parse_grouped_year(cell) or parse_two_digit_year(cell),
    "month": parse_month_number,
    "month_day": parse_month_day,
    "day": parse_day,
}


class _ColumnSample:
    """The non-empty cells at the top of a column. `first` arguments are the first data cell."""

    def __init__(self, sheet: Sheet, index: int, rows: range) -> None:
        self.index, self._sheet, self._rows = index, sheet, rows
        self.serial_epoch = sheet.serial_epoch
        self._cells_above = sheet.columns[index][max(rows.start - 3, 0) : rows.start]
        self._column = sheet.columns[index][rows.start : rows.stop]
        self._cells = [cell for cell in self._column[:_SCAN_ROWS] if cell not in DITTO_MARKS]
        self._probes = self._cells[:: max(len(self._cells) // _PROBE_COUNT, 1)] + self._cells[10:11] + self._cells[-1:]

    @property
    def is_constant(self) -> bool:
        column = self._column
        return len(column) > 40 and len({column[-1], column[len(column) // 2], *self._cells[-30:]}) == 1

    def select(self, predicate: Callable[[Cell], object]) -> list[Cell]:
        """Return the cells that satisfy `predicate`, provided they are the majority from the first match on."""
        if not any(map(predicate, self._probes)):
            return []
        start = next(index for index, cell in enumerate(self._cells) if predicate(cell))
        sample = self._cells[start : start + _SAMPLE_SIZE]
        matches = set(filter(predicate, set(sample)))
        indices = [index for index, cell in enumerate(sample) if cell in matches]
        # Exclude trailing footnotes, which may outnumber the rows of a short table.
        row_count = indices[-1] + 1 if len(indices) >= 12 else len(sample)
        return [sample[index] for index in indices] if 2 * len(indices) >= row_count else []

    def has_repeats_in(self, other_column: int) -> bool:
        """Whether consecutive cells of `other_column` are often equal, like months next to days."""
        cells = self._sheet.columns[other_column][self._rows.start :][:_SAMPLE_SIZE]
        return sum(earlier == later for earlier, later in pairwise(cells)) > 0.45 * len(cells)

    def is_sufficient(self, cells: list[Cell]) -> bool:
        """Whether `cells` are too many to be isolated dates in titles or footnotes."""
        return len(cells) >= min(3, 1 + len(self._column) // 12)

    def get_headers(self, first: Cell) -> list[str]:
        cells = [*self._cells_above, *self._cells[: self._cells.index(first)]][-3:]
        return [cell for cell in cells if isinstance(cell, str) and cell and not is_number(cell)]

    def classify_headers(self, first: Cell) -> set[ColumnRole | None]:
        return set(map(classify_header, self.get_headers(first)))

    def has_year_header(self, first: Cell) -> bool:
        """Whether the nearest header with a role means year. A title further up may have another role."""
        return next(filter(None, map(classify_header, reversed(self.get_headers(first)))), None) == "year"

    def has_priority(self, part: TimePart) -> bool:
        cells, pattern = [*self._cells_above, *self._cells[:3]], _PRIORITY_HEADERS.get(part)
        return pattern is not None and any(pattern.fullmatch(normalize_words(cell)) for cell in cells)


def find_time_columns(sheet: Sheet, rows: range, columns: Iterable[int], parts: Sequence[TimePart]) -> _Assigned:
    """Scan `columns` from the left, and assign to each the first unassigned item of `parts` that it matches."""
    assigned: _Assigned = {}
    for index in columns:
        column = _ColumnSample(sheet, index, rows)
        for part in parts:
            if part not in assigned and _PART_DETECTORS[part](column, assigned):
                assigned[part] = index
                break
            may_override = assigned.get(part) == index - 1 and column.has_priority(part)
            if may_override and not _ColumnSample(sheet, index - 1, rows).has_priority(part):
                assigned[part] = index if _PART_DETECTORS[part](column, assigned) else index - 1
                break
        if assigned and index > max(assigned.values()) + 8:
            break
    return assigned


def _is_sequential(numbers: Sequence[int], period: int = 0) -> bool:
    """Whether at least 70% of the steps are 0 or ±1 (modulo `period`), as for date parts but not for flows."""
    steps = np.diff(numbers)
    if period:
        steps = (steps + 1) % period - 1
    return len(steps) == 0 or bool(np.mean(np.abs(steps) <= 1) >= 0.7)


def _is_date_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    if not column.is_sufficient(cells := column.select(is_date)):
        ordinals = column.select(is_ordinal_date)  # without a date header, 2021-073 may be a sample number
        return (bool(ordinals) and "date" in column.classify_headers(ordinals[0])) or _is_numeric_date_column(column)
    has_year_spans = len(cells) > 1 and all(parse_year(cell) < 0 for cell in cells)
    is_metadata = any(_METADATA_HEADER.search(normalize_words(text)) for text in column.get_headers(cells[0])[-1:])
    return not (has_year_spans or is_metadata or column.is_constant)


def _is_numeric_date_column(column: _ColumnSample) -> bool:
    """Whether the column holds dates as numbers: 195801, 1958.01 or Excel serial dates."""
    if not (cells := column.select(lambda cell: is_number(cell) and re.match(r"-?\d{3}", normalize_cell(cell)))):
        return False
    has_header = bool(column.classify_headers(cells[0]) & {"date", "month", "day"})
    try:
        dates = parse_dates(cells, allow_serials=False)
        if is_serial := not dates.is_valid.any():
            dates = parse_dates(cells, serial_epoch=column.serial_epoch)
    except InputError:
        return False
    days = dates.days[dates.is_valid]
    steps = np.abs(np.diff(days))
    if len(days) < 0.8 * len(cells) or not steps.any():
        return has_header and not is_serial
    nonzero_steps = steps[steps > 0]
    is_monthly = np.mean((nonzero_steps >= 28) & (nonzero_steps <= 31)) > 0.8
    if not is_serial:
        return bool(has_header or is_monthly or np.mean(nonzero_steps == 1) > 0.8)
    if not has_header:  # any number is a valid serial date, so only monthly steps are evidence
        return bool(is_monthly and len(nonzero_steps) > 4)
    # Row numbers parse as consecutive days from the epoch.
    return bool(is_monthly or (days.min() > column.serial_epoch + _MAX_ROW_NUMBER and np.median(steps) <= 31))


def _is_year_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    if not (cells := column.select(parse_year)):
        if cells := column.select(parse_grouped_year):
            return column.has_year_header(cells[0]) and _is_sequential(list(map(parse_grouped_year, cells)))
        cells = column.select(parse_two_digit_year)
        years = [abs(parse_two_digit_year(cell)) for cell in cells]
        return bool(cells) and column.has_year_header(cells[0]) and _is_sequential(years, 100)
    if len(column.select(is_date)) > len(cells) or (len(cells) == 1 and is_date(cells[0])):
        return False  # among other months, 2000-01 is January and not a water year
    years, roles = [abs(parse_year(cell)) for cell in cells], column.classify_headers(cells[0])
    if roles & {"year", "date"}:
        return True
    is_flow = any(has_flow_term(text) and is_generic(split_unit(text)[0]) for text in column.get_headers(cells[0])[-1:])
    if is_flow or roles & {"station", "metadata"}:
        return False
    return _is_sequential(years) and (len(set(years)) > 1 or column.index == 0)


def _is_end_year_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    return assigned.get("year") == column.index - 1 and _is_year_column(column, assigned)


def _is_month_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    if not (cells := column.select(parse_month_number)):
        return False
    months, roles = list(map(parse_month_number, cells)), column.classify_headers(cells[0])
    if "month" in roles or not any(map(is_number, cells)):
        return True
    if "day" in roles or len(column.select(parse_day)) > len(cells):  # days or row numbers, which exceed 12
        return False
    follows_year = assigned.get("year") == column.index - 1 and not roles
    return _is_sequential(months, 12) and (len(set(months)) > 9 or follows_year)


def _is_month_day_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    return len({parse_month_day(cell) % 100 for cell in column.select(parse_month_day)}) >= 28


def _is_day_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    if not (cells := column.select(parse_day)):
        return False
    days, roles = list(map(parse_day, cells)), column.classify_headers(cells[0])
    if len(column.select(parse_day_of_year)) > 1.5 * len(days) + 3 or (min(days) >= 28 and len(days) > 4):
        return False
    if "day" in roles or all(normalize_cell(cell) in DEKAD_START_DAYS for cell in cells):
        return True
    is_within_months = "month" not in assigned or column.has_repeats_in(assigned["month"])
    return len(set(days)) >= 28 and _is_sequential(days) and "metadata" not in roles and is_within_months


def _is_day_of_year_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    cells = column.select(parse_day_of_year)
    days, follows_year = list(map(parse_day_of_year, cells)), assigned.get("year") == column.index - 1
    if max(days, default=0) <= 31:
        return False
    return "day" in column.classify_headers(cells[0]) or (follows_year and max(days) >= 365 and _is_sequential(days))


def _is_time_of_day_column(column: _ColumnSample, assigned: _Assigned) -> bool:
    if column.is_sufficient(column.select(lambda cell: parse_time_of_day(cell) >= 0 and not is_date(cell))):
        return True
    cells = column.select(is_number) if assigned and column.index == max(assigned.values()) + 1 else []
    if not cells or len(normalize_cell(cells[0])) == 5:
        return False
    if roles := column.classify_headers(cells[0]):
        return bool(roles & {"clock", "date"})
    are_hours = all(re.fullmatch(r"[01]?\d|2[0-4]", normalize_cell(cell)) for cell in cells)
    return assigned.get("day") == column.index - 1 and are_hours and column.has_repeats_in(assigned["day"])


_PART_DETECTORS: dict[TimePart, Callable[[_ColumnSample, _Assigned], bool]] = {
    "date": _is_date_column,
    "year": _is_year_column,
    "end_year": _is_end_year_column,
    "month": _is_month_column,
    "month_day": _is_month_day_column,
    "day": _is_day_column,
    "day_of_year": _is_day_of_year_column,
    "clock": _is_time_of_day_column,
}
