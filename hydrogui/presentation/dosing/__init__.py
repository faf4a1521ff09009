"""Tables, charts, messages and reports of dosing models and their advice."""

lazy from hydrogui.presentation.dosing.advice import build_dose_curve_chart, describe_instruction, describe_past_step
lazy from hydrogui.presentation.dosing.alarms import ALARM_LABELS, describe_alarm
lazy from hydrogui.presentation.dosing.charts import build_loss_chart, describe_curve_legend
lazy from hydrogui.presentation.dosing.datasets import build_advice_dataset, build_log_dataset
lazy from hydrogui.presentation.dosing.labels import (
    describe_standard_verification,
    format_amount,
    format_column_title,
    format_dose,
    format_flow_unit,
    format_log_name,
)
lazy from hydrogui.presentation.dosing.messages import (
    SIMULATED_CAVEAT,
    UPDATED_MODEL_CAVEAT,
    describe_stage_components,
    format_dose_unit,
)
lazy from hydrogui.presentation.dosing.readings import describe_log_span
lazy from hydrogui.presentation.dosing.records import (
    build_jar_tests_table,
    build_scenarios_table,
    build_shift_report,
    build_shift_table,
    build_similar_hours_table,
    sort_raw_columns,
)
lazy from hydrogui.presentation.dosing.report import write_evaluation_report
lazy from hydrogui.presentation.dosing.scores import build_status_counts_table, format_method_name
lazy from hydrogui.presentation.dosing.trial_steps import describe_trial_step
