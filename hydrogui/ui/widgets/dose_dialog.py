"""The dialog that records a dose in the shift log, and its base class."""

from datetime import datetime

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from hydrogui.core.dosing import ShiftEntry, WhatIfResult, is_unusual_dose, validate_applied_dose
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import format_dose, format_dose_unit
from hydrogui.state.preferences import get_shift_log_path, load_preference, save_preference
from hydrogui.storage.shift_log import append_shift_entry
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, LayoutItem, create_column, create_form, create_row
from hydrogui.ui.widgets.number_field import NumberField
from hydrogui.workers.runner import Runner


class EntryDialog(QDialog):
    """Stays open, and keeps its input, until the receiver of `submitted` has stored the entry and accepts it."""

    submitted = Signal(object)

    def __init__(self, parent: QWidget, title: str, submit_text: str, *items: LayoutItem) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(420)
        self.error_notice, submit_button = Notice(), create_button(submit_text, self.submit, "primary")
        buttons = create_row(STRETCH, submit_button, create_button(_("Cancel"), self.reject))
        self.finished.connect(self.deleteLater)
        self.setLayout(create_column(*items, self.error_notice, buttons, margin=MARGIN + 4, spacing=MARGIN))
        submit_button.setDefault(True)

    def submit(self) -> None:
        try:
            self.submitted.emit(self.read_entry())
        except InputError as error:
            self.error_notice.show_error(error)
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def read_entry(self) -> object:
        raise NotImplementedError


class DoseDialog(EntryDialog):
    recorded = Signal(float)  # the dose, once the entry is on disk

    def __init__(self, parent: QWidget, plant: Plant, result: WhatIfResult, dose: float) -> None:
        self.dose_field, self.operator_field = NumberField(_("Dose given")), QLineEdit(load_preference("operator", ""))
        self.reason_field = QLineEdit(placeholderText=_("Why, if it differs from the advice"))
        form = create_form(
            (_("Advised"), create_label(f"{format_dose(result.dose)} {format_dose_unit(plant)}")),
            (_("Applied (mg/L)"), self.dose_field),
            (_("Reason"), self.reason_field),
            (_("Operator"), self.operator_field),
        )
        self.confirmation_box = QCheckBox(_("This dose is correct"))
        super().__init__(parent, _("Record the dose"), _("Record"), form, self.confirmation_box)
        self.confirmation_box.hide()
        self.dose_field.textChanged.connect(self._reset_confirmation)
        self._plant, self._result = plant, result
        self.dose_field.set_value(dose)
        self.dose_field.selectAll()
        self._runner = Runner(self)
        self._runner.finished.connect(self._on_entry_written)
        self._runner.failed.connect(self.error_notice.show_error)
        self.submitted.connect(self._write_entry)

    def _write_entry(self, entry: ShiftEntry) -> None:
        if not self._runner.is_busy:  # a second click must not record twice
            self._written_dose = entry.dose
            self._runner.run(append_shift_entry, get_shift_log_path(), entry)

    def _on_entry_written(self) -> None:
        self.recorded.emit(self._written_dose)
        self.accept()

    def reject(self) -> None:
        if not self._runner.is_busy:
            super().reject()

    def _reset_confirmation(self) -> None:
        self.confirmation_box.setChecked(False)
        self.confirmation_box.hide()
        self.error_notice.clear()

    def read_entry(self) -> ShiftEntry:
        if (dose := self.dose_field.value) is None:
            raise InputError(_("Type the dose that was given."))
        validate_applied_dose(self._plant, dose)
        if is_unusual_dose(self._plant, dose, self._result.dose) and not self.confirmation_box.isChecked():
            self.confirmation_box.show()
            message = _("{dose:g} mg/L is far from the advice or outside the dose range. Correct it, or confirm it.")
            raise InputError(message.format(dose=dose))
        result, operator, reason = self._result, self.operator_field.text().strip(), self.reason_field.text().strip()
        save_preference("operator", operator)
        readings = select_readings(result, {item.column for item in result.warnings if item.problem == "stale"})
        status = "unchecked" if result.reason == "unchecked" else result.status
        time, basis = datetime.now(), self._plant.dose.basis
        return ShiftEntry(time, dose, result.dose, status, basis, operator, reason, readings, result.simulated)


def select_readings(result: WhatIfResult, excluded: set[str]) -> dict[str, float]:
    return {column: value for column, value in result.raw_water.items() if value is not None and column not in excluded}
