"""The form that edits `TrainingSettings`."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from PySide6.QtCore import QDate, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QDateEdit, QWidget

from hydrogui.core.dosing import CleaningSettings, TrainingMethod, TrainingSettings
from hydrogui.core.dosing.preprocessing import DEFAULT_TEST_FRACTION
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_spin_box
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_frame, create_row


class TrainingPanel(QWidget):
    settings_changed = Signal(object)  # `TrainingSettings`

    def __init__(self) -> None:
        super().__init__()
        self._settings = defaults = TrainingSettings()
        methods = {("guarded",): _("Guarded"), ("published",): _("Published")}
        self.method_selector = ValueComboBox(
            {**methods, ("guarded", "published"): _("Both, to compare")},
            _("Guarded checks every dose before advising it. Published follows the paper and is for comparison only."),
        )
        self.custom_split_checkbox = QCheckBox(_("Test from"))
        self.custom_split_checkbox.setToolTip(_("Excluded from training. Defaults to the end of the log."))
        self.test_start_edit = QDateEdit()
        self.test_start_edit.setDisplayFormat("yyyy-MM-dd")
        self.test_start_edit.setKeyboardTracking(False)
        self.test_start_edit.setAccessibleName(_("Test from"))
        self.three_sigma_checkbox = QCheckBox(_("Clean by the 3σ rule too"))
        self.three_sigma_checkbox.setToolTip(_("The paper's outlier rule. It also removes the critical storm events."))
        self.spin_boxes = {  # by field of `TrainingSettings`
            "window_steps": create_spin_box(4, 168, defaults.window_steps, tooltip=_("The input length, in steps")),
            "hidden_size": create_spin_box(2, 256, defaults.hidden_size, tooltip=_("Units per LSTM; more is slower")),
            "epochs": create_spin_box(1, 1000, defaults.epochs, tooltip=_("The maximum number of epochs per stage")),
            "seed": create_spin_box(0, 2**31 - 1, defaults.seed, tooltip=_("The same seed gives the same model")),
        }
        labels = (_("Window"), _("Hidden size"), _("Epoch limit"), _("Seed"))
        network = create_frame(create_form(*zip(labels, self.spin_boxes.values(), strict=True)))
        network.hide()
        more_button = create_button(_("Network settings"), lambda: network.setVisible(network.isHidden()), "link")
        form = create_form((_("Method"), self.method_selector))
        split = create_row(self.custom_split_checkbox, (self.test_start_edit, 1))
        self.setLayout(create_column(form, split, self.three_sigma_checkbox, create_row(more_button, STRETCH), network))
        self.method_selector.value_selected.connect(self._emit_settings)
        self.custom_split_checkbox.toggled.connect(self._emit_settings)
        self.test_start_edit.dateChanged.connect(self._emit_settings)
        self.three_sigma_checkbox.toggled.connect(self._emit_settings)
        for spin_box in self.spin_boxes.values():
            spin_box.valueChanged.connect(self._emit_settings)

    @property
    def methods(self) -> tuple[TrainingMethod, ...]:
        return self.method_selector.value

    def show_settings(self, settings: TrainingSettings, log: ProcessLog | None) -> None:
        self._settings = settings
        default_start = log.times[-max(round(DEFAULT_TEST_FRACTION * len(log)), 1)].item() if log else None
        with QSignalBlocker(self):
            if settings.method != self.methods[0]:
                self.method_selector.set_value((settings.method,))
            self.custom_split_checkbox.setChecked(settings.test_from is not None)
            self.three_sigma_checkbox.setChecked(settings.cleaning.three_sigma)
            for name, spin_box in self.spin_boxes.items():
                spin_box.setValue(getattr(settings, name))
            if start := settings.test_from or default_start:
                self.test_start_edit.setDate(QDate(start.year, start.month, start.day))
        self.test_start_edit.setEnabled(settings.test_from is not None)

    def _emit_settings(self) -> None:
        date = self.test_start_edit.date()
        test_from = datetime(date.year(), date.month(), date.day()) if self.custom_split_checkbox.isChecked() else None
        cleaning = CleaningSettings(self.three_sigma_checkbox.isChecked())
        numbers: dict[str, Any] = {name: spin_box.value() for name, spin_box in self.spin_boxes.items()}
        settings = replace(self._settings, method=self.methods[0], test_from=test_from, cleaning=cleaning, **numbers)
        self.settings_changed.emit(settings)
