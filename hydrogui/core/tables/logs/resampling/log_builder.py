"""Accumulate the readings of all files by column, and build the `ProcessLog`."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray, TimeArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.resampling.forward_fill import SetpointHistory
from hydrogui.core.tables.logs.resampling.newest_readings import ColumnTail, ReadingBuffer
from hydrogui.core.tables.logs.resampling.overlaps import OverlapBuffer
from hydrogui.core.tables.logs.resampling.step_totals import StepAccumulator, StepTotals, sort_and_deduplicate
from hydrogui.core.tables.parsing import mask_sentinels
from hydrogui.core.timeseries import (
    SECONDS_PER_DAY,
    LogNote,
    LogNoteKind,
    ProcessLog,
    Quality,
    Reading,
    SampleSeries,
    TimeBound,
)

MAX_LOG_YEARS = 100
MAX_LOG_VALUES = 30_000_000  # steps × columns

_SECONDS_PER_YEAR = 365.25 * SECONDS_PER_DAY
_MAX_OUTLIER_FRACTION = 0.01
_FLUSH_SIZE = 20_000  # readings of one column that are sorted together


class LogBuilder:
    keeps_samples = False  # whether `mark_uncertain` has an effect
    period: tuple[TimeBound, TimeBound] = (None, None)  # the start and stop of the readings that are needed

    def __init__(
        self,
        layout: LogLayout,
        overlap_buffers: Mapping[str, OverlapBuffer] | None = None,
        counted_columns: Sequence[str] = (),
    ) -> None:
        """The log keeps the individual readings of `counted_columns`."""
        self._reading_buffers = {name: ReadingBuffer() for name in counted_columns}
        self._layout, self._overlap_buffers, step = layout, dict(overlap_buffers or {}), layout.step_seconds
        self._accumulators = {name: StepAccumulator(step) for name in layout.columns}
        self._setpoints = {name: SetpointHistory(step) for name in layout.forward_filled if name in layout.columns}
        self._tails = {name: ColumnTail() for name in layout.columns}
        self._pending: dict[str, list[tuple[IntArray, FloatArray]]] = {name: [] for name in layout.columns}
        self._over_range_seconds: dict[str, list[IntArray]] = {}
        self._seen_columns: set[str] = set()
        self.timed_row_count = 0
        self._note_counts: Counter[tuple[LogNoteKind, str]] = Counter()
        self._examples: dict[tuple[LogNoteKind, str], str] = {}

    def add_note(self, kind: LogNoteKind, count: int | np.integer, column: str = "", example: str = "") -> None:
        if count:
            self._note_counts[kind, column] += int(count)
            self._examples.setdefault((kind, column), example[:60])

    def find_missing_columns(self) -> list[str]:
        """Return the columns that no table contained, provided that any row was read."""
        return [name for name in self._accumulators if name not in self._seen_columns and self.timed_row_count]

    def find_overlapping_steps(self) -> dict[str, StepTotals]:
        """Return, by column, the steps that may count a reading twice and that a second pass must buffer."""
        self._merge_totals()
        overlaps = {name: accumulator.find_overlapping_steps() for name, accumulator in self._accumulators.items()}
        return {name: totals for name, totals in overlaps.items() if len(totals.steps)}

    def is_subdaily(self) -> bool:
        densest = max(self._merge_totals().values(), key=lambda totals: totals.counts.sum())
        return bool(densest.counts.sum() > len(np.unique(densest.first_seconds // SECONDS_PER_DAY)))

    def add_readings(self, name: str, seconds: IntArray, values: FloatArray, text_indices: IntArray) -> None:
        """Add readings to column `name`. NaN is dropped, except at `text_indices` (entries such as "off")."""
        self._seen_columns.add(name)
        is_entry = ~np.isnan(values)
        number_count = np.count_nonzero(is_entry)
        is_entry[text_indices] = True
        if not is_entry.all():
            seconds, values = seconds[is_entry], values[is_entry]
        values = mask_sentinels(values)
        self.add_note("coded", number_count - np.count_nonzero(~np.isnan(values)), name)
        if name in self._layout.zero_is_missing:
            self.add_note("zero", np.count_nonzero(values == 0), name)
            values = np.where(values == 0, np.nan, values)
        self._pending[name].append((seconds, values))
        if sum(len(batch[0]) for batch in self._pending[name]) >= _FLUSH_SIZE:
            self._flush_pending(name)

    def mark_over_range(self, name: str, seconds: IntArray) -> None:
        """Record that the readings of column `name` at `seconds` are lower bounds."""
        seconds = np.sort(seconds)
        if name in self._reading_buffers:
            self._reading_buffers[name].over_range_seconds.append(seconds)
        is_last_of_step = np.append(np.diff(seconds // self._layout.step_seconds) != 0, True)[: len(seconds)]
        self._over_range_seconds.setdefault(name, []).append(seconds[is_last_of_step])

    def mark_uncertain(self, name: str, seconds: IntArray) -> None:
        """Uncertain readings are averaged like good ones, so only a subclass that keeps samples records them."""

    def add_series(self, name: str, series: SampleSeries) -> None:
        """Add samples whose sentinels have already been marked as bad."""
        self._seen_columns.add(name)
        self._accumulate(name, series.seconds, series.values, is_contiguous=True)
        if series.is_lower_bound.any():
            self.mark_over_range(name, series.seconds[series.is_lower_bound])

    def add_stored_samples(self, name: str, series: SampleSeries) -> None:
        """Add samples from a sample store, which other files may overlap."""
        self.timed_row_count += len(series)
        self.add_readings(name, series.seconds, series.values, np.flatnonzero(series.qualities == Quality.BAD))
        self.mark_uncertain(name, series.seconds[series.qualities == Quality.UNCERTAIN])
        if series.is_lower_bound.any():
            self.mark_over_range(name, series.seconds[series.is_lower_bound])

    def retain_steps(self, name: str, start: int, stop: int) -> None:
        """Discard what `add_series` added to column `name` outside the steps `start:stop`, which count from 1970."""
        self._accumulators[name].retain_steps(start, stop)
        self._tails[name].truncate_readings(stop * self._layout.step_seconds)
        if name in self._setpoints:
            self._setpoints[name].retain_steps(start, stop)
        if name in self._over_range_seconds:
            seconds = np.concatenate(self._over_range_seconds[name])
            steps = seconds // self._layout.step_seconds
            self._over_range_seconds[name] = [seconds[(steps >= start) & (steps < stop)]]

    def _find_over_range_times(self, name: str, totals: StepTotals, grid: range) -> TimeArray:
        """Return the steps that have an over-range reading, or into which one is forward-filled."""
        seconds, step, steps = np.concatenate(self._over_range_seconds[name]), self._layout.step_seconds, np.array(grid)
        is_over_range = np.isin(steps, seconds // step)
        if name in self._setpoints:
            ends_over_range = np.append(False, np.isin(totals.last_seconds, seconds))
            starts_with_entry = totals.reindex(totals.first_seconds, grid, np.nan) == steps * step
            is_over_range |= ends_over_range[np.searchsorted(totals.steps, steps)] & ~starts_with_entry
        return (steps[is_over_range] * step).view("datetime64[s]")

    def _flush_pending(self, name: str) -> None:
        if not self._pending[name]:
            return
        batches, self._pending[name] = self._pending[name], []
        seconds, values = batches[0] if len(batches) == 1 else map(np.concatenate, zip(*batches, strict=True))
        if name in self._overlap_buffers:
            seconds, values = self._overlap_buffers[name].buffer_readings(seconds, values)
        self._accumulate(name, seconds, values, len(seconds) >= _FLUSH_SIZE and _is_nearly_monotonic(seconds))

    def _accumulate(self, name: str, seconds: IntArray, values: FloatArray, is_contiguous: bool) -> None:
        unique_seconds, values = sort_and_deduplicate(seconds, values)
        self.add_note("repeated", len(seconds) - len(unique_seconds), name)
        self._accumulators[name].add_readings(unique_seconds, values)
        self._tails[name].add_readings(unique_seconds, values)
        if name in self._reading_buffers:
            self._reading_buffers[name].add_readings(unique_seconds, values)
        if name in self._setpoints:
            self._setpoints[name].add_entries(unique_seconds, values, is_contiguous)

    def _merge_totals(self) -> dict[str, StepTotals]:
        for name in self._accumulators:
            self._flush_pending(name)
            if buffer := self._overlap_buffers.pop(name, None):
                for seconds, values in buffer.iterate_batches():
                    self._accumulate(name, seconds, values, is_contiguous=True)
        return {name: accumulator.merge_totals() for name, accumulator in self._accumulators.items()}

    def check_times(self) -> None:
        if self._note_counts["no-time", ""] > self.timed_row_count:
            message = _("Most rows have no readable time in {column}; the first of them contains “{cell}”.")
            raise InputError(message.format(column=self._layout.time, cell=self._examples["no-time", ""]))

    def build_partial_log(self, source: str = "") -> ProcessLog:
        """Like `build_log`, but return a log without steps if there are no readings yet."""
        if any(len(totals.steps) for totals in self._merge_totals().values()):
            return self.build_log(source)
        columns = {name: np.empty(0) for name in self._accumulators}
        return ProcessLog(np.empty(0, "datetime64[s]"), columns, self._layout.step_seconds, source)

    def build_log(self, source: str) -> ProcessLog:
        self.check_times()
        step, column_totals = self._layout.step_seconds, self._merge_totals()
        sensors = [totals for name, totals in column_totals.items() if name not in self._setpoints]
        grid = self._build_grid(np.unique(np.concatenate([totals.steps for totals in column_totals.values()])))
        columns = {}
        for name, totals in column_totals.items():
            columns[name] = means = totals.compute_means(grid, step)
            if name in self._setpoints:
                columns[name] = self._setpoints[name].compute_means(totals, sensors, grid)
                self.add_note("held", np.count_nonzero(np.isnan(means) & ~np.isnan(columns[name])), name)
                for start, stop in zip(*self._setpoints[name].find_expired_periods(totals, grid), strict=True):
                    self.add_note("expired", stop - start, name, _format_time(start * step))
            else:
                self.add_note("weighted", np.count_nonzero(totals.flag_bursts(step)), name)
            self.add_note("empty", not len(totals.steps), name)
        notes = (LogNote(key[0], count, key[1], self._examples[key]) for key, count in self._note_counts.items())
        times = (np.arange(grid.start, grid.stop) * step).view("datetime64[s]")
        over_range_times = {
            name: self._find_over_range_times(name, column_totals[name], grid) for name in self._over_range_seconds
        }
        newest = {name: reading for name in columns if (reading := self._build_newest_reading(name, grid))}
        individual = {
            name: buffer.build_readings()
            for name, buffer in self._reading_buffers.items()
            if (column_totals[name].counts > 1).any()
        }
        return ProcessLog(times, columns, step, source, tuple(notes), False, over_range_times, newest, individual)

    def _build_newest_reading(self, name: str, grid: range) -> Reading | None:
        over_range_seconds = np.concatenate([np.empty(0, np.int64), *self._over_range_seconds.get(name, ())])
        stop_second = (grid.stop + 1) * self._layout.step_seconds  # the step after the last may hold invalid readings
        return self._tails[name].build_reading(stop_second, name in self._setpoints, over_range_seconds)

    def _build_grid(self, steps: IntArray) -> range:
        """Return the range of `steps`, excluding outliers over a year away (a reset clock or a mistyped year)."""
        if not len(steps):
            raise InputError(_("There are no readings: no row has both a time and a number."))
        step = self._layout.step_seconds
        clusters = np.split(steps, np.flatnonzero(np.diff(steps) * step > _SECONDS_PER_YEAR) + 1)
        max_outlier_size = max(_MAX_OUTLIER_FRACTION * len(steps), min(2, len(steps) // 10))
        clusters = [cluster for cluster in clusters if len(cluster) > max_outlier_size] or clusters
        grid = range(clusters[0][0], clusters[-1][-1] + 1)
        if len(outliers := steps[(steps < grid.start) | (steps >= grid.stop)]):
            self.add_note("stray", len(outliers), example=_format_time(outliers[0] * step))
        span = {"first": _format_time(grid.start * step), "last": _format_time(grid[-1] * step)}
        if len(grid) * step > MAX_LOG_YEARS * _SECONDS_PER_YEAR:
            message = _("The times run from {first} to {last}; the limit is {limit} years. Look for a mistyped date.")
            raise InputError(message.format(limit=MAX_LOG_YEARS, **span))
        if len(grid) * len(self._accumulators) > MAX_LOG_VALUES:
            message = _("From {first} to {last} this step makes over {limit:,} values. Choose a longer step.")
            raise InputError(message.format(limit=MAX_LOG_VALUES, **span))
        return grid


def _is_nearly_monotonic(seconds: IntArray) -> bool:
    """Whether the times ascend or descend, with at most 0.1% exceptions for clock changes and overlaps."""
    exceptions = min(np.count_nonzero(seconds[1:] < seconds[:-1]), np.count_nonzero(seconds[1:] > seconds[:-1]))
    return bool(exceptions <= len(seconds) // 1000)


def _format_time(second: int) -> str:
    return str(np.datetime64(int(second), "s").astype("datetime64[m]")).replace("T", " ")
