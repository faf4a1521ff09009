"""The arguments of CEEMDAN and of the published protocol, which `decompose`, `compare` and `study` share."""

import argparse
from typing import get_args

from hydrogui.core.decomposition import CeemdanVariant
from hydrogui.core.i18n import _
from hydrogui.workers.method_options import parse_number, parse_number_list


def add_ceemdan_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("CEEMDAN").add_argument
    variant_help = _("improved (Colominas et al., 2014; the default) or original (Torres et al., 2011)")
    add("--variant", choices=get_args(CeemdanVariant), help=variant_help)
    add("--trials", type=int, metavar="N", help=_("default: 100"))
    add("--noise", type=float, metavar="S", help=_("in standard deviations (default: 0.2)"))
    add("--max-sifts", type=int, metavar="N", help=_("the sifting limit per mode, also for EMD (default: 999)"))
    add("--seed", type=int, metavar="N", help=_("for CEEMDAN's noise and VMD's random centres (default: 0)"))


def add_hindcast_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("the test period")).add_argument
    add("--test-months", type=int, metavar="N", help=_("default: 120, or 24 if published; less for a short record"))
    add("--test-from", metavar="YYYY-MM", help=_("the first test month, instead of --test-months"))
    add("--test-to", metavar="YYYY-MM", help=_("the last test month; later data is ignored"))
    add = parser.add_argument_group(_("the paper's hindcast")).add_argument
    lags_help = _("input months per mode, or pacf to choose them by partial autocorrelation (default: 12)")
    add("--lags", type=parse_number, metavar="N|pacf", help=lags_help)
    add("--sigmas", type=parse_number_list, metavar="A,B", help=_("the grid of σ (default: 2,4,8,16,32)"))
    add("--gammas", type=parse_number_list, metavar="A,B", help=_("the grid of γ (default: powers of 10, 0.1 to 1e6)"))
    add_ceemdan_arguments(parser)
