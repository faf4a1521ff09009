"""Move timestamps into the period that their values belong to."""

import re
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import format_cell, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.layout import Timeline
from hydrogui.core.tables.parsing import NO_DATE, normalize_words, parse_numbers, parse_utc_offset
from hydrogui.core.tables.profiles import ProfileBlock
from hydrogui.core.tables.stations.context import BlockContext
from hydrogui.core.tables.stations.source_series import ImportNote
from hydrogui.core.timeseries import SECONDS_PER_DAY, convert_days_to_months, to_first_days

_HOUR = 3600
_UTC_TIMESTAMP = re.compile(r"\d ?(z|utc|gmt|\+00(:?00)?)$|^(?!19|20)-?\d{7,13}$", re.IGNORECASE)  # or Unix time
_UTC_HEADER = re.compile(r"\b(utc|gmt|tu)\b")
_LOCAL_ZONE = re.compile(r":\d\d(?:\.\d+)? ?([-+]\d\d:?\d*)$")
_END_HEADER = re.compile(r"\b(period (end|ending)|end (date|time)|end of period)\b|(结束|终止|截止)(时间|日期)")
_COMMON_MIDNIGHTS = (16 * _HOUR, 22 * _HOUR, 23 * _HOUR)  # in UTC: those of China and Europe


def shift_timeline(context: BlockContext, table: ProfileBlock, timeline: Timeline) -> Timeline:
    hour = table.profile.period_end_hour if table.profile else None
    if hour is None and _has_exclusive_month_ends(context, timeline):
        hour = 23  # any time of that day
    if hour is not None:
        context.notes.append(ImportNote("period_end"))
        offsets, seconds = np.divmod(timeline.seconds - hour * _HOUR - 1, SECONDS_PER_DAY)
        return _add_days(timeline, offsets, seconds)
    if context.options.utc_dates == "written" or not _is_local_midnight(context, timeline):
        return timeline
    is_late = timeline.seconds >= 10 * _HOUR
    offset = int((is_late & timeline.has_date).argmax())
    context.notes.append(ImportNote("utc_midnight", context.encode_cell_id(offset, context.block.time_columns["date"])))
    return _add_days(timeline, is_late.astype(np.int64), np.zeros_like(timeline.seconds))


def _has_exclusive_month_ends(context: BlockContext, timeline: Timeline) -> bool:
    """Whether the header says that the dates end their periods, and each is the first day of a month."""
    column = context.block.time_columns.get("date")
    if column is None or not _END_HEADER.search(normalize_words(" ".join(context.block.get_header_texts(column)))):
        return False
    days, cell = timeline.days[timeline.has_date], context.get_cell(int(timeline.has_date.argmax()), column)
    has_day = len(re.findall(r"\d+|[a-z]{3,}", normalize_cell(cell).lower())) > 2
    return has_day and bool((to_first_days(convert_days_to_months(days)) == days).all())


def _add_days(timeline: Timeline, offsets: IntArray, seconds: IntArray) -> Timeline:
    days = np.where(timeline.days == NO_DATE, NO_DATE, timeline.days + offsets[:, None])
    return replace(timeline, days=days, seconds=seconds)


def _is_local_midnight(context: BlockContext, timeline: Timeline) -> bool:
    """Whether the timestamps are the starts of local days east of Greenwich, written in UTC."""
    block, column = context.block, context.block.time_columns.get("date")
    if column is None or block.time_axis or not timeline.seconds.any():
        return False
    times = np.unique(timeline.seconds[timeline.has_date])
    times = np.sort(np.where(times == 0, SECONDS_PER_DAY, times))
    if len(times) == 2 and times[1] == SECONDS_PER_DAY and _has_one_midnight(context, timeline, column):
        return True
    has_summer_time = len(times) == 2 and times[1] - times[0] == _HOUR
    if not (len(times) == 1 or has_summer_time) or (times % 900).any() or times[0] == SECONDS_PER_DAY:
        return False
    if times[0] < (11 if has_summer_time else 13) * _HOUR:  # noon is a common label for a day
        return False
    offset = int(timeline.has_date.argmax())
    cell, header = context.get_cell(offset, column), " ".join(block.get_header_texts(column))
    if (
        context.options.utc_dates
        or _UTC_TIMESTAMP.search(normalize_cell(cell))
        or _UTC_HEADER.search(normalize_words(header))
    ):
        return True
    days, is_late = timeline.days[timeline.has_date, 0], timeline.seconds[timeline.has_date] > 0
    are_month_ends = (convert_days_to_months(days + 1) != convert_days_to_months(days))[is_late].all()
    if zone := _LOCAL_ZONE.search(normalize_cell(cell)):  # in the west, an evening may be a converted midnight
        utc_time = timeline.seconds[offset] - parse_utc_offset(zone[1])
        is_ambiguous = are_month_ends and zone[1].startswith("-") and utc_time in (*_COMMON_MIDNIGHTS, SECONDS_PER_DAY)
    else:
        is_ambiguous = times[0] in _COMMON_MIDNIGHTS and (are_month_ends or (has_summer_time and np.diff(days).all()))
    if not is_ambiguous:
        return False
    message = _("{time} may be the following midnight, written in another time zone. Which day does it label?")
    choices = {"local": _("the next day"), "written": _("the day as written")}
    raise context.locate_error(
        AmbiguousInputError(message.format(time=format_cell(cell)), "utc_dates", choices), offset, column
    )


def _has_one_midnight(context: BlockContext, timeline: Timeline, column: int) -> bool:
    """Whether some rows are at midnight in an eastern zone, and the others give that time in UTC."""
    local_offset, utc_offset = (
        int((timeline.has_date & (is_at_midnight == (timeline.seconds == 0))).argmax())
        for is_at_midnight in (True, False)
    )
    zone = _LOCAL_ZONE.search(normalize_cell(context.get_cell(local_offset, column)))
    if not zone or not _UTC_TIMESTAMP.search(normalize_cell(context.get_cell(utc_offset, column))):
        return False
    return bool(timeline.seconds[utc_offset] + parse_utc_offset(zone[1]) == SECONDS_PER_DAY)


def mask_nested_amounts(
    context: BlockContext,
    table: ProfileBlock,
    timeline: Timeline,
    rows: IntArray,
    amounts: FloatArray,
    notes: list[ImportNote],
) -> FloatArray:
    """Mask the `amounts`, one per row, whose interval lies within a longer one, and add a note to `notes`.

    Intervals end at their timestamp. The profile's duration column has their hours, with minutes as two decimals.
    """
    if (column := next((column for column, rule in table.rules.items() if rule.role == "duration"), None)) is None:
        return amounts
    lengths = np.nan_to_num(parse_numbers(context.block.get_column(column)).values[rows])
    ends = timeline.days[rows, 0] * SECONDS_PER_DAY + timeline.seconds[rows]
    starts = ends - np.rint(lengths // 1 * _HOUR + lengths % 1 * 6000).astype(np.int64)
    order = np.flatnonzero(~np.isnan(amounts[:, 0]))
    order = order[np.lexsort((-ends[order], starts[order]))]
    is_nested = np.zeros(len(rows), bool)
    is_nested[order[1:]] = ends[order[1:]] <= np.maximum.accumulate(ends[order])[:-1]
    if is_nested.any():
        cell_id = context.encode_cell_id(int(rows[is_nested][0]), column)
        notes.append(ImportNote("nested_rows", cell_id, count=int(is_nested.sum())))
    return np.where(is_nested[:, None], np.nan, amounts)
