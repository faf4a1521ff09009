"""Convert batches of a column to numbers: plain numbers with pyarrow, other cells with `parse_numbers`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.cells import Cell, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.logs.table_source import ColumnCells, decode_strings
from hydrogui.core.tables.parsing import DecimalMark, infer_decimal_mark, is_missing, is_no_flow, parse_numbers

_PLAIN_NUMBER = {"point": r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$", "comma": r"^-?\d+(,\d+)?([eE][-+]?\d+)?$"}
_MAX_CACHE_SIZE = 1000
_NO_INDICES = np.empty(0, np.int64)


class NumberBatch(NamedTuple):
    values: FloatArray
    text_indices: IntArray = _NO_INDICES  # of non-numeric text such as "off"
    censored_indices: IntArray = _NO_INDICES  # of readings such as "<0.1", which are read as their limit
    no_flow_indices: IntArray = _NO_INDICES  # of words such as "No Flow", which are read as zero
    over_range_indices: IntArray = _NO_INDICES  # of readings such as ">100", whose value is a lower bound


def infer_decimal_marks(samples: Sequence[Sequence[Cell]], delimiter: str) -> list[DecimalMark | None]:
    """Return each column's decimal mark: the table's, unless the other mark leaves fewer malformed cells."""
    texts = (normalize_cell(cell).lstrip("<>≤≥-+") for sample in samples for cell in sample if isinstance(cell, str))
    numbers = [text for text in texts if text[:1].isdecimal()]
    try:
        mark = infer_decimal_mark(numbers, delimiter)
    except AmbiguousInputError:  # every reading has three decimals; pH and turbidity do not reach thousands
        mark = "comma" if "".join(numbers).count(",") > "".join(numbers).count(".") else "point"
    return [mark and _choose_decimal_mark(sample, mark) for sample in samples]


def _choose_decimal_mark(sample: Sequence[Cell], default: DecimalMark) -> DecimalMark:
    other: DecimalMark = "point" if default == "comma" else "comma"
    error_count = len(parse_numbers(sample, default).malformed_indices)
    return other if error_count and len(parse_numbers(sample, other).malformed_indices) < error_count else default


class NumberReader:
    def __init__(self, decimal: DecimalMark | None, delimiter: str) -> None:
        self._decimal, self._delimiter = decimal, delimiter
        self._special_cells = pa.array([], pa.string())  # cache of earlier cells that were not plain numbers

    def read_batch(self, cells: ColumnCells) -> NumberBatch:
        if not isinstance(cells, pa.Array):
            return self._parse_cells(cells)
        try:
            is_special = pc.is_in(cells, self._special_cells) if len(self._special_cells) else None
            values = self._cast_plain_numbers(cells, is_special)
        except pa.ArrowInvalid:
            cells = pc.ascii_trim(cells, ' "')
            is_plain = pc.match_substring_regex(cells, _PLAIN_NUMBER[self._decimal or "point"])
            is_special = pc.invert(is_plain).fill_null(False)
            values = self._cast_plain_numbers(cells, is_special)
        if is_special is None or not is_special.true_count:
            return NumberBatch(values)
        rows = np.flatnonzero(is_special.to_numpy(zero_copy_only=False))
        encoded = cells.take(rows).dictionary_encode()
        self._special_cells = pc.unique(pa.concat_arrays([self._special_cells, encoded.dictionary]))[:_MAX_CACHE_SIZE]
        codes, parsed = encoded.indices.to_numpy(), self._parse_cells(decode_strings(encoded.dictionary))
        values = values.copy()
        values[rows] = parsed.values[codes]
        return NumberBatch(values, *(rows[np.isin(codes, indices)] for indices in parsed[1:]))

    def _cast_plain_numbers(self, cells: pa.Array, is_special: pa.Array | None) -> FloatArray:
        if is_special is not None and is_special.true_count:
            cells = pc.if_else(is_special, None, cells)
        if self._decimal == "comma":
            # A point is then a thousands separator, so the cast must fail and leave the cell to `parse_numbers`.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _parse_cells(self, cells: Sequence[Cell]) -> NumberBatch:
        self._decimal = self._decimal or infer_decimal_marks([cells], self._delimiter)[0]
        values = parse_numbers(cells, self._decimal or "point").values
        text_rows = [row for row in np.flatnonzero(np.isnan(values)).tolist() if not is_missing(cells[row])]
        texts = [cell for cell in set(cells) if isinstance(cell, str)]
        normalized = {text: normalize_cell(text) for text in texts}
        return NumberBatch(
            values,
            np.array(text_rows, np.int64),
            _find_rows(cells, {text for text in texts if normalized[text].startswith(("<", "≤"))}),
            _find_rows(cells, set(filter(is_no_flow, texts))),
            _find_rows(cells, {text for text in texts if normalized[text].startswith((">", "≥"))}),
        )


def _find_rows(cells: Sequence[Cell], texts: set[str]) -> IntArray:
    return np.array([row for row, cell in enumerate(cells) if cell in texts], np.int64) if texts else _NO_INDICES
