"""Units of runoff, and conversion among them with true month lengths."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries.durations import SECONDS_PER_DAY
from hydrogui.core.timeseries.months import count_days

_CUBIC_FOOT = 0.3048**3


@dataclass(frozen=True)
class Unit:
    cubic_meters: float  # the volume of one unit: per day for a rate, and over 1 km² for a depth
    is_rate: bool = False  # a month's value is then a mean, not a total
    is_depth: bool = False


_VOLUMES = {"m³": 1, "ft³": _CUBIC_FOOT, "acre-ft": 43_560 * _CUBIC_FOOT, "ML": 1000, "L": 0.001}  # in m³
_DEPTHS = {"mm": 1000, "cm": 10_000, "in": 25_400}  # in m³ over 1 km²
_PERIODS_PER_DAY = {"s": SECONDS_PER_DAY, "h": 24, "d": 1, "yr": 1 / 365.25}
_MULTIPLIERS = {"": 1} | {f"10{digit} ": 10**power for power, digit in enumerate("³⁴⁵⁶⁷⁸⁹", 3)}


def _build_units() -> dict[str, Unit]:
    """Combine every amount with every period: `10⁴ m³`, the rate `10⁴ m³/s`, and a day of that rate, `10⁴ m³/s·d`."""
    amounts = {
        prefix + name: Unit(multiplier * size)
        for name, size in _VOLUMES.items()
        for prefix, multiplier in _MULTIPLIERS.items()
    } | {name: Unit(size, is_depth=True) for name, size in _DEPTHS.items()}
    units = dict(amounts)
    for name, amount in amounts.items():
        for period, count in _PERIODS_PER_DAY.items():
            daily_amount = replace(amount, cubic_meters=amount.cubic_meters * count)
            units[f"{name}/{period}"] = replace(daily_amount, is_rate=True)
            if period != "d":
                units[f"{name}/{period}·d"] = daily_amount
    return units


UNITS = _build_units()  # every convertible unit
COMMON_UNITS = (  # those that menus and messages list
    *("m³/s", "ft³/s", "L/s", "ML/d", "10⁴ m³/d", "mm/d", "in/d"),
    *("m³", "ML", "10⁴ m³", "10⁶ m³", "10⁸ m³", "10⁹ m³", "acre-ft", "10³ acre-ft", "ft³/s·d", "mm", "in"),
)


def compute_conversion_factors(
    source: str, target: str, months: ArrayLike, area_km2: float | None = None
) -> FloatArray:
    """Return the factors, shaped like `months`, that convert monthly values from unit `source` to unit `target`."""
    days = count_days(months).astype(float)
    if source == target:
        return np.ones_like(days)
    if source not in UNITS or target not in UNITS:
        raise InputError(_("Set the record's unit before converting it to another."))
    if UNITS[source].is_depth != UNITS[target].is_depth and not area_km2:
        raise InputError(_("Converting between a depth and a volume needs the catchment area."))

    def compute_volume(unit: Unit) -> FloatArray:
        area = (area_km2 or 1.0) if unit.is_depth else 1.0
        return unit.cubic_meters * area * (days if unit.is_rate else np.ones_like(days))

    return compute_volume(UNITS[source]) / compute_volume(UNITS[target])


def append_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label
