"""Diebold-Mariano tests between the backtests of one station under one protocol."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.evaluation.scores import compute_pinball_losses
from hydrogui.core.runoff.results import Backtest, ForecastPairs
from hydrogui.core.runoff.settings import BASELINES
from hydrogui.core.significance import AccuracyTest, apply_holm_correction, compute_diebold_mariano

type Loss = Literal["squared", "pinball"]  # the losses of NSE and of skill
type ModelDifferences = dict[tuple[str, str], AccuracyTest]  # by (first model, second model)


def compute_model_differences(backtests: Sequence[Backtest], loss: Loss, lead: int = 1) -> ModelDifferences:
    """Test each model against climatology, and each pair of models that are not baselines.

    These answer two questions, so each group has its own Holm correction. It stays valid for the best model, although
    that is selected from the same test period.
    """
    pairs = {backtest.model: backtest.test.select_lead(lead) for backtest in backtests}
    months = np.concatenate([model_pairs.months for model_pairs in pairs.values()])
    if not len(months):
        return {}
    losses = {model: _compute_losses(model_pairs, loss, months) for model, model_pairs in pairs.items()}
    families = (
        list(combinations([model for model in pairs if model not in BASELINES], 2)),
        [(model, "climatology") for model in pairs if model != "climatology" and "climatology" in pairs],
    )
    differences: ModelDifferences = {}
    for family in families:
        tests = [compute_diebold_mariano(losses[first], losses[second], lead) for first, second in family]
        differences |= dict(zip(family, apply_holm_correction(tests), strict=True))
    return differences


def list_outperformed_models(differences: ModelDifferences, model: str) -> list[str]:
    """Return the models whose loss is significantly larger than that of `model`."""
    ranked = (pair if test.statistic < 0 else pair[::-1] for pair, test in differences.items() if test.is_significant)
    return [worse for better, worse in ranked if better == model]


def _compute_losses(pairs: ForecastPairs, loss: Loss, months: IntArray) -> FloatArray:
    """Return one loss per month from the first to the last of `months`, with NaN where `pairs` has none."""
    losses = np.full(np.ptp(months) + 1, np.nan)
    losses[pairs.months - months.min()] = (
        (pairs.forecast - pairs.observed) ** 2
        if loss == "squared"
        else compute_pinball_losses(pairs.observed, pairs.deciles)
    )
    return losses
