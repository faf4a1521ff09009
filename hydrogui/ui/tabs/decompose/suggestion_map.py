"""A heat map of the BIC over the grid of K and α that a suggestion searched. A click selects a pair."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from hydrogui.core.decomposition import Suggestion
from hydrogui.core.i18n import _
from hydrogui.ui.theme import theme

_Align = Qt.AlignmentFlag
_AXIS_WIDTH, _ROW_HEIGHT = 42, 16
_HALF_OPACITY_BIC = 30.0  # the excess over the suggestion's BIC at which a cell is half opaque


class SuggestionMap(QWidget):
    parameters_selected = Signal(int, float)  # K, α

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self._current_parameters = (0, 0.0)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(_("Map of K and α"))
        self.show_suggestion(None)

    def show_suggestion(self, suggestion: Suggestion | None) -> None:
        self.suggestion = suggestion
        self.setFixedHeight(_ROW_HEIGHT * (len(suggestion.alphas) + 2) if suggestion else 0)
        self.update()

    def set_current_parameters(self, mode_count: int, alpha: float) -> None:
        self._current_parameters = (mode_count, alpha)
        self.update()

    def compute_cell_rects(self) -> dict[tuple[int, int], QRectF]:
        """Return the rectangle of each (K index, α index). α increases upwards."""
        if not self.suggestion:
            return {}
        column_count, row_count = self.suggestion.scores.shape
        width = (self.width() - _AXIS_WIDTH - 1) / column_count
        return {
            (column, row): QRectF(_AXIS_WIDTH + column * width, _ROW_HEIGHT * depth + 1, width, _ROW_HEIGHT)
            for column in range(column_count)
            for row, depth in enumerate(reversed(range(row_count)))
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (suggestion := self.suggestion):
            return
        with QPainter(self) as painter:
            font = painter.font()
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            for (column, row), rect in self.compute_cell_rects().items():
                mode_count, alpha = suggestion.mode_counts[column], suggestion.alphas[row]
                self._paint_cell(painter, suggestion, (column, row), rect.adjusted(0, 0, -1, -1))
                painter.setPen(theme.get_color("secondary"))
                if column == 0:
                    label_rect = QRectF(0, rect.top(), _AXIS_WIDTH - 4, _ROW_HEIGHT)
                    painter.drawText(label_rect, _Align.AlignRight | _Align.AlignVCenter, f"{alpha:g}")
                if row == 0:
                    painter.drawText(rect.translated(0, _ROW_HEIGHT), _Align.AlignCenter, str(mode_count))
            caption_rect = QRectF(0, self.height() - _ROW_HEIGHT, self.width(), _ROW_HEIGHT)
            painter.drawText(caption_rect, _Align.AlignCenter, _("K across, α up. Stronger blue fits better."))

    def _paint_cell(self, painter: QPainter, suggestion: Suggestion, cell: tuple[int, int], rect: QRectF) -> None:
        parameters = (suggestion.mode_counts[cell[0]], suggestion.alphas[cell[1]])
        is_valid, is_suggested = suggestion.sound[cell], parameters == (suggestion.modes, suggestion.alpha)
        if is_valid:
            opacity = 1 / (1 + max(suggestion.scores[cell], 0) / _HALF_OPACITY_BIC)
            painter.fillRect(rect, theme.get_color("accent", 0.05 + 0.95 * opacity))
        if is_suggested or not is_valid:
            painter.setPen(theme.get_color("card" if is_valid else "disabled"))
            painter.drawText(rect, _Align.AlignCenter, "★" if is_suggested else "×")
        if parameters == self._current_parameters:
            painter.setPen(QPen(theme.get_color("second"), 2))
            painter.drawRect(rect.adjusted(1, 1, -1, -1))

    def _find_cell(self, position: QPointF) -> tuple[int, int] | None:
        return next((cell for cell, rect in self.compute_cell_rects().items() if rect.contains(position)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        if (suggestion := self.suggestion) and (cell := self._find_cell(event.position())):
            if suggestion.sound[cell]:
                template = _("K = {modes}, α = {alpha:g}: BIC {score:.0f} above the suggestion's")
            else:
                template = _("K = {modes}, α = {alpha:g}: modes overlap, or VMD does not converge")
            mode_count, alpha = suggestion.mode_counts[cell[0]], suggestion.alphas[cell[1]]
            text = template.format(modes=mode_count, alpha=alpha, score=suggestion.scores[cell])
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (suggestion := self.suggestion) and (cell := self._find_cell(event.position())):
            self.parameters_selected.emit(suggestion.mode_counts[cell[0]], suggestion.alphas[cell[1]])
