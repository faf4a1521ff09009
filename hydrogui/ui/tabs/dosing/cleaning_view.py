"""The page that plots each column of the log and lists the changes made by cleaning."""

from collections.abc import Iterator

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import CleanedLog
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.dosing import readings
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import ValueComboBox, create_label
from hydrogui.ui.widgets.layout import (
    STRETCH,
    create_column,
    create_frame,
    create_row,
    create_splitter,
    create_tab_widget,
)
from hydrogui.ui.widgets.scheduling import IncrementalTask
from hydrogui.ui.widgets.table_view import TableView

_ZOOM_RADIUS_STEPS = 72


class CleaningView(QWidget):
    _log: ProcessLog  # set by `show_log` before the view is shown
    _plant: Plant

    def __init__(self) -> None:
        super().__init__()
        self._cleaned: CleanedLog | None = None
        self._update_task = IncrementalTask(self)
        self.column_selector = ValueComboBox(tooltip=_("The column to plot")).fit_to_contents()
        self.chart_view, self.columns_view, self.changes_view = ChartView(), TableView(), TableView()
        self.notes_view = QPlainTextEdit(readOnly=True)
        self.notes_view.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.column_selector.value_selected.connect(self._update_chart)
        self.columns_view.row_selected.connect(self._on_column_selected)
        self.changes_view.row_selected.connect(self._on_change_selected)
        hint = _("Cleaning removes sensor faults and keeps storms. Your files are never changed.")
        toolbar = create_row(self.column_selector, STRETCH, create_label(hint, "secondary"))
        chart_frame = create_frame(create_column(toolbar, (self.chart_view, 1)))
        tables = ((_("Columns"), self.columns_view), (_("Every change"), self.changes_view))
        self._details = create_tab_widget(*tables, (_("Notes on reading"), self.notes_view))
        self._details.currentChanged.connect(self._update_changes_table)
        self.setLayout(create_column(create_splitter("cleaning", (chart_frame, 4), (self._details, 3)), margin=SPACING))

    def show_log(self, log: ProcessLog, plant: Plant, cleaned: CleanedLog | None) -> None:
        """`cleaned` is None while cleaning is running, or if it failed."""
        self._log, self._plant, self._cleaned = log, plant, cleaned
        self._update_task.run(self._update_views(log, plant, cleaned))

    def _update_views(self, log: ProcessLog, plant: Plant, cleaned: CleanedLog | None) -> Iterator[None]:
        column = self.column_selector.value
        self.column_selector.set_options({name: name for name in plant.columns})
        self.column_selector.set_value(column if column in plant.columns else plant.raw_turbidity_column)
        self.notes_view.setPlainText("\n".join(map(str, log.notes)) or _("Every cell was parsed without changes."))
        self._details.setTabEnabled(1, cleaned is not None)
        self._update_changes_table()
        yield
        report = cleaned.report if cleaned else None
        self.columns_view.show_table(readings.build_column_statistics_table(log, plant, report))
        yield
        self._update_chart()

    def _update_changes_table(self) -> None:
        if self._cleaned and self._details.currentWidget() is self.changes_view:
            self.changes_view.show_table(readings.build_cleaning_changes_table(self._log, self._cleaned.report))

    def _update_chart(self) -> None:
        column = self.column_selector.value
        self.chart_view.show_chart(readings.build_column_chart(self._log, self._plant, self._cleaned, column))

    def _on_column_selected(self, row: int) -> None:
        self.column_selector.set_value(self.columns_view.table.rows[row][0])
        self._update_chart()

    def _on_change_selected(self, row: int) -> None:
        if self._cleaned:
            report, radius = self._cleaned.report, _ZOOM_RADIUS_STEPS * self._log.step_seconds
            self.column_selector.set_value(report.columns[report.column_indices[row]])
            self._update_chart()
            center = float(self._log.times[report.step_indices[row]].astype(int))
            self.chart_view.set_x_range((center - radius, center + radius))
