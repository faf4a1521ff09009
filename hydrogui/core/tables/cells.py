"""Sheets of raw cells, cell text normalization and A1 addressing."""

import datetime as dt
import re
import unicodedata
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray

Cell = str | float | int | bool | dt.date | dt.datetime | dt.time | dt.timedelta  # an empty cell is ""
CellRange = tuple[tuple[int, int], tuple[int, int]]  # (row, column) of the first and last cell

DEFAULT_SERIAL_EPOCH = -25_569  # 1899-12-30, in days since 1970-01-01
UNCALCULATED_FORMULA = "=…"  # placeholder for a formula that was saved without its result

_MAX_TEXT_LENGTH = 1000  # bounds the cost of pattern matching
_CONTROL_CHARACTERS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]")
_CHINESE_DECIMAL_POINT = re.compile(r"(?<=\d)。(?=\d)")
_REPLACEMENTS = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f")) | dict.fromkeys(map(ord, "−–‐‑"), "-")


class LazyColumn(Sequence[Cell]):
    """A column of a large file, whose cells are converted to Python objects on access."""

    @abstractmethod
    def factorize(self) -> tuple[list[Cell], IntArray]: ...

    @abstractmethod
    def to_floats(self) -> FloatArray | None:
        """Convert all cells, or return None if any is neither a plain number nor empty."""


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # empty for a text file
    columns: Sequence[Sequence[Cell]]  # of equal length, starting at cell A1
    merged_ranges: Sequence[CellRange] = ()
    encoding: str = ""  # empty for a workbook
    delimiter: str = ""
    unaligned_rows: frozenset[int] = frozenset()  # short whitespace-delimited rows whose cells fit no known column
    stray_cells: Sequence[
        tuple[int, int]
    ] = ()  # (row, column) of isolated cells far from the table, which were not loaded
    serial_epoch: int = DEFAULT_SERIAL_EPOCH  # the day of serial date 0 in the workbook's date system

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def get_row(self, index: int) -> list[Cell]:
        return [column[index] for column in self.columns]


def transpose_rows(rows: Sequence[Sequence[Cell]]) -> list[Sequence[Cell]]:
    return list(zip_longest(*rows, fillvalue=""))


def factorize_cells(cells: Sequence[Cell]) -> tuple[list[Cell], IntArray]:
    """Return the unique cells in order of appearance, and each cell's index among them."""
    if isinstance(cells, LazyColumn):
        return cells.factorize()
    codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    return list(codes), np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))


def format_cell(cell: Cell) -> str:
    """Format the cell on one line, as a spreadsheet displays it."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = str(cell)[:_MAX_TEXT_LENGTH]
    return " ".join((text if text.isprintable() else _CONTROL_CHARACTERS.sub("", text)).split())


def normalize_cell(cell: Cell) -> str:
    """Return the cell's text for matching: NFKC-normalized, without zero-width characters, with ASCII minus signs."""
    if type(cell) is str and len(cell) < _MAX_TEXT_LENGTH and cell.isascii() and cell.isprintable() and " " not in cell:
        return cell
    text = format_cell(cell)
    if text.isascii():
        return text
    return _CHINESE_DECIMAL_POINT.sub(".", unicodedata.normalize("NFKC", text).translate(_REPLACEMENTS).strip())


def format_column_letters(column: int) -> str:
    return (format_column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def parse_column_letters(letters: str) -> int:
    """Return the zero-based index of a column such as `A` or `BC`."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"letters={letters!r} is not a column name")
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(letters.upper()[::-1])) - 1


def format_cell_address(row: int, column: int, sheet: str = "") -> str:
    address = f"{format_column_letters(column)}{row + 1}"
    return f"{sheet}!{address}" if sheet else address
