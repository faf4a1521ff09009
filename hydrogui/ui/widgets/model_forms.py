"""Forms shared by the Compare and Forecast tabs. Each is bound to the project, so both tabs show the same values."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.timeseries import to_month
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox, create_label, create_spin_box
from hydrogui.ui.widgets.layout import create_column, create_form, create_row
from hydrogui.ui.widgets.predictor_form import PredictorForm


class ModelSetupForm(QWidget):
    """Edits the training period and predictors, and summarizes the VMD parameters set on the Decompose tab."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        periods = {"automatic": _("Automatic"), "whole": _("Whole record"), "from": _("From a year")}
        tooltip = _("Automatic excludes the years before a persistent regime change, such as a dam.")
        self.training_combo = ValueComboBox(periods, tooltip)
        self.first_year_spin_box = create_spin_box(1, 9999, 1980, tooltip=_("The first year of training."))
        self.predictor_form, self.tuning_label = PredictorForm(project), create_label(role="secondary", wrap=True)
        self._form = create_form((_("Train on"), self.training_combo), (_("First year"), self.first_year_spin_box))
        self.setLayout(create_column(self._form, self.predictor_form, self.tuning_label, spacing=4))
        self.training_combo.value_selected.connect(self._on_edited)
        self.first_year_spin_box.valueChanged.connect(self._on_edited)
        for store in (project.station_data, project.setup, project.tuning):
            store.changed.connect(self._refresh)
        self._refresh()
        self.predictor_form.refresh()

    def _on_edited(self) -> None:
        period = self.training_combo.value
        start = to_month(self.first_year_spin_box.value(), 1) if period == "from" else None
        self._project.setup.update(training_period=period, training_start=start)

    def _refresh(self) -> None:
        setup = self._project.effective_setup
        with QSignalBlocker(self.first_year_spin_box):
            self.training_combo.set_value(setup.training_period)
            if setup.training_start is not None:
                self.first_year_spin_box.setValue(setup.training_start // 12)
        self._form.setRowVisible(self.first_year_spin_box, setup.training_period == "from")
        text = {
            "default": _("VMD has its default K and α. Tune them on Decompose."),
            "suggested": _("K and α are suggested again from the training months."),
            "ceemdan": _("VMD has as many modes as CEEMDAN finds, and α = {alpha:g}."),
            "manual": _("K = {modes} and α = {alpha:g}, as set on Decompose."),
        }[setup.tuning.parameter_source]
        settings = setup.tuning.settings
        self.tuning_label.setText(text.format(modes=settings.vmd_mode_count, alpha=settings.alpha))


class PassRuleForm(QWidget):
    """Edits the permissible error that defines the pass rate."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._store = project.pass_rule
        self.percent_spin_box = QDoubleSpinBox(minimum=1, maximum=100, decimals=0, suffix=" %")
        self.percent_spin_box.setKeyboardTracking(False)
        self.basis_combo = ValueComboBox({"range": _("of the month's range"), "observed": _("of the observed value")})
        self.setToolTip(_("The largest error with which a forecast still counts towards the pass rate."))
        fields = create_row(self.percent_spin_box, (self.basis_combo, 1), spacing=4)
        self.setLayout(create_column(create_label(_("Permissible error")), fields, spacing=4))
        self._refresh()
        self.percent_spin_box.valueChanged.connect(self._on_edited)
        self.basis_combo.value_selected.connect(self._on_edited)
        self._store.changed.connect(self._refresh)

    def _on_edited(self) -> None:
        self._store.set(PassRule(self.basis_combo.value, self.percent_spin_box.value()))

    def _refresh(self) -> None:
        with QSignalBlocker(self.percent_spin_box):
            self.percent_spin_box.setValue(self._store.value.percent)
        self.basis_combo.set_value(self._store.value.basis)
