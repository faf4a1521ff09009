"""The timestamp grammar: extract the numeric fields of a cell, leaving day-month order and century undecided."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.tables.cells import Cell, normalize_cell
from hydrogui.core.tables.parsing.date_parts import (
    DEKAD_START_DAYS,
    MONTHS_BY_NAME,
    TIME_OF_DAY_PATTERN,
    convert_chinese_years,
    parse_time_of_day,
)
from hydrogui.core.timeseries import SECONDS_PER_DAY

# Field layouts. UNKNOWN_ORDER has three numbers; NAMED_MONTH has a day and a two-digit year around a month name.
NOT_A_DATE, YEAR_MONTH_DAY, UNKNOWN_ORDER, NAMED_MONTH = range(4)

NUMBER_PATTERN = re.compile(r"-?\d+([.,]\d+)?")

# Substitutions that turn logger and database timestamps into "DATE TIME". They must be valid for `re` and for RE2.
_DATE = r"(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})"
TIMESTAMP_REWRITES = {
    r"^(?:[A-Za-z]+,? )?([A-Za-z]{3,9}) +(\d\d?) (\d\d?:\S+(?: \S+)?) (\d{4})$": r"\2 \1 \4 \3",  # C's asctime
    r"^(\d\d?)([A-Za-z]{3})(\d\d|\d{4})[: ](\d\d?:)": r"\1-\2-\3 \4",  # 14Mar2021:07:00
    r"^(\d\d?) ?([A-Za-z]{3}) ?(\d{4}),? +(\d\d):?(\d\d)$": r"\1-\2-\3 \4:\5",  # 31Jan2007 2400
    rf"^{_DATE}[-_ T](\d\d?)[-._](\d\d)[-._](\d\d)": r"\1 \2:\3:\4",
    rf"^{_DATE}[-_ T](\d\d?)[-._](\d\d)$": r"\1 \2:\3",
    rf"^{_DATE}[-:/,](\d\d?:\d\d)": r"\1 \2",
    r"( \d\d?:\d\d:\d\d)[: ]\d{3}$": r"\1",  # milliseconds
    r"([AaPp])\. ([Mm])\.$": r"\1\2",
}
_MIN_REWRITE_LENGTH = len("1Mar21 7:00")

_DATE_AND_TIME = re.compile(rf"(.{{5,}}?)(?:[ t_]|, |(?<=日))({TIME_OF_DAY_PATTERN.pattern})")
_DATE_AND_COMPACT_TIME = re.compile(r"([-/.\d]{8,10})[ t]((?:\d\d){1,3})z?")
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?", re.ASCII)  # a fast path
_ORDINAL_DATE = re.compile(r"((?:19|20)\d\d)[-/](\d{3})")
_RANGE_WITHIN_MONTH = re.compile(r"((\d{4}\D\d\d?\D)\d\d?日?) ?(?:[-~至]|to) ?\2\d\d?日?")
_TOKEN = re.compile(r"\d+|[^\W\d_年月日份号]+")
_IGNORED_WORDS = re.compile(
    r"(?<=\d)(st|nd|rd|th)\b|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(星期|周).$|\b(of|de)\b|(?<=\d)m(?=\d)"
)
_NUMERIC_TIMESTAMP = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4})( \d\d?:\d\d(:\d\d)?)?", re.ASCII
)
_SEPARATORS_TO_SPACES = str.maketrans("-/.:年月日", "       ")


class TimestampFields(NamedTuple):
    layout: int = NOT_A_DATE
    first: int = 0
    second: int = 0
    third: int = 0
    seconds: int = 0  # since midnight


def parse_column_fields(cells: Sequence[Cell]) -> IntArray:
    """Return the `TimestampFields` of all cells, with shape (5, len(cells))."""
    fields = _parse_numeric_fields(cells)
    return np.array(list(map(parse_cell_fields, cells)), np.int64).reshape(-1, 5).T if fields is None else fields


def _parse_numeric_fields(cells: Sequence[Cell]) -> IntArray | None:
    """Vectorized fast path for a column of timestamps such as 1958/1/31 or 31.01.1958 08:00."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if not texts or len(texts) < len(cells) or not all(map(_NUMERIC_TIMESTAMP.fullmatch, texts)):
        return None
    field_count = len(texts[0].translate(_SEPARATORS_TO_SPACES).split())
    if len({text.count(":") for text in texts}) > 1:
        return None
    numbers = np.fromstring(" ".join(texts).translate(_SEPARATORS_TO_SPACES), np.int64, sep=" ")
    first, second, third, *time = np.pad(numbers.reshape(-1, field_count), ((0, 0), (0, 6 - field_count))).T
    seconds = 3600 * time[0] + 60 * time[1] + time[2]
    if (time[1] > 59).any() or (seconds > SECONDS_PER_DAY).any() or not third.all():
        return None
    return np.array([np.where(first > 99, YEAR_MONTH_DAY, UNKNOWN_ORDER), first, second, third, seconds])


