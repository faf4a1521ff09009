"""The keys and values that format 2 renames. Each constant is named for the class that reads the object."""

from hydrogui.storage.migrations.renaming import Renames

_STANDARD: Renames = {"checked": "verification_note"}
_PLANT: Renames = {
    "raw": "raw_columns",
    "standard": _STANDARD,
    "raw_turbidity": "raw_turbidity_column",
    "held": "forward_filled",
}
_JAR_TEST: Renames = {"raw": "raw_water"}
_TRAINING_SETTINGS: Renames = {"jar_tests": _JAR_TEST, "window": "window_steps", "hidden": "hidden_size"}
_SENSOR_PROFILE: Renames = {
    "possible": "valid_range",
    "offset": "log_offset",
    "stuck_after": "flat_line_steps",
    "spike": "spike_threshold",
    "patience": "timeout_steps",
}
_STORM_COVARIATE: Renames = {"follows": "slope", "scatter": "residual_scale"}
_COLUMN_SCALER: Renames = {
    "sensor": _SENSOR_PROFILE,
    "centre": "mean",
    "spread": "std",
    "low": "training_min",
    "high": "training_max",
    "jump": "jump_threshold",
    "witness": ("storm_covariate", _STORM_COVARIATE),
}
_DOSE_HISTORY: Renames = {"level": "intercept", "weights": "distance_weights"}
_DOSE_EFFECT: Renames = {
    "column": "primary_column",
    "bands": "tercile_effects",
    "doses": "effective_range",
    "dose_spread": "dose_variation",
    "steered": "controlled_columns",
}
_MARGINS: Renames = {"interval": "prediction_interval", "guard": "safety_interval", "dose": "log_dose_margin"}
_PREDICTION_INTERVAL: Renames = {"centre": "center"}
_ADVICE: Renames = {
    "source": "fallback_source",
    "sensor": "faulty_sensor",
    "outlets": {"*": _PREDICTION_INTERVAL},
    "passes": "is_verified",
}
_OUTLET_SCORE: Renames = {"predicted": _PREDICTION_INTERVAL, "vouched_compliance": "verified_compliance"}
_SAVINGS: Renames = {
    "supported": "is_supported",
    "given": "mean_applied_dose",
    "advised": "mean_advised_dose",
    "share": "fraction",
    "money_per_day": "cost_per_day",
    "days": "duration_days",
}
_DOSE_CURVE: Renames = {"outlets": {"*": _PREDICTION_INTERVAL}, "covered": "supported_range"}
_EVALUATION: Renames = {
    "advice": _ADVICE,
    "given": "applied_doses",
    "outlets": {"*": _OUTLET_SCORE},
    "savings": _SAVINGS,
    "responses": ("response_curves", {"*": _DOSE_CURVE}),
    "waters": "reference_conditions",
    "importance": "feature_importance",
}
_EPOCH_LOSS: Renames = {"training": "training_loss", "validation": "validation_loss", "frozen": "frozen_components"}
_CLEANING_REPORT: Renames = {
    "names": "columns",
    "column": "column_indices",
    "step": "step_indices",
    "kind": "change_kinds",
    "before": "original_values",
    "after": "cleaned_values",
}
DOSING_MODEL: Renames = {
    "plant": _PLANT,
    "settings": _TRAINING_SETTINGS,
    "scalers": {"*": _COLUMN_SCALER},
    "practice": ("dose_history", _DOSE_HISTORY),
    "verdict": ("dose_effect", _DOSE_EFFECT),
    "margins": _MARGINS,
    "blind_margins": ("feedforward_margins", _MARGINS),
    "evaluation": _EVALUATION,
    "losses": _EPOCH_LOSS,
    "cleaning": ("cleaning_report", _CLEANING_REPORT),
    "period": "split_times",
    "recent": "recent_log",
}

