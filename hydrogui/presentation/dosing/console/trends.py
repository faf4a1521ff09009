"""Plots the last 24 hours of the raw samples."""

from datetime import datetime

import numpy as np

from hydrogui.core.arrays import FloatArray, TimeArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.timeseries import SECONDS_PER_DAY, Samples, SampleSeries
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.dosing import charts
from hydrogui.presentation.dosing.console.readings import list_displayed_columns
from hydrogui.presentation.dosing.downsampling import compute_bin_size, downsample_chart

_TREND_PERIOD = np.timedelta64(SECONDS_PER_DAY, "s")
_MIN_GAP_SECONDS = 900  # a shorter interruption is drawn as a line
_GAP_RATIO = 3  # to the median interval


def build_trend_charts(plant: Plant, samples: Samples, now: datetime) -> dict[str, Chart]:
    """Plot the last 24 hours of each displayed column."""
    stop = np.datetime64(now, "s")
    newest_time = max((series.times[-1] for series in samples.values() if len(series)), default=stop)
    return {
        column: _build_trend_chart(plant, column, samples[column], stop, newest_time)
        for column in list_displayed_columns(plant)
    }


def _build_trend_chart(
    plant: Plant, column: str, series: SampleSeries, stop: np.datetime64, newest_time: np.datetime64
) -> Chart:
    times, values, start, second = series.times, series.values, stop - _TREND_PERIOD, np.timedelta64(1, "s")
    is_setpoint = column in plant.to_log_layout().forward_filled
    if is_setpoint and len(times):  # a value lasts while samples arrive
        ends = np.append(times[1:] - second, newest_time)
        times, indices = np.unique(np.column_stack([np.maximum(times, start), ends])[ends >= start], return_index=True)
        values = values[ends >= start].repeat(2)[indices]
    times, values = times[times >= start], values[times >= start]
    if compute_bin_size(len(times)) > 1:
        (trace,) = downsample_chart(Chart("", "", "", [Trace("", times, values)]), times).traces
        times, values = np.asarray(trace.x), np.asarray(trace.y)
    if not is_setpoint:
        times, values = _break_at_gaps(times, values)
    # The NaN at each end fixes the time axis.
    times = np.concatenate([[start - second], times, [np.append(times, stop).max() + second]])
    traces = charts.build_reading_traces("", times, np.pad(values, 1, constant_values=np.nan), "observed")
    guides = charts.build_limit_guides(plant, plant.get_outlet(column), False) if column in plant.outlet_columns else []
    return Chart("", "", "", traces, guides, "time")


def _break_at_gaps(times: TimeArray, values: FloatArray) -> tuple[TimeArray, FloatArray]:
    """Insert NaN into each interruption of the samples, so that no line is drawn across it."""
    if len(times) < 2:
        return times, values
    intervals = np.diff(times).astype(int)
    gaps = np.flatnonzero(intervals > max(_GAP_RATIO * np.median(intervals), _MIN_GAP_SECONDS)) + 1
    return np.insert(times, gaps, times[gaps] - np.timedelta64(1, "s")), np.insert(values, gaps, np.nan)
