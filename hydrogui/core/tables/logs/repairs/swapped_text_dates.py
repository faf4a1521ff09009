"""Restore day and month in a text file that Excel saved after exchanging them in the dates up to the 12th.

The cell types that reveal this in a workbook are lost, so the evidence is the sequence of days in the whole table.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.tables.layout import count_date_jumps, swap_day_and_month
from hydrogui.core.tables.parsing import NO_DATE
from hydrogui.core.timeseries import SECONDS_PER_DAY, convert_days_to_months, to_first_days

_MIN_JUMPS, _MIN_IMPROVEMENT = 2, 3  # the factor by which the exchange must reduce the jumps
_MIN_ROWS_PER_DAY = 6  # with fewer rows and no later days, these may be monthly samples
_MAX_RUN_COUNT = 1_000_000  # only an unsorted table changes its day so often


class SwapTracker:
    """Collects each table's days in a first pass, and restores them in the passes after `resolve_swaps`."""

    def __init__(self) -> None:
        self._day_runs: dict[Hashable, list[IntArray]] = defaultdict(list)
        self._row_counts: Counter[Hashable] = Counter()
        self._swapped_tables: set[Hashable] | None = None

    def restore_times(self, table: Hashable, seconds: IntArray) -> tuple[IntArray, int]:
        """Return the times of a batch, with NO_DATE kept, and the number of those that were changed."""
        if self._swapped_tables is None:
            self._record_days(table, seconds)
        if table not in (self._swapped_tables or ()):
            return seconds, 0
        is_valid, restored = seconds != NO_DATE, seconds.copy()
        days, times_of_day = np.divmod(seconds[is_valid], SECONDS_PER_DAY)
        # 24:00 has become midnight of the following day, which may not be swapped like the day that it ends.
        ends_day = (times_of_day == 0) & (np.diff(days, prepend=days[:1]) == 1) & np.roll(times_of_day > 0, 1)
        restored[is_valid] = (swap_day_and_month(days - ends_day) + ends_day) * SECONDS_PER_DAY + times_of_day
        return restored, int(np.count_nonzero(restored != seconds))

    def _record_days(self, table: Hashable, seconds: IntArray) -> None:
        if sum(map(len, runs := self._day_runs[table])) < _MAX_RUN_COUNT:
            days = seconds // SECONDS_PER_DAY
            starts = np.flatnonzero(np.append(True, days[1:] != days[:-1]))
            lengths = np.diff(starts, append=len(days))
            is_lone_midnight = (lengths == 1) & (seconds[starts] % SECONDS_PER_DAY == 0) & (lengths.max() > 1)
            runs.append(days[starts[(seconds[starts] != NO_DATE) & ~is_lone_midnight]])
            self._row_counts[table] += len(seconds)

    def resolve_swaps(self) -> bool:
        """Decide which tables were swapped, and return whether any was."""
        runs = {table: np.concatenate(days) for table, days in self._day_runs.items()}
        self._swapped_tables = {table for table, days in runs.items() if _is_swapped(days, self._row_counts[table])}
        self._day_runs.clear()
        return bool(self._swapped_tables)


def _is_swapped(days: IntArray, row_count: int) -> bool:
    if (jump_count := count_date_jumps(days)) < _MIN_JUMPS:
        return False
    late_share = np.mean(days - to_first_days(convert_days_to_months(days)) >= 12)
    is_frequent = late_share > 0.25 or row_count >= _MIN_ROWS_PER_DAY * len(days)
    return bool(is_frequent and _MIN_IMPROVEMENT * count_date_jumps(swap_day_and_month(days)) < jump_count)
