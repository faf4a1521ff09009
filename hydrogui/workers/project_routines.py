"""The monthly routine on a saved project, which the commands and the Python API share: issue, amend and verify."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_not_source, validate_replaceable, validate_suffix
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.runoff import ForecastBatch, ForecastSettings
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import (
    ForecastIssue,
    VerifiedIssue,
    adjust_issue,
    append_issues,
    create_issues,
    find_issue,
    select_issues,
    withdraw_issues,
)
from hydrogui.core.tables.stations import StationData, reload_files, select_stations
from hydrogui.core.timeseries import Month, StationRecord, StationSeries, compute_checksum, to_month
from hydrogui.presentation.bulletin import BulletinSources, write_bulletin
from hydrogui.presentation.export import write_report
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.issues import describe_superseded_adjustments, write_verification
from hydrogui.presentation.runoff import build_forecast_report, list_issue_warnings, write_forecasts
from hydrogui.presentation.stations import describe_import_notes
from hydrogui.storage.project_file import load_project, load_project_with_digest, save_project
from hydrogui.storage.project_state import ProjectState
from hydrogui.storage.source_paths import list_source_paths
from hydrogui.workers.bulletin_options import build_bulletin_settings, parse_bulletin_options
from hydrogui.workers.input_options import parse_issue_options
from hydrogui.workers.options import Options
from hydrogui.workers.station_input import require_station_data
from hydrogui.workers.verification_jobs import VerificationRequest
lazy from hydrogui.core.runoff import forecast_stations

_REPORT_SUFFIXES = (".xlsx", ".docx")
_SINGLE_ISSUE_FIELDS = ("issue_date", "headline_month", "typed_outlook")  # would be obsolete a month later


@dataclass(frozen=True, eq=False)
class IssueOutcome:
    state: ProjectState  # as saved
    batch: ForecastBatch
    issues: list[ForecastIssue]  # one per forecast, whether new or not
    new_count: int
    warnings: list[str]
    notes: list[str]  # what the reader has assumed or left out since the files were last read


def issue_project(path: Path, options: Options, progress: Progress = NULL_PROGRESS) -> IssueOutcome:
    """Reload the project's files, forecast its stations with its settings, and save the forecasts as an issue."""
    saved, digest = load_project_with_digest(path)
    _validate_output(options["output"], path, saved)
    validate_replaceable(path)
    has_bulletin = bool(options["output"]) and options["output"].suffix.lower() == ".docx"
    bulletin_fields = parse_bulletin_options(options, saved.forecast.bulletin) if has_bulletin else {}
    old_data = require_station_data(saved, path)
    data, errors = reload_files(old_data, options["outliers"], ProgressRange(progress, 0, 0.1))
    if errors:
        raise errors[0]
    state, record = saved.with_station_data(data), data.record
    settings = _reset_single_issue_fields(state.forecast.settings)
    stations = tuple(series.name for series in select_stations(record, options["station"] or ()))
    basin = tuple(series.name for series in record.stations)
    job = replace(settings, stations=stations, models=settings.models[:1], setup=state.effective_setup, basin=basin)
    job = replace(job, **parse_issue_options(options))
    job = job.with_normal_years(state.forecast.display_settings.normal_years, record)
    batch = forecast_stations(record, job, ProgressRange(progress, 0.1, 1))
    issues, display = state.forecast.issues, state.forecast.display_settings
    new_forecasts = [forecast for forecast in batch.forecasts if find_issue(issues, forecast) is None]
    new_issues = create_issues(new_forecasts, record, display, date.today())
    warnings = [text] if (text := describe_superseded_adjustments(issues, new_issues)) else []
    issues = append_issues(issues, new_issues)
    checksum = compute_checksum(record)
    forecast_state = replace(state.forecast, settings=settings, result=batch, record_checksum=checksum, issues=issues)
    state = replace(state, forecast=forecast_state)
    if new_forecasts or checksum != compute_checksum(old_data.record):
        save_project(path, state, expected_digest=digest)
    warnings += [*_describe_lost_series(saved, state), *_describe_ignored_settings(saved.forecast.settings, job)]
    warnings += [text for forecast in batch.forecasts for text in list_issue_warnings(forecast, job.typed_outlook)]
    warnings += [failure.message for failure in batch.failures]
    stored_issues = [issue for forecast in batch.forecasts if (issue := find_issue(issues, forecast))]
    if options["output"]:
        _write_issue(options["output"], state, batch, bulletin_fields)
    return IssueOutcome(state, batch, stored_issues, len(new_forecasts), warnings, _list_new_notes(old_data, data))


def verify_project(
    path: Path, stations: Sequence[str], output: Path | None, progress: Progress = NULL_PROGRESS
) -> tuple[list[VerifiedIssue], PassRule, list[str]]:
    """Verify against the files as they are now, and write `output`. Also return a warning per file not reloaded."""
    state = load_project(path)
    _validate_output(output, path, state)
    select_issues(state.forecast.issues)  # raises if there is none
    names = _resolve_stations(state, stations)
    state, warnings = _reload_where_possible(state, progress)
    verified = VerificationRequest.from_project(state, names).verify_issues()
    if output:
        write_verification(output, verified, state.pass_rule, path.name)
    return verified, state.pass_rule, warnings


