"""Randomized step-down dose trials: the plan, each block's dose, the analysis and the revised dose table."""

lazy from hydrogui.core.dosing.trials.analysis import analyze_trial
lazy from hydrogui.core.dosing.trials.block_doses import TrialAdvice, TrialStep, compute_trial_advice
lazy from hydrogui.core.dosing.trials.dose_table import DoseTable, find_temperature_column
lazy from hydrogui.core.dosing.trials.plan import (
    DEFAULT_TRIAL_DAYS,
    FLOOR_RANGE,
    MAX_TRIAL_DAYS,
    PAUSE_LEVEL,
    DoseTrial,
    plan_trial,
    suggest_floor,
    validate_trials,
)
lazy from hydrogui.core.dosing.trials.results import TrialResult, apply_trial_results
lazy from hydrogui.core.dosing.trials.step_size import MAX_STEP
