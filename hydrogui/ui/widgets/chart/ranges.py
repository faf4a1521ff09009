"""Automatic axis ranges of a chart."""

import numpy as np

from hydrogui.presentation.chart_data import get_numeric_x
from hydrogui.presentation.content import Chart, Trace
from hydrogui.ui.widgets.chart.items import to_axis_scale


def compute_view_range(chart: Chart, traces: list[Trace], x_range: list[float] | None) -> list[list[float]] | None:
    """Return [[left, right], [bottom, top]] around the data in `x_range` (None: all data); None if no x is finite."""
    xs = [get_numeric_x(trace) for trace in traces]
    has_bars = any(trace.style == "bars" for trace in traces)
    all_x = np.concatenate([[], *xs])
    if not np.isfinite(all_x).any():
        return None
    if x_range is None:
        left, right = np.nanmin(all_x), np.nanmax(all_x)
        is_discrete = has_bars or chart.x_kind in ("calendar", "category")
        padding = 0.6 * (right - left) / max(1, len(np.unique(all_x)) - 1) if is_discrete else 0.012 * (right - left)
        x_range = [left - (padding or 0.6), right + (padding or 0.6)]
    guide_values = [guide.value for guide in chart.guides if guide.axis == "y" and guide.end is None]
    ys = [to_axis_scale(guide_values, chart.log_y), np.zeros(int(has_bars)), np.array([y for y, _ in chart.y_ticks])]
    for x, trace in zip(xs, traces, strict=True):
        is_in_range = (x >= x_range[0]) & (x <= x_range[1])
        ys += [to_axis_scale(edge, chart.log_y)[is_in_range] for edge in (trace.y, trace.upper) if edge is not None]
    all_y = np.concatenate(ys)
    all_y = all_y[np.isfinite(all_y)]
    bottom, top = (all_y.min(), all_y.max()) if len(all_y) else (0.0, 1.0)
    padding = (0.015 if chart.y_ticks else 0.06) * (top - bottom) or 0.1 * abs(top) or 0.5
    return [x_range, [bottom - padding, top + padding]]
