"""`StationFile`: the series of one file as read, and the names that the user gave them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.stations.source_series import ImportNote, SourceSeries


@dataclass(frozen=True, eq=False)
class StationFile:
    source: str  # the file name
    source_series: tuple[SourceSeries, ...]  # with the file's own names
    path: str = ""  # empty for pasted text
    options: ReadOptions = field(default_factory=ReadOptions)
    sheet_names: tuple[str, ...] = ()
    notes: tuple[ImportNote, ...] = ()
    name_overrides: dict[str, str] = field(default_factory=dict)  # by the file's own name

    @property
    def key(self) -> str:
        """Identifies the file among those of a project, across reloads and renames."""
        return self.path or self.source

    @cached_property
    def series_by_name(self) -> dict[str, SourceSeries]:
        """The series with `name_overrides` applied. The file's own name becomes an alias."""
        renamed = (
            replace(series, name=self.name_overrides[series.name], aliases=(series.name, *series.aliases))
            if series.name in self.name_overrides
            else series
            for series in self.source_series
        )
        return {series.name: series for series in renamed}

    def get_series_name(self, original_name: str) -> str:
        return self.name_overrides.get(original_name, original_name)

    def list_notes(self, series_name: str) -> list[ImportNote]:
        """Return the notes on one series and those on the whole file."""
        return [note for note in self.notes if self.get_series_name(note.series_name) in ("", series_name)]

    def with_names(self, new_names: dict[str, str]) -> StationFile:
        """Rename series. The keys of `new_names` are their current names."""
        current_names = {series.name: self.get_series_name(series.name) for series in self.source_series}
        overrides = self.name_overrides | {
            original: new_names[name] for original, name in current_names.items() if name in new_names
        }
        return replace(self, name_overrides={old: new for old, new in overrides.items() if old != new})

    def has_new_outliers(self, previous: StationFile) -> bool:
        """Whether the `outliers` option was applied to other values than in a previous import of the file."""
        current, earlier = (
            {(n.series_name, n.text, n.count) for n in file.notes if n.category in ("kept_outlier", "skipped_outlier")}
            for file in (self, previous)
        )
        return not current <= earlier
