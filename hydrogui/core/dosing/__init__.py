"""The two-stage coagulant model and its advice."""

lazy from hydrogui.core.dosing.current_readings import get_newest_time, is_reading_stale, is_stale, select_current_steps
lazy from hydrogui.core.dosing.model_update import compute_scenario_fingerprint, restore_trained_model, update_model
lazy from hydrogui.core.dosing.monitoring import AlarmRecord, PlantStatus
lazy from hydrogui.core.dosing.records import (
    JarTestRecord,
    Scenario,
    ShiftEntry,
    is_unusual_dose,
    validate_applied_dose,
)
lazy from hydrogui.core.dosing.retraining import (
    MIN_PERIOD,
    ModelComparison,
    OutletCheck,
    PredictionCheck,
    can_compare_models,
    check_predictions,
    retrain_model,
)
lazy from hydrogui.core.dosing.settings import (
    NETWORK_COMPONENTS,
    TRAINING_METHODS,
    TRAINING_STAGES,
    CleaningSettings,
    EpochLoss,
    JarTest,
    TrainingMethod,
    TrainingSettings,
)
lazy from hydrogui.core.dosing.simulator import Faults, SimulatedPlant, SimulationSettings, simulate_sample
lazy from hydrogui.core.dosing.training import DosingModel, compute_fingerprint, train_model
lazy from hydrogui.core.dosing.what_if import (
    WhatIfQuery,
    WhatIfResult,
    create_scenario,
    find_peak_turbidity_time,
    run_what_if,
    select_similar_jar_tests,
)
