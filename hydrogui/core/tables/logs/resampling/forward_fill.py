"""Resample setpoints, such as the dose, that may be logged only on change. No step depends on later readings."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.tables.logs.resampling.step_totals import StepTotals, find_run_starts, sort_and_deduplicate
from hydrogui.core.timeseries import SECONDS_PER_DAY

_MAX_GAP_SECONDS = 3 * SECONDS_PER_DAY  # in a longer gap of the whole log, the setpoint may have changed unrecorded
_SCAN_TOLERANCE_SECONDS = 59  # a historian's timestamps for the tags of one scan differ slightly
_MIN_COVERAGE = 0.9
_MIN_COVERED_STEPS = 10
_MIN_REGULAR_ENTRIES = 10  # in a step, to show a sampling interval despite gaps
_MIN_TIMEOUT_SECONDS = 14 * SECONDS_PER_DAY
_TIMEOUT_RATIO = 5  # of an entry's lifetime to the longest earlier interval between entries
_MIN_INTERVAL_COUNT = 10  # that show how often the setpoint changes


class SetpointHistory:
    """The logged entries of a setpoint. After a NaN entry (text such as "off"), the setpoint is unknown."""

    def __init__(self, step_seconds: int) -> None:
        self._step_seconds = step_seconds
        self._batches = [(np.empty(0, np.int64), np.empty(0))]  # (seconds, values)

    def add_entries(self, seconds: IntArray, values: FloatArray, is_contiguous: bool) -> None:
        """Add entries sorted by time. `is_contiguous` means that no later batch is expected to fall between them."""
        is_compressible = is_contiguous and len(seconds) > 2
        self._batches.append(self._compress_entries(seconds, values) if is_compressible else (seconds, values))

    def retain_steps(self, start: int, stop: int) -> None:
        """Discard the entries outside the steps `start:stop`, except the one that applies at `start`."""
        seconds, values = sort_and_deduplicate(*map(np.concatenate, zip(*self._batches, strict=True)))
        first, last = seconds.searchsorted((start * self._step_seconds, stop * self._step_seconds))
        self._batches, retained = [], slice(max(min(first, last) - 1, 0), last)
        self.add_entries(seconds[retained], values[retained], is_contiguous=True)

    def _compress_entries(self, seconds: IntArray, values: FloatArray) -> tuple[IntArray, FloatArray]:
        """Replace each step's entries by two that have the same time integral and the same final value."""
        starts = find_run_starts(2 * (seconds // self._step_seconds) + np.isnan(values))
        ends = np.append(starts[1:], len(seconds)) - 1
        durations = np.diff(seconds, append=seconds[-1])
        durations[ends] = 0
        is_run = ends > starts
        means = np.add.reduceat(values * durations, starts)[is_run] / (seconds[ends] - seconds[starts])[is_run]
        return np.concatenate((seconds[starts[is_run]], seconds[ends])), np.concatenate((means, values[ends]))

    def compute_time_weighted_means(self, grid: range, expiry_seconds: IntArray) -> FloatArray:
        """Return Σ value·duration / Σ duration per step, over the known periods. Entries expire at `expiry_seconds`."""
        expiries = (expiry_seconds, np.full(len(expiry_seconds), np.nan))
        seconds, values = sort_and_deduplicate(*map(np.concatenate, zip(*self._batches, expiries, strict=True)))
        edges = np.arange(grid.start, grid.stop + 1) * self._step_seconds
        breakpoints = np.union1d(edges, seconds[(seconds > edges[0]) & (seconds < edges[-1])])
        setpoints = np.append(np.nan, values)[np.searchsorted(seconds, breakpoints[:-1], side="right")]
        durations = np.where(np.isnan(setpoints), 0, np.diff(breakpoints))
        starts = np.searchsorted(breakpoints, edges[:-1])
        with np.errstate(invalid="ignore"):
            return np.add.reduceat(np.nan_to_num(setpoints) * durations, starts) / np.add.reduceat(durations, starts)

    def compute_means(self, totals: StepTotals, sensors: Sequence[StepTotals], grid: range) -> FloatArray:
        """Return time-weighted means, or the means of a sensor where the setpoint is only sampled with the sensors."""
        counts = totals.reindex(totals.counts, grid, 0)
        scan_counts, first_scans = np.zeros(len(grid)), np.full(len(grid), np.inf)
        for sensor in sensors:
            scan_counts = np.maximum(scan_counts, sensor.reindex(sensor.counts, grid, 0))
            first_scans = np.minimum(first_scans, sensor.reindex(sensor.first_seconds, grid, np.inf))
        has_scans, has_readings = scan_counts > 0, scan_counts + counts > 0
        in_first_scan = totals.reindex(totals.first_seconds, grid, np.inf) <= first_scans + _SCAN_TOLERANCE_SECONDS
        is_covered = has_scans & in_first_scan & (counts >= _MIN_COVERAGE * scan_counts)

        # If the setpoint has so far been logged with every scan, a blank means "not recorded", not "unchanged".
        covered_counts, min_counts = np.cumsum(is_covered), np.where(has_readings, _MIN_COVERED_STEPS, 1)
        is_always_logged = covered_counts >= np.maximum(min_counts, _MIN_COVERAGE * np.cumsum(has_scans))

        is_sampled = is_covered & self._flag_sampled_steps(totals, scan_counts, grid)
        gap_expiries = self._find_expiry_times(has_readings, grid) if sensors else np.empty(0, np.int64)
        expiry_seconds = np.concatenate((gap_expiries, self._step_seconds * self.find_expired_periods(totals, grid)[0]))
        weighted_means = self.compute_time_weighted_means(grid, expiry_seconds)
        is_unrecorded = is_always_logged & (counts == 0)
        return np.where(is_sampled | is_unrecorded, totals.compute_means(grid, self._step_seconds), weighted_means)

    def _flag_sampled_steps(self, totals: StepTotals, scan_counts: FloatArray, grid: range) -> BoolArray:
        """Flag the steps whose entries are periodic samples or grab samples, and so do not mark times of change."""
        is_even = (totals.counts == 1) | (totals.min_gaps * totals.counts == self._step_seconds)
        is_periodic = (totals.last_seconds - totals.first_seconds) % np.maximum(totals.min_gaps, 1) == 0
        starts_late = totals.first_seconds % self._step_seconds > _SCAN_TOLERANCE_SECONDS
        usually_starts_late = 2 * np.cumsum(starts_late) > np.arange(1, len(starts_late) + 1)
        may_be_sampled = starts_late | usually_starts_late | (is_periodic & (totals.counts >= _MIN_REGULAR_ENTRIES))
        has_extra_entries = totals.reindex(totals.counts, grid, 0) > scan_counts
        return (totals.reindex(is_even, grid, 0) > 0) | (
            (totals.reindex(may_be_sampled, grid, 0) > 0) & ~has_extra_entries
        )

    def find_expired_periods(self, totals: StepTotals, grid: range) -> tuple[IntArray, IntArray]:
        """Return the first and the stop step of each period in which the setpoint is evidently no longer logged."""
        steps = totals.steps[(totals.steps >= grid.start) & (totals.steps < grid.stop)]
        intervals = np.diff(steps)
        longest = np.maximum.accumulate(np.append(0, intervals))[: len(steps)]
        starts = steps + 1 + np.maximum(_TIMEOUT_RATIO * longest, _MIN_TIMEOUT_SECONDS // self._step_seconds)
        stops = np.append(steps, grid.stop)[1:]
        is_expired = (starts < stops) & (np.arange(len(steps)) >= _MIN_INTERVAL_COUNT)
        return starts[is_expired], stops[is_expired]

    def _find_expiry_times(self, has_readings: BoolArray, grid: range) -> IntArray:
        """Return the times, in seconds, at which a gap in the log exceeds `_MAX_GAP_SECONDS`."""
        steps = np.flatnonzero(has_readings)
        timeout_steps = max(_MAX_GAP_SECONDS // self._step_seconds, 1)
        return (steps[:-1][np.diff(steps) > timeout_steps + 1] + grid.start + 1 + timeout_steps) * self._step_seconds
