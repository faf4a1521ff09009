"""Training folds, regression models and baselines."""

lazy from hydrogui.core.runoff.models.baselines import compute_baseline_outcomes, predict_persistence
lazy from hydrogui.core.runoff.models.folds import Fold, build_folds
lazy from hydrogui.core.runoff.models.lssvm import fit_lssvm, select_hyperparameters
lazy from hydrogui.core.runoff.models.modes import ModeFeatures
lazy from hydrogui.core.runoff.models.outlooks import (
    SCENARIO_LEVELS,
    Outlook,
    build_scenario_outlook,
    calibrate_archive,
    compute_error_shifts,
    convert_typed_outlook,
)
lazy from hydrogui.core.runoff.models.recent_regime import predict_recent_regime
lazy from hydrogui.core.runoff.models.regression import AnomalyPrediction, predict_ensemble, predict_lssvm
