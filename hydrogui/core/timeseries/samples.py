"""Timestamped readings with their quality, as a sensor reported them: neither averaged nor cleaned."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray, TimeArray

QUALITY_NAMES = ("good", "uncertain", "bad")  # indexed by `Quality`

type Samples = dict[str, SampleSeries]  # by column
type TimeBound = datetime | np.datetime64 | None


class Quality(IntEnum):
    GOOD = 0
    UNCERTAIN = 1
    BAD = 2


class Sample(NamedTuple):
    time: datetime
    value: float
    quality: Quality
    is_lower_bound: bool


@dataclass(frozen=True, eq=False)
class SampleSeries:
    """Parallel arrays for one column. `create_series` establishes the invariants."""

    times: TimeArray  # datetime64[s] in the plant's local time; ascending and unique
    values: FloatArray  # NaN exactly where the quality is bad
    qualities: NDArray[np.uint8]
    is_lower_bound: BoolArray  # as for the reading ">100"

    def __len__(self) -> int:
        return len(self.times)

    @property
    def seconds(self) -> IntArray:
        return self.times.view(np.int64)

    def select(self, index: slice | BoolArray | IntArray) -> SampleSeries:
        return SampleSeries(self.times[index], self.values[index], self.qualities[index], self.is_lower_bound[index])

    def select_period(self, start: TimeBound = None, stop: TimeBound = None) -> SampleSeries:
        """Return the samples with `start` <= time < `stop`."""
        first, last = (None if time is None else self.seconds.searchsorted(to_seconds(time)) for time in (start, stop))
        return self.select(slice(first, last))

    def drop_bad(self) -> SampleSeries:
        return self.select(self.qualities != Quality.BAD)

    def get_latest(self) -> Sample | None:
        if not len(self):
            return None
        quality, is_lower_bound = Quality(self.qualities[-1]), bool(self.is_lower_bound[-1])
        return Sample(self.times[-1].item(), float(self.values[-1]), quality, is_lower_bound)

    def exclude_samples(self, other: SampleSeries) -> SampleSeries:
        """Return the samples that `other` does not contain with the same time, value and quality."""
        if not len(other):
            return self
        match = other.select(np.minimum(other.seconds.searchsorted(self.seconds), len(other) - 1))
        is_equal = (match.times == self.times) & (match.qualities == self.qualities)
        is_equal &= (match.is_lower_bound == self.is_lower_bound) & ~(np.abs(match.values - self.values) > 0)
        return self.select(~is_equal)


def to_seconds(time: datetime | np.datetime64) -> int:
    """Return the naive `time` as seconds since 1970."""
    return int(np.datetime64(time, "s").astype(np.int64))


def create_series(
    times: ArrayLike | Sequence[datetime] = (),
    values: ArrayLike = (),
    qualities: ArrayLike = Quality.GOOD,
    is_lower_bound: ArrayLike = False,
) -> SampleSeries:
    """Sort the samples, keeping the last of those with equal times. A value that is not finite is bad.

    `times` are naive datetimes or seconds since 1970. `qualities` and `is_lower_bound` may be scalars.
    """
    numbers, codes = np.asarray(values, float), np.asarray(qualities, np.uint8)
    is_bad = ~np.isfinite(numbers) | (codes == Quality.BAD)
    series = SampleSeries(
        np.asarray(times, "datetime64[s]"),
        np.where(is_bad, np.nan, numbers),
        np.where(is_bad, np.uint8(Quality.BAD), codes),
        np.asarray(is_lower_bound, bool) & ~is_bad,
    )
    return _sort_series(series)


def merge_series(parts: Iterable[SampleSeries]) -> SampleSeries:
    """Combine `parts`. A sample replaces that of an earlier part with the same time."""
    arrays = [tuple(vars(part).values()) for part in parts]
    return _sort_series(SampleSeries(*map(np.concatenate, zip(*arrays, strict=True)))) if arrays else create_series()


def _sort_series(series: SampleSeries) -> SampleSeries:
    if (series.seconds[1:] > series.seconds[:-1]).all():
        return series
    order = np.argsort(series.seconds, kind="stable")
    return series.select(order[np.append(np.diff(series.seconds[order]) != 0, True)])
