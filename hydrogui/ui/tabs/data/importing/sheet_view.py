"""A read-only grid of a sheet's cells, colored by the role that the reader assigned to them."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QTableView

from hydrogui.core.i18n import _
from hydrogui.core.tables import format_column_letters
from hydrogui.presentation.stations import SheetPreview
from hydrogui.ui.theme import theme

ROLE_COLORS = {"header": "second", "dates": "accent", "values": "good"}
EMPTY_SHEET = SheetPreview("", (), (), (), "", "")

_Role = Qt.ItemDataRole


class _SheetModel(QAbstractTableModel):
    sheet = EMPTY_SHEET

    def rowCount(self, parent: Any = None) -> int:
        return len(self.sheet.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.sheet.rows[0]) if self.sheet.rows else 0

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.BackgroundRole:
            cell_role = self.sheet.get_cell_role(self.sheet.row_indices[index.row()], index.column())
            return theme.get_color(ROLE_COLORS[cell_role], 0.22) if cell_role else None
        return self.sheet.rows[index.row()][index.column()] if role == _Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return format_column_letters(section)
        return str(self.sheet.row_indices[section] + 1) if section < len(self.sheet.rows) else None


class SheetView(QTableView):
    option_selected = Signal(str, object)  # a field of `ReadOptions` and its value, from the context menu

    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self._model = _SheetModel()
        self.setModel(self._model)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(_("This row is the header"), self._emit_header_row)
        self.addAction(_("These columns hold the dates"), lambda: self._emit_columns("date_columns"))
        self.addAction(_("These columns hold the values"), lambda: self._emit_columns("value_columns"))

    def show_sheet(self, sheet: SheetPreview) -> None:
        self._model.beginResetModel()
        self._model.sheet = sheet
        self._model.endResetModel()
        measure_text = self.fontMetrics().horizontalAdvance
        table_start = sheet.regions[0].rows.start if sheet.regions else 0
        for column, cells in enumerate(zip(*sheet.rows[max(table_start - 1, 0) :][:12], strict=True)):
            self.setColumnWidth(column, min(max(64, 16 + max(map(measure_text, cells))), 260))
        self.clearSpans()
        for row, cells in enumerate(sheet.rows[:table_start]):
            if len(cells) > 1 and not any(cells[1:]):  # a title overflows into empty cells, as in Excel
                self.setSpan(row, 0, 1, len(cells))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(max(table_start - 10, 0))
        if sheet.error_cell:
            self.setCurrentIndex(self._model.index(*sheet.error_cell))

    def _emit_header_row(self) -> None:
        if self.currentIndex().isValid():
            self.option_selected.emit("header_row", self._model.sheet.row_indices[self.currentIndex().row()] + 1)

    def _emit_columns(self, option: str) -> None:
        columns = sorted({index.column() for index in self.selectedIndexes()})
        self.option_selected.emit(option, tuple(map(format_column_letters, columns)))
