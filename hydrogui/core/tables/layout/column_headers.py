"""Derive each column's role, series name, unit and kind from the header rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.header import read_header_row
from hydrogui.core.tables.layout.titles import Titles
from hydrogui.core.tables.parsing import (
    ColumnRole,
    Quantity,
    classify_header,
    has_flow_term,
    infer_column_quantity,
    is_generic,
    is_number,
    split_unit,
)

# Headers of columns that may aggregate the stations next to them.
AGGREGATE_HEADER = re.compile(".*(inflow|outflow|qin|qout|mean|average|平均).*", re.IGNORECASE)
_FORMAT_SPECIFIER = re.compile(r"\d+[sdn]|[-=_:*+ ]+")  # a USGS RDB column format, or a separator line


@dataclass(frozen=True)
class ColumnHeader:
    name: str = ""
    qualifier: str = ""  # from an upper header row, if needed to distinguish columns
    unit: str = ""
    quantity: Quantity | None = None
    aliases: tuple[str, ...] = ()


def infer_column_role(block: Block, column: int) -> ColumnRole | None:
    if declared := block.declared_roles.get(column):
        return None if declared == "value" else declared
    return classify_header(name) if (name := read_header_text(block, column)) else None


def read_header_text(block: Block, column: int) -> str:
    """Return the lowest header cell that is more than a unit or a format, or ""."""
    texts = list(filter(None, block.get_header_texts(column)))
    names = [text for text in texts if text == texts[0] or split_unit(text)[0]]
    return next((name for name in reversed(names) if not _FORMAT_SPECIFIER.fullmatch(name)), "")


def read_column_headers(block: Block, columns: Sequence[int], titles: Titles) -> dict[int, ColumnHeader]:
    texts = {row: read_header_row(block, row, columns) for row in _select_header_rows(block, columns)}
    texts |= {row: _bracket_units(texts[row]) for row in list(texts)[1:]}
    roles = {row: classify_header(block.get_cell(row, min(block.time_columns.values(), default=0))) for row in texts}
    # A numeric row holds areas or coordinates, and supplies names only if no other row does.
    name_rows = [
        row
        for row, role in roles.items()
        if role in ("station", "date", "year", "month") or not all(map(is_number, texts[row].values()))
    ] or list(texts)
    station_rows = [row for row in name_rows if roles[row] == "station"]
    is_named_by_station = len(columns) > 1 and station_rows != name_rows[-1:]
    headers = {}
    for column in columns:
        names = [name for row in name_rows if (name := split_unit(texts[row][column])[0])]
        station = " ".join(split_unit(texts[row][column])[0] for row in station_rows).strip()
        name = station if station and is_named_by_station else "".join(names[-1:])
        description = titles.decode_label(name)
        full_texts = [texts[row][column] for row in reversed(texts) if texts[row][column]]
        unit = next((unit for text in [*full_texts, description] if (unit := split_unit(text)[1])), "")
        headers[column] = ColumnHeader(
            name=re.split(r" ?[,(]", description)[0] if description else name,
            qualifier=(station if station != name else "") if station else "".join(names[-2:-1]),
            unit=unit,
            quantity=next(filter(None, map(infer_column_quantity, [description, *full_texts])), None),
            aliases=(*full_texts, *names),
        )
    return _reconcile_headers(headers, texts[name_rows[-1]] if name_rows and not block.time_axis else {})


def _bracket_units(texts: dict[int, str]) -> dict[int, str]:
    """Bracket the cells of a row of units, since `m`, `ft` and `mg/L` are units only in brackets."""
    bracketed = {column: f"({text})" for column, text in texts.items() if text and not text.startswith(("(", "["))}
    units = {column: text for column, text in bracketed.items() if not split_unit(text)[0]}
    return texts | units if any(len(text) > len("(AF)") for text in units.values()) else texts


def _reconcile_headers(headers: dict[int, ColumnHeader], last_name_row: dict[int, str]) -> dict[int, ColumnHeader]:
    """Refine each header's name and qualifier by comparison with the other columns."""
    names = [header.name for header in headers.values()]
    has_duplicates = len(set(names)) < len(names)
    has_flow = any(map(has_flow_term, names)) or set(names) <= set("PRET")
    reconciled = {}
    for column, header in headers.items():
        if has_duplicates:
            variable = split_unit(last_name_row.get(column, ""))[0]
            if variable and variable != header.name:  # a station name spans several variables
                header = replace(header, name=variable, qualifier=header.name)
        elif has_flow or len(headers) == 1 or not is_generic(header.name):
            header = replace(header, qualifier="")
        reconciled[column] = header
    return reconciled


def _select_header_rows(block: Block, columns: Sequence[int]) -> list[int]:
    """Return the rows that describe `columns`, excluding format rows and the time axis."""
    if not block.time_axis:
        texts = {row: [normalize_cell(block.get_cell(row, c)) or "-" for c in columns] for row in block.header_rows}
        return [row for row in texts if not all(map(_FORMAT_SPECIFIER.fullmatch, texts[row]))]
    rows = [] if block.time_axis.part == "month_day" else list(block.header_rows[1:])
    # If the axis repeats its labels, the row above it may name each repetition.
    repeat_count, above = len(columns) // len(set(block.axis_labels.values())), block.header_rows.start - 1
    if repeat_count > 1 and above >= block.title_start:
        cells = [cell for column in columns if (cell := block.get_cell(above, column)) != ""]
        if len(cells) == repeat_count and not any(map(is_number, cells)):
            return [above, *rows]
    return rows
