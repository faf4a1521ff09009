"""Ask about values that are physically impossible or too large to be floods, as after a change of unit."""

from dataclasses import replace

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError, prefix_error_location
from hydrogui.core.tables.parsing import format_epoch_day
from hydrogui.core.tables.stations.context import ReadContext
from hydrogui.core.tables.stations.sentinels import AMBIGUOUS_SENTINELS
from hydrogui.core.tables.stations.source_series import ImportNote, SourceSeries
from hydrogui.core.timeseries import UNITS, detect_implausible_values, format_month

# Slightly beyond the world records.
_TEMPERATURE_RANGES = {"°C": (-95, 90), "°F": (-140, 195)}  # which allows for ground surface temperatures
_MAX_DAILY_PRECIPITATION_MM, _MAX_MONTHLY_PRECIPITATION_MM = 2000, 10_000


def _find_physical_range(series: SourceSeries) -> tuple[float, float]:
    unit = UNITS.get(series.unit)
    if series.kind == "precipitation" and unit and unit.is_depth:
        maximum_mm = _MAX_DAILY_PRECIPITATION_MM if series.is_daily or unit.is_rate else _MAX_MONTHLY_PRECIPITATION_MM
        return -np.inf, maximum_mm * UNITS["mm"].cubic_meters / unit.cubic_meters
    return _TEMPERATURE_RANGES.get(series.unit, (-np.inf, np.inf))


def resolve_outliers(series: SourceSeries, context: ReadContext) -> SourceSeries:
    """Keep or mask implausible values as the `outliers` option says; raise if it is not set."""
    values = series.values
    if context.options.missing:  # the user has already declared any remaining sentinels real
        values = np.where(np.isin(values, AMBIGUOUS_SENTINELS), np.nan, values)
    low, high = _find_physical_range(series)
    mask = is_impossible = (values < low) | (values > high)
    if series.kind in ("flow", "precipitation", "snow"):
        mask = mask | detect_implausible_values(values, series.start, series.is_daily)
    if not mask.any():
        return series
    index, policy = int(mask.argmax()), context.options.outliers
    value, cell_id = f"{series.values[index]:.10g}", series.cell_index[index]
    if not policy:
        template = _(
            "{series} is {value} in {date}, but otherwise at most {maximum:g} (such values: {count}). "
            "Check the decimal mark and the unit. Is it a real value?"
        )
        if is_impossible[index]:
            template = _(
                "{series} is {value} {unit} in {date}, beyond any value ever measured (such values: {count}). "
                "Check the decimal mark and the unit. Is it a real value?"
            )
        message = template.format(
            unit=series.unit,
            series=series.name,
            value=value,
            date=(format_epoch_day if series.is_daily else format_month)(series.start + index),
            maximum=np.fmax.reduce(values[~mask], initial=-np.inf),
            count=mask.sum(),
        )
        choices = {"skip": _("leave such cells as gaps"), "keep": _("it is a real value")}
        raise prefix_error_location(AmbiguousInputError(message, "outliers", choices), context.format_cell_id(cell_id))
    note = ImportNote("kept_outlier" if policy == "keep" else "skipped_outlier", cell_id, series.name, value)
    context.notes.append(replace(note, count=int(mask.sum())))
    if policy == "keep":
        return series
    alternate_values = None if series.alternate_values is None else np.where(mask, np.nan, series.alternate_values)
    return replace(series, values=np.where(mask, np.nan, series.values), alternate_values=alternate_values)
