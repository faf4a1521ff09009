"""Issuing, amending and verifying the forecasts of a saved project."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from hydrogui.api.arguments import FilePath, Names, require_type, to_float, to_integer, to_names, to_path
from hydrogui.api.errors import emit_warnings, rewrite_option_errors
from hydrogui.api.frames import to_frame
from hydrogui.core.runoff.issues import verify_issues
from hydrogui.core.tables import OutlierPolicy, ReadOptions
from hydrogui.presentation.issues import build_verification_dataset, describe_caveats
from hydrogui.workers.project_routines import adjust_project, issue_project, verify_project, withdraw_from_project


@rewrite_option_errors()
def issue_forecasts(
    project: FilePath,
    output: FilePath | None = None,
    *,
    station: Names | None = None,
    outliers: OutlierPolicy | None = None,
    issue_date: str | date | None = None,
    headline_month: str | pd.Period | None = None,
    outlook_anomaly: float | None = None,
    outlook_terciles: Sequence[float] | None = None,
    outlook_reliability: float | None = None,
    template: FilePath | None = None,
    annex: bool = False,
    title: str | None = None,
    issuer: str | None = None,
    number: str | int | None = None,
    bulletin_date: str | date | None = None,
    prepared_by: str | None = None,
    reviewed_by: str | None = None,
    approved_by: str | None = None,
    remarks: str | None = None,
) -> pd.DataFrame:
    """Reload a project's files, forecast every station and store the issue, as `hydrogui issue` does.

    `output` is the bulletin (.docx), workbook (.xlsx) or CSV file to write as well. The keyword arguments are the
    command's options. Forecasts that have already been issued are not stored again.

    Returns the issue, with the columns of `verify_forecasts`. A station that fails emits a `DataWarning`.
    """
    options = locals() | {"station": to_names(station)}
    options |= {name: to_path(name, options[name]) for name in ("output", "template") if options[name] is not None}
    ReadOptions(outliers=outliers)  # validates it
    outcome = issue_project(to_path("project", project), options)
    emit_warnings(outcome.warnings)
    verified = verify_issues(outcome.state.forecast.issues, outcome.state.record)
    frame = to_frame(build_verification_dataset([item for item in verified if item.issue in outcome.issues]))
    frame.attrs["notes"] = outcome.notes
    return frame


@rewrite_option_errors()
def verify_forecasts(
    project: FilePath, output: FilePath | None = None, *, station: Names | None = None
) -> pd.DataFrame:
    """Pair a project's issued forecasts with the observations in its files, as `hydrogui verify` does.

    `output` is the report (.docx or .xlsx) or CSV file to write as well. The project is not changed.

    Returns the columns `station, issued, month, lead, forecast, q10, …, q90, observed`, then `unit, climatology,
    adjusted, adjustment_reason, number, status, withdrawal_reason, scored`. A file that cannot be reloaded and a
    record that has been revised each emit a `DataWarning`.
    """
    output_path = None if output is None else to_path("output", output)
    verified, _rule, warnings = verify_project(to_path("project", project), to_names(station), output_path)
    emit_warnings([*warnings, *describe_caveats(verified)])
    return to_frame(build_verification_dataset(verified))


@rewrite_option_errors()
def adjust_forecast(
    project: FilePath,
    *,
    value: float,
    reason: str,
    number: int | None = None,
    station: str | None = None,
    month: str | pd.Period | None = None,
) -> None:
    """Store the forecaster's value, in the unit of the station's record, as `hydrogui amend --value` does.

    `number` defaults to the station's latest issue, and `month` to its headline month.
    """
    arguments = to_float("value", value), require_type("reason", reason, str), _to_number(number)
    adjust_project(to_path("project", project), to_names(station), None if month is None else str(month), *arguments)


@rewrite_option_errors()
def withdraw_issue(project: FilePath, *, reason: str, number: int | None = None, station: Names | None = None) -> None:
    """Mark an issue, by default the latest and all its stations, as withdrawn, as `hydrogui amend --withdraw` does."""
    arguments = to_names(station), require_type("reason", reason, str), _to_number(number)
    withdraw_from_project(to_path("project", project), *arguments)


def _to_number(number: int | None) -> int | None:
    return None if number is None else to_integer("number", number)
