"""Convert a source series to a monthly series, choosing the aggregation and unit."""

from hydrogui.core.tables.options import Aggregation
from hydrogui.core.tables.parsing import average_daily_unit, is_depth, is_rate, is_volume, sum_daily_unit
from hydrogui.core.tables.stations.source_series import SourceSeries
from hydrogui.core.timeseries import (
    QuantityType,
    SeriesKind,
    StationSeries,
    aggregate_to_monthly,
    trim_to_observed_months,
)


def resolve_quantity_type(unit: str, kind: SeriesKind, stated: QuantityType | None) -> QuantityType | None:
    """Return the type that the unit, the file or the kind implies, in that order; None if all leave it open."""
    if is_rate(unit):
        return "rate"
    if kind == "temperature":
        return "state"
    if stated:
        return "total" if stated == "running_total" else stated
    if kind == "precipitation" or (kind == "flow" and unit):
        return "total"
    return "state" if kind == "snow" or is_volume(unit) else None


def is_additive(unit: str, kind: SeriesKind, stated: QuantityType | None, aggregate: Aggregation | None) -> bool:
    """Whether values are amounts that sum to a daily total, as opposed to rates or states."""
    quantity_type = resolve_quantity_type(unit, kind, stated)
    return quantity_type == "total" if quantity_type else aggregate == "sum"


def resolve_aggregation(
    unit: str, kind: SeriesKind, stated: QuantityType | None, aggregate: Aggregation | None
) -> Aggregation:
    """Return how days become months. A state is never summed, and by default only totals of volume are."""
    quantity_type = resolve_quantity_type(unit, kind, stated)
    if quantity_type == "state":
        return "mean"
    return aggregate or ("sum" if quantity_type == "total" and is_volume(unit) else "mean")


def build_monthly_series(source: SourceSeries, aggregate: Aggregation | None) -> StationSeries:
    start, values, unit, daily = source.start, source.values, source.unit, source.daily
    if daily:
        is_summed = resolve_aggregation(unit, source.kind, source.quantity_type, aggregate) == "sum"
        start, values, daily = aggregate_to_monthly(daily, is_summed)
        if is_summed:
            unit = sum_daily_unit(unit)
        elif (is_volume(unit) or is_depth(unit)) and is_additive(unit, source.kind, source.quantity_type, None):
            unit = average_daily_unit(unit)
    series = StationSeries(source.name, start, values, unit, source.kind, daily, source.aliases, source.delay_months)
    return trim_to_observed_months(series)
