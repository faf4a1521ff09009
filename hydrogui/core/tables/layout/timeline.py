"""Compute the timestamp of every value cell of a table from its time columns, time axis and titles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hydrogui.core.arrays import BoolArray, IntArray
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import factorize_cells, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.date_repairs import restore_day_month_order, restore_two_digit_years
from hydrogui.core.tables.layout.sheet_periods import PeriodResolver
from hydrogui.core.tables.layout.time_columns import PART_PARSERS, TimePart
from hydrogui.core.tables.layout.titles import Titles, split_month
from hydrogui.core.tables.layout.water_years import convert_water_years
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import (
    DEKAD_START_DAYS,
    DITTO_MARKS,
    NO_DATE,
    expand_two_digit_years,
    is_date,
    is_number,
    is_ordinal_date,
    parse_dates,
    parse_times_of_day,
    parse_two_digit_year,
    parse_year,
    to_epoch_days,
)
from hydrogui.core.timeseries import convert_days_to_months, has_submonthly_steps, to_month


class MissingStartError(AmbiguousInputError):
    """The table has no start date. Such a sheet is skipped if the workbook has dated sheets."""

    def __init__(self, text: str, example: str) -> None:
        super().__init__(text, "start", {}, example)
        self.args = (text, example)  # for pickling


@dataclass(frozen=True, eq=False)
class Timeline:
    days: IntArray  # (rows, axis labels or 1); days since 1970-01-01, or NO_DATE
    seconds: IntArray  # (rows,); seconds since midnight
    assumes_end_year_naming: bool = False  # whether water years were assumed to be named for their end
    has_copied_title: bool = False  # whether the sheet name overrode a year or month in the title
    swapped_offsets: Sequence[int] = ()  # the rows whose day and month were swapped back

    @cached_property
    def has_date(self) -> BoolArray:
        return (self.days != NO_DATE).any(axis=1)

    @cached_property
    def is_daily(self) -> bool:
        return has_submonthly_steps(np.sort(self.days[self.days != NO_DATE][:5000]))


def fill_down(values: IntArray, is_blank: BoolArray) -> IntArray:
    """Forward-fill `values` where `is_blank`, as for merged cells."""
    return values[np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(values))))]


def build_timeline(block: Block, titles: Titles, options: ReadOptions, sheet_names: Sequence[str]) -> Timeline:
    resolver = PeriodResolver(block, titles, sheet_names, options.date_source)
    swapped_offsets: list[int] = []
    row_count, columns = len(block.rows), block.time_columns
    seconds, is_assumed = np.zeros(row_count, np.int64), False
    # Each part is a column or row vector, so that together they broadcast to the shape of the table.
    parts = {part: _parse_time_column(block, part)[:, None] for part in columns if part in PART_PARSERS}
    if block.time_axis:
        parts[block.time_axis.part] = np.array([list(block.axis_labels.values())])
    if "date" in columns:
        days, seconds, swapped_offsets = _parse_date_column(block, options)
        parts["date"] = days[:, None]
    if "clock" in columns:
        times_of_day = parse_times_of_day(block.get_column(columns["clock"]))
        seconds = np.where(times_of_day >= 0, times_of_day, seconds)
    if not columns and not block.time_axis:
        days = _generate_monthly_dates(row_count, options.start)[:, None]
    elif "date" in parts:
        days = parts["date"]
        if "day" in parts:
            months = convert_days_to_months(np.where(days == NO_DATE, 0, days))
            days = np.where(days == NO_DATE, NO_DATE, to_epoch_days(months // 12, months % 12 + 1, parts["day"]))
    else:
        days, is_assumed = _combine_date_parts(parts, block, titles, options, resolver)
    days = np.broadcast_to(days, (row_count, days.shape[1]))
    return Timeline(days, seconds, is_assumed, resolver.has_copied_title, swapped_offsets)


def _combine_date_parts(
    parts: dict[TimePart, IntArray], block: Block, titles: Titles, options: ReadOptions, resolver: PeriodResolver
) -> tuple[IntArray, bool]:
    """Return `Timeline.days` and `Timeline.assumes_end_year_naming`. Missing parts come from the titles."""
    years = parts["year"] if "year" in parts else _infer_years(block, titles, options, resolver)
    one = np.ones((1, 1), int)
    if "day_of_year" in parts:
        days = to_epoch_days(years, one, one) + parts["day_of_year"] - 1
        is_valid = (years > 0) & (parts["day_of_year"] > 0) & (days < to_epoch_days(years + 1, one, one))
        return np.where(is_valid, days, NO_DATE), False
    if "month_day" in parts:
        parts["month"], parts["day"] = np.divmod(parts["month_day"], 100)
    if "end_year" in parts and (parts["end_year"] == years + 1).mean() > 0.5:
        years = -years
    months = parts["month"] if "month" in parts else _infer_months(block, titles, resolver)
    years, months, is_assumed = convert_water_years(years, months, block, titles, options)
    return to_epoch_days(years, months, parts.get("day", one)), is_assumed


def _generate_monthly_dates(count: int, start: str) -> IntArray:
    if not start:
        message = _("No dates were found. If the rows are consecutive months, specify the first month.")
        raise MissingStartError(message, "1958-01")
    year, _separator, month = start.partition("-")
    months = to_month(int(year), int(month or 1)) + np.arange(count)
    return to_epoch_days(months // 12, months % 12 + 1, np.ones_like(months))


def _parse_time_column(block: Block, part: TimePart) -> IntArray:
    """Return the value of `part` in each row, or 0."""
    columns = block.time_columns
    uniques, codes = factorize_cells(block.get_column(columns[part]))
    values = np.array([PART_PARSERS[part](cell) for cell in uniques], np.int64)[codes]
    if part == "year" and not values.any():
        short_years = np.array([parse_two_digit_year(cell) for cell in uniques])[codes]
        if len(parsed := short_years[short_years != 0]):
            values[short_years != 0] = np.sign(parsed) * expand_two_digit_years(np.abs(parsed) % 100)
    if part == "day" and len(days := set(values.tolist()) - {0}) > 27:  # drop dekad means below the days
        values[np.array([normalize_cell(cell) in DEKAD_START_DAYS for cell in uniques])[codes]] = 0
    elif part == "day" and days == {1, 2, 3} and len(values) > 9:  # numbered dekads
        values = np.maximum(10 * values - 9, 0)
    is_blank = np.array([normalize_cell(cell) in DITTO_MARKS for cell in uniques], bool)[codes]
    if part == "year" and columns.keys() <= {"year", "end_year"}:
        # In a year × month grid, a row without a year holds totals, unless a label marks it as another station.
        label_columns = [column for column in block.non_time_columns if column < min(block.axis_labels, default=0)]
        has_label = [[cell != "" for cell in block.get_column(column)] for column in label_columns]
        return fill_down(values, is_blank & np.any(has_label, axis=0))
    has_finer_part = part == "year" or (part == "month" and "day" in columns) or "clock" in columns
    return fill_down(values, is_blank) if has_finer_part else values


def _parse_date_column(block: Block, options: ReadOptions) -> tuple[IntArray, IntArray, list[int]]:
    """Return the day and the seconds since midnight of each row, and `Timeline.swapped_offsets`."""
    cells = block.get_column(block.time_columns["date"])
    stop, min_stop = len(cells), max(len(cells) - 50, 1)
    while stop > min_stop and not (is_date(last := cells[stop - 1]) or is_ordinal_date(last) or is_number(last)):
        stop -= 1  # excluding the footer lets a clean column use the parser's fast path
    dates = parse_dates(cells[:stop], options.date_order, serial_epoch=block.sheet.serial_epoch)
    parsed_days = restore_two_digit_years(dates.days)
    days = parsed_days if options.date_order == "ymd" else restore_day_month_order(parsed_days)
    swapped_offsets = np.flatnonzero(days != parsed_days).tolist()
    days = np.pad(days, (0, len(cells) - stop), constant_values=NO_DATE)
    is_blank = np.zeros(len(days), bool)
    if block.time_columns.keys() & {"day", "clock"}:
        uniques, codes = factorize_cells(cells)
        is_blank = np.array([cell == "" for cell in uniques])[codes]
    for (top, left), (bottom, _right) in block.sheet.merged_ranges:
        if left == block.time_columns["date"] and top in block.rows:
            is_blank[top + 1 - block.rows.start : bottom + 1 - block.rows.start] = True
    return fill_down(days, is_blank), np.pad(dates.seconds, (0, len(cells) - stop)), swapped_offsets


def _infer_years(block: Block, titles: Titles, options: ReadOptions, resolver: PeriodResolver) -> IntArray:
    """Return the years from the row above the time axis, from separator rows or from the title."""
    if len(block.axis_labels) > 12 and block.header_rows.start > block.title_start:
        years = np.array([parse_year(block.get_cell(block.header_rows.start - 1, c)) for c in block.axis_labels])
        if years[0]:
            return fill_down(years, years == 0)[None, :]
    start_year = int(options.start[:4] or 0)
    if block.time_columns:
        cells = block.sheet.columns[min(block.time_columns.values())][max(block.rows.start - 1, 0) : block.rows.stop]
        years = np.array([parse_year(normalize_cell(cell).partition("年")[0]) for cell in cells])
        if years[:3].any() or (years.any() and not block.time_axis):
            years[0] = years[0] or titles.year or start_year
            return fill_down(years, years == 0)[-len(block.rows) :, None]
    year = resolver.resolve_year() or start_year
    if year < 0 and next(iter(block.axis_labels.values()), 0) == 1:
        year = start_year  # a two-year span in the title can only date a water year
    if not year:
        raise MissingStartError(_("The table has months but does not specify which year."), "1958")
    return np.array([[year]])


def _infer_months(block: Block, titles: Titles, resolver: PeriodResolver) -> IntArray:
    """Return the sheet's month or, for stacked months, the month in the nearest title or separator row."""
    title_months = (split_month(text)[1] for text in [*reversed(titles.lines), block.sheet.name])
    month = resolver.resolve_month() if block.spans_all_rows else next(filter(None, title_months), 0)
    cells = block.get_column(block.time_columns["day"]) if "day" in block.time_columns else []
    months = np.array([month, *(split_month(cell)[1] if isinstance(cell, str) else 0 for cell in cells)])
    return fill_down(months, months == 0)[bool(cells) :, None]
