"""The columns of `hydrogui dosing trial-report`, `check-model` and `retrain`, and of their Python functions."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product

import numpy as np

from hydrogui.core.dosing import ModelComparison, PredictionCheck
from hydrogui.core.dosing.trials import TrialResult
from hydrogui.presentation.datasets import Dataset

_SCORE_TYPES = {"reading_count": "int64", "error": "float64", "bias": "float64", "coverage": "float64"}


def build_effects_dataset(result: TrialResult) -> Dataset:
    rows = ((column, effect.estimate, effect.low, effect.high) for column, effect in result.effects.items())
    return _build_dataset({"column": "object"} | dict.fromkeys(("effect", "low", "high"), "float64"), rows)


def build_blocks_dataset(result: TrialResult) -> Dataset:
    trial, blocks = result.trial, result.blocks
    types = {"block": "int64", "start": "datetime64[s]", "is_reduced": "bool"}
    rows = (
        (
            index + 1,
            trial.get_block_start(index),
            trial.is_reduced[index],
            blocks.baseline_dose[index],
            blocks.dose[index],
            blocks.outlet[index],
        )
        for index in range(trial.block_count)
    )
    return _build_dataset(types | dict.fromkeys(("table_dose", "dose", "outlet"), "float64"), rows)


def build_exceedances_dataset(result: TrialResult) -> Dataset:
    types = {
        "column": "object",
        "start": "datetime64[s]",
        "duration_seconds": "int64",
        "peak": "float64",
        "is_after_reduction": "bool",
    }
    return _build_dataset(types, ([getattr(item, name) for name in types] for item in result.exceedances))


def build_dose_table_dataset(result: TrialResult) -> Dataset:
    """Build one row per cell of the revised table, or none without one. An unbounded band has NaN there."""
    names = ("turbidity_above", "turbidity_up_to", "temperature_above", "temperature_up_to", "dose", "previous_dose")
    rows = []
    if revised := result.revised_table:
        table = revised.table
        bands = (
            enumerate(pairwise([np.nan, *bounds, np.nan]))
            for bounds in (table.turbidity_bounds, table.temperature_bounds)
        )
        rows = [
            (*turbidity, *temperature, table.doses[row][column], revised.previous_doses[row][column])
            for (row, turbidity), (column, temperature) in product(*bands)
        ]
    return _build_dataset(dict.fromkeys(names, "float64"), rows)


def build_prediction_check_dataset(check: PredictionCheck) -> Dataset:
    rows = (
        (column, *vars(outlet).values(), check.test_errors.get(column, np.nan), column not in check.degraded_columns)
        for column, outlet in check.outlets.items()
    )
    return _build_dataset({"column": "object"} | _SCORE_TYPES | {"test_error": "float64", "holds": "bool"}, rows)


def build_comparison_dataset(comparison: ModelComparison) -> Dataset:
    models = {"old": comparison.old, "new": comparison.new}
    rows = (
        (column, name, *vars(scores[column]).values()) for column in comparison.new for name, scores in models.items()
    )
    return _build_dataset({"column": "object", "model": "object"} | _SCORE_TYPES, rows)


def _build_dataset(types: dict[str, str], rows: Iterable[Sequence[object]]) -> Dataset:
    records = np.array(list(map(tuple, rows)), list(types.items()))
    return [(name, records[name].copy()) for name in types]
