"""Tables, charts, messages and reports of runoff model comparisons and forecasts."""

lazy from hydrogui.presentation.runoff.basin import compute_basin_total
lazy from hydrogui.presentation.runoff.comparison import build_score_table, build_skill_by_lead_table
lazy from hydrogui.presentation.runoff.datasets import DECILE_COLUMNS, build_comparison_dataset
lazy from hydrogui.presentation.runoff.forecast_datasets import (
    DatasetOptions,
    build_forecast_dataset,
    build_trace_dataset,
    write_forecasts,
    write_traces,
)
lazy from hydrogui.presentation.runoff.forecast_report import build_forecast_report
lazy from hydrogui.presentation.runoff.forecasts import (
    build_headline_table,
    build_monthly_table,
    describe_headline_month,
    describe_normal,
    format_quantity,
)
lazy from hydrogui.presentation.runoff.issue_details import build_scenario_table, describe_issue, list_issue_warnings
lazy from hydrogui.presentation.runoff.labels import (
    describe_hindcast_caveat,
    describe_model_inputs,
    describe_pass_rule,
    describe_regime_change,
    describe_unused_predictors,
    format_grade,
    format_model_name,
)
lazy from hydrogui.presentation.runoff.reports import build_comparison_report, describe_comparison_setup
lazy from hydrogui.presentation.runoff.score_columns import build_skill_column, build_verdict_column, format_verdict
lazy from hydrogui.presentation.runoff.seasons import describe_season, describe_season_skill
lazy from hydrogui.presentation.runoff.skill import describe_backtest_skill
lazy from hydrogui.presentation.runoff.verdict import describe_best_hindcast, describe_best_model