def parse_cell_fields(cell: Cell) -> TimestampFields:
    if isinstance(cell, dt.date):
        return TimestampFields(YEAR_MONTH_DAY, cell.year, cell.month, cell.day, max(parse_time_of_day(cell), 0))
    if not isinstance(cell, str) or not 4 < len(cell) < 60:
        return TimestampFields()
    if iso := _ISO_DATE.fullmatch(cell):
        return TimestampFields(YEAR_MONTH_DAY, int(iso[1]), int(iso[2]), max(int(iso[3] or 1), 1))
    text = normalize_cell(cell).lstrip("'")
    if NUMBER_PATTERN.fullmatch(text) and not re.fullmatch(r"\d\d?\.[12]\d{3}", text):
        return TimestampFields()
    fields = _parse_date(*_split_timestamp(text.lower()))
    if fields.layout != NOT_A_DATE or len(text) < _MIN_REWRITE_LENGTH or not re.search(r"\d[-:._ ]\d\d", text):
        return fields
    for pattern, replacement in TIMESTAMP_REWRITES.items():
        text = re.sub(pattern, replacement, text)
    return _parse_date(*_split_timestamp(text.lower()))


def _split_timestamp(text: str) -> tuple[str, int]:
    """Return the date text and the seconds since midnight, which are -1 for an invalid time."""
    text = re.sub(r"^(\d\d?:[\d:]+) (.{6,})", r"\2 \1", text)  # move a leading time behind the date
    text = period[1] if (period := _RANGE_WITHIN_MONTH.fullmatch(text)) else text
    if match := _DATE_AND_TIME.fullmatch(text) or _DATE_AND_COMPACT_TIME.fullmatch(text):
        return expand_ordinal_date(match[1]), parse_time_part(match[2])
    return text, 0


def parse_time_part(text: str) -> int:
    """Return seconds since midnight for the text after a date, such as 07:00 or 0700, or -1 if invalid."""
    compact = re.fullmatch(r"(\d\d)(\d\d)?(\d\d)?", text)
    return parse_time_of_day(":".join(compact.groups("00")) if compact else text)


def is_ordinal_date(cell: Cell) -> bool:
    """Whether the cell has the form 2021-073. A single such cell may also be an identifier or a mistyped month."""
    return isinstance(cell, str) and bool(_ORDINAL_DATE.fullmatch(cell))


def expand_ordinal_date(text: str) -> str:
    """Convert 2021-073 to 2021-03-14, or to "" if the year has no such day. Return other text unchanged."""
    if not (match := _ORDINAL_DATE.fullmatch(text)):
        return text
    date = dt.date(int(match[1]), 1, 1) + dt.timedelta(int(match[2]) - 1)
    return date.isoformat() if date.year == int(match[1]) else ""


def _parse_date(text: str, seconds: int) -> TimestampFields:
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    if text[4:5] == "年":
        text = re.sub("[上中下]旬", lambda dekad: str(DEKAD_START_DAYS[dekad[0]]), convert_chinese_years(text))
    tokens = _TOKEN.findall(_IGNORED_WORDS.sub(" ", text))
    names = [token for token in tokens if not token.isdecimal()]
    if seconds < 0 or len(tokens) not in (2, 3) or len(names) > 1 or (names and names[0] not in MONTHS_BY_NAME):
        return TimestampFields()
    widths = [len(token) for token in tokens if token.isdecimal()]
    if not {1, 2, 4}.issuperset(widths) or widths.count(4) > 1:
        return TimestampFields()
    numbers = [int(token) for token in tokens if token.isdecimal()]
    if names:
        month = MONTHS_BY_NAME[names[0]]
        if len(numbers) == 1:
            return TimestampFields(YEAR_MONTH_DAY, numbers[0], month, 1, seconds)
        if widths[0] != 4 and (widths[1] == 4 or tokens[0] == names[0]):
            return TimestampFields(YEAR_MONTH_DAY, numbers[1], month, numbers[0], seconds)
        layout = YEAR_MONTH_DAY if widths[0] == 4 else NAMED_MONTH
        return TimestampFields(layout, numbers[0], month, numbers[1], seconds)
    if widths[0] == 4 or "年" in text:
        day = max(numbers[2], 1) if len(numbers) == 3 else 1  # some archives write a month as its day 00
        return TimestampFields(YEAR_MONTH_DAY, numbers[0], numbers[1], day, seconds)
    if len(numbers) == 3:
        return TimestampFields(UNKNOWN_ORDER, numbers[0], numbers[1], numbers[2], seconds)
    return TimestampFields(YEAR_MONTH_DAY, numbers[1], numbers[0], 1, seconds) if widths[1] == 4 else TimestampFields()
