"""Assemble the segments of one series into a regular daily or monthly `SourceSeries`."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import limits
from hydrogui.core.tables.errors import AmbiguousInputError, prefix_error_location
from hydrogui.core.tables.parsing import format_epoch_day
from hydrogui.core.tables.stations.context import ReadContext
from hydrogui.core.tables.stations.monthly import is_additive
from hydrogui.core.tables.stations.segments import Segment
from hydrogui.core.tables.stations.sentinels import mask_ambiguous_sentinels
from hydrogui.core.tables.stations.series.running_totals import (
    difference_running_total,
    is_read_at_start,
    is_running_total,
)
from hydrogui.core.tables.stations.source_series import NO_CELL, CellIndex, ImportNote, SourceSeries
from hydrogui.core.timeseries import (
    SECONDS_PER_DAY,
    aggregate_to_daily,
    convert_days_to_months,
    disaggregate_to_daily,
    format_month,
    has_coarse_steps,
    has_submonthly_steps,
    to_first_days,
)

_MAX_GAP_DAYS = 50 * 365  # an isolated value beyond this gap has a mistyped year


def assemble_source_series(name: str, segments: list[Segment], context: ReadContext) -> SourceSeries:
    columns = zip(*((s.days, s.seconds, s.values, s.cell_ids) for s in segments), strict=True)
    days, seconds, values, cell_ids = (np.concatenate(arrays) if len(arrays) > 1 else arrays[0] for arrays in columns)
    if (np.diff(days) < 0).any():
        order = np.argsort(days, kind="stable")
        days, seconds, values, cell_ids = days[order], seconds[order], values[order], cell_ids[order]
    values = mask_ambiguous_sentinels(name, days, values, cell_ids, context)
    is_observed = ~np.isnan(values)
    _check_date_range(days[is_observed], cell_ids[is_observed], context)
    is_daily = bool(has_submonthly_steps(days) or (days[-1] - days[0] < 80 and segments[0].is_from_daily_table))
    is_subdaily = is_daily and bool(np.any((np.diff(days) == 0) & (np.diff(seconds) != 0)))

    def resample(additive: bool, context: ReadContext) -> tuple[IntArray, FloatArray, IntArray, bool]:
        """Return unique times, their values and cell IDs, and whether the values depend on `additive`."""
        times, resampled, ids = days if is_daily else convert_days_to_months(days), values, cell_ids
        if is_subdaily:
            times, resampled, indices = aggregate_to_daily(days, seconds, values, additive)
            ids = ids[indices]
        if not np.diff(times).all():
            times, resampled, ids = _resolve_duplicates(name, is_daily, times, resampled, ids, context)
        if is_daily and has_coarse_steps(times):
            times, resampled, indices = disaggregate_to_daily(times, resampled, additive)
            return times, resampled, ids[indices], is_subdaily or len(indices) > len(ids)
        return times, resampled, ids, is_subdaily

    unit, kind = next((segment.unit for segment in segments if segment.unit), ""), segments[0].kind
    quantity_type = segments[0].quantity_type
    is_named = quantity_type == "running_total"
    if is_named or kind == "precipitation":
        order = np.argsort(days * SECONDS_PER_DAY + seconds, kind="stable") if is_subdaily else np.arange(len(days))
        order = order[is_observed[order]]
        if is_running_total(values[order], is_named):
            if is_subdaily:
                last = order[np.append(np.diff(days[order]) > 0, True)]  # each day's last reading
                days, values, cell_ids, is_subdaily = days[last], values[last], cell_ids[last], False
            days, values, cell_ids = _difference_readings(*resample(False, context)[:3], is_daily, segments[0])
            context.notes.append(ImportNote("running_total", int(cell_ids[0]), name))
            if is_daily and is_read_at_start(segments[0].aliases):
                context.notes.append(ImportNote("unrecorded_amounts", series_name=name))
    quantity_type = "total" if is_named else quantity_type
    additive = is_additive(unit, kind, quantity_type, context.options.aggregate)
    times, resampled, ids, has_alternate = resample(additive, context)
    observed = np.flatnonzero(~np.isnan(resampled))
    span = slice(observed[0], observed[-1] + 1) if len(observed) else slice(0, 1)
    times, alternate_values = times[span], None
    if has_alternate:
        alternate_values = _reindex(times, resample(not additive, replace(context, notes=[]))[1][span], np.nan)
    aliases = tuple(dict.fromkeys(alias for s in segments for alias in s.aliases if alias not in ("", name)))
    resampled = _reindex(times, resampled[span], np.nan)
    cell_index = CellIndex.from_cell_ids(_reindex(times, ids[span], NO_CELL))
    if delay := max(segment.delay_months or 0 for segment in segments):
        context.notes.append(ImportNote("delayed", series_name=name, text=str(delay)))
    start = int(times[0])
    return SourceSeries(
        name, aliases, unit, kind, is_daily, start, resampled, cell_index, alternate_values, quantity_type, delay
    )


def _difference_readings(
    times: IntArray, totals: FloatArray, cell_ids: IntArray, is_daily: bool, segment: Segment
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the days, amounts and cell IDs of a running total that is given at unique `times`."""
    steps = np.arange(times[0], times[-1] + 1)
    amounts = difference_running_total(
        steps, _reindex(times, totals, np.nan), is_daily, is_read_at_start(segment.aliases)
    )
    return steps if is_daily else to_first_days(steps), amounts, _reindex(times, cell_ids, NO_CELL)


