"""Dose selection from the predicted dose response, with feedback, a deadband and fallback rules."""

lazy from hydrogui.core.dosing.advice.batch import compute_advice
lazy from hydrogui.core.dosing.advice.decision import create_steady_state, decide_last_row
lazy from hydrogui.core.dosing.advice.results import Advice, DoseCurve, PredictionInterval, unscale_predictions
lazy from hydrogui.core.dosing.advice.situation import Situation, create_unknown_situation, describe_situation
lazy from hydrogui.core.dosing.advice.trial_doses import apply_trial_doses
