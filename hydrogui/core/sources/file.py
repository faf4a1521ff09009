"""A log file that another program appends to, or a series of such files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from hydrogui.core.files import expand_wildcards
from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import TagEntry, convert_to_local
from hydrogui.core.sources.settings import FileSettings
from hydrogui.core.tables.formats import report_file_errors
from hydrogui.core.tables.logs import IncrementalReader, LogLayout, survey_log
from hydrogui.core.timeseries import Samples, create_series, merge_series

_REREAD_PERIOD = timedelta(days=2)  # covers recent corrections in a rewritten file, and any time zone
_LATEST_PERIOD = timedelta(days=7)  # in which the newest samples are searched first


class FileSource:
    def __init__(self, settings: FileSettings, layout: LogLayout | None) -> None:
        """Without `layout`, that of the file is inferred."""
        self._settings, self._layout = settings, layout
        self._zone = ZoneInfo(settings.timezone) if settings.timezone else None
        self._readers: dict[Path, IncrementalReader] = {}
        self.tag_errors: dict[str, str] = {}

    def connect(self) -> None:
        self._list_files()

    def close(self) -> None:
        """Files are open only during a read, so the logger can rotate them."""

    def _list_files(self) -> dict[Path, datetime]:
        """Return the modification times of the matching files, oldest first."""
        times = {}
        for path in expand_wildcards([Path(self._settings.path)]):
            with report_file_errors(path.name):
                times[path] = datetime.fromtimestamp(path.stat().st_mtime)
        return dict(sorted(times.items(), key=lambda item: item[1]))

    def _get_layout(self) -> LogLayout:
        if self._layout is None:
            survey = survey_log(list(self._list_files())[-1:])
            columns = tuple(self._settings.tags or survey.medians)
            self._layout = LogLayout(
                survey.time, columns=columns, clock=survey.clock, tag=survey.tag, value=survey.value
            )
        return self._layout

    def _get_headers(self) -> dict[str, str]:
        return {column: self._settings.tags.get(column, column) for column in self._get_layout().columns}

    def _create_reader(self, path: Path) -> IncrementalReader:
        headers = tuple(dict.fromkeys(self._get_headers().values()))
        return IncrementalReader(path, replace(self._get_layout(), columns=headers))

    def fetch_samples(self, start_times: Mapping[str, datetime], now: datetime) -> Iterator[Samples]:
        start, files = min(start_times.values()) - _REREAD_PERIOD, self._list_files()
        paths = [path for path, time in files.items() if time >= start] or list(files)[-1:]
        self._readers = {path: self._readers.get(path) or self._create_reader(path) for path in paths}
        for path, reader in self._readers.items():
            if len(paths) == 1 or path.stat().st_size:  # a logger creates the next file empty
                yield self._convert_samples(reader.read_new_samples(start))
        self._update_tag_errors(list(self._readers.values()))

    def read_latest(self, now: datetime) -> Samples:
        files = self._list_files()
        paths = [path for path, time in files.items() if time >= max(files.values()) - _LATEST_PERIOD]
        for start in (now - _LATEST_PERIOD, None):
            readers = list(map(self._create_reader, paths))
            batches = [self._convert_samples(reader.read_new_samples(start)) for reader in readers]
            samples = {column: merge_series(batch[column] for batch in batches) for column in self._get_headers()}
            if all(map(len, samples.values())):
                break
        self._readers.clear()  # they skipped the samples before their start time
        self._update_tag_errors(readers)
        return samples

    def _update_tag_errors(self, readers: list[IncrementalReader]) -> None:
        self.tag_errors = {
            column: _("The file has no column or tag {name}.").format(name=header)
            for column, header in self._get_headers().items()
            if all(header in reader.missing_columns for reader in readers)
        }

    def _convert_samples(self, samples: Samples) -> Samples:
        converted = {}
        for column, header in self._get_headers().items():
            if (series := samples.get(header)) is not None:
                seconds = convert_to_local(series.seconds, self._zone)
                converted[column] = create_series(seconds, series.values, series.qualities, series.is_lower_bound)
        return converted

    def browse_tags(self, parent: str = "") -> list[TagEntry]:
        layout = self._layout
        encoding, long_columns = (layout.encoding, (layout.tag, layout.value)) if layout else ("", None)
        survey = survey_log(list(self._list_files())[-1:], encoding, long_columns=long_columns)
        return [TagEntry(name, name) for name in survey.medians]
