"""Validate the training period and convert it to the arrays that the networks are trained on."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.model.advisor import Advisor, create_default_margins
from hydrogui.core.dosing.model.dose_effect import estimate_dose_effect
from hydrogui.core.dosing.model.dose_history import fit_dose_trend
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import (
    LOG_TURBIDITY_STD,
    CleanedLog,
    ColumnScaler,
    ScaledLog,
    Scalers,
    build_labels,
    fit_scalers,
    fit_storm_covariates,
    is_stopped,
    screen_log,
)
from hydrogui.core.dosing.settings import ENSEMBLE_SIZE, TrainingSettings
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog

MIN_TRAINING_STEPS = 150
_MAX_FOLD_STEPS = 168  # a week of hours


class JarPairs(NamedTuple):
    """Pairs of adjacent doses from the same jar test, scaled."""

    raw: FloatArray  # (pairs, raw columns)
    trend: FloatArray
    doses: FloatArray  # (pairs, 2)
    turbidity_change: FloatArray  # from the first jar to the second


@dataclass(frozen=True, eq=False)
class TrainingData:
    scaled_log: ScaledLog
    trend: FloatArray
    labels: FloatArray  # (steps, outlets), NaN where unusable
    is_usable: BoolArray
    folds: IntArray  # ensemble member k is validated on fold k, and everything else on fold 0
    fold_steps: int  # the length of the blocks of usable steps that are assigned to the folds round-robin
    is_trial: BoolArray  # the steps of randomized dose trials
    jar_pairs: JarPairs


def find_usable_rows(cleaned: CleanedLog, plant: Plant) -> BoolArray:
    """Flag the steps at which the plant was dosing and its raw water was measured."""
    log = cleaned.log
    if column := plant.raw_turbidity_column:
        has_raw = np.isfinite(log[column]) if cleaned.sensors[column].timeout_steps > 0 else cleaned.is_measured[column]
    else:
        has_raw = np.mean([np.isfinite(log[column]) for column in plant.raw_columns], axis=0) >= 0.5
    return has_raw & cleaned.is_measured[plant.dose.column] & ~is_stopped(log, plant)


def prepare_training(
    log: ProcessLog,
    cleaned: CleanedLog,
    plant: Plant,
    settings: TrainingSettings,
    is_trial: BoolArray | None = None,
    previous: tuple[TrainingData, Advisor] | None = None,
) -> tuple[TrainingData, Advisor]:
    """Return the training data, and an advisor that is complete except for its weights and margins.

    For a refit, `previous` is the fit to an earlier part of `log`. Its weights are carried over, with the scaling and
    the dose trend that they depend on. So are its folds, so that no member is validated on steps that it has seen.
    """
    split, scalers = cleaned.test_start_index, fit_scalers(cleaned, plant)
    if previous:
        scalers = {column: _restore_scaling(scaler, previous[1].scalers[column]) for column, scaler in scalers.items()}
    scalers = fit_storm_covariates(scalers, cleaned, plant)
    input_log = cleaned.log if cleaned.settings.three_sigma else log
    scaled_log = screen_log(input_log.slice_steps(0, split), plant, scalers)[0]
    is_usable = find_usable_rows(cleaned, plant)[:split] & np.isfinite(scaled_log.dose)
    is_trial = np.zeros(split, bool) if is_trial is None else is_trial[:split]
    labels, rows = _build_training_labels(cleaned, plant, scalers, is_usable), np.flatnonzero(is_usable)
    raw, dose = scaled_log.raw, scaled_log.dose
    if previous:
        history, fold_steps, weights = previous[1].dose_history, previous[0].fold_steps, previous[1].weights
    else:
        # The trend describes the plant's own practice, which a trial's doses are no part of.
        practice_rows = rows[~is_trial[rows]] if (~is_trial[rows]).sum() >= MIN_TRAINING_STEPS else rows
        history = fit_dose_trend(raw[practice_rows], dose[practice_rows], plant.raw_turbidity_index)
        fold_steps, weights = max(min(_MAX_FOLD_STEPS, len(rows) // (4 * ENSEMBLE_SIZE)), 1), b""
    history = history.with_steps(log.times[rows], raw[rows], dose[rows], labels[rows], is_trial[rows])
    effect = estimate_dose_effect(scaled_log, labels, is_usable, plant, scalers, history)
    margins = create_default_margins(len(plant.outlets))
    advisor = Advisor(plant, settings, scalers, history, effect, weights, margins, margins)
    folds, trend = np.cumsum(is_usable) // fold_steps % ENSEMBLE_SIZE, history.predict_trend(raw)
    return TrainingData(scaled_log, trend, labels, is_usable, folds, fold_steps, is_trial, _pair_jars(advisor)), advisor


def _restore_scaling(scaler: ColumnScaler, previous: ColumnScaler) -> ColumnScaler:
    jump_threshold = scaler.jump_threshold * scaler.std / previous.std
    return replace(scaler, mean=previous.mean, std=previous.std, jump_threshold=jump_threshold)


def validate_training_period(cleaned: CleanedLog, plant: Plant) -> None:
    """Raise `InputError` if there are too few labels, or if the median dose is outside the plant's range."""
    is_usable, file = find_usable_rows(cleaned, plant)[: cleaned.test_start_index], cleaned.log.source
    counts = np.isfinite(_build_training_labels(cleaned, plant, fit_scalers(cleaned, plant), is_usable)).sum(axis=0)
    for outlet, count in zip(plant.outlets, counts, strict=True):
        if count < (min_count := MIN_TRAINING_STEPS if outlet.is_turbidity or count == counts.max() else 20):
            message = _(
                "{file}: only {count} steps of the training period have raw water, a dose and {column} together. "
                "At least {minimum} are needed; check the step, the delay and the start of the test period."
            )
            raise InputError(message.format(file=file, count=count, column=outlet.column, minimum=min_count))
    median_dose = np.median(cleaned.log[plant.dose.column][: cleaned.test_start_index][is_usable])
    if not plant.dose.min <= median_dose <= plant.dose.max:
        message = _("{file}: the median dose, {dose:g}, is outside the range {min:g} to {max:g} mg/L. Check its unit.")
        raise InputError(message.format(file=file, dose=median_dose, min=plant.dose.min, max=plant.dose.max))


