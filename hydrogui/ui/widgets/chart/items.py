"""The pyqtgraph items that draw a chart's traces and guides."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath

from hydrogui.core.arrays import FloatArray
from hydrogui.presentation.chart_data import get_numeric_x
from hydrogui.presentation.content import Guide, Trace

BAND_OPACITY = 0.2
_DENSE_POINT_COUNT = 700  # longer traces are drawn thin, because a wide antialiased pen is slow
_DOWNSAMPLE_POINT_COUNT = 4000  # longer lines are reduced to the minimum and maximum of each pixel


def to_axis_scale(values: ArrayLike | None, is_log: bool) -> FloatArray:
    """Return `values` as floats; on a logarithmic axis their log10, with NaN for values that are not positive."""
    array = np.asarray(values, float)
    return np.log10(np.where(array > 0, array, np.nan)) if is_log else array


def _with_opacity(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


class BandItem(pg.GraphicsObject):
    def __init__(self, color: QColor) -> None:
        super().__init__()
        self._color, self._path = color, QPainterPath()

    def set_edges(self, x: FloatArray, lower: FloatArray, upper: FloatArray) -> None:
        """Build one polygon per run of finite points, downsampled to its envelope. All arrays have shape (n,)."""
        self.prepareGeometryChange()
        self._path = QPainterPath()
        finite = np.flatnonzero(np.isfinite(lower + upper))
        stride = 1 + len(finite) // _DENSE_POINT_COUNT
        for run in np.split(finite, np.flatnonzero(np.diff(finite) > stride) + 1) if len(finite) else ():
            starts, xs = np.arange(0, len(run), stride), x[run][::stride]
            minima, maxima = np.minimum.reduceat(lower[run], starts), np.maximum.reduceat(upper[run], starts)
            self._path.addPath(pg.arrayToQPath(np.r_[xs, xs[::-1]], np.r_[minima, maxima[::-1]]))
        self.informViewBoundsChanged()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._path.boundingRect()

    def paint(self, painter: QPainter, *_args: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._path.elementCount() < _DENSE_POINT_COUNT)
        painter.fillPath(self._path, self._color)


def create_trace_item(trace: Trace, color: QColor) -> Any:
    if trace.style == "band":
        return BandItem(_with_opacity(color, BAND_OPACITY))
    if trace.style == "bars":
        return pg.BarGraphItem(x=[0], height=[0], width=1, brush=color, pen=pg.mkPen(None))
    if trace.style == "points":
        return pg.ScatterPlotItem(pen=None, brush=_with_opacity(color, 0.8))
    item = pg.PlotDataItem(connect="finite", dynamicRangeLimit=None)
    item.curve.setSegmentedLineMode("on" if trace.style == "line" else "off")
    return item


def update_trace_item(
    item: Any, trace: Trace, color: QColor, is_log: bool, bar_traces: list[Trace], pixel_ratio: float
) -> None:
    """Set the data of `item`. The chart's `bar_traces` are grouped at each x; `pixel_ratio` scales line widths."""
    x, y = get_numeric_x(trace), to_axis_scale(trace.y, is_log)
    is_finite = np.isfinite(x + y)
    if trace.style == "band":
        item.set_edges(x, y, to_axis_scale(trace.upper, is_log))
    elif trace.style == "bars":
        width = 0.75 * (np.abs(np.diff(x)).min() if len(x) > 1 else 1) / len(bar_traces)
        offset = width * (bar_traces.index(trace) - (len(bar_traces) - 1) / 2)
        item.setOpts(x=x + offset, height=np.where(is_finite, y, 0), width=width)
    elif trace.style == "points":
        size = 9 if len(x) < 20 else 6 if len(x) < _DENSE_POINT_COUNT else 3
        item.setData(x[is_finite], y[is_finite], size=size, antialias=True)
    else:
        width = 1.0 if len(x) > _DENSE_POINT_COUNT else 1.5 if len(x) > 60 else 2.0
        style = Qt.PenStyle.DashLine if trace.style == "dashed" else Qt.PenStyle.SolidLine
        pen, is_long = pg.mkPen(color, width=width * pixel_ratio, style=style), len(x) >= _DOWNSAMPLE_POINT_COUNT
        # A point between two gaps has no line segment, so it gets a marker.
        is_isolated = is_finite & ~np.pad(is_finite, 1)[:-2] & ~np.pad(is_finite, 1)[2:]
        markers: dict[str, Any] = {"symbol": None}
        if not is_long and is_isolated.any():
            markers = {"symbol": "o", "symbolSize": 4.0 * is_isolated, "symbolPen": None, "symbolBrush": color}
        item.setData(x, y, pen=pen, **markers, antialias=not is_long, autoDownsample=is_long and is_finite.all())


class GuidesItem(pg.GraphicsObject):
    """Draws all of a chart's guides as one item, because a record may have hundreds of shaded gaps."""

    def __init__(self) -> None:
        super().__init__()
        self._guides: list[tuple[Guide, QColor]] = []
        self._log_y = False
        self.setZValue(-1)

    def set_guides(self, guides: list[tuple[Guide, QColor]], log_y: bool) -> None:
        self._guides, self._log_y = guides, log_y
        self.update()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def paint(self, painter: QPainter, *_args: Any) -> None:
        transform = painter.transform()
        viewport = transform.mapRect(self.boundingRect())
        painter.resetTransform()
        metrics, labels = QFontMetricsF(painter.font()), list[QRectF]()
        for guide, color in self._guides:
            bounds = [guide.value, guide.value if guide.end is None else guide.end]
            start, end = to_axis_scale(bounds, self._log_y and guide.axis == "y")
            rect = transform.mapRect(QRectF(QPointF(start, start), QPointF(end, end)))
            label = QRectF(0, 0, metrics.horizontalAdvance(guide.name) + 2, metrics.height())
            if guide.axis == "x":
                rect = QRectF(rect.left(), viewport.top(), rect.width(), viewport.height())
                left = min(max(rect.left(), viewport.left()) + 4, viewport.right() - label.width())
                label.moveTopLeft(QPointF(left, viewport.top()))
            else:
                rect = QRectF(viewport.left(), rect.top(), viewport.width(), rect.height())
                offset = label.height() if rect.top() - label.height() < viewport.top() else 0
                label.moveBottomRight(QPointF(viewport.right() - 4, max(rect.top(), viewport.top()) + offset))
            if not rect.adjusted(-1, -1, 1, 1).intersects(viewport):
                continue
            if guide.end is None:
                painter.setPen(pg.mkPen(color, width=1.2, style=Qt.PenStyle.DashLine, cosmetic=False))
                painter.drawLine(rect.topLeft(), rect.bottomRight())
            else:
                painter.fillRect(rect.adjusted(0, 0, 1, 0), _with_opacity(color, 0.16))
            if guide.name:
                while guide.axis == "x" and any(label.intersects(other) for other in labels):
                    label.translate(0, label.height())
                labels.append(label)
                painter.setPen(color)
                painter.drawText(label, guide.name)
