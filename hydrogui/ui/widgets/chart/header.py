"""A chart's title and legend, drawn in the graphics scene so that exported images include them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

_SWATCH_WIDTH, _SPACING = 18, 14  # pixels


@dataclass(frozen=True)
class LegendEntry:
    name: str
    style: str
    color: QColor


class ChartHeader(pg.GraphicsWidget):
    entry_toggled = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._title, self._text_color = "", QColor()
        self._entries: list[LegendEntry] = []
        self.hidden_names: set[str] = set()
        self._font, self._bold_font = QApplication.font(), QApplication.font()
        self._bold_font.setWeight(QFont.Weight.DemiBold)
        self._line_height = QFontMetricsF(self._font).height() + 4

    def set_content(self, title: str, entries: list[LegendEntry], text_color: QColor) -> None:
        if (title, entries, text_color) != (self._title, self._entries, self._text_color):
            self._title, self._entries, self._text_color = title, entries, text_color
            self._update_height()
            self.update()

    def _lay_out_entries(self) -> Iterator[tuple[LegendEntry, QRectF]]:
        x = QFontMetricsF(self._bold_font).horizontalAdvance(self._title) + _SPACING * 1.5 if self._title else 0.0
        y = 0.0
        for entry in self._entries:
            width = _SWATCH_WIDTH + 5 + QFontMetricsF(self._font).horizontalAdvance(entry.name)
            if x and x + width > self.size().width():
                x, y = 0.0, y + self._line_height
            yield entry, QRectF(x, y, width + 1, self._line_height)
            x += width + _SPACING

    def _update_height(self) -> None:
        title_height = self._line_height if self._title else 0
        height = max((rect.bottom() for _entry, rect in self._lay_out_entries()), default=title_height)
        if height + 4 != self.maximumHeight():
            self.setFixedHeight(height + 4)

    def resizeEvent(self, event: Any) -> None:
        self._update_height()

    def paint(self, painter: QPainter, *_args: Any) -> None:
        align, width = Qt.AlignmentFlag.AlignVCenter, self.size().width()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self._text_color)
        painter.setFont(self._bold_font)
        title = QFontMetricsF(self._bold_font).elidedText(self._title, Qt.TextElideMode.ElideRight, width)
        painter.drawText(QRectF(0, 0, width, self._line_height), align, title)
        painter.setFont(self._font)
        for entry, rect in self._lay_out_entries():
            painter.setOpacity(0.35 if entry.name in self.hidden_names else 1)
            painter.setPen(self._text_color)
            painter.drawText(rect.adjusted(_SWATCH_WIDTH + 5, 0, 0, 0), align, entry.name)
            left, y = rect.left(), rect.center().y()
            if entry.style in ("band", "bars"):
                painter.fillRect(QRectF(left, y - 5, _SWATCH_WIDTH, 10), entry.color)
            elif entry.style == "points":
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(entry.color)
                painter.drawEllipse(QPointF(left + _SWATCH_WIDTH - 5, y), 3.5, 3.5)
            else:
                dash = [2, 2] if entry.style == "dashed" else None
                painter.setPen(pg.mkPen(entry.color, width=2, dash=dash, cosmetic=False))
                painter.drawLine(QPointF(left, y), QPointF(left + _SWATCH_WIDTH, y))

    def mouseClickEvent(self, event: Any) -> None:
        for entry, rect in self._lay_out_entries():
            if event.button() == Qt.MouseButton.LeftButton and rect.contains(event.pos()):
                event.accept()
                self.hidden_names ^= {entry.name}
                self.update()
                self.entry_toggled.emit(entry.name)
