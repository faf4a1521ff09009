"""Translates the status codes and estimates of a dosing model and its advice into messages."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing import NETWORK_COMPONENTS, TRAINING_STAGES, DosingModel
from hydrogui.core.dosing.model import DoseEffect
from hydrogui.core.dosing.plant import DOSE_BASES, Plant
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.dosing.alarms import ALARM_TEMPLATES
from hydrogui.presentation.dosing.labels import format_flow_unit, format_limit, format_outlet_name, format_outlet_phrase
from hydrogui.presentation.formatting import format_list

SIMULATED_CAVEAT = N_("Simulated data: not from a real plant, and not for dosing one.")
UPDATED_MODEL_CAVEAT = N_(
    "The advice uses the updated limits and coagulant settings. The evaluation is still for those used in training."
)
STATUS_LABELS = {
    "ok": N_("Advised"),
    "fallback": N_("Fallback"),
    "no-dose-passes": N_("No dose passes"),
    "trial": N_("Dose trial"),
    "alarm": N_("Alarm"),
}
CHECK_LABELS = {"pass": N_("Passes"), "unverified": N_("Not verified"), "fail": N_("Fails")}
WATER_LABELS = {"clear": N_("Clear water"), "typical": N_("Typical water"), "storm": N_("Storm water")}
PREDICTOR_LABELS = {"model": N_("Model"), "persistence": N_("Repeat the last value"), "ridge": N_("Ridge regression")}

# These messages and the fallback source messages are values of the `reason` column in the CSV output of advice.
_REASON_TEMPLATES = {
    "net1": N_("The dose network proposed this dose, and it meets the limits with a safety margin."),
    "least": N_("This is the least dose that meets the limits with a safety margin."),
    "measured": N_("The outlet measured at recent doses shows that this dose meets the limits with a safety margin."),
    "keep": N_("The present dose meets the limits with a safety margin, and a change would save little."),
    "floor": N_("This dose meets the limits with a safety margin; the log has too few lower doses in such water."),
    "minimum": N_("The plant's minimum dose already meets the limits with a safety margin."),
    "step": N_("This dose meets the limits, and is as far as the largest step allows from the last dose."),
    "step-short": N_("The largest step from the last dose does not reach a dose that can be vouched for."),
    "none-passes": N_("No dose that the log covers can be relied on to meet every limit; this is the best of them."),
    "unchecked": N_("This is the published method's dose, which nothing has checked."),
    "trial": N_("The dose trial steps down from the table in this block, as far as the measured margin allows."),
    "no-margin": N_("The dose trial found no margin in the table, so the advice keeps it."),
    "trial-table": N_("The dose trial uses the table's dose."),
    "no-effect": N_("The log shows no effect of the dose."),
    "unclear": N_("The log does not show clearly that the dose works."),
    "reversed": N_("In the log, higher doses go with cloudier water, so it cannot show what the dose does."),
    "rigid": N_("The logged doses follow a fixed rule, so the log says nothing about other doses."),
    "carried": N_("{column} has no new reading, so its last one is used."),
    "out-of-range": N_("{column} is outside the range that the model was trained on."),
    "jump": N_("{column} has jumped further than the model has seen it do."),
    "spike": N_(
        "{column} has jumped, but the readings that move with it in a storm have not, so it is taken for a false "
        "spike until the next reading. If a sample confirms it, type it in."
    ),
    "missing": N_("{column} has no recent reading."),
    "impossible": N_("{column} reads an impossible value."),
    "stuck": N_("{column} seems stuck at one value."),
    "too-low": N_("{column} reads lower than the other readings can explain."),
    "over-range": N_("{column} is above its sensor's range, so its true value is unknown."),
    "stale": N_("The last reading of {column} is too old to describe the water now."),
}
_FALLBACK_SOURCE_MESSAGES = {
    "table": N_("The dose is from the plant's table."),
    "usual": N_("The dose is the plant's usual one for such water."),
    "last": N_("The last dose given is kept."),
    "raised": N_("The plant's usual dose might not meet the limits, so it has been raised."),
    "lowered": N_("The plant's usual dose might overshoot the limits, so it has been lowered."),
    "measured": N_("The dose follows the outlet measured at recent doses."),
    "held": N_("The dose is limited until the feed has been checked."),
    "step": N_("The dose moves towards the plant's usual one by the largest step."),
}
_FINDING_TEMPLATES = {
    "works": N_(
        "This log shows the dose working, from {min_dose:.3g} to {max_dose:.3g} mg/L: doubling it changes {column} "
        "by {estimate:+.0%} (99 % interval {low:+.0%} to {high:+.0%})."
    ),
    "no-effect": N_(
        "This log shows no effect of the dose: doubling it changes {column} by {estimate:+.0%} "
        "(99 % interval {low:+.0%} to {high:+.0%})."
    ),
    "unclear": N_(
        "This log does not show whether the dose works: doubling it changes {column} by {estimate:+.0%} "
        "(99 % interval {low:+.0%} to {high:+.0%})."
    ),
    "reversed": N_(
        "This log does not show the dose working: doubling it goes with a change in {column} of {estimate:+.0%} "
        "(99 % interval {low:+.0%} to {high:+.0%}). Either the plant overdoses, or operators dose more for "
        "trouble that no sensor records."
    ),
    "rigid": N_("The doses in this log follow a fixed rule, so it does not show what other doses would do."),
}
TRIAL_EFFECT_TEMPLATES = {
    "works": N_(
        "The dose trial shows the dose working: doubling it changes {column} by {estimate:+.0%} "
        "(95 % interval {low:+.0%} to {high:+.0%})."
    ),
    "overdosed": N_(
        "The dose trial shows that the table overdoses: lower doses gave clearer water. Doubling the dose changes "
        "{column} by {estimate:+.0%} (95 % interval {low:+.0%} to {high:+.0%})."
    ),
    "no-effect": N_(
        "The dose trial shows no effect of the dose: doubling it changes {column} by {estimate:+.0%} "
        "(95 % interval {low:+.0%} to {high:+.0%})."
    ),
}


def describe_reason(code: str, source: str = "", sensor: str = "") -> str:
    """Explain a dose from the `reason`, `fallback_source` and `faulty_sensor` fields of its advice."""
    message = " ".join(map(_, ALARM_TEMPLATES.get(code) or [_REASON_TEMPLATES[code]])).format(column=sensor)
    return f"{message} {_(_FALLBACK_SOURCE_MESSAGES[source])}" if source else message


def format_dose_unit(plant: Plant) -> str:
    return _("mg/L {basis}").format(basis=_(DOSE_BASES[plant.dose.basis]))


def describe_flow_unit_problem(plant: Plant) -> str:
    """State why the flow unit allows no feed rates, or return "" if it does or the plant has no flow column."""
    if plant.flow is None or (plant.flow.unit and not plant.flow.conflicting_unit):
        return ""
    if not plant.flow.unit:
        template = _("The unit of {column} is unknown, so there is no pump rate or cost. Set the flow unit.")
        return template.format(column=plant.flow.column)
    template = _(
        "The flow unit is set to {unit}, but the header {column} states {header_unit}, so there is no pump rate or "
        "cost. Correct one of them."
    )
    unit, header_unit = map(format_flow_unit, (plant.flow.unit, plant.flow.conflicting_unit))
    return template.format(column=plant.flow.column, unit=unit, header_unit=header_unit)


def describe_operating_limits(plant: Plant) -> str:
    limits = ((format_outlet_name(plant, outlet), format_limit(plant, outlet)) for outlet in plant.outlets)
    text = format_list(f"{name} {limit}" for name, limit in limits if limit) or _("None")
    template = _("Limits: {limits}. Dose range: {min:g} to {max:g} mg/L.")
    return template.format(limits=text, min=plant.dose.min, max=plant.dose.max)


def describe_dose_cap(plant: Plant, doses: FloatArray, statuses: Sequence[str]) -> str:
    """Return a warning if an unverified dose in `doses` (steps,) is the plant's maximum; otherwise ""."""
    capped_count = int(((doses >= plant.dose.max) & ~np.isin(statuses, ("ok", "trial"))).sum())
    if len(doses) == 1:
        template = _("The advice is capped at the maximum dose, {max:g} mg/L. The water may need more.")
    else:
        template = _("The advice is capped at the maximum dose, {max:g} mg/L (steps: {count:,}). Check the dose range.")
    return template.format(max=plant.dose.max, count=capped_count) if capped_count else ""


