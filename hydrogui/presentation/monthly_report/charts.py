"""Plots a month by day. The daily extremes keep every exceedance visible."""

from collections.abc import Callable, Sequence

import numpy as np

from hydrogui.core.arrays import FloatArray, TimeArray
from hydrogui.core.dosing.reporting import MonthlyReport, OutletReport
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import count_days, to_first_days
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.dosing import charts, labels

type _Reduction = Callable[[FloatArray], float]


def _reduce_by_day(report: MonthlyReport, times: TimeArray, values: FloatArray, reduce: _Reduction) -> FloatArray:
    days = times.astype("datetime64[D]").astype(np.int64) - to_first_days(report.month)
    groups = (values[(days == day) & ~np.isnan(values)] for day in range(int(count_days(report.month))))
    return np.array([reduce(group) if len(group) else np.nan for group in groups])


def _build_chart(
    report: MonthlyReport, column: str, lines: dict[str, tuple[FloatArray, str]], guides: Sequence[Guide] = ()
) -> Chart:
    days = np.arange(int(count_days(report.month)))
    traces = [Trace(name, days, values, color) for name, (values, color) in lines.items()]
    title = labels.format_chart_title(labels.format_column_name(report.plant, column), report.log.simulated)
    y_label = labels.format_column_title(report.plant, column)
    return Chart(title, _("Day of the month"), y_label, traces, guides, "category", [str(day + 1) for day in days])


def build_outlet_chart(report: MonthlyReport, item: OutletReport) -> Chart:
    reductions: dict[str, tuple[_Reduction, str]] = {
        _("Maximum"): (np.max, "third"),
        _("Mean"): (np.mean, "observed"),
        _("Minimum"): (np.min, "accent"),
    }
    times, values = item.readings.times, item.readings.values
    lines = {
        name: (_reduce_by_day(report, times, values, reduce), color) for name, (reduce, color) in reductions.items()
    }
    return _build_chart(report, item.outlet.column, lines, charts.build_limit_guides(report.plant, item.outlet))


def build_dose_chart(report: MonthlyReport) -> Chart:
    log, column = report.log, report.plant.dose.column
    lines = {_("Applied"): (_reduce_by_day(report, log.times, log[column], np.mean), "observed")}
    if review := report.review:
        lines[_("Advised")] = _reduce_by_day(report, review.advice.times, review.advice.dose, np.mean), "accent"
    return _build_chart(report, column, lines)
