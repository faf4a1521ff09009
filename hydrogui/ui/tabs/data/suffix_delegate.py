"""An item delegate that draws a secondary text at the right of each item."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate

from hydrogui.ui.theme import SPACING, theme

SUFFIX_ROLE = Qt.ItemDataRole.UserRole


class SuffixDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: Any, index: Any) -> None:
        super().initStyleOption(option, index)
        metrics = option.fontMetrics
        reserved_width = (
            option.decorationSize.width() + metrics.horizontalAdvance(index.data(SUFFIX_ROLE)) + 4 * SPACING
        )
        option.text = metrics.elidedText(
            option.text, option.textElideMode, option.widget.viewport().width() - reserved_width
        )

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        painter.save()
        painter.setPen(theme.get_color("muted"))
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(option.rect.adjusted(0, 0, -SPACING, 0), alignment, index.data(SUFFIX_ROLE))
        painter.restore()
