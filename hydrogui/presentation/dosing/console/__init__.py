"""What the Monitor tab and `dosing monitor` show."""

lazy from hydrogui.presentation.dosing.console.alarm_records import (
    AlarmSummary,
    build_alarm_table,
    summarize_alarm,
    summarize_monitor_failure,
)
lazy from hydrogui.presentation.dosing.console.datasets import build_status_dataset
lazy from hydrogui.presentation.dosing.console.instruction import summarize_instruction
lazy from hydrogui.presentation.dosing.console.readings import (
    ReadingSummary,
    format_age,
    list_displayed_columns,
    summarize_other_readings,
    summarize_reading,
)
lazy from hydrogui.presentation.dosing.console.trends import build_trend_charts
