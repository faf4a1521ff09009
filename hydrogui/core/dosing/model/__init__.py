"""The networks and regressions that predict outlet water, with their training and calibration."""

lazy from hydrogui.core.dosing.model.advisor import NOMINAL_COVERAGE, Advisor
lazy from hydrogui.core.dosing.model.calibration import LOW_DOSE_FRACTION
lazy from hydrogui.core.dosing.model.dose_effect import DoseEffect, EffectEstimate, select_controlled_columns
lazy from hydrogui.core.dosing.model.dose_history import DoseHistory
lazy from hydrogui.core.dosing.model.dose_response import DoseResponse, predict_dose_response
lazy from hydrogui.core.dosing.model.networks import use_single_thread
lazy from hydrogui.core.dosing.model.predictor import Predictor, prepare_inference
lazy from hydrogui.core.dosing.model.regression import build_design_matrix, fit_ridge
lazy from hydrogui.core.dosing.model.static_response import predict_static_response
lazy from hydrogui.core.dosing.model.trainer import fit_advisor
lazy from hydrogui.core.dosing.model.training_data import find_usable_rows, prepare_training, validate_training_period
