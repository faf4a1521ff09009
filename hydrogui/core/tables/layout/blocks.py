"""`Block`: the location of one table's titles, header, time columns and data rows on a sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from hydrogui.core.tables.cells import Cell, Sheet, normalize_cell, parse_column_letters
from hydrogui.core.tables.layout.time_axis import TimeAxis
from hydrogui.core.tables.layout.time_columns import PART_PREDICATES, TimePart
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_number

DeclaredRole = Literal["value", "station", "parameter", "unit", "metadata"]


@dataclass(frozen=True, eq=False)
class Block:
    """One table of a sheet, which may hold several, stacked or side by side. All indices are the sheet's."""

    sheet: Sheet
    title_start: int  # the first row that may be a title of this table
    header_rows: range
    rows: range  # data rows, including any totals and footnotes
    columns: range
    time_columns: dict[TimePart, int]
    time_axis: TimeAxis | None = None  # None for a long table, which has one row per timestamp
    declared_roles: Mapping[int, DeclaredRole] = field(default_factory=dict)  # by column, from an agency profile

    @property
    def axis_labels(self) -> dict[int, int]:
        return self.time_axis.labels if self.time_axis else {}

    @property
    def non_time_columns(self) -> list[int]:
        """The columns that are neither time columns nor under the time axis."""
        excluded = {*self.time_columns.values(), *self.axis_labels}
        return [column for column in self.columns if column not in excluded]

    @property
    def spans_all_rows(self) -> bool:
        return self.title_start == 0 and self.rows.stop == self.sheet.row_count

    def get_cell(self, row: int, column: int) -> Cell:
        return self.sheet.columns[column][row]

    def get_column(self, column: int) -> Sequence[Cell]:
        """Return the cells of `column` in the data rows."""
        return self.sheet.columns[column][self.rows.start : self.rows.stop]

    def get_row(self, row: int) -> list[Cell]:
        return [self.sheet.columns[column][row] for column in self.columns]

    def get_header_texts(self, column: int) -> list[str]:
        return [normalize_cell(self.get_cell(row, column)) for row in self.header_rows]

    def match_time_parts(self, row: int) -> list[bool]:
        """Return, for each time column, whether its cell in `row` is a valid value of its date part."""
        columns = [(part, column) for part, column in self.time_columns.items() if part in PART_PREDICATES]
        return [bool(PART_PREDICATES[part](self.get_cell(row, column))) for part, column in columns]

    def has_time(self, row: int) -> bool:
        return all(self.match_time_parts(row))

    def has_numbers(self, row: int) -> bool:
        return any(is_number(self.get_cell(row, column)) for column in self.axis_labels or self.non_time_columns)

    def find_end_above(self, next_header_row: int) -> int:
        """Return the row after this table's data and totals, where the next table's titles begin."""
        for row in reversed(range(self.rows.start, next_header_row)):
            cells = self.get_row(row)
            may_be_data = not self.time_axis or (self.has_numbers(row) and sum(cell != "" for cell in cells) > 1)
            if sum(map(is_number, cells)) > 3 or (may_be_data and self.has_time(row)):
                return row + 1
        return self.rows.start


def get_explicit_time_columns(options: ReadOptions, axis: TimeAxis | None) -> dict[TimePart, int]:
    """Assign `options.date_columns` to the date parts that `axis` does not supply."""
    columns = list(map(parse_column_letters, options.date_columns))
    parts: list[TimePart] = [part for part in ("year", "month", "day") if not axis or part != axis.part]
    if len(columns) == 1 and (not axis or axis.part == "day"):
        parts = ["date"]
    return dict(zip(parts, columns, strict=False))
