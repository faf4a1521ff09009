"""The dates that split a record into the training and test periods."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Month, StationRecord, StationSeries, format_month, to_first_days, truncate_record


def truncate_to_month(record: StationRecord, last_month: Month | None) -> StationRecord:
    """Remove all monthly and daily values after `last_month`."""
    return record if last_month is None else truncate_record(record, int(to_first_days(last_month + 1)) - 1)


def count_test_months(station: StationSeries, test_from: Month) -> int:
    if test_from > station.end:
        message = _("{station} ends in {end}, before the test period starts in {start}.")
        end, start = format_month(station.end), format_month(test_from)
        raise InputError(message.format(station=station.name, end=end, start=start))
    return station.end + 1 - test_from
