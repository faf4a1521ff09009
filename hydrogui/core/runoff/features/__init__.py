"""Model inputs: station histories, regime detection and the feature matrix."""

lazy from hydrogui.core.runoff.features.daily import align_to_months, compute_period_means, take_or_nan
lazy from hydrogui.core.runoff.features.history import StationHistory
lazy from hydrogui.core.runoff.features.inputs import build_history, select_model_flows, suggest_predictors
lazy from hydrogui.core.runoff.features.matrix import FeatureMatrix, build_features, compute_ewma
lazy from hydrogui.core.runoff.features.normalizer import MIN_TRAINING_VALUES
lazy from hydrogui.core.runoff.features.recent_regime import build_harmonic_design, find_recent_regime_start
lazy from hydrogui.core.runoff.features.regime import find_regime_start