def _reindex[Array: (FloatArray, IntArray)](times: IntArray, values: Array, fill_value: float) -> Array:
    """Expand `values` to every step from `times[0]` to `times[-1]`."""
    if len(times) > times[-1] - times[0]:
        return values
    reindexed = np.full_like(values, fill_value, shape=times[-1] - times[0] + 1)
    reindexed[times - times[0]] = values
    return reindexed


def _check_date_range(days: IntArray, cell_ids: IntArray, context: ReadContext) -> None:
    """Reject mistyped years in the ascending `days`."""
    if days[-1] - days[0] > limits.MAX_YEARS * 365.25:
        message = _("The dates run from {first} to {last}; the limit is {years:,} years. Look for a mistyped year.")
        first, last = format_epoch_day(int(days[0])), format_epoch_day(int(days[-1]))
        error = InputError(message.format(first=first, last=last, years=limits.MAX_YEARS))
        index = 0 if np.median(days) - days[0] > days[-1] - np.median(days) else -1
        raise prefix_error_location(error, context.format_cell_id(cell_ids[index]))
    if len(days) < 12 or not len(gaps := np.flatnonzero(np.diff(days) > _MAX_GAP_DAYS)):
        return
    is_isolated = np.arange(len(days)) <= gaps[0] if 2 * gaps[0] < len(days) else np.arange(len(days)) > gaps[-1]
    index, other_ids = int(is_isolated.argmax()), cell_ids[~is_isolated]
    # An isolated historical year is plausible at either end of the table, but not in its middle.
    is_interior_year = np.ptp(days[is_isolated]) < 366 and other_ids.min() < cell_ids[index] < other_ids.max()
    if is_isolated.sum() == 1 or is_interior_year:
        message = _("The date {date} lies over 50 years from all the others. Correct its year or delete the row.")
        error = InputError(message.format(date=format_epoch_day(int(days[index]))))
        raise prefix_error_location(error, context.format_cell_id(cell_ids[index]))


def _resolve_duplicates(
    name: str, is_daily: bool, times: IntArray, values: FloatArray, cell_ids: IntArray, context: ReadContext
) -> tuple[IntArray, FloatArray, IntArray]:
    """Reduce to one value per time. Conflicting values require the `duplicates` option."""
    order = np.lexsort((cell_ids, np.isnan(values), times))
    times, values, cell_ids = times[order], values[order], cell_ids[order]
    starts = np.flatnonzero(np.diff(times, prepend=times[0] - 1))
    counts = np.add.reduceat(~np.isnan(values), starts)
    has_conflict = np.fmax.reduceat(values, starts) > np.fmin.reduceat(values, starts)
    policy, format_time = context.options.duplicates, format_epoch_day if is_daily else format_month
    if has_conflict.any() and not policy:
        first = starts[has_conflict.argmax()]
        second = first + (values[first:] != values[first]).argmax()
        date, (one, other) = format_time(int(times[first])), values[[first, second]]
        cell, other_cell = map(context.format_cell_id, cell_ids[[first, second]])
        text = _("{series} has {date} twice, with different values: {one:g} in {cell} and {other:g} in {other_cell}.")
        message = text.format(series=name, date=date, one=one, cell=cell, other=other, other_cell=other_cell)
        choices = {"first": _("keep the first"), "last": _("keep the last"), "mean": _("take their mean")}
        raise AmbiguousInputError(message, "duplicates", choices)
    for start in starts[counts > 1][:100].tolist():
        context.notes.append(ImportNote("duplicate", int(cell_ids[start + 1]), name, format_time(int(times[start]))))
    if policy == "mean":
        means = np.add.reduceat(np.nan_to_num(values), starts) / np.where(counts, counts, np.nan)
        return times[starts], means, cell_ids[starts]
    indices = starts + np.maximum(counts - 1, 0) if policy == "last" else starts
    return times[indices], values[indices], cell_ids[indices]
