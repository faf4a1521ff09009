"""Causal filters of finite memory, over arrays (steps,) in which NaN marks a missing value."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import count_steps_since, shift_rows


def count_period_steps(plant: Plant) -> int:
    """Return the steps in a period, which is an hour, or one step if steps are longer."""
    return max(round(3600 / plant.step_seconds), 1)


def compute_decayed_sum(values: FloatArray | BoolArray, window: int, time_constant: float = np.inf) -> FloatArray:
    """Return Σₖ exp(-k / `time_constant`) × values[t - k] for k < `window`, with NaN as 0.

    Doubling the window takes log₂(`window`) passes, and the rounding does not depend on where the array starts.
    """
    terms = np.where(np.isnan(values), 0.0, values).astype(float)
    total, length = terms.copy(), 1
    for bit in f"{window:b}"[1:]:
        total[length:] += np.exp(-length / time_constant) * total[:-length]
        length *= 2
        if bit == "1":
            total[length:] += np.exp(-length / time_constant) * terms[:-length]
            length += 1
    return total


def compute_decayed_mean(values: FloatArray, window: int, time_constant: float = np.inf) -> FloatArray:
    """Return the mean of the finite values, weighted as in `compute_decayed_sum`; NaN if the window has none."""
    weight = compute_decayed_sum(np.isfinite(values), window, time_constant)
    return compute_decayed_sum(values, window, time_constant) / np.where(weight > 0, weight, np.nan)


def shift_flags(flags: BoolArray, steps: int) -> BoolArray:
    """Delay `flags` by `steps`, padding with False."""
    return shift_rows(flags.astype(float), steps) > 0


def hold_value(values: FloatArray, is_sampled: BoolArray, max_steps: int) -> FloatArray:
    """Return the value at the last step where `is_sampled`, or NaN if that is over `max_steps` ago."""
    age = count_steps_since(is_sampled)
    return np.where(age <= max_steps, values[np.maximum(np.arange(len(values)) - age, 0)], np.nan)


def latch_condition(is_set: BoolArray, is_reset: BoolArray, max_steps: int) -> BoolArray:
    """Flag each step from `is_set` until a later `is_reset`, for at most `max_steps` more steps."""
    age = count_steps_since(is_set)
    return (age <= max_steps) & (age <= count_steps_since(is_reset))


def count_consecutive_readings(is_true: BoolArray, has_reading: BoolArray, max_gap: int) -> IntArray:
    """Count the run of readings with `is_true` that ends at each step. A gap of over `max_gap` steps ends a run."""
    is_true = is_true & has_reading
    counts = np.cumsum(is_true)
    is_reset = (has_reading & ~is_true) | (count_steps_since(has_reading) > max_gap)
    return (counts - np.maximum.accumulate(np.where(is_reset, counts, 0))) * has_reading


def mix_and_delay(values: FloatArray, weights: FloatArray, delay: int) -> FloatArray:
    """Return the mean of values[t - `delay` - k] with `weights[k]`; NaN where over half of the weight is missing."""
    lagged = np.array([shift_rows(values, delay + lag) for lag in range(len(weights))])
    known_weight = (np.isfinite(lagged) * weights[:, None]).sum(axis=0)
    return np.nansum(lagged * weights[:, None], axis=0) / np.where(known_weight >= 0.5, known_weight, np.nan)
