"""The verification report, and the files that it is written to."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hydrogui.core.i18n import _
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import CORRECTION_DAYS, VerifiedIssue, group_by_station
from hydrogui.presentation.content import Chart, Report, Section, Table
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.export import write_report
from hydrogui.presentation.formatting import is_missing
from hydrogui.presentation.issues import score_tables
from hydrogui.presentation.issues.datasets import build_verification_dataset
from hydrogui.presentation.issues.listing import build_issue_table, build_values_table, describe_caveats
from hydrogui.presentation.runoff import describe_pass_rule

_PASS_COLUMNS, _SKILL_COLUMNS = range(7), (0, 1, *range(7, 13))  # of a score table
_REMARKS_COLUMN = 9  # of the table of issues


def describe_verification(verified: Sequence[VerifiedIssue], rule: PassRule) -> str:
    if not verified:
        return _("Nothing has been issued. What you issue is kept here, and scored once observed.")
    issue_count = len({item.issue.number for item in verified})
    if not (all_scores := [item.score_all_leads(rule) for item in group_by_station(verified)]):
        text = _("Issues: {issue_count}. None of their months has been observed and scored yet.")
        return text.format(issue_count=issue_count)

    def format_mean(percents: list[float]) -> str:
        pairs = [(p, s.pair_count) for p, s in zip(percents, all_scores, strict=True) if not math.isnan(p)]
        return f"{sum(p * count for p, count in pairs) / sum(count for _p, count in pairs):.0f}" if pairs else "–"

    return _(
        "Issues: {issue_count}; values scored: {count}. Pass rate {passed} %, against {reference} % for climatology. "
        "The 10–90 % interval contained {coverage} %."
    ).format(
        issue_count=issue_count,
        count=sum(scores.pair_count for scores in all_scores),
        passed=format_mean([scores.pass_rate for scores in all_scores]),
        reference=format_mean([scores.climatology_pass_rate for scores in all_scores]),
        coverage=format_mean([scores.coverage[-1] for scores in all_scores]),
    )


def describe_scoring_rules() -> str:
    return _(
        "An issue is superseded by a later one for the same month under way, and is not scored if that has under "
        "{days} more days of data. A withdrawn issue is scored for the months that were observed before its withdrawal."
    ).format(days=CORRECTION_DAYS)


def build_verification_report(
    verified: Sequence[VerifiedIssue], rule: PassRule, source: str, is_paginated: bool = False
) -> Report:
    """If `is_paginated`, wide tables are split to fit a page, and the list of every issued value is omitted."""
    stations, sections = group_by_station(verified), []
    summary: list[str | Table | Chart] = [describe_verification(verified, rule), *describe_caveats(verified)]
    sections.append(Section(_("Summary"), [*summary, describe_scoring_rules()]))
    if stations:
        for build_table in (
            score_tables.build_station_scores_table,
            score_tables.build_lead_scores_table,
            score_tables.build_year_scores_table,
        ):
            table = _join_title_lines(build_table(stations, rule))
            sections.append(Section(table.title, _split_score_table(table) if is_paginated else [table]))
        table = _join_title_lines(score_tables.build_reliability_table(stations, rule))
        sections.append(Section(table.title, [score_tables.build_reliability_chart(stations, rule), table]))
        if (table := _join_title_lines(score_tables.build_adjustment_scores_table(stations, rule))).rows:
            sections.append(Section(table.title, [table]))
    table = build_issue_table(verified)
    sections.append(Section(table.title, _split_issue_table(table) if is_paginated else [table]))
    if not is_paginated:
        table = build_values_table(verified, rule)
        sections.append(Section(table.title, [table]))
    settings = [(_("File"), source), (_("Permissible error"), describe_pass_rule(rule))]
    return Report(_("Verification of issued runoff forecasts"), sections, settings)


def _join_title_lines(table: Table) -> Table:
    """The line breaks in column titles are for the window; a document wraps them itself."""
    return replace(table, columns=[replace(column, title=column.title.replace("\n", " ")) for column in table.columns])


def _split_score_table(table: Table) -> list[Table]:
    pass_rates, skills = (_drop_empty_columns(table.select_columns(part)) for part in (_PASS_COLUMNS, _SKILL_COLUMNS))
    return [replace(pass_rates, title=_("Pass rate")), replace(skills, title=_("NSE and skill"), note="")]


def _drop_empty_columns(table: Table) -> Table:
    cells_by_column = enumerate(zip(*table.rows, strict=True))
    indices = [index for index, cells in cells_by_column if not all(is_missing(cell) or cell == "–" for cell in cells)]
    return table.select_columns(indices) if table.rows else table


def _split_issue_table(table: Table) -> list[Table]:
    remarks = table.select_columns([0, 1, _REMARKS_COLUMN])
    remarks = replace(remarks, title=_("Comments"), rows=[row for row in remarks.rows if row[-1]])
    return [_drop_empty_columns(table.select_columns(range(_REMARKS_COLUMN))), *([remarks] if remarks.rows else [])]


def write_verification(path: Path, verified: Sequence[VerifiedIssue], rule: PassRule, source: str) -> None:
    """Write the report as .xlsx or .docx, or every issued value as CSV for any other suffix."""
    if (suffix := path.suffix.lower()) in (".xlsx", ".docx"):
        write_report(path, build_verification_report(verified, rule, source, is_paginated=suffix == ".docx"))
    else:
        write_dataset(path, build_verification_dataset(verified))
