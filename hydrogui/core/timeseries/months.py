"""Months as integers, `12 * year + month - 1`, so that `month % 12` is the zero-based calendar month."""

from datetime import date, timedelta

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import IntArray
from hydrogui.core.i18n import N_, _

Month = int

_EPOCH, _EPOCH_DATE = 12 * 1970, date(1970, 1, 1)
_MONTH_NAMES = (
    *(N_("Jan"), N_("Feb"), N_("Mar"), N_("Apr"), N_("May"), N_("Jun")),
    *(N_("Jul"), N_("Aug"), N_("Sep"), N_("Oct"), N_("Nov"), N_("Dec")),
)


def to_month(year: int, month: int) -> Month:
    return 12 * year + month - 1


def format_month(month: Month) -> str:
    return f"{month // 12:04d}-{month % 12 + 1:02d}"


def format_month_name(month: Month) -> str:
    """Return the translated abbreviation of the calendar month."""
    return _(_MONTH_NAMES[month % 12])


def to_first_days(months: ArrayLike) -> IntArray:
    """Return the first day of each month, in days since 1970-01-01."""
    return (np.asarray(months, np.int64) - _EPOCH).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def to_date(day: int) -> date:
    """Convert days since 1970-01-01 to a date."""
    return _EPOCH_DATE + timedelta(day)


def to_day(value: date) -> int:
    """Convert a date to days since 1970-01-01."""
    return value.toordinal() - _EPOCH_DATE.toordinal()


def convert_days_to_months(days: ArrayLike) -> IntArray:
    return np.asarray(days, np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + _EPOCH


def count_days(months: ArrayLike) -> IntArray:
    return to_first_days(np.asarray(months) + 1) - to_first_days(months)