def adjust_project(
    path: Path, stations: Sequence[str], month: str | None, value: float, reason: str, number: int | None
) -> ForecastIssue:
    """Adjust `month` (by default the headline month) of one station, save the project and return the issue."""
    state, digest = load_project_with_digest(path)
    current = _reload_where_possible(state)[0]
    target, *others = select_issues(state.forecast.issues, number, _resolve_stations(state, stations))
    if others:
        message = _("Issue {number} has {count} stations. Select one with --station.")
        raise InputError(message.format(number=target.number, count=1 + len(others)))
    target_month = target.headline_month if month is None else _parse_month(month)
    issues = adjust_issue(state.forecast.issues, target, current.record, target_month, value, reason, date.today())
    save_project(path, replace(state, forecast=replace(state.forecast, issues=issues)), expected_digest=digest)
    return issues[state.forecast.issues.index(target)]


def withdraw_from_project(path: Path, stations: Sequence[str], reason: str, number: int | None) -> list[ForecastIssue]:
    """Withdraw an issue for `stations` (by default all), save the project and return what was withdrawn."""
    state, digest = load_project_with_digest(path)
    current = _reload_where_possible(state)[0]
    targets = select_issues(state.forecast.issues, number, _resolve_stations(state, stations))
    issues = withdraw_issues(state.forecast.issues, targets, current.record, reason, date.today())
    save_project(path, replace(state, forecast=replace(state.forecast, issues=issues)), expected_digest=digest)
    return [issue for issue, old in zip(issues, state.forecast.issues, strict=True) if issue is not old]


def _reset_single_issue_fields(settings: ForecastSettings) -> ForecastSettings:
    """An outlook that names its month is kept, because the engine ignores it in any other month."""
    outlook = settings.typed_outlook if settings.typed_outlook and settings.typed_outlook.month else None
    return replace(settings, issue_date=None, headline_month=None, typed_outlook=outlook)


def _write_issue(path: Path, state: ProjectState, batch: ForecastBatch, bulletin_fields: Options) -> None:
    display, rule, issues = state.forecast.display_settings, state.pass_rule, state.forecast.issues
    if path.suffix.lower() == ".docx":
        assert state.record is not None
        settings = build_bulletin_settings(bulletin_fields, batch.issue_date, state.forecast.bulletin)
        write_bulletin(path, BulletinSources(batch, state.record, display, rule, issues, settings))
    elif path.suffix.lower() == ".xlsx":
        write_report(path, build_forecast_report(batch, display, rule, issues))
    else:
        write_forecasts(path, batch.forecasts, display)


def _resolve_stations(state: ProjectState, names: Sequence[str]) -> tuple[str, ...]:
    """Match `names` as `--station` does elsewhere, but among the stations that have issues."""
    issued_names = dict.fromkeys(issue.station for issue in state.forecast.issues)
    series_by_name = {series.name: series for series in state.record.series} if state.record else {}
    candidates = (series_by_name.get(name) or StationSeries(name, 0, np.empty(0)) for name in issued_names)
    record = StationRecord(_("Issued forecasts"), tuple(candidates))
    return tuple(series.name for series in select_stations(record, names)) if names else ()


def _parse_month(text: str) -> Month:
    if not (match := re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])", text)):
        raise InputError(_("--month takes a month such as 2027-04, not {text}.").format(text=text))
    return to_month(int(match[1]), int(match[2]))


def _reload_where_possible(state: ProjectState, progress: Progress = NULL_PROGRESS) -> tuple[ProjectState, list[str]]:
    if state.station_data is None:
        return state, []
    data, errors = reload_files(state.station_data, None, progress)
    template = _("A file was not reloaded, so its data are those saved in the project. {cause}")
    return state.with_station_data(data), [template.format(cause=error) for error in errors]


def _validate_output(output: Path | None, path: Path, state: ProjectState) -> None:
    if output:
        validate_not_source(output, [path, *list_source_paths(state)])
        validate_suffix(output, (".csv", *_REPORT_SUFFIXES))


def _list_new_notes(old_data: StationData, data: StationData) -> list[str]:
    names = [series.name for series in data.record.series]
    old_notes = set(describe_import_notes(old_data, names, name_files=True))
    return [note for note in describe_import_notes(data, names, name_files=True) if note not in old_notes]


def _describe_lost_series(old_state: ProjectState, state: ProjectState) -> list[str]:
    old_names, names = ([series.name for series in s.record.series] if s.record else [] for s in (old_state, state))
    lost_names = [name for name in old_names if name not in names]
    return [_("The files no longer have these series: {names}.").format(names=format_list(lost_names))] * bool(
        lost_names
    )


def _describe_ignored_settings(saved: ForecastSettings, used: ForecastSettings) -> list[str]:
    is_ignored = any(getattr(saved, name) and not getattr(used, name) for name in _SINGLE_ISSUE_FIELDS)
    message = _("The issue date, headline month and typed outlook saved in the project were not used. Use the options.")
    return [message] if is_ignored else []
