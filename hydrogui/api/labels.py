"""Column labels of station DataFrames, which alone determine how a column is interpreted.

A label is a header as in a station file, such as `Mill (m3/s)`, optionally followed by tags in square brackets that
override the inferred kind or aggregation, such as `Heathrow [precipitation]` or `Mill [sum]`. The header of a series
that is known a month late ends in `[delay 1]`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from hydrogui.core.progress import NULL_PROGRESS
from hydrogui.core.tables import Aggregation, Cell, ReadOptions, Sheet, format_column_letters
from hydrogui.core.tables.parsing import format_delay_tag, split_unit
from hydrogui.core.tables.profiles import NO_PROFILE
from hydrogui.core.tables.stations import format_cell_id, parse_station_data, resolve_aggregation
from hydrogui.core.timeseries import QuantityType, SeriesKind

type _Quantity = tuple[str, SeriesKind, QuantityType | None, int]  # with its unit first and its delay last

_KINDS, _AGGREGATIONS = get_args(SeriesKind), get_args(Aggregation)
_TAG = "|".join(_KINDS + _AGGREGATIONS)
_TAGS_PATTERN = re.compile(rf"(.+?) *\[((?:{_TAG})(?:, *(?:{_TAG}))?)\]")
_YEAR_PATTERN = re.compile(r"(?<![\d.])(?!1000)[12]\d{3}(?!\d)")  # 1000 is part of units
_PROBE_VALUE = 0.5
_PROBE_MONTHS = [f"2000-{month:02d}" for month in range(1, 13)]


@dataclass(frozen=True)
class ColumnLabel:
    name: str
    unit: str
    kind: SeriesKind
    aggregation: Aggregation | None = None  # None is the default for the unit
    quantity_type: QuantityType | None = None
    delay_months: int = 0


def parse_labels(labels: Sequence[str]) -> list[ColumnLabel]:
    """Interpret the labels of one DataFrame together, as the reader interprets the header row of a file."""
    headers, tag_lists = zip(*map(_split_tags, labels), strict=True)
    return [
        ColumnLabel(
            name=parse_name(header),
            unit=unit,
            kind=next((tag for tag in tags if tag in _KINDS), kind),
            aggregation=next((tag for tag in tags if tag in _AGGREGATIONS), None),
            quantity_type=None if set(tags) & set(_KINDS) - {kind} else quantity_type,
            delay_months=delay_months,
        )
        for header, tags, (unit, kind, quantity_type, delay_months) in zip(
            headers, tag_lists, _infer_quantities(headers), strict=True
        )
    ]


def format_labels(labels: Sequence[ColumnLabel]) -> list[str]:
    """Return each name, extended only where `parse_labels` would otherwise change a result."""
    # The snowmelt predictor needs to know Fahrenheit from Celsius. No other unit affects a model.
    headers = [f"{label.name} (°F)" if label.unit == "°F" else label.name for label in labels]
    texts = []
    for header, label, (unit, kind, _type, delay_months) in zip(
        headers, labels, _infer_quantities(headers), strict=True
    ):
        tags: list[str] = [label.kind] if label.kind != kind else []
        if label.aggregation and label.aggregation != resolve_aggregation(unit, label.kind, None, None):
            tags.append(label.aggregation)
        text = header + format_delay_tag(label.delay_months) if label.delay_months or delay_months else header
        texts.append(f"{text} [{', '.join(tags)}]" if tags else text)
    return texts


def parse_name(label: str) -> str:
    """Return `label` without its tags and unit."""
    header = _split_tags(label)[0]
    return split_unit(header)[0] or header


def _split_tags(label: str) -> tuple[str, list[Any]]:
    match = _TAGS_PATTERN.fullmatch(label)
    return (match[1], re.split(", *", match[2])) if match else (label, [])


def _infer_quantities(headers: Sequence[str]) -> list[_Quantity]:
    """Run the file reader on a probe table with these headers, in which every value is `_PROBE_VALUE`."""
    # Station numbers such as 2001 and 2002 would turn the probe into a table with years across.
    headers = [_YEAR_PATTERN.sub(r"x\g<0>x", text) for text in headers]
    columns: list[list[Cell]] = [[header, *[_PROBE_VALUE] * len(_PROBE_MONTHS)] for header in headers]
    letters = tuple(format_column_letters(index + 1) for index in range(len(headers)))
    options = ReadOptions(header_row=1, date_columns=("A",), value_columns=letters, profile=NO_PROFILE)
    data = parse_station_data([Sheet("", [["date", *_PROBE_MONTHS], *columns])], "", options, NULL_PROGRESS)
    inferred = {}
    for source in data.source_series:
        scale = source.values[0] / _PROBE_VALUE  # a frame's values are not rescaled, so 0.1 mm stays its unit
        unit = source.unit if scale == 1 else f"{scale:g} {source.unit}"
        inferred[format_cell_id(source.cell_index[0], ())] = (
            unit,
            source.kind,
            source.quantity_type,
            source.delay_months,
        )
    return [inferred.get(f"{letter}2", ("", "other", None, 0)) for letter in letters]