_CELL_INDEX: Renames = {"positions": "indices", "cells": "cell_ids"}
_SOURCE_SERIES: Renames = {"first": "start", "origins": ("cell_index", _CELL_INDEX), "restated": "alternate_values"}
_IMPORT_NOTE: Renames = {"about": "category", "cell": "cell_id", "series": "series_name"}
_CORRECTION: Renames = {"series": "series_name", "is_day": "is_daily", "added": "is_provisional"}
_STATION_DATA: Renames = {
    "entries": ("source_series", _SOURCE_SERIES),
    "sheets": "sheet_names",
    "notes": _IMPORT_NOTE,
    "corrections": _CORRECTION,
    "units": "unit_overrides",
    "kinds": "kind_overrides",
}
_DECOMPOSITION_TUNING: Renames = {"choice": ("parameter_source", {"by-eye": "manual"})}
_MODEL_SETUP: Renames = {
    "tuning": _DECOMPOSITION_TUNING,
    "training": "training_period",
    "training_from": "training_start",
}
_COMPARISON_SETTINGS: Renames = {"leads": "lead_count", "setup": _MODEL_SETUP}
_MODEL_PROVENANCE: Renames = {
    "training_from": "training_start",
    "month_end": "uses_month_end",
    "filled": "filled_months",
}
_MODE_GROUP: Renames = {"main": "is_main", "modes": "mode_numbers"}
_BACKTEST: Renames = {"basis": ("provenance", _MODEL_PROVENANCE), "groups": ("mode_groups", _MODE_GROUP)}
_COMPARISON: Renames = {"settings": _COMPARISON_SETTINGS, "backtests": _BACKTEST}
_COMPARISON_STATE: Renames = {"settings": _COMPARISON_SETTINGS, "result": _COMPARISON, "checksum": "record_checksum"}
_FORECAST_SETTINGS: Renames = {"leads": "lead_count", "backtest": "include_backtest", "setup": _MODEL_SETUP}
_FORECAST: Renames = {"basis": ("provenance", _MODEL_PROVENANCE), "past": "reference_series", "backtest": _BACKTEST}
_FORECAST_BATCH: Renames = {"settings": _FORECAST_SETTINGS, "forecasts": _FORECAST}
_DISPLAY_SETTINGS: Renames = {"areas": "areas_km2"}
_ISSUED_FORECAST: Renames = {"last_known": "last_observed_month", "usual_from": "climatology_start"}
_FORECAST_ISSUE: Renames = {"forecast": _ISSUED_FORECAST, "day": "issue_date", "recent": "recent_values"}
_FORECAST_STATE: Renames = {
    "settings": _FORECAST_SETTINGS,
    "result": _FORECAST_BATCH,
    "checksum": "record_checksum",
    "presentation": ("display_settings", _DISPLAY_SETTINGS),
    "issues": _FORECAST_ISSUE,
}
_LOG_SURVEY: Renames = {"rows": "preview_rows", "typical": "medians"}
_LOG_FILES: Renames = {"survey": _LOG_SURVEY}
_JAR_TEST_RECORD: Renames = {"test": _JAR_TEST}
_SCENARIO: Renames = {
    "model": "model_fingerprint",
    "raw": "raw_water",
    "advised": "advised_dose",
    "check": ("check_result", {"cannot-vouch": "unverified"}),
}
_DOSING_STATE: Renames = {
    "plant": _PLANT,
    "files": ("log_files", _LOG_FILES),
    "settings": _TRAINING_SETTINGS,
    "jar_tests": _JAR_TEST_RECORD,
    "scenarios": _SCENARIO,
}
PROJECT_STATE: Renames = {
    "data": ("station_data", _STATION_DATA),
    "station": "selected_station",
    "tuning": _DECOMPOSITION_TUNING,
    "setup": _MODEL_SETUP,
    "comparison": _COMPARISON_STATE,
    "forecast": _FORECAST_STATE,
    "dosing": _DOSING_STATE,
}

# Components of tensor names, such as "curved" in "net2.0.response.curved.0.bias".
TENSOR_COMPONENTS = {
    "alertness": "volatility_exponent",
    "carry_over": "mixing_logits",
    "curved": "mlp",
    "feedback": "feedback_gains",
    "ramps": "ramp_weights",
    "straight": "linear",
}
