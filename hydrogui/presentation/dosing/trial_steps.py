"""Tells the operator what a dose trial is doing in the present step."""

from hydrogui.core.dosing.trials import TrialStep
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.dosing.labels import format_dose

_STATE_TEMPLATES = {
    "reduced": N_("Give {dose} mg/L, {reduction:.0%} below the table's {table} mg/L."),
    "baseline": N_("This block is not reduced, for comparison. Give {dose} mg/L."),
    "no-margin": N_("The outlet shows no margin for a step down. Give {dose} mg/L."),
    "paused-storm": N_("Paused, because the raw turbidity is high or rising. Give {dose} mg/L."),
    "paused-outlet": N_("Paused, because the outlet neared its limit. Give {dose} mg/L."),
    "paused-alarm": N_("Paused, because of an alarm. Give {dose} mg/L."),
    "paused-sensor": N_("Paused, because a turbidity reading is missing or suspect. Give {dose} mg/L."),
}


def describe_trial_step(step: TrialStep) -> tuple[str, str]:
    """Return a headline and the instruction."""
    headline = _("Dose trial: block {block} of {count}, until {time}")
    doses = {"dose": format_dose(step.dose), "table": format_dose(step.baseline_dose)}
    return (
        headline.format(block=step.block, count=step.block_count, time=f"{step.block_end:%m-%d %H:%M}"),
        _(_STATE_TEMPLATES[step.state]).format(reduction=1 - step.dose / (step.baseline_dose or 1), **doses),
    )
