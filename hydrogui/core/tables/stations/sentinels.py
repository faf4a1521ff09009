"""Mask sentinel values that depend on the series: 999 may be a flood, and -1 a real net inflow."""

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError, prefix_error_location
from hydrogui.core.tables.parsing import mask_sentinels
from hydrogui.core.tables.stations.context import ReadContext
from hydrogui.core.tables.stations.source_series import ImportNote
from hydrogui.core.timeseries import SeriesKind, convert_days_to_months

AMBIGUOUS_SENTINELS = (99, 99.9, 99.99, 999, 999.9, 999.99, 8888, 9999, 9999.9, 9999.99, 99999, 999999)
DEFAULT_SENTINEL = -999  # always masked, so passing it as `missing` only declares the ambiguous values real

_SMALL_NEGATIVE_SENTINELS = (-1, -9, -9.9, -9.99)


def mask_known_sentinels(values: FloatArray, kind: SeriesKind, missing: tuple[float, ...]) -> FloatArray:
    """Replace standard sentinels, those in `missing` and negative sentinels of nonnegative kinds with NaN."""
    values = mask_sentinels(values)
    if kind in ("flow", "precipitation", "snow") and len(negatives := values[values < 0]):
        # Inflows computed from a water balance can be negative, but not repeatedly by the same amount.
        is_constant = len(negatives) > 2 and negatives.min() == negatives.max() <= -1
        if is_constant or np.isin(negatives, _SMALL_NEGATIVE_SENTINELS).all():
            missing = (*missing, negatives[0])
    return np.where(np.isin(values, missing), np.nan, values) if missing else values


def mask_ambiguous_sentinels(
    name: str, days: IntArray, values: FloatArray, cell_ids: IntArray, context: ReadContext
) -> FloatArray:
    """Mask implausible `AMBIGUOUS_SENTINELS` if the `missing` option names one; raise if that option is empty."""
    maximum, missing = float(np.fmax.reduce(values)), context.options.missing
    for sentinel in AMBIGUOUS_SENTINELS:
        if not sentinel <= maximum or not (mask := values == sentinel).any() or _is_plausible(sentinel, days, values):
            continue
        cell_id = int(cell_ids[mask][0])
        if not missing:
            message = _("{value:g} is an outlier in {series}. Is it a missing-value code?")
            choices = {f"{sentinel:g}": _("it is a missing-value code"), str(DEFAULT_SENTINEL): _("it is a real value")}
            error = AmbiguousInputError(message.format(value=sentinel, series=name), "missing", choices)
            raise prefix_error_location(error, context.format_cell_id(cell_id))
        if set(missing) & set(AMBIGUOUS_SENTINELS):
            context.notes.append(ImportNote("code", cell_id, name, f"{sentinel:g}", int(mask.sum())))
            values = np.where(mask, np.nan, values)
    return values


def _is_plausible(sentinel: float, days: IntArray, values: FloatArray) -> bool:
    """Whether `sentinel` is near the range of the record and of its season, and not unusually frequent."""
    is_sentinel, is_real = values == sentinel, ~np.isnan(values) & ~np.isin(values, AMBIGUOUS_SENTINELS)
    real_values = values[is_real]
    if len(real_values) < 6:
        return True
    if sentinel < 999:  # often a real value, so require a wide margin
        return bool(sentinel < 3 * real_values.max())
    if not real_values.min() / 2 < sentinel < 1.5 * real_values.max():
        return False
    months = convert_days_to_months(days) % 12
    for month in np.unique(months[is_sentinel]):
        season = values[is_real & (months == month)]
        if len(season) > 5 and not season.min() / 3 < sentinel < 3 * season.max():
            return False
    counts = np.unique(real_values[(real_values > sentinel / 2) & (real_values < 2 * sentinel)], return_counts=True)[1]
    return bool(is_sentinel.sum() <= 3 * counts.max(initial=1))
