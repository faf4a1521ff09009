"""The form that edits the normal period."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import MIN_NORMAL_YEARS
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox, create_label, create_spin_box
from hydrogui.ui.widgets.layout import create_form, create_row

_DEFAULT_YEARS = (1991, 2020)


class NormalPeriodForm(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._store = project.forecast
        tooltip = _("The years whose mean is the normal for anomalies and classes. It does not affect the models.")
        self.mode_combo = ValueComboBox({False: _("Last 30 years"), True: _("Chosen years")}, tooltip)
        self.first_spin_box = create_spin_box(1000, 9000, _DEFAULT_YEARS[0], tooltip=_("First year"))
        self.last_spin_box = create_spin_box(1000, 9999, _DEFAULT_YEARS[1], tooltip=_("Last year"))
        self._years_row = create_row((self.first_spin_box, 1), create_label("–"), (self.last_spin_box, 1), spacing=2)
        self._form = create_form((_("Normal period"), self.mode_combo))
        self._form.addRow(self._years_row)
        self.setLayout(self._form)
        self._refresh()
        self.mode_combo.value_selected.connect(self._on_edited)
        self.first_spin_box.valueChanged.connect(self._on_edited)
        self.last_spin_box.valueChanged.connect(self._on_edited)
        self._store.changed.connect(self._refresh)

    def _on_edited(self) -> None:
        first = self.first_spin_box.value()
        years = (
            (first, max(self.last_spin_box.value(), first + MIN_NORMAL_YEARS - 1)) if self.mode_combo.value else None
        )
        self._store.update(display_settings=replace(self._store.value.display_settings, normal_years=years))

    def _refresh(self) -> None:
        years = self._store.value.display_settings.normal_years
        self.mode_combo.set_value(years is not None)
        self._form.setRowVisible(self._years_row, years is not None)
        if years:
            with QSignalBlocker(self.first_spin_box), QSignalBlocker(self.last_spin_box):
                self.first_spin_box.setValue(years[0])
                self.last_spin_box.setValue(years[1])
