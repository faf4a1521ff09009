"""Interactive import: return errors instead of raising them, and reuse the options saved for a file layout."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.cells import Sheet, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.formats import read_file_bytes, report_file_errors
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_missing, is_number
from hydrogui.core.tables.stations.reader import load_sheets, parse_station_data
from hydrogui.core.tables.stations.sentinels import AMBIGUOUS_SENTINELS, DEFAULT_SENTINEL
from hydrogui.core.tables.stations.station_data import StationData

SavedOptions = Mapping[str, Mapping[str, Any]]  # `ReadOptions` fields by layout fingerprint

# These apply to every file with the same layout.
_LAYOUT_KEYS = (
    "sheet",
    "aggregate",
    "encoding",
    "delimiter",
    "missing",
    "header_row",
    "date_columns",
    "value_columns",
    "profile",
    "kinds",
)
# These apply only if the ambiguity recurs, since the next file may determine its own date order or decimal mark.
_DISAMBIGUATION_KEYS = ("date_order", "decimal", "water_year", "brackets", "utc_dates")


@dataclass(frozen=True, eq=False)
class ImportResult:
    source: Path | str  # a file or pasted text
    options: ReadOptions
    data: StationData | None = None
    error: InputError | None = None
    layout_fingerprint: str = ""
    used_saved_options: bool = False


def import_station_data(
    source: Path | str, options: ReadOptions, saved_options: SavedOptions, progress: Progress
) -> tuple[ImportResult, list[Sheet]]:
    """Read a file or pasted text. The sheets are returned if they loaded, even if their parsing failed."""
    origin = source if isinstance(source, Path) else _("Pasted table")
    sheets: list[Sheet] = []
    result = ImportResult(source, options)
    try:
        with report_file_errors(Path(origin).name):
            content = read_file_bytes(source) if isinstance(source, Path) else source.encode("utf-8-sig", "replace")
            sheets = load_sheets(content, options, ProgressRange(progress, 0, 0.5))
            result = replace(result, layout_fingerprint=_compute_layout_fingerprint(sheets))
            saved = dict(saved_options.get(result.layout_fingerprint, {}))
            if layout_options := {key: saved[key] for key in _LAYOUT_KEYS if key in saved}:
                result = _apply_saved_options(result, layout_options)
                sheets = load_sheets(content, result.options, NULL_PROGRESS)
            while True:
                try:
                    data = parse_station_data(sheets, origin, result.options, ProgressRange(progress, 0.5, 1))
                    return replace(result, data=data), sheets
                except AmbiguousInputError as error:
                    if error.option not in _DISAMBIGUATION_KEYS or error.option not in saved:
                        raise
                    result = _apply_saved_options(result, {error.option: saved.pop(error.option)})
    except InputError as error:
        return replace(result, error=error), sheets


def select_reusable_options(options: ReadOptions) -> dict[str, Any]:
    """Return the non-default options to save for other files with the same layout."""
    values = {key: getattr(options, key) for key in _LAYOUT_KEYS + _DISAMBIGUATION_KEYS}
    # Whether 999 is a sentinel depends on the river, not on the layout.
    values["missing"] = tuple(code for code in options.missing if code not in (*AMBIGUOUS_SENTINELS, DEFAULT_SENTINEL))
    return {key: value for key, value in values.items() if value or value == 0}


def _apply_saved_options(result: ImportResult, saved: dict[str, Any]) -> ImportResult:
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}
    if "kinds" in values:
        values["kinds"] = tuple(map(tuple, values["kinds"]))
    return replace(result, options=replace(result.options, **values), used_saved_options=True)


def _compute_layout_fingerprint(sheets: list[Sheet]) -> str:
    """Hash each sheet's name, width and row with the most text, ignoring numbers. Preferences store the result."""
    features: list[object] = [len(sheets)]
    for sheet in sheets[:30]:
        rows = []
        for row in range(min(sheet.row_count, 50)):
            texts = [cell for cell in sheet.get_row(row)[:80] if not (is_number(cell) or is_missing(cell))]
            rows.append([re.sub(r"\d+", "0", normalize_cell(text)) for text in texts])
        header = max(rows, key=len, default=[])
        features.append((sheet.name, len(sheet.columns), header, rows.index(header) if rows else 0))
    return hashlib.sha256(repr(features).encode()).hexdigest()[:16]
