"""`StationData`: the series of one or more station files as read, with the user's edits stored separately."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import limits
from hydrogui.core.tables.options import Aggregation
from hydrogui.core.tables.stations.joining import fill_missing_months, join_source_series
from hydrogui.core.tables.stations.monthly import build_monthly_series, is_additive
from hydrogui.core.tables.stations.source_series import ImportNote, SourceSeries, format_cell_id
from hydrogui.core.tables.stations.station_file import StationFile
from hydrogui.core.timeseries import (
    Month,
    QualityIssue,
    SeriesKind,
    StationRecord,
    StationSeries,
    check_series_quality,
    convert_days_to_months,
    set_monthly_values,
)

_MAX_LISTED_FILES = 3


@dataclass(frozen=True)
class Correction:
    """A user-supplied value for a month, or for a day of a daily record."""

    series_name: str
    time: int  # days since 1970-01-01 if `is_daily`, else a `Month`
    value: float | None  # None excludes the file's value
    is_daily: bool = False
    is_provisional: bool = False  # for a month missing from the file; dropped when a re-import supplies that month

    def __post_init__(self) -> None:
        if self.value is not None and not math.isfinite(self.value):
            raise InputError(_("A corrected value must be a finite number, not {value}.").format(value=self.value))

    @property
    def month(self) -> Month:
        return int(convert_days_to_months(self.time)) if self.is_daily else self.time


@dataclass(frozen=True, eq=False)
class StationData:
    """Series that have the same name in several files are joined. Edits apply to the joined series."""

    files: tuple[StationFile, ...]
    corrections: tuple[Correction, ...] = ()
    unit_overrides: dict[str, str] = field(default_factory=dict)  # by series name
    kind_overrides: dict[str, SeriesKind] = field(default_factory=dict)

    @property
    def source(self) -> str:
        """The names of the first few files."""
        names = [file.source for file in self.files]
        return ", ".join(names if len(names) <= _MAX_LISTED_FILES else [*names[:_MAX_LISTED_FILES], "…"])

    @property
    def notes(self) -> tuple[ImportNote, ...]:
        return tuple(note for file in self.files for note in file.notes)

    @cached_property
    def _files_by_name(self) -> dict[str, list[StationFile]]:
        files_by_name: dict[str, list[StationFile]] = {}
        for file in self.files:
            for name in file.series_by_name:
                files_by_name.setdefault(name, []).append(file)
        return files_by_name

    def get_files(self, name: str) -> list[StationFile]:
        """Return the files that contain the series `name`."""
        return self._files_by_name.get(name, [])

    def get_parts(self, name: str) -> list[SourceSeries]:
        return [file.series_by_name[name] for file in self.get_files(name)]

    def get_aggregation(self, name: str) -> Aggregation | None:
        return next((file.options.aggregate for file in self.get_files(name) if file.options.aggregate), None)

    @property
    def source_series(self) -> tuple[SourceSeries, ...]:
        return tuple(map(self.get_source_series, self._files_by_name))

    @cached_property
    def record(self) -> StationRecord:
        """The monthly series with all edits applied."""
        return StationRecord(self.source, tuple(map(self._get_monthly, self._files_by_name)))

    @cached_property
    def _monthly_cache(self) -> dict[str, StationSeries]:
        return {}

    def _get_monthly(self, name: str) -> StationSeries:
        if name not in self._monthly_cache:
            source = self.build_corrected_series(name)
            series = build_monthly_series(source, self.get_aggregation(name))
            for part in reversed(self.get_parts(name)):
                if source.is_daily and not part.is_daily:
                    series = fill_missing_months(series, part)
            values = self._collect_corrected_values(name, is_daily=False)
            self._monthly_cache[name] = set_monthly_values(series, values) if values else series
        return self._monthly_cache[name]

    def _collect_corrected_values(self, name: str, is_daily: bool) -> dict[int, float]:
        corrections = (c for c in self.corrections if c.series_name == name and c.is_daily == is_daily)
        return {c.time: math.nan if c.value is None else c.value for c in corrections}

    def get_source_series(self, name: str) -> SourceSeries:
        return join_source_series(self.get_parts(name))

    def build_corrected_series(self, name: str) -> SourceSeries:
        """Return the source series with its unit and kind overrides and its daily corrections applied."""
        series, aggregate = self.get_source_series(name), self.get_aggregation(name)
        unit, kind = self.unit_overrides.get(name, series.unit), self.kind_overrides.get(name, series.kind)
        values, was_additive = series.values, is_additive(series.unit, series.kind, series.quantity_type, aggregate)
        quantity_type = series.quantity_type if kind == series.kind else None
        if series.alternate_values is not None and is_additive(unit, kind, quantity_type, aggregate) != was_additive:
            values = series.alternate_values
        if series.is_daily and (corrected := self._collect_corrected_values(name, is_daily=True)):
            values = values.copy()
            for day, value in corrected.items():
                if series.start <= day <= series.end:
                    values[day - series.start] = value
        return replace(series, values=values, unit=unit, kind=kind, quantity_type=quantity_type)

    def format_source_address(self, series: SourceSeries, time: int) -> str:
        """Return the address of the cell for a month, or for a day of a daily `series`; "" if there is none."""
        candidates = [
            (not math.isnan(part.values[time - part.start]), index, file, part)
            for index, file in enumerate(self.get_files(series.name))
            if (part := file.series_by_name[series.name]).is_daily == series.is_daily and part.start <= time <= part.end
        ]
        if not candidates:
            return ""
        *_rank, file, part = max(candidates)
        address = format_cell_id(part.cell_index[time - part.start], file.sheet_names)
        return f"[{file.source}]{address}" if address and len(self.get_files(series.name)) > 1 else address

    def create_correction(self, name: str, time: int, value: float | None, is_daily: bool = False) -> Correction:
        """Create a correction, which is provisional if it supplies a month that the file lacks."""
        if is_daily or value is None:
            return Correction(name, time, value, is_daily)
        previous = [c.is_provisional for c in self.corrections if c.series_name == name and c.month == time]
        return Correction(name, time, value, False, all(previous) if previous else self._is_missing(name, time))

    def _is_missing(self, name: str, month: Month) -> bool:
        return math.isnan(self._get_monthly(name).get_value(month))

    def with_corrections(self, corrections: Iterable[Correction]) -> StationData:
        updates = {(c.series_name, c.is_daily, c.time): c for c in corrections}
        if any(abs(c.month - self._get_monthly(c.series_name).start) > 12 * limits.MAX_YEARS for c in updates.values()):
            raise InputError(_("A record can span at most {years:,} years.").format(years=limits.MAX_YEARS))
        unchanged = [c for c in self.corrections if (c.series_name, c.is_daily, c.time) not in updates]
        return self._replace({c.series_name for c in updates.values()}, corrections=(*unchanged, *updates.values()))

    def without_corrections(self, corrections: Iterable[Correction]) -> StationData:
        removed = set(corrections)
        remaining = tuple(c for c in self.corrections if c not in removed)
        return self._replace({c.series_name for c in removed}, corrections=remaining)

    def with_unit(self, name: str, unit: str) -> StationData:
        return self._replace({name}, unit_overrides=self.unit_overrides | {name: unit})

    def with_kind(self, name: str, kind: SeriesKind) -> StationData:
        return self._replace({name}, kind_overrides=self.kind_overrides | {name: kind})

    def _replace(self, edited_names: set[str], **changes: Any) -> StationData:
        """Copy with `changes`, keeping the cache of unedited series so that an edit recomputes only its series."""
        copy = replace(self, **changes)
        copy._monthly_cache.update({name: s for name, s in self._monthly_cache.items() if name not in edited_names})
        return copy

    def with_edits_from(self, previous: StationData) -> StationData:
        """Copy the edits of the series that `previous` also has, except provisional months that a file now contains."""
        sources = {series.name: series for series in self.source_series}

        def is_applicable(correction: Correction) -> bool:
            if (series := sources.get(correction.series_name)) is None or (correction.is_daily and not series.is_daily):
                return False
            return not correction.is_provisional or self._is_missing(series.name, correction.time)

        # A kind that the new import changed, as through `ReadOptions.kinds`, supersedes the override.
        unchanged = {s.name for s in previous.source_series if s.name in sources and sources[s.name].kind == s.kind}
        return replace(
            self,
            corrections=tuple(filter(is_applicable, previous.corrections)),
            unit_overrides={name: unit for name, unit in previous.unit_overrides.items() if name in sources},
            kind_overrides={name: kind for name, kind in previous.kind_overrides.items() if name in unchanged},
        )


def find_quality_issues(data: StationData, name: str) -> list[QualityIssue]:
    """Check the series `name` after applying the user's corrections."""
    return check_series_quality(data.record[name], data.build_corrected_series(name).daily)
