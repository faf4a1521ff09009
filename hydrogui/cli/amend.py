"""`hydrogui amend`: store the forecaster's adjustment of an issue, or withdraw it."""

import argparse
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.issues import describe_adjustment
from hydrogui.workers.project_routines import adjust_project, withdraw_from_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(output=None)
    add, add_action = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("project", type=Path, metavar="PROJECT", help=_("the project file, which is updated"))
    add_action(
        "--value", type=float, metavar="X", help=_("the forecaster's value, in the unit of the station's record")
    )
    add_action("--withdraw", action="store_true", help=_("mark the issue as withdrawn"))
    add("--reason", required=True, metavar="TEXT", help=_("stored with the issue"))
    add("--number", type=int, metavar="N", help=_("the issue's number (default: the latest)"))
    add("--station", action="append", metavar="NAME", help=_("only this station; may be repeated"))
    add("--month", metavar="YYYY-MM", help=_("the month to adjust (default: the headline month)"))


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    stations, reason, number = options.station or (), options.reason, options.number
    if not options.withdraw:
        issue = adjust_project(options.project, stations, options.month, options.value, reason, number)
        text = _("Issue {number} for {station}: {adjustment}")
        adjustment = describe_adjustment(issue.adjustments[-1], issue.forecast.unit)
        return [text.format(number=issue.number, station=issue.station, adjustment=adjustment)]
    if options.month:
        raise InputError(_("--month does not apply to --withdraw: an issue is withdrawn for all its months."))
    issues = withdraw_from_project(options.project, stations, reason, number)
    names = format_list(issue.station for issue in issues)
    return [_("Issue {number} is withdrawn for {stations}.").format(number=issues[0].number, stations=names)]
