"""Draws one chart, stack or heatmap on matplotlib axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from hydrogui.core.timeseries import SECONDS_PER_DAY, format_month
from hydrogui.presentation.chart_data import get_numeric_x, to_x_cell
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.figures.description import Heatmap, Stack
from hydrogui.presentation.figures.style import LineStyles
from hydrogui.presentation.formatting import is_missing
from hydrogui.presentation.palette import get_color

_MAX_MARKED_POINTS = 48  # a longer line has no markers
_COLOR_SCALE_MAX = 1.6  # above any score, so that black text stays legible
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000)
_DATE_TICK_EMS, _YEAR_TICK_EMS = 5.0, 3.2  # the spacing that a tick label needs


def draw_chart(axes: Axes, chart: Chart, styles: LineStyles, width_ems: float) -> None:
    """`width_ems` is the approximate width of `axes` in font sizes, which limits the number of ticks."""
    for trace in chart.traces:
        _draw_trace(axes, trace, _get_x_scale(chart), styles)
    _draw_guides(axes, chart, chart.guides)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.log_y:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    _set_x_ticks(axes, chart, width_ems)


def draw_stack(lanes: Sequence[Axes], stack: Stack, width_ems: float) -> None:
    chart = stack.chart
    for axes, trace, label in zip(lanes, chart.traces, stack.labels, strict=True):
        axes.plot(get_numeric_x(trace), np.asarray(trace.y), color=get_color(trace.color), linewidth=0.5)
        _draw_guides(axes, chart, [guide for guide in chart.guides if guide.axis == "x"])
        axes.set_ymargin(0.12)  # separates the tick labels of adjacent lanes
        axes.set_yticks(_select_lane_ticks(*axes.get_ylim()))
        axes.yaxis.set_label_position("right")
        axes.set_ylabel(label, rotation=0, ha="left", va="center", fontsize="small", labelpad=2)
        _set_x_ticks(axes, chart, width_ems - 3)
        axes.tick_params(labelbottom=axes is lanes[-1], bottom=axes is lanes[-1])
    lanes[-1].set_xlabel(chart.x_label)


def _select_lane_ticks(low: float, high: float) -> list[float]:
    """Return two or three round values between `low` and `high`, which is all that a lane has room for."""
    candidates = ticker.MaxNLocator(3, steps=(1, 2, 5, 10), min_n_ticks=2).tick_values(low, high)
    ticks = [value for value in candidates if low <= value <= high]
    return ticks if len(ticks) <= 3 else ticks[int(0 in ticks[1::2]) :: 2]


def draw_heatmap(axes: Axes, heatmap: Heatmap, width_ems: float) -> None:
    values = heatmap.values
    x, y = (np.arange(length + 1) - 0.5 for length in values.shape[::-1])
    axes.pcolormesh(x, y, values, cmap="Blues", vmin=0, vmax=_COLOR_SCALE_MAX, edgecolors="white", linewidth=0.5)
    font_size = axes.xaxis.label.get_fontproperties().get_size() * min(0.9, width_ems / values.shape[1] / 3.3)
    for (row, column), value in np.ndenumerate(values):
        text = "–" if is_missing(value) else f"{value:z.{3 if value > -10 else 0}f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", fontsize=font_size)
    row, column = heatmap.marked_cell
    axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, linewidth=1.5, clip_on=False))
    axes.set_xticks(range(len(heatmap.x_ticks)), heatmap.x_ticks)
    axes.set_yticks(range(len(heatmap.y_ticks)), heatmap.y_ticks)
    axes.set(xlabel=heatmap.x_label, ylabel=heatmap.y_label)
    axes.spines[:].set_visible(False)


def _get_x_scale(chart: Chart) -> float:
    """Return the axis units per unit of `get_numeric_x`: matplotlib's dates are days since the epoch."""
    return 1 / SECONDS_PER_DAY if chart.x_kind == "time" else 1.0


def _draw_trace(axes: Axes, trace: Trace, x_scale: float, styles: LineStyles) -> None:
    x, y, color = get_numeric_x(trace) * x_scale, np.asarray(trace.y, float), get_color(trace.color)
    if trace.upper is not None:
        upper = np.asarray(trace.upper, float)
        axes.fill_between(x, y, upper, color=color, alpha=0.15, linewidth=0, label=trace.name)
        return
    line_style, marker = styles[trace.color]
    is_observed, is_short = trace.color == "observed", len(x) <= _MAX_MARKED_POINTS
    axes.plot(
        x,
        y,
        color=color,
        label=trace.name,
        linestyle="none" if trace.style == "points" else line_style,
        linewidth=(1.1 if is_observed else 0.8) if is_short else (0.5 if is_observed else 1.0),
        marker=marker if is_short or trace.style == "points" else "none",
        markersize=1.5 if is_observed and trace.style == "points" else 2.6,
        markeredgewidth=0.5,
        markerfacecolor=color if is_observed else "white",
        zorder=1.9 if is_observed else 2,
    )


def _draw_guides(axes: Axes, chart: Chart, guides: Sequence[Guide]) -> None:
    for guide in guides:
        scale, color = _get_x_scale(chart) if guide.axis == "x" else 1.0, get_color(guide.color)
        if guide.end is None:
            draw_line = axes.axvline if guide.axis == "x" else axes.axhline
            draw_line(guide.value * scale, color=color, linewidth=0.7, linestyle=(0, (10, 3)), label=guide.name)
        else:
            draw_span = axes.axvspan if guide.axis == "x" else axes.axhspan
            draw_span(guide.value * scale, guide.end * scale, color=color, alpha=0.2, linewidth=0, label=guide.name)


def _set_x_ticks(axes: Axes, chart: Chart, width_ems: float) -> None:
    low, high = axes.get_xlim()
    if chart.x_kind == "month":
        fitting = (
            s for s in _MONTH_STEPS if (high - low) / s * (_DATE_TICK_EMS if s < 12 else _YEAR_TICK_EMS) <= width_ems
        )
        step = next(fitting, _MONTH_STEPS[-1])
        axes.xaxis.set_major_locator(ticker.MultipleLocator(step))
        axes.xaxis.set_major_formatter(lambda x, _index: format_month(round(x)) if step < 12 else str(round(x) // 12))
    elif chart.x_kind == "time":
        is_short = high - low < 5  # days
        tick_count = max(int(width_ems / _DATE_TICK_EMS / 1.4), 3)
        axes.xaxis.set_major_locator(
            dates.AutoDateLocator(minticks=1 + tick_count // 4, maxticks=tick_count, interval_multiples=False)
        )
        axes.xaxis.set_major_formatter(dates.DateFormatter("%m-%d %H:%M" if is_short else "%Y-%m-%d"))
    elif chart.x_kind != "number":
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        axes.xaxis.set_major_formatter(lambda x, _index: str(to_x_cell(chart, x)))
