"""The dose to advise when the model cannot verify one. Doses are (rows,) in mg/L; problems are for those rows."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.advice.selection import DoseSupport, select_best_dose
from hydrogui.core.dosing.model import Advisor, DoseResponse
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import (
    PROBLEM_CODES,
    Problem,
    Problems,
    ScaledLog,
    compute_moving_mean,
    shift_rows,
)

MAX_INCREASE_RATIO = 1.5  # the most by which a prediction may multiply the baseline dose
STORM_ONSET_RATIO = 1.1  # over the minimum passing dose, because predictions are least accurate at a storm's onset
RISK_PROBABILITY_THRESHOLD = 0.8  # below this compliance probability, a baseline may be reduced or a fixed rule changed
_OFFSET_LEAK, _RIGID_OFFSET_LEAK = 0.05, 0.2  # in log dose; the steps of a fixed rule lie far from its smooth trend


def find_fallback_reasons(advisor: Advisor, problems: Problems) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's fallback reason and faulty column; both are empty where no fallback is needed."""
    is_guarded, effect = advisor.settings.is_guarded, advisor.dose_effect
    columns = [*advisor.plant.raw_columns, *(effect.controlled_columns if is_guarded else ())]
    severities = np.column_stack([problems[column] for column in columns])
    worst = severities.max(axis=1)
    is_faulty = worst > Problem.FORWARD_FILLED
    finding: str = effect.finding if is_guarded and effect.finding != "works" else ""
    finding = "no-margin" if finding and effect.has_no_margin else finding
    faulty_sensor = np.where(is_faulty, np.array(columns)[severities.argmax(axis=1)], "")
    return np.where(is_faulty, np.array(PROBLEM_CODES)[worst], finding), faulty_sensor


def is_raw_water_unavailable(plant: Plant, problems: Problems) -> BoolArray:
    columns = [plant.raw_turbidity_column] if plant.raw_turbidity_column else plant.raw_columns
    return np.any([problems[column] > Problem.JUMP for column in columns], axis=0)


def is_turbidity_over_range(plant: Plant, problems: Problems) -> BoolArray:
    """Flag the rows whose raw or outlet turbidity is only known to exceed a bound, which justifies no reduction."""
    columns = [plant.raw_turbidity_column, *(outlet.column for outlet in plant.outlets if outlet.is_turbidity)]
    is_over_range = [(values == Problem.OVER_RANGE) & (column in columns) for column, values in problems.items()]
    return np.any(is_over_range, axis=0)


def compute_fallback_dose(
    advisor: Advisor,
    scaled_log: ScaledLog,
    problems: Problems,
    rows: IntArray,
    response: DoseResponse,
    support: DoseSupport,
    last: FloatArray,
    reason: np.ndarray,
) -> tuple[FloatArray, np.ndarray]:
    """Return the baseline dose with Net2's corrections, and its source, for the rows that have a fallback `reason`."""
    plant, finding, low = advisor.plant, advisor.dose_effect.finding, support.low
    baseline, source = compute_baseline_dose(advisor, scaled_log, problems, rows, support.typical, last)
    if (mask := reason != "").any() and advisor.settings.is_guarded and finding in ("works", "rigid"):
        has_outlet = problems[advisor.dose_effect.primary_column] <= Problem.JUMP
        has_turbidity = (has_outlet | ~is_raw_water_unavailable(plant, problems))[mask]
        has_turbidity &= ~is_turbidity_over_range(plant, problems)[mask]
        corrected, subset = np.full(len(rows), np.nan), response.select_rows(mask)
        corrected[mask] = correct_baseline_dose(advisor, subset, baseline[mask], low[mask], has_turbidity)
        source = np.select([corrected > baseline, corrected <= baseline], ["raised", "lowered"], source)
        baseline = np.where(np.isnan(corrected), baseline, corrected)
    is_unconfirmed_rise = (reason == "jump") & np.isfinite(scaled_log.pre_rise_turbidity[rows])
    if (mask := is_unconfirmed_rise).any() and finding == "works":
        limited, subset, pre_rise_raw = baseline.copy(), response.select_rows(mask), scaled_log.raw[rows[mask]]
        pre_rise_raw[:, plant.raw_turbidity_index] = scaled_log.pre_rise_turbidity[rows[mask]]
        limited[mask] = limit_storm_onset_dose(advisor, subset, pre_rise_raw, baseline[mask], low[mask])
        baseline, source = limited, np.where(limited < baseline, "lowered", source)
    return baseline, source


