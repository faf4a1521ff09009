"""Repair text rows that have more cells than the header, as when an unquoted remark contains the delimiter."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, format_cell
from hydrogui.core.tables.layout import is_date_or_time, is_text
from hydrogui.core.tables.parsing import is_missing, is_number

Row = Sequence[Cell]

_MAX_DROPPED_ROWS = 2  # plus one per `_ROWS_PER_DROPPED_ROW` rows read
_ROWS_PER_DROPPED_ROW = 10_000
_TYPE_MISMATCH_COST = 1000  # a blank in a numeric column costs 1


class RowRepairer:
    """Realigns an overlong row with the header, or drops the row if the alignment is ambiguous."""

    def __init__(self, rows: Sequence[Row], header: range, delimiter: str) -> None:
        self._delimiter = delimiter
        self._sample = [row for row in rows[header.stop :] if any(map(is_number, row))]
        self._headers = [list(rows[index]) for index in header]
        self.width = max(map(len, self._headers))
        self._all_overflow = bool(self._sample) and all(any(map(is_number, row[self.width :])) for row in self._sample)
        has_points = any("." in format_cell(cell) for row in self._sample for cell in row if is_number(cell))
        splits_decimals = delimiter == "," and self._all_overflow and not has_points
        if self._sample and not splits_decimals:  # nearly all rows may have columns that the header lacks
            self.width = max(self.width, sorted(map(len, self._sample))[len(self._sample) // 20])
        self.dropped_count = 0
        self.example = ""

    def check_columns(self, columns: Iterable[int]) -> None:
        """Reject a table whose rows are all shifted: numbers follow the last header, but a sensor column has none."""
        if self._all_overflow and any(
            self._column_types[column] <= {"text", "time"} and any(self._sample[0][column:][:1])
            for column in columns
            if column < self.width
        ):
            raise _create_error(self._delimiter.join(map(format_cell, self._sample[0])))

    @cached_property
    def _column_types(self) -> list[set[str]]:
        """The cell types of each column in the sample rows that are not overlong."""
        rows = [row for row in self._sample if len(row) <= self.width]
        types = ({_classify_cell(row[column]) for row in rows if column < len(row)} for column in range(self.width))
        return [column_types - {""} or {"text"} for column_types in types]

    def repair_row(self, row: Row) -> Row:
        if len(row) > self.width and any(header and list(row[: len(header)]) == header for header in self._headers):
            self.width = len(row)  # the header of a later export that has more sensors
        width, surplus = self.width, len(row) - self.width
        if surplus <= 0 or not (any(map(is_date_or_time, row)) or is_number(row[0])):
            return row
        text_columns = [column for column in range(width) if is_text(row[column])]
        candidates = [[*row[: column + 1], *row[column + 1 + surplus :]] for column in text_columns]
        if not is_number(row[width]) and not any(map(is_date_or_time, row[width:])):
            candidates.insert(0, list(row[:width]))
        if not text_columns and self._compute_cost(row[:width]) >= _TYPE_MISMATCH_COST and is_number(row[width - 1]):
            candidates = []  # a reading has been shifted into the remarks column
        costs = list(map(self._compute_cost, candidates))
        best = [candidates[index] for index, cost in enumerate(costs) if cost == min(costs) < 2 * _TYPE_MISMATCH_COST]
        if len({tuple(cell if is_number(cell) else "" for cell in candidate) for candidate in best}) == 1:
            return best[0]
        self.dropped_count += 1
        self.example = self.example or self._delimiter.join(map(format_cell, row))
        return [""] * width

    def _compute_cost(self, row: Row) -> int:
        return sum(
            _TYPE_MISMATCH_COST * (cell_type not in column_types) if cell_type else "number" in column_types
            for cell_type, column_types in zip(map(_classify_cell, row), self._column_types, strict=False)
        )

    def check_dropped_count(self, row_count: int) -> None:
        """Reject a file with many dropped rows. The cause is then systematic, and dropping them would bias the log."""
        if self.dropped_count > _MAX_DROPPED_ROWS + row_count // _ROWS_PER_DROPPED_ROW:
            raise _create_error(self.example)


def _create_error(example: str) -> InputError:
    message = _(
        "Rows such as “{example}” have more cells than the header. "
        "Export the log with quotation marks around any cell that contains a comma, or with another delimiter."
    )
    return InputError(message.format(example=example[:120]))


def _classify_cell(cell: Cell) -> str:
    return "" if is_missing(cell) else "number" if is_number(cell) else "time" if is_date_or_time(cell) else "text"
