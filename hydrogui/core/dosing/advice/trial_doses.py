"""Replace the ordinary advice with a dose trial's doses."""

from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.advice.decision import Decision
from hydrogui.core.dosing.trials import TrialAdvice


def apply_trial_doses(decision: Decision, advice: TrialAdvice, offset: int = 0) -> Decision:
    """`decision` starts at step `offset` of `advice`. Outside a reduced block the dose is at least the table's."""
    rows = slice(offset, offset + len(decision.dose))
    states, dose = np.array(advice.states[rows]), advice.dose[rows]
    is_reduced, is_running = states == "reduced", np.isin(states, ("baseline", "no-margin"))
    # The usual dose only estimates the table, so it does not override a table that the plant has stated.
    is_exact = is_running & (decision.fallback_source == "usual") & (not advice.trial.is_baseline_inferred)
    is_replaced = np.isfinite(dose) & (is_reduced | is_exact | (dose > decision.dose))
    is_trial = is_replaced & (decision.status != "alarm")
    return replace(
        decision,
        dose=np.where(is_replaced, dose, decision.dose),
        status=np.where(is_trial, "trial", decision.status),
        reason=np.where(is_trial, np.where(is_reduced, "trial", "trial-table"), decision.reason),
        fallback_source=np.where(is_replaced, "", decision.fallback_source),
        is_verifiable=decision.is_verifiable & ~is_replaced,
    )
