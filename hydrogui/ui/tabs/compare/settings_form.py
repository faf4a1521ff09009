"""The form that edits the comparison settings."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QCheckBox, QWidget

from hydrogui.core.decomposition import DecompositionTuning
from hydrogui.core.i18n import _
from hydrogui.core.runoff import MAX_ISSUE_DAY, MAX_LEAD, PAPER_MODELS, HindcastSettings
from hydrogui.presentation.runoff import describe_hindcast_caveat, format_model_name
from hydrogui.presentation.runoff.reports import build_hindcast_rows, describe_test_period
from hydrogui.state.store import Store
from hydrogui.storage.project_state import ComparisonState
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.controls import create_button, create_label, create_spin_box
from hydrogui.ui.widgets.decomposition_controls import MatchCeemdanCheckBox
from hydrogui.ui.widgets.layout import create_column, create_form


def _create_swatch(model: str) -> QIcon:
    pixmap = QPixmap(10, 10)
    pixmap.fill(theme.get_color(model))
    return QIcon(pixmap)


class ComparisonSettingsForm(QWidget):
    def __init__(self, store: Store[ComparisonState], tuning: Store[DecompositionTuning]) -> None:
        super().__init__()
        self._store, self._tuning, settings = store, tuning, store.value.settings
        tooltips = {
            "lssvm": _("A least-squares support vector machine, with no decomposition."),
            "emd-lssvm": _("An LSSVM for each mode of an empirical mode decomposition."),
            "ceemdan-lssvm": _("An LSSVM for each mode of a noise-assisted EMD. The slowest of the four."),
            "vmd-lssvm": _("An LSSVM for each mode of a variational mode decomposition."),
            "best": _("The combination of models that the Forecast tab uses by default."),
        }
        self.model_checkboxes = {model: QCheckBox(format_model_name(model)) for model in (*PAPER_MODELS, "best")}
        for model, checkbox in self.model_checkboxes.items():
            checkbox.setChecked(model in settings.models)
            checkbox.setIcon(_create_swatch(model))
            checkbox.setToolTip(tooltips[model])
        self.hindcast_checkbox = QCheckBox(_("Add the paper's hindcast"))
        self.hindcast_checkbox.setChecked(settings.protocol == "published")
        self.hindcast_checkbox.setToolTip(describe_hindcast_caveat())
        tooltip = _(
            "The number of months at the end of the record that are held out to score the models. "
            "Automatic is 120, or the last quarter of a short record, and 24 with the paper's hindcast."
        )
        self.test_months_spin_box = create_spin_box(0, 9999, settings.test_months or 0, tooltip=tooltip)
        self.test_months_spin_box.setSpecialValueText(_("Automatic"))
        self.test_months_spin_box.setSingleStep(12)
        tooltip = _("Score forecasts at lead times from 1 month to this number of months.")
        self.leads_spin_box = create_spin_box(1, MAX_LEAD, settings.lead_count, tooltip=tooltip)
        tooltip = _("Score forecasts issued at the end of this day of each test month. It needs daily flows.")
        self.issue_day_spin_box = create_spin_box(0, MAX_ISSUE_DAY, settings.issue_day or 0, tooltip=tooltip)
        self.issue_day_spin_box.setSpecialValueText(_("Month end"))
        models = create_column(*self.model_checkboxes.values(), spacing=2)
        fields = create_form(
            (_("Test months"), self.test_months_spin_box),
            (_("Longest lead"), self.leads_spin_box),
            (_("Issue day"), self.issue_day_spin_box),
        )
        self.ceemdan_checkbox = MatchCeemdanCheckBox(tuning)
        protocol = create_column(self.hindcast_checkbox, self.ceemdan_checkbox, spacing=2)
        self.study_label = create_label(role="secondary", wrap=True)
        self.reset_button = create_button(_("Reset these"), self._reset_study_settings, "link")
        self.setLayout(create_column(models, protocol, fields, self.study_label, self.reset_button))
        self._show_study_settings()
        store.changed.connect(self._show_study_settings)
        self.hindcast_checkbox.toggled.connect(self._apply_paper_mode_count)
        for checkbox in (*self.model_checkboxes.values(), self.hindcast_checkbox):
            checkbox.toggled.connect(self._on_edited)
        for spin_box in (self.test_months_spin_box, self.leads_spin_box, self.issue_day_spin_box):
            spin_box.valueChanged.connect(self._on_edited)

    def _show_study_settings(self) -> None:
        """List the settings that only the study dialog edits, unless they are the defaults."""
        settings = self._store.value.settings
        has_dates = (settings.test_from, settings.test_to) != (None, None)
        rows = [(_("Test period"), describe_test_period(settings))] if has_dates else []
        default_rows = build_hindcast_rows(HindcastSettings())
        rows += [
            (name, str(value))
            for name, value in build_hindcast_rows(settings.hindcast)
            if (name, value) not in default_rows
        ]
        self.study_label.setText("\n".join(f"{name}: {value}" for name, value in rows))
        for widget in (self.study_label, self.reset_button):
            widget.setVisible(bool(rows))
        self.test_months_spin_box.setEnabled(settings.test_from is None)
        with QSignalBlocker(self.test_months_spin_box):
            self.test_months_spin_box.setValue(settings.test_months or 0)

    def _reset_study_settings(self) -> None:
        settings = replace(self._store.value.settings, test_from=None, test_to=None, hindcast=HindcastSettings())
        self._store.update(settings=settings)

    def _apply_paper_mode_count(self, has_hindcast: bool) -> None:
        """Like `--protocol published`, follow the paper unless K has been chosen."""
        if has_hindcast and self._tuning.value.parameter_source == "default":
            self.ceemdan_checkbox.setChecked(True)

    def _on_edited(self) -> None:
        models = tuple(model for model, checkbox in self.model_checkboxes.items() if checkbox.isChecked())
        settings = replace(
            self._store.value.settings,
            models=models or ("climatology",),
            protocol="published" if self.hindcast_checkbox.isChecked() else "past-only",
            test_months=self.test_months_spin_box.value() or None,
            lead_count=self.leads_spin_box.value(),
            issue_day=self.issue_day_spin_box.value() or None,
        )
        self._store.update(settings=settings)
