"""Keep a column's newest readings, which show what the step means hide."""

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries import IndividualReadings, Reading

_MAX_BUFFERED_READINGS = 250_000
_TAIL_LENGTH = 256
_MEDIAN_WINDOW_SECONDS = 180
_INTERVAL_QUANTILE = 0.9  # high, so that change-only samples and nightly pauses count as usual


class ColumnTail:
    def __init__(self) -> None:
        self._seconds, self._values = np.empty(0, np.int64), np.empty(0)

    def add_readings(self, seconds: IntArray, values: FloatArray) -> None:
        """Add a batch that is sorted by time. NaN is an invalid reading."""
        self._seconds, indices = np.unique(np.append(self._seconds, seconds[-_TAIL_LENGTH:]), return_index=True)
        self._values = np.append(self._values, values[-_TAIL_LENGTH:])[indices[-_TAIL_LENGTH:]]
        self._seconds = self._seconds[-_TAIL_LENGTH:]

    def truncate_readings(self, stop_second: int) -> None:
        count = np.searchsorted(self._seconds, stop_second)
        self._seconds, self._values = self._seconds[:count], self._values[:count]

    def build_reading(self, stop_second: int, is_setpoint: bool, over_range_seconds: IntArray) -> Reading | None:
        """Return the last entry of a setpoint, or else the median of the last three minutes, before `stop_second`."""
        if not (count := np.searchsorted(self._seconds, stop_second)):
            return None
        seconds, values = self._seconds[:count], self._values[:count]
        is_recent = seconds > seconds[-1] - (1 if is_setpoint else _MEDIAN_WINDOW_SECONDS)
        valid_values = values[is_recent & ~np.isnan(values)]
        return Reading(
            seconds[-1].astype("datetime64[s]").item(),
            float(np.median(valid_values)) if len(valid_values) else None,
            len(valid_values),
            int(np.quantile(np.diff(seconds), _INTERVAL_QUANTILE)) if count > 1 else 0,
            bool(np.isin(seconds[is_recent], over_range_seconds).any()),
        )


class ReadingBuffer:
    """The newest valid readings of a column, for counting them against its limits."""

    def __init__(self) -> None:
        self._seconds, self._values = [np.empty(0, np.int64)], [np.empty(0)]
        self.over_range_seconds = [np.empty(0, np.int64)]

    def add_readings(self, seconds: IntArray, values: FloatArray) -> None:
        self._seconds.append(seconds[is_valid := ~np.isnan(values)])
        self._values.append(values[is_valid])
        if sum(map(len, self._seconds)) > 2 * _MAX_BUFFERED_READINGS:
            self._merge_batches()

    def _merge_batches(self) -> None:
        seconds, values = np.concatenate(self._seconds), np.concatenate(self._values)
        newest = np.argsort(seconds, kind="stable")[-_MAX_BUFFERED_READINGS:]
        self._seconds, self._values = [seconds[newest]], [values[newest]]

    def build_readings(self) -> IndividualReadings:
        self._merge_batches()
        is_over_range = np.isin(self._seconds[0], np.concatenate(self.over_range_seconds))
        return IndividualReadings(
            self._seconds[0].view("datetime64[s]"), np.where(is_over_range, np.inf, self._values[0])
        )
