"""The forms that edit a `PlantDraft`: process timing, outlet limits, coagulant and file layout."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hydrogui.core.dosing.plant import (
    DOSE_BASES,
    FLOW_UNIT_FACTORS,
    MASS_FRACTION_FIELDS,
    MEASURES,
    DoseSettings,
    Limit,
    Outlet,
    PlantDraft,
    Standard,
    load_standards,
    validate_mass_fraction,
)
from hydrogui.core.encoding import ENCODINGS
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.logs import LogSurvey
from hydrogui.core.timeseries import format_duration, parse_duration
from hydrogui.presentation.dosing import describe_standard_verification, format_flow_unit
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import ValueComboBox, create_label
from hydrogui.ui.widgets.layout import STRETCH, ReplaceableFrame, create_column, create_form, create_grid, create_row
from hydrogui.ui.widgets.number_field import NumberField, TextField, parse_field_number
from hydrogui.workers.runner import Runner


class DraftForm(QWidget):
    edited = Signal()

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None) -> None:
        """`survey` is None for the sample, which has no files to read again."""
        raise NotImplementedError

    def apply_to_draft(self, draft: PlantDraft) -> PlantDraft:
        """Return `draft` with this form's values. Raises `InputError` for an invalid field."""
        raise NotImplementedError

    def _connect_inputs(self, parent: QWidget) -> None:
        for field in parent.findChildren(QLineEdit):
            field.editingFinished.connect(self._on_editing_finished)
        for selector in parent.findChildren(ValueComboBox):
            selector.value_selected.connect(self.edited)

    def _on_editing_finished(self) -> None:
        if isinstance(field := self.sender(), QLineEdit) and field.isModified():
            field.setModified(False)
            self.edited.emit()


class ProcessForm(DraftForm):
    def __init__(self) -> None:
        super().__init__()
        self.name_field = TextField(_("Shown on reports and in What-if"), _("optional"))
        self.step_field = TextField(_("The interval at which readings are averaged and advice is given, such as 1h"))
        self.delay_field = TextField(_("The delay from dosing to the outlet sample, such as 2h; 0h if already aligned"))
        timing = create_row(self.step_field, create_label(_("Process delay")), self.delay_field)
        self.setLayout(create_form((_("Name"), self.name_field), (_("Step"), timing)))
        self._connect_inputs(self)

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None) -> None:
        self.name_field.setText(draft.name)
        self.step_field.setText(format_duration(draft.step_seconds))
        self.delay_field.setText(format_duration(draft.delay_seconds))
        self.step_field.setEnabled(survey is not None)

    def apply_to_draft(self, draft: PlantDraft) -> PlantDraft:
        step, delay = parse_duration(self.step_field.text()), parse_duration(self.delay_field.text())
        return replace(draft, name=self.name_field.text().strip(), step_seconds=step, delay_seconds=delay)


class OutletFields(NamedTuple):
    min: NumberField
    max: NumberField
    target: NumberField
    delay: TextField


def _create_outlet_fields(outlet: Outlet) -> OutletFields:
    limit_tooltip = _("The plant-specific limit. Defaults to the standard's limit, shown in grey.")
    target_tooltip = _("The joint training target. Defaults to pH 7, or 90 % of the upper limit.")
    low, high, target = (NumberField(outlet.column, text) for text in (limit_tooltip, limit_tooltip, target_tooltip))
    for field, value in ((low, outlet.min), (high, outlet.max), (target, outlet.target)):
        field.set_value(value)
    delay = TextField(_("The delay from dosing to this sample, such as 2h. Defaults to the process delay."))
    delay.setText("" if outlet.delay_seconds is None else format_duration(outlet.delay_seconds))
    return OutletFields(low, high, target, delay)


