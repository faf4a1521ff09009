"""Backtests, hindcasts and scores."""

lazy from hydrogui.core.runoff.evaluation.backtest import compare_models, create_backtest_forecaster
lazy from hydrogui.core.runoff.evaluation.model_differences import (
    ModelDifferences,
    compute_model_differences,
    list_outperformed_models,
)
lazy from hydrogui.core.runoff.evaluation.scores import (
    INTERVAL_PERCENTS,
    PassRule,
    Scores,
    compute_nse,
    compute_scores,
    compute_scores_at_lead,
    compute_scores_by_calendar_month,
    compute_scores_by_lead,
    compute_verdicts,
)
lazy from hydrogui.core.runoff.evaluation.significance import SIGNIFICANCE_LEVEL, Verdict, compare_losses
