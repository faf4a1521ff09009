"""Parse columns of dates and times. What a single cell leaves ambiguous is inferred from the whole column."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray, TimeArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.tables.cells import DEFAULT_SERIAL_EPOCH, Cell, factorize_cells, format_cell, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.parsing import timestamp_fields as fields
from hydrogui.core.tables.parsing.date_parts import MAX_YEAR, MIN_YEAR, parse_time_of_day
from hydrogui.core.timeseries import SECONDS_PER_DAY, convert_days_to_months, count_days, to_first_days

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDER_LABELS: dict[DateOrder, str] = {"dmy": N_("day first"), "mdy": N_("month first"), "ymd": N_("year first")}
NO_DATE = np.iinfo(np.int64).min  # NaT when viewed as datetime64
EXCEL_END_OF_DAY = dt.date(1900, 1, 1)  # Excel stores 24:00 as the serial date 1
DATE_SPACE_TIME_PATTERN = re.compile(r"\S{6,10} \d\d?:\d\d.*")

_EPOCH_PREFIX = re.compile(r"^\S*(?:1899|1900|1970)\S* (?=\d\d?:)")  # the date that databases attach to a time of day
_NEXT_DAY_PREFIX = re.compile(r"^[次翌]日? ?")  # redundant, because the row order also shows the change of day


@dataclass(frozen=True, eq=False)
class ParsedDates:
    days: IntArray  # since 1970-01-01, or NO_DATE; a month is represented by its first day
    seconds: IntArray  # since midnight; 24:00 is 86,400
    order: DateOrder | None = None  # applied to dates such as 01/02/2024, if there were any

    @property
    def is_valid(self) -> BoolArray:
        return self.days != NO_DATE

    @property
    def times(self) -> TimeArray:
        """The timestamps as datetime64[s], with NaT for invalid cells."""
        return np.where(self.is_valid, self.days * SECONDS_PER_DAY + self.seconds, NO_DATE).view("datetime64[s]")


def to_epoch_days(years: IntArray, months: IntArray, days: IntArray) -> IntArray:
    """Return days since 1970-01-01, or NO_DATE for an invalid date. The arguments broadcast."""
    is_valid = (years >= MIN_YEAR) & (years <= MAX_YEAR) & (months >= 1) & (months <= 12) & (days >= 1)
    month_indices = np.where(is_valid, 12 * years + months - 1, 0)
    return np.where(is_valid & (days <= count_days(month_indices)), to_first_days(month_indices) + days - 1, NO_DATE)


def format_epoch_day(day: int) -> str:
    return str(np.datetime64(day, "D"))


def is_date(cell: Cell) -> bool:
    """Whether the cell is recognizable as a date without context. A bare number is not."""
    return fields.parse_cell_fields(cell).layout != fields.NOT_A_DATE


def parse_dates(
    cells: Sequence[Cell],
    order: DateOrder | None = None,
    allow_serials: bool = True,
    serial_epoch: int = DEFAULT_SERIAL_EPOCH,
) -> ParsedDates:
    """Parse dates with optional times. Raises `AmbiguousInputError` if the day-month order cannot be inferred.

    Numbers are read as 195801, 19580131, 1958.01 or fractional years if over 80% fit one form, and otherwise,
    if `allow_serials`, as Unix times or as serial dates that count from the day `serial_epoch`.
    """
    if isinstance(cells, list | tuple) and (iso := _parse_iso_dates(cells)):
        return iso
    uniques, codes = factorize_cells(cells)
    sample = uniques[:: 1 + len(uniques) // 9]
    if 2 * sum(map(fields.is_ordinal_date, sample)) > len(sample):
        uniques = [fields.expand_ordinal_date(cell) if isinstance(cell, str) else cell for cell in uniques]
    if iso := _parse_iso_dates(uniques):
        return ParsedDates(iso.days[codes], iso.seconds[codes])
    layout, first, second, third, seconds = fields.parse_column_fields(uniques)
    days = np.full(len(uniques), NO_DATE)
    is_ordered, is_ambiguous = layout == fields.YEAR_MONTH_DAY, layout >= fields.UNKNOWN_ORDER
    days[is_ordered] = to_epoch_days(_infer_centuries(first[is_ordered]), second[is_ordered], third[is_ordered])
    if is_ambiguous.any():
        candidates = _apply_date_orders(*(field[is_ambiguous] for field in (layout, first, second, third)))
        if order not in candidates:
            order = _infer_date_order(candidates, [uniques[index] for index in np.flatnonzero(is_ambiguous)])
        days[is_ambiguous] = candidates[order]
        is_native = np.array([isinstance(cell, dt.date) for cell in uniques])
        if is_native.any() and (third[is_native] <= 12).all():
            # Excel converts 05/01 to 1 May where it can and leaves 13/01 as text, which breaks the row order.
            days = min(days, np.where(is_native, to_epoch_days(first, third, second), days), key=_count_reversals)
    days, seconds = days[codes], seconds[codes]
    if (first < 100).all() and (third < 100).all() and (is_parsed := days != NO_DATE).any():
        days[is_parsed] = _unwrap_centuries(days[is_parsed])
    if (layout == fields.NOT_A_DATE).any():
        numbers = np.array([_parse_number(cell) for cell in uniques])[codes]
        if (is_numeric := ~np.isnan(numbers)).any():
            number_days, seconds[is_numeric] = _parse_numeric_dates(numbers[is_numeric], allow_serials, serial_epoch)
            if len(text_days := days[days != NO_DATE]) > is_numeric.sum():
                # A number far from the surrounding dates is a year label or a count.
                number_days[(number_days < text_days.min() - 366) | (number_days > text_days.max() + 366)] = NO_DATE
            days[is_numeric] = number_days
    return ParsedDates(days, seconds, order if is_ambiguous.any() else None)


def parse_times_of_day(cells: Sequence[Cell]) -> IntArray:
    """Return seconds since midnight, or -1 for invalid cells.

    Bare numbers are fractions of a day, hours, HHMM or HHMMSS, depending on their magnitude.
    """
    uniques, codes = factorize_cells(cells)
    timestamps = [cell for cell in uniques if isinstance(cell, str) and DATE_SPACE_TIME_PATTERN.match(cell)]
    prefix = _EPOCH_PREFIX if timestamps and all(map(_EPOCH_PREFIX.match, timestamps)) else _NEXT_DAY_PREFIX
    uniques = [prefix.sub("", cell) if isinstance(cell, str) else cell for cell in uniques]
    uniques = ["24:00" if cell == EXCEL_END_OF_DAY else cell for cell in uniques]
    seconds = np.array([parse_time_of_day(cell) for cell in uniques], np.int64)
    numbers = np.array([_parse_number(cell) for cell in uniques])
    if (is_numeric := (numbers >= 0) & (numbers <= 240_000)).any():
        values = numbers[is_numeric]
        if values.max() <= 24:
            converted = values * (SECONDS_PER_DAY if values.max() <= 1 and (values % 1).any() else 3600)
        else:
            values = values * (100 if np.median(values) <= 2400 else 1)
            converted = values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100
            converted[(values // 100 % 100 >= 60) | (converted > SECONDS_PER_DAY)] = -1
        seconds[is_numeric] = np.rint(converted)
    return seconds[codes]


def _parse_iso_dates(cells: Sequence[Cell]) -> ParsedDates | None:
    """Vectorized fast path for date objects, or for uniform text like 1958-01, 1958-01-31 or 1958/01/31 08:00."""
    types = set(map(type, cells))
    if types == {dt.date}:
        days = np.fromiter(map(dt.date.toordinal, cells), np.int64, len(cells)) - dt.date(1970, 1, 1).toordinal()  # type: ignore[arg-type]
        return ParsedDates(days, np.zeros_like(days))
    if types != {str} or not re.fullmatch(r"\d{4}[-/]\d\d([-/]\d\d([ T]\d\d:\d\d(:\d\d)?)?)?", str(cells[0])):
        return None
    width = len(str(cells[0])) + 1
    text = np.frombuffer(("\n".join(cells) + "\n").encode("ascii", "replace"), np.uint8)  # type: ignore[arg-type]
    if len(text) != width * len(cells):
        return None
    characters = text.reshape(-1, width)
    digits = characters - ord("0")
    is_digit = digits[0] < 10
    if (digits[:, is_digit] > 9).any() or (characters[:, ~is_digit] != characters[0, ~is_digit]).any():
        return None
    zeros = np.zeros(len(cells), np.int64)
    century, year, month, day, hour, minute, second = (
        10 * digits[:, start].astype(np.int64) + digits[:, start + 1] if start < width else zeros
        for start in (0, 2, 5, 8, 11, 14, 17)
    )
    days, seconds = to_epoch_days(100 * century + year, month, np.maximum(day, 1)), 3600 * hour + 60 * minute + second
    is_invalid = (days == NO_DATE) | (seconds > SECONDS_PER_DAY) | (minute > 59)
    return None if is_invalid.any() else ParsedDates(days, seconds)


def _infer_centuries(years: IntArray) -> IntArray:
    """Map each two-digit year to the latest matching year that is not in the future."""
    current_year = dt.date.today().year
    return np.where(years < 100, current_year - (current_year - years) % 100, years)


def _unwrap_centuries(days: IntArray) -> IntArray:
    """Shift dates with two-digit years back by centuries where that makes the sequence monotonic."""
    months = convert_days_to_months(days)
    steps = (np.diff(months) + 600) % 1200 - 600
    if not (np.abs(steps) < 120).all() or ((steps > 0).any() and (steps < 0).any()):
        return days
    offsets = np.concatenate([[0], np.cumsum(steps)])
    return days - to_first_days(months) + to_first_days(months[offsets.argmax()] + offsets - offsets.max())


def expand_two_digit_years(years: IntArray) -> IntArray:
    ones = np.ones_like(years)
    return convert_days_to_months(_unwrap_centuries(to_epoch_days(_infer_centuries(years), ones, ones))) // 12


def _count_reversals(days: IntArray) -> int:
    return int(np.count_nonzero(np.diff(np.sign(np.diff(days[days != NO_DATE])))))


def _apply_date_orders(
    layout: IntArray, first: IntArray, second: IntArray, third: IntArray
) -> dict[DateOrder, IntArray]:
    """Return the epoch days of ambiguous fields under each date order that their layout allows."""
    years, is_named = _infer_centuries(third), layout == fields.NAMED_MONTH
    candidates: dict[DateOrder, IntArray] = {"dmy": to_epoch_days(years, second, first)}
    if not is_named.all():
        candidates["mdy"] = np.where(is_named, candidates["dmy"], to_epoch_days(years, first, second))
    if third.max() < 100:
        candidates["ymd"] = to_epoch_days(_infer_centuries(first), second, third)
    return candidates


def _infer_date_order(candidates: dict[DateOrder, IntArray], cells: list[Cell]) -> DateOrder:
    """Choose the order with the fewest invalid dates and, among those, the most regular steps."""
    failures = {order: np.count_nonzero(days == NO_DATE) for order, days in candidates.items()}
    orders = [order for order in candidates if failures[order] == min(failures.values())]
    if "mdy" in candidates:
        is_dmy, is_mdy = candidates["dmy"] != NO_DATE, candidates["mdy"] != NO_DATE
        if min(failures.values()) and (is_dmy > is_mdy).any() and (is_mdy > is_dmy).any():
            message = _("Some dates have the day first, like {one}, and some the month first, like {other}.")
            dmy_cell, mdy_cell = cells[(is_dmy > is_mdy).argmax()], cells[(is_mdy > is_dmy).argmax()]
            raise InputError(message.format(one=format_cell(dmy_cell), other=format_cell(mdy_cell)))
    if all(np.array_equal(candidates[order], candidates[orders[0]]) for order in orders):
        return orders[0]
    jumps = {order: _count_jumps(candidates[order]) for order in orders}
    best = [order for order in orders if jumps[order] == min(jumps.values())]
    date_count = len(np.unique(candidates[best[0]]))
    if len(best) == 1 and jumps[best[0]] <= date_count // 5:
        return best[0]
    if len(cells) > 2 * date_count and jumps[best[0]] == 0:  # sub-daily data, so the days are consecutive
        return min(best, key=lambda order: int(np.ptp(candidates[order][candidates[order] != NO_DATE])))
    if "dmy" in best and re.match(r"\d+\.\d+\.\d{4}", normalize_cell(cells[0])):
        return "dmy"
    example = format_cell(cells[int((candidates[orders[0]] != candidates[orders[1]]).argmax())])
    message = _("The order of day and month is ambiguous in dates such as {date}.").format(date=example)
    raise AmbiguousInputError(message, "date_order", {order: _(DATE_ORDER_LABELS[order]) for order in orders})


def _count_jumps(days: IntArray) -> int:
    """Count the irregular steps of the sorted dates, as a daily or as a monthly series, whichever has fewer."""
    days = np.unique(days[days != NO_DATE])
    day_steps, month_steps = np.diff(days), np.diff(convert_days_to_months(days))
    return int(min(np.count_nonzero(day_steps != 1), np.count_nonzero((day_steps < 28) | (month_steps != 1))))


def _parse_number(cell: Cell) -> float:
    if isinstance(cell, str):
        text = normalize_cell(cell)
        return float(text.replace(",", ".")) if fields.NUMBER_PATTERN.fullmatch(text) and not is_date(text) else np.nan
    return float(cell) if isinstance(cell, int | float) else np.nan


def _parse_numeric_dates(numbers: FloatArray, allow_serials: bool, serial_epoch: int) -> tuple[IntArray, IntArray]:
    """Return epoch days and seconds since midnight, in the first numeric date form that over 80% of `numbers` fit."""
    numbers = np.clip(numbers, -1e15, 1e15)
    floors, zeros = np.floor(numbers).astype(np.int64), np.zeros(len(numbers), np.int64)
    integers, ones = np.where(floors == numbers, floors, 0), zeros + 1
    candidates = [(to_epoch_days(integers // 100, integers % 100, ones), zeros)]  # YYYYMM
    for scale in (1, 100, 10_000, 1_000_000):  # YYYYMMDD[HH[MM[SS]]]
        date, time = integers // scale, integers % scale * (1_000_000 // scale)
        seconds = time // 10_000 * 3600 + time // 100 % 100 * 60 + time % 100
        days = to_epoch_days(date // 10_000, date // 100 % 100, date % 100)
        candidates.append((np.where(seconds <= SECONDS_PER_DAY, days, NO_DATE), seconds))
    year_starts, offsets = to_epoch_days(integers // 1000, ones, ones), (integers - 1) % 1000  # YYYYDDD
    candidates.append((np.where((year_starts != NO_DATE) & (offsets < 366), year_starts + offsets, NO_DATE), zeros))
    is_year = (floors >= MIN_YEAR) & (floors <= MAX_YEAR)
    if is_year.mean() > 0.8 and (floors != numbers).any():
        candidates.append((to_epoch_days(floors, _parse_fractional_months(floors, numbers - floors), ones), zeros))
    elif allow_serials and not is_year.all():
        is_unix, scale = np.abs(numbers).max() > 1e8, 1000 if np.abs(numbers).max() > 2e10 else 1
        times = np.rint(numbers / scale if is_unix else (numbers + serial_epoch) * SECONDS_PER_DAY)
        is_valid = (np.abs(times) < 1e10) & (is_unix or ((numbers > 0) & (numbers < 80_000)))
        days, seconds = np.divmod(np.where(is_valid, times, 0).astype(np.int64), SECONDS_PER_DAY)
        candidates.append((np.where(is_valid, days, NO_DATE), seconds))
    return next((parsed for parsed in candidates if (parsed[0] != NO_DATE).mean() > 0.8), (zeros + NO_DATE, zeros))


def _parse_fractional_months(years: IntArray, fractions: FloatArray) -> IntArray:
    """Return the months of 1958.01, of 1958.1 (also how 1958.10 is stored) or of fractional years; 0 if invalid."""
    hundredths = np.rint(100 * fractions).astype(np.int64)
    has_two_decimals = np.abs(100 * fractions - hundredths) < 1e-6
    is_tenths = (hundredths % 10 == 0) & (hundredths > 10)
    if (has_two_decimals & (hundredths > 0) & (is_tenths | (hundredths <= 12))).mean() <= 0.8:
        months = np.floor(12 * fractions + 0.1).astype(np.int64) + 1
        steps = np.abs(np.diff(years + fractions))
        return months * (len(years) > 2 and np.mean(np.abs(12 * steps - 1) < 0.15) > 0.8)
    months = np.where(has_two_decimals, np.where(is_tenths, hundredths // 10, hundredths), 0)
    if is_tenths.sum() >= np.count_nonzero(hundredths < 10):
        # Without leading zeros, .1 is January or October: choose the one closer to the neighboring rows.
        month_indices, unambiguous_rows = 12 * years + months, np.flatnonzero(hundredths != 10)
        for row in np.flatnonzero(hundredths == 10):
            position = np.searchsorted(unambiguous_rows, row)
            neighbors = month_indices[unambiguous_rows[max(position - 1, 0) : position + 1]]
            distances = [sorted(np.abs(neighbors - 12 * years[row] - month)) for month in (1, 10)]
            months[row] = 1 if distances[0] < distances[1] else 10
    return months
