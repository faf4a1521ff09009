"""Apply the timestamp parser to batches of a log, parsing each unique date and each unique time of day only once."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hydrogui.core.arrays import BoolArray, IntArray
from hydrogui.core.tables.cells import DEFAULT_SERIAL_EPOCH, Cell, format_cell, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.logs.table_source import ColumnCells, decode_strings, factorize_strings
from hydrogui.core.tables.logs.times.utc_offsets import OffsetTracker
from hydrogui.core.tables.parsing import (
    NO_DATE,
    NO_OFFSET,
    TIMESTAMP_REWRITES,
    DateOrder,
    expand_ordinal_date,
    is_date,
    parse_time_of_day,
    parse_time_part,
    parse_times_of_day,
    parse_utc_offset,
    timestamps,
)
from hydrogui.core.timeseries import SECONDS_PER_DAY

_SEPARATOR = "\x1f"
_DATE_TIME_BOUNDARY = r"^(.{5,}?)(?:, |[ T_]+|(日))((?:上午|下午)? ?\d\d?(?:[:：时点]| ?[AaPp]\.?[Mm]).*)$"
_FRACTIONAL_SECONDS = r"(:\d\d)[.,]\d+"
_DATE_IN_TEXT = re.compile(
    r"(?<!\d)(?:[12]\d{3} ?[-/._年] ?\d\d? ?[-/._月] ?\d\d?|\d\d?[-/.]\d\d?[-/.][12]\d{3}|(?:19|20)\d\d[01]\d[0-3]\d"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -][12]\d{3}|[A-Za-z]{3,9} \d\d?, [12]\d{3})(?!\d)"
)
_MAX_CACHE_SIZE = 200_000
_MAX_ROUND_SECONDS = 4 * 3600  # with longer intervals between rows, any time of day may follow any other


def search_date(cells: Iterable[Cell]) -> str:
    """Return the first date in titles such as "Shift sheet, 2021-01-05", or "" if there is none."""
    dates = (date.replace("_", "-") for cell in cells for date in _DATE_IN_TEXT.findall(normalize_cell(cell)))
    return next((date for date in dates if date.isdecimal() or is_date(date)), "")


class DateOrderTracker:
    """Parses the dates of all files with one provisional day-month order, which `infer_order` verifies afterwards."""

    def __init__(self, order: DateOrder | None) -> None:
        self.order = order
        self._is_fixed = order is not None
        self._ambiguous_cells: dict[Cell, None] = {}

    def parse_dates(self, cells: Sequence[Cell], serial_epoch: int = DEFAULT_SERIAL_EPOCH) -> timestamps.ParsedDates:
        try:
            dates = timestamps.parse_dates(cells, self.order, serial_epoch=serial_epoch)
        except AmbiguousInputError as error:  # later rows may resolve it
            dates = timestamps.parse_dates(cells, cast(DateOrder, next(iter(error.choices))), serial_epoch=serial_epoch)
        if dates.order and not self._is_fixed:
            self.order = self.order or dates.order
            self._ambiguous_cells.update(dict.fromkeys(filter(is_date, cells)))
        return dates

    def infer_order(self, is_subdaily: bool) -> DateOrder | None:
        """Infer the order from all dates together. Raises `AmbiguousInputError` if that is impossible."""
        cells = list(self._ambiguous_cells)
        if is_subdaily and len(cells) > 1:
            # Several times per date tell the parser that these are consecutive days, not first days of months.
            cells += [f"{cell} {hour}:00" for cell in cells for hour in (1, 2)]
        return timestamps.parse_dates(cells).order if cells else self.order


class TimestampReader:
    """Reads the times of one table as local seconds since 1970, with NO_DATE for rows without a valid time."""

    def __init__(
        self,
        tracker: DateOrderTracker,
        title_date: str = "",
        serial_epoch: int = DEFAULT_SERIAL_EPOCH,
        offsets: OffsetTracker | None = None,
    ) -> None:
        self._tracker, self._serial_epoch, self._offsets = tracker, serial_epoch, offsets or OffsetTracker()
        self._cached_times, self._cached_seconds = pa.array([], pa.string()), np.empty(0, np.int64)
        self._cached_offsets = np.empty(0, np.int64)
        self._last_day = int(tracker.parse_dates([title_date]).days[0]) if title_date else NO_DATE
        self._last_time = 0  # with `_last_day`: carried into the next batch, for rows without a date

    def read_timestamps(self, cells: ColumnCells) -> IntArray:
        """Read a column of dates with optional times."""
        texts = _to_arrow_strings(cells)
        with suppress(pa.ArrowInvalid):
            texts[:8].cast(pa.timestamp("s"))  # a failing cast is slow, so try a few cells first
            return texts.cast(pa.timestamp("s")).cast(pa.int64()).fill_null(NO_DATE).to_numpy()
        encoded = texts.fill_null("").dictionary_encode()
        parts = _split_timestamps(pc.ascii_trim(encoded.dictionary, ' "\t'))
        offsets = parts.offsets.to_numpy()
        seconds = self._parse_dates(parts.values.take(offsets[:-1]))
        timed = np.flatnonzero(np.diff(offsets) == 2)
        indices = self._cache_times(parts.values.take(offsets[timed] + 1))
        times = self._cached_seconds[indices]
        seconds[timed] = np.where((times < 0) | (seconds[timed] == NO_DATE), NO_DATE, seconds[timed] + times)
        if (self._cached_offsets != NO_OFFSET).any():
            seconds[timed] = self._offsets.convert_to_local(seconds[timed], self._cached_offsets[indices])
        return seconds[encoded.indices.to_numpy()]

    def read_dates_and_times(self, dates: ColumnCells, times: ColumnCells) -> IntArray:
        """Read separate date and time-of-day columns. Blank dates are forward-filled."""
        texts = _to_arrow_strings(dates).fill_null("")
        date_seconds = self.read_timestamps(texts)
        is_blank = pc.equal(pc.ascii_trim_whitespace(texts), "").to_numpy(zero_copy_only=False)
        unique_times, codes = factorize_strings(_to_arrow_strings(times))
        time_seconds = parse_times_of_day(unique_times)[codes]
        seconds = self._fill_dates(date_seconds, np.where(is_blank | (date_seconds != NO_DATE), time_seconds, -1))
        offsets = np.array(list(map(parse_utc_offset, unique_times)), np.int64)
        return self._offsets.convert_to_local(seconds, offsets[codes]) if (offsets != NO_OFFSET).any() else seconds

    def read_times_under_titles(self, cells: ColumnCells) -> IntArray:
        """Read a time-of-day column whose dates are in title rows above or between the data."""
        texts, codes = factorize_strings(_to_arrow_strings(cells))
        dates = pa.array([search_date([text]) for text in texts], pa.string())
        return self._fill_dates(self._parse_dates(dates)[codes], parse_times_of_day(texts)[codes])

    def _parse_dates(self, texts: pa.Array) -> IntArray:
        uniques, codes = factorize_strings(texts)
        dates = [expand_ordinal_date(text.removesuffix(",")) for text in uniques]
        return (
            self._tracker.parse_dates(dates, self._serial_epoch).times.view(np.int64)[codes]
            if dates
            else np.empty(0, np.int64)
        )

    def _cache_times(self, texts: pa.Array) -> IntArray:
        """Parse the times of day that are not yet cached, and return the index of each text in the cache."""
        if len(self._cached_times) > _MAX_CACHE_SIZE:
            self._cached_times, self._cached_seconds = self._cached_times[:0], self._cached_seconds[:0]
            self._cached_offsets = self._cached_offsets[:0]
        if len(texts) and re.search(_FRACTIONAL_SECONDS, decode_strings(texts[-1:])[0]):
            texts = pc.replace_substring_regex(texts, _FRACTIONAL_SECONDS, r"\1")
        indices = pc.index_in(texts, self._cached_times)
        if indices.null_count:
            uncached = pc.unique(texts.filter(indices.is_null()))
            self._cached_times = pa.concat_arrays([self._cached_times, uncached])
            times = decode_strings(uncached)
            self._cached_seconds = np.append(self._cached_seconds, list(map(parse_time_part, times)))
            self._cached_offsets = np.append(self._cached_offsets, list(map(parse_utc_offset, times)))
            indices = pc.index_in(texts, self._cached_times)
        return indices.to_numpy()

    def _fill_dates(self, date_seconds: IntArray, times: IntArray) -> IntArray:
        """Add times of day to forward-filled dates, advancing a filled date whenever the time passes midnight."""
        days = np.append(self._last_day, np.where(date_seconds == NO_DATE, NO_DATE, date_seconds // SECONDS_PER_DAY))
        times = np.append(self._last_time, times)
        rows, has_date = np.arange(len(days)), days != NO_DATE
        if not has_date[1:].all():
            times[1:][find_mistyped_times(times[1:], has_date[1:])] = -1
        date_rows = np.maximum.accumulate(np.where(has_date, rows, 0))
        filled_times = np.maximum(times, 0)[np.maximum.accumulate(np.where(has_date | (times >= 0), rows, 0))]
        # Rows may be in descending order, so only a decrease of 12 hours or more is midnight.
        midnights = np.cumsum((np.diff(filled_times, prepend=filled_times[0]) <= -SECONDS_PER_DAY // 2) & ~has_date)
        days = np.where(days[date_rows] == NO_DATE, NO_DATE, days[date_rows] + midnights - midnights[date_rows])
        self._last_day, self._last_time = int(days[-1]), int(filled_times[-1])
        return np.where((days == NO_DATE) | (times < 0), NO_DATE, days * SECONDS_PER_DAY + times)[1:]


def find_mistyped_times(times: IntArray, starts_day: BoolArray) -> IntArray:
    """Return the rows whose time of day is hours away from two neighbors that follow each other, as in 13, 5, 17.

    Where the order of the rows implies their dates, such a time would move readings to another day.
    """
    if len(times) < 3 or (interval := np.median(np.diff(times) % SECONDS_PER_DAY)) > _MAX_ROUND_SECONDS:
        return np.empty(0, np.int64)
    previous, current, following = times[:-2], times[1:-1], times[2:]
    gaps = (following - previous) % SECONDS_PER_DAY
    has_neighbors = (np.minimum(previous, following) >= 0) & ~starts_day[1:-1] & ~starts_day[2:]
    offsets = (current - previous) % SECONDS_PER_DAY
    is_distant = (offsets >= gaps + _MAX_ROUND_SECONDS) & (offsets <= SECONDS_PER_DAY - _MAX_ROUND_SECONDS)
    is_distant |= (previous < following) & (previous - current >= SECONDS_PER_DAY // 2)  # a false midnight
    return 1 + np.flatnonzero(has_neighbors & (gaps > 0) & (gaps <= 3 * interval) & is_distant)


def _split_timestamps(texts: pa.Array) -> pa.ListArray:
    """Split each text into [date, time]. A text with no evident boundary stays whole, for `parse_dates` to split."""
    sample = rewritten = decode_strings(texts.take(np.linspace(0, len(texts) - 1, min(len(texts), 9), dtype=int)))
    for pattern, replacement in TIMESTAMP_REWRITES.items():
        if any(re.search(pattern, text) for text in rewritten):
            texts = pc.replace_substring_regex(texts, pattern, replacement)
            rewritten = [re.sub(pattern, replacement, text) for text in rewritten]
    if all(map(timestamps.DATE_SPACE_TIME_PATTERN.fullmatch, sample)):
        parts = pc.split_pattern(texts, " ", max_splits=1)
        if len(parts.values) > 1.9 * len(texts):
            return parts
    return pc.split_pattern(pc.replace_substring_regex(texts, _DATE_TIME_BOUNDARY, rf"\1\2{_SEPARATOR}\3"), _SEPARATOR)


def join_date_parts(columns: Sequence[ColumnCells]) -> ColumnCells:
    """Join (year, month, day) or (year, day of year) columns into dates. A single column is returned unchanged."""
    if len(columns) == 1:
        return columns[0]
    texts = list(map(_to_arrow_strings, columns))
    if len(columns) == 2:
        texts[1] = pc.utf8_lpad(pc.ascii_trim_whitespace(texts[1]), 3, "0")
    return pc.binary_join_element_wise(*texts, "-")


def _to_arrow_strings(cells: ColumnCells) -> pa.Array:
    return cells if isinstance(cells, pa.Array) else pa.array(list(map(_format_time_cell, cells)), pa.string())


def _format_time_cell(cell: Cell) -> str | None:
    if isinstance(cell, str):
        return normalize_cell(cell) or None
    if cell == timestamps.EXCEL_END_OF_DAY:
        return "24:00"
    if isinstance(cell, dt.datetime) and cell.year > 1900:  # Excel stores 24:00 as 1 January 1900
        return (cell + dt.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    if isinstance(cell, dt.datetime | dt.time | dt.timedelta):
        seconds = parse_time_of_day(cell) or SECONDS_PER_DAY * (isinstance(cell, dt.datetime) and cell.year == 1900)
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}" if seconds >= 0 else None
    return format_cell(cell)
