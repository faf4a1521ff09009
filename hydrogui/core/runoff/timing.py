"""The date and target month of a basin's issue, and the day from which each station is forecast."""

from collections.abc import Iterable

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.results import IssueTiming
from hydrogui.core.runoff.settings import MAX_LEAD, ForecastSettings
from hydrogui.core.timeseries import (
    Month,
    StationSeries,
    convert_days_to_months,
    find_data_end,
    format_month,
    to_date,
    to_day,
    to_first_days,
)
lazy from hydrogui.core.runoff.features import StationHistory


def resolve_issue_day(stations: Iterable[StationSeries], settings: ForecastSettings) -> int:
    """Return the issue date in days since 1970-01-01; by default the last day with data at any of `stations`."""
    return to_day(settings.issue_date) if settings.issue_date else max(map(find_data_end, stations))


def split_day(day: int) -> tuple[Month, int]:
    """Return the first month that is not complete at the end of `day`, and the number of its days that are."""
    month = int(convert_days_to_months(day + 1))
    return month, day + 1 - int(to_first_days(month))


def find_next_month(day: int) -> Month:
    """Return the first month that has not begun at the end of `day`."""
    return int(convert_days_to_months(day)) + 1


def resolve_target_month(issue_day: int, settings: ForecastSettings) -> Month:
    first = split_day(issue_day)[0]
    month = first + settings.headline_offset if settings.headline_month is None else settings.headline_month
    if not first <= month < first + MAX_LEAD:
        message = _("For an issue on {date}, the headline month must be from {first} to {last}, not {month}.")
        months = {"first": first, "last": first + MAX_LEAD - 1, "month": month}
        texts = {name: format_month(value) for name, value in months.items()}
        raise InputError(message.format(date=to_date(issue_day), **texts))
    return month


def compute_timing(history: StationHistory, issue_day: int, target_month: Month) -> IssueTiming:
    """A station without daily values is on time if it has the last complete month."""
    data_day = int(to_first_days(history.station.end + 1)) - 1 + history.issue_day
    due_day = issue_day if history.daily_flow is not None else issue_day - split_day(issue_day)[1]
    return IssueTiming(to_date(issue_day), target_month, to_date(data_day), max(due_day - data_day, 0))
