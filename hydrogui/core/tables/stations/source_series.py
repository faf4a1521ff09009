"""A series at the file's own resolution, with the source cell of each value, and the notes of its import."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.cells import format_cell_address
from hydrogui.core.tables.limits import MAX_COLUMNS
from hydrogui.core.timeseries import DailyValues, QuantityType, SeriesKind

NoteCategory = Literal[
    "duplicate",
    "word",
    "code",
    "unreadable",
    "row",
    "column",
    "sheet",
    "water_year",
    "empty",
    "stray_cell",
    "kept_outlier",
    "skipped_outlier",
    "flagged_zero",
    "copied_title",
    "swapped_dates",
    "profile",
    "profile_codes",
    "decoded",
    "scaled",
    "period_end",
    "utc_midnight",
    "merged",
    "running_total",
    "file_name",
    "assumed_flow",
    "statistic",
    "same_gauge",
    "no_evidence",
    "not_flow_values",
    "earlier_values",
    "skipped_column",
    "unused_column",
    "skipped_rows",
    "skipped_series",
    "nested_rows",
    "unknown_name",
    "century",
    "delayed",
    "unrecorded_amounts",
    "no_header",
]
# These report single cells or count cells, so each is kept. Other notes are stated once per series.
CELL_NOTES = (
    "duplicate",
    "word",
    "code",
    "decoded",
    "unreadable",
    "row",
    "stray_cell",
    "flagged_zero",
    "swapped_dates",
)

NO_CELL = -1
_ROW_ID_RANGE = 2**28


def encode_cell_ids(sheet_index: int, rows: IntArray, columns: IntArray | int) -> IntArray:
    """Pack (sheet, row, column) into one integer per cell."""
    return (sheet_index * _ROW_ID_RANGE + rows) * MAX_COLUMNS + columns


def format_cell_id(cell_id: int, sheet_names: tuple[str, ...]) -> str:
    """Return `B7`, or `Flow!B7` if there are several sheets, or "" for `NO_CELL`."""
    if cell_id == NO_CELL:
        return ""
    sheet_index, row = divmod(int(cell_id) // MAX_COLUMNS, _ROW_ID_RANGE)
    sheet_name = sheet_names[sheet_index] if len(sheet_names) > 1 else ""
    return format_cell_address(row, int(cell_id) % MAX_COLUMNS, sheet_name)


@dataclass(frozen=True, eq=False)
class CellIndex:
    """Maps a value's index to its cell ID. Stored as the knots of a piecewise linear function: two for a column."""

    indices: IntArray
    cell_ids: IntArray

    @classmethod
    def from_cell_ids(cls, cell_ids: IntArray) -> CellIndex:
        indices = np.concatenate([[0], np.flatnonzero(np.diff(cell_ids, 2)) + 1, [len(cell_ids) - 1]])
        return cls(indices, cell_ids[indices])

    def __getitem__(self, index: int) -> int:
        if not 0 <= index <= self.indices[-1]:
            return NO_CELL
        knot = int(np.searchsorted(self.indices, index))
        if self.indices[knot] == index:
            return int(self.cell_ids[knot])
        slope = (self.cell_ids[knot] - self.cell_ids[knot - 1]) // (self.indices[knot] - self.indices[knot - 1])
        return int(self.cell_ids[knot] - slope * (self.indices[knot] - index))


@dataclass(frozen=True, eq=False)
class SourceSeries:
    name: str
    aliases: tuple[str, ...]
    unit: str  # of `values`; monthly aggregates may have another
    kind: SeriesKind
    is_daily: bool
    start: int  # days since 1970-01-01 if `is_daily`, else a `Month`
    values: FloatArray  # NaN where missing
    cell_index: CellIndex
    # For days resampled from sub-daily or dekadal values: the result with the opposite `is_additive`.
    alternate_values: FloatArray | None = None
    quantity_type: QuantityType | None = None  # None if the kind and the unit imply it; never a running total
    delay_months: int = 0  # see `StationSeries`

    @property
    def end(self) -> int:
        return self.start + len(self.values) - 1

    @property
    def daily(self) -> DailyValues | None:
        return DailyValues(self.start, self.values) if self.is_daily else None


@dataclass(frozen=True)
class ImportNote:
    """A decision of the reader that the user may want to verify."""

    category: NoteCategory
    cell_id: int = NO_CELL  # the first of `count` cells
    series_name: str = ""
    text: str = ""  # the cell's text or the sheet's name
    count: int = 1
