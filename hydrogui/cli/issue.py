"""`hydrogui issue`: reload a project's files, forecast every station and store the issue."""

import argparse
from pathlib import Path

from hydrogui.cli.arguments.bulletin import add_bulletin_arguments, validate_bulletin_arguments
from hydrogui.cli.arguments.issue import add_issue_arguments
from hydrogui.cli.terminal import format_table
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.tables import OPTION_CHOICES
from hydrogui.presentation.issues import describe_adjustment
from hydrogui.presentation.runoff import build_headline_table
from hydrogui.workers.project_routines import issue_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(report_suffixes=(".docx", ".xlsx"))
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help=_("the project file, which is updated"))
    output_help = _("also write the bulletin (.docx), the workbook (.xlsx) or the forecasts (.csv)")
    add("-o", "--output", type=Path, metavar="OUT", help=output_help)
    add("--station", action="append", metavar="NAME", help=_("only this station; may be repeated"))
    outliers_help = _("keep values far above the rest of their record, or treat them as missing")
    add("--outliers", choices=OPTION_CHOICES["outliers"], help=outliers_help)
    add_issue_arguments(parser)
    add_bulletin_arguments(parser)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    validate_bulletin_arguments(options)
    outcome = issue_project(options.project, vars(options), progress)
    number = max(issue.number for issue in outcome.issues)
    if outcome.new_count:
        template = _("Issue {number} of {date} is stored in {file} (stations: {count}).")
    else:
        template = _("Nothing has changed since issue {number} of {date}, so no new issue was stored.")
    issue_date = outcome.issues[0].issue_date
    summary = template.format(number=number, date=issue_date, file=options.project.name, count=outcome.new_count)
    table = build_headline_table(outcome.batch.forecasts, outcome.state.forecast.display_settings)
    template = _("The table shows the model's value for {station}. {adjustment}")
    adjustments = [
        template.format(station=issue.station, adjustment=describe_adjustment(adjustment, issue.forecast.unit))
        for issue in outcome.issues
        if (adjustment := issue.get_adjustment(issue.headline_month))
    ]
    return [format_table(table), *adjustments, *outcome.notes, *outcome.warnings, summary]
