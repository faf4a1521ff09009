"""External bucket sort of the readings in steps that several batches share, so that duplicates can be removed."""

from collections.abc import Iterator
from io import SEEK_END
from typing import IO

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.logs.resampling.step_totals import StepTotals

_READING_DTYPE = np.dtype([("second", np.int64), ("value", float)])
_BUCKET_SIZE = 1_000_000  # readings


class OverlapBuffer:
    """Buffers one column's readings in the steps of `totals`. It uses `file` because they may be the whole log."""

    def __init__(self, totals: StepTotals, step_seconds: int, file: IO[bytes]) -> None:
        self._steps, self._step_seconds, self._file = totals.steps, step_seconds, file
        self._buckets = np.cumsum(totals.counts) // _BUCKET_SIZE  # by step
        self._offsets: list[IntArray] = []  # by batch, the file offset of each bucket

    def buffer_readings(self, seconds: IntArray, values: FloatArray) -> tuple[IntArray, FloatArray]:
        """Buffer the readings that fall in the overlapping steps, and return the others."""
        steps = seconds // self._step_seconds
        indices = np.searchsorted(self._steps, steps).clip(max=len(self._steps) - 1)
        is_buffered = self._steps[indices] == steps
        buckets = self._buckets[indices[is_buffered]]
        readings = np.empty(len(buckets), _READING_DTYPE)
        readings["second"], readings["value"] = seconds[is_buffered], values[is_buffered]
        ends = np.cumsum(np.bincount(buckets, minlength=self._buckets[-1] + 1))
        self._offsets.append(self._file.seek(0, SEEK_END) + _READING_DTYPE.itemsize * np.append(0, ends))
        self._file.write(readings[np.argsort(buckets, kind="stable")].tobytes())
        return seconds[~is_buffered], values[~is_buffered]

    def iterate_batches(self) -> Iterator[tuple[IntArray, FloatArray]]:
        """Yield the buffered readings in batches of complete time steps."""
        for bucket in np.unique(self._buckets):
            data = b"".join(self._read_range(*offsets[bucket : bucket + 2].tolist()) for offsets in self._offsets)
            readings = np.frombuffer(data, _READING_DTYPE)
            yield readings["second"], readings["value"]

    def _read_range(self, start: int, stop: int) -> bytes:
        self._file.seek(start)
        return self._file.read(stop - start)
