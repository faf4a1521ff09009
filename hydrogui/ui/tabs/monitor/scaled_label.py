"""A label whose font grows with the window, so that a large screen can be read across the room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QLabel

from hydrogui.ui.widgets.controls import set_tone


class ScaledLabel(QLabel):
    def __init__(self, point_size: float, is_bold: bool = False, wrap: bool = False, role: str = "") -> None:
        super().__init__(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
        self._point_size = point_size
        self.setProperty("role", role)
        self.setMinimumWidth(1)
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
        self.setFont(font)
        self.set_scale(1)

    def set_scale(self, scale: float) -> None:
        font = self.font()
        font.setPointSizeF(max(9, self._point_size * scale))
        self.setFont(font)

    def show_text(self, text: str, tone: str = "") -> None:
        self.setText(text)
        set_tone(self, tone)
