"""Operations along the time axis (axis 0) of arrays in which NaN marks a missing value."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray


def count_steps_since(mask: BoolArray) -> IntArray:
    """Return the steps since `mask` was last true: 0 where it is true, and about 10⁹ before the first true."""
    steps = np.arange(len(mask))
    return steps - np.maximum.accumulate(np.where(mask, steps, -(10**9)))


def forward_fill(values: FloatArray, max_steps: int) -> FloatArray:
    age = count_steps_since(np.isfinite(values))
    return np.where(age <= max_steps, values[np.maximum(np.arange(len(values)) - age, 0)], np.nan)


def shift_rows(values: FloatArray, steps: int) -> FloatArray:
    """Return `result[t] = values[t - steps]`, NaN where that index is out of bounds."""
    shifted, count = np.full(values.shape, np.nan), max(len(values) - abs(steps), 0)
    if steps >= 0:
        shifted[len(values) - count :] = values[:count]
    else:
        shifted[:count] = values[len(values) - count :]
    return shifted


def compute_moving_mean(values: FloatArray, steps: int = 24) -> FloatArray:
    """Return the mean of the finite values in a trailing window of `steps`."""
    is_finite = np.isfinite(values)
    total, count = (np.convolve(x, np.ones(steps))[: len(values)] for x in (np.where(is_finite, values, 0), is_finite))
    return np.where(count > 0, total / np.maximum(count, 1), np.nan)
