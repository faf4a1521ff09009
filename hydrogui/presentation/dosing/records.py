"""Builds the tables of similar hours, pinned scenarios, jar tests and the shift log."""

from collections.abc import Sequence

from hydrogui.core.dosing import (
    DosingModel,
    JarTestRecord,
    Scenario,
    ShiftEntry,
    WhatIfResult,
    compute_scenario_fingerprint,
)
from hydrogui.core.dosing.plant import DOSE_BASES, Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Column, Report, Section, Table
from hydrogui.presentation.dosing import messages
from hydrogui.presentation.dosing.advice import format_check
from hydrogui.presentation.dosing.labels import format_amount, format_column_title


def sort_raw_columns(plant: Plant) -> list[str]:
    """Return the raw-water columns with turbidity, the most important one, first."""
    return sorted(plant.raw_columns, key=lambda name: name != plant.raw_turbidity_column)


def _build_columns(plant: Plant, names: Sequence[str]) -> list[Column]:
    return [Column(format_column_title(plant, name)) for name in names]


def build_similar_hours_table(plant: Plant, result: WhatIfResult) -> Table:
    first_raw, *other_raw = sort_raw_columns(plant)
    names = [first_raw, plant.dose.column, *plant.outlet_columns, *other_raw]
    rows = []
    for step in result.similar_steps:
        values = step.raw_water | step.outlets | {plant.dose.column: step.dose}
        rows.append([step.time, *map(values.get, names)])
    return Table(_("Similar hours"), [Column(_("Time"), "time"), *_build_columns(plant, names)], rows)


def build_scenarios_table(model: DosingModel, scenarios: Sequence[Scenario]) -> Table:
    plant, fingerprint = model.plant, compute_scenario_fingerprint(model)
    first_raw, *other_raw = sort_raw_columns(plant)
    has_price, other_model_label = plant.dose.price is not None, _("From another model or other limits")

    def format_prediction(scenario: Scenario, column: str) -> str:
        return "{} ({}–{})".format(*map(format_amount, scenario.outlets[column])) if column in scenario.outlets else ""

    rows = [
        [
            scenario.raw_water.get(first_raw),
            scenario.dose,
            format_check(scenario.check_result) if scenario.model_fingerprint == fingerprint else other_model_label,
            *(format_prediction(scenario, outlet.column) for outlet in plant.outlets),
            *[scenario.cost_per_day] * has_price,
            scenario.advised_dose,
            *map(scenario.raw_water.get, other_raw),
        ]
        for scenario in scenarios
    ]
    columns = [
        *_build_columns(plant, [first_raw, plant.dose.column]),
        Column(_("Verdict"), "text"),
        *(Column(format_column_title(plant, outlet.column), "text") for outlet in plant.outlets),
        *[Column(_("Cost per day {currency}").format(currency=plant.dose.currency).strip())] * has_price,
        Column(_("Advised (mg/L)")),
        *_build_columns(plant, other_raw),
    ]
    return Table(_("Pinned scenarios"), columns, rows)


def build_jar_tests_table(plant: Plant, records: Sequence[JarTestRecord]) -> Table:
    raw_column, rows = sort_raw_columns(plant)[0], []
    for record in records:
        jars = zip(record.test.doses, record.test.turbidities, strict=True)
        results = ";  ".join(f"{dose:g} → {turbidity:g}" for dose, turbidity in jars)
        rows.append([record.time, record.test.raw_water.get(raw_column), results])
    results_column = Column(_("Dose (mg/L) → settled turbidity (NTU)"), "text")
    columns = [Column(_("Time"), "time"), *_build_columns(plant, [raw_column]), results_column]
    return Table(_("Jar tests"), columns, rows)


def build_shift_table(entries: Sequence[ShiftEntry], with_readings: bool = False) -> Table:
    status_labels = messages.STATUS_LABELS | {"unchecked": _("Unchecked")}
    columns: list[tuple[Column, Sequence[object]]] = [
        (Column(_("Time"), "time"), [entry.time for entry in entries]),
        (Column(_("Applied (mg/L)")), [entry.dose for entry in entries]),
        (Column(_("Advised (mg/L)")), [entry.advised_dose for entry in entries]),
        (Column(_("Basis"), "text"), [_(DOSE_BASES.get(entry.basis, entry.basis)) for entry in entries]),
        (Column(_("Advice"), "text"), [_(status_labels.get(entry.status, entry.status)) for entry in entries]),
        (Column(_("Operator"), "text"), [entry.operator for entry in entries]),
        (Column(_("Reason"), "text"), [entry.reason for entry in entries]),
    ]
    if any(entry.simulated for entry in entries):
        columns.append((Column(_("Data"), "text"), [_("Simulated") if entry.simulated else "" for entry in entries]))
    for name in dict.fromkeys(name for entry in entries if with_readings for name in entry.readings):
        columns.append((Column(name), [entry.readings.get(name) for entry in entries]))
    return Table.from_columns(_("Shift log"), columns)


def build_shift_report(entries: Sequence[ShiftEntry], file_name: str) -> Report:
    caveat = _(messages.SIMULATED_CAVEAT) if entries and all(entry.simulated for entry in entries) else ""
    table = build_shift_table(entries, with_readings=True)
    return Report(table.title, [Section(table.title, [table])], [(_("File"), file_name)], caveat)
