"""Fault detection, imputation and scaling of plant logs."""

lazy from hydrogui.core.dosing.preprocessing.array_operations import (
    compute_moving_mean,
    count_steps_since,
    forward_fill,
    shift_rows,
)
lazy from hydrogui.core.dosing.preprocessing.cleaning import (
    CHANGE_FILLED,
    CHANGE_LABELS,
    DEFAULT_TEST_FRACTION,
    CleanedLog,
    CleaningReport,
    clean_log,
)
lazy from hydrogui.core.dosing.preprocessing.scaling import (
    LOG_TURBIDITY_STD,
    ColumnScaler,
    Scalers,
    build_labels,
    fit_scalers,
)
lazy from hydrogui.core.dosing.preprocessing.screening import (
    MAX_IMPUTATION_STEPS,
    PROBLEM_CODES,
    Problem,
    Problems,
    ScaledLog,
    find_last_valid,
    is_stopped,
    screen_log,
)
lazy from hydrogui.core.dosing.preprocessing.spikes import fit_storm_covariates, suppress_spikes