class LimitsForm(DraftForm):
    def __init__(self) -> None:
        super().__init__()
        self._standards: dict[str, Standard] = {}
        self.outlet_fields: dict[str, OutletFields] = {}  # by column
        self.standard_selector = ValueComboBox(tooltip=_("The default limits, which the values below override"))
        self.standards_runner = Runner(self)
        self.standards_runner.finished.connect(self._add_standards)
        self._grid_frame, self._verification_label = ReplaceableFrame(), create_label(role="secondary", wrap=True)
        form = create_form((_("Standard"), self.standard_selector))
        self.setLayout(create_column(form, self._grid_frame, self._verification_label, STRETCH))
        self._connect_inputs(self)

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None) -> None:
        if not self._standards:
            self.standards_runner.run(load_standards)
        self._standards[draft.standard.name] = draft.standard
        self._add_standards({})
        self.standard_selector.set_value(draft.standard.name)
        names = draft.select_columns(*MEASURES)
        self.outlet_fields = {name: _create_outlet_fields(draft.get_outlet(name)) for name in names}
        titles = (_("Lower limit"), _("Upper limit"), _("Target"), _("Delay"))
        rows: list[list[QWidget]] = [[create_label(name, wrap=True), *self.outlet_fields[name]] for name in names]
        for row in rows:
            row[0].setFixedWidth(124)
        grid = create_grid([None, *(create_label(title, "secondary") for title in titles)], *rows)
        grid.setSpacing(SPACING - 2)
        self._connect_inputs(self._grid_frame.replace_layout(grid))
        self._show_standard(draft)

    def _add_standards(self, standards: dict[str, Standard]) -> None:
        self._standards = standards | self._standards
        self.standard_selector.set_options({name: name for name in self._standards})

    def _show_standard(self, draft: PlantDraft) -> None:
        self._verification_label.setText(describe_standard_verification(draft.standard))
        for name, fields in self.outlet_fields.items():
            limit = draft.standard.limits.get(draft.roles[name], Limit())
            for field, bound in ((fields.min, limit.min), (fields.max, limit.max)):
                field.setPlaceholderText("" if bound is None else f"{bound:g}")
            fields.delay.setPlaceholderText(format_duration(draft.delay_seconds))

    def apply_to_draft(self, draft: PlantDraft) -> PlantDraft:
        outlets = {}
        for name, (low, high, target, delay) in self.outlet_fields.items():
            delay_seconds = parse_duration(delay.text()) if delay.text().strip() else None
            outlets[name] = Outlet(name, draft.roles[name], low.value, high.value, target.value, delay_seconds)
        draft = replace(draft, standard=self._standards[self.standard_selector.value], outlets=outlets)
        self._show_standard(draft)
        return draft


class CoagulantForm(DraftForm):
    def __init__(self) -> None:
        super().__init__()
        optional = _("optional")
        content_tooltip = _("Al₂O₃ or Al, as in Basis, in the product as delivered. See the supplier's certificate.")
        dilution_tooltip = _("The product's share, by mass, of the pumped liquid: 100 if it is pumped undiluted")
        strength_tooltip = _("The substance of Basis in the pumped liquid. Not needed if the fields above are filled.")
        self.number_fields = fields = {  # by field of `DoseSettings`
            "min": NumberField(_("Minimum dose"), _("The lower bound of the advised dose")),
            "max": NumberField(_("Maximum dose"), _("The upper bound of the advised dose")),
            "largest_step": NumberField(_("Largest step"), _("The maximum dose change per step"), optional),
            "product_content": NumberField(_("Product content"), content_tooltip, optional),
            "dilution": NumberField(_("Product in liquid"), dilution_tooltip, _("100 if undiluted")),
            "strength": NumberField(_("Strength"), strength_tooltip, optional),
            "density": NumberField(_("Density"), _("The solution's density, for the pump rate (L/h)"), optional),
            "price": NumberField(_("Price"), _("The price per tonne of product, for the daily cost"), optional),
        }
        bases = {basis: _(label) for basis, label in DOSE_BASES.items()}
        self.basis_selector = ValueComboBox(bases, _("The substance in which the logged mg/L are expressed"))
        self.currency_field = TextField(_("The currency symbol or code"), _("currency"))
        self.dose_table_field = TextField(
            _("The plant's dose table, for the fallback. “10: 8; 50: 14” is 8 mg/L up to 10 NTU, then 14 up to 50."),
            _("optional, such as 10: 8; 50: 14"),
        )
        flow_units = {"": _("Unknown: no pump rate")} | {unit: format_flow_unit(unit) for unit in FLOW_UNIT_FACTORS}
        self.flow_unit_selector = ValueComboBox(flow_units, _("The flow column's unit. 1 t is 1 m³; gallons are US."))
        form = create_form(
            (_("Dose range (mg/L)"), create_row(fields["min"], create_label("–"), fields["max"])),
            (_("Basis"), self.basis_selector),
            (_("Largest step (mg/L)"), fields["largest_step"]),
            (_("Dose table"), self.dose_table_field),
            (_("Product content (%)"), fields["product_content"]),
            (_("Product in liquid (%)"), fields["dilution"]),
            (_("Strength (%)"), fields["strength"]),
            (_("Density (kg/L)"), fields["density"]),
            (_("Price a tonne"), create_row(fields["price"], self.currency_field)),
            (_("Flow unit"), self.flow_unit_selector),
        )
        self.setLayout(form)
        self._connect_inputs(self)

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None) -> None:
        dose = draft.dose
        for name, field in self.number_fields.items():
            value = getattr(dose, name)
            field.set_value(value and 100 * value if name in MASS_FRACTION_FIELDS else value)
        self._show_derived_fields(dose)
        self.basis_selector.set_value(dose.basis)
        self.currency_field.setText(dose.currency)
        self.dose_table_field.setText("; ".join(f"{turbidity:.12g}: {value:.12g}" for turbidity, value in dose.table))
        self.flow_unit_selector.set_value(draft.flow_unit)

    def _show_derived_fields(self, dose: DoseSettings) -> None:
        strength = dose.basis_fraction_in_liquid
        self.number_fields["strength"].setPlaceholderText(f"{100 * strength:.4g}" if strength else _("optional"))
        self.number_fields["product_content"].setEnabled(dose.basis != "product")

    def apply_to_draft(self, draft: PlantDraft) -> PlantDraft:
        values: dict[str, Any] = {name: field.value for name, field in self.number_fields.items()}
        if values["min"] is None or values["max"] is None:
            raise InputError(_("The dose range needs both a minimum and a maximum."))
        for name in MASS_FRACTION_FIELDS:
            if (percent := values[name]) is not None:
                validate_mass_fraction(self.number_fields[name].name, percent / 100)
                values[name] = round(percent / 100, 12)
        table = tuple(map(_parse_dose_table_row, filter(str.strip, re.split("[;；]", self.dose_table_field.text()))))
        basis, currency = self.basis_selector.value, self.currency_field.text().strip()
        dose = DoseSettings(draft.dose.column, basis=basis, currency=currency, table=table, **values)
        self._show_derived_fields(dose)
        is_provisional = draft.is_dose_range_provisional and (dose.min, dose.max) == (draft.dose.min, draft.dose.max)
        flow_unit = self.flow_unit_selector.value
        return replace(draft, dose=dose, is_dose_range_provisional=is_provisional, flow_unit=flow_unit)


