"""`Segment`: the timestamped values of one column header and row group."""

from dataclasses import dataclass
from typing import Literal

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.tables.stations.source_series import ImportNote
from hydrogui.core.timeseries import QuantityType, SeriesKind, SourcePeriod

# What states a segment's kind. "header" includes row labels and units. With "none", a flow is only assumed.
Evidence = Literal["profile", "header", "title", "none"]


@dataclass(frozen=True)
class SegmentLabel:
    """The identity of a segment, from the most general to the most specific field."""

    sheet: str
    title: str
    qualifier: str  # a value of a station column, or an upper header
    name: str


@dataclass(frozen=True, eq=False)
class Segment:
    label: SegmentLabel
    station: str  # from a key column or the titles, if any
    aliases: tuple[str, ...]
    unit: str
    kind: SeriesKind
    is_from_daily_table: bool
    days: IntArray  # since 1970-01-01; this and the following arrays have one item per value
    seconds: IntArray
    values: FloatArray
    cell_ids: IntArray
    notes: list[ImportNote]
    evidence: Evidence = "header"
    quantity_type: QuantityType | None = None  # None if the kind and the unit imply it
    period: SourcePeriod | None = None  # set if the table states it
    priority: int | None = None  # among segments with one label, the highest with a value is used
    delay_months: int | None = None  # set if the profile or a tag states it; see `StationSeries`
    has_header: bool = True