def describe_dose_effect(dose_effect: DoseEffect, plant: Plant) -> str:
    """State whether the log shows an effect of the dose, and over which dose range."""
    if not plant.get_outlet(dose_effect.primary_column).is_turbidity:
        return _("No outlet turbidity is logged, so this log cannot show whether the dose clears the water.")
    if dose_effect.has_no_margin and dose_effect.finding != "works":
        return describe_reason("no-margin")
    min_dose, max_dose = dose_effect.effective_range or (0, 0)
    effect = dose_effect.effects[dose_effect.primary_column]
    column = format_outlet_phrase(plant, dose_effect.primary_column)
    template = _(_FINDING_TEMPLATES[dose_effect.finding])
    if dose_effect.is_from_trial:
        key = "overdosed" if dose_effect.finding == "works" and effect.estimate > 0 else dose_effect.finding
        template = _(TRIAL_EFFECT_TEMPLATES[key])
    elif dose_effect.finding == "works" and effect.high >= 0:
        template = _(
            "This log shows the dose working only at its lower doses, from {min_dose:.3g} to {max_dose:.3g} mg/L. "
            "Higher ones do not lower {column} further, which points to overdosing."
        )
    return template.format(column=column, min_dose=min_dose, max_dose=max_dose, **vars(effect))


