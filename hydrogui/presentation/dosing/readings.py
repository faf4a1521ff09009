"""Builds the charts and tables of a process log and of the changes that cleaning made to it."""

import numpy as np

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import CHANGE_FILLED, CHANGE_LABELS, CleanedLog, CleaningReport
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog, format_duration
from hydrogui.presentation.chart_data import to_epoch_seconds
from hydrogui.presentation.content import Chart, Column, Guide, Table, Trace
from hydrogui.presentation.dosing.charts import build_limit_guides, build_reading_traces, needs_log_scale
from hydrogui.presentation.dosing.labels import format_chart_title, format_column_title
from hydrogui.presentation.formatting import format_timestamp


def describe_log_span(log: ProcessLog) -> str:
    first, last = map(format_timestamp, log.times[[0, -1]])
    template = _("{steps:,} steps of {step}, from {first} to {last}.")
    return template.format(steps=len(log), step=format_duration(log.step_seconds), first=first, last=last)


def build_column_chart(log: ProcessLog, plant: Plant, cleaned: CleanedLog | None, column: str) -> Chart:
    """Plot the readings of `column`, marking those that cleaning removed or filled."""
    values, markers, guides = log[column].copy(), [], []
    if cleaned and column in (report := cleaned.report).columns:
        in_column, is_fill = report.column_indices == report.columns.index(column), report.change_kinds == CHANGE_FILLED
        removed, filled, times = in_column & ~is_fill, in_column & is_fill, log.times[report.step_indices]
        values[report.step_indices[removed]] = np.nan
        if removed.any() and np.isfinite(values).any():
            # Clipped, because an impossible value would compress the y axis.
            faults = report.original_values[removed].clip(np.nanmin(values), np.nanmax(values))
            markers.append(Trace(_("Removed as a fault"), times[removed], faults, "bad", "points"))
        if filled.any():
            markers.append(Trace(_("Filled"), times[filled], report.cleaned_values[filled], "good", "points"))
    for outlet in plant.outlets:
        guides += build_limit_guides(plant, outlet) if outlet.column == column else []
    if cleaned:
        start, end = to_epoch_seconds(log.times[[cleaned.test_start_index, -1]]).tolist()
        guides.append(Guide("x", start, _("Test period"), end=end))
    traces = build_reading_traces(_("Readings"), log.times, values, "accent") + markers
    title, log_y = format_chart_title("", log.simulated), needs_log_scale(values) and not (values < 0).any()
    return Chart(title, "", format_column_title(plant, column), traces, guides, "time", log_y=log_y)


def build_column_statistics_table(log: ProcessLog, plant: Plant, report: CleaningReport | None) -> Table:
    counts_by_column = report.count_changes() if report else {}
    kinds = [kind for kind in range(len(CHANGE_LABELS)) if any(counts[kind] for counts in counts_by_column.values())]
    rows = []
    for name in plant.columns:
        readings = log[name][np.isfinite(log[name])]
        quantiles = np.quantile(readings, [0, 0.5, 1]).tolist() if len(readings) else [None] * 3
        change_counts = [counts_by_column[name][kind] if name in counts_by_column else None for kind in kinds]
        rows.append([name, 1 - len(readings) / len(log), *quantiles, *change_counts])
    columns = [
        Column(_("Column"), "text"),
        Column(_("Missing"), "percent", _("The share of steps without a reading")),
        *map(Column, (_("Minimum"), _("Median"), _("Maximum"))),
        *(Column(_(CHANGE_LABELS[kind]), "integer", _("How many values cleaning changed")) for kind in kinds),
    ]
    return Table(_("Columns"), columns, rows)


def build_cleaning_counts_table(report: CleaningReport) -> Table:
    columns = [Column(_("Column"), "text"), *(Column(_(label), "integer") for label in CHANGE_LABELS)]
    rows = [[name, *counts] for name, counts in report.count_changes().items()]
    return Table(_("Values that cleaning changed"), columns, rows)


def build_cleaning_changes_table(log: ProcessLog, report: CleaningReport) -> Table:
    labels = [_(label) for label in CHANGE_LABELS]
    columns = [
        (Column(_("Time"), "time"), log.times[report.step_indices].tolist()),
        (Column(_("Column"), "text"), [report.columns[index] for index in report.column_indices.tolist()]),
        (Column(_("Change"), "text"), [labels[kind] for kind in report.change_kinds.tolist()]),
        (Column(_("Before")), report.original_values.tolist()),
        (Column(_("After"), tooltip=_("Empty where the value was only removed")), report.cleaned_values.tolist()),
    ]
    return Table.from_columns(_("All changes"), columns)
