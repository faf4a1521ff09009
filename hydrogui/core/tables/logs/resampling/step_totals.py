"""Accumulate per-step sums of readings that arrive in unordered batches, in memory proportional to the result."""

from typing import NamedTuple

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray

_MERGE_MARGIN = 50_000  # partial totals are merged when they outnumber the merged ones by this many
_NO_GAP = np.iinfo(np.int32).max
_MIN_BURST_READINGS = 3
_MAX_BURST_GAP_SECONDS = 600  # readings that are further apart are grab samples, which have equal weight
_BURST_RATIO = 2  # of the usual interval between readings to the shortest one in a step


class StepTotals(NamedTuple):
    """Parallel arrays with one element per step that has a reading. Steps and seconds count from 1970."""

    steps: IntArray
    sums: FloatArray
    counts: IntArray
    first_seconds: IntArray  # the time of the earliest reading
    last_seconds: IntArray
    integrals: FloatArray  # Σ value·duration from the first to the last reading, each value lasting until the next
    last_values: FloatArray
    min_gaps: IntArray  # the shortest time between two readings, or `_NO_GAP`

    def reindex(self, values: FloatArray | IntArray | BoolArray, grid: range, fill_value: float) -> FloatArray:
        """Map `values`, which are parallel to `steps`, onto the steps of `grid`."""
        is_inside = (self.steps >= grid.start) & (self.steps < grid.stop)
        result = np.full(len(grid), fill_value, dtype=float)
        result[self.steps[is_inside] - grid.start] = values[is_inside]
        return result

    def flag_bursts(self, step_seconds: int) -> BoolArray:
        """Flag the steps with readings far closer together than has been usual so far, as when a deadband is exceeded.

        A regular log with missing readings has no such step.
        """
        lead_seconds = np.minimum(
            self.first_seconds - np.append(self.first_seconds[:1], self.last_seconds[:-1]), step_seconds
        )
        covered_seconds = np.cumsum(self.last_seconds - self.first_seconds + lead_seconds)
        usual_gaps = covered_seconds / np.maximum(np.cumsum(self.counts) - 1, 1)
        is_dense = (self.min_gaps <= _MAX_BURST_GAP_SECONDS) & (_BURST_RATIO * self.min_gaps < usual_gaps)
        return is_dense & (self.counts >= _MIN_BURST_READINGS)

    def compute_means(self, grid: range, step_seconds: int) -> FloatArray:
        """Return arithmetic means, or time-weighted means in the steps of `flag_bursts`.

        There, each reading lasts until the next, starting with the last one of the preceding step.
        """
        starts = self.steps * step_seconds
        lead_seconds = np.where(np.diff(self.steps, prepend=self.steps[:1]) == 1, self.first_seconds - starts, 0)
        integrals = self.integrals + self.last_values * (starts + step_seconds - self.last_seconds)
        integrals += np.roll(self.last_values, 1) * lead_seconds
        weighted_means = integrals / (starts + step_seconds - self.first_seconds + lead_seconds)
        return self.reindex(
            np.where(self.flag_bursts(step_seconds), weighted_means, self.sums / self.counts), grid, np.nan
        )


def find_run_starts(keys: IntArray) -> IntArray:
    """Return the first index of each run of equal keys."""
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))


def sort_and_deduplicate(seconds: IntArray, values: FloatArray) -> tuple[IntArray, FloatArray]:
    """Sort readings by time, and replace those with equal times by their mean, ignoring NaN."""
    if (seconds[1:] > seconds[:-1]).all():
        return seconds, values
    order = np.argsort(seconds, kind="stable")
    seconds, values = seconds[order], values[order]
    starts, is_valid = find_run_starts(seconds), ~np.isnan(values)
    sums = np.add.reduceat(np.where(is_valid, values, 0.0), starts)
    with np.errstate(invalid="ignore"):
        return seconds[starts], sums / np.add.reduceat(is_valid, starts, dtype=np.int64)


