"""Read one wide-format or long-format table into a `LogBuilder`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import format_cell_address
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.number_reader import NumberBatch, NumberReader, infer_decimal_marks
from hydrogui.core.tables.logs.quality_flags import QualityColumn, QualityTracker, find_quality_columns
from hydrogui.core.tables.logs.repairs import SwapTracker
from hydrogui.core.tables.logs.resampling.log_builder import LogBuilder
from hydrogui.core.tables.logs.table_source import (
    Batch,
    ColumnCells,
    LogTable,
    factorize_texts,
    format_cell_at,
    split_lines,
)
from hydrogui.core.tables.logs.times import time_layout
from hydrogui.core.tables.logs.times.timestamp_reader import DateOrderTracker, TimestampReader
from hydrogui.core.tables.logs.times.utc_offsets import OffsetTracker
from hydrogui.core.tables.parsing import NO_DATE, has_flow_term, normalize_name

_MAX_LISTED_TAGS = 1000
_MAX_HEADER_CHECKS = 200  # per batch, among the rows without a time
_FLOW_METER_TAG = re.compile(r"(?<![A-Za-z])FI?[TQ][-_ ]?\d")  # ISA 5.1, as in FIT-101


@dataclass(frozen=True)
class LogConventions:
    """What only all files together determine. A pass over them collects the evidence."""

    dates: DateOrderTracker
    offsets: OffsetTracker = field(default_factory=OffsetTracker)
    quality: QualityTracker = field(default_factory=QualityTracker)
    swaps: SwapTracker = field(default_factory=SwapTracker)


class _ValueColumn(NamedTuple):
    position: int
    times: time_layout.TimeLayout
    reader: NumberReader
    quality_columns: list[QualityColumn]


class TableReader:
    def __init__(self, table: LogTable, layout: LogLayout, conventions: LogConventions, builder: LogBuilder) -> None:
        self._table, self._layout, self._builder, self._quality = table, layout, builder, conventions.quality
        source, header, self._swaps = table.source, table.header, conventions.swaps
        names = (layout.value,) if layout.tag else layout.columns
        indices = {name: index for name in names if (index := header.find_column(name)) is not None}
        clock, self._tag = (header.find_column(name) if name else None for name in (layout.clock, layout.tag))
        time = header.find_column(layout.time, allow_duplicates=True) or 0
        times = time_layout.find_time_layout(table, time, clock, list(indices.values()))
        marks = infer_decimal_marks(list(map(table.sample_column, indices.values())), source.head.delimiter)
        self._columns = {
            name: _ValueColumn(
                index,
                time_layout.find_sensor_time_layout(table, index) or times,
                NumberReader(mark, source.head.delimiter),
                find_quality_columns(header, index, indices.values(), bool(layout.tag)),
            )
            for (name, index), mark in zip(indices.items(), marks, strict=True)
        }
        self._time_readers = {
            column.times: TimestampReader(
                conventions.dates, column.times.title_date, source.head.serial_epoch, conventions.offsets
            )
            for column in self._columns.values()
        }
        self.available_names = {} if layout.tag else dict.fromkeys(filter(None, header.names))  # headers or tags
        for name in names:
            builder.add_note("absent", name not in indices, name, source.head.name or source.path.name)
        if start := times.day_start_seconds:
            builder.add_note("shift-day", 1, example=f"{start // 3600:02}:{start // 60 % 60:02}")
        for row, column in source.head.stray_cells:
            builder.add_note("stray-cell", 1, example=format_cell_address(row, column, source.head.name))
        builder.add_note("cut-off", source.extent.is_truncated, example=source.path.name)
        builder.add_note("swapped", source.swapped_date_count, example=source.name)

    def read_batches(self) -> Iterator[float]:
        """Read the table, yielding the fraction that is complete after each batch."""
        indices = self._list_column_indices()
        repairer, row_count = self._table.create_row_repairer(), 0
        if repairer:
            repairer.check_columns(column.position for column in self._columns.values())
        for fraction, batch in self._table.iterate_batches(indices, repairer):
            if batch_size := len(batch[min(indices)]):
                for times, reader in self._time_readers.items():
                    seconds = self._read_seconds(batch, times, reader)
                    if not row_count:
                        time_layout.reject_twelve_hour_clock(seconds)
                    self._read_batch(batch, times, seconds)
                row_count += batch_size
            if repairer:
                repairer.check_dropped_count(row_count)
            yield fraction
        if repairer:
            self._builder.add_note("overlong", repairer.dropped_count, example=repairer.example)

    def read_appended_lines(self, text: str) -> None:
        """Read lines that were appended to a delimited text file after `read_batches`."""
        repairer = self._table.create_row_repairer()
        if batch := split_lines(text, self._table.source.head.delimiter, self._list_column_indices(), repairer):
            for times, reader in self._time_readers.items():
                self._read_batch(batch, times, self._read_seconds(batch, times, reader))

    def _read_seconds(self, batch: Batch, times: time_layout.TimeLayout, reader: TimestampReader) -> IntArray:
        seconds, source = times.read_seconds(batch, reader), self._table.source
        if not source.sheet_names:  # a workbook was repaired when it was opened
            seconds, count = self._swaps.restore_times((source.path, times), seconds)
            self._builder.add_note("swapped", count, example=source.name)
        return seconds

    def _list_column_indices(self) -> list[int]:
        indices = {index for column in self._columns.values() for index in (column.position, *column.times.columns)}
        indices |= {quality.position for column in self._columns.values() for quality in column.quality_columns}
        return sorted(indices if self._tag is None else {*indices, self._tag})

    def _read_batch(self, batch: Batch, times: time_layout.TimeLayout, seconds: IntArray) -> None:
        columns = {name: column for name, column in self._columns.items() if column.times == times}
        numbers = {name: column.reader.read_batch(batch[column.position]) for name, column in columns.items()}
        bad_rows = self._find_bad_rows(batch, columns, numbers)
        untimed = np.flatnonzero(seconds == NO_DATE)
        self._check_repeated_headers(batch, times.columns[-1], untimed)
        skipped = untimed[np.any([~np.isnan(parsed.values[untimed]) for parsed in numbers.values()], axis=0)]
        if len(skipped):
            example = format_cell_at(batch[times.columns[-1]], int(skipped[0]))
            self._builder.add_note("no-time", len(skipped), example=example)
        self._builder.timed_row_count += len(seconds) - len(untimed)
        timed = np.flatnonzero(seconds != NO_DATE) if len(untimed) else None
        for name, column in columns.items():
            groups = {name: timed} if self._tag is None else self._group_rows_by_tag(batch[self._tag], timed)
            uncertain_rows = self._find_uncertain_rows(batch, column)
            for group, rows in groups.items():
                self._add_rows(group, rows, seconds, numbers[name], bad_rows[name], batch[column.position])
                if len(uncertain_rows):
                    selected = uncertain_rows if rows is None else _intersect_sorted(uncertain_rows, rows)
                    self._builder.mark_uncertain(group, seconds[selected])

    def _find_uncertain_rows(self, batch: Batch, column: _ValueColumn) -> IntArray:
        if not (self._builder.keeps_samples and column.quality_columns):
            return np.empty(0, np.int64)
        flags = [
            self._quality.flag_uncertain_rows(quality.term, *factorize_texts(batch[quality.position]))
            for quality in column.quality_columns
        ]
        return np.flatnonzero(np.any(flags, axis=0))

    def _find_bad_rows(
        self, batch: Batch, columns: dict[str, _ValueColumn], numbers: dict[str, NumberBatch]
    ) -> dict[str, IntArray]:
        """Return, by column, the sorted rows that any of its quality columns marks as bad."""
        rows_by_quality: dict[QualityColumn, IntArray] = {}  # several columns may share one quality column
        bad_rows = dict.fromkeys(columns, np.empty(0, np.int64))
        for name, column in columns.items():
            for quality in column.quality_columns:
                if quality not in rows_by_quality:
                    flags, indices = factorize_texts(batch[quality.position])
                    is_bad = self._quality.flag_bad_rows(quality.term, flags, indices, numbers[name].values)
                    rows_by_quality[quality] = np.flatnonzero(is_bad)
                    self._builder.add_note("bad", np.count_nonzero(is_bad), self._table.header.names[quality.position])
                bad_rows[name] = np.union1d(bad_rows[name], rows_by_quality[quality])
        return bad_rows

    def _check_repeated_headers(self, batch: Batch, time_column: int, untimed: IntArray) -> None:
        """Concatenated exports repeat the header. Reject a repetition that has another column order."""
        parts = self._table.header.parts
        message = _("The header is repeated further down with {other} where {name} was. Split the file there.")
        for row in untimed[:_MAX_HEADER_CHECKS].tolist():
            if format_cell_at(batch[time_column], row) in parts[time_column]:
                for name, column in self._columns.items():
                    if (cell := format_cell_at(batch[column.position], row)) and cell not in parts[column.position]:
                        raise InputError(message.format(other=cell, name=name))

    def _group_rows_by_tag(self, cells: ColumnCells, timed: IntArray | None) -> dict[str, IntArray | None]:
        tags, tag_codes = factorize_texts(cells)
        if len(self.available_names) < _MAX_LISTED_TAGS:
            self.available_names.update(dict.fromkeys(filter(None, tags)))
        names = self._layout.columns
        by_key = {normalize_name(name): index for index, name in enumerate(names)}
        indices = [names.index(tag) if tag in names else by_key.get(normalize_name(tag), len(names)) for tag in tags]
        groups = np.array(indices, np.min_scalar_type(len(names)))[tag_codes]
        order = np.argsort(groups, kind="stable") if timed is None else timed[np.argsort(groups[timed], kind="stable")]
        starts = np.searchsorted(groups[order], np.arange(len(names) + 1, dtype=groups.dtype))
        return {name: order[starts[index] : starts[index + 1]] for index, name in enumerate(names) if index in indices}

    def _add_rows(
        self,
        name: str,
        rows: IntArray | None,
        seconds: IntArray,
        numbers: NumberBatch,
        bad_rows: IntArray,
        cells: ColumnCells,
    ) -> None:
        """Add the sorted `rows` of a batch (all rows if None) to the log column `name`."""
        values, text_rows, censored_rows, no_flow_rows, over_range_rows = numbers
        over_range_rows = np.setdiff1d(over_range_rows[~np.isnan(values[over_range_rows])], bad_rows)
        if len(no_flow_rows) and not (has_flow_term(name) or _FLOW_METER_TAG.search(name)):
            text_rows = np.union1d(text_rows, no_flow_rows)  # an analyzer without sample flow has no reading
        if rows is not None:
            seconds, values = seconds[rows], values[rows]
            text_rows, censored_rows = _intersect_sorted(text_rows, rows), _intersect_sorted(censored_rows, rows)
            bad_rows, over_range_rows = _intersect_sorted(bad_rows, rows), _intersect_sorted(over_range_rows, rows)
        if len(text_rows):
            self._builder.add_note("not-a-number", len(text_rows), name, format_cell_at(cells, int(text_rows[0])))
        if len(censored_rows):
            self._builder.add_note("bounded", len(censored_rows), name, format_cell_at(cells, int(censored_rows[0])))
        if len(over_range_rows):
            example = format_cell_at(cells, int(over_range_rows[0]))
            self._builder.add_note("over-range", len(over_range_rows), name, example)
            indices = over_range_rows if rows is None else np.searchsorted(rows, over_range_rows)
            self._builder.mark_over_range(name, seconds[indices])
        unknown_rows = np.concatenate((text_rows, bad_rows))
        unknown_indices = unknown_rows if rows is None else np.searchsorted(rows, unknown_rows)
        if len(bad_rows) or len(no_flow_rows):
            values = values.copy()
            values[unknown_indices] = np.nan
        self._builder.add_readings(name, seconds, values, unknown_indices)


def _intersect_sorted(indices: IntArray, rows: IntArray) -> IntArray:
    """Return the `indices` that occur in the sorted `rows`."""
    if not len(indices) or not len(rows):
        return indices[:0]
    return indices[rows[np.minimum(np.searchsorted(rows, indices), len(rows) - 1)] == indices]
