"""Tables, messages and the verification report of issued forecasts."""

lazy from hydrogui.presentation.issues.datasets import build_verification_dataset
lazy from hydrogui.presentation.issues.listing import (
    build_issue_table,
    build_values_table,
    describe_adjustment,
    describe_caveats,
    describe_superseded_adjustments,
)
lazy from hydrogui.presentation.issues.report import describe_verification, write_verification
lazy from hydrogui.presentation.issues.score_tables import (
    build_adjustment_scores_table,
    build_lead_scores_table,
    build_reliability_chart,
    build_reliability_table,
    build_station_scores_table,
    build_year_scores_table,
)
