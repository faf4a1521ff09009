"""The samples of a live source: all of them in the store, the recent ones in memory, and the last steps' totals."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.sources.protocol import CLOCK_TOLERANCE
from hydrogui.core.tables.formats import SampleStore
from hydrogui.core.tables.logs import LogBuilder, LogLayout, mark_failed_readings
from hydrogui.core.timeseries import ProcessLog, Samples, SampleSeries, create_series, merge_series, to_seconds

RECENT_PERIOD = timedelta(hours=25)

_SETPOINT_LOOKBACK = timedelta(days=14)  # a setpoint that is logged on change may be older than the first step
_CONTEXT_COUNT = 100  # of the earlier values that show whether a sentinel is a plausible reading


class SampleHistory:
    """Only steps with new samples are resampled, so an update's cost is independent of the history's length."""

    def __init__(self, store: SampleStore, layout: LogLayout, step_count: int, now: datetime) -> None:
        self._store, self._layout, self._step_count = store, layout, step_count
        self._builder = LogBuilder(layout)
        self._unsaved: Samples = {}
        self.store_error = ""
        stop = now + CLOCK_TOLERANCE
        self._recent = {name: store.read_last_samples(name, 1, stop) for name in layout.columns}
        self._recent_start = self._compute_recent_start(now)
        newest = max(self.get_newest_times().values(), default=now)
        for name in layout.columns:
            start = self.compute_window_start(name, newest)
            if name in layout.forward_filled:
                self._builder.add_series(name, store.read_last_samples(name, 1, start))
            for series in store.iterate_batches(name, start, stop):
                self._builder.add_series(name, series)
            self._recent[name] = merge_series([self._recent[name], store.read_series(name, self._recent_start, stop)])

    def _floor_time(self, time: datetime) -> datetime:
        return time.replace(microsecond=0) - timedelta(seconds=to_seconds(time) % self._layout.step_seconds)

    def _compute_recent_start(self, now: datetime) -> datetime:
        return self._floor_time(now - RECENT_PERIOD)

    def compute_window_start(self, name: str, end: datetime) -> datetime:
        """Return the time from which samples of column `name` are needed for the steps up to `end`."""
        length = max(timedelta(seconds=self._step_count * self._layout.step_seconds), RECENT_PERIOD)
        return self._floor_time(end - length - _SETPOINT_LOOKBACK * (name in self._layout.forward_filled))

    def get_newest_times(self) -> dict[str, datetime]:
        return {name: series.times[-1].item() for name, series in self._recent.items() if len(series)}

    def get_series(self, name: str, start: datetime | None = None) -> SampleSeries:
        """Without `start`, return the recent samples, or the newest one if there are none."""
        recent = self._recent[name]
        if start is None or start >= self._recent_start:
            return recent.select_period(start)
        stored = self._store.read_series(name, start, self._recent_start)
        return merge_series([stored, self._unsaved.get(name, create_series()), recent]).select_period(start)

    def add_samples(self, samples: Samples) -> int:
        """Add or correct samples, and return how many were not known before."""
        changed = {}
        for name, series in samples.items():
            if not len(series):
                continue
            context = self._recent[name].select_period(stop=series.times[0]).values[-_CONTEXT_COUNT:]
            series = mark_failed_readings(series, name in self._layout.zero_is_missing, context)
            known = self.get_series(name, self._floor_time(series.times[0].item()))
            if len(series := series.exclude_samples(known)):
                changed[name], start = series, self._floor_time(series.times[0].item())
                self._resample_from(name, start, merge_series([known.select_period(start), series]))
        self._save_samples(changed)
        return sum(map(len, changed.values()))

    def _resample_from(self, name: str, start: datetime, series: SampleSeries) -> None:
        """Replace the samples of column `name` from the step at `start` onwards by `series`."""
        step = self._layout.step_seconds
        first_step = to_seconds(self.compute_window_start(name, series.times[-1].item())) // step
        self._builder.retain_steps(name, first_step, to_seconds(start) // step)
        self._builder.add_series(name, series)
        self._recent[name] = self._trim_series(merge_series([self._recent[name].select_period(stop=start), series]))

    def _trim_series(self, series: SampleSeries) -> SampleSeries:
        first = min(int(series.seconds.searchsorted(to_seconds(self._recent_start))), len(series) - 1)
        return series.select(np.arange(first, len(series))) if first > 0 else series  # a copy frees the older samples

    def _save_samples(self, samples: Samples) -> None:
        """If the store is locked or the disk is full, keep the samples for the next attempt."""
        for name, series in samples.items():
            self._unsaved[name] = merge_series([self._unsaved.get(name, create_series()), series])
        if not self._unsaved:
            return
        try:
            self._store.write_samples(self._unsaved)
            self._unsaved, self.store_error = {}, ""
        except InputError as error:
            self.store_error = f"{self._store.path}: {error}"

    def advance_clock(self, now: datetime) -> None:
        if (start := self._compute_recent_start(now)) > self._recent_start:
            self._recent_start = start
            self._recent = {name: self._trim_series(series) for name, series in self._recent.items()}

    def build_log(self, source: str) -> ProcessLog:
        if newest_times := self.get_newest_times():
            step, newest = self._layout.step_seconds, max(newest_times.values())
            for name in self._layout.columns:  # including those whose sensor has stopped
                first_step = to_seconds(self.compute_window_start(name, newest)) // step
                self._builder.retain_steps(name, first_step, to_seconds(newest) // step + 1)
        log = self._builder.build_partial_log(source)
        return replace(log.slice_steps(max(len(log) - self._step_count, 0), len(log)), notes=())