def _build_training_labels(cleaned: CleanedLog, plant: Plant, scalers: Scalers, is_usable: BoolArray) -> FloatArray:
    """Like `build_labels`, but without the labels that were measured in the test period."""
    is_training = np.arange(len(cleaned.log)) < cleaned.test_start_index
    cleaned = replace(cleaned, is_measured={column: mask & is_training for column, mask in cleaned.is_measured.items()})
    return np.where(is_usable[:, None], build_labels(cleaned, plant, scalers)[: cleaned.test_start_index], np.nan)


def _pair_jars(advisor: Advisor) -> JarPairs:
    """Use only turbidity ratios, because absolute jar results do not transfer to the plant."""
    columns, raw_rows, doses, changes = advisor.plant.raw_columns, [], [], []
    for test in advisor.settings.jar_tests:
        raw_row = [advisor.scalers[column].scale(np.array(test.raw_water.get(column, np.nan))) for column in columns]
        jars = sorted(jar for jar in zip(test.doses, test.turbidities, strict=True) if min(jar) > 0)
        for (dose, turbidity), (next_dose, next_turbidity) in pairwise(jars):
            raw_rows.append(raw_row)
            doses.append((dose, next_dose))
            changes.append(np.log(next_turbidity / turbidity) / LOG_TURBIDITY_STD)
    raw = np.nan_to_num(np.reshape(raw_rows, (-1, len(columns)))).clip(-8, 8)
    scaled_doses = advisor.dose_scaler.scale(np.reshape(doses, (-1, 2)))
    return JarPairs(raw, advisor.dose_history.predict_trend(raw), scaled_doses, np.array(changes))
