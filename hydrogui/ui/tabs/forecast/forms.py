"""The forms that edit the forecast settings and the display settings."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import MAX_LEAD, PAPER_MODELS
from hydrogui.core.timeseries import COMMON_UNITS, UNITS
from hydrogui.presentation.runoff import format_model_name
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox, create_label, create_spin_box, set_tone
from hydrogui.ui.widgets.layout import create_column, create_form
from hydrogui.ui.widgets.runoff_controls import StationComboBox


class ForecastSettingsForm(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._store, settings = project.forecast, project.forecast.value.settings
        tooltip = _("The ensemble averages a seasonal ridge regression and the LSSVM.")
        models = {model: format_model_name(model) for model in ("best", *PAPER_MODELS)}
        self.model_combo = ValueComboBox(models, tooltip)
        self.model_combo.set_value(settings.models[0])
        tooltip = _("How many months to forecast, from the first that is not complete.")
        self.leads_spin_box = create_spin_box(1, MAX_LEAD, settings.lead_count, tooltip=tooltip)
        rows = (_("Model"), self.model_combo), (_("Months ahead"), self.leads_spin_box)
        self.setLayout(create_form((_("Station"), StationComboBox(project)), *rows))
        self.model_combo.value_selected.connect(self._on_edited)
        self.leads_spin_box.valueChanged.connect(self._on_edited)

    def _on_edited(self) -> None:
        models, lead_count = (self.model_combo.value,), self.leads_spin_box.value()
        self._store.update(settings=replace(self._store.value.settings, models=models, lead_count=lead_count))


class DisplaySettingsForm(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        tooltip = _("Converted with true month lengths. The record's own unit is set on the Data tab.")
        self.unit_combo = ValueComboBox(tooltip=tooltip)
        self.area_field, self.threshold_field = QLineEdit(), QLineEdit()
        self.area_field.setToolTip(_("The catchment area, which converts between depths and volumes."))
        self.threshold_field.setToolTip(_("Type a value in the unit shown to see each month's exceedance probability."))
        self.threshold_field.setPlaceholderText(_("Optional"))
        number_rows = (_("Area (km²)"), self.area_field), (_("Threshold"), self.threshold_field)
        self._form = create_form((_("Unit"), self.unit_combo), *number_rows)
        self.error_label = create_label(_("Type a number that is not negative, such as 1250.5."), wrap=True)
        set_tone(self.error_label, "error")
        self.setLayout(create_column(self._form, self.error_label))
        self.unit_combo.value_selected.connect(self._on_unit_selected)
        self.area_field.editingFinished.connect(lambda: self._store_number(self.area_field, "areas_km2"))
        self.threshold_field.editingFinished.connect(lambda: self._store_number(self.threshold_field, "thresholds"))

    def _update_settings(self, **fields: Any) -> None:
        settings = self._project.forecast.value.display_settings
        if (updated := replace(settings, **fields)) != settings:
            self._project.forecast.update(display_settings=updated)

    def _on_unit_selected(self, unit: str) -> None:
        self._update_settings(unit=unit, thresholds={})  # the thresholds were in the previous unit

    def _store_number(self, field: QLineEdit, attribute: str) -> None:
        """Set the selected station's entry in the display settings' `attribute`; remove it if empty or invalid."""
        series, text = self._project.selected_series, field.text().strip()
        if series is None:
            return
        try:
            number = float(text or 0)
        except ValueError:
            number = math.nan
        is_invalid = not 0 <= number < math.inf
        values = {**getattr(self._project.forecast.value.display_settings, attribute), series.name: number}
        if not text or is_invalid:
            del values[series.name]
        self._update_settings(**{attribute: values})
        self.error_label.setVisible(is_invalid)
        if is_invalid:
            field.setText(text)  # `refresh` has cleared it

    def refresh(self) -> None:
        series, settings = self._project.selected_series, self._project.forecast.value.display_settings
        if series is None:
            return
        record_unit = UNITS.get(series.unit)
        other_units = {
            unit: unit for unit in COMMON_UNITS if record_unit and (unit != series.unit or unit == settings.unit)
        }
        self.unit_combo.set_options({"": series.unit or _("Not stated"), **other_units})
        self.unit_combo.set_value(settings.unit)
        needs_area = bool(record_unit and settings.unit and record_unit.is_depth != UNITS[settings.unit].is_depth)
        self._form.setRowVisible(self.area_field, needs_area)
        for field, values in ((self.area_field, settings.areas_km2), (self.threshold_field, settings.thresholds)):
            if not field.hasFocus():
                field.setText(f"{values[series.name]:.10g}" if series.name in values else "")
        if not (self.area_field.hasFocus() or self.threshold_field.hasFocus()):
            self.error_label.hide()
