"""Describes the basin total: the sum of the chosen stations' forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import DisplaySettings, Forecast, SeasonForecast, summarize_headline_month
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.presentation.content import Chart, Table, build_text_columns
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.runoff.forecasts import build_fan_chart, build_period_table, format_period_months
from hydrogui.presentation.runoff.seasons import describe_season, describe_season_skill


@dataclass(frozen=True, eq=False)
class BasinTotal:
    stations: tuple[str, ...]  # those that were added
    forecast: Forecast | None  # to be displayed with `DisplaySettings.for_basin`; None if `note` says why
    note: str


def compute_basin_total(forecasts: Sequence[Forecast], display: DisplaySettings) -> BasinTotal:
    """Add the basin's stations among the `forecasts` of the first model."""
    forecasts = [forecast for forecast in forecasts if forecast.model == forecasts[0].model]
    try:
        members = display.select_basin_forecasts(forecasts)
        if not members:
            return BasinTotal((), None, _("No station is selected for the basin total."))
        total = display.compute_basin_forecast(members)
    except InputError as error:
        return BasinTotal(display.basin_stations or (), None, str(error))
    stations = tuple(member.station for member in members)
    if len(stations) == 1:
        note = _("The basin total is the runoff at {station}.").format(station=stations[0])
    else:
        note = _("The basin total is the sum of {stations}.").format(stations=format_list(stations))
    if display.basin_stations is None and len(stations) < len(forecasts):
        note += " " + _("The other stations are not added, because they may lie upstream.")
    return BasinTotal(stations, total, note)


@dataclass(frozen=True, eq=False)
class BasinView:
    stations: tuple[str, ...]
    summary: str
    chart: Chart | None = None
    table: Table | None = None
    season: SeasonForecast | None = None


def build_basin_view(forecasts: Sequence[Forecast], display: DisplaySettings, rule: PassRule) -> BasinView:
    """Describe the basin total's headline month and season."""
    basin = compute_basin_total(forecasts, display)
    if basin.forecast is None:
        return BasinView(basin.stations, basin.note)
    lines, periods, season = [basin.note], [summarize_headline_month(basin.forecast)], None
    try:
        season = display.for_basin().summarize_season(basin.forecast, rule)
        lines += [describe_season(season), describe_season_skill(season.scores)]
        periods.append(season.total)
    except InputError as error:
        lines.append(str(error))
    rows = [((format_period_months(period), period.unit), period) for period in periods]
    table = build_period_table(_("Basin total"), build_text_columns(_("Period"), _("Unit")), rows)
    table = table.select_columns(range(len(table.columns) - 3))  # the class probabilities would not fit
    return BasinView(basin.stations, "\n".join(lines), build_fan_chart(basin.forecast), table, season)
