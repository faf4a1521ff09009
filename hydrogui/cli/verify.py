"""`hydrogui verify`: a project's issued forecasts against the observations."""

import argparse
from pathlib import Path

from hydrogui.cli.terminal import format_table
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.runoff.issues import group_by_station
from hydrogui.presentation.issues import build_station_scores_table, describe_caveats, describe_verification
from hydrogui.workers.project_routines import verify_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(report_suffixes=(".xlsx", ".docx"))
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help=_("the project file, which is not changed"))
    add("-o", "--output", type=Path, metavar="OUT", help=_("the .csv, .xlsx or .docx file to write"))
    add("--station", action="append", metavar="NAME", help=_("only this station; may be repeated"))


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    verified, rule, warnings = verify_project(options.project, options.station or (), options.output, progress)
    lines = [describe_verification(verified, rule)]
    if (table := build_station_scores_table(group_by_station(verified), rule)).rows:
        lines += [format_table(table), table.note]
    return [*lines, *describe_caveats(verified), *warnings]
