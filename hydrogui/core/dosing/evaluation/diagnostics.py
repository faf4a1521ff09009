"""Dose curves in reference raw water, and feature importance, from the training period."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.advice import DoseCurve, create_steady_state, decide_last_row
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import ScaledLog
lazy from hydrogui.core.dosing.model import Predictor

REFERENCE_QUANTILES = {"clear": (0.05, 0.15), "typical": (0.45, 0.55), "storm": (0.97, 0.995)}


def compute_reference_curves(advisor: Advisor) -> tuple[dict[str, DoseCurve], dict[str, dict[str, float]]]:
    """Return the dose curve and the median raw water in each quantile range of raw turbidity (else of the trend)."""
    plant, history = advisor.plant, advisor.dose_history
    raw, conditions = np.nan_to_num(history.raw), {}
    sort_key = raw[:, plant.raw_turbidity_index] if plant.raw_turbidity_column else history.predict_trend(raw)
    for name, (low, high) in REFERENCE_QUANTILES.items():
        median = np.median(raw[np.argsort(sort_key)[int(low * len(raw)) : int(high * len(raw)) + 1]], axis=0)
        conditions[name] = advisor.unscale_row(plant.raw_columns, median)
    curves = {name: decide_last_row(advisor, *create_steady_state(advisor, conditions[name]))[1] for name in conditions}
    return curves, conditions


def compute_feature_importance(advisor: Advisor, scaled_log: ScaledLog, rows: IntArray) -> dict[str, float]:
    """Return permutation importances that sum to 1: the mean |change| in the primary outlet when an input is rotated.

    Outlet readings are withheld, because feedback would compensate for the permuted input.
    """
    plant = advisor.plant
    inputs = ScaledLog(*(values[: rows[-1] + 1] for values in vars(scaled_log.without_outlet()).values()))
    rows, offset = rows[:: len(rows) // 100 + 1], int(0.382 * rows[-1])

    def predict_primary_outlet(variant: ScaledLog) -> FloatArray:
        center = Predictor(advisor, variant).predict_applied(rows)[0]
        return center[:, plant.outlet_columns.index(advisor.dose_effect.primary_column)]

    variants = {plant.dose.column: replace(inputs, dose=np.roll(inputs.dose, offset))}
    for index, column in enumerate(plant.raw_columns):
        is_permuted = np.arange(len(plant.raw_columns)) == index
        variants[column] = replace(inputs, raw=np.where(is_permuted, np.roll(inputs.raw, offset, axis=0), inputs.raw))
    original = predict_primary_outlet(inputs)
    changes = {column: float(np.abs(predict_primary_outlet(variants[column]) - original).mean()) for column in variants}
    total = sum(changes.values()) or 1.0
    return {column: changes[column] / total for column in sorted(changes, key=changes.__getitem__, reverse=True)}
