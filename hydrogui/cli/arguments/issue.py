"""The arguments of one issue, which `forecast` and `issue` share."""

import argparse

from hydrogui.core.i18n import _


def add_issue_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("this issue")).add_argument
    add("--issue-date", metavar="YYYY-MM-DD", help=_("ignore later data (default: the last day with data)"))
    headline_help = _("the month to lead with (default: this, the first that is not complete)")
    add("--headline-month", metavar="this|next|YYYY-MM", help=headline_help)
    anomaly_help = _("next month's precipitation outlook, in per cent above or below normal")
    add("--outlook-anomaly", metavar="PERCENT", help=anomaly_help)
    terciles_help = _("or its probabilities of below, near and above normal, in per cent")
    add("--outlook-terciles", metavar="B,N,A", help=terciles_help)
    reliability_help = _("from 0, ignored, to 1, taken as stated (default: 0.4 for an anomaly, 1 for terciles)")
    add("--outlook-reliability", type=float, metavar="R", help=reliability_help)
