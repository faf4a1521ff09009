"""The settings of the runoff study. They are stored in the project, so Decompose and Compare use them too."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLayout, QLineEdit, QListWidget, QSpinBox

from hydrogui.core.decomposition import PARAMETER_RANGES
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import DEFAULT_TEST_MONTHS, MAX_LAG_COUNT, HindcastSettings
from hydrogui.core.runoff.study import StudySettings
from hydrogui.core.timeseries import Month, format_month
from hydrogui.presentation.formatting import format_grid
from hydrogui.ui.study import StudyDialog
from hydrogui.ui.tab import Tab
from hydrogui.ui.widgets.controls import ValueComboBox, create_label, create_spin_box
from hydrogui.ui.widgets.decomposition_controls import create_variant_selector
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_row
from hydrogui.workers.method_options import parse_month_option, parse_number_list

_Check = Qt.CheckState
_MAX_DISPLAYED_MODES = 24  # as on Decompose


def _create_grid_field(values: Iterable[float], tooltip: str) -> QLineEdit:
    field = QLineEdit(format_grid(values))
    field.setToolTip(tooltip)
    field.setMinimumWidth(320)
    return field


def _create_month_field(month: Month | None, placeholder: str) -> QLineEdit:
    field = QLineEdit("" if month is None else format_month(month), placeholderText=placeholder)
    field.setToolTip(_("A month such as 1999-01."))
    return field


def _create_integer_field(name: str, value: int) -> QSpinBox:
    low, high = PARAMETER_RANGES[name]
    return create_spin_box(int(low), int(high), value)


class RunoffStudyDialog(StudyDialog):
    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._project = project = tab.project
        self._state, self._tuning = project.comparison.value, project.tuning.value
        self.stations: tuple[str, ...] = ()
        groups = {
            _("Stations"): self._create_station_list(),
            _("Test period"): self._create_split_form(),
            _("Figures"): self.create_figure_form(),
            _("Decomposition"): self._create_decomposition_form(),
            _("The hindcast's LSSVM"): self._create_lssvm_form(),
            _("Results"): self._create_results_form(),
        }
        items = [item for title, layout in groups.items() for item in (create_label(title, "heading"), layout)]
        introduction = _(
            "Writes study.docx, study.xlsx and figures/: the paper's Figures 2 and 3 and Tables 1 and 2, with the "
            "past-only results. The training period and predictors are those of the Compare tab."
        )
        columns = create_column(*items[:6]), create_column(*items[6:], STRETCH)
        self.build_layout(introduction, create_row(*columns, spacing=24))

    def _create_station_list(self) -> QLayout:
        self.station_list, predictors = QListWidget(), self._project.effective_setup.predictors
        self.station_list.setProperty("role", "compact")
        self.station_list.addItems([series.name for series in self._project.stations])
        for item in map(self.station_list.item, range(self.station_list.count())):
            item.setCheckState(_Check.Unchecked if item.text() in predictors else _Check.Checked)
        return create_column(self.station_list)

    def _create_split_form(self) -> QLayout:
        settings = self._state.settings
        placeholder = _("The last {count} months").format(
            count=settings.test_months or DEFAULT_TEST_MONTHS["published"]
        )
        self.test_from_field = _create_month_field(settings.test_from, placeholder)
        self.test_to_field = _create_month_field(settings.test_to, _("The end of the record"))
        return create_form((_("First month"), self.test_from_field), (_("Last month"), self.test_to_field))

    def _create_decomposition_form(self) -> QLayout:
        settings, source = self._tuning.settings, self._tuning.parameter_source
        sources = {
            "ceemdan": _("K: as many as CEEMDAN finds"),
            "manual": _("K and α as entered"),
            "suggested": _("Suggest K and α"),
        }
        self.source_combo, self.variant_combo = ValueComboBox(sources), create_variant_selector()
        self.source_combo.set_value(source)  # the default source selects the paper's choice, which is first
        self.variant_combo.set_value(settings.variant)
        self.modes_spin_box = create_spin_box(1, _MAX_DISPLAYED_MODES, settings.vmd_mode_count)
        self.alpha_spin_box = QDoubleSpinBox(decimals=0, minimum=1, maximum=1_000_000, singleStep=100)
        self.alpha_spin_box.setValue(settings.alpha)
        self.sifts_spin_box = _create_integer_field("max_sifts", settings.max_sifts)
        self._decomposition_form = create_form(
            ("VMD", self.source_combo),
            (_("Modes, K"), self.modes_spin_box),
            ("α", self.alpha_spin_box),
            ("CEEMDAN", self.variant_combo),
            (_("Sifting limit"), self.sifts_spin_box),
        )
        self.source_combo.value_selected.connect(self._update_visible_rows)
        self._update_visible_rows()
        return self._decomposition_form

    def _update_visible_rows(self) -> None:
        self._decomposition_form.setRowVisible(self.modes_spin_box, self.source_combo.value == "manual")
        self._decomposition_form.setRowVisible(self.alpha_spin_box, self.source_combo.value != "suggested")

    def _create_lssvm_form(self) -> QLayout:
        settings = self._state.settings.hindcast
        lags: dict[int | str, str] = {"pacf": _("By partial autocorrelation")}
        lags |= {lag: str(lag) for lag in range(1, MAX_LAG_COUNT + 1)}
        self.lags_combo = ValueComboBox(lags, _("The number of earlier months from which each mode is predicted."))
        self.lags_combo.set_value(settings.lags)
        tooltip = _("The values to search, separated by commas.")
        self.sigmas_field = _create_grid_field(settings.sigmas, tooltip)
        self.gammas_field = _create_grid_field(settings.gammas, tooltip)
        return create_form(
            (_("Lags"), self.lags_combo), (_("Grid of σ"), self.sigmas_field), (_("Grid of γ"), self.gammas_field)
        )

    def _create_results_form(self) -> QLayout:
        settings, tooltip = self._state.study, _("The values to map, separated by commas.")
        self.bias_combo = ValueComboBox({"overestimate": _("Overestimate"), "underestimate": _("Underestimate")})
        self.bias_combo.set_value(settings.positive_bias)
        self.sensitivity_checkbox = QCheckBox(_("Map the sensitivity to K and α (slow)"))
        self.map_modes_field = _create_grid_field(settings.sensitivity_modes, tooltip)
        self.map_alphas_field = _create_grid_field(settings.sensitivity_alphas, tooltip)
        self.sensitivity_checkbox.setChecked(settings.sensitivity)
        for field in (self.map_modes_field, self.map_alphas_field):
            field.setEnabled(settings.sensitivity)
            self.sensitivity_checkbox.toggled.connect(field.setEnabled)
        return create_form(
            (_("Positive bias"), self.bias_combo),
            ("", self.sensitivity_checkbox),
            (_("Grid of K"), self.map_modes_field),
            (_("Grid of α"), self.map_alphas_field),
        )

    def validate_settings(self) -> None:
        super().validate_settings()
        items = map(self.station_list.item, range(self.station_list.count()))
        self.stations = tuple(item.text() for item in items if item.checkState() == _Check.Checked)
        if not self.stations:
            raise InputError(_("Choose at least one station."))
        test_from = parse_month_option(self.test_from_field.text().strip() or None, _("First month"))
        fields = self.sigmas_field, self.gammas_field, self.map_modes_field, self.map_alphas_field
        sigmas, gammas, map_modes, map_alphas = (parse_number_list(field.text()) for field in fields)
        settings = replace(
            self._project.comparison.value.settings,
            test_months=self._project.comparison.value.settings.test_months if test_from is None else None,
            test_from=test_from,
            test_to=parse_month_option(self.test_to_field.text().strip() or None, _("Last month")),
            hindcast=HindcastSettings(self.lags_combo.value, sigmas, gammas),
        )
        study = StudySettings(self.bias_combo.value, self.sensitivity_checkbox.isChecked(), map_modes, map_alphas)
        self._state = replace(self._state, settings=settings, study=study)

    def store_settings(self) -> None:
        decomposition = replace(
            self._tuning.settings,
            modes=self.modes_spin_box.value(),
            alpha=self.alpha_spin_box.value(),
            variant=self.variant_combo.value,
            max_sifts=self.sifts_spin_box.value(),
        )
        self._project.tuning.update(settings=decomposition, parameter_source=self.source_combo.value)
        self._project.comparison.update(settings=self._state.settings, study=self._state.study)
