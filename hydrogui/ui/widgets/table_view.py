"""A sortable view of a `Table` that copies its cells as tab-separated text."""

import csv
import io
import textwrap
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMenu, QTableView

from hydrogui.core.files import format_csv_cell
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Table
from hydrogui.presentation.formatting import format_cell, is_missing, to_export_value

_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_WIDTH_SAMPLE_ROWS = 40
_MAX_COLUMN_WIDTH = 420  # pixels


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", (), ())
        self.row_order: Sequence[int] = ()  # maps a view row to an index into `table.rows`

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table, self.row_order = table, range(len(table.rows))
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.row_order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.table.columns)

    def _get_alignment(self, column: int) -> Qt.AlignmentFlag:
        is_left_aligned = self.table.columns[column].is_left_aligned
        return (_Align.AlignLeft if is_left_aligned else _Align.AlignRight) | _Align.AlignVCenter

    def get_indent(self, column: int) -> str:
        """Return the padding that separates a left-aligned column from a right-aligned one before it."""
        columns = self.table.columns
        return "    " if column and columns[column].is_left_aligned and not columns[column - 1].is_left_aligned else ""

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            row, column = self.table.rows[self.row_order[index.row()]], index.column()
            return self.get_indent(column) + format_cell(row[column], self.table.columns[column])
        return self._get_alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.columns):
            return None
        if role == _Role.TextAlignmentRole:
            return self._get_alignment(section)
        if role == _Role.DisplayRole:
            return textwrap.indent(self.table.columns[section].title, self.get_indent(section))
        return self.table.columns[section].tooltip if role == _Role.ToolTipRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Sort by value with missing cells last. An out-of-range `column` restores the table's order."""
        self.beginResetModel()
        self.row_order = range(len(self.table.rows))
        if 0 <= column < len(self.table.columns):
            cells: list[Any] = [row[column] for row in self.table.rows]
            present = [index for index in self.row_order if not is_missing(cells[index])]
            is_descending = order == Qt.SortOrder.DescendingOrder
            present.sort(key=lambda index: (isinstance(cells[index], str), cells[index]), reverse=is_descending)
            self.row_order = present + [index for index in self.row_order if is_missing(cells[index])]
        self.endResetModel()


class TableView(QTableView):
    row_selected = Signal(int)  # an index into `table.rows`, independent of the sort order

    def __init__(self, model: TableModel | None = None) -> None:
        super().__init__()
        self.table_model = model or TableModel()
        self.setModel(self.table_model)
        self._content_widths: list[int] = []
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().currentRowChanged.connect(self._on_current_row_changed)

    @property
    def table(self) -> Table:
        return self.table_model.table

    def show_table(self, table: Table) -> None:
        header = self.horizontalHeader()
        if table.columns != self.table.columns:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table_model.set_table(table)
        if header.sortIndicatorSection() >= 0:
            self.table_model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.setAccessibleName(table.title)
        # Measure a sample of the text. Qt's own sizing queries every role of every cell, and is ten times slower.
        sample = table.rows[:: max(1, len(table.rows) // _WIDTH_SAMPLE_ROWS * (1 + len(table.columns) // 20))]
        measure_text, self._content_widths = self.fontMetrics().horizontalAdvance, []
        for index, column in enumerate(table.columns):
            texts = (*column.title.split("\n"), *(format_cell(row[index], column) for row in sample))
            width = 18 + measure_text(self.table_model.get_indent(index)) + max(map(measure_text, texts))
            self._content_widths.append(min(_MAX_COLUMN_WIDTH, width))
        self._resize_columns()

    def _resize_columns(self) -> None:
        extra_width = max(0, self.viewport().width() - sum(self._content_widths)) // max(1, len(self._content_widths))
        for index, width in enumerate(self._content_widths):
            self.setColumnWidth(index, width + extra_width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_columns()

    def _on_current_row_changed(self, index: Any) -> None:
        if index.isValid():
            self.row_selected.emit(self.table_model.row_order[index.row()])

    def _get_selection(self) -> tuple[list[int], list[int]]:
        selection = self.selectionModel().selection()
        blocks = [selection.at(index) for index in range(selection.count())]
        rows = sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})
        columns = sorted({column for block in blocks for column in range(block.left(), block.right() + 1)})
        return [self.table_model.row_order[row] for row in rows], columns

    def get_selected_rows(self) -> list[int]:
        """Return indices into `table.rows`."""
        return self._get_selection()[0]

    def copy_to_clipboard(self, whole_table: bool = False) -> None:
        """Copy the selection, or the whole table if there is none. The header is included when every row is."""
        table, (rows, columns) = self.table, self._get_selection()
        if whole_table or not rows:
            rows, columns = list(self.table_model.row_order), list(range(len(table.columns)))
        lines = [[to_export_value(table.rows[row][index], table.columns[index]) for index in columns] for row in rows]
        if len(rows) == len(table.rows):
            lines.insert(0, [table.columns[index].title.replace("\n", " ") for index in columns])
        buffer = io.StringIO()
        csv.writer(buffer, "excel-tab", lineterminator="\n").writerows([map(format_csv_cell, line) for line in lines])
        QGuiApplication.clipboard().setText(buffer.getvalue())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_to_clipboard()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.addAction(_("Copy"), self.copy_to_clipboard)
        menu.addAction(_("Copy the whole table"), lambda: self.copy_to_clipboard(whole_table=True))
        menu.popup(event.globalPos())
