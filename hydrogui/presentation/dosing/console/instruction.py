"""Tells the operator to keep or change the dose, and why."""

from dataclasses import dataclass

from hydrogui.core.dosing import DosingModel, WhatIfResult
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import advice, labels
from hydrogui.presentation.dosing.trial_steps import describe_trial_step
from hydrogui.presentation.formatting import format_list


@dataclass(frozen=True)
class InstructionSummary:
    headline: str
    tone: str
    instruction: str
    details: str  # the present dose, and the feed rates at the advised one
    reason: str
    prediction: str


def has_instruction(result: WhatIfResult) -> bool:
    """An operator is never told to move the pump for water that may have passed hours ago."""
    return all(warning.problem != "stale" for warning in result.warnings)


def summarize_instruction(model: DosingModel, result: WhatIfResult) -> InstructionSummary:
    plant, (headline, tone) = model.plant, advice.describe_advice_status(result)
    if not has_instruction(result):
        hint = _("Measure the raw water by hand, and type it into What-if.")
        return InstructionSummary(_("The readings are too old"), "error", _("No advice"), "", hint, "")
    # An alarm has its own text, and how a passing dose was found is of no use to an operator.
    reasons = [] if result.status in ("ok", "alarm", "trial") else [advice.describe_advice_reason(plant, result)]
    if result.trial:
        trial_headline, trial_reason = describe_trial_step(result.trial)
        is_urgent = tone == "error"
        headline, tone = (headline, tone) if is_urgent else (trial_headline, "action")
        reasons = [trial_reason, *(reasons if is_urgent or result.faulty_sensor else ())]
    present_dose = _("Dose now: {dose} mg/L").format(dose=labels.format_amount(result.present_dose))
    rates = [
        f"{value} {unit}" for value, unit, gap in advice.format_feed_rates(plant, result.dose, result.flow) if not gap
    ]
    feed = _("At the advised dose: {rates}").format(rates=format_list(rates))
    return InstructionSummary(
        headline,
        tone,
        advice.describe_instruction(result),
        f"{present_dose}\n{feed}" if rates else present_dose,
        " ".join([*reasons, *advice.describe_advice_warnings(model, result)]),
        _describe_prediction(plant, result),
    )


def _describe_prediction(plant: Plant, result: WhatIfResult) -> str:
    """Return "" unless the prediction is verified, so that it never stands against the measured water."""
    if result.curve.check_dose(result.dose) != "pass":
        return ""
    predictions = result.curve.interpolate(result.dose)
    values = (
        f"{labels.format_outlet_name(plant, outlet)} ≈ {labels.format_amount(predictions[outlet.column][0])}"
        for outlet in plant.outlets
    )
    return _("Predicted at this dose, not measured: {values}").format(values=format_list(values))
