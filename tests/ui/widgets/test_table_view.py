import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from hydrogui.presentation.content import Column, Table
from hydrogui.ui.widgets.table_view import TableView


def test_table_sorts_by_value_and_copies_as_tsv(qtbot):
    view = TableView()
    qtbot.addWidget(view)
    view.show_table(
        Table("", [Column("Name", "text"), Column("Flow")], [("=a", 10.0), ("b", np.nan), ("c\td", 9.123456)])
    )
    view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    view.copy_to_clipboard()
    assert QGuiApplication.clipboard().text() == 'Name\tFlow\n"c\td"\t9.123456\n\'=a\t10\nb\t\n'
