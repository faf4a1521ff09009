"""The time that each sample stands for."""

import numpy as np
lazy from scipy.ndimage import median_filter

from hydrogui.core.arrays import FloatArray, IntArray

_INTERVAL_WINDOW = 101  # samples; local, because a backfill and live polls have different intervals
_MAX_JITTER_RATIO = 1.5  # a longer wait for the next sample is a gap


def compute_durations(seconds: IntArray, stop_second: int, default_interval: int) -> FloatArray:
    """Return the seconds from each sample to the next, or its usual interval before a gap, up to `stop_second`."""
    gaps = np.diff(seconds, append=stop_second).astype(float)
    if len(seconds) < 2:
        return np.minimum(gaps, default_interval)
    intervals = np.pad(median_filter(gaps[:-1], min(_INTERVAL_WINDOW, len(gaps) - 1), mode="reflect"), (0, 1), "edge")
    return np.where(gaps <= _MAX_JITTER_RATIO * intervals, gaps, intervals)
