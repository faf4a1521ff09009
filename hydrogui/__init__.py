"""Monthly runoff forecasts and coagulant dosing advice.

The names here are the Python API. They are imported lazily, so that start-up loads neither pandas nor the engine.
"""

from hydrogui.core.version import __version__ as __version__
lazy from hydrogui.api.dosing import (
    advise_doses,
    load_model,
    read_plant,
    read_plant_log,
    resample_plant_log,
    save_model,
    simulate_plant_log,
    train_dosing_model,
    update_dosing_model,
)
lazy from hydrogui.api.errors import DataWarning
lazy from hydrogui.api.forecast_products import forecast_traces, save_bulletin_template, write_bulletin
lazy from hydrogui.api.issues import adjust_forecast, issue_forecasts, verify_forecasts, withdraw_issue
lazy from hydrogui.api.reports import PlantReport, compute_plant_report, read_shift_log
lazy from hydrogui.api.runoff import compare_models, decompose_series, forecast_runoff
lazy from hydrogui.api.stations import aggregate_to_months, read_stations
lazy from hydrogui.api.studies import write_dosing_study, write_runoff_study
lazy from hydrogui.api.trials import (
    TrialAnalysis,
    analyze_dose_trial,
    check_dosing_model,
    load_trial,
    plan_dose_trial,
    retrain_dosing_model,
    save_trial,
)
lazy from hydrogui.core.dosing import DosingModel
lazy from hydrogui.core.dosing.plant import Plant
lazy from hydrogui.core.dosing.trials import DoseTrial
lazy from hydrogui.core.errors import InputError

__all__ = [
    "DataWarning",
    "DoseTrial",
    "DosingModel",
    "InputError",
    "Plant",
    "PlantReport",
    "TrialAnalysis",
    "adjust_forecast",
    "advise_doses",
    "aggregate_to_months",
    "analyze_dose_trial",
    "check_dosing_model",
    "compare_models",
    "compute_plant_report",
    "decompose_series",
    "forecast_runoff",
    "forecast_traces",
    "issue_forecasts",
    "load_model",
    "load_trial",
    "plan_dose_trial",
    "read_plant",
    "read_plant_log",
    "read_shift_log",
    "read_stations",
    "resample_plant_log",
    "retrain_dosing_model",
    "save_bulletin_template",
    "save_model",
    "save_trial",
    "simulate_plant_log",
    "train_dosing_model",
    "update_dosing_model",
    "verify_forecasts",
    "withdraw_issue",
    "write_bulletin",
    "write_dosing_study",
    "write_runoff_study",
]
