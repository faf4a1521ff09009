"""Select a dose from a predicted dose response. Doses are (rows,) in mg/L, and masks are (rows, doses)."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.model import Advisor, DoseResponse

NET1_TOLERANCE_RATIO = 1.02  # Net1's dose is accepted up to this multiple of the minimum passing dose
EXCESS_DOSE_EXPONENT = 0.2  # a dose 10 % further above the typical one must be about 2 % more likely to comply
MIN_RANKABLE_PROBABILITY = 0.05  # lower compliance probabilities do not discriminate between doses


@dataclass(frozen=True, eq=False)
class DoseSupport:
    """The doses applied in similar raw water; see `DoseHistory.estimate_dose_support`."""

    low: FloatArray
    floor: FloatArray
    typical: FloatArray
    high: FloatArray
    is_in_range: BoolArray  # whether they overlap the plant's dose range


def estimate_support(advisor: Advisor, raw: FloatArray, doses: FloatArray) -> DoseSupport:
    """Return the support for the scaled `raw`, with its bounds on the grid `doses`."""
    low, floor, typical, high = map(advisor.dose_scaler.unscale, advisor.dose_history.estimate_dose_support(raw))
    is_in_range = (low <= advisor.plant.dose.max + 1e-6) & (high >= advisor.plant.dose.min - 1e-6)
    low, high = snap_to_grid(doses, low, high)
    return DoseSupport(low, floor, typical, high, is_in_range)


def snap_to_grid(doses: FloatArray, low: FloatArray, high: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Round each range inward to the grid `doses`, keeping at least one dose."""
    first = np.searchsorted(doses, low - 1e-9).clip(max=len(doses) - 1)
    return doses[first], doses[np.maximum(np.searchsorted(doses, high + 1e-9) - 1, first)]


def select_verified_dose(
    advisor: Advisor, response: DoseResponse, support: DoseSupport
) -> tuple[FloatArray, np.ndarray]:
    """Return the minimum passing dose within `support`, and its reason code."""
    doses, low, floor, high = response.doses, support.low, support.floor, support.high
    is_supported = (doses >= low[:, None]) & (doses <= high[:, None])
    is_passing = is_supported & response.is_passing(advisor.controlled_mask)
    # Doses below the floor were applied in less turbid water, so they are used only if no higher dose passes.
    is_passing &= doses >= np.minimum(floor, np.where(is_passing, doses, 0).max(axis=1))[:, None]
    min_passing, has_no_pass = doses[is_passing.argmax(axis=1)], np.asarray(~is_passing.any(axis=1))
    is_at_floor = (min_passing == snap_to_grid(doses, floor, high)[0]) | (min_passing < floor)
    proposed = np.searchsorted(doses, response.proposed_dose).clip(max=len(doses) - 1)
    is_accepted = is_passing[np.arange(len(low)), proposed] & (doses[proposed] <= NET1_TOLERANCE_RATIO * min_passing)
    dose = np.where(is_accepted, doses[proposed], min_passing)
    if has_no_pass.any():
        failing = response.select_rows(has_no_pass)
        dose[has_no_pass] = select_best_dose(advisor, failing, is_supported[has_no_pass], support.typical[has_no_pass])
    conditions = [has_no_pass | ~support.is_in_range, is_accepted, min_passing == doses[0], is_at_floor]
    return dose, np.select(conditions, ["none-passes", "net1", "minimum", "floor"], "least")


def select_best_dose(
    advisor: Advisor, response: DoseResponse, is_allowed: BoolArray, typical: FloatArray
) -> FloatArray:
    """Return the lowest allowed dose whose weighted score is within 0.001 of the maximum.

    Turbidity has the highest weight, because it shields pathogens from disinfection.
    """
    # Turbidity's score rises with the dose by construction, so doses above the typical one are discounted.
    discount = np.maximum(response.doses / typical.clip(min=1e-9)[:, None], 1) ** -EXCESS_DOSE_EXPONENT
    weights = advisor.controlled_mask * np.where(advisor.plant.turbidity_mask, 1.25 * discount[..., None], 1)
    scores = np.where(is_allowed, (_score_doses(advisor, response, is_allowed) * weights).sum(axis=2), -np.inf)
    return response.doses[(scores >= scores.max(axis=1, keepdims=True) - 1e-3).argmax(axis=1)]


def _score_doses(advisor: Advisor, response: DoseResponse, is_allowed: BoolArray) -> FloatArray:
    """Return the compliance probabilities; or, where all are negligible for a turbidity, min(turbidity) / turbidity."""
    scores = response.compliance_probability
    for index, outlet in enumerate(advisor.plant.outlets):
        if outlet.is_turbidity:
            turbidity = advisor.scalers[outlet.column].unscale(response.center[..., index]).clip(min=1e-6)
            min_turbidity = np.where(is_allowed, turbidity, turbidity.max()).min(axis=1, keepdims=True)
            is_negligible = np.where(is_allowed, scores[..., index], 0).max(1, keepdims=True) < MIN_RANKABLE_PROBABILITY
            scores[..., index] = np.where(is_negligible, min_turbidity / turbidity, scores[..., index])
    return scores
