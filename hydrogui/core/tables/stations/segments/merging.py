"""Merge the segments that are versions of one series: raw and validated, or daily and monthly values."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.stations.monthly import is_additive
from hydrogui.core.tables.stations.segments.segment import Segment
from hydrogui.core.tables.stations.source_series import ImportNote
from hydrogui.core.timeseries import (
    MAX_MISSING_DAYS,
    SourcePeriod,
    aggregate_to_daily,
    convert_days_to_months,
    count_days,
    to_first_days,
)

_DAYS_PER_PERIOD: dict[SourcePeriod | None, float] = {None: 1, "day": 1, "dekad": 10.15, "month": 30.44}
_MIN_COVERAGE = 0.5  # of the finest period, relative to the best covered one, for the series to stay daily

type _Values = tuple[IntArray, FloatArray, IntArray]  # days, values and cell IDs


def merge_versions(segments: list[Segment]) -> list[Segment]:
    groups = defaultdict(list)
    for segment in segments:
        is_version = segment.period or segment.priority is not None
        groups[(segment.label, segment.kind) if is_version else id(segment)].append(segment)
    return [
        _merge(versions) if len(versions) > 1 or versions[0].period else versions[0] for versions in groups.values()
    ]


def _merge(versions: list[Segment]) -> Segment:
    """Take each day's or month's value from the first version that has one: by priority, then the finest."""
    observed = [segment for segment in versions if not np.isnan(segment.values).all()]
    if len(observed) < 2 and not any(segment.period == "dekad" for segment in observed):
        segment = (observed or versions)[0]
        return replace(segment, is_from_daily_table=segment.period != "month") if segment.period else segment
    observed.sort(key=lambda segment: (-(segment.priority or 0), _DAYS_PER_PERIOD[segment.period]))
    coverages = [np.count_nonzero(~np.isnan(s.values)) * _DAYS_PER_PERIOD[s.period] for s in observed]
    finer = [coverage for coverage, s in zip(coverages, observed, strict=True) if s.period != "month"]
    is_monthly = bool(max(finer, default=0) < _MIN_COVERAGE * max(coverages))
    parts = [_resample(segment, is_monthly) for segment in observed]
    days, values, cell_ids = parts[0]
    for part, segment in zip(parts[1:], observed[1:], strict=True):
        is_kept, is_new = np.ones(len(days), bool), ~np.isin(part[0], days)
        if segment.period == "month" and not is_monthly:  # a blend would be neither the days' mean nor the month's
            months, part_months = convert_days_to_months(days), convert_days_to_months(part[0])
            unique_months, counts = np.unique(months, return_counts=True)
            is_new = ~np.isin(part_months, unique_months[count_days(unique_months) - counts <= MAX_MISSING_DAYS])
            is_kept = ~np.isin(months, part_months[is_new])
        days, values = np.append(days[is_kept], part[0][is_new]), np.append(values[is_kept], part[1][is_new])
        cell_ids = np.append(cell_ids[is_kept], part[2][is_new])
    notes = [note for segment in observed for note in segment.notes if note.category != "code"]
    if len(observed) > 1:
        notes.append(
            ImportNote("merged", int(parts[0][2][0]) if len(parts[0][2]) else int(cell_ids[0]), count=len(observed))
        )
    has_periods = any(segment.period for segment in observed)
    return replace(
        observed[0],
        is_from_daily_table=not is_monthly if has_periods else observed[0].is_from_daily_table,
        days=days,
        seconds=np.zeros_like(days),
        values=values,
        cell_ids=cell_ids,
        notes=notes,
    )


def _resample(segment: Segment, is_monthly: bool) -> _Values:
    """Return the observed values by day, or on the first day of each month if `is_monthly`."""
    is_total, is_observed = (
        is_additive(segment.unit, segment.kind, segment.quantity_type, None),
        ~np.isnan(segment.values),
    )
    days, values, cell_ids = segment.days[is_observed], segment.values[is_observed], segment.cell_ids[is_observed]
    months = convert_days_to_months(days)
    first_days, lengths = to_first_days(months), count_days(months)
    if segment.period == "month" and is_monthly:
        return first_days, values, cell_ids
    if segment.period in ("month", "dekad"):
        if segment.period == "dekad":
            dekads = np.minimum((days - first_days) // 10, 2)
            first_days, lengths = first_days + 10 * dekads, np.where(dekads == 2, lengths - 20, 10)
        indices = np.repeat(np.arange(len(days)), lengths)
        days = (first_days - np.cumsum(lengths) + lengths)[indices] + np.arange(len(indices))
        values, cell_ids = (values / lengths if is_total else values)[indices], cell_ids[indices]
    elif len(np.unique(days)) < len(days) and np.ptp(seconds := segment.seconds[is_observed]):
        days, values, indices = aggregate_to_daily(days, seconds, values, is_total)
        is_observed = ~np.isnan(values)
        days, values, cell_ids = days[is_observed], values[is_observed], cell_ids[indices[is_observed]]
    if not is_monthly:
        return days, values, cell_ids
    months, first_indices, codes, counts = np.unique(
        convert_days_to_months(days), return_index=True, return_inverse=True, return_counts=True
    )
    means = np.bincount(codes, values) / counts * (count_days(months) if is_total else 1)
    is_complete = count_days(months) - counts <= MAX_MISSING_DAYS
    return to_first_days(months[is_complete]), means[is_complete], cell_ids[first_indices[is_complete]]
