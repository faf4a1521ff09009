"""Analyze a trial from the plant's log: the effect of the dose, the margin of the table, and the next step."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.model import EffectEstimate
from hydrogui.core.dosing.plant import Outlet, Plant
from hydrogui.core.dosing.preprocessing import clean_log, compute_moving_mean, is_stopped, shift_rows
from hydrogui.core.dosing.trials.accounting import find_exceedances, measure_compliance, measure_saving
from hydrogui.core.dosing.trials.block_doses import build_trial_readings, compute_block_doses, flag_storms
from hydrogui.core.dosing.trials.plan import DoseTrial, validate_trials
from hydrogui.core.dosing.trials.randomization import (
    apply_mixing,
    build_mixing_kernel,
    compute_residuals,
    estimate_slope,
)
from hydrogui.core.dosing.trials.results import BlockMeans, TrialFinding, TrialResult, find_effect_sign
from hydrogui.core.dosing.trials.revised_table import revise_table
from hydrogui.core.dosing.trials.step_size import (
    MIN_MARGIN,
    TrialReadings,
    compute_target_level,
    estimate_outlet_noise,
    take_log,
)
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import SECONDS_PER_DAY, ProcessLog

_EQUIVALENCE_MARGIN = 0.2  # an interval within ± this relative change per doubling shows that there is no useful effect
_MIN_REDUCTION = 0.08  # a table has no margin if its outlet is near the limit and allows less on average
_MAX_BASELINE_FAILURE = 0.05  # nor if its own doses miss the limit in this fraction of the steps outside storms
_NEAR_LIMIT_LEVEL = 0.65  # the median outlet turbidity in the baseline blocks, as a fraction of its limit
_MAX_RAISED_FRACTION = 0.25  # of the baseline steps, in which the advice had to exceed the table
_HIGH_NOISE, _SMOOTHING_STEPS = 0.07, 6  # an outlet with more relative noise is judged by its moving mean
_MIN_REDUCED_BLOCK_COUNT = 8  # for any finding
_MIXING_LAGS = (0, 0.125, 0.25, 0.4, 0.6, 0.8, 1)  # the candidates for the tanks' mean lag, in blocks
_FIT_TOLERANCE = 1.04  # the shortest lag is used whose squared error is within this ratio of the least


def analyze_trial(trial: DoseTrial, log: ProcessLog, plant: Plant) -> TrialResult:
    """Analyze the part of `trial` that `log` covers. The revised table also uses the steps before and after it."""
    validate_trials([trial], plant)
    blocks, is_reduced = trial.find_block_indices(log.times), np.array(trial.is_reduced)
    if not (blocks >= 0).any():
        message = _("{file} runs from {first} to {last}, and has no step of the trial from {start} to {end}.")
        first, last = log.times[[0, -1]].tolist()
        raise InputError(message.format(file=log.source, first=first, last=last, start=trial.start, end=trial.end))
    columns, flow = _read_columns(log, plant)
    planned_dose = compute_block_doses(trial, plant, build_trial_readings(trial, plant, columns), blocks)
    # From here on, each outlet reading is in the row of the dose that produced it.
    for outlet, delay in zip(plant.outlets, plant.delay_steps, strict=True):
        columns[outlet.column] = shift_rows(columns[outlet.column], -delay)
    readings = build_trial_readings(trial, plant, columns)
    is_calm = (blocks >= 0) & ~flag_storms(trial, readings.turbidity) & (readings.dose * readings.baseline_dose > 0)
    is_settled = is_calm & (blocks == shift_rows(blocks.astype(float), trial.block_steps // 2))

    def average_blocks(values: FloatArray) -> FloatArray:
        mask = is_settled & np.isfinite(values)
        counts = np.bincount(blocks[mask], minlength=len(is_reduced))
        return np.exp(np.bincount(blocks[mask], take_log(values[mask]), len(counts)) / np.where(counts, counts, np.nan))

    def compute_level(outlet: Outlet) -> float:
        return _compute_mean(average_blocks(columns[outlet.column]), 0) / plant.get_limit(outlet).bounds[1]

    primary = max((outlet for outlet in plant.outlets if outlet.is_turbidity), key=compute_level).column
    effects, kernel = _estimate_effects(trial, plant, columns, readings, blocks, is_calm, primary)
    means = BlockMeans(*map(average_blocks, (readings.dose, readings.baseline_dose, columns[primary])))
    ratios = np.minimum(means.dose / means.baseline_dose, 1)[is_reduced & np.isfinite(means.outlet)]
    planned_ratios = average_blocks(np.fmin(planned_dose / readings.baseline_dose, 1))[is_reduced]
    is_baseline = is_settled & ~is_reduced[blocks] & np.isfinite(readings.outlet_level)
    has_margin = _has_baseline_margin(readings, is_baseline, 1 - _compute_mean(ratios, 1))
    finding = _classify_trial(effects.get(primary), ratios, planned_ratios, has_margin)
    if finding == "no-margin" and _is_margin_masked_by_noise(readings, is_baseline):
        finding = "noisy-outlet"
    revised_table, is_useful = None, finding in ("unclear", "not-followed")
    if finding in ("works", "overdosed"):
        temperature = columns.get(trial.temperature_column, np.full(len(log), np.nan))
        mixed = replace(readings, dose=np.exp(apply_mixing(take_log(readings.dose), kernel)))
        lowest_ratio = max(float(np.quantile(ratios, 0.25)), trial.floor)
        revised_table = revise_table(trial, mixed, temperature, flow, effects[primary], lowest_ratio)
        is_useful = _has_unused_margin(trial, readings, is_settled & is_reduced[blocks])
    return TrialResult(
        trial=trial,
        analyzed_until=min(log.times[-1].item() + timedelta(seconds=log.step_seconds), trial.end),
        finding=finding,
        primary_column=primary,
        effects=effects,
        blocks=means,
        mean_reduction=1 - _compute_mean(ratios, 1),
        saving=measure_saving(plant, readings, flow, blocks >= 0),
        compliance=measure_compliance(log, plant, blocks >= 0),
        baseline_compliance=measure_compliance(log, plant, (blocks >= 0) & ~is_reduced[blocks]),
        exceedances=find_exceedances(trial, log, plant, readings),
        revised_table=revised_table,
        is_another_round_useful=is_useful,
    )


def _read_columns(log: ProcessLog, plant: Plant) -> tuple[dict[str, FloatArray], FloatArray | None]:
    """Return the model's columns without sensor faults, and the flow with its gaps filled, if it is logged."""
    cleaned = clean_log(log, plant, test_from=log.times[-1].item())
    columns = {column: cleaned.get_measurements(column) for column in plant.model_columns}
    columns |= {column: cleaned.log[column] for column in plant.raw_columns}
    columns[plant.dose.column] = np.where(is_stopped(log, plant), np.nan, columns[plant.dose.column])
    if plant.flow is None or not ((flow := cleaned.log[plant.flow.column]) > 0).any():
        return columns, None
    return columns, np.where(flow >= 0, flow, np.median(flow[flow > 0]))


