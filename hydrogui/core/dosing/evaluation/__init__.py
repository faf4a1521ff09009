"""Test-period scores, savings and diagnostics of a trained model."""

lazy from hydrogui.core.dosing.evaluation.results import Evaluation
lazy from hydrogui.core.dosing.evaluation.scoring import evaluate_advisor, predict_outlets, update_evaluation
