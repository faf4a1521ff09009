"""Read the tables of several files into one log."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
lazy from tempfile import TemporaryFile

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.formats import SampleStore, is_sqlite_file, report_file_errors
from hydrogui.core.tables.layout import Header, find_header, format_name_list
from hydrogui.core.tables.logs.log_layout import LogLayout, open_log_paths
from hydrogui.core.tables.parsing import DateOrder
from hydrogui.core.timeseries import ProcessLog, Samples, TimeBound, create_series
lazy from hydrogui.core.tables.logs.repairs import SwapTracker
lazy from hydrogui.core.tables.logs.resampling.log_builder import LogBuilder
lazy from hydrogui.core.tables.logs.resampling.overlaps import OverlapBuffer
lazy from hydrogui.core.tables.logs.resampling.raw_samples import SampleCollector, mark_failed_readings
lazy from hydrogui.core.tables.logs.table_reader import LogConventions, TableReader
lazy from hydrogui.core.tables.logs.table_source import LogTable, TableSource, open_table_sources
lazy from hydrogui.core.tables.logs.times.time_layout import has_dates_only
lazy from hydrogui.core.tables.logs.times.timestamp_reader import DateOrderTracker

MAX_FILE_GIGABYTES = 20  # of one text file

_ORDERS_BY_DAY_FIRST: dict[bool | None, DateOrder | None] = {True: "dmy", False: "mdy", None: None}
_SUMMARY_NAME = re.compile(r"summary|average|mean|total|statistic|汇总|统计|平均|均值|合计|月报", re.IGNORECASE)
_MISSING_COLUMN = N_("There is no column {name}. The columns are: {names}.")


def read_log(
    paths: Sequence[Path], layout: LogLayout, progress: Progress = NULL_PROGRESS, counted_columns: Sequence[str] = ()
) -> ProcessLog:
    """Read the files into one log. Files and rows may be in any order.

    The files are read again if the provisional date order, time zone or meaning of a quality code was wrong,
    and again if readings may be duplicated.
    """
    with open_log_paths(paths) as paths, ExitStack() as stack:
        source = _format_source_name(paths)
        result = read_until_consistent(paths, layout, progress, lambda: LogBuilder(layout, None, counted_columns))
        with report_file_errors(source):
            if not (overlaps := result.builder.find_overlapping_steps()):
                return result.builder.build_log(source)
            file = stack.enter_context(TemporaryFile())
        buffers = {name: OverlapBuffer(totals, layout.step_seconds, file) for name, totals in overlaps.items()}
        result = ReadPass(paths, layout, result.conventions, progress, LogBuilder(layout, buffers, counted_columns))
        with report_file_errors(source):
            return result.builder.build_log(source)


def read_samples(
    paths: Sequence[Path],
    layout: LogLayout,
    progress: Progress = NULL_PROGRESS,
    start: TimeBound = None,
    stop: TimeBound = None,
) -> Samples:
    """Return the readings with `start` <= time < `stop` that `read_log` averages, and those it omits as bad ones."""
    with open_log_paths(paths) as paths:
        collector = read_until_consistent(paths, layout, progress, lambda: SampleCollector(layout, start, stop)).builder
    samples = collector.drain_samples()
    return {name: mark_failed_readings(series, name in layout.zero_is_missing) for name, series in samples.items()}


def read_until_consistent[Builder: LogBuilder](
    paths: Sequence[Path],
    layout: LogLayout,
    progress: Progress,
    create_builder: Callable[[], Builder],
    allows_missing_columns: bool = False,
) -> ReadPass[Builder]:
    """Read the files, and again if the provisional dates, time zone or meaning of a quality code was wrong."""
    source = _format_source_name(paths)
    conventions = LogConventions(DateOrderTracker(_ORDERS_BY_DAY_FIRST[layout.day_first]))
    result = ReadPass(paths, layout, conventions, progress, create_builder())
    with report_file_errors(source):
        order = conventions.dates.infer_order(result.builder.is_subdaily())
    has_mixed_offsets = conventions.offsets.resolve_offsets()
    is_outdated = has_mixed_offsets or order != conventions.dates.order or conventions.quality.has_outdated_verdicts()
    if order != conventions.dates.order:  # the days were collected under the wrong order
        conventions = replace(conventions, swaps=SwapTracker())
    is_outdated |= conventions.swaps.resolve_swaps()
    result.conventions = replace(conventions, dates=DateOrderTracker(order))
    if is_outdated:
        conventions.quality.clear_verdicts()
        result = ReadPass(paths, layout, result.conventions, progress, create_builder())
    with report_file_errors(source):
        if (missing := result.builder.find_missing_columns()) and not allows_missing_columns:
            message = _("No row has the tag {name}. The tags are: {names}.") if layout.tag else _(_MISSING_COLUMN)
            available = format_name_list(list(result.available_names))
            raise InputError(message.format(name=format_name_list(missing), names=available))
        result.builder.check_times()
    return result


def _format_source_name(paths: Sequence[Path]) -> str:
    return paths[0].name if len(paths) == 1 else f"{paths[0].name} … {paths[-1].name}"


class ReadPass[Builder: LogBuilder]:
    """One pass over all files."""

    def __init__(
        self,
        paths: Sequence[Path],
        layout: LogLayout,
        conventions: LogConventions,
        progress: Progress,
        builder: Builder,
    ) -> None:
        self._layout = layout
        self._required_names = [name for name in (layout.time, layout.clock, layout.tag, layout.value) if name]
        self.conventions, self.builder = conventions, builder
        self.last_table: tuple[TableSource, TableReader] | None = None
        self.available_names: dict[str, None] = {}  # the headers or tags in the files
        offsets = np.cumsum([0, *map(_get_file_size, paths)])
        for index, path in enumerate(paths):
            self._read_file(path, ProgressRange(progress, *offsets[index : index + 2] / offsets[-1]))
        local_offset = conventions.offsets.format_local_offset()
        builder.add_note("time-zone", bool(local_offset), example=local_offset)
        for term, codes in conventions.quality.list_unknown_codes().items():
            builder.add_note("unknown-quality", 1, term, ", ".join(map(str, codes)))

    def _read_file(self, path: Path, progress: Progress) -> None:
        message, errors, has_table = _("Reading {file}").format(file=path.name), [], False
        progress.report(0, message)
        with report_file_errors(path.name):
            if is_sqlite_file(path):
                self._read_store(path, progress, message)
                return
        for source in sorted(open_table_sources(path, self._layout.encoding, progress), key=_has_summary_name):
            with report_file_errors(source.name):
                header = find_header(source.head, (*self._required_names, *self._layout.columns))
                error = self._describe_mismatch(header)
                if header and not error and not (has_table and self._is_daily_summary(LogTable(source, header))):
                    reader = TableReader(LogTable(source, header), self._layout, self.conventions, self.builder)
                    for fraction in reader.read_batches():
                        if source.stream_format:
                            progress.report(fraction, message)
                    self.available_names |= reader.available_names
                    self.last_table, has_table = (source, reader), True
                elif source.head.row_count:
                    errors.append(error)
                    self.builder.add_note("skipped", 1, example=source.head.name)
        if not has_table:
            raise InputError(f"{path.name}: {errors[0] if errors else _('The file is empty.')}")

    def _read_store(self, path: Path, progress: Progress, message: str) -> None:
        with SampleStore(path) as store:
            self.available_names |= dict.fromkeys(stored_names := store.list_columns())
            names = [name for name in self._layout.columns if name in stored_names]
            if not names:
                missing, available = format_name_list(list(self._layout.columns)), format_name_list(stored_names)
                raise InputError(_(_MISSING_COLUMN).format(name=missing, names=available))
            for index, name in enumerate(names):
                self.builder.add_stored_samples(name, create_series())  # the column exists, even without samples
                for series in store.iterate_batches(name, *self.builder.period):
                    progress.report(index / len(names), message)
                    self.builder.add_stored_samples(name, series)

    def _is_daily_summary(self, table: LogTable) -> bool:
        """Whether the table has daily statistics, which would be misread as readings at midnight."""
        time = table.header.find_column(self._layout.time, allow_duplicates=True) or 0
        return _has_summary_name(table.source) and has_dates_only(table, time)

    def _describe_mismatch(self, header: Header | None) -> str:
        """Return why a table with this header does not match the layout, or "" if it matches."""
        if header is None:
            return _("There is no row of column names. A log needs one above its readings.")
        missing = [name for name in self._required_names if header.find_column(name, allow_duplicates=True) is None]
        if not (missing or self._layout.tag) and all(header.find_column(name) is None for name in self._layout.columns):
            missing = list(self._layout.columns)
        names = format_name_list([name for name in header.names if name])
        return _(_MISSING_COLUMN).format(name=format_name_list(missing), names=names) if missing else ""


def _has_summary_name(source: TableSource) -> bool:
    return bool(_SUMMARY_NAME.search(source.head.name))


def _get_file_size(path: Path) -> int:
    with report_file_errors(path.name):
        if (size := path.stat().st_size) > MAX_FILE_GIGABYTES * 2**30:
            raise InputError(_("The file is over the limit of {limit} GB. Split it.").format(limit=MAX_FILE_GIGABYTES))
    return max(size, 1)
