"""The tables, hydrograph, seasonality chart and messages that summarize station series."""

from collections.abc import Iterable, Sequence

import numpy as np

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff import MIN_OBSERVED_MONTHS
from hydrogui.core.tables.parsing import format_epoch_day
from hydrogui.core.tables.stations import Correction, StationData
from hydrogui.core.timeseries import (
    IssueKind,
    QualityIssue,
    SeriesKind,
    StationSeries,
    append_unit,
    find_runs,
    format_month,
    reshape_by_year,
    to_first_days,
)
from hydrogui.presentation.content import Chart, Column, Guide, Table, Trace
from hydrogui.presentation.stations.import_notes import describe_import_note, describe_join, format_note_address

KIND_LABELS: dict[SeriesKind, str] = {
    "flow": N_("Flow"),
    "precipitation": N_("Precipitation"),
    "temperature": N_("Temperature"),
    "snow": N_("Snow"),
    "other": N_("Other"),
}
ISSUE_LABELS: dict[IssueKind, str] = {
    "gap": N_("Gap"),
    "negative": N_("Negative"),
    "flat": N_("Flat run"),
    "outlier": N_("Outlier"),
}
_MAX_GAP_GUIDES = 300


def format_day_or_month(time: int, is_daily: bool) -> str:
    return format_epoch_day(time) if is_daily else format_month(time)


def format_series_span(series: StationSeries) -> str:
    return _("{first} to {last}").format(first=format_month(series.start), last=format_month(series.end))


def _format_range(bounds: Iterable[str]) -> str:
    return " – ".join(dict.fromkeys(filter(None, bounds)))


def _format_cell_range(data: StationData, name: str, start: int, end: int, is_daily: bool) -> str:
    series = data.get_source_series(name)
    if series.is_daily and not is_daily:
        start, end = int(to_first_days(start)), int(to_first_days(end + 1)) - 1
    cells = _format_range(data.format_source_address(series, time) for time in (start, end))
    if not cells and (previous_cell := data.format_source_address(series, start - 1)):
        return _("after {cell}").format(cell=previous_cell)
    return cells


def _describe_issue(issue: QualityIssue) -> str:
    if issue.kind == "outlier":
        return _("Spike relative to adjacent days") if issue.is_daily else _("Extreme for its calendar month")
    return (_("Days: {count}") if issue.is_daily else _("Months: {count}")).format(count=issue.end - issue.start + 1)


def build_quality_table(
    data: StationData, name: str, issues: Sequence[QualityIssue], corrections: Sequence[Correction]
) -> Table:
    """Return one row per issue, correction and import note of the series `name`, in that order."""
    rows: list[tuple[object, ...]] = []
    for issue in issues:
        period = _format_range(format_day_or_month(time, issue.is_daily) for time in (issue.start, issue.end))
        cells = _format_cell_range(data, name, issue.start, issue.end, issue.is_daily)
        rows.append((_(ISSUE_LABELS[issue.kind]), period, issue.value, cells, _describe_issue(issue)))
    for edit in corrections:
        label = _("Excluded") if edit.value is None else _("Added") if edit.is_provisional else _("Corrected")
        cells = _format_cell_range(data, name, edit.time, edit.time, edit.is_daily)
        rows.append((label, format_day_or_month(edit.time, edit.is_daily), edit.value, cells, _("Manual edit")))
    if text := describe_join(data, name):
        rows.append((_("Import note"), "", "", "", text))
    for file in data.get_files(name):
        for note in file.list_notes(name):
            label = _("Duplicate") if note.category == "duplicate" else _("Import note")
            rows.append((label, "", "", format_note_address(file, note), describe_import_note(note)))
    columns = (
        Column(_("Issue type"), "text"),
        Column(_("Period"), "text"),
        Column(_("Value")),
        Column(_("Cells"), "text", _("Cell range in the source file")),
        Column(_("Detail"), "text"),
    )
    return Table(_("Quality"), columns, rows)


def build_series_table(series_list: Sequence[StationSeries]) -> Table:
    """Return the summary that `hydrogui convert` prints."""
    columns = [Column(title, "text") for title in (_("Series"), _("Kind"), _("Unit"), _("Period"))]
    columns += [Column(_("Number of months"), "integer"), Column(_("Missing"), "integer")]
    rows = []
    for series in series_list:
        counts = len(series.values), int(np.isnan(series.values).sum())
        rows.append((series.name, _(KIND_LABELS[series.kind]), series.unit, format_series_span(series), *counts))
    return Table("", columns, rows)


def describe_forecast_blocker(series: StationSeries) -> str:
    """Return the reason why a flow series cannot be forecast, or "" if there is none."""
    if series.kind != "flow":
        return ""
    observed = series.values[~np.isnan(series.values)]
    if len(observed) < MIN_OBSERVED_MONTHS:
        message = _("{series} has values for only {count} months. Forecasting needs at least {needed}.")
        return message.format(series=series.name, count=len(observed), needed=MIN_OBSERVED_MONTHS)
    if observed.min() == observed.max():
        message = _("Every value of {series} is {value:g}, so there is nothing to forecast.")
        return message.format(series=series.name, value=observed[0])
    return ""


def _format_axis_label(series: StationSeries) -> str:
    return append_unit(_(KIND_LABELS[series.kind]), series.unit)


def build_hydrograph_chart(data: StationData, series: StationSeries, issues: list[QualityIssue]) -> Chart:
    """Plot the monthly values, with gaps shaded and suspect or corrected months marked."""
    months, values, is_observed = series.months, series.values, ~np.isnan(series.values)
    traces = [Trace(_("Monthly"), months, values, "accent")]
    padded = np.pad(is_observed, 1)
    suspect = [issue.start for issue in issues if not issue.is_daily and issue.kind in ("outlier", "negative")]
    corrected = [correction.month for correction in data.corrections if correction.series_name == series.name]
    for label, mask, color in (
        ("", ~padded[:-2] & ~padded[2:], "accent"),  # a single month between gaps has no line segment
        (_("Suspect"), np.isin(months, suspect), "bad"),
        (_("Corrected or added"), np.isin(months, corrected), "good"),
    ):
        if (mask := mask & is_observed).any():
            traces.append(Trace(label, months[mask], values[mask], color, "points"))
    gaps = [
        Guide("x", series.start + first - 0.5, color="warning", end=series.start + last + 0.5)
        for first, last in find_runs(~is_observed)
    ]
    return Chart(series.name, "", _format_axis_label(series), traces, gaps[:_MAX_GAP_GUIDES], "month")


def build_seasonality_chart(series: StationSeries) -> Chart:
    """Plot the quantiles of each calendar month, and the latest year."""
    by_year, months, quantiles = reshape_by_year(series.values, series.start), np.arange(12), np.full((12, 5), np.nan)
    for month, values in enumerate(by_year.T):
        if len(observed := values[~np.isnan(values)]):
            quantiles[month] = np.quantile(observed, (0.1, 0.25, 0.5, 0.75, 0.9))
    traces = [
        Trace(_("10–90 %"), months, quantiles[:, 0], "accent", "band", quantiles[:, 4]),
        Trace(_("25–75 %"), months, quantiles[:, 1], "accent", "band", quantiles[:, 3]),
        Trace(_("Median"), months, quantiles[:, 2], "accent"),
        Trace(str(series.end // 12), months, by_year[-1], "second", "points"),
    ]
    return Chart(_("Seasonal pattern"), "", _format_axis_label(series), traces, x_kind="calendar")
