"""Converts the data of a chart to numbers and tables."""

import math
from collections import defaultdict
from datetime import datetime
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import format_month_name
from hydrogui.presentation.content import Chart, Column, Table, Trace


def to_epoch_seconds(times: ArrayLike) -> FloatArray:
    return np.asarray(times, "datetime64[s]").astype(np.int64).astype(float)


def get_numeric_x(trace: Trace) -> FloatArray:
    """Return `trace.x` as floats, with times in epoch seconds."""
    x = np.asarray(trace.x)
    return to_epoch_seconds(x) if x.dtype.kind == "M" else x.astype(float)


def build_x_column(chart: Chart) -> Column:
    if chart.x_kind == "month":
        return Column(chart.x_label or _("Month"), "month")
    if chart.x_kind == "time":
        return Column(chart.x_label or _("Time"), "time")
    return Column(chart.x_label, "number" if chart.x_kind == "number" else "text")


def to_x_cell(chart: Chart, x: float) -> str | float | datetime:
    match chart.x_kind:
        case "month":
            return round(x)
        case "calendar":
            return format_month_name(round(x))
        case "category":
            return chart.categories[round(x)] if 0 <= round(x) < len(chart.categories) else ""
        case "time":
            return np.datetime64(round(x), "s").item()
    return float(x)


def _compute_row_keys(trace: Trace) -> list[tuple[float, int]]:
    """Return (x, occurrence index) for each point, because a scatter trace may repeat an x value."""
    occurrences: defaultdict[float, count[int]] = defaultdict(count)
    return [(x, next(occurrences[x])) for x in get_numeric_x(trace).tolist()]


def build_chart_table(chart: Chart) -> Table:
    """Outer-join the traces on x, with one column per trace and two per band."""
    keys_by_trace = [_compute_row_keys(trace) for trace in chart.traces]
    row_keys = sorted({key for keys in keys_by_trace for key in keys if not math.isnan(key[0])})
    columns = [(build_x_column(chart), [to_x_cell(chart, x) for x, _occurrence in row_keys])]
    for trace, keys in zip(chart.traces, keys_by_trace, strict=True):
        name = trace.name or chart.y_label
        curves = {name: trace.y}
        if trace.upper is not None:
            curves = {_("{name}, lower").format(name=name): trace.y, _("{name}, upper").format(name=name): trace.upper}
        for title, values in curves.items():
            values_by_key = dict(zip(keys, np.asarray(values, float).tolist(), strict=True))
            columns.append((Column(title), [values_by_key.get(key, math.nan) for key in row_keys]))
    return Table.from_columns(chart.title, columns)