def compute_baseline_dose(
    advisor: Advisor, scaled_log: ScaledLog, problems: Problems, rows: IntArray, typical: FloatArray, last: FloatArray
) -> tuple[FloatArray, np.ndarray]:
    """Return a dose and its source: the plant's table, or else max(`typical`, trend + recent offset from the trend)."""
    plant, trend = advisor.plant, advisor.dose_history.predict_trend(scaled_log.raw)
    recent_offset = shift_rows(compute_moving_mean(scaled_log.dose - trend, advisor.settings.window_steps), 1)
    # Without the leak, following the fallback would raise the offset, and the offset the fallback.
    if advisor.settings.is_guarded:
        recent_offset -= _RIGID_OFFSET_LEAK if advisor.dose_effect.finding == "rigid" else _OFFSET_LEAK
    dose = np.fmax(typical, advisor.dose_scaler.unscale(trend + recent_offset)[rows]).round(2)
    source = np.full(len(rows), "usual")
    if plant.dose.table:
        turbidity = advisor.scalers[plant.raw_turbidity_column].unscale(scaled_log.raw[rows, plant.raw_turbidity_index])
        limits, doses = np.array(plant.dose.table).T
        table_dose = doses[np.searchsorted(limits, turbidity - 1e-9).clip(max=len(doses) - 1)]
        uses_table = (turbidity <= limits[-1]) | (table_dose >= dose) & np.isfinite(turbidity)
        dose, source = np.where(uses_table, table_dose, dose), np.where(uses_table, "table", source)
    # Never reduce the dose without a raw-water reading.
    uses_last = (is_raw_water_unavailable(plant, problems) | is_turbidity_over_range(plant, problems)) & (last > dose)
    dose = np.where(uses_last, last.round(2), dose).clip(plant.dose.min, plant.dose.max)
    return dose, np.where(uses_last, "last", source)


def correct_baseline_dose(
    advisor: Advisor, response: DoseResponse, baseline: FloatArray, min_supported: FloatArray, has_turbidity: BoolArray
) -> FloatArray:
    """Where `baseline` is predicted to fail, return the nearest passing dose, or else the best one; NaN elsewhere."""
    doses, controlled = response.doses, advisor.controlled_mask
    probability = response.interpolate(response.compliance_probability, baseline)[:, controlled].min(axis=1)
    # A reduction needs a substantial risk of failure, and a working raw or outlet turbidity sensor.
    is_reducible = has_turbidity & (probability < RISK_PROBABILITY_THRESHOLD)
    floor = np.where(is_reducible, np.minimum(min_supported, baseline), baseline)
    is_allowed = (doses >= floor[:, None]) & (doses <= MAX_INCREASE_RATIO * baseline[:, None])
    is_passing = is_allowed & response.is_passing(controlled)
    nearest = doses[np.where(is_passing, np.abs(doses - baseline[:, None]), np.inf).argmin(axis=1)]
    corrected = np.where(is_passing.any(axis=1), nearest, select_best_dose(advisor, response, is_allowed, baseline))
    is_adequate = (response.interpolate(response.safety_slack, baseline)[:, controlled] >= 0).all(axis=1)
    if advisor.dose_effect.finding == "rigid":  # the direction of a correction is uncertain, so it needs a high risk
        is_adequate |= probability >= RISK_PROBABILITY_THRESHOLD
    is_unchanged = is_adequate | ~is_allowed.any(axis=1) | (np.abs(corrected - baseline) < 0.02 * baseline)
    return np.where(is_unchanged, np.nan, corrected)


def limit_storm_onset_dose(
    advisor: Advisor, response: DoseResponse, pre_rise_raw: FloatArray, baseline: FloatArray, min_supported: FloatArray
) -> FloatArray:
    """Reduce the dose for an unconfirmed turbidity rise, which would be an overdose if the rise is false.

    The lower bounds are the typical dose before the rise, and `STORM_ONSET_RATIO` × the storm's minimum passing dose.
    """
    doses = response.doses
    typical = advisor.dose_scaler.unscale(advisor.dose_history.estimate_dose_support(pre_rise_raw)[2])
    is_passing = response.is_passing(advisor.controlled_mask) & (doses >= min_supported[:, None])
    floor = np.maximum(STORM_ONSET_RATIO * doses[is_passing.argmax(axis=1)], typical)
    is_allowed = is_passing & (doses >= floor[:, None]) & (doses <= baseline[:, None])
    return np.where(is_allowed.any(axis=1), doses[is_allowed.argmax(axis=1)], baseline)
