"""Open log files as tables that yield batches of rows. Sheets are loaded whole; large text files are streamed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from hydrogui.core.arrays import IntArray
from hydrogui.core.progress import Progress
from hydrogui.core.tables.cells import Cell, Sheet, factorize_cells, format_cell, normalize_cell, transpose_rows
from hydrogui.core.tables.formats import (
    ARROW_DELIMITERS,
    TextFormat,
    detect_text_format,
    parse_sheets,
    parse_text_sheet,
    read_file_bytes,
    report_file_errors,
    split_rows,
    stream_batches,
)
from hydrogui.core.tables.layout import Header, is_non_numeric_date
from hydrogui.core.tables.logs.quality_flags import has_quality_term
from hydrogui.core.tables.logs.repairs import (
    FileExtent,
    Row,
    RowRepairer,
    measure_complete_extent,
    normalize_orientation,
    repair_swapped_dates,
    unpivot_day_rows,
)

ColumnCells = Any  # a pyarrow array of strings, or a sequence of `Cell`
Batch = dict[int, ColumnCells]  # by column index

MIN_STREAMING_BYTES = 2**19
_WIDTH_SAMPLE_ROWS = 200
_COLUMN_SAMPLE_ROWS = 400
_HEADER_SEARCH_LINES = 30
_NO_EXTENT = FileExtent(0)


@dataclass(frozen=True)
class TableSource:
    """One sheet or text file."""

    path: Path
    head: Sheet  # the first rows of a streamed file, otherwise all rows
    stream_format: TextFormat | None = None
    extent: FileExtent = _NO_EXTENT  # of a text file
    row_widths: tuple[int, ...] = ()  # the cell count of each row of `head` in the text; empty for a workbook
    sheet_names: tuple[str, ...] = ()  # of the whole workbook
    swapped_date_count: int = 0  # the cells whose day and month were restored

    @property
    def name(self) -> str:
        return f"{self.path.name}, {self.head.name}" if self.head.name else self.path.name

    def get_unpadded_row(self, row: int) -> Row:
        return self.head.get_row(row)[: self.row_widths[row]]


@dataclass(frozen=True)
class LogTable:
    """A source with its header."""

    source: TableSource
    header: Header

    def get_head_cells(self, column: int, row_count: int = _COLUMN_SAMPLE_ROWS) -> Sequence[Cell]:
        return self.source.head.columns[column][self.header.rows.stop : self.header.rows.stop + row_count]

    def sample_column(self, column: int) -> list[Cell]:
        """Return the non-empty cells of the first data rows."""
        return list(filter(normalize_cell, self.get_head_cells(column)))

    def starts_with_date(self, column: int) -> bool:
        return any(map(is_non_numeric_date, self.sample_column(column)[:1]))

    def create_row_repairer(self) -> RowRepairer | None:
        """Return None if the row widths are unknown, as in a workbook, whose cells cannot shift."""
        source, header_rows = self.source, self.header.rows
        row_count = min(len(source.row_widths), header_rows.stop + _WIDTH_SAMPLE_ROWS)
        rows = list(map(source.get_unpadded_row, range(row_count)))
        return RowRepairer(rows, header_rows, source.head.delimiter) if row_count > header_rows.stop else None

    def iterate_batches(self, columns: list[int], repairer: RowRepairer | None) -> Iterator[tuple[float, Batch]]:
        """Yield the fraction of the table that has been read, and the next data rows of `columns`."""
        source, first_row = self.source, self.header.rows.stop
        if source.stream_format:
            yield from self._stream_batches(source.stream_format, columns, repairer)
            return
        batch = {column: list(source.head.columns[column][first_row:]) for column in columns}
        for row, width in enumerate(source.row_widths[first_row:]):
            if repairer and width > repairer.width:
                cells = repairer.repair_row(source.get_unpadded_row(first_row + row))
                for column in columns:
                    batch[column][row] = cells[column] if column < len(cells) else ""
        yield 1.0, batch

    def _stream_batches(
        self, text: TextFormat, columns: list[int], repairer: RowRepairer | None
    ) -> Iterator[tuple[float, Batch]]:
        source, first_row = self.source, self.header.rows.stop
        ragged_lines: list[str] = []

        def drain_ragged_lines(fraction: float) -> Iterator[tuple[float, Batch]]:
            line_count = len(ragged_lines)  # the parser thread may append more meanwhile
            batch = split_lines("\n".join(ragged_lines[:line_count]), text.delimiter, columns, repairer)
            del ragged_lines[:line_count]
            if batch:
                yield fraction, batch

        sample = split_rows("\n".join(text.head_lines.splitlines()[-100:]), text.delimiter)
        width = Counter(len(row) for row in sample if row).most_common(1)[0][0]
        width = max(min(width, repairer.width) if repairer else width, max(columns) + 1)
        line_breaks = sum(str(cell).count("\n") for row in range(first_row) for cell in source.head.get_row(row))
        skipped_lines, byte_count = first_row + line_breaks, source.extent.byte_count
        batches = stream_batches(source.path, byte_count, text, skipped_lines, width, columns, ragged_lines.append)
        for fraction, batch in batches:
            yield fraction, batch
            yield from drain_ragged_lines(fraction)
        yield from drain_ragged_lines(1)


def split_lines(text: str, delimiter: str, columns: list[int], repairer: RowRepairer | None) -> Batch:
    """Return `columns` of the rows in `text`, which may differ in width. The batch is empty if there are no cells."""
    rows = split_rows(text, delimiter)
    cells = transpose_rows(list(map(repairer.repair_row, rows)) if repairer else rows)
    blanks: Sequence[Cell] = [""] * len(rows)
    return {column: cells[column] if column < len(cells) else blanks for column in columns} if cells else {}


def open_table_sources(path: Path, encoding: str, progress: Progress) -> Iterator[TableSource]:
    with report_file_errors(path.name):
        if text := detect_text_format(path, encoding):
            yield _open_text_source(path, text)
        else:
            sheets = list(parse_sheets(read_file_bytes(path), progress=progress))
            names = tuple(sheet.name for sheet in sheets)
            for sheet, count in repair_swapped_dates(sheets):
                yield TableSource(path, normalize_orientation(sheet), sheet_names=names, swapped_date_count=count)


def measure_extent(path: Path, text: TextFormat) -> FileExtent:
    # A reading is unusable if the truncation has removed its quality flag.
    first_lines = "\n".join(text.head_lines.splitlines()[:_HEADER_SEARCH_LINES])
    return measure_complete_extent(path, text, drops_whole_row=_has_quality_header(first_lines, text.delimiter))


@lru_cache(maxsize=8)  # a followed file is measured at every poll
def _has_quality_header(lines: str, delimiter: str) -> bool:
    return any(map(has_quality_term, re.split(rf"[\n{re.escape(delimiter)}]", lines)))


def _open_text_source(path: Path, text: TextFormat) -> TableSource:
    extent = measure_extent(path, text)
    if extent.byte_count > MIN_STREAMING_BYTES and text.delimiter in ARROW_DELIMITERS:
        head = parse_text_sheet(text.head_lines.encode(), "utf-8", text.delimiter)
        if unpivot_day_rows(head) is None:
            head = normalize_orientation(replace(head, encoding=text.encoding), is_complete=False)
            return TableSource(path, head, text, extent, _count_row_widths(text.head_lines, head))
    data = read_file_bytes(path)[: extent.byte_count]
    sheet = parse_text_sheet(data, text.encoding, text.delimiter)
    reshaped = normalize_orientation(sheet)
    row_widths = _count_row_widths(data.decode(text.encoding), sheet) if reshaped is sheet else ()
    return TableSource(path, reshaped, None, extent, row_widths)


def _count_row_widths(text: str, sheet: Sheet) -> tuple[int, ...]:
    """Return an empty tuple if the sheet's cells were aligned by position and not by counting delimiters."""
    if sheet.delimiter == " ":
        return ()
    widths = tuple(map(len, split_rows(text.replace('="', '"'), sheet.delimiter)))[: sheet.row_count]
    return widths if max(widths, default=0) <= len(sheet.columns) else ()


def decode_strings(strings: pa.Array) -> list[str]:
    """Convert to Python strings, tolerating a remark in another encoding than the rest of the file."""
    return [(text or b"").decode(errors="replace") for text in strings.cast(pa.binary()).to_pylist()]


def factorize_strings(strings: pa.Array) -> tuple[list[str], IntArray]:
    encoded = strings.dictionary_encode(null_encoding="encode")
    return decode_strings(encoded.dictionary), encoded.indices.to_numpy()


def format_cell_at(cells: ColumnCells, row: int) -> str:
    return format_cell(decode_strings(cells[row : row + 1])[0] if isinstance(cells, pa.Array) else cells[row])


def factorize_texts(cells: ColumnCells) -> tuple[list[str], IntArray]:
    """Return the unique texts of a column, and each row's index among them."""
    uniques, codes = factorize_strings(cells) if isinstance(cells, pa.Array) else factorize_cells(cells)
    return list(map(format_cell, uniques)), codes
