"""The dialog that appends one month's value to every series."""

import math
from statistics import mode
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.parsing import parse_user_number
from hydrogui.core.timeseries import Month, StationSeries, format_month
from hydrogui.presentation.content import Column, Table
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.theme import MARGIN, theme
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_card, create_column, create_row
from hydrogui.ui.widgets.table_view import TableModel, TableView

_Role, _Flag, _Trigger = Qt.ItemDataRole, Qt.ItemFlag, TableView.EditTrigger
_INPUT_COLUMN = 3


class _InputModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.texts_by_row: dict[int, str] = {}

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | _Flag.ItemIsEditable if index.column() == _INPUT_COLUMN else _Flag.ItemIsEnabled

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if index.column() == _INPUT_COLUMN and role == _Role.BackgroundRole:
            return theme.get_color("accent", 0.12)
        if index.column() == _INPUT_COLUMN and role in (_Role.DisplayRole, _Role.EditRole):
            return self.texts_by_row.get(index.row(), "")
        return super().data(index, role)

    def setData(self, index: Any, value: Any, role: int = _Role.EditRole) -> bool:
        self.texts_by_row[index.row()] = str(value).strip()
        self.dataChanged.emit(index, index)
        return True


class NewMonthDialog(QDialog):
    month_added = Signal(str)  # a status message

    def __init__(self, history: EditHistory, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Add the newest month"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._history, self._series = history, history.data.record.series
        self._warned_values: dict[str, float] = {}  # by series name; accepted if submitted again
        next_month = mode(series.end for series in history.data.record.stations or self._series) + 1
        months = sorted({*range(next_month - 1, next_month + 3), *(series.end + 1 for series in self._series)})
        month_labels = {month: format_month(month) for month in months}
        self.month_selector = ValueComboBox(month_labels, _("The month that the values are for.")).fit_to_contents()
        self.month_selector.set_value(next_month)
        self.month_selector.value_selected.connect(self._update_table)
        self.model, self.notice = _InputModel(), Notice()
        self._table_view = TableView(self.model)
        self._table_view.setSortingEnabled(False)
        self._table_view.setEditTriggers(_Trigger.AnyKeyPressed | _Trigger.DoubleClicked | _Trigger.SelectedClicked)
        self._table_view.itemDelegate().closeEditor.connect(self._on_editor_closed)
        self._table_view.addAction(_("Paste a column"), QKeySequence(QKeySequence.StandardKey.Paste), self.paste)
        self.add_button = create_button(_("Add"), self.accept, "primary")
        buttons = (self.add_button, create_button(_("Cancel"), self.reject))
        for button in buttons:
            button.setAutoDefault(False)  # Enter moves to the next row
        hint = create_label(_("Type the values or paste a column. Leave blank what has not come in yet."), "secondary")
        header = create_row(create_label(_("Month")), self.month_selector, STRETCH, hint)
        card = create_card(self._table_view, margin=4)
        self.setLayout(create_column(header, (card, 1), self.notice, create_row(STRETCH, *buttons), margin=MARGIN))
        self.resize(720, min(560, 200 + 26 * len(self._series)))
        self._update_table()
        self._table_view.setCurrentIndex(self.model.index(0, _INPUT_COLUMN))
        self._table_view.setFocus()

    def _update_table(self) -> None:
        month, rows = self.month_selector.value, []
        for series in self._series:
            values = series.values[(month - series.start) % 12 :: 12]
            median = math.nan if np.isnan(values).all() else float(np.nanmedian(values))
            rows.append((series.name, median, series.get_value(month - 1), None, series.unit))
        columns = (
            Column(_("Series"), "text"),
            Column(_("Median"), tooltip=_("The median for this month of the year.")),
            Column(format_month(month - 1)),
            Column(format_month(month)),
            Column(_("Unit"), "text"),
        )
        self._table_view.show_table(Table(self.windowTitle(), columns, rows))

    def _on_editor_closed(self, _editor: QWidget, hint: Any) -> None:
        next_row = self._table_view.currentIndex().row() + 1
        if hint.name == "SubmitModelCache" and next_row < len(self._series):
            self._table_view.setCurrentIndex(self.model.index(next_row, _INPUT_COLUMN))

    def paste(self) -> None:
        """Paste a column or a row of cells, starting at the current series."""
        lines = QGuiApplication.clipboard().text().splitlines()
        cells = lines[0].split("\t") if len(lines) == 1 else lines
        first_row = max(self._table_view.currentIndex().row(), 0)
        for row, cell in zip(range(first_row, len(self._series)), cells, strict=False):
            self.model.setData(self.model.index(row, _INPUT_COLUMN), cell)

    def _parse_values(self) -> dict[StationSeries, float]:
        values = {}
        for row, text in sorted(self.model.texts_by_row.items()):
            try:
                if (value := parse_user_number(text)) is not None:
                    values[self._series[row]] = value
            except InputError as error:
                raise InputError(f"{self._series[row].name}: {error}") from error
        if not values:
            raise InputError(_("Type at least one value."))
        return values

    def accept(self) -> None:
        self.add_button.setFocus()  # commits the open cell editor
        month, data = self.month_selector.value, self._history.data
        try:
            values = self._parse_values()
        except InputError as error:
            self.notice.show_error(error)
            return
        suspect = {series.name: value for series, value in values.items() if _is_suspect(series, month, value)}
        if suspect.items() - self._warned_values.items():
            self._warned_values = suspect
            text = _("Check {names}: far outside the record, or replacing a value. Press Add again if it is right.")
            self.notice.show_message(text.format(names=", ".join(list(suspect)[:5])), "warning")
            return
        corrections = [data.create_correction(series.name, month, value) for series, value in values.items()]
        month_label = format_month(month)
        self._history.commit(data.with_corrections(corrections), _("Add {month}").format(month=month_label))
        self.month_added.emit(_("Added {month} to {count} series").format(month=month_label, count=len(values)))
        super().accept()


def _is_suspect(series: StationSeries, month: Month, value: float) -> bool:
    """Return whether `value` overwrites a value or lies far outside the range of `series`."""
    low, high = np.fmin.reduce(series.values), np.fmax.reduce(series.values)
    lower_bound = low / 3 if low >= 0 and series.kind != "temperature" else low - (high - low) / 2
    return not math.isnan(series.get_value(month)) or not lower_bound <= value <= high + (high - low) / 2
