"""Parse large delimited text with pyarrow, which needs far less time and memory than a Python object per cell."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.csv
lazy import pyarrow.compute as pc

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, LazyColumn
from hydrogui.core.tables.formats.text_format import TextFormat, report_decoding_errors, split_rows
from hydrogui.core.tables.limits import check_table_size

STREAM_BLOCK_BYTES = 2**21
_MARGIN_BYTES = 50_000  # at each end of a file, where titles and footnotes have other widths than the data
_LONG_CELL_BYTES = 200


def _create_convert_options(names: list[str]) -> pa.csv.ConvertOptions:
    """Read the columns `names` as unvalidated strings, with null for an empty cell."""
    types = dict.fromkeys(names, pa.string())
    return pa.csv.ConvertOptions(
        column_types=types, include_columns=names, null_values=[""], strings_can_be_null=True, check_utf8=False
    )


def read_arrow_columns(utf8: bytes, delimiter: str) -> list[_ArrowColumn] | None:
    """Parse a whole file. Return None if the rows between its margins differ in width."""
    start, stop = utf8.find(b"\n", _MARGIN_BYTES) + 1, utf8.rfind(b"\n", 0, -_MARGIN_BYTES) + 1
    if not 0 < start < stop or utf8.count(b'"', 0, start) % 2 or utf8.count(b'"', stop) % 2:
        return None
    head, tail = (split_rows(margin.decode(), delimiter) for margin in (utf8[:start], utf8[stop:]))
    if not (width := len(head[-1])):
        return None
    check_table_size(utf8.count(b"\n"), width)
    names = list(map(str, range(width)))
    options = (
        pa.csv.ReadOptions(column_names=names, block_size=2**22),
        pa.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
        _create_convert_options(names),
    )
    parts = (_encode_rows(head, width, delimiter), memoryview(utf8)[start:stop], _encode_rows(tail, width, delimiter))
    try:
        tables = [pa.csv.read_csv(pa.BufferReader(part), *options) for part in parts]
    except pa.ArrowInvalid:
        return None
    if utf8.find(b'"', start, stop) >= 0 and tables[1].num_rows != utf8.count(b"\n", start, stop):
        return None  # a multiline cell or an unclosed quotation mark; `split_rows` distinguishes them
    return [_ArrowColumn(column) for column in pa.concat_tables(tables).columns]


def _encode_rows(rows: list[list[str]], width: int, delimiter: str) -> bytes:
    """Write CSV rows of exactly `width` cells. Surplus cells of a preamble are joined to the last one."""
    padded = ([*row[: width - 1], " ".join(row[width - 1 :]), *[""] * width][:width] for row in rows)
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(padded)
    return text.getvalue().encode()


def stream_batches(
    path: Path,
    byte_count: int,
    text: TextFormat,
    skip_lines: int,
    width: int,
    columns: Sequence[int],
    on_ragged: Callable[[str], None],
) -> Iterator[tuple[float, dict[int, pa.Array]]]:
    """Yield the fraction read and `columns` of each block, while a second thread parses the next block.

    That thread passes the lines that do not have `width` cells to `on_ragged`.
    Only the first `byte_count` bytes are read, because the file may be growing.
    """
    names = list(map(str, range(width)))
    encoding = "utf8" if text.encoding.startswith("utf-8") else text.encoding
    block_count = byte_count / STREAM_BLOCK_BYTES / (2 if encoding.startswith("utf-16") else 1)

    def skip_row(row: pa.csv.InvalidRow) -> str:
        on_ragged(row.text)
        return "skip"

    options = (
        pa.csv.ReadOptions(column_names=names, skip_rows=skip_lines, block_size=STREAM_BLOCK_BYTES, encoding=encoding),
        pa.csv.ParseOptions(delimiter=text.delimiter, newlines_in_values=True, invalid_row_handler=skip_row),
        _create_convert_options([names[column] for column in sorted({*columns, width - 1})]),
    )
    message = _("A line is far too long, or opens a quotation mark that is never closed.")
    try:
        with report_decoding_errors(text.encoding), pa.OSFile(str(path)) as file, ThreadPoolExecutor(1) as pool:
            reader = pa.csv.open_csv(file.get_stream(0, byte_count), *options)
            future, batch_count = pool.submit(next, reader, None), 0
            while (batch := future.result()) is not None:
                future, batch_count = pool.submit(next, reader, None), batch_count + 1
                if _has_unclosed_quote(batch[names[-1]], text.delimiter):
                    raise InputError(message)
                yield min(batch_count / block_count, 1), {column: batch[names[column]] for column in columns}
    except pa.ArrowInvalid as error:
        raise InputError(message) from error


def _has_unclosed_quote(last_column: pa.Array, delimiter: str) -> bool:
    """In the last column, an unclosed quotation mark absorbs the following rows without changing the row's width."""
    if (pc.max(pc.binary_length(last_column)).as_py() or 0) <= _LONG_CELL_BYTES:
        return False
    return pc.any(pc.match_substring_regex(last_column, rf"\n\d[^\n]*[{delimiter}][^\n]*\n\d")).as_py()


def _view_as_numpy(array: pa.Array, dtype: type) -> Any:
    """Avoids `to_numpy`, which imports pandas. Values at null positions are undefined."""
    return np.frombuffer(array.buffers()[1], dtype)[array.offset : array.offset + len(array)]


class _ArrowColumn(LazyColumn):
    def __init__(self, cells: pa.ChunkedArray) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | Sequence[Cell]:
        if not isinstance(index, slice):
            return self._cells[index].as_py() or ""
        rows = range(len(self))[index]
        return _ArrowColumn(self._cells.slice(rows.start, len(rows))) if rows.step == 1 else [self[row] for row in rows]

    def __iter__(self) -> Iterator[Cell]:
        return (cell or "" for cell in self._cells.to_pylist())

    def __contains__(self, cell: object) -> bool:
        needle = str(cell).encode()  # searching a chunk's raw text is much faster than hashing its cells
        chunks = (chunk for chunk in self._cells.chunks if needle in bytes(chunk.buffers()[-1] or b""))
        return any(cell in chunk.unique().to_pylist() for chunk in chunks)

    def factorize(self) -> tuple[list[Cell], IntArray]:
        if not len(self):
            return [], np.empty(0, np.int64)
        chunks = self._cells.dictionary_encode(null_encoding="encode").chunks
        codes = np.concatenate([_view_as_numpy(chunk.indices, np.int32) for chunk in chunks], dtype=np.int64)
        return [cell or "" for cell in chunks[-1].dictionary.to_pylist()], codes

    def to_floats(self) -> FloatArray | None:
        try:
            numbers = self._cells.cast(pa.float64()).combine_chunks()
        except pa.ArrowInvalid:
            return None
        values = _view_as_numpy(numbers, np.float64)
        if not numbers.null_count:
            return values
        is_valid = np.unpackbits(np.frombuffer(numbers.buffers()[0], np.uint8), bitorder="little")
        return np.where(is_valid[numbers.offset : numbers.offset + len(values)], values, np.nan)
