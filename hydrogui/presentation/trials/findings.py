"""States what a dose trial showed, and what to do next."""

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import TrialResult
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.dosing import labels, messages
from hydrogui.presentation.formatting import format_timestamp

_FINDING_TEMPLATES = {
    "no-margin": N_(
        "The dose trial shows that the table has no margin: at its doses the {column} is already close to or above its "
        "limit, and the reduced blocks could go only {reduction:.0%} lower."
    ),
    "noisy-outlet": N_(
        "The dose trial does not show how far the table can be lowered: the {column} has margin on average, but its "
        "readings are so noisy that the reduced blocks could go only {reduction:.0%} lower."
    ),
    "not-followed": N_(
        "The dose trial shows nothing, because the logged doses did not follow it: in the reduced blocks they were "
        "only {reduction:.0%} below the table."
    ),
    "unclear": N_("The dose trial does not show whether the dose works: too few blocks ran in calm water."),
}
_NEXT_STEP_MESSAGES = {
    "no-margin": N_("Another round is not worthwhile. Do not lower the table. If it misses the limit, review it."),
    "noisy-outlet": N_(
        "Another round is worthwhile only after the noise is reduced: clean the outlet turbidimeter, check it for "
        "bubbles, or increase its signal averaging. Do not lower the table until then."
    ),
    "no-effect": N_(
        "Another round is not worthwhile. Check with a jar test that the coagulant suits the water, and that the "
        "logged dose reaches it. The advice keeps the table."
    ),
    "not-followed": N_("Another round is worthwhile if the operators can follow Monitor's doses."),
    "unclear": N_("Another round is worthwhile, preferably longer or in a season with fewer storms."),
}


def describe_trial_findings(result: TrialResult, plant: Plant) -> list[tuple[str, str]]:
    """Return (message, tone) pairs; the tone is "good", "warning" or "info"."""
    interim = _("This is an interim result: the log ends at {last}, before the trial does.")
    findings = [
        ("" if result.is_complete else interim.format(last=format_timestamp(result.analyzed_until)), "warning"),
        (_describe_finding(result, plant), "good" if result.revised_table else "warning"),
        (_describe_saving(result, plant), "info"),
        _describe_exceedances(result),
        (_describe_next_step(result) if result.is_complete else "", "info"),
    ]
    return [(message, tone) for message, tone in findings if message]


def _describe_finding(result: TrialResult, plant: Plant) -> str:
    column, effect = (
        labels.format_outlet_phrase(plant, result.primary_column),
        result.effects.get(result.primary_column),
    )
    if effect and result.finding in messages.TRIAL_EFFECT_TEMPLATES:
        return _(messages.TRIAL_EFFECT_TEMPLATES[result.finding]).format(column=column, **vars(effect))
    return _(_FINDING_TEMPLATES[result.finding]).format(column=column, reduction=max(result.mean_reduction, 0))


def _describe_saving(result: TrialResult, plant: Plant) -> str:
    saving = result.saving
    if saving.fraction < 0.005:
        return _("The trial itself saved no coagulant.")
    amounts = [f"{labels.format_amount(saving.kg)} kg"] if saving.kg else []
    amounts += [_("cost {amount}").format(amount=labels.format_money(plant, saving.cost))] if saving.cost else []
    amount = f"{saving.fraction:.0%}" + (f" ({'; '.join(amounts)})" if amounts else "")
    text = _(
        "Measured against the table, the trial itself saved {amount} of the coagulant, and {reduction:.0%} in the "
        "reduced blocks."
    )
    text = text.format(amount=amount, reduction=result.mean_reduction)
    if result.revised_table is None:
        return text
    template = _("The revised table would have saved an estimated {saving:.0%} over the whole log.")
    return f"{text} {template.format(saving=result.revised_table.saving)}"


def _describe_exceedances(result: TrialResult) -> tuple[str, str]:
    if result.compliance is None:
        return _("The trial has no outlet readings."), "warning"
    if not result.exceedances:
        return _("The outlet met its limits in every logged step of the trial."), "good"
    template = _(
        "The outlet met its limits in {compliance:.1%} of the trial's steps (exceedances: {count}; after a reduced "
        "dose: {reduced_count})."
    )
    counts = {
        "count": len(result.exceedances),
        "reduced_count": sum(item.is_after_reduction for item in result.exceedances),
    }
    return template.format(compliance=result.compliance, **counts), "warning"


def _describe_next_step(result: TrialResult) -> str:
    if result.finding in _NEXT_STEP_MESSAGES:
        return _(_NEXT_STEP_MESSAGES[result.finding])
    if result.is_another_round_useful:
        return _("Another round with a lower floor is worthwhile: the outlet still had margin at the floor.")
    return _("Another round is not worthwhile in this season: the outlet, not the floor, limited the steps.")