def _estimate_effects(
    trial: DoseTrial,
    plant: Plant,
    columns: dict[str, FloatArray],
    readings: TrialReadings,
    blocks: IntArray,
    is_calm: BoolArray,
    primary_column: str,
) -> tuple[dict[str, EffectEstimate], FloatArray]:
    """Return the identified effects of doubling the dose, and the mixing kernel that best fits the primary outlet."""
    trial_rows = np.flatnonzero(blocks >= 0)
    rows = slice(max(trial_rows[0] - 5 * trial.block_steps, 0), trial_rows[-1] + 1)
    inputs = [take_log(values[rows]) for values in (readings.dose, readings.baseline_dose, readings.turbidity)]
    phase = 2 * np.pi * np.arange(rows.stop - rows.start) * trial.step_seconds / SECONDS_PER_DAY

    def compute_outlet_residuals(column: str, kernel: FloatArray) -> FloatArray:
        dose, *covariates = (apply_mixing(values, kernel) for values in inputs)
        outcome = take_log(columns[column][rows]) if plant.get_outlet(column).is_turbidity else columns[column][rows]
        features = np.column_stack([*covariates, np.cos(phase), np.sin(phase)])
        return compute_residuals(np.column_stack([dose, outcome]), features, np.where(is_calm, blocks, -1)[rows])

    def compute_fit_error(kernel: FloatArray) -> float:
        dose, outcome = compute_outlet_residuals(primary_column, kernel).T
        return float((outcome @ outcome - (dose @ outcome) ** 2 / (dose @ dose + 1e-12)) / max((dose != 0).sum(), 1))

    kernels = [build_mixing_kernel(lag * trial.block_steps) for lag in _MIXING_LAGS]
    errors = np.array(list(map(compute_fit_error, kernels)))
    kernel = kernels[(errors <= _FIT_TOLERANCE * errors.min()).argmax()]
    effects = {}
    for outlet in plant.outlets:
        residuals = compute_outlet_residuals(outlet.column, kernel)
        slopes = np.log(2) * np.array(estimate_slope(np.array(trial.is_reduced), blocks[rows], kernel, residuals))
        if np.isfinite(slopes).all():
            values = np.expm1(slopes.clip(-5, 5)) if outlet.is_turbidity else slopes
            effects[outlet.column] = EffectEstimate(*values.tolist())
    return effects, kernel