def describe_savings(model: DosingModel) -> str:
    savings = model.evaluation.savings
    if savings is None:
        return _("No saving is claimed: the test period has no doses to compare with.")
    if not model.settings.is_guarded:
        template = _("No saving is claimed: the published method's doses are unchecked. They differ by {change:+.0%}.")
        return template.format(change=-savings.fraction.value)
    if model.dose_effect.finding != "works":
        return _("No saving is claimed: the advice falls back to the plant's table or usual practice.")
    if not savings.is_supported:
        template = _("No saving is claimed: the test period does not support one. The advice differs by {change:+.0%}.")
        return template.format(change=-savings.fraction.value)
    template = _(
        "Estimated saving, not measured: {value:.0%} of the coagulant (90 % interval {low:.0%} to {high:.0%})."
    )
    return template.format(**vars(savings.fraction))


def describe_trial_recommendation(model: DosingModel) -> str:
    """Recommend a first dose trial, or state why the last one changed nothing. Return "" if neither applies."""
    if not model.settings.is_guarded or model.dose_effect.finding == "works" or model.dose_effect.is_from_trial:
        return ""
    if model.dose_effect.has_no_margin:
        return ""
    if model.trial_results:
        return _("The dose trial was inconclusive, so the advice keeps the table. Its report says why.")
    if not model.plant.raw_turbidity_column or not model.plant.turbidity_mask.any():
        return _("A trial needs the raw turbidity (raw_turbidity) and an outlet turbidity, to pause in time.")
    return _(
        "Check that the delay is correct. If it is, a guided dose trial can measure what lower doses do, and pauses by "
        "itself when the outlet nears its limit. Plan one on the Trial page of the Dosing tab, or with "
        "“hydrogui dosing trial”."
    )


def describe_refit(model: DosingModel) -> str:
    if not model.is_refitted:
        return ""
    if model.evaluation.is_advice_in_sample:
        return _(
            "The predictions were scored on the test period before the model was refitted on the whole log. The advice "
            "and the saving are those of the refitted model, which has learned from the trial in that period."
        )
    return _("The model was scored on the test period, and then refitted on the whole log.")


def describe_stage_components(stage: str) -> tuple[str, str]:
    """Return messages that list the trained and the frozen network components of `stage`."""
    trained, frozen = (
        format_list(_(NETWORK_COMPONENTS[component]) for component in components)
        for components in (TRAINING_STAGES[stage].trained_components, TRAINING_STAGES[stage].frozen_components)
    )
    return _("Training: {parts}").format(parts=trained), _("Frozen: {parts}").format(parts=frozen)
