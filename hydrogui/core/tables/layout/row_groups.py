"""Group a table's rows by its key columns (station and parameter)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import factorize_cells, format_cell, format_cell_address, normalize_cell
from hydrogui.core.tables.errors import prefix_error_location
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.column_headers import infer_column_role
from hydrogui.core.tables.layout.timeline import Timeline, fill_down
from hydrogui.core.tables.layout.titles import Titles
from hydrogui.core.tables.parsing import (
    ColumnRole,
    Quantity,
    classify_header,
    infer_column_quantity,
    is_number,
    is_placeholder,
    is_summary,
    normalize_words,
    parse_period_label,
    parse_variant,
    split_unit,
)
from hydrogui.core.timeseries import SECONDS_PER_DAY, SourcePeriod

_HASH_MULTIPLIER = 1_000_003


@dataclass(frozen=True)
class ParameterLabel:
    column: int
    text: str  # as in the cell
    name: str  # decoded by the titles, without a unit
    varies: bool  # whether the column has other labels
    period: SourcePeriod | None  # set if the column distinguishes daily from monthly rows


@dataclass(frozen=True, eq=False)
class RowGroup:
    rows: IntArray  # offsets from the block's first data row
    station: str
    parameters: tuple[ParameterLabel, ...]
    aliases: tuple[str, ...]  # the station's names and numbers
    unit: str
    quantity: Quantity | None
    key_columns: tuple[int, ...]


class _KeyColumn:
    """A factorized label column: `codes` holds an index into `labels` for each item of `rows`."""

    def __init__(self, block: Block, column: int, rows: IntArray, is_filled: bool = True) -> None:
        self.column, self.role = column, infer_column_role(block, column)
        self.header = "".join(block.get_header_texts(column)[-1:])
        uniques, codes = factorize_cells(block.get_column(column))
        # Labels that differ only in case, spacing or a final period share a code.
        canonical: dict[str, int] = {}
        codes = np.array(
            [canonical.setdefault(normalize_cell(c).casefold().rstrip(".。"), i) for i, c in enumerate(uniques)]
        )[codes]
        self.labels = list(map(format_cell, uniques))
        self.codes = (fill_down(codes, codes == canonical.get("", -1)) if is_filled else codes)[rows]
        self.is_statistic = len(self.labels) < 50 and not any(parse_variant(label).stem for label in self.labels)
        self.is_period = len(self.labels) < 5 and all(map(parse_period_label, filter(None, self.labels)))
        self.is_declared = column in block.declared_roles
        self.cardinality = int(np.count_nonzero(np.bincount(self.codes)))

    @property
    def is_contiguous(self) -> bool:
        return np.count_nonzero(np.diff(self.codes)) == self.cardinality - 1


def group_rows(block: Block, timeline: Timeline, value_columns: Sequence[int], titles: Titles) -> list[RowGroup]:
    """Return one group per station and parameter, in order of first appearance."""
    rows = np.flatnonzero(timeline.has_date)
    if block.time_axis and not block.time_columns:
        sample = map(block.get_column, value_columns[:: max(len(value_columns) // 24, 1)])
        rows = np.flatnonzero([any(map(is_number, cells)) for cells in zip(*sample, strict=True)])
    if not len(rows):
        return []
    roles = {c: infer_column_role(block, c) for c in block.non_time_columns if c not in value_columns}
    times = timeline.days[rows].max(axis=1) * (SECONDS_PER_DAY + 1) + timeline.seconds[rows]
    keys = _select_keys(block, rows, times, roles, min(value_columns))
    is_shared = not any(key.role == "parameter" and key.cardinality > 1 for key in keys)  # a blank repeats the unit
    unit_key = next(
        (_KeyColumn(block, column, rows, is_shared) for column, role in roles.items() if role == "unit"), None
    )
    codes = _combine_codes(keys, len(rows))
    order = np.argsort(codes, kind="stable")
    groups = []
    for indices in sorted(np.split(order, np.flatnonzero(np.diff(codes[order])) + 1), key=lambda indices: indices[0]):
        unit = _read_group_unit(block, rows[indices], unit_key, indices) if unit_key else ""
        group = _build_group(rows[indices], {key: key.labels[key.codes[indices[0]]] for key in keys}, unit, titles)
        if not any(map(_is_date_of_peak, group.parameters)):
            groups.append(group)
    stations = [group for group in groups if not _is_summary_group(group, block)]
    return stations if len(stations) > 1 else groups


def _is_date_of_peak(label: ParameterLabel) -> bool:
    return label.varies and not label.period and label.name.lower() in ("日期", "date", "day")


def _select_keys(
    block: Block, rows: IntArray, times: IntArray, roles: dict[int, ColumnRole | None], first_value_column: int
) -> list[_KeyColumn]:
    """Select the columns with a station or parameter header, then any others that resolve duplicate `times`."""
    keys = [_KeyColumn(block, column, rows) for column, role in roles.items() if role in ("station", "parameter")]
    # An "ID" that changes in every row is a row number.
    keys = [key for key in keys if block.time_axis or key.is_declared or key.cardinality <= max(len(rows) // 2, 1)]
    if not _count_duplicates(times, []):
        return [
            key
            for key in keys
            if key.cardinality == 1 or key.is_declared or (key.role == "station" and key.is_contiguous)
        ]
    duplicate_count = _count_duplicates(times, keys)
    for column in (column for column, role in roles.items() if role in (None, "date") and not block.time_axis):
        if duplicate_count and _has_period_labels(
            block, column
        ):  # monthly rows repeat too few dates for the loop below
            keys.append(_KeyColumn(block, column, rows))
            duplicate_count = _count_duplicates(times, keys)
    for column, role in roles.items():
        if duplicate_count <= len(rows) // 5 or (block.time_axis and column >= first_value_column):
            break
        if role not in (None, "metadata") or column in block.declared_roles:
            continue
        key = _KeyColumn(block, column, rows)
        is_identifier = role is None or re.search(r"\bid$|^code$|编号", normalize_words(key.header))
        if is_identifier and (block.time_axis or key.cardinality <= len(rows) // 2):
            remaining_count = _count_duplicates(times, [*keys, key])
            if remaining_count < duplicate_count:
                keys, duplicate_count = [*keys, key], remaining_count
    return keys


def _has_period_labels(block: Block, column: int) -> bool:
    cells = block.get_column(column)
    if not parse_period_label(format_cell(cells[0])):
        return False
    labels = list(filter(None, map(format_cell, factorize_cells(cells)[0])))
    return len(labels) > 1 and all(map(parse_period_label, labels))


def _is_summary_group(group: RowGroup, block: Block) -> bool:
    is_mean = bool(block.time_axis) and is_summary(group.station) and is_placeholder(group.station)
    return is_mean or classify_header(group.station) == "total"


def _combine_codes(keys: Sequence[_KeyColumn], row_count: int) -> IntArray:
    codes = np.zeros(row_count, np.int64)
    for key in keys:
        codes = codes * len(key.labels) + key.codes
    return codes


def _count_duplicates(times: IntArray, keys: Sequence[_KeyColumn]) -> int:
    """Count the rows whose time and key labels equal those of an earlier row."""
    if (np.diff(times) > 0).all():
        return 0
    return int(np.count_nonzero(np.diff(np.sort(times * _HASH_MULTIPLIER + _combine_codes(keys, len(times)))) == 0))


def _build_group(rows: IntArray, labels: dict[_KeyColumn, str], unit: str, titles: Titles) -> RowGroup:
    stations, parameters, aliases, quantities = [], [], [], []
    for key, label in labels.items():
        is_variable = key.role is None and (infer_column_quantity(label) or key.is_statistic)
        is_parameter = key.role == "parameter" or is_variable or (key.is_period and key.role != "station")
        name, label_unit = split_unit((is_parameter and titles.decode_label(label, key.header)) or label)
        unit = unit or label_unit
        if is_parameter:
            period = parse_period_label(label) if key.is_period and key.cardinality > 1 else None
            parameters.append(ParameterLabel(key.column, label, name, key.cardinality > 1, period))
            quantities.append(infer_column_quantity(name))
        elif label:
            aliases.append(name)
            if key.role is None and name.isdecimal() and len(name) < 3:
                name = f"{key.header} {name}".strip()  # a bare 2 would not identify a grade or scenario
            if key.cardinality > 1:
                stations.append(name)
    station, quantity = " ".join(stations or aliases[:1]), next(filter(None, quantities), None)
    return RowGroup(
        rows, station, tuple(parameters), tuple(aliases), unit, quantity, tuple(key.column for key in labels)
    )


def _read_group_unit(block: Block, rows: IntArray, key: _KeyColumn, indices: IntArray) -> str:
    """Return the unit in `rows`, whose codes are `key.codes[indices]`. Raise `InputError` if it varies."""
    codes, first_indices = np.unique(key.codes[indices], return_index=True)
    units = {split_unit(f"({key.labels[code]})")[1]: index for code, index in zip(codes, first_indices, strict=True)}
    units.pop("", None)
    if len(units) > 1:
        message = _("The unit changes within one series: {units}. Convert its values to one unit first.")
        address = format_cell_address(block.rows[rows[max(units.values())]], key.column, block.sheet.name)
        raise prefix_error_location(InputError(message.format(units=", ".join(units))), address)
    return next(iter(units), "")
