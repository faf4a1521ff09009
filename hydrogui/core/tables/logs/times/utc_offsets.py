"""Convert timestamps with mixed UTC offsets to the plant's local time."""

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.tables.parsing import NO_DATE, NO_OFFSET
from hydrogui.core.timeseries import SECONDS_PER_DAY, convert_days_to_months

_HOUR = 3600
_MAX_OFFSET_COUNT = 4  # with more, or with one beyond the limits, the cells are periods such as 07:00-08:00
_MIN_OFFSET, _MAX_OFFSET = -12 * _HOUR, 14 * _HOUR
_WINTER_MONTHS, _SUMMER_MONTHS = (10, 11, 0, 1), (3, 4, 5, 6, 7, 8)  # zero-based; without the months of clock changes


class OffsetTracker:
    """Collects the UTC offsets of all files in a first pass, and converts the foreign ones in later passes."""

    def __init__(self) -> None:
        self._days: dict[int, set[int]] = {}  # by offset in seconds, the epoch days on which it occurs
        self._local_days = self._local_offsets = np.empty(0, np.int64)  # parallel, and sorted by day
        self._foreign_offsets: list[int] = []

    def convert_to_local(self, seconds: IntArray, offsets: IntArray) -> IntArray:
        """`seconds` are wall-clock times as written, and `offsets` are NO_OFFSET where none is written."""
        rows = np.flatnonzero((offsets != NO_OFFSET) & (seconds != NO_DATE))
        days, offsets = seconds[rows] // SECONDS_PER_DAY, offsets[rows]
        if not self._foreign_offsets:
            starts = np.flatnonzero(np.diff(days, prepend=days[:1] - 1) | np.diff(offsets, prepend=offsets[:1]))
            for offset in np.unique(offsets[starts]).tolist():
                self._days.setdefault(offset, set()).update(np.unique(days[starts][offsets[starts] == offset]).tolist())
            return seconds
        local_offsets = self._local_offsets[np.maximum(np.searchsorted(self._local_days, days, "right") - 1, 0)]
        converted = seconds.copy()
        converted[rows] += np.where(np.isin(offsets, self._foreign_offsets), local_offsets - offsets, 0)
        return converted

    def resolve_offsets(self) -> bool:
        """Choose the local time zone, and return whether any timestamp needs conversion.

        The zone is that of the earliest offset other than UTC, and includes its daylight saving time.
        """
        offsets = sorted(self._days, key=lambda offset: (offset == 0, min(self._days[offset]), offset))
        if not 1 < len(offsets) <= _MAX_OFFSET_COUNT or min(offsets) < _MIN_OFFSET or max(offsets) > _MAX_OFFSET:
            return False
        local = [offset for offset in offsets if offset and abs(offset - offsets[0]) in (0, _HOUR // 2, _HOUR)]
        if local == [_HOUR] and not (self._occurs_in(_HOUR, _WINTER_MONTHS) or self._occurs_in(0, _SUMMER_MONTHS)):
            local.append(0)  # Western European Time, whose winter offset is that of UTC
        self._foreign_offsets = [offset for offset in offsets if offset not in local]
        pairs = sorted((day, offset) for offset in local for day in self._days.get(offset, ()))
        self._local_days, self._local_offsets = np.array(pairs, np.int64).T
        return bool(self._foreign_offsets)

    def format_local_offset(self) -> str:
        """Return the latest local offset, such as UTC+08:00, or "" if no timestamp needs conversion."""
        if not self._foreign_offsets:
            return ""
        hours, minutes = divmod(abs(offset := int(self._local_offsets[-1])) // 60, 60)
        return f"UTC{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"

    def _occurs_in(self, offset: int, months: tuple[int, ...]) -> bool:
        days = np.array(list(self._days.get(offset, ())), np.int64)
        return bool(np.isin(convert_days_to_months(days) % 12, months).any())
