"""Convert between local time and the values of a historian's time column: timestamps, ISO text or Unix time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import convert_to_local
from hydrogui.core.tables.parsing import NO_DATE

_SORTABLE_TEXT = re.compile(r"\d{4}([-/])\d\d[-/]\d\d([ T])\d\d:\d\d")
_UNIX_SECONDS_RANGE = (5e8, 5e9)  # the years 1985 to 2128
_UNITS_PER_SECOND = (1, 10**3, 10**6, 10**9)


class TimeCodec:
    """Infers the representation from `example`. `zone` is that of times without an offset; None for the local one."""

    def __init__(self, column: str, example: object, zone: tzinfo | None) -> None:
        self._zone, self._text_format, self._units_per_second = zone, "", 0
        self._offsets: set[timedelta] = set()  # those seen so far
        if isinstance(example, str) and (match := _SORTABLE_TEXT.match(example)):
            self._text_format = f"%Y{match[1]}%m{match[1]}%d{match[2]}%H:%M"  # a prefix sorts before any seconds
        elif isinstance(example, int | float | Decimal):
            low, high = _UNIX_SECONDS_RANGE
            self._units_per_second = next((units for units in _UNITS_PER_SECOND if low < example / units < high), 0)
        if not (self._text_format or self._units_per_second or isinstance(example, datetime)):
            message = _(
                "The time column {column} contains “{value}”. It must hold timestamps, Unix time, or text like "
                "2026-03-14 07:00:00. A view in the database can convert it."
            )
            raise InputError(message.format(column=column, value=example))
        self.decode_times([example])

    def encode_bound(self, time: datetime) -> datetime | str | int:
        """Return a value that sorts no later than any value that means the local `time`."""
        if self._units_per_second:
            return int(time.timestamp()) * self._units_per_second
        if not self._offsets:
            bound = time.astimezone(self._zone).replace(tzinfo=None)
            return bound.strftime(self._text_format) if self._text_format else bound
        if not self._text_format:
            return time.astimezone(UTC)
        offset = min(self._offsets)  # text sorts by wall-clock time, and daylight saving time may end
        return (time.astimezone(UTC) + offset - timedelta(hours=bool(offset))).strftime(self._text_format)

    def decode_times(self, values: Sequence[object]) -> IntArray:
        """Return local seconds since 1970, with NO_DATE for an unreadable value."""
        decoded = {value: self._decode_time(value) for value in set(values)}
        seconds, is_utc = np.array([decoded[value] for value in values], np.int64).reshape(-1, 2).T.copy()
        for rows, zone in ((is_utc == 1, UTC), (is_utc == 0, self._zone)):
            rows &= seconds != NO_DATE
            seconds[rows] = convert_to_local(seconds[rows], zone)
        return seconds

    def _decode_time(self, value: object) -> tuple[int, bool]:
        """Return the seconds since 1970, and whether they are in UTC."""
        try:
            if self._units_per_second and isinstance(value, int | float | Decimal):
                value = datetime.fromtimestamp(int(value // self._units_per_second), UTC)
            time = datetime.fromisoformat(value.strip().replace("/", "-")) if isinstance(value, str) else value
        except ValueError, OverflowError, OSError:
            return NO_DATE, False
        if not isinstance(time, datetime):
            return NO_DATE, False
        if (offset := time.utcoffset()) is None:
            return int(time.replace(tzinfo=UTC).timestamp()), False
        self._offsets.add(offset)
        return int(time.timestamp()), True
