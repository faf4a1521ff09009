"""Infer the layout of log files that have no plant description yet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.cells import format_cell
from hydrogui.core.tables.formats import SampleStore, is_sqlite_file, report_file_errors
from hydrogui.core.tables.layout import find_header
from hydrogui.core.tables.logs.log_layout import LogSurvey, open_log_paths
from hydrogui.core.tables.logs.quality_flags import is_quality_name
from hydrogui.core.tables.parsing import NO_DATE, find_date_part_columns, has_time_term, is_number
lazy from hydrogui.core.tables.logs.number_reader import NumberReader
lazy from hydrogui.core.tables.logs.table_source import LogTable, factorize_texts, open_table_sources
lazy from hydrogui.core.tables.logs.times.time_layout import find_time_layout, parse_sample_times
lazy from hydrogui.core.tables.logs.times.timestamp_reader import DateOrderTracker, TimestampReader

LongColumns = tuple[str, str] | None

_PREVIEW_ROWS = 100
_SAMPLE_ROWS = 3000
_MAX_TAGS = 500
_MAX_FILES = 40
_TAG_NAME = "tag|point|param|variable|signal|sensor|name|item|metric|测点|点名|位号|变量|参数|指标|项目|名称"
_VALUE_NAME = "value|reading|result|^val|^pv$|值|读数|结果"


def survey_log(
    paths: Sequence[Path], encoding: str = "", progress: Progress = NULL_PROGRESS, long_columns: LongColumns = None
) -> LogSurvey:
    """Infer the layout of the first file, and list the columns or tags of all files.

    `long_columns` overrides the inferred tag and value columns; two empty names force the wide format.
    """
    with open_log_paths(paths) as paths:
        count = min(len(paths), _MAX_FILES)
        surveys = [
            _survey_file(path, encoding, long_columns, ProgressRange(progress, index / count, (index + 1) / count))
            for index, path in enumerate(paths[:count])
        ]
    return replace(surveys[0], medians={name: value for survey in surveys for name, value in survey.medians.items()})


def _survey_file(path: Path, encoding: str, long_columns: LongColumns, progress: Progress) -> LogSurvey:
    progress.report(0, _("Inspecting {file}").format(file=path.name))
    with report_file_errors(path.name):
        if is_sqlite_file(path):
            return _survey_store(path)
    for source in open_table_sources(path, encoding, progress):
        with report_file_errors(path.name):
            header = find_header(source.head)
            if header and (time := _find_time_column(table := LogTable(source, header))) is not None:
                return _survey_table(table, time, long_columns, progress)
    message = _("No table of times and readings was found. A log needs column names and a time column.")
    raise InputError(f"{path.name}: {message}")


def _survey_store(path: Path) -> LogSurvey:
    """Describe a sample store as a wide table of its newest samples."""
    with SampleStore(path) as store:
        samples = {name: store.read_last_samples(name, _SAMPLE_ROWS) for name in store.list_columns()}
    times = np.unique(np.concatenate([np.empty(0, "datetime64[s]"), *(series.times for series in samples.values())]))
    usable = [series.drop_bad() for series in samples.values()]
    columns = [dict(zip(series.times.tolist(), series.values.tolist(), strict=True)) for series in usable]
    rows = [
        (str(time), *(format_cell(column.get(time, "")) for column in columns))
        for time in times[-_PREVIEW_ROWS:].tolist()
    ]
    headers = ("time", *samples)
    return LogSurvey(
        source=path.name,
        encoding="",
        preview_rows=(headers, *rows),
        header_rows=(0,),
        headers=headers,
        time=headers[0],
        clock="",
        tag="",
        value="",
        medians={name: _compute_median(series.values) for name, series in samples.items()},
        interval_seconds=int(np.median(np.diff(times.view(np.int64)))) if len(times) > 1 else 0,
    )


def _find_time_column(table: LogTable) -> int | None:
    """Prefer a column with a time name and dates, then one with non-numeric dates, then one with only the name."""
    columns = [column for column, name in enumerate(table.header.names) if name]
    named = [column for column in columns if has_time_term(table.header.names[column])]
    for column in named + columns:
        sample = table.sample_column(column)[:50]
        if (column in named or not any(map(is_number, sample))) and len(parse_sample_times(sample)):
            return column
    return next(iter(named or find_date_part_columns(table.header.names)), None)


def _survey_table(table: LogTable, time: int, long_columns: LongColumns, progress: Progress) -> LogSurvey:
    head, names, times = table.source.head, table.header.names, find_time_layout(table, time)
    batch = {column: table.get_head_cells(column, _SAMPLE_ROWS) for column in range(len(names))}
    numbers = {
        column: NumberReader(None, head.delimiter).read_batch(batch[column]).values
        for column, name in enumerate(names)
        if name and column not in times.columns and not table.starts_with_date(column)
    }
    reader = TimestampReader(DateOrderTracker(None), times.title_date, table.source.head.serial_epoch)
    seconds = times.read_seconds(batch, reader)
    if long_columns:
        tag, value = (table.header.find_column(name) if name else None for name in long_columns)
    else:
        tag, value = _infer_long_columns(table, numbers, seconds) or (None, None)
    if tag is None or value is None or value not in numbers:
        tag = value = None
        medians = {
            names[column]: _compute_median(values)
            for column, values in numbers.items()
            if 2 * np.count_nonzero(~np.isnan(values)) >= len(set(table.sample_column(column)))
        }
    else:
        tags, codes = factorize_texts(batch[tag])
        sample_medians = {name: _compute_median(numbers[value][codes == code]) for code, name in enumerate(tags)}
        medians = {name: sample_medians.get(name) for name in _list_tags(table, tag, progress)}
    intervals = np.diff(np.unique(seconds[seconds != NO_DATE]))
    preview_rows = map(head.get_row, range(min(head.row_count, _PREVIEW_ROWS)))
    return LogSurvey(
        source=table.source.name,
        encoding=head.encoding,
        preview_rows=tuple(tuple(map(format_cell, row)) for row in preview_rows),
        header_rows=tuple(table.header.rows),
        headers=names,
        time=names[times.columns[0]],
        clock=names[times.clock_column] if times.date_columns and times.clock_column is not None else "",
        tag="" if tag is None else names[tag],
        value="" if value is None else names[value],
        medians=medians,
        interval_seconds=int(np.median(intervals)) if len(intervals) else 0,
    )


def _compute_median(values: FloatArray) -> float | None:
    return None if np.isnan(values).all() else float(np.nanmedian(values))


def _infer_long_columns(table: LogTable, numbers: dict[int, FloatArray], seconds: IntArray) -> tuple[int, int] | None:
    """Return the tag and value columns if the log has one reading per row."""
    keys = table.header.keys
    numbers = {column: values for column, values in numbers.items() if not is_quality_name(keys[column])}
    numeric = [column for column, values in numbers.items() if len(values) and np.mean(~np.isnan(values)) > 0.5]
    textual = [column for column in numbers if column not in numeric and table.sample_column(column)]
    tag_columns = [column for column in (*textual, *numeric) if re.search(_TAG_NAME, keys[column])]
    value_columns = [column for column in numeric if re.search(_VALUE_NAME, keys[column]) and column not in tag_columns]
    if tag_columns and len(value_columns) == 1 and len(numeric) <= 3:
        return tag_columns[0], value_columns[0]
    if textual and len(numeric) == 1 and 2 * len(np.unique(seconds)) <= len(seconds):
        return textual[0], numeric[0]
    return None


def _list_tags(table: LogTable, column: int, progress: Progress) -> list[str]:
    """Scan the whole file, because an export may be sorted by tag."""
    tags: dict[str, None] = {}
    for fraction, batch in table.iterate_batches([column], table.create_row_repairer()):
        progress.report(fraction, _("Inspecting {file}").format(file=table.source.path.name))
        tags.update(dict.fromkeys(filter(None, factorize_texts(batch[column])[0])))
        if len(tags) > _MAX_TAGS:
            break
    return list(tags)[:_MAX_TAGS]
