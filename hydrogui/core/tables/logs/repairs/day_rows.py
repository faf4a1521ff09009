"""Reshape a table with one row per day, whose header gives the time of day of each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hydrogui.core.tables.cells import Cell, Sheet, format_cell, normalize_cell, transpose_rows
from hydrogui.core.tables.layout import is_non_numeric_date, is_text
from hydrogui.core.tables.parsing import is_number, parse_time_of_day, parse_times_of_day
from hydrogui.core.timeseries import SECONDS_PER_DAY

type _Slots = dict[int, tuple[str, int]]  # by column: the sensor's name, and the seconds since midnight

_MAX_TITLE_ROWS = 20
_MAX_DATE_COLUMN = 3
_MIN_TIMES = 2
_MIN_NUMERIC_TIMES = 3
_SERIAL_DATES = (20_000, 80_000)
_CLOCK_HEADER = "Time of day"
_NAME_AND_TIME = re.compile(r"(.*?\D)[ _@(-]*(\d\d?:\d\d(?: ?[AaPp][Mm])?|\d\d?[时点]|(?<=[ _@(])[012]\d[03]0)\)?")
_TIME_AND_NAME = re.compile(r"(\d\d?:\d\d|\d\d?[时点])[ _-]*(\D{3,}|[^\d\x00-\x7f].*)")


def unpivot_day_rows(sheet: Sheet) -> Sheet | None:
    """Return the table with one row per time, or None if `sheet` has another layout.

    Sensors are named above the times, below them, in the same cells, or in a column beside the date.
    Columns without a time of day, such as daily averages, are dropped.
    """
    for first_row in range(1, min(sheet.row_count, _MAX_TITLE_ROWS)):
        cells = sheet.get_row(first_row)
        date_column = next((index for index, cell in enumerate(cells[:_MAX_DATE_COLUMN]) if _is_day(cell)), None)
        if date_column is None or not any(map(is_number, cells[date_column + 1 :])):
            continue
        for time_row in range(first_row - 1, max(first_row - 4, -1), -1):
            if slots := _find_slots(sheet, time_row, first_row, date_column):
                return _build_sheet(sheet, slots, first_row, date_column)
        return None
    return None


def _is_day(cell: Cell) -> bool:
    is_serial = isinstance(cell, int | float) and _SERIAL_DATES[0] < cell < _SERIAL_DATES[1]
    return is_serial or is_non_numeric_date(cell)


def _find_slots(sheet: Sheet, time_row: int, first_row: int, date_column: int) -> _Slots:
    cells = {column: cell for column, cell in enumerate(sheet.get_row(time_row)) if column > date_column}
    if named_slots := _split_named_times(cells):
        return named_slots
    times = _parse_time_headers(cells)
    if len(set(times.values())) < _MIN_TIMES:
        return {}
    slots: _Slots = {}
    below = sheet.get_row(time_row + 1) if time_row + 1 < first_row else []
    if len(times) == len(set(times.values())) and below and _are_names_repeated(below, times):
        time = -1
        for column, cell in cells.items():
            time = times.get(column, -1 if normalize_cell(cell) else time)
            slots |= {column: (format_cell(below[column]), time)} if time >= 0 and is_text(below[column]) else {}
    else:
        above = sheet.get_row(time_row - 1) if time_row else [""] * len(sheet.columns)
        name = ""
        for column in cells:
            name = format_cell(above[column]) or name
            slots |= {column: (name, times[column])} if column in times else {}
    return slots if len(set(slots.values())) == len(slots) else {}


def _are_names_repeated(names: Sequence[Cell], times: dict[int, int]) -> bool:
    """Whether each time spans several columns, the first of which always has the same name."""
    columns = sorted(times)
    return columns[1] - columns[0] > 1 and len({names[column] for column in columns}) == 1


def _split_named_times(cells: dict[int, Cell]) -> _Slots:
    """Parse headers such as "Turbidity 04:00" or "4时浊度"."""
    slots: _Slots = {}
    for column, cell in cells.items():
        text = normalize_cell(cell) if isinstance(cell, str) and parse_time_of_day(cell) < 0 else ""
        if match := _NAME_AND_TIME.fullmatch(text):
            name, time = match.groups()
        elif match := _TIME_AND_NAME.fullmatch(text):
            time, name = match.groups()
        else:
            continue
        seconds = parse_time_of_day(f"{time[:2]}:{time[2:]}" if time.isdecimal() else time)
        slots |= {column: (name.strip(" _@(-"), seconds)} if seconds >= 0 and is_text(name) else {}
    counts = Counter(name for name, _seconds in slots.values())
    has_clock_text = any(re.search("[:时点]", format_cell(cells[column])) for column in slots)
    is_series = bool(slots) and min(counts.values()) >= (_MIN_TIMES if has_clock_text else _MIN_NUMERIC_TIMES)
    return slots if is_series and 2 * len(slots) > len(cells) and len(set(slots.values())) == len(slots) else {}


def _parse_time_headers(cells: dict[int, Cell]) -> dict[int, int]:
    """Return the seconds by column. Bare numbers may also number filters, so they must divide a day evenly."""
    filled = {column: cell for column, cell in cells.items() if normalize_cell(cell)}
    seconds = parse_times_of_day(list(filled.values())).tolist() if filled else []
    times = {column: second for column, second in zip(filled, seconds, strict=True) if second >= 0}
    if times and all(parse_time_of_day(filled[column]) < 0 for column in times):
        unique = sorted({second % SECONDS_PER_DAY for second in times.values()})
        is_even = unique == list(range(unique[0], SECONDS_PER_DAY, SECONDS_PER_DAY // len(unique)))
        is_military = (
            all(re.fullmatch(r"\d\d[03]0", format_cell(filled[column])) for column in times) and unique[0] < 36_000
        )
        if not (is_military or (is_even and len(unique) >= _MIN_NUMERIC_TIMES)):
            return {}
    return times if 2 * len(times) > len(filled) else {}


def _build_sheet(sheet: Sheet, slots: _Slots, first_row: int, date_column: int) -> Sheet | None:
    label_columns = [column for column in range(min(slots)) if is_text(sheet.columns[column][first_row])]
    has_names = len({name for name, _seconds in slots.values()}) > 1 or not label_columns
    if has_names and not all(name for name, _seconds in slots.values()):
        return None
    days: list[tuple[Cell, dict[tuple[str, int], Cell]]] = []  # a date, and its cells by sensor and time
    is_in_day = False
    for row in map(sheet.get_row, range(first_row, sheet.row_count)):
        if _is_day(row[date_column]):
            days.append((row[date_column], {}))
        # With one row per sensor, the date may be merged over them. Any other row without a date is a total or a note.
        is_in_day = _is_day(row[date_column]) or (is_in_day and not has_names and not normalize_cell(row[date_column]))
        for column, (name, time) in slots.items() if is_in_day else ():
            days[-1][1].setdefault((name if has_names else format_cell(row[label_columns[0]]), time), row[column])
    names = list(dict.fromkeys(name for _date, cells in days for name, _time in cells if name))
    start = slots[min(slots)][1] % SECONDS_PER_DAY
    times = sorted({time for _name, time in slots.values()}, key=lambda time: time + SECONDS_PER_DAY * (time < start))
    date_header = next(filter(is_text, reversed(sheet.columns[date_column][max(first_row - 3, 0) : first_row])), "Date")
    rows: list[list[Cell]] = [[date_header, _CLOCK_HEADER, *names]]
    for date, cells in days:
        for time in times:  # the blank date of a time after midnight is later filled with the next day
            clock = f"{time // 3600:02}:{time // 60 % 60:02}"
            rows.append([date if time >= start else "", clock, *(cells.get((name, time), "") for name in names)])
    return replace(sheet, columns=transpose_rows(rows), merged_ranges=())