class StepAccumulator:
    """The running totals of one column."""

    def __init__(self, step_seconds: int) -> None:
        self._step_seconds = step_seconds
        self._overlapping_steps = empty = np.empty(0, np.int64)
        self._parts = [StepTotals(empty, np.empty(0), empty, empty, empty, np.empty(0), np.empty(0), empty)]
        self._unmerged_count = 0

    def add_readings(self, seconds: IntArray, values: FloatArray) -> None:
        """Add readings sorted by time. NaN values are ignored."""
        if (is_missing := np.isnan(values)).any():
            seconds, values = seconds[~is_missing], values[~is_missing]
        if not len(seconds):
            return
        starts = self._find_step_starts(seconds)
        counts, sums = np.diff(starts, append=len(seconds)), np.add.reduceat(values, starts)
        ends = starts + counts - 1
        first, last = seconds[starts], seconds[ends]
        steps, gaps = first // self._step_seconds, np.diff(seconds)
        if len(gaps) and gaps.min() == gaps.max():  # fast path for a constant sampling interval
            integrals, min_gaps = gaps[0] * (sums - values[ends]), np.where(counts > 1, gaps[0], _NO_GAP)
        else:
            gaps = np.append(gaps, 0)
            gaps[ends] = 0
            integrals = np.add.reduceat(values * gaps, starts)
            gaps[ends] = _NO_GAP
            min_gaps = np.minimum.reduceat(gaps, starts)
        self._parts.append(StepTotals(steps, sums, counts, first, last, integrals, values[ends], min_gaps))
        self._unmerged_count += len(starts)
        if self._unmerged_count > len(self._parts[0].steps) + _MERGE_MARGIN:
            self.merge_totals()

    def _find_step_starts(self, seconds: IntArray) -> IntArray:
        """With many readings per step, a binary search for the step boundaries is faster than dividing every time."""
        first, last = seconds[[0, -1]] // self._step_seconds
        if 16 * (last - first) > len(seconds):
            return find_run_starts(seconds // self._step_seconds)
        boundaries = np.searchsorted(seconds, np.arange(first, last + 1) * self._step_seconds)
        return boundaries[find_run_starts(boundaries)]

    def merge_totals(self) -> StepTotals:
        if self._unmerged_count:
            fields = list(map(np.concatenate, zip(*self._parts, strict=True)))
            order = np.argsort(StepTotals._make(fields).first_seconds, kind="stable")
            parts = StepTotals._make(field[order] for field in fields)
            gaps = np.append(parts.first_seconds[1:] - parts.last_seconds[:-1], _NO_GAP)  # to the next part
            self._overlapping_steps = np.union1d(self._overlapping_steps, parts.steps[gaps <= 0])
            starts = find_run_starts(parts.steps)
            is_last = np.append(np.diff(parts.steps) != 0, True)
            merged = StepTotals(
                parts.steps[starts],
                np.add.reduceat(parts.sums, starts),
                np.add.reduceat(parts.counts, starts),
                parts.first_seconds[starts],
                np.maximum.reduceat(parts.last_seconds, starts),
                np.add.reduceat(parts.integrals + parts.last_values * np.where(is_last, 0, gaps), starts),
                parts.last_values[is_last],
                np.minimum.reduceat(np.minimum(parts.min_gaps, np.where(is_last, _NO_GAP, gaps)), starts),
            )
            self._parts, self._unmerged_count = [merged], 0
        return self._parts[0]

    def retain_steps(self, start: int, stop: int) -> None:
        totals = self.merge_totals()
        self._parts = [StepTotals._make(field[slice(*totals.steps.searchsorted((start, stop)))] for field in totals)]

    def find_overlapping_steps(self) -> StepTotals:
        """Return the steps in which two batches overlap in time, so that a reading may have been counted twice."""
        totals = self.merge_totals()
        indices = np.searchsorted(totals.steps, self._overlapping_steps)
        return StepTotals._make(field[indices] for field in totals)
