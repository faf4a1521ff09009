"""Min-max downsampling of time charts for print, which preserves every peak."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray, TimeArray
from hydrogui.presentation.content import Chart, Trace

_MAX_STEPS = 2000  # plotted without downsampling
_BIN_COUNT = 500  # about 0.3 mm per bin on an A4 page


def compute_bin_size(step_count: int) -> int:
    """Return the number of steps per bin, which is 1 if no downsampling is needed."""
    return 1 if step_count <= _MAX_STEPS else math.ceil(step_count / _BIN_COUNT)


def downsample_chart(chart: Chart, times: TimeArray) -> Chart:
    """Reduce each trace, whose x values are a subset of `times`, to two points per bin."""
    bin_size = compute_bin_size(len(times))
    starts = np.arange(0, len(times), bin_size)
    x = times[np.column_stack([starts, np.minimum(starts + bin_size // 2, len(times) - 1)]).ravel()]

    def split_into_bins(trace: Trace, values: ArrayLike) -> FloatArray:
        padded = np.full(len(starts) * bin_size, np.nan)
        padded[np.searchsorted(times, np.asarray(trace.x))] = np.asarray(values, float)
        return padded.reshape(-1, bin_size)

    def downsample_trace(trace: Trace) -> Trace:
        """A band keeps its envelope; other traces keep the minimum and maximum in chronological order."""
        bins = split_into_bins(trace, trace.y)
        low, high = np.fmin.reduce(bins, axis=1), np.fmax.reduce(bins, axis=1)
        if trace.upper is not None:
            upper = np.fmax.reduce(split_into_bins(trace, trace.upper), axis=1)
            return replace(trace, x=x, y=low.repeat(2), upper=upper.repeat(2))
        is_rising = (bins == low[:, None]).argmax(axis=1) <= (bins == high[:, None]).argmax(axis=1)
        return replace(trace, x=x, y=np.where(is_rising, [low, high], [high, low]).T.ravel())

    return replace(chart, traces=list(map(downsample_trace, chart.traces)))
