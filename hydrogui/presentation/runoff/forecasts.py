"""Builds the charts, tables and summary messages of a forecast."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff import (
    MIN_NORMAL_YEARS,
    DisplaySettings,
    Forecast,
    PeriodForecast,
    compute_normals,
    select_normal_period,
    summarize_headline_month,
    summarize_months,
)
from hydrogui.core.timeseries import append_unit
from hydrogui.presentation.content import Chart, Column, Guide, Table, Trace
from hydrogui.presentation.formatting import format_list, format_number
from hydrogui.presentation.runoff.labels import STANDARD, format_anomaly_class, format_flow_label, format_month_range

EXCEEDANCE_PERCENTS = (5, 10, 25, 50, 75, 90, 95)
_HISTORY_MONTHS = 18  # observed months in the fan chart

type KeyedPeriod = tuple[Sequence[object], PeriodForecast]  # the key cells of a table row, and its forecast


def format_quantity(value: float, unit: str) -> str:
    multiplication_sign = " ×" if unit.startswith("10") else ""
    return f"{format_number(value, 3)}{multiplication_sign} {unit}".strip()


def format_forecast_name(forecast: Forecast) -> str:
    return forecast.station or _("Basin total")


def format_period_months(period: PeriodForecast) -> str:
    return format_month_range(period.first_month, period.last_month)


def describe_period(subject: str, period: PeriodForecast) -> str:
    if math.isnan(period.mean):
        template = _("{subject}, {period}: no forecast, because it includes a calendar month that was never observed.")
        return template.format(subject=subject, period=format_period_months(period))
    message = _("{subject}, {period}: {amount} expected (80 % prediction interval {low} to {high}).").format(
        subject=subject,
        period=format_period_months(period),
        amount=format_quantity(period.mean, period.unit),
        low=format_number(period.deciles[0], 3),
        high=format_quantity(period.deciles[-1], period.unit),
    )
    if label := format_anomaly_class(period.anomaly_class).lower():
        message += " " + _("Anomaly {anomaly:+z.0f} % ({label}).").format(anomaly=period.anomaly_percent, label=label)
    return message


def describe_headline_month(forecast: Forecast) -> str:
    return describe_period(format_forecast_name(forecast), summarize_headline_month(forecast))


def describe_normal(forecasts: Sequence[Forecast]) -> str:
    """State the period that the normals of `forecasts` actually cover."""
    periods = [select_normal_period(forecast.observations, forecast.normal_years) for forecast in forecasts]
    months = [period.months[np.isfinite(period.values)] for period in periods]
    spans = {(int(used[0]), int(used[-1])) if len(used) else None for used in months}
    if len(spans) > 1:
        if years := forecasts[0].normal_years:
            return _("The normal is the mean of each station's record within {first}–{last}.").format(
                first=years[0], last=years[1]
            )
        return _("The normal is the mean of each station's last 30 years, or of its whole record if that is shorter.")
    if span := spans.pop():
        return _("The normal is the mean of {period}.").format(period=format_month_range(*span))
    return _("There is no normal: fewer than {minimum} years of its period were observed.").format(
        minimum=MIN_NORMAL_YEARS
    )


def build_fan_chart(
    forecast: Forecast, threshold: float | None = None, history_months: int = _HISTORY_MONTHS, color: str = ""
) -> Chart:
    """Plot the recent observations, the forecast with its prediction intervals, and the normal."""
    series, deciles = forecast.observations, forecast.deciles
    normals = compute_normals(series, forecast.normal_years)
    past_months, future_months = series.months[-history_months:], forecast.months
    months = np.concatenate([past_months, future_months])
    low, high = normals.deciles[months % 12][:, [0, -1]].T
    lower_quartiles, upper_quartiles = np.clip(np.quantile(forecast.traces, [0.25, 0.75], axis=0), *deciles.T[[0, -1]])
    color = color or ("accent" if forecast.model == "climatology" else forecast.model)
    traces = [
        Trace(_("Past years (10–90 %)"), months, low, "muted", "band", high),
        Trace("10–90 %", future_months, deciles[:, 0], color, "band", deciles[:, 8]),
        Trace("25–75 %", future_months, lower_quartiles, color, "band", upper_quartiles),
        Trace(_("Normal"), months, normals.means[months % 12], "muted", "dashed"),
        Trace(_("Observed"), past_months, series.values[-history_months:]),
        Trace(_("Forecast"), future_months, forecast.mean, color, "line" if len(future_months) > 1 else "points"),
    ]
    guides = [Guide("x", series.end + 0.5)]
    if threshold is not None:
        guides.append(Guide("y", threshold, _("Threshold"), "third"))
    return Chart(format_forecast_name(forecast), "", format_flow_label(forecast.unit), traces, guides, "month")


def build_period_table(
    title: str,
    key_columns: Sequence[Column],
    keyed_periods: Iterable[KeyedPeriod],
    unit: str = "",
    threshold: float | None = None,
    note: str = "",
) -> Table:
    """Tabulate the key cells, the mean and exceedance values, and the comparison with the normal of each period."""
    tooltip = _("The quantile that is exceeded with a probability of {percent} %.")
    class_tooltip = _("The class of {standard}, with boundaries at anomalies of −20, −10, 10 and 20 %.")
    columns = [
        *key_columns,
        Column(append_unit(_("Forecast"), unit), tooltip=_("The mean of the forecast distribution.")),
        *(Column(f"P = {percent} %", tooltip=tooltip.format(percent=percent)) for percent in EXCEEDANCE_PERCENTS),
        Column(_("Normal"), tooltip=_("The mean of the same months over the normal period.")),
        Column(_("Anomaly"), "percent", _("How far the forecast is above or below the normal.")),
        Column(_("Class"), "text", class_tooltip.format(standard=STANDARD)),
        Column(_("Below"), "percent", _("The probability of an anomaly below −10 %.")),
        Column(_("Near"), "percent", _("The probability of an anomaly from −10 to 10 %.")),
        Column(_("Above"), "percent", _("The probability of an anomaly above 10 %.")),
    ]
    if threshold is not None:
        columns.append(Column(f"> {threshold:g}", "percent", _("The probability of exceeding the threshold.")))
    rows = [
        (
            *keys,
            period.mean,
            *map(period.compute_exceedance_value, EXCEEDANCE_PERCENTS),
            period.normal,
            period.anomaly_percent / 100,
            format_anomaly_class(period.anomaly_class),
            *period.class_probabilities,
            *([] if threshold is None else [period.compute_probability_above(threshold)]),
        )
        for keys, period in keyed_periods
    ]
    legend = _(
        "P is the exceedance probability. Below, near and above are the probabilities of a value over 10 % below the"
        " normal, within 10 % of it, and over 10 % above it."
    )
    return Table(title, columns, rows, f"{legend} {note}".strip())


def build_monthly_table(forecast: Forecast, threshold: float | None = None) -> Table:
    rows = [([period.first_month], period) for period in summarize_months(forecast)]
    key_columns, note = [Column(_("Month"), "month")], describe_normal([forecast])
    return build_period_table(_("Monthly forecast"), key_columns, rows, forecast.unit, threshold, note)


def build_tercile_table(forecast: Forecast) -> Table:
    titles = _("Driest third"), _("Middle third"), _("Wettest third")
    columns = [Column(_("Month"), "month"), *(Column(title, "percent") for title in titles)]
    rows = [(period.first_month, *period.tercile_probabilities) for period in summarize_months(forecast)]
    return Table(_("Probability of each third of the years in the normal period"), columns, rows)


def build_headline_table(forecasts: Sequence[Forecast], display_settings: DisplaySettings) -> Table:
    key_columns = [Column(_("Station"), "text"), Column(_("Month"), "month"), Column(_("Unit"), "text")]
    converted = list(map(display_settings.convert_forecast, forecasts))
    rows = [
        ((forecast.station, period.first_month, forecast.unit), period)
        for forecast, period in zip(converted, map(summarize_headline_month, converted), strict=True)
    ]
    late_stations = [forecast.station for forecast in forecasts if forecast.is_late]
    late_note = _("Late, with older data than the issue date: {stations}.").format(stations=format_list(late_stations))
    note = " ".join([late_note] * bool(late_stations) + [describe_normal(converted)])
    return build_period_table(_("All stations"), key_columns, rows, note=note)
