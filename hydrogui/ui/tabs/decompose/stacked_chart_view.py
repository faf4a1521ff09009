"""Curves stacked in lanes on a single plot, which redraws several times faster than one plot per curve."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPen

from hydrogui.core.decomposition import StationDecomposition
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.decomposition import build_stacked_chart, format_period
from hydrogui.presentation.formatting import format_number
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.chart import ChartView

_MAX_ANTIALIASED_POINTS = 40_000


class _CurvesItem(pg.GraphicsObject):
    """Draws all curves with a cosmetic pen: one item per curve, or a wider pen, is too slow for a slider drag."""

    def __init__(self) -> None:
        super().__init__()
        self._curves: list[tuple[QPainterPath, QPen]] = []
        self._bounds = QRectF()

    def show_traces(self, traces: Sequence[Trace]) -> None:
        self._curves = [
            (pg.arrayToQPath(trace.x, trace.y, finiteCheck=False), QPen(theme.get_color(trace.color), 0))
            for trace in traces
        ]
        self.prepareGeometryChange()
        x_min, x_max = np.asarray(traces[0].x)[[0, -1]] if traces else (0, 0)
        self._bounds = QRectF(x_min - 1, -len(traces), x_max - x_min + 2, len(traces) + 1)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_unused: Any) -> None:
        point_count = sum(path.elementCount() for path, _pen in self._curves)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, point_count < _MAX_ANTIALIASED_POINTS)
        for path, pen in self._curves:
            painter.strokePath(path, pen)


class StackedChartView(ChartView):
    def __init__(self, widest_label: str) -> None:
        self._curves_item = _CurvesItem()  # first, because the base constructor calls `_draw_traces`
        super().__init__()
        self.view_box.addItem(self._curves_item, ignoreBounds=True)
        self._source_chart = self.chart  # before scaling into lanes
        metrics = self.fontMetrics()  # a fixed axis width keeps the curves still while a slider changes the labels
        self._axes["left"].setWidth(metrics.horizontalAdvance(widest_label) + 2 * metrics.height())
        self._axes["left"].setGrid(False)

    def show_stack(self, chart: Chart, labels: list[str], result: StationDecomposition, keep_zoom: bool) -> None:
        self._source_chart = chart
        self._readout.hide()
        # A fixed y range keeps the lanes of adjacent views aligned at any zoom.
        self.view_box.setLimits(yMin=0.5 - len(labels), yMax=0.5, minYRange=len(labels))
        self.show_chart(build_stacked_chart(chart, labels, result), keep_zoom)
        self.scene().prepareForPaint()  # applying the y range while painting would trigger a second paint

    def _draw_traces(self, previous: Chart) -> None:
        self._curves_item.show_traces(self.chart.traces)

    def _update_trace_visibility(self) -> None:
        self._fit_view_range()

    def clear_stack(self) -> None:
        self._source_chart = Chart("", "", "", ())
        self.show_chart(self._source_chart)

    def describe_point(self, x: float, y: float) -> str:
        """Describe the unscaled value of the curve in the lane at `y`."""
        if not 0 <= (lane := round(-y)) < len(self._source_chart.traces):
            return ""
        trace = self._source_chart.traces[lane]
        xs, ys = np.asarray(trace.x), np.asarray(trace.y)
        index = np.abs(xs - x).argmin()
        if self._source_chart.x_kind == "month":
            x_text = format_month(round(xs[index]))
        else:
            period = format_period(12 / xs[index] if index else np.inf)
            x_text = _("{cycles:.2f} cycles a year, period {period}").format(cycles=xs[index], period=period)
        return f"{trace.name}\n{x_text}\n{self._source_chart.y_label}: {format_number(ys[index])}"

    def save(self, path: Path) -> None:
        """A CSV file gets the unscaled values."""
        stacked_chart = self.chart
        try:
            self.chart = self._source_chart if path.suffix.lower() == ".csv" else stacked_chart
            super().save(path)
        finally:
            self.chart = stacked_chart
