"""The settings with which finished forecasts are displayed, and the season and basin totals that they select."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.normals import MIN_NORMAL_YEARS
from hydrogui.core.runoff.products.basin import suggest_basin_stations, sum_forecasts
from hydrogui.core.runoff.products.conversion import convert_forecast
from hydrogui.core.runoff.products.period_forecast import PeriodForecast, summarize_period
from hydrogui.core.runoff.products.season_scores import SeasonScores, verify_season
from hydrogui.core.runoff.results import Forecast
from hydrogui.core.timeseries import UNITS, Month, compute_conversion_factors

_DEFAULT_RULE = PassRule()


@dataclass(frozen=True)
class Volume:
    value: float
    unit: str  # of a volume or depth; empty for the unit of a record that states none


@dataclass(frozen=True, eq=False)
class SeasonForecast:
    total: PeriodForecast  # a mean if the unit is unknown
    in_display_unit: PeriodForecast  # the mean for a rate, and otherwise `total`
    scores: SeasonScores | None  # None without enough backtested years
    volume: Volume | None
    volume_in_total_unit: float  # NaN without `volume`

    @property
    def is_skillful(self) -> bool:
        return self.scores is not None and self.scores.verdict == "better"

    @property
    def volume_probability(self) -> float:
        """The probability, from 0 to 1, of a total above `volume`; NaN without one."""
        return self.total.compute_probability_above(self.volume_in_total_unit)


@dataclass(frozen=True)
class DisplaySettings:
    """No field affects a model. A basin total's key in the mappings is `BASIN_KEY`."""

    unit: str = ""  # empty for the unit of each station
    areas_km2: dict[str, float] = field(default_factory=dict)  # catchment areas by station
    thresholds: dict[str, float] = field(default_factory=dict)  # by station, in the display unit
    season: tuple[int, int] | None = None  # 0-based first and last calendar month; None for all forecast months
    season_volumes: dict[str, Volume] = field(default_factory=dict)  # thresholds of the season total, by station
    normal_years: tuple[int, int] | None = None  # inclusive; None for the 30 years before the forecast
    basin_stations: tuple[str, ...] | None = None  # the stations that add up; None for `suggest_basin_stations`

    def __post_init__(self) -> None:
        if self.normal_years and self.normal_years[1] - self.normal_years[0] + 1 < MIN_NORMAL_YEARS:
            message = _("The normal period must span at least {minimum} years, not {first}–{last}.")
            first, last = self.normal_years
            raise InputError(message.format(minimum=MIN_NORMAL_YEARS, first=first, last=last))

    def convert_forecast(self, forecast: Forecast) -> Forecast:
        """Apply the unit and the normal period."""
        unit = self.unit if self.unit and forecast.unit in UNITS else forecast.unit
        converted = convert_forecast(forecast, unit, self.areas_km2.get(forecast.station))
        return replace(converted, normal_years=self.normal_years)

    def find_season(self, forecast: Forecast) -> tuple[Month, Month]:
        """Return the first and last month of the next `season` that does not end before the headline month."""
        if not self.season:
            return int(forecast.months[0]), int(forecast.months[-1])
        headline_month = forecast.last_observed_month + forecast.headline_lead
        last = headline_month + (self.season[1] - headline_month) % 12
        return last - (self.season[1] - self.season[0]) % 12, last

    def summarize_season(self, forecast: Forecast, rule: PassRule = _DEFAULT_RULE) -> SeasonForecast:
        """Total and verify the season of `forecast`."""
        converted, months = self.convert_forecast(forecast), self.find_season(forecast)
        total = in_display_unit = summarize_period(converted, *months)
        area = self.areas_km2.get(forecast.station)
        if total.is_mean and total.unit in UNITS:
            total_unit = "mm" if UNITS[total.unit].is_depth else "10⁸ m³"
            if total_unit != "mm" and summarize_period(convert_forecast(converted, total_unit), *months).mean < 1:
                total_unit = "10⁴ m³"
            converted = convert_forecast(converted, total_unit)
            total = summarize_period(converted, *months)
        volume, threshold = None, math.nan
        if stored := self.season_volumes.get(forecast.station):
            with suppress(InputError):  # it was entered for a unit that no longer applies
                factor = compute_conversion_factors(stored.unit, total.unit, months[0], area)
                volume, threshold = stored, stored.value * float(factor)
        return SeasonForecast(total, in_display_unit, verify_season(converted, *months, rule, area), volume, threshold)

    def select_basin_forecasts(self, forecasts: Sequence[Forecast]) -> list[Forecast]:
        """Return the basin's members among one model's `forecasts`, in a common unit."""
        current = {forecast.station: forecast for forecast in forecasts if forecast.has_target_month}
        for name in self.basin_stations or ():
            if name not in current:
                message = _("{station} has no forecast for the target month, so the basin has no total.")
                raise InputError(message.format(station=name))
        names = tuple(current) if self.basin_stations is None else self.basin_stations
        members = self._convert_to_additive_unit([current[name] for name in names])
        if self.basin_stations is None and members:
            names = suggest_basin_stations(members)
        return [forecast for forecast in members if forecast.station in names]

    def compute_basin_forecast(self, members: Sequence[Forecast]) -> Forecast:
        """Add the result of `select_basin_forecasts`. Display the sum with `for_basin`."""
        return sum_forecasts(members, self.areas_km2)

    def for_basin(self) -> DisplaySettings:
        """A sum has no catchment area, so it keeps the unit of `select_basin_forecasts`."""
        return replace(self, unit="")

    def _convert_to_additive_unit(self, forecasts: Sequence[Forecast]) -> list[Forecast]:
        units = [self.unit, *(forecast.unit for forecast in forecasts)]
        if len(set(units[1:])) == 1 and units[1] not in UNITS:
            return [replace(forecast, normal_years=self.normal_years) for forecast in forecasts]
        for forecast in forecasts:
            if forecast.unit not in UNITS:
                message = _("The unit of {station} is unknown, so it cannot be added to the basin total.")
                raise InputError(message.format(station=forecast.station))
            if UNITS[forecast.unit].is_depth and not self.areas_km2.get(forecast.station):
                message = _("{station} is a depth, so the basin total needs its catchment area.")
                raise InputError(message.format(station=forecast.station))
        unit = next((unit for unit in units if unit and not UNITS[unit].is_depth), "m³/s")
        return list(map(replace(self, unit=unit).convert_forecast, forecasts))
