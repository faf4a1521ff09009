"""Convert a running total, such as the precipitation since the start of the water year, to amounts per step."""

import re

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.parsing import normalize_words
from hydrogui.core.timeseries import MAX_MISSING_DAYS, convert_days_to_months, to_first_days

_START_OF_STEP = re.compile(r"\b(start|beginning) of (the )?(day|month)\b|[日月]初")
_MIN_RISES, _MIN_RISES_PER_RESET, _MIN_UNNAMED_RISES_PER_RESET = 6, 2.5, 20
_DAILY_RESET_FRACTION, _MONTHLY_RESET_FRACTION = 0.5, 0.98  # of the previous reading; a smaller drop is sensor noise


def is_running_total(values: FloatArray, is_named: bool) -> bool:
    """Whether the values, in time order, rise between resets.

    A header is not proof, since 累计降水量 is also the total of one day. Without `is_named`, the values must also stay
    level on dry days.
    """
    observed = values[~np.isnan(values)]
    steps = np.diff(observed)
    rise_count, fall_count = int((steps > 0).sum()), int((steps < 0).sum())
    if rise_count < _MIN_RISES:
        return False
    if is_named:
        return bool(rise_count >= _MIN_RISES_PER_RESET * np.count_nonzero(steps < -0.05 * observed[:-1]))
    is_level = (steps == 0) & (observed[1:] > 0)
    return bool(rise_count >= _MIN_UNNAMED_RISES_PER_RESET * max(fall_count, 1) and is_level.mean() > 0.1)


def is_read_at_start(headers: tuple[str, ...]) -> bool:
    return any(_START_OF_STEP.search(normalize_words(header)) for header in headers)


def difference_running_total(times: IntArray, totals: FloatArray, is_daily: bool, is_at_start: bool) -> FloatArray:
    """Return the amount of each step. `times` are consecutive days or months, and `totals` has NaN in gaps.

    A reading ends its step, or starts it if `is_at_start`. After a reset the reading itself is the amount. The rise
    over a gap of at most `MAX_MISSING_DAYS` days counts on the gap's last day,
    so that no amount depends on a later reading.
    """
    indices = np.flatnonzero(~np.isnan(totals))
    readings, lengths = totals[indices], np.diff(indices)
    fraction = _DAILY_RESET_FRACTION if is_daily else _MONTHLY_RESET_FRACTION
    is_reset = np.append(False, readings[1:] < fraction * readings[:-1])
    is_reset[1:] &= -np.diff(readings) > 0.02 * readings.max()
    readings = np.concatenate([np.maximum.accumulate(run) for run in np.split(readings, np.flatnonzero(is_reset))])
    rises = np.where(is_reset[1:], readings[1:], np.diff(readings))
    is_known = (lengths == 1) | (is_daily & (lengths <= MAX_MISSING_DAYS + 1) & ~is_reset[1:])
    if is_at_start and not is_daily:  # the reset erases a whole month
        is_known &= ~is_reset[1:]
    amounts = np.full(len(totals), np.nan)
    first = indices[0] + (not is_at_start)
    amounts[first : first + lengths.sum()] = np.repeat(np.where(is_known, 0, np.nan), lengths)
    amounts[first + np.cumsum(lengths)[is_known] - 1] = rises[is_known]
    months = convert_days_to_months(times[indices[[0, -1]], None] + [-1, 0, 1]) if is_daily else None
    if is_at_start and months is not None and months[1, 1] != months[1, 2]:
        amounts[indices[-1]] = 0  # the last month's total is what had accumulated by its last reading
    elif not is_at_start and not is_daily and times[indices[0]] % 12 in times[indices[is_reset]] % 12:
        amounts[indices[0]] = readings[0]
    elif not is_at_start and months is not None and months[0, 0] != months[0, 1]:
        reset_days = times[indices[is_reset]]
        reset_months = convert_days_to_months(reset_days)
        if months[0, 1] % 12 in reset_months[to_first_days(reset_months) == reset_days] % 12:
            amounts[indices[0]] = readings[0]  # the record starts on a reset day
    return np.round(amounts, 9)
