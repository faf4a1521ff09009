"""Previews of imported sheets, annotated with the detected layout and the cell that caused an error."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hydrogui.core.errors import InputError
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.tables import (
    ReadOptions,
    Sheet,
    format_cell,
    format_column_letters,
    normalize_cell,
    parse_column_letters,
)
from hydrogui.core.tables.layout import Block, find_value_columns
from hydrogui.core.tables.profiles import list_profile_keys, load_profiles, locate_tables
from hydrogui.core.tables.stations import ImportResult, SavedOptions, convert_to_common_era, import_station_data

CellRole = Literal["header", "dates", "values"]

_HEAD_ROWS, _CONTEXT_ROWS, _MAX_COLUMNS, _MAX_SHEETS, _MAX_TEXT_LENGTH = 400, 20, 80, 30, 120


@dataclass(frozen=True)
class CellRegion:
    role: CellRole
    rows: range
    columns: frozenset[int]


@dataclass(frozen=True)
class SheetPreview:
    name: str
    row_indices: tuple[int, ...]  # in the sheet, of `rows`: its head, its tail and the rows around an error
    rows: tuple[tuple[str, ...], ...]
    regions: tuple[CellRegion, ...]
    encoding: str
    delimiter: str
    error_cell: tuple[int, int] | None = None  # (index in `rows`, column)

    def get_cell_role(self, row: int, column: int) -> CellRole | None:
        return next((region.role for region in self.regions if row in region.rows and column in region.columns), None)

    def get_column_letters(self, role: CellRole) -> tuple[str, ...]:
        columns = next((region.columns for region in self.regions if region.role == role), ())
        return tuple(map(format_column_letters, sorted(columns)))


@dataclass(frozen=True, eq=False)
class ImportAttempt(ImportResult):
    previews: tuple[SheetPreview, ...] = ()
    profile_keys: tuple[str, ...] = ()  # the choices for `ReadOptions.profile`


def attempt_import(
    source: Path | str,
    options: ReadOptions,
    saved_options: SavedOptions | None = None,
    progress: Progress = NULL_PROGRESS,
) -> ImportAttempt:
    """Import a file or pasted text, and preview its sheets whether or not the import succeeds."""
    result, sheets = import_station_data(source, options, saved_options or {}, progress)
    previews = tuple(_build_preview(sheet, result) for sheet in sheets[:_MAX_SHEETS] if sheet.row_count)
    return ImportAttempt(**vars(result), previews=previews, profile_keys=tuple(list_profile_keys()))


def _build_preview(sheet: Sheet, result: ImportResult) -> SheetPreview:
    regions: list[CellRegion] = []
    with suppress(InputError):  # already in `result.error`
        converted, profiles = (
            convert_to_common_era([sheet], result.options)[0][0],
            load_profiles(result.options.profile),
        )
        file_name = result.source.name if isinstance(result.source, Path) else ""
        for table in locate_tables(converted, file_name, result.options, profiles):
            regions += _iter_regions(table.block, table.options)
    rows, error_cell = range(sheet.row_count), _find_error_cell(sheet, result.error)
    error_rows = rows[max(error_cell[0] - _CONTEXT_ROWS, 0) : error_cell[0] + _CONTEXT_ROWS] if error_cell else ()
    indices = tuple(sorted({*rows[:_HEAD_ROWS], *error_rows, *rows[-_CONTEXT_ROWS:]}))
    columns = sheet.columns[:_MAX_COLUMNS]
    texts = tuple(tuple(format_cell(column[row])[:_MAX_TEXT_LENGTH] for column in columns) for row in indices)
    error_cell = (indices.index(error_cell[0]), error_cell[1]) if error_cell else None
    return SheetPreview(sheet.name, indices, texts, tuple(regions), sheet.encoding, sheet.delimiter, error_cell)


def _iter_regions(block: Block, options: ReadOptions) -> Iterator[CellRegion]:
    rows = block.rows
    if block.time_columns:  # exclude the footer
        cells = block.sheet.columns[min(block.time_columns.values())]
        last_row = next((row for row in reversed(rows) if re.search(r"\d", normalize_cell(cells[row]))), rows.stop - 1)
        rows = range(rows.start, last_row + 1)
    yield CellRegion("dates", rows, frozenset(block.time_columns.values()))
    yield CellRegion("values", rows, frozenset(find_value_columns(block, options)))
    if block.time_axis:
        yield CellRegion("dates", block.header_rows, frozenset(block.axis_labels))
    yield CellRegion("header", block.header_rows, frozenset(block.columns))


def _find_error_cell(sheet: Sheet, error: InputError | None) -> tuple[int, int] | None:
    """Return the row and column of the last cell address in the error message, if it is on `sheet`."""
    if not (addresses := re.findall(r"(.*?)(!| |^)([A-Z]{1,3})([1-9]\d*)(?=[:.。：])", str(error))):
        return None
    prefix, separator, letters, digits = addresses[-1]
    row, column = int(digits) - 1, parse_column_letters(letters)
    is_in_range = row < sheet.row_count and column < min(len(sheet.columns), _MAX_COLUMNS)
    return (row, column) if is_in_range and (separator != "!" or prefix.endswith(sheet.name)) else None
