"""Tabulates how successive issues changed a season total."""

import math
from collections.abc import Sequence

from hydrogui.core.i18n import _
from hydrogui.core.runoff import DisplaySettings, Forecast, PeriodForecast, compute_anomaly_percent
from hydrogui.core.runoff.issues import ForecastIssue, list_issued_totals, verify_issues
from hydrogui.core.timeseries import StationRecord, append_unit
from hydrogui.presentation.content import Column, Table


def build_season_history_table(
    issues: Sequence[ForecastIssue], forecast: Forecast, season: PeriodForecast, display: DisplaySettings
) -> Table:
    """`forecast` is in the record's unit. Changes skip withdrawn issues."""
    series, statuses = forecast.observations, {"superseded": _("Superseded"), "withdrawn": _("Withdrawn")}
    months = season.last_month - 12, season.last_month
    own = [i for i in issues if i.station == series.name and months[0] <= i.forecast.last_observed_month < months[1]]
    verified = verify_issues(own, StationRecord("", (series,)), display.areas_km2)
    rows, previous_total = [], math.nan
    for item in list_issued_totals(verified, series, season, display.areas_km2.get(series.name)):
        is_withdrawn = item.status == "withdrawn"
        change = math.nan if is_withdrawn else item.total - previous_total
        previous_total = previous_total if is_withdrawn else item.total
        anomaly = compute_anomaly_percent(item.total, season.normal) / 100
        details = item.model_total, *item.interval, statuses.get(item.status, "")
        rows.append((item.issue.issue_date, item.total, change, anomaly, *details))
    columns = [
        Column(_("Issue date"), "text"),
        Column(append_unit(_("Mean") if season.is_mean else _("Total"), season.unit)),
        Column(_("Change"), tooltip=_("From the previous issue.")),
        Column(_("Anomaly"), "percent"),
        Column(_("Model"), tooltip=_("Without the forecaster's adjustments.")),
        Column("P = 90 %"),
        Column("P = 10 %"),
        Column(_("Status"), "text"),
    ]
    note = _("The model's interval is known only for the season that was selected at the time of issue.")
    return Table(_("Successive issues"), columns, rows, note)
