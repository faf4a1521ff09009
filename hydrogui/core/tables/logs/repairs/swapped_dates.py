"""Restore the dates whose day and month Excel exchanged on entry.

With a month-first locale, Excel stores a typed 05/03/2024 as 3 May, and leaves 13/03/2024 as text.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.tables.cells import Cell, Sheet
from hydrogui.core.tables.parsing import NO_DATE, parse_dates

_MIN_SAVED_DAYS = 25  # exchanging day and month moves a date by at least 27 days
_MIN_DATE_COUNT = 3
_MIN_ROWS_PER_DATE = 3


def repair_swapped_dates(sheets: Sequence[Sheet]) -> list[tuple[Sheet, int]]:
    """Return each sheet with the number of its repaired cells. Columns continue through the sheets of a workbook."""
    columns, counts = [list(sheet.columns) for sheet in sheets], [0] * len(sheets)
    for index in range(max(map(len, columns), default=0)):
        dated = [number for number, cells in enumerate(columns) if index < len(cells) and _has_dates(cells[index])]
        cells = [
            cell for sheet_columns in columns if dated and index < len(sheet_columns) for cell in sheet_columns[index]
        ]
        if dated and _is_swapped(cells):
            for number in dated:
                original = columns[number][index]
                columns[number][index] = repaired = list(map(_swap_day_and_month, original))
                counts[number] += sum(old != new for old, new in zip(original, repaired, strict=True))
    return [(replace(sheet, columns=columns[number]), counts[number]) for number, sheet in enumerate(sheets)]


def _has_dates(cells: Sequence[Cell]) -> bool:
    return not {dt.date, dt.datetime}.isdisjoint(map(type, cells))


def _swap_day_and_month(cell: Cell) -> Cell:
    return cell.replace(month=cell.day, day=cell.month) if isinstance(cell, dt.date) and cell.year > 1900 else cell


def _is_swapped(cells: Sequence[Cell]) -> bool:
    """Whether the exchange makes the dates follow each other, in a column that has text dates or many rows a day."""
    if any(isinstance(cell, dt.date) and cell.day > 12 and cell.year > 1900 for cell in cells):
        return False
    is_native = np.array([isinstance(cell, dt.date) and cell.year > 1900 for cell in cells])
    is_text = np.array([isinstance(cell, str) and cell[:1].isdecimal() for cell in cells])
    days = np.full(len(cells), NO_DATE)
    try:
        texts = parse_dates(list(compress(cells, is_text)) or [""], allow_serials=False)
    except InputError:  # the text dates do not show which of their fields is the day
        return False
    days[is_text] = texts.days if texts.order else NO_DATE
    has_text_dates, swapped_days = (days != NO_DATE).any(), days.copy()
    natives = list(compress(cells, is_native))
    if not natives:
        return False
    days[is_native] = parse_dates(natives).days
    swapped_days[is_native] = parse_dates(list(map(_swap_day_and_month, natives))).days
    if _measure_path(swapped_days) + _MIN_SAVED_DAYS > _measure_path(days):
        return False
    dates, swapped_dates = np.unique(days[is_native]), np.unique(swapped_days[is_native])
    if has_text_dates or len(dates) < _MIN_DATE_COUNT or len(cells) < _MIN_ROWS_PER_DATE * len(dates):
        return bool(has_text_dates)
    return bool(np.diff(dates).min() >= _MIN_SAVED_DAYS and np.median(np.diff(swapped_dates)) == 1)


def _measure_path(days: IntArray) -> int:
    """Return the total distance, in days, between the dates of consecutive rows."""
    return int(np.abs(np.diff(days[days != NO_DATE])).sum())