def _parse_dose_table_row(text: str) -> tuple[float, float]:
    match [parse_field_number(part, _("Dose table")) for part in re.split("[:：]", text)]:
        case [float(turbidity), float(dose)]:
            return turbidity, dose
    message = _("Dose table: “{text}” is not a pair of raw turbidity and dose. Write the table like 10: 8; 50: 14.")
    raise InputError(message.format(text=text.strip()))


class FileLayoutForm(DraftForm):
    def __init__(self) -> None:
        super().__init__()
        date_orders = {None: _("From the dates"), True: _("Day first"), False: _("Month first")}
        self.selectors = {  # by field of `PlantDraft`
            "time": ValueComboBox(tooltip=_("The timestamp or date column")),
            "clock": ValueComboBox(tooltip=_("The time-of-day column, if separate from the date")),
            "tag": ValueComboBox(tooltip=_("In a long-format log (one reading per row): the sensor tag column")),
            "value": ValueComboBox(tooltip=_("In a long-format log (one reading per row): the value column")),
            "day_first": ValueComboBox(date_orders, _("How to read a date such as 01/02/2024")),
            "encoding": ValueComboBox(tooltip=_("Change this if names look garbled")),
        }
        labels = (_("Date or time"), _("Time of day"), _("Tag"), _("Value"), _("Date order"), _("Encoding"))
        self.setLayout(create_form(*zip(labels, self.selectors.values(), strict=True)))
        self._connect_inputs(self)

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None) -> None:
        for field in ("time", "clock", "tag", "value"):
            columns = {name: name for name in (*(survey.headers if survey else ()), getattr(draft, field)) if name}
            self.selectors[field].set_options(columns if field == "time" else {"": _("None")} | columns)
        auto = _("Detected: {value}").format(value=survey.encoding) if survey and survey.encoding else _("Automatic")
        encodings = {name: name for name in (*ENCODINGS, draft.encoding) if name}
        self.selectors["encoding"].set_options({"": auto} | encodings)
        for field, selector in self.selectors.items():
            selector.set_value(getattr(draft, field))
            selector.setEnabled(survey is not None)

    def apply_to_draft(self, draft: PlantDraft) -> PlantDraft:
        return replace(draft, **{field: selector.value for field, selector in self.selectors.items()})

    def needs_resurvey(self, draft: PlantDraft) -> bool:
        """Return whether the form differs from `draft` in a way that can change the available columns."""
        encoding, tag, value = (self.selectors[field].value for field in ("encoding", "tag", "value"))
        return (encoding, tag, value) != (draft.encoding, draft.tag, draft.value) and bool(tag) == bool(value)
