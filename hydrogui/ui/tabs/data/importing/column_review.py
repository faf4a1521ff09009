"""Shows how each column was read and what the reader assumed, and lets the user include a column or change its kind."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QTableView, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import StationData
from hydrogui.presentation.content import Column, Table
from hydrogui.presentation.stations import KIND_LABELS, ColumnReading, describe_import_notes, list_column_readings
from hydrogui.ui.widgets.controls import ValueComboBox, create_clipped_label
from hydrogui.ui.widgets.layout import create_column, create_frame, create_row, create_tab_widget
from hydrogui.ui.widgets.table_view import TableView

_MAX_NOTES = 200


class ColumnReview(QWidget):
    kind_selected = Signal(str, str)  # a series or column, and its `KindChoice`

    def __init__(self) -> None:
        super().__init__()
        self._readings: list[ColumnReading] = []
        self._selected_name = ""
        self._kind_labels = {kind: _(label) for kind, label in KIND_LABELS.items()}
        self._kind_labels |= {"flow": _("Flow (a station)"), "skip": _("Left out")}  # type: ignore[dict-item]
        self.table_view, self.note_list = TableView(), QListWidget()
        self.note_list.setWordWrap(True)
        self.table_view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table_view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table_view.row_selected.connect(self._on_row_selected)
        self.kind_selector = ValueComboBox(self._kind_labels, _("Include the selected column, or correct its kind."))
        self.kind_selector.fit_to_contents().value_selected.connect(self._on_kind_selected)
        self._selection_label = create_clipped_label()
        editor = create_row(self.kind_selector, (self._selection_label, 1))
        columns = create_frame(create_column((self.table_view, 1), editor))
        self._pages = create_tab_widget((_("Columns"), columns), ("", self.note_list))
        self.setLayout(create_column(self._pages))

    def show_data(self, data: StationData) -> None:
        self._readings = list_column_readings(data.files[0])
        titles = (_("Series"), _("Read as"), _("Unit"), _("Monthly value"), _("Reason"))
        rows = [(r.name, self._kind_labels[r.kind], r.unit, r.aggregation, r.reason) for r in self._readings]  # type: ignore[index]
        self.table_view.show_table(Table(_("Columns"), [Column(title, "text") for title in titles], rows))
        index = next((i for i, reading in enumerate(self._readings) if reading.name == self._selected_name), 0)
        self.table_view.selectRow(list(self.table_view.table_model.row_order).index(index))
        notes = describe_import_notes(data, {series.name for series in data.source_series})
        self.note_list.clear()
        self.note_list.addItems(notes[:_MAX_NOTES] or [_("Nothing was assumed or left out.")])
        self._pages.setTabText(1, _("Assumed and left out ({count})").format(count=len(notes)))

    def _on_row_selected(self, index: int) -> None:
        reading = self._readings[index]
        self._selected_name = reading.name
        self.kind_selector.set_value(reading.kind)
        self._selection_label.setText(_("Change how the selected column, {name}, is read.").format(name=reading.name))

    def _on_kind_selected(self, kind: str) -> None:
        self.kind_selected.emit(self._selected_name, kind)
