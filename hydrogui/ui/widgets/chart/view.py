"""The chart widget: drag to pan, scroll to zoom, double-click to reset, right-click to copy or save."""

import html
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QHideEvent, QMouseEvent, QPaintDevice, QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QMenu, QMessageBox

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart, Trace
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.chart.axis import ChartAxis
from hydrogui.ui.widgets.chart.export import render_image, save_chart
from hydrogui.ui.widgets.chart.header import ChartHeader, LegendEntry
from hydrogui.ui.widgets.chart.hover import format_hover_text
from hydrogui.ui.widgets.chart.items import BAND_OPACITY, GuidesItem, create_trace_item, update_trace_item
from hydrogui.ui.widgets.chart.ranges import compute_view_range
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.file_dialogs import find_export_context, prompt_save_path

_EMPTY_CHART = Chart("", "", "", ())
_get_tick_settings = attrgetter("y_ticks", "x_kind", "log_y", "categories")


class ChartView(pg.GraphicsView):
    def __init__(self, export_pixel_ratio: float | None = None) -> None:
        """With `export_pixel_ratio`, the view uses the light theme and scales its pens by that ratio."""
        super().__init__()
        self.chart = _EMPTY_CHART
        self._export_pixel_ratio = export_pixel_ratio
        self._trace_items: list[Any] = []
        self._is_zoomed = False
        self._linked_views: list[ChartView] = []
        self.view_box = pg.ViewBox(enableMenu=False)
        self.view_box.disableAutoRange()
        self.view_box.setMouseEnabled(y=False)
        self.view_box.sigRangeChangedManually.connect(self._on_range_changed)
        self._axes = {side: ChartAxis(side, self.view_box) for side in ("bottom", "left")}
        self._header, self._guides = ChartHeader(), GuidesItem()
        self._header.entry_toggled.connect(self._update_trace_visibility)
        self.view_box.addItem(self._guides, ignoreBounds=True)
        self._grid = self._build_layout()
        self.setMinimumSize(160, 110)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._readout = create_label(role="readout")
        self._readout.setParent(self)
        self._readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._readout.hide()
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _build_layout(self) -> QGraphicsGridLayout:
        """Replaces `pg.PlotItem`, whose constructor spends most of its time on an unused settings form."""
        container, grid = pg.GraphicsWidget(), QGraphicsGridLayout()
        grid.setContentsMargins(8, 6, 14, 4)
        grid.setSpacing(0)
        grid.addItem(self._header, 0, 0, 1, 2)
        grid.addItem(self._axes["left"], 1, 0)
        grid.addItem(self.view_box, 1, 1)
        grid.addItem(self._axes["bottom"], 2, 1)
        grid.setRowStretchFactor(1, 1)
        grid.setColumnStretchFactor(1, 1)
        container.setLayout(grid)
        self.setCentralItem(container)
        return grid

    def sizeHint(self) -> QSize:
        return QSize(400, 200)

    def _get_color(self, key: str, alpha: float = 1.0) -> QColor:
        return theme.get_color(key, alpha, False if self._export_pixel_ratio else None)

    def _apply_theme(self) -> None:
        self.setBackground(self._get_color("card"))
        for axis in self._axes.values():
            axis.setPen(self._get_color("border"), width=self._export_pixel_ratio or 1)
            axis.setTextPen(self._get_color("secondary"))
        chart, self.chart = self.chart, _EMPTY_CHART
        self.show_chart(chart, keep_zoom=True)

    def show_chart(self, chart: Chart, keep_zoom: bool = False) -> None:
        """Draw `chart`. Reuses the previous chart's items, so it is fast enough to call on every slider move."""
        previous, self.chart = self.chart, chart
        self._is_zoomed &= keep_zoom
        self._readout.hide()
        for side, label in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis, text = self._axes[side], html.escape(label)
            axis.chart = chart
            if text != axis.labelText or previous is _EMPTY_CHART:
                axis.setLabel(text, color=self._get_color("secondary").name())
        if _get_tick_settings(chart) != _get_tick_settings(previous):
            self._axes["left"].setTicks([list(chart.y_ticks)] if chart.y_ticks else None)
            self._axes["bottom"].setTicks(None)
        self._draw_traces(previous)
        self._guides.set_guides([(guide, self._get_color(guide.color)) for guide in chart.guides], chart.log_y)
        self._header.set_content(chart.title, self._build_legend(), self._get_color("text"))
        self._update_trace_visibility()

    def _draw_traces(self, previous: Chart) -> None:
        traces, reused_count = self.chart.traces, 0
        for old, new in zip(previous.traces, traces, strict=False):
            if (old.style, old.color) != (new.style, new.color):
                break
            reused_count += 1
        for item in self._trace_items[reused_count:]:
            self.view_box.removeItem(item)
        new_items = [create_trace_item(trace, self._get_color(trace.color)) for trace in traces[reused_count:]]
        self._trace_items[reused_count:] = new_items
        for item in new_items:
            self.view_box.addItem(item, ignoreBounds=True)
        pixel_ratio = self._export_pixel_ratio or self.devicePixelRatioF()
        bar_traces = [trace for trace in traces if trace.style == "bars"]
        for item, trace in zip(self._trace_items, traces, strict=True):
            update_trace_item(item, trace, self._get_color(trace.color), self.chart.log_y, bar_traces, pixel_ratio)

    def _build_legend(self) -> list[LegendEntry]:
        entries: dict[str, LegendEntry] = {}
        band_colors: list[str] = []
        for trace in self.chart.traces:
            band_colors += [trace.color] * (trace.style == "band")
            # Nested bands of one color are alpha-composited, and the swatch shows the composite opacity.
            opacity = 1 - (1 - BAND_OPACITY) ** band_colors.count(trace.color) if trace.style == "band" else 1
            if trace.name and trace.name not in entries and not self.chart.y_ticks:
                entries[trace.name] = LegendEntry(trace.name, trace.style, self._get_color(trace.color, opacity))
        return list(entries.values())

    @property
    def _visible_traces(self) -> list[Trace]:
        return [trace for trace in self.chart.traces if trace.name not in self._header.hidden_names]

    @property
    def _zoom_range(self) -> Any:
        return self.view_box.viewRange()[0] if self._is_zoomed else None

    def _update_trace_visibility(self) -> None:
        for item, trace in zip(self._trace_items, self.chart.traces, strict=True):
            item.setVisible(trace.name not in self._header.hidden_names)
        self._fit_view_range()

    def _fit_view_range(self) -> None:
        view_range = compute_view_range(self.chart, self._visible_traces, self._zoom_range)
        if view_range and view_range != self.view_box.viewRange():
            self.view_box.setRange(xRange=view_range[0], yRange=view_range[1], padding=0)

    def link_x_axes(self, *others: ChartView) -> None:
        """Synchronize the x range of this view and `others`."""
        views = [self, *others]
        for view in views:
            view._linked_views = [other for other in views if other is not view]

    def _on_range_changed(self) -> None:
        self.set_x_range(self.view_box.viewRange()[0])

    def set_x_range(self, x_range: tuple[float, float] | None) -> None:
        """Zoom this view and the linked views to `x_range`; None resets the zoom."""
        for view in (self, *self._linked_views):
            view._is_zoomed = x_range is not None
            if x_range is not None:
                view.view_box.setXRange(*x_range, padding=0)
            view._fit_view_range()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.set_x_range(None)

    def describe_point(self, x: float, y: float) -> str:
        """Return the hover text for a point in axis coordinates."""
        return format_hover_text(self.chart, self._visible_traces, x, y, self.view_box.viewPixelSize())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        cursor = event.position().toPoint()
        point = self.view_box.mapSceneToView(self.mapToScene(cursor))
        is_hovering = not event.buttons() and self.view_box.viewRect().contains(point)
        self._readout.setText(self.describe_point(point.x(), point.y()) if is_hovering else "")
        self._readout.adjustSize()
        width, height = self._readout.width(), self._readout.height()
        x = cursor.x() + 14 if cursor.x() + 14 + width < self.width() else max(0, cursor.x() - 14 - width)
        self._readout.move(x, max(0, min(cursor.y() + 14, self.height() - height)))
        self._readout.setVisible(bool(self._readout.text()))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._readout.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._readout.hide()  # a tab change by keyboard sends no leave event

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(_("Copy image"), self.copy_to_clipboard)
        menu.addAction(_("Save as PNG, SVG or CSV…"), self._prompt_save)
        menu.addSeparator()
        menu.addAction(_("Reset zoom"), lambda: self.set_x_range(None))
        menu.popup(event.globalPos())

    def copy_to_clipboard(self) -> None:
        QGuiApplication.clipboard().setImage(render_image(self.size(), self._render_for_export))

    def _prompt_save(self) -> None:
        if (context := find_export_context(self)) and context.recompute_if_stale():
            message = _("The results are out of date, and are being recomputed. Save the chart when they appear.")
            QMessageBox.information(self, "hydrogui", message)
            return
        filters = {_("PNG image"): "*.png", _("SVG image"): "*.svg", _("CSV data"): "*.csv"}
        if path := prompt_save_path(self, _("Save the plot"), filters, self.chart.title):
            try:
                self.save(path)
            except InputError as error:
                QMessageBox.warning(self, "hydrogui", str(error))

    def save(self, path: Path) -> None:
        save_chart(path, self.chart, self, self._render_for_export)

    def _render_for_export(self, device: QPaintDevice) -> None:
        view = ChartView(device.devicePixelRatioF())
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.resize(self.size())
        view._header.hidden_names = self._header.hidden_names
        view.show()
        view.show_chart(self.chart)
        view.set_x_range(self._zoom_range)
        for _pass in range(2):  # an axis computes its width while painting
            view.grab()
            view._grid.activate()
        with QPainter(device) as painter:
            view.render(painter, QRectF(view.rect()), view.rect())
        view.deleteLater()
