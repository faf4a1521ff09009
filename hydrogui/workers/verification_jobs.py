"""The jobs behind the Forecast tab's pages of issued forecasts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import ForecastIssue, VerifiedIssue, group_by_station, verify_issues
from hydrogui.core.timeseries import StationRecord
from hydrogui.presentation import issues as presentation
from hydrogui.presentation.content import Chart, Table
from hydrogui.storage.project_state import ProjectState

VerificationView = Literal["issues", "values", "station", "lead", "year", "reliability", "adjustments"]


@dataclass(frozen=True, eq=False)
class VerificationRequest:
    """The part of a project that verification needs, which is far smaller to send to a worker."""

    issues: tuple[ForecastIssue, ...]
    record: StationRecord | None
    areas_km2: dict[str, float]
    rule: PassRule

    @classmethod
    def from_project(cls, state: ProjectState, stations: tuple[str, ...] = ()) -> VerificationRequest:
        """Select the issues of `stations`; by default all."""
        issues = tuple(issue for issue in state.forecast.issues if not stations or issue.station in stations)
        names, record = {issue.station for issue in issues}, state.record
        if record:
            record = StationRecord(record.source, tuple(series for series in record.series if series.name in names))
        return cls(issues, record, state.forecast.display_settings.areas_km2, state.pass_rule)

    def verify_issues(self) -> list[VerifiedIssue]:
        return verify_issues(self.issues, self.record, self.areas_km2)


@dataclass(frozen=True, eq=False)
class VerificationContent:
    summary: str
    caveats: list[str]
    table: Table
    chart: Chart | None = None


def build_verification_content(request: VerificationRequest, view: VerificationView) -> VerificationContent:
    verified, rule, chart = request.verify_issues(), request.rule, None
    if view == "issues":
        table = presentation.build_issue_table(verified)
    elif view == "values":
        table = presentation.build_values_table(verified, rule)
    else:
        stations = group_by_station(verified)
        table = {
            "station": presentation.build_station_scores_table,
            "lead": presentation.build_lead_scores_table,
            "year": presentation.build_year_scores_table,
            "reliability": presentation.build_reliability_table,
            "adjustments": presentation.build_adjustment_scores_table,
        }[view](stations, rule)
        chart = presentation.build_reliability_chart(stations, rule) if view == "reliability" else None
    summary, caveats = presentation.describe_verification(verified, rule), presentation.describe_caveats(verified)
    return VerificationContent(summary, caveats, table, chart)


def export_verification(path: Path, request: VerificationRequest) -> None:
    source = request.record.source if request.record else ""
    presentation.write_verification(path, request.verify_issues(), request.rule, source)
