"""Undo Excel's misreading of typed or imported dates, where the order of the rows proves the intended ones."""

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.tables.limits import MAX_YEARS
from hydrogui.core.tables.parsing import NO_DATE, to_epoch_days
from hydrogui.core.timeseries import convert_days_to_months, to_first_days

_MIN_MONTHS = 24
_MIN_IMPROVEMENT = 4  # the factor by which a swap must reduce the changes of direction


def restore_two_digit_years(days: IntArray) -> IntArray:
    """Undo the conversion of Jan-05 to 5 January of the current year, if the result is consecutive months."""
    if not _MIN_MONTHS <= len(days) <= 12 * MAX_YEARS or (days == NO_DATE).any():
        return days
    months = convert_days_to_months(days)
    day_numbers = days - to_first_days(months) + 1
    restored = np.where(months // 12 == months.max() // 12, 12 * (2000 + day_numbers) + months % 12, months)
    return to_first_days(restored) if (np.diff(restored) == 1).all() and (np.diff(months) != 1).any() else days


def restore_day_month_order(days: IntArray) -> IntArray:
    """Swap day and month in the dates up to the 12th, if that is the only way in which the column makes sense.

    Excel reads 05/01 in its own locale's order, but cannot do so for 13/01. A daily record then jumps back and forth,
    and a monthly one consists of 1 to 12 January of each year.
    """
    is_valid = days != NO_DATE
    dates = days[is_valid]
    reversal_count = _count_reversals(dates)
    first_months = convert_days_to_months(dates[:_MIN_MONTHS])
    if len(dates) < 3 or (not reversal_count and (first_months % 12).any()):
        return days
    is_monthly = not (first_months % 12).any() and _are_early_january_days(dates)
    swapped = swap_day_and_month(dates)
    is_daily = _MIN_IMPROVEMENT * _count_reversals(swapped) < reversal_count
    if not is_monthly and not (is_daily and count_date_jumps(swapped) < count_date_jumps(dates)):
        return days
    restored = days.copy()
    restored[is_valid] = swapped
    return restored


def _are_early_january_days(days: IntArray) -> bool:
    """Whether `days` are 1 to 12 January of several years."""
    for sample in (days[:_MIN_MONTHS], days):  # the first rows rule out most columns
        months = convert_days_to_months(sample)
        if (months % 12).any() or (last_day := (sample - to_first_days(months)).max() + 1) > 12:
            return False
    return bool(last_day == 12 and len(np.unique(days)) > 12)


def swap_day_and_month(days: IntArray) -> IntArray:
    """Exchange day and month in the dates up to the 12th."""
    if len(days) > 1 and (first := int(days.min())) + len(days) // 2 > (last := int(days.max())):
        return swap_day_and_month(np.arange(first, last + 1))[days - first]  # a long table repeats its dates
    months = convert_days_to_months(days)
    day_numbers = days - to_first_days(months) + 1
    return np.where(day_numbers <= 12, to_epoch_days(months // 12, day_numbers, months % 12 + 1), days)


def _count_reversals(days: IntArray) -> int:
    steps = np.diff(days)
    return int(np.count_nonzero(np.diff(steps[steps != 0] > 0)))


def count_date_jumps(days: IntArray) -> int:
    """Count the steps of four weeks or more."""
    return int(np.count_nonzero(np.abs(np.diff(days)) >= 28))
