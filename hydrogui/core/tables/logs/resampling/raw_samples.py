"""Collect the individual readings of a log in place of their step means."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.resampling.log_builder import LogBuilder
from hydrogui.core.tables.logs.resampling.step_totals import sort_and_deduplicate
from hydrogui.core.tables.parsing import mask_sentinels
from hydrogui.core.timeseries import (
    SECONDS_PER_DAY,
    ProcessLog,
    Quality,
    Samples,
    SampleSeries,
    TimeBound,
    create_series,
    to_seconds,
)

_NO_SECONDS = np.empty(0, np.int64)
_NO_VALUES = np.empty(0)


class SampleCollector(LogBuilder):
    """Keeps the readings with `start` <= time < `stop`."""

    keeps_samples = True

    def __init__(self, layout: LogLayout, start: TimeBound = None, stop: TimeBound = None) -> None:
        super().__init__(layout)
        self.period = (start, stop)
        self._start = -np.inf if start is None else to_seconds(start)
        self._stop = np.inf if stop is None else to_seconds(stop)
        self._batches: defaultdict[str, list[tuple[IntArray, FloatArray]]] = defaultdict(list)
        self._marked_seconds: defaultdict[tuple[str, str], list[IntArray]] = defaultdict(list)
        self._is_subdaily = False

    def is_subdaily(self) -> bool:
        return self._is_subdaily

    def add_readings(self, name: str, seconds: IntArray, values: FloatArray, text_indices: IntArray) -> None:
        self._seen_columns.add(name)
        is_entry = ~np.isnan(values)
        is_entry[text_indices] = True
        if not self._is_subdaily:
            times = np.unique(seconds[is_entry])
            self._is_subdaily = len(times) > len(np.unique(times // SECONDS_PER_DAY))
        is_entry &= (seconds >= self._start) & (seconds < self._stop)
        self._batches[name].append((seconds[is_entry], values[is_entry]))

    def mark_over_range(self, name: str, seconds: IntArray) -> None:
        self._marked_seconds["over-range", name].append(seconds[(seconds >= self._start) & (seconds < self._stop)])

    def mark_uncertain(self, name: str, seconds: IntArray) -> None:
        self._marked_seconds["uncertain", name].append(seconds[(seconds >= self._start) & (seconds < self._stop)])

    def drain_samples(self) -> Samples:
        """Return and remove the collected samples. Readings with the same time count once, as their mean."""
        samples = {}
        for name in self._layout.columns:
            batches = self._batches.pop(name, [(_NO_SECONDS, _NO_VALUES)])
            seconds, values = sort_and_deduplicate(*map(np.concatenate, zip(*batches, strict=True)))
            is_uncertain, is_lower_bound = (
                np.isin(seconds, np.concatenate(self._marked_seconds.pop((mark, name), [_NO_SECONDS])))
                for mark in ("uncertain", "over-range")
            )
            samples[name] = create_series(seconds, values, is_uncertain * Quality.UNCERTAIN, is_lower_bound)
        return samples


def mark_failed_readings(series: SampleSeries, is_zero_missing: bool, context: FloatArray = _NO_VALUES) -> SampleSeries:
    """Mark sentinels such as -9999 as bad. Earlier values in `context` show whether one is a plausible reading."""
    values = mask_sentinels(np.append(context, series.values))[len(context) :]
    values = np.where(values == 0, np.nan, values) if is_zero_missing else values
    return create_series(series.times, values, series.qualities, series.is_lower_bound)


def resample_samples(samples: Samples, layout: LogLayout) -> ProcessLog:
    """Average `samples` to the step of `layout`, as `read_log` does. The log has no steps if no sample is usable."""
    builder = LogBuilder(layout)
    for name in layout.columns:
        builder.add_series(name, samples[name])
    return replace(builder.build_partial_log(), notes=())
