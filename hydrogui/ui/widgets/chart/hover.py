"""Formats the values of the data points nearest to the mouse pointer."""

import numpy as np

from hydrogui.presentation.chart_data import build_x_column, get_numeric_x, to_x_cell
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.formatting import format_cell, format_number
from hydrogui.ui.widgets.chart.items import to_axis_scale

_HIT_RADIUS = 30  # pixels for scatter points; other traces use twice this, measured along x only


def format_hover_text(chart: Chart, traces: list[Trace], x: float, y: float, pixel_size: tuple[float, float]) -> str:
    """Format the values at the nearest scatter point, or else the nearest x. `pixel_size` is in axis units."""
    hits = []
    for trace in traces:
        xs, ys, is_scatter = get_numeric_x(trace), to_axis_scale(trace.y, chart.log_y), trace.style == "points"
        dx, dy = np.abs(xs - x) / pixel_size[0], np.abs(ys - y) / pixel_size[1]
        distance = np.where(np.isnan(xs + ys), np.inf, np.hypot(dx, dy) if is_scatter else dx)
        if len(xs) and distance[index := int(distance.argmin())] < _HIT_RADIUS * (1 if is_scatter else 2):
            hits.append((distance[index], dy[index], xs[index], trace, index))
    if not hits:
        return ""
    scatter_hits = [hit for hit in hits if hit[3].style == "points"]
    nearest_x = min(scatter_hits or hits, key=lambda hit: hit[:2])[2]
    x_text = format_cell(to_x_cell(chart, nearest_x), build_x_column(chart))
    lines = [f"{chart.x_label}: {x_text}" if chart.x_kind == "number" else x_text]
    for *_distances, hit_x, trace, index in () if chart.y_ticks else hits:
        if hit_x == nearest_x:
            values = [np.asarray(edge, float)[index] for edge in (trace.y, trace.upper) if edge is not None]
            lines.append(f"{trace.name or chart.y_label}: {' – '.join(map(format_number, values))}")
    return "\n".join(lines)
