"""Describes what a forecast knew at its issue date, and its precipitation outlook and scenarios."""

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff import BASELINES, Forecast, ModelProvenance, TypedOutlook
from hydrogui.core.runoff.timing import find_next_month
from hydrogui.core.timeseries import UNITS, append_unit, format_month, to_day
from hydrogui.presentation.content import Chart, Column, Table, Trace, TraceStyle
from hydrogui.presentation.formatting import format_number
from hydrogui.presentation.runoff.forecasts import format_quantity
from hydrogui.presentation.runoff.labels import describe_regime_change, format_flow_label

_SCENARIO_LABELS = {"dry": N_("Dry scenario"), "normal": N_("Normal scenario"), "wet": N_("Wet scenario")}
_SCENARIO_COLORS = {"dry": "second", "normal": "muted", "wet": "good"}
_SCENARIO_MONTH_COUNT = 4  # the effect of one month's precipitation seldom lasts longer


def describe_lateness(forecast: Forecast) -> str:
    timing = forecast.timing
    if not forecast.is_late:
        return ""
    if forecast.has_target_month:
        template = _("{station} is late: its data end on {date}, so {month} is forecast at lead {lead}.")
    else:
        template = _("{station} is late: its data end on {date}, too early for a forecast of {month}.")
    month, lead = format_month(timing.target_month), forecast.headline_lead
    return template.format(station=forecast.station, date=timing.data_date, month=month, lead=lead)


def describe_issue_timing(forecast: Forecast) -> str:
    """State the issue date, and what has already flowed in the month under way."""
    message, day_count = _("Issue date: {date}.").format(date=forecast.timing.issue_date), forecast.provenance.issue_day
    if not day_count:
        return message
    amount, month = forecast.elapsed_flow, int(forecast.months[0])
    if forecast.unit in UNITS and not UNITS[forecast.unit].is_rate:
        template = _("Days 1 to {count} of {month} have already yielded {amount}.")
    else:
        template = _("Days 1 to {count} of {month} are observed, so its value is at least {amount}.")
    text = format_quantity(amount, forecast.unit)
    return f"{message} {template.format(count=day_count, month=format_month(month), amount=text)}"


def describe_typed_outlook(provenance: ModelProvenance) -> str:
    if (outlook := provenance.typed_outlook) is None:
        return ""
    if outlook.tercile_percents is None:
        value = f"{outlook.anomaly_percent:+g} %"
    else:
        value = _("{percents} % for below, near and above normal").format(
            percents=" / ".join(f"{percent:g}" for percent in outlook.tercile_percents)
        )
    template = _("Precipitation outlook for {month}: {value}, reliability {reliability:g}; not part of the backtest.")
    month = format_month(outlook.month or 0)
    return template.format(month=month, value=value, reliability=outlook.effective_reliability)


def describe_unused_outlook(forecast: Forecast, outlook: TypedOutlook | None) -> str:
    if outlook is None or forecast.provenance.typed_outlook or forecast.model in BASELINES:
        return ""
    if forecast.provenance.is_recent_regime:
        return describe_regime_change(forecast.provenance)
    if outlook.month is not None and outlook.month != find_next_month(to_day(forecast.timing.issue_date)):
        return _("The typed outlook is for {month}, so it was not used.").format(month=format_month(outlook.month))
    message = _(
        "The typed outlook was not used at {station}, which needs three years of a related precipitation gauge."
    )
    return message.format(station=forecast.station)


def list_issue_warnings(forecast: Forecast, outlook: TypedOutlook | None) -> list[str]:
    return [text for text in (describe_lateness(forecast), describe_unused_outlook(forecast, outlook)) if text]


def describe_issue(forecast: Forecast) -> str:
    return " ".join(filter(None, [describe_issue_timing(forecast), describe_typed_outlook(forecast.provenance)]))


def _select_scenario_leads(forecast: Forecast) -> range:
    first = forecast.scenarios[0].month - int(forecast.months[0])
    return range(first, min(first + _SCENARIO_MONTH_COUNT, len(forecast.months)))


def build_scenario_table(forecast: Forecast) -> Table:
    """Tabulate the scenarios, of which `forecast` must have some."""
    scenarios = forecast.scenarios
    columns = [Column(_("Month"), "month"), Column(append_unit(_("Forecast"), forecast.unit))]
    for scenario in scenarios:
        columns += [Column(_(_SCENARIO_LABELS[scenario.name])), Column("10–90 %", "text")]
    rows = []
    for index in _select_scenario_leads(forecast):
        cells: list[object] = [int(forecast.months[index]), forecast.mean[index]]
        for scenario in scenarios:
            cells += [scenario.mean[index], "–".join(format_number(q, 3) for q in scenario.deciles[index, [0, -1]])]
        rows.append(cells)
    note = _(
        "Precipitation in {month} is {dry:.0f}, {normal:.0f} and {wet:.0f} % of normal: the medians of "
        "the driest, middle and wettest third of the normal period. Later precipitation remains unknown."
    )
    percents = {scenario.name: scenario.precipitation_percent for scenario in scenarios}
    return Table(
        _("Precipitation scenarios"), columns, rows, note.format(month=format_month(scenarios[0].month), **percents)
    )


def build_scenario_chart(forecast: Forecast) -> Chart:
    shown = slice(_select_scenario_leads(forecast).stop)
    months, deciles = forecast.months[shown], forecast.deciles[shown]
    style: TraceStyle = "line" if len(months) > 1 else "points"
    traces = [
        Trace("10–90 %", months, deciles[:, 0], "accent", "band", deciles[:, -1]),
        Trace(_("Forecast"), months, forecast.mean[shown], "accent", style),
        *(
            Trace(_(_SCENARIO_LABELS[item.name]), months, item.mean[shown], _SCENARIO_COLORS[item.name], style)
            for item in forecast.scenarios
        ),
    ]
    return Chart(_("Precipitation scenarios"), "", format_flow_label(forecast.unit), traces, [], "month")
