"""The form that edits the selected station's predictors and outlook archive."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from hydrogui.core.i18n import _
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_clipped_label, create_label
from hydrogui.ui.widgets.layout import create_column, create_form, create_row
from hydrogui.workers.predictor_jobs import suggest_station_predictors
from hydrogui.workers.runner import Runner

_Check = Qt.CheckState
_MAX_VISIBLE_ROWS = 4


class PredictorForm(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self.runner = project, Runner(self)
        self.predictor_list = QListWidget()
        self.predictor_list.setProperty("role", "compact")
        tooltip = _(
            "Other series to forecast from, such as rain or an upstream station. "
            "Each is used only as known at the issue date."
        )
        self.predictor_list.setToolTip(tooltip)
        self.predictor_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tooltip = _("Tick the series that are most related to this station, judged before the test period.")
        self.suggest_button = create_button(_("Suggest"), self.suggest_predictors, "link", tooltip=tooltip)
        tooltip = _("A series of past precipitation outlooks. Its worth is learned from the record.")
        self.archive_combo, self.message_label = ValueComboBox(tooltip=tooltip), create_label("", "secondary", True)
        self._form = create_form((_("Outlook archive"), self.archive_combo))
        heading = create_row((create_clipped_label(_("This station's predictors")), 1), self.suggest_button)
        self.setLayout(create_column(heading, self.predictor_list, self.message_label, self._form, spacing=4))
        self.predictor_list.itemChanged.connect(self._on_predictors_edited)
        self.archive_combo.value_selected.connect(self._on_archive_selected)
        self.runner.finished.connect(self._apply_suggestion)
        self.runner.failed.connect(lambda error: self._apply_suggestion(("", (), str(error))))
        for store in (project.station_data, project.selected_station, project.setup):
            store.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._resize_list()  # the style sheet sets the row height only once the list is in the window

    def _resize_list(self) -> None:
        row_count = min(self.predictor_list.count(), _MAX_VISIBLE_ROWS)
        self.predictor_list.setFixedHeight(row_count * self.predictor_list.sizeHintForRow(0) + 2)

    def _list_items(self) -> list[QListWidgetItem]:
        return [self.predictor_list.item(index) for index in range(self.predictor_list.count())]

    def _store_predictors(self, station: str, names: tuple[str, ...]) -> None:
        self._project.setup.update(station_predictors=self._project.setup.value.station_predictors | {station: names})

    def _on_predictors_edited(self) -> None:
        if series := self._project.selected_series:
            names = tuple(item.text() for item in self._list_items() if item.checkState() == _Check.Checked)
            self._store_predictors(series.name, names)

    def _on_archive_selected(self, name: str) -> None:
        if series := self._project.selected_series:
            setup = self._project.setup.value
            self._project.setup.set(replace(setup, station_outlooks=setup.station_outlooks | {series.name: name}))

    def suggest_predictors(self) -> None:
        if series := self._project.selected_series:
            self.runner.run(
                suggest_station_predictors, self._project.record, series.name, self._project.effective_setup
            )

    def _apply_suggestion(self, suggestion: tuple[str, tuple[str, ...], str]) -> None:
        station, names, message = suggestion
        if names:
            self._store_predictors(station, names)
        self.message_label.setText(message)
        self.message_label.setVisible(bool(message))

    def refresh(self) -> None:
        setup, record, station = self._project.effective_setup, self._project.record, self._project.selected_series
        others = [series for series in record.series if series is not station] if record and station else []
        self.setVisible(bool(others))
        self.message_label.hide()
        if station is None:
            return
        others.sort(key=lambda series: series.kind == "flow")
        names = [series.name for series in others if series.name not in setup.outlook_names]
        with QSignalBlocker(self.predictor_list):
            if [item.text() for item in self._list_items()] != names:
                self.predictor_list.clear()
                self.predictor_list.addItems(names)
            predictors = setup.get_predictors(station.name)
            for item in self._list_items():
                item.setCheckState(_Check.Checked if item.text() in predictors else _Check.Unchecked)
        self._resize_list()
        outlook = setup.get_outlook(station.name)
        archives = [s.name for s in others if s.kind in ("precipitation", "other") or s.name == outlook]
        self.archive_combo.set_options({"": _("None"), **{name: name for name in archives}})
        self.archive_combo.set_value(outlook)
        self._form.setRowVisible(self.archive_combo, bool(archives))
