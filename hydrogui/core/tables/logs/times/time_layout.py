"""Determine which columns and titles of a log table give its dates and times."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, normalize_cell
from hydrogui.core.tables.logs.table_source import Batch, LogTable, factorize_texts
from hydrogui.core.tables.logs.times.timestamp_reader import (
    DateOrderTracker,
    TimestampReader,
    find_mistyped_times,
    join_date_parts,
    search_date,
)
from hydrogui.core.tables.parsing import (
    MONTHS_BY_NAME,
    NO_DATE,
    find_date_part_columns,
    has_time_term,
    is_clock_name,
    parse_month_day,
    parse_time_of_day,
    parse_times_of_day,
)
from hydrogui.core.timeseries import SECONDS_PER_DAY

_SHEET_DAY = re.compile(r"(?:(\d\d?) ?[-.月] ?|(\d\d)(?=\d\d))?(\d\d?)[日号]?")
_YEAR_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)(?: ?[-._/年]? ?(1[0-2]|0?[1-9]))?")
_PRINT_DATE = re.compile(
    r"(?:printed|exported|generated|created|(?:print|export) (?:date|time)|打印|导出|生成|制表(?:日期|时间))"
    r"(?:日期|时间|于| on| at)?[:| ]*\d[-\d/.年月日]+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TimeLayout:
    date_columns: tuple[int, ...]  # one column, or the date parts; empty if only titles give the dates
    clock_column: int | None = None  # the time-of-day column, if it is separate
    title_date: str = ""
    day_start_seconds: int = 0  # the time of day at which a shift sheet changes to the next date

    @property
    def columns(self) -> tuple[int, ...]:
        return self.date_columns if self.clock_column is None else (*self.date_columns, self.clock_column)

    def read_seconds(self, batch: Batch, reader: TimestampReader) -> IntArray:
        if not self.date_columns:
            return reader.read_times_under_titles(batch[self.columns[0]])
        dates = join_date_parts([batch[column] for column in self.date_columns])
        if self.clock_column is None:
            return reader.read_timestamps(dates)
        seconds = reader.read_dates_and_times(dates, batch[self.clock_column])
        if self.day_start_seconds:
            days = reader.read_timestamps(dates)
            times = np.where((seconds != NO_DATE) & (days != NO_DATE), seconds - days, -1)
            seconds += SECONDS_PER_DAY * ((times >= 0) & (times < self.day_start_seconds))
            seconds[find_mistyped_times(times, np.diff(days, prepend=days[:1]) != 0)] = NO_DATE
        return seconds


def parse_sample_times(sample: Sequence[Cell]) -> IntArray:
    """Return the valid times in seconds, or an empty array if at most half are valid. Either date order is accepted."""
    seconds = TimestampReader(DateOrderTracker("dmy")).read_timestamps(sample)
    if (is_invalid := seconds == NO_DATE).any():
        seconds = np.where(is_invalid, TimestampReader(DateOrderTracker("mdy")).read_timestamps(sample), seconds)
    seconds = seconds[seconds > SECONDS_PER_DAY]  # small numbers parse as Excel serial dates before 1970
    return seconds if 2 * len(seconds) > len(sample) else seconds[:0]


def _has_times_of_day(sample: Sequence[Cell]) -> bool:
    return bool(sample) and bool(np.mean(parse_times_of_day(sample) >= 0) >= 0.5)


def find_time_layout(table: LogTable, time: int, clock: int | None = None, sensors: Sequence[int] = ()) -> TimeLayout:
    """Complete column `time` with the dates or times of day that it lacks. The columns `sensors` are excluded."""
    layout = _pair_time_columns(table, time, clock, sensors)
    return replace(layout, day_start_seconds=_infer_day_start(table, layout))


def _infer_day_start(table: LogTable, layout: TimeLayout) -> int:
    """Detect rows dated by shift: most dates start at the same time of day and continue past midnight."""
    if not layout.date_columns or layout.clock_column is None:
        return 0
    dates = join_date_parts([table.get_head_cells(column) for column in layout.date_columns])
    times = parse_times_of_day(table.get_head_cells(layout.clock_column))
    date_codes, times = factorize_texts(dates)[1][times >= 0], times[times >= 0]
    is_valid = np.ones(len(times), bool)
    is_valid[find_mistyped_times(times, np.diff(date_codes, prepend=date_codes[:1]) != 0)] = False
    runs = np.split(times[is_valid], np.flatnonzero(np.diff(date_codes[is_valid])) + 1)
    if len(runs) > len(set(date_codes)) + len(runs) // 10:  # the rows are not grouped by date
        return 0
    shifts = [run for run in runs if _wraps_once(run)]
    is_proven = 2 * len(shifts) > len(runs) - 2 if len(runs) >= 3 else any(len(run) >= 4 for run in shifts)
    if not shifts or not is_proven:
        return 0
    # The first and last rows of a shift vary by minutes, and either may be missing.
    end = np.median([run[-1] for run in shifts])
    return min((int(run[0]) for run in shifts if end < run[0] < SECONDS_PER_DAY), default=0)


def _wraps_once(times: IntArray) -> bool:
    """Whether `times` ascend, apart from one midnight, and span less than a day."""
    decreases = np.diff(times)[np.diff(times) < 0]
    return bool(len(decreases) == 1 and decreases[0] <= -SECONDS_PER_DAY // 2 and times[0] > times[-1])


def has_dates_only(table: LogTable, time: int) -> bool:
    times_of_day = parse_sample_times(table.sample_column(time)) % SECONDS_PER_DAY
    return len(times_of_day) > 0 and not times_of_day.any() and find_time_layout(table, time).clock_column is None


def reject_twelve_hour_clock(seconds: IntArray) -> None:
    """Raise `InputError` if the hours run from 1 to 12 twice a day, which means that AM and PM are missing."""
    days, hours = np.divmod(seconds[seconds != NO_DATE] // 3600, 24)
    if len(hours) and hours.min() >= 1 and hours.max() <= 12:
        is_wrap = (np.diff(days) == 0) & (np.diff(hours) <= -8)
        if len(np.unique(days[1:][is_wrap])) > 1:
            raise InputError(_("The hours run from 1 to 12 without AM or PM. Export the times on a 24-hour clock."))


def _pair_time_columns(table: LogTable, time: int, clock: int | None, sensors: Sequence[int]) -> TimeLayout:
    keys, parts = table.header.keys, find_date_part_columns(table.header.names)
    others = sorted(set(range(len(keys))) - {time, *sensors}, key=lambda column: abs(column - time))
    if time in parts:
        others = [column for column in others if column not in parts]
        return TimeLayout(parts, _find_clock_column(table, others, is_subdaily=True) if clock is None else clock)
    if clock is not None:
        return TimeLayout((time,), clock)
    sample = table.sample_column(time)
    seconds = parse_sample_times(sample)
    if len(seconds) or not _has_times_of_day(sample):
        if (seconds % SECONDS_PER_DAY).any():
            return TimeLayout((time,))
        for column in others:  # prefer a complete timestamp column to the date column
            if is_clock_name(keys[column].removeprefix("date").removesuffix("stamp")):
                cells = table.sample_column(column)
                if not _has_times_of_day(cells) and (parse_sample_times(cells) % SECONDS_PER_DAY).any():
                    return TimeLayout((column,))
        row_count = max(len(table.sample_column(column)) for column in (time, *others[:2], *sensors[:2]))
        return TimeLayout((time,), _find_clock_column(table, others, len(np.unique(seconds)) < 0.75 * row_count))
    for column in others:
        cells = table.sample_column(column)
        if cells and (has_time_term(keys[column]) or table.starts_with_date(column)) and len(parse_sample_times(cells)):
            return TimeLayout((column,), time)
    if parts:
        return TimeLayout(parts, time)
    title_date = _find_title_date(table)
    if not title_date and not search_date(sample):
        message = _("{column} contains times of day, but no column, title, sheet name or file name gives their date.")
        raise InputError(message.format(column=table.header.names[time]))
    return TimeLayout((), time, title_date)


def _find_clock_column(table: LogTable, columns: Sequence[int], is_subdaily: bool) -> int | None:
    """In a daily log, a column such as "Run time" is a reading, so only an exact time-of-day name qualifies."""
    for column in columns:
        name, sample = table.header.names[column], table.sample_column(column)
        is_likely = is_subdaily and (has_time_term(name) or (sample and parse_time_of_day(sample[0]) >= 0))
        if (is_likely or is_clock_name(name)) and _has_times_of_day(sample):
            return column
    return None


def _find_title_date(table: LogTable) -> str:
    """A sheet named after its day, such as "14" or "3月14日", takes year and month from the titles or the file name."""
    head, file_stem = table.source.head, table.source.path.stem
    rows = map(head.get_row, reversed(range(table.header.rows.start)))
    titles = [_PRINT_DATE.sub("", " | ".join(filter(None, map(normalize_cell, row)))) for row in rows]
    if date := search_date([head.name, *titles]):
        return date
    sheet_name = normalize_cell(head.name)
    if re.search("[A-Za-z]", sheet_name) and (month_day := parse_month_day(sheet_name)):
        sheet_name = f"{month_day:04}"
    if not (day := _SHEET_DAY.fullmatch(sheet_name)):
        return search_date([file_stem])
    for title in map(normalize_cell, (*titles, file_stem)):
        named_month = next(filter(None, map(MONTHS_BY_NAME.get, re.findall("[a-z]+", title.lower()))), None)
        if not (period := _YEAR_MONTH.search(title)):
            continue
        title_month, first_field = int(period[2] or named_month or 0), day[1] or day[2]
        if first_field and "月" not in sheet_name and _is_day_first(sheet_name, table.source.sheet_names, title_month):
            return f"{period[1]}-{day[3]}-{first_field}"
        if month := first_field or title_month:
            return f"{period[1]}-{month}-{day[3]}"
    return ""


def _is_day_first(name: str, sheet_names: Sequence[str], title_month: int) -> bool:
    """Whether a sheet `name` such as 01.03 starts with its day: the field that exceeds 12, or that varies more."""
    matches = filter(None, map(_SHEET_DAY.fullmatch, map(normalize_cell, (name, *sheet_names))))
    pairs = [(int(match[1] or match[2]), int(match[3])) for match in matches if match[1] or match[2]]
    first, second = map(set, zip(*pairs, strict=True))
    if max(first | second) > 12:
        return max(second) <= 12
    return len(first) > len(second) if len(first) != len(second) else pairs[0][1] == title_month


def find_sensor_time_layout(table: LogTable, column: int) -> TimeLayout | None:
    """Detect exports that have a separate timestamp column before each sensor column."""
    has_timestamps = column >= 3 and table.starts_with_date(column - 1) and table.starts_with_date(column - 3)
    return TimeLayout((column - 1,)) if has_timestamps else None
