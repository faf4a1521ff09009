"""The side panel that edits the project's `DecompositionTuning`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from hydrogui.core.decomposition import PARAMETER_RANGES, DecompositionSettings, DecompositionTuning, Suggestion
from hydrogui.core.i18n import N_, _
from hydrogui.state.project import Project
from hydrogui.ui.tabs.decompose.suggestion_map import SuggestionMap
from hydrogui.ui.tabs.decompose.value_slider import ValueSlider
from hydrogui.ui.widgets.controls import SegmentedControl, ValueComboBox, create_button, create_label, create_spin_box
from hydrogui.ui.widgets.decomposition_controls import MatchCeemdanCheckBox, create_variant_selector
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_frame, create_row
from hydrogui.ui.widgets.runoff_controls import StationComboBox

_MAX_DISPLAYED_MODES = 24  # more lanes cannot be labeled
# Slider stops about 6 % apart from 10 to 50,000, which include the round values quoted in the literature.
_MANTISSAS = (*range(100, 200, 10), *range(200, 400, 20), *range(400, 1000, 50))
_ALPHAS = [alpha for scale in (1, 10, 100, 1000) for m in _MANTISSAS if (alpha := m * scale // 10) <= 50_000]
_PARAMETER_SOURCE_NOTES = {
    "default": N_("K and α are the defaults."),
    "suggested": N_("Compare suggests K and α again from the months before its test period."),
    "manual": N_("Compare uses K and α as set, and says that they were chosen with the test period in view."),
    "ceemdan": N_("K follows CEEMDAN, as in the paper. Past-only models count the modes in their training months."),
}


class SettingsPanel(QWidget):
    def __init__(self, project: Project, on_suggest: Callable[[], object]) -> None:
        super().__init__()
        self._tuning = project.tuning
        self._ceemdan_mode_count = 0  # of the last result whose K followed CEEMDAN
        self._spin_boxes: dict[str, QSpinBox | QDoubleSpinBox] = {}  # by field of `DecompositionSettings`
        self._selectors: dict[str, ValueComboBox | SegmentedControl] = {}
        self.station_selector = StationComboBox(project)
        tooltip = _("Anomalies are log flows standardised by calendar month: what past-only forecasts decompose.")
        self.view_selector = SegmentedControl({"raw": _("Flow"), "anomaly": _("Anomalies")}, tooltip)
        self.view_selector.value_selected.connect(self._set_view)
        tooltip = _("VMD extracts K narrow bands. EMD extracts modes by sifting; CEEMDAN stabilises that with noise.")
        self.method_selector = SegmentedControl({"vmd": "VMD", "emd": "EMD", "ceemdan": "CEEMDAN"}, tooltip)
        self._bind_selector("method", self.method_selector)
        # Not stored in the tuning: a cross-check here must not slow down every later comparison.
        engines = {"fast": _("Fast"), "reference": _("Reference")}
        self.engine_selector = ValueComboBox(engines, _("Reference is vmdpy or PyEMD, for cross-checking."))
        vmd_group, ceemdan_group = self._create_vmd_group(on_suggest), self._create_ceemdan_group()
        emd_note = create_label(_("EMD finds its own number of modes."), "secondary", wrap=True)
        self._method_groups = {"vmd": vmd_group, "emd": emd_note, "ceemdan": ceemdan_group}
        self._solver_group = self._create_solver_group()
        max_sifts = self._create_spin_box("max_sifts", _("EMD and CEEMDAN stop sifting a mode after this many passes."))
        self._engine_group = create_frame(
            create_form((_("Sifting limit"), max_sifts), (_("Engine"), self.engine_selector))
        )
        self.advanced_checkbox = QCheckBox(_("More settings"))
        self.advanced_checkbox.toggled.connect(self._show_tuning)
        source = create_form((_("Station"), self.station_selector), (_("Series"), self.view_selector))
        groups = (*self._method_groups.values(), self.advanced_checkbox, self._solver_group, self._engine_group)
        self.setLayout(create_column(source, self.method_selector, *groups, spacing=10))
        self._tuning.changed.connect(self._show_tuning)
        self._show_tuning()

    def _create_vmd_group(self, on_suggest: Callable[[], object]) -> QWidget:
        tooltip = _("The number of frequency bands to extract.")
        self.mode_count_input = ValueSlider(_("Modes, K"), range(1, 17), _MAX_DISPLAYED_MODES, tooltip)
        self.mode_count_input.value_selected.connect(self._set_mode_count)
        tooltip = _("Larger makes each mode's band narrower and leaves more in the residual.")
        self.alpha_input = ValueSlider(_("Bandwidth penalty, α"), _ALPHAS, 1_000_000, tooltip)
        self.alpha_input.value_selected.connect(self._set_alpha)
        tooltip = _("Finds the fewest bands that fit the record's spectrum, by the Bayesian information criterion.")
        self.suggest_button = create_button(_("Suggest K and α"), on_suggest, icon_name="auto-fix", tooltip=tooltip)
        self.reset_button = create_button(_("Defaults"), self._reset, tooltip=_("Reset every setting to its default."))
        self.suggestion_map, self._source_label = SuggestionMap(), create_label(role="secondary", wrap=True)
        self.suggestion_map.parameters_selected.connect(self._set_vmd_parameters)
        self.ceemdan_checkbox = MatchCeemdanCheckBox(self._tuning)
        inputs = (
            self.mode_count_input,
            self.ceemdan_checkbox,
            self.alpha_input,
            create_row((self.suggest_button, 1), self.reset_button),
        )
        return create_frame(create_column(*inputs, self.suggestion_map, self._source_label))

    def _create_ceemdan_group(self) -> QWidget:
        trials = self._create_spin_box("trials", _("The ensemble size: the number of noise realisations averaged."))
        noise = self._create_spin_box("noise", _("The added noise, in standard deviations of the record."))
        seed = self._create_spin_box("seed", _("The same seed gives the same noise, and so the same modes."))
        self._bind_selector("variant", variant := create_variant_selector())
        return create_frame(
            create_form((_("Variant"), variant), (_("Trials"), trials), (_("Noise"), noise), (_("Seed"), seed))
        )

    def _create_solver_group(self) -> QWidget:
        tau_tooltip = _("0 leaves noise in the residual. Larger values enforce exact reconstruction.")
        tolerances = {float(f"1e-{power}"): f"1e-{power}" for power in range(4, 13)}
        tolerance = ValueComboBox(tolerances, _("VMD stops when the modes' relative change falls below this."))
        initializations = {"uniform": _("Evenly spaced"), "zero": _("All at zero"), "random": _("Random")}
        initialization = ValueComboBox(initializations, _("The initial centre frequencies of the modes."))
        self._bind_selector("tolerance", tolerance)
        self._bind_selector("initialisation", initialization)
        max_iterations = self._create_spin_box("max_iterations", _("VMD stops here even if it has not converged."))
        self.dc_checkbox = QCheckBox(_("First mode is the trend (DC)"))
        self.dc_checkbox.setToolTip(_("Fix the first mode at zero frequency."))
        self.dc_checkbox.toggled.connect(partial(self._set_setting, "dc"))
        form = create_form(
            (_("Dual step, τ"), self._create_spin_box("tau", tau_tooltip)),
            (_("Tolerance"), tolerance),
            (_("Iteration limit"), max_iterations),
            (_("Initial centres"), initialization),
        )
        return create_frame(create_column(form, create_row(self.dc_checkbox, STRETCH)))

    def _bind_selector(self, name: str, selector: ValueComboBox | SegmentedControl) -> None:
        self._selectors[name] = selector
        selector.value_selected.connect(partial(self._set_setting, name))

    def _create_spin_box(self, name: str, tooltip: str) -> QWidget:
        """Create an integer or decimal spin box that is bound to the setting `name`."""
        low, high = PARAMETER_RANGES[name]
        spin_box: QSpinBox | QDoubleSpinBox
        if isinstance(getattr(DecompositionSettings, name), int):
            spin_box = create_spin_box(int(low), min(int(high), 2**31 - 1), int(low))
        else:
            spin_box = QDoubleSpinBox(decimals=3, singleStep=0.05, minimum=low, maximum=high)
            spin_box.setKeyboardTracking(False)
        spin_box.setToolTip(tooltip)
        spin_box.valueChanged.connect(partial(self._set_setting, name))
        self._spin_boxes[name] = spin_box
        return spin_box

    @property
    def is_dragging(self) -> bool:
        return self.mode_count_input.slider.isSliderDown() or self.alpha_input.slider.isSliderDown()

    def _set_view(self, view: str) -> None:
        if view != self._tuning.value.view:
            self._tuning.update(view=view)

    def _set_setting(self, name: str, value: Any) -> None:
        if getattr(self._tuning.value.settings, name) != value:
            self._tuning.update(settings=replace(self._tuning.value.settings, **{name: value}))

    def _set_mode_count(self, mode_count: int) -> None:
        self._set_vmd_parameters(mode_count, self._tuning.value.settings.alpha)

    def _set_alpha(self, alpha: float) -> None:
        if self._tuning.value.parameter_source == "ceemdan":
            self._set_setting("alpha", alpha)
        else:
            self._set_vmd_parameters(self._tuning.value.settings.vmd_mode_count, alpha)

    def show_ceemdan_mode_count(self, mode_count: int) -> None:
        self._ceemdan_mode_count = mode_count
        self._show_tuning()

    def _set_vmd_parameters(self, mode_count: int, alpha: float) -> None:
        suggestion = self.suggestion_map.suggestion
        source = "suggested" if suggestion and (mode_count, alpha) == (suggestion.modes, suggestion.alpha) else "manual"
        settings = replace(self._tuning.value.settings, modes=mode_count, alpha=alpha)
        self._tuning.update(settings=settings, parameter_source=source)

    def apply_suggestion(self, suggestion: Suggestion) -> None:
        self.suggestion_map.show_suggestion(suggestion)
        self._set_vmd_parameters(suggestion.modes, suggestion.alpha)

    def _reset(self) -> None:
        self.suggestion_map.show_suggestion(None)
        self.engine_selector.set_value("fast")
        self._tuning.set(DecompositionTuning(view=self._tuning.value.view))

    def _show_tuning(self) -> None:
        tuning, settings = self._tuning.value, self._tuning.value.settings
        self.view_selector.set_value(tuning.view)
        mode_count = (tuning.parameter_source == "ceemdan" and self._ceemdan_mode_count) or settings.vmd_mode_count
        self.mode_count_input.set_value(mode_count)
        self.alpha_input.set_value(settings.alpha)
        self.suggestion_map.set_current_parameters(mode_count, settings.alpha)
        self.dc_checkbox.setChecked(settings.dc)
        self._source_label.setText(_(_PARAMETER_SOURCE_NOTES[tuning.parameter_source]))
        for name, selector in self._selectors.items():
            selector.set_value(getattr(settings, name))
        for name, spin_box in self._spin_boxes.items():
            with QSignalBlocker(spin_box):
                spin_box.setValue(getattr(settings, name))
        for method, group in self._method_groups.items():
            group.setVisible(method == settings.method)
        self._solver_group.setVisible(self.advanced_checkbox.isChecked() and settings.method == "vmd")
        self._engine_group.setVisible(self.advanced_checkbox.isChecked() or self.engine_selector.value != "fast")