def _classify_trial(
    effect: EffectEstimate | None, ratios: FloatArray, planned_ratios: FloatArray, has_margin: bool
) -> TrialFinding:
    """`ratios` are the reduced blocks' doses over the table's, as applied, and `planned_ratios` as planned."""
    if len(ratios) < _MIN_REDUCED_BLOCK_COUNT:
        return "unclear"
    sign, reduction, planned_reduction = (
        find_effect_sign(effect),
        1 - ratios.mean(),
        1 - _compute_mean(planned_ratios, 1),
    )
    if sign > 0:
        return "overdosed"
    if effect and sign == 0 and max(-effect.low, effect.high) < _EQUIVALENCE_MARGIN:
        return "no-effect"
    if planned_reduction >= _MIN_REDUCTION / 2 and reduction < planned_reduction / 4:
        return "not-followed"
    if not has_margin:
        return "no-margin"
    return "works" if sign < 0 else "unclear"


def _has_baseline_margin(readings: TrialReadings, is_baseline: BoolArray, reduction: float) -> bool:
    """Small steps alone do not show a lack of margin: a steep response or frequent pauses also keep them small."""
    if not is_baseline.any():
        return True
    levels = readings.outlet_level[is_baseline]
    is_near_limit = np.median(levels) > _NEAR_LIMIT_LEVEL or _is_table_often_exceeded(readings, is_baseline)
    return bool((levels > 1).mean() <= _MAX_BASELINE_FAILURE and (reduction >= _MIN_REDUCTION or not is_near_limit))


def _is_table_often_exceeded(readings: TrialReadings, is_baseline: BoolArray) -> bool:
    return bool((readings.dose > 1.05 * readings.baseline_dose)[is_baseline].mean() > _MAX_RAISED_FRACTION)


def _is_margin_masked_by_noise(readings: TrialReadings, is_baseline: BoolArray) -> bool:
    """Return whether the outlet is noisy, and its moving mean at the table's doses has the margin for a step."""
    levels = compute_moving_mean(readings.outlet_level, _SMOOTHING_STEPS)[is_baseline]
    has_margin = np.median(levels) < np.exp(-MIN_MARGIN) and (levels > 1).mean() <= _MAX_BASELINE_FAILURE
    is_noisy = estimate_outlet_noise(readings.outlet_level[is_baseline]) > _HIGH_NOISE
    return bool(is_noisy and has_margin and not _is_table_often_exceeded(readings, is_baseline))


def _compute_mean(values: FloatArray, default: float) -> float:
    return float(np.nanmean(values)) if np.isfinite(values).any() else default


def _has_unused_margin(trial: DoseTrial, readings: TrialReadings, is_reduced: BoolArray) -> bool:
    """Return whether the floor, not the outlet, limited at least a quarter of the reduced steps."""
    is_at_floor = readings.dose <= 1.03 * trial.floor * readings.baseline_dose
    has_margin = take_log(readings.outlet_level) < compute_target_level(readings.outlet_level[is_reduced]) - 0.05
    return bool((is_at_floor & has_margin)[is_reduced].mean() >= 0.25)
