"""The state of every alarm at each step of a log."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray, TimeArray
from hydrogui.core.dosing.alarms.alarm import ALARM_CAUSES, ALARM_CODES, BLOCKING_CODES, Alarm

_CODE_LISTS = np.array(  # indexed by a bit mask of `ALARM_CODES`
    [
        " ".join(compress(ALARM_CODES, (mask >> bit & 1 for bit in range(len(ALARM_CODES)))))
        for mask in range(2 ** len(ALARM_CODES))
    ],
    object,
)


@dataclass(frozen=True, eq=False)
class AlarmSeries:
    cause: str
    column: str
    is_active: BoolArray
    values: FloatArray  # the newest reading of `column`

    @property
    def code(self) -> str:
        return ALARM_CAUSES[self.cause][0]


@dataclass(frozen=True, eq=False)
class AlarmTimeline:
    times: TimeArray
    series: tuple[AlarmSeries, ...]  # in the order of `ALARM_CAUSES`

    def flag_any_alarm(self) -> BoolArray:
        return np.any([series.is_active for series in self.series], axis=0)

    def format_codes(self, rows: IntArray) -> np.ndarray:
        """Return each row's active codes, separated by spaces."""
        masks = np.zeros(len(rows), int)
        for series in self.series:
            masks |= series.is_active[rows].astype(int) << ALARM_CODES.index(series.code)
        return _CODE_LISTS[masks]

    def find_blocking_causes(self, rows: IntArray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cause and column of each row's first blocking alarm; both are empty where there is none."""
        blocking = [series for series in self.series if series.code in BLOCKING_CODES]
        masks = [series.is_active[rows] for series in blocking]
        causes, columns = [series.cause for series in blocking], [series.column for series in blocking]
        return np.select(masks, causes, ""), np.select(masks, columns, "")

    def list_latest_alarms(self) -> tuple[Alarm, ...]:
        """Return the alarms of the last step, with one cause for each code and column."""
        alarms: dict[tuple[str, str], Alarm] = {}
        for series in self.series:
            if series.is_active[-1]:
                onset = self.times[np.flatnonzero(~series.is_active).max(initial=-1) + 1].item()
                value = None if np.isnan(series.values[-1]) else float(series.values[-1])
                alarms.setdefault((series.code, series.column), Alarm(series.cause, series.column, onset, value))
        return tuple(alarms.values())
