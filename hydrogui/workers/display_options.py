"""Conversion of the options that select what a forecast reports, which the command and the Python API share."""

import math
import re
from collections.abc import Sequence
from numbers import Real

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import COMMON_UNITS, UNITS, StationRecord, StationSeries, compute_conversion_factors
from hydrogui.workers.options import Options
lazy from hydrogui.core.runoff import BASIN_KEY, MIN_NORMAL_YEARS, DisplaySettings, Volume, compute_normals
lazy from hydrogui.core.tables.parsing import find_units
lazy from hydrogui.core.tables.stations import find_series


def build_display_settings(record: StationRecord, stations: Sequence[str], options: Options) -> DisplaySettings:
    """Build the season, thresholds, unit, normal period and basin total that a forecast of `stations` reports."""
    season, threshold, area, unit = (options[name] for name in ("season", "threshold", "area", "unit"))
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError(_("--threshold must be a finite number, not {value}.").format(value=threshold))
    if area is not None and not (isinstance(area, Real) and 0 < float(area) < math.inf):
        raise InputError(_("--area must be a number of km² above 0, not {value}.").format(value=area))
    if area is not None and len(stations) > 1:
        message = _("--area applies to one catchment, but {count} stations are selected. Select one with --station.")
        raise InputError(message.format(count=len(stations)))
    area_km2 = None if area is None else float(area)
    selected = [record[name] for name in stations]
    unit = _parse_unit(unit, selected, record.source, area_km2) if unit else ""
    volume, normal, basin = (options.get(name) for name in ("volume", "normal", "basin"))
    return DisplaySettings(
        season=_parse_season(season) if season else None,
        thresholds={} if threshold is None else dict.fromkeys(stations, float(threshold)),
        areas_km2={} if area_km2 is None else {stations[0]: area_km2},
        unit=unit,
        season_volumes={} if volume is None else _parse_volumes(str(volume), selected, unit, area_km2),
        normal_years=_parse_normal_years(normal, selected) if normal else None,
        basin_stations=_parse_basin(basin, record, stations) if basin else None,
    )


def _parse_season(text: str) -> tuple[int, int]:
    """Return the zero-based first and last calendar months."""
    if not (match := re.fullmatch(r"(1[0-2]|0?[1-9])[-–~](1[0-2]|0?[1-9])", text)):
        message = _("--season takes its first and last months, such as 6-9 or 10-3, not {text}.")
        raise InputError(message.format(text=text))
    return int(match[1]) - 1, int(match[2]) - 1


def _parse_unit(text: str, stations: Sequence[StationSeries], source: str, area_km2: float | None) -> str:
    """Return the canonical spelling of a unit to which every station can be converted."""
    unit = next(iter(find_units(f"({text})")), "")
    if unit not in UNITS:
        raise InputError(_("--unit takes one of {units}, not {text}.").format(units=", ".join(COMMON_UNITS), text=text))
    for station in stations:
        if station.unit not in UNITS:
            message = _(
                "{file}: The unit of {station} is unknown or cannot be converted. "
                "Put it in the column header, such as “{station} (m3/s)”."
            )
            raise InputError(message.format(file=source, station=station.name))
        compute_conversion_factors(station.unit, unit, [], area_km2)  # raises for a depth without an area
    return unit


def _parse_volumes(
    text: str, stations: Sequence[StationSeries], display_unit: str, area_km2: float | None
) -> dict[str, Volume]:
    """Parse a number and an optional unit. The default is the unit shown, or for a rate 10⁸ m³ or mm."""
    match = re.fullmatch(r"(\d{1,18}\.?\d*(?:[eE][-+]?\d\d?)?|\.\d+)\s*[×*]?\s*(.*)", text.strip())
    unit = next(iter(find_units(f"({match[2]})")), "") if match and match[2] else ""
    if not match or (match[2] and (unit not in UNITS or UNITS[unit].is_rate)):
        message = _(
            '--volume takes a number that is not negative and may have a unit, such as "25 10^8 m3", not {text}.'
        )
        raise InputError(message.format(text=text))
    volumes = {}
    for station in stations:
        shown = display_unit or station.unit
        if shown in UNITS and UNITS[shown].is_rate:
            shown = "mm" if UNITS[shown].is_depth else "10⁸ m³"
        compute_conversion_factors(unit or shown, shown, [], area_km2)  # raises if the total cannot be converted
        volumes[station.name] = Volume(float(match[1]), unit or shown)
    if len(set(volumes.values())) == 1:
        volumes[BASIN_KEY] = volumes[stations[0].name]
    return volumes


def _parse_normal_years(text: str, stations: Sequence[StationSeries]) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{4}) ?[-–—~] ?(\d{4})", text)) or match[1] > match[2]:
        raise InputError(_("--normal takes its first and last years, such as 1991-2020, not {text}.").format(text=text))
    years = int(match[1]), int(match[2])
    if not any(compute_normals(station, years).year_counts.any() for station in stations):
        message = _("--normal {text}: no station has at least {minimum} years of values in that period.")
        raise InputError(message.format(text=text, minimum=MIN_NORMAL_YEARS))
    return years


def _parse_basin(names: Sequence[str], record: StationRecord, stations: Sequence[str]) -> tuple[str, ...]:
    members = tuple(dict.fromkeys(series.name for name in names for series in find_series(record, name)))
    if missing := [name for name in members if name not in stations]:
        raise InputError(_("--basin names {station}, which is not being forecast.").format(station=missing[0]))
    return members
