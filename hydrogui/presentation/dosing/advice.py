"""Builds the messages and charts that explain a what-if result to an operator, for the advised dose or any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrogui.core.dosing import DosingModel, JarTest, WhatIfResult
from hydrogui.core.dosing.plant import DOSE_BASES, Outlet, Plant, compute_feed_rates
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.dosing import charts, labels, messages
from hydrogui.presentation.dosing.labels import format_amount
from hydrogui.presentation.formatting import format_list, format_timestamp

CHECK_TONES = {"pass": "good", "unverified": "warning", "fail": "error"}

_CHECK_SYMBOLS = {"pass": "✓", "unverified": "?", "fail": "✕"}
_HEADINGS = {
    "ok": (N_("Advised dose"), "good"),
    "alarm": (N_("Alarm: check the plant. This dose is not verified"), "error"),
    "conflict": (N_("Check what you typed: a sensor disagrees"), "warning"),
    "fallback": (N_("Fallback dose: not verified by the model"), "warning"),
    "no-dose-passes": (N_("No dose is verified to pass: this is the best available"), "error"),
    "stale": (N_("Old readings: this fallback dose may not suit the water now"), "error"),
    "trial": (N_("Trial dose"), "info"),
    "unchecked": (N_("Unchecked dose, for comparison only"), "warning"),
}


def describe_advice_status(result: WhatIfResult) -> tuple[str, str]:
    """Return the heading of the advice and its tone."""
    key = result.reason if result.reason in _HEADINGS else result.status
    heading, tone = _HEADINGS["conflict" if key == "ok" and result.conflicts else key]
    return _(heading), tone


def describe_instruction(result: WhatIfResult) -> str:
    template = _("Keep {dose} mg/L") if result.instruction == "keep" else _("Change to {dose} mg/L")
    return template.format(dose=format_amount(result.dose))


def describe_past_step(plant: Plant, log: ProcessLog, time: datetime) -> str:
    """State the time of a past step and the dose that was applied, if it was logged."""
    dose = log[plant.dose.column][min(log.find_step_index(np.datetime64(time, "s")), len(log) - 1)]
    template = _("Looking back at {time}, when {dose} mg/L was dosed") if dose >= 0 else _("Looking back at {time}")
    return template.format(time=format_timestamp(time), dose=format_amount(float(dose)))


def describe_advice_reason(plant: Plant, result: WhatIfResult) -> str:
    sensor = labels.format_column_name(plant, result.faulty_sensor) if result.faulty_sensor else ""
    return messages.describe_reason(result.reason, result.fallback_source, sensor)


def describe_advice_warnings(model: DosingModel, result: WhatIfResult) -> list[str]:
    """Return the warnings that `describe_advice_reason` does not already cover."""
    plant, curve = model.plant, result.curve
    warnings = [
        messages.describe_reason(warning.problem, sensor=labels.format_column_name(plant, warning.column))
        for warning in result.warnings
        if warning.problem != "stale" and warning.column != result.faulty_sensor
    ]
    for conflict in result.conflicts:
        template = _("{name}: you typed {typed:g}, but the sensor reads {measured:.4g}. This dose is for {typed:g}.")
        name = labels.format_column_name(plant, conflict.column)
        warnings.append(template.format(name=name, typed=conflict.typed_value, measured=conflict.sensor_value))
    if any(warning.problem == "stale" for warning in result.warnings):
        warnings.insert(0, _("Type today's readings, or follow the plant's export so that they stay current."))
    if result.future_time:
        template = _("Rows dated in the future, up to {time}, are ignored. Check the clocks and the log's dates.")
        warnings.append(template.format(time=format_timestamp(result.future_time)))
    if cap_warning := messages.describe_dose_cap(plant, np.array([result.dose]), [result.status]):
        warnings.append(cap_warning)
    if result.status == "no-dose-passes" or (result.status == "fallback" and curve.check_dose(result.dose) == "fail"):
        warnings.append(_("Watch the outlet, run a jar test and tell the supervisor."))
    for outlet in plant.outlets:
        is_uncontrolled = outlet.column in curve.checks and outlet.column not in model.dose_effect.controlled_columns
        if is_uncontrolled and result.status == "ok" and curve.check_dose(result.dose, outlet.column) == "fail":
            template = _("{measure} is predicted outside its limit, and the coagulant will not correct it.")
            warnings.append(template.format(measure=labels.format_outlet_name(plant, outlet)))
    if plant.flow and plant.flow.conflicting_unit:
        warnings.append(messages.describe_flow_unit_problem(plant))
    return warnings


def format_check(check: str) -> str:
    return f"{_CHECK_SYMBOLS[check]} {_(messages.CHECK_LABELS[check])}"


def describe_dose_check(plant: Plant, result: WhatIfResult, dose: float) -> tuple[str, str]:
    """Return a message on whether `dose` meets the limits, and the check result."""
    curve, check = result.curve, result.curve.check_dose(dose)
    limiting_outlets = [plant.get_outlet(column) for column in curve.checks if curve.check_dose(dose, column) == check]
    if check == "pass":
        template = _("This dose meets every limit, with a safety margin.")
    elif check == "fail":
        template = _("This dose is predicted to violate the limit for: {measures}.")
    elif result.status == "alarm":
        template = _("No dose can be verified during this alarm. The predictions below are only indicative.")
    elif result.violated_columns:
        limiting_outlets = list(map(plant.get_outlet, result.violated_columns))
        template = _("This dose is not verified, because the last reading is outside the limit for: {measures}.")
    elif result.status == "fallback" or result.reason == "unchecked":
        template = _("The model cannot verify any dose at present. The predictions below are only indicative.")
    elif not curve.supported_range[0] <= dose <= curve.supported_range[1]:
        template = _("The model cannot verify this dose: in similar water the log covers only {low} to {high} mg/L.")
    elif not limiting_outlets:
        template = _("No limits are set, so there is nothing to verify.")
    else:
        template = _("The model cannot verify this dose: the safety margin is too small for {measures}.")
    measures = format_list(labels.format_outlet_name(plant, outlet) for outlet in limiting_outlets)
    min_dose, max_dose = map(format_amount, curve.supported_range)
    return template.format(measures=measures, low=min_dose, high=max_dose), check


@dataclass(frozen=True)
class OutletSummary:
    """The formatted prediction for one outlet at one dose."""

    name: str
    value: str
    detail: str
    check: str  # empty if the outlet has no limit
    measured: str
    is_violated: bool  # by the measured value


def build_outlet_summaries(plant: Plant, result: WhatIfResult, dose: float) -> list[OutletSummary]:
    summaries, predictions = [], result.curve.interpolate(dose)
    for outlet in plant.outlets:
        center, low, high = map(format_amount, predictions[outlet.column])
        name, limit = labels.format_outlet_name(plant, outlet), labels.format_limit(plant, outlet)
        value = f"≈ {center} {labels.get_outlet_unit(outlet)}".strip()
        template = _("likely {low} to {high} · limit {limit}") if limit else _("likely {low} to {high}")
        check = result.curve.check_dose(dose, outlet.column) if limit else ""
        detail, reading = template.format(low=low, high=high, limit=limit), result.measured_outlets.get(outlet.column)
        measured = "" if reading is None else _("Last measured: {value}").format(value=format_amount(reading))
        title, is_violated = _("{name}, predicted").format(name=name), outlet.column in result.violated_columns
        summaries.append(OutletSummary(title, value, detail, check, measured, is_violated))
    return summaries


def format_feed_rates(plant: Plant, dose: float, flow: float | None) -> list[tuple[str, str, str]]:
    """Return (value, unit label, reason why the value is missing or "") for the mass rate and the pump rate."""
    rates = compute_feed_rates(plant, dose, flow)
    if rates.kg_per_hour is not None:
        reason = _("The plant's description lacks the liquid's density, strength, product content or dilution.")
    elif plant.flow:
        reason = messages.describe_flow_unit_problem(plant) or _("There is no valid flow reading.")
    else:
        reason = _("The plant's description names no flow column.")
    mass_unit = _("kg/h {basis}").format(basis=_(DOSE_BASES[plant.dose.basis]))
    quantities = (rates.kg_per_hour, mass_unit), (rates.pump_liters_per_hour, _("L/h at the pump"))
    return [(format_amount(value), unit, reason if value is None else "") for value, unit in quantities]


def format_feed_summary(plant: Plant, dose: float, flow: float | None) -> str:
    """Join the feed rates and the daily cost on one line, omitting those that cannot be computed."""
    parts = [f"{value} {unit}" for value, unit, reason in format_feed_rates(plant, dose, flow) if not reason]
    if (cost := compute_feed_rates(plant, dose, flow).cost_per_day) is not None:
        parts.append(_("{cost} a day").format(cost=labels.format_money(plant, cost)))
    return " · ".join(parts)


def select_dose_range(result: WhatIfResult, dose: float, jar_tests: Sequence[JarTest]) -> slice:
    jar_doses = (jar_dose for test in jar_tests for jar_dose in test.doses)
    return charts.select_display_range(result.curve, result.dose, dose, *jar_doses)


def build_dose_curve_chart(
    plant: Plant, result: WhatIfResult, outlet: Outlet, dose: float, jar_tests: Sequence[JarTest]
) -> Chart:
    curve, visible = result.curve, select_dose_range(result, dose, jar_tests)
    band, doses = curve.outlets[outlet.column], curve.doses[visible]
    traces = [
        Trace("", doses, band.low[visible], "accent", "band", band.high[visible]),
        Trace("", doses, band.center[visible], "accent"),
        Trace("", [dose], [curve.interpolate(dose)[outlet.column][0]], "observed", "points"),
    ]
    y_max = float(band.high[visible].max())
    # Jar tests measure settled water, so they are plotted with settled turbidity if the plant has that outlet.
    candidates = [other for other in plant.outlets if other.is_turbidity]
    if jar_tests and outlet == min(candidates, key=lambda other: other.measure != "settled_turbidity", default=None):
        jar_doses, turbidities = np.hstack([(test.doses, test.turbidities) for test in jar_tests])
        traces.append(Trace(_("Jar tests, settled"), jar_doses, turbidities, "second", "points"))
        y_max = max(y_max, turbidities.max())
    guides = [*charts.build_extrapolation_guides(curve, visible), Guide("x", result.dose, color="accent")]
    return Chart(
        labels.format_chart_title("", result.simulated),
        labels.format_column_title(plant, plant.dose.column),
        labels.format_column_title(plant, outlet.column),
        traces,
        guides + charts.build_limit_guides(plant, outlet, labeled=False),
        log_y=outlet.is_turbidity and y_max > 6 * plant.get_limit(outlet).bounds[1],
    )
