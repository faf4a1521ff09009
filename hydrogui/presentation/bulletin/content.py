"""Fills the fields of a bulletin, and builds its chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff import BASIN_KEY
from hydrogui.core.timeseries import Month, format_month_name
from hydrogui.presentation.bulletin import paragraphs, phrases
from hydrogui.presentation.bulletin.fields import BulletinFields
from hydrogui.presentation.bulletin.sources import (
    BulletinSources,
    StationSummary,
    summarize_forecast,
    summarize_stations,
)
from hydrogui.presentation.bulletin.station_rows import build_station_rows
from hydrogui.presentation.content import Chart
from hydrogui.presentation.formatting import join_sentences
from hydrogui.presentation.runoff.basin import compute_basin_total
from hydrogui.presentation.runoff.forecasts import build_fan_chart

_CHART_HISTORY_MONTHS, _MIN_CHART_LEADS = 6, 3


def build_bulletin(sources: BulletinSources, today: date) -> tuple[BulletinFields, Chart]:
    review_month = max(forecast.last_observed_month for forecast in sources.batch.forecasts)
    if sources.display.season is None:  # the table needs one season, and a late station's forecast ends earlier
        ends = [int(forecast.months[-1]) for forecast in sources.batch.forecasts if forecast.has_target_month]
        season_months = (review_month + 1) % 12, min(ends, default=review_month + 1) % 12
        sources = replace(sources, display=replace(sources.display, season=season_months))
    stations = summarize_stations(sources, review_month)
    featured, basin_note = _select_featured(sources, stations, review_month)
    rows = stations if featured.forecast.station else [*stations, featured]
    settings, timing = sources.settings, featured.forecast.timing
    number = settings.number or next((str(station.issue.number) for station in stations if station.issue), "")
    season = featured.season.total if featured.season else None
    first, last = sources.display.find_season(featured.forecast)
    station_fields, unit, season_unit = build_station_rows(rows, season)
    used_marks = "".join(row.forecast + row.season_total for row in station_fields)
    review = paragraphs.describe_review(sources, featured, stations, review_month)
    fields = BulletinFields(
        title=settings.title or _("Hydrological Forecast"),
        issuer=settings.issuer,
        number=_("No. {number}").format(number=number) if number.isdecimal() else number,
        date=phrases.format_long_date(settings.bulletin_date or today),
        prepared_by=settings.prepared_by,
        reviewed_by=settings.reviewed_by,
        approved_by=settings.approved_by,
        remarks=settings.remarks,
        last_month=phrases.format_long_month(review_month),
        target_month=phrases.format_long_month(timing.target_month),
        season_months=phrases.format_long_period(first, last),
        unit=unit,
        season_unit=season_unit,
        review_text=join_sentences([*review, paragraphs.describe_current_month(featured, review_month)]),
        forecast_text=join_sentences([*paragraphs.describe_month(featured, stations), basin_note]),
        season_text=join_sentences(paragraphs.describe_season(featured)),
        notes=join_sentences(paragraphs.describe_notes(sources, stations, used_marks)),
        stations=station_fields,
    )
    return fields, _build_chart(featured, last, sources.display.thresholds.get(featured.forecast.station))


def _select_featured(
    sources: BulletinSources, stations: Sequence[StationSummary], review_month: Month
) -> tuple[StationSummary, str]:
    """Return the basin total, or else the first current station, and a note on the basin total."""
    first = next((station for station in stations if station.forecast.has_target_month), stations[0])
    if len(stations) == 1 and len(sources.display.basin_stations or ()) < 2:
        return first, ""
    display = sources.display
    basin = compute_basin_total([station.forecast for station in stations], display)
    if basin.forecast is None:
        return first, basin.note if basin.stations or display.basin_stations is None else ""
    if len(basin.stations) > 1:
        members = [station for station in stations if station.forecast.station in basin.stations]
        total = summarize_forecast(basin.forecast, display.for_basin(), sources.rule, review_month)
        adjustments, verdicts = sum((member.adjustments for member in members), ()), {m.verdict for m in members}
        return replace(
            total, adjustments=adjustments, verdict=verdicts.pop() if len(verdicts) == 1 else None
        ), basin.note
    outlet = next(station for station in stations if station.forecast.station in basin.stations)
    if volume := display.season_volumes.get(BASIN_KEY):
        display = replace(display, season_volumes={outlet.forecast.station: volume} | display.season_volumes)
    season = summarize_forecast(outlet.forecast, display, sources.rule, review_month).season
    return replace(outlet, season=season), basin.note


def _build_chart(featured: StationSummary, last_month: Month, threshold: float | None) -> Chart:
    forecast = featured.forecast
    count = max(last_month - forecast.last_observed_month, forecast.headline_lead, _MIN_CHART_LEADS)
    shown = replace(
        forecast, mean=forecast.mean[:count], deciles=forecast.deciles[:count], traces=forecast.traces[:, :count]
    )
    chart = build_fan_chart(shown, threshold, _CHART_HISTORY_MONTHS, "accent")
    first_month = forecast.last_observed_month + 1 - _CHART_HISTORY_MONTHS
    # Office would draw the first trace, the band of past years, as two more lines.
    traces = [replace(trace, x=np.asarray(trace.x) - first_month) for trace in chart.traces[1:]]
    months = [format_month_name(month) for month in range(first_month, int(shown.months[-1]) + 1)]
    return replace(chart, traces=traces, x_kind="category", categories=months)
