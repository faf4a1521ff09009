"""Messages, tables and reports of dose trials, and of the checks and comparisons that lead to retraining."""

lazy from hydrogui.presentation.trials.datasets import (
    build_blocks_dataset,
    build_comparison_dataset,
    build_dose_table_dataset,
    build_effects_dataset,
    build_exceedances_dataset,
    build_prediction_check_dataset,
)
lazy from hydrogui.presentation.trials.findings import describe_trial_findings
lazy from hydrogui.presentation.trials.plan import (
    build_plan_report,
    build_plan_section,
    describe_plan,
    format_trial_period,
)
lazy from hydrogui.presentation.trials.report import build_dose_table_report, build_result_section, build_trial_report
lazy from hydrogui.presentation.trials.retraining import (
    build_comparison_table,
    build_prediction_check_table,
    describe_comparison,
    describe_prediction_check,
)
