"""The permanent record of issued forecasts, and their verification."""

lazy from hydrogui.core.runoff.issues.amendments import adjust_issue, select_issues, withdraw_issues
lazy from hydrogui.core.runoff.issues.history import (
    IssueStatus,
    append_issues,
    create_issues,
    find_issue,
    find_successors,
    list_statuses,
)
lazy from hydrogui.core.runoff.issues.observations import archive_observations
lazy from hydrogui.core.runoff.issues.records import (
    OUTER_PERCENTS,
    Adjustment,
    ForecastIssue,
    IssuedForecast,
    IssuedSeason,
    Withdrawal,
)
lazy from hydrogui.core.runoff.issues.scoring import StationVerification, group_by_station
lazy from hydrogui.core.runoff.issues.season_history import list_issued_totals
lazy from hydrogui.core.runoff.issues.verification import CORRECTION_DAYS, VerifiedIssue, verify_issues
