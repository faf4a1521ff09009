"""The bulletin's paragraphs: last month's review, the month's and the season's forecast, and the notes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff import (
    PeriodForecast,
    classify_anomaly,
    compute_anomaly_percent,
    compute_normals,
    convert_to_monthly_totals,
    summarize_period,
)
from hydrogui.core.runoff.evaluation import compute_scores
from hydrogui.core.timeseries import UNITS, Month
from hydrogui.presentation.bulletin.phrases import (
    describe_anomaly,
    format_amount,
    format_interval,
    format_long_date,
    format_long_month,
    format_long_period,
    format_unit,
    format_value,
)
from hydrogui.presentation.bulletin.sources import BulletinSources, StationSummary
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.runoff.forecasts import describe_normal
from hydrogui.presentation.runoff.issue_details import describe_typed_outlook
from hydrogui.presentation.runoff.labels import STANDARD, format_anomaly_class
from hydrogui.presentation.runoff.seasons import describe_season_skill, describe_volume_probability

ADJUSTED_MARK, LATE_MARK = "*", "△"
VERDICT_MARKS = {"similar": "†", "worse": "‡", None: "†"}
OPERATOR_PERCENTS = (5, 25, 75, 95)

_VERDICT_NOTES = {
    "†": N_("Not shown to be better than climatology."),
    "‡": N_("Worse than climatology in the backtest."),
}
_MAX_GAUGE_COUNT = 3


def _format_subject(summary: StationSummary, unit: str) -> str:
    station, is_rate = summary.forecast.station, unit not in UNITS or UNITS[unit].is_rate
    if station:
        return (_("the mean flow at {station}") if is_rate else _("the runoff at {station}")).format(station=station)
    return _("the basin's mean flow") if is_rate else _("the basin's runoff")


def _count_classes(anomalies: Sequence[float]) -> dict[str, int]:
    counts = Counter(map(classify_anomaly, anomalies))
    above, below = counts["above-normal"] + counts["wet"], counts["below-normal"] + counts["dry"]
    return {"above": above, "near": counts["normal"], "below": below}


def describe_review(
    sources: BulletinSources, featured: StationSummary, stations: Sequence[StationSummary], month: Month
) -> Iterator[str]:
    unit = featured.forecast.unit
    template = _("In {month}, {subject} was {amount}{anomaly}.")
    if math.isnan(featured.observed):
        template = _("In {month}, {subject} is not yet known.")
    yield template.format(
        month=format_long_month(month),
        subject=_format_subject(featured, unit),
        amount=format_amount(featured.observed, unit),
        anomaly=describe_anomaly(featured.observed_anomaly_percent),
    )
    counts = _count_classes([station.observed_anomaly_percent for station in stations])
    if sum(counts.values()) > 1:
        yield _("Stations above normal: {above}; near normal: {near}; below normal: {below}.").format(**counts)
    yield from _describe_precipitation(sources, stations, month)
    scores = [compute_scores(station.previous, sources.rule) for station in stations if station.previous]
    if len(stations) == len(scores) == 1:
        passed_template = _("The forecast issued for it, {amount}, was within the permissible error.")
        missed_template = _("The forecast issued for it, {amount}, exceeded the permissible error.")
        amount = format_amount(featured.previous_value, unit)
        yield (passed_template if scores[0].pass_rate > 0 else missed_template).format(amount=amount)
    elif scores:
        template = _("Forecasts within the permissible error: {passed} of {count} (climatology: {reference}).")
        passed, reference = (
            sum(item.pass_rate > 0 for item in scores),
            sum(item.climatology_pass_rate > 0 for item in scores),
        )
        yield template.format(passed=passed, count=len(scores), reference=reference)


def _describe_precipitation(
    sources: BulletinSources, stations: Sequence[StationSummary], month: Month
) -> Iterator[str]:
    provenances = [station.forecast.provenance for station in stations]
    used = {name for provenance in provenances for name in (*provenance.predictors, *provenance.gauges)}
    gauges = [series for series in sources.record.series if series.kind == "precipitation" and series.name in used]
    for series in map(convert_to_monthly_totals, gauges if len(gauges) <= _MAX_GAUGE_COUNT else ()):
        if math.isfinite(total := series.get_value(month)):
            past = replace(series, values=series.values[: month + 1 - series.start])
            normal = float(compute_normals(past, sources.display.normal_years).means[month % 12])
            anomaly = describe_anomaly(compute_anomaly_percent(total, normal))
            template = _("Precipitation ({gauge}) was {amount}{anomaly}.")
            yield template.format(gauge=series.name, amount=format_amount(total, series.unit), anomaly=anomaly)


def _describe_period(summary: StationSummary, period: PeriodForecast) -> str:
    template = _("For {period}, {subject} is forecast at {amount}{anomaly} (80% interval {interval}).")
    if math.isnan(period.mean):
        template = _("For {period}, {subject} cannot be forecast: a calendar month was never observed.")
    return template.format(
        period=format_long_period(period.first_month, period.last_month),
        subject=_format_subject(summary, period.unit),
        amount=format_amount(period.mean, period.unit),
        anomaly=describe_anomaly(period.anomaly_percent),
        interval=f"{format_interval(period)} {format_unit(period.unit)}".strip(),
    )


def describe_current_month(featured: StationSummary, review_month: Month) -> str:
    """Describe the month after `review_month`, unless it is the headline month."""
    forecast, month = featured.forecast, review_month + 1
    if month == featured.headline.first_month or month not in forecast.months:
        return ""
    period = summarize_period(forecast, month, month)
    if math.isnan(period.mean):
        return ""
    return _("{month} is not yet complete, and is forecast at {amount}{anomaly}.").format(
        month=format_long_month(month),
        amount=format_amount(period.mean, period.unit),
        anomaly=describe_anomaly(period.anomaly_percent),
    )


def describe_month(featured: StationSummary, stations: Sequence[StationSummary]) -> Iterator[str]:
    yield _describe_period(featured, featured.headline)
    if any(adjustment.month == featured.headline.first_month for adjustment, _value in featured.adjustments):
        yield _("This includes the forecaster's adjustment.")
    if label := format_anomaly_class(featured.headline.anomaly_class):
        yield _("Its class is {label}.").format(label=label.lower())
    if featured.verdict == "worse":
        yield _("In the backtest, forecasts at this lead were worse than climatology.")
    elif featured.verdict != "better":
        yield _("Forecasts at this lead have not been shown to be better than climatology.")
    counts = _count_classes([item.headline.anomaly_percent for item in stations if item.forecast.has_target_month])
    if sum(counts.values()) > 1:
        yield _("Stations above normal: {above}; near normal: {near}; below normal: {below}.").format(**counts)


def describe_season(featured: StationSummary) -> Iterator[str]:
    if (season := featured.season) is None:
        yield featured.season_error
        return
    total = season.total
    yield _describe_period(featured, total)
    if total.observed_month_count:
        month = format_long_month(total.first_month + total.observed_month_count - 1)
        yield _("The months up to {month} are already observed.").format(month=month)
    if math.isfinite(total.mean):
        yield _("At exceedance probabilities of {percents} it is {values}.").format(
            percents=format_list(f"{percent}%" for percent in OPERATOR_PERCENTS),
            values=format_list(format_value(total.compute_exceedance_value(percent)) for percent in OPERATOR_PERCENTS)
            + f" {format_unit(total.unit)}".rstrip(),
        )
    yield describe_volume_probability(season, format_amount)
    yield describe_season_skill(season.scores)


def describe_notes(sources: BulletinSources, stations: Sequence[StationSummary], used_marks: str) -> Iterator[str]:
    forecasts = [station.forecast for station in stations]
    data_date = max(forecast.timing.data_date for forecast in forecasts)
    yield _("Data up to {date}.").format(date=format_long_date(data_date))
    if predictors := dict.fromkeys(name for forecast in forecasts for name in forecast.provenance.predictors):
        yield _("Predictors: {names}.").format(names=format_list(predictors))
    yield from dict.fromkeys(describe_typed_outlook(forecast.provenance) for forecast in forecasts)
    yield describe_normal(forecasts)
    yield _("Classes follow {standard}.").format(standard=STANDARD)
    yield from (f"{mark} {_(note)}" for mark, note in _VERDICT_NOTES.items() if mark in used_marks)
    for forecast in forecasts:
        if forecast.is_late:
            template = _("{mark} {station} is late: its data end on {date}.")
            yield template.format(
                mark=LATE_MARK, station=forecast.station, date=format_long_date(forecast.timing.data_date)
            )
    for station in stations:
        for adjustment, model_value in station.adjustments:
            yield _("{mark} {station}, {month}: adjusted from the model's {value} ({reason}).").format(
                mark=ADJUSTED_MARK,
                station=station.forecast.station,
                month=format_long_month(adjustment.month),
                value=format_amount(model_value, station.forecast.unit),
                reason=adjustment.reason,
            )
    if any(station.adjustments for station in stations):
        yield _("Intervals and totals are scaled with the adjustments.")
    if failures := sources.batch.failures:
        yield _("Not forecast: {stations}.").format(stations=format_list(failure.station for failure in failures))
