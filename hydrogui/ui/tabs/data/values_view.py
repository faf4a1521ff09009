"""The page on which a series' values are corrected, excluded and restored."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.parsing import parse_user_number
from hydrogui.core.tables.stations import Correction
from hydrogui.core.timeseries import QualityIssue, StationSeries
from hydrogui.presentation.stations import ISSUE_LABELS, format_day_or_month
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.tabs.data.values_model import ValuesModel
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import SegmentedControl, create_button, create_clipped_label
from hydrogui.ui.widgets.layout import create_column, create_row
from hydrogui.ui.widgets.table_view import TableView


class _EditableTableView(TableView):
    delete_pressed = Signal()
    editor_closed = Signal()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        self.editor_closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        else:
            super().keyPressEvent(event)


class ValuesView(QWidget):
    _series: StationSeries  # set by `show_series` before the view is shown

    edit_failed = Signal(object)  # an `InputError`

    def __init__(self, history: EditHistory) -> None:
        super().__init__()
        self._history, self.model = history, ValuesModel()
        self._issues: Sequence[QualityIssue] = ()
        self.table_view, self.cell_label = _EditableTableView(self.model), create_clipped_label(role="secondary")
        self.table_view.setSortingEnabled(False)
        self.table_view.editor_closed.connect(self._commit_edit)
        self.table_view.delete_pressed.connect(self.exclude_selection)
        self.table_view.selectionModel().selectionChanged.connect(self._update_toolbar)
        self.resolution_selector = SegmentedControl({False: _("Months"), True: _("Days")})
        self.resolution_selector.value_selected.connect(self._update_table)
        self._exclude_button = create_button(_("Exclude"), self.exclude_selection)
        self._exclude_button.setToolTip(_("Treat the selected values as missing (Delete)."))
        self._restore_button = create_button(_("Restore"), self.restore_selection)
        self._restore_button.setToolTip(_("Restore the file's original values."))
        toolbar = create_row(self.resolution_selector, (self.cell_label, 1), self._exclude_button, self._restore_button)
        self.setLayout(create_column((self.table_view, 1), toolbar, spacing=SPACING // 2))

    def show_series(self, series: StationSeries, issues: Sequence[QualityIssue]) -> None:
        self._series, self._issues = series, issues
        self.resolution_selector.setVisible(series.daily is not None)
        if series.daily is None:
            self.resolution_selector.set_value(False)
        self._update_table()

    def _get_corrections(self) -> list[Correction]:
        corrections = self._history.get_corrections(self._series.name)
        return [correction for correction in corrections if correction.is_daily == self.model.is_daily]

    def _update_table(self) -> None:
        model, series, is_daily = self.model, self._series, self.resolution_selector.value
        current_time = model.get_time(self.table_view.currentIndex()) if is_daily == model.is_daily else None
        model.is_daily, model.issues = is_daily, [issue for issue in self._issues if issue.is_daily == is_daily]
        model.corrected_times = {correction.time for correction in self._get_corrections()}
        data = self._history.data
        table = model.build_daily_table(data, series.name) if is_daily else model.build_monthly_table(series)
        if table.columns == model.table.columns and len(table.rows) == len(model.table.rows):
            model.table = table  # without a model reset, to keep the selection and scroll position
            self.table_view.viewport().update()
        else:
            self.table_view.show_table(table)
            if current_time is not None:
                self.table_view.setCurrentIndex(model.find_index(current_time))
        self._update_toolbar()

    def _get_selected_values(self) -> dict[int, float]:
        cells = ((self.model.get_time(index), index) for index in self.table_view.selectedIndexes())
        return {time: self.model.get_value(index) for time, index in cells if time is not None}

    def _update_toolbar(self) -> None:
        model, has_selection = self.model, self.table_view.selectionModel().hasSelection()
        self._exclude_button.setEnabled(has_selection)
        self._restore_button.setEnabled(has_selection and bool(model.corrected_times))
        if (time := model.get_time(self.table_view.currentIndex())) is None:
            self.cell_label.setText(_("Double-click a value to correct it. The file itself is never changed."))
            return
        data = self._history.data
        source, details = data.get_source_series(self._series.name), [format_day_or_month(time, model.is_daily)]
        if source.is_daily == model.is_daily and (address := data.format_source_address(source, time)):
            details.append(_("cell {cell}").format(cell=address))
            if time in model.corrected_times and not math.isnan(original := source.values[time - source.start]):
                details.append(_("the file has {value:g}").format(value=original))
        if issue := model.find_issue(time):
            details.append(_(ISSUE_LABELS[issue.kind]))
        self.cell_label.setText(" · ".join(details))

    def edit_value(self, time: int, is_daily: bool) -> None:
        self.resolution_selector.select_value(is_daily)
        self.table_view.setCurrentIndex(index := self.model.find_index(time))
        self.table_view.setFocus()
        self.table_view.edit(index)

    def _commit_edit(self) -> None:
        if self.model.pending_edit is None:
            return
        (time, text), self.model.pending_edit = self.model.pending_edit, None
        data = self._history.data
        try:
            correction = data.create_correction(self._series.name, time, parse_user_number(text), self.model.is_daily)
            self._history.commit(data.with_corrections([correction]), _("Correct a value"))
        except InputError as error:
            self.edit_failed.emit(error)

    def exclude_selection(self) -> None:
        times = [time for time, value in self._get_selected_values().items() if not math.isnan(value)]
        self._history.exclude_values(self._series.name, [(time, self.model.is_daily) for time in times])

    def restore_selection(self) -> None:
        selected = self._get_selected_values()
        self._history.restore_values([edit for edit in self._get_corrections() if edit.time in selected])
