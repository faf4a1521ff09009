"""Join the parts of a series that continues from one file into another.

The joined series has the resolution of its finest parts and the unit of the first of those. Where such parts overlap,
the later one takes precedence. Monthly parts of a daily series supply the months that the days leave without a value.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.stations.source_series import SourceSeries
from hydrogui.core.timeseries import UNITS, StationSeries, compute_conversion_factors, set_monthly_values


def validate_joinable(first: SourceSeries, second: SourceSeries) -> None:
    """Raise `InputError` unless both are the same kind of quantity, in units that can be converted."""
    if first.kind != second.kind:
        raise InputError(_("They are different kinds of quantity."))
    units = first.unit, second.unit
    if all(units) and first.unit != second.unit:
        if not (UNITS.keys() >= set(units) and UNITS[first.unit].is_depth == UNITS[second.unit].is_depth):
            message = _("Their units, {first} and {second}, cannot be converted to each other.")
            raise InputError(message.format(first=first.unit, second=second.unit))
    elif first.is_daily != second.is_daily and not all(units):
        unit = UNITS.get(first.unit or second.unit)
        if first.kind == "precipitation" or (unit and not unit.is_rate):
            message = _("One is daily and the other monthly, so both need a unit that tells totals from means.")
            raise InputError(message)


def join_source_series(parts: Sequence[SourceSeries]) -> SourceSeries:
    """Join the parts of the finest resolution. The result's `cell_index` is not valid; use those of the parts."""
    finest_parts = [part for part in parts if part.is_daily] or parts
    unit = next((part.unit for part in (*finest_parts, *parts) if part.unit), "")
    if len(parts := finest_parts) == 1:
        return parts[0] if parts[0].unit == unit else replace(parts[0], unit=unit)
    start = min(part.start for part in parts)

    def overlay_values(arrays: Sequence[FloatArray]) -> FloatArray:
        joined = np.full(max(part.end for part in parts) + 1 - start, np.nan)
        for part, values in zip(parts, arrays, strict=True):
            target = joined[part.start - start : part.end + 1 - start]
            np.copyto(target, values * _compute_factors(part, unit), where=~np.isnan(values))
        return joined

    alternates = [part.values if part.alternate_values is None else part.alternate_values for part in parts]
    has_alternates = any(part.alternate_values is not None for part in parts)
    return replace(
        parts[0],
        aliases=tuple(dict.fromkeys(alias for part in parts for alias in part.aliases)),
        unit=unit,
        start=start,
        delay_months=max(part.delay_months for part in parts),
        values=overlay_values([part.values for part in parts]),
        alternate_values=overlay_values(alternates) if has_alternates else None,
    )


def fill_missing_months(series: StationSeries, part: SourceSeries) -> StationSeries:
    """Fill the gaps of `series`, which was aggregated from days, with the values of the monthly `part`."""
    values = part.values * _compute_factors(part, series.unit)
    missing_values = {
        month: value
        for month, value in enumerate(values.tolist(), part.start)
        if not np.isnan(value) and np.isnan(series.get_value(month))
    }
    return set_monthly_values(series, missing_values) if missing_values else series


def count_conflicts(parts: Sequence[SourceSeries]) -> int:
    """Count the days or months for which the order of `parts` decides the value, ignoring differences under 0.5 %."""
    joined, reverse = join_source_series(parts), join_source_series(parts[::-1])
    reverse_values = reverse.values * _compute_factors(reverse, joined.unit)
    return int((~np.isclose(joined.values, reverse_values, rtol=0.005, atol=0, equal_nan=True)).sum())


def _compute_factors(part: SourceSeries, unit: str) -> FloatArray | float:
    """Return the factors that convert `part.values` to `unit`; 1 if either unit is unknown."""
    if not (part.unit in UNITS and unit in UNITS and UNITS[part.unit].is_depth == UNITS[unit].is_depth):
        return 1.0
    if part.is_daily:
        return UNITS[part.unit].cubic_meters / UNITS[unit].cubic_meters
    return compute_conversion_factors(part.unit, unit, np.arange(part.start, part.end + 1))
