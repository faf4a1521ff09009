"""The arguments that `compare` and `forecast` share."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from hydrogui.cli.arguments.read import add_read_arguments
from hydrogui.core.decomposition import DecompositionEngine
from hydrogui.core.i18n import _
from hydrogui.core.runoff import MODELS
from hydrogui.workers.method_options import parse_number

_REPORT_SUFFIXES = (".xlsx", ".docx")
MAX_TABLES = 4  # a larger batch is summarized in one line per result


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=_("the .csv, .xlsx or .docx file to write"))
    parser.set_defaults(report_suffixes=_REPORT_SUFFIXES)
    add_read_arguments(parser)
    add = parser.add_argument_group(_("the models")).add_argument
    add("--models", type=split_names, action="extend", metavar="A,B", help=", ".join(MODELS))
    add("--leads", type=int, metavar="H", help=_("forecast 1 to H months ahead, at most 12"))
    outlook_help = _("a series of archived precipitation outlooks; may be repeated, once per station")
    add("--outlook", action="append", metavar="[STATION=]COLUMN", help=outlook_help)
    add_setup_arguments(add)


def add_setup_arguments(add: Callable[..., object]) -> None:
    predictors_help = _("other series to use as predictors, at every station or at one; auto suggests them")
    add("--predictors", type=_split_predictors, action="extend", metavar="[STATION=]A,B", help=predictors_help)
    training_help = _("train after the last change of regime (default), on the whole record, or from a month")
    add("--training", metavar="automatic|whole|YYYY-MM", help=training_help)
    modes_help = _("VMD's number of modes, or ceemdan for as many as CEEMDAN finds (default: 8; published: ceemdan)")
    add("--modes", type=parse_number, metavar="K|ceemdan", help=modes_help)
    add("--alpha", type=float, metavar="A", help=_("larger makes each mode's band narrower (default: 2000)"))
    add("--suggest", action="store_true", help=_("choose K and α from the training period"))
    add("--engine", choices=get_args(DecompositionEngine), help=_("reference is vmdpy or PyEMD (default: fast)"))


def is_report(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() in _REPORT_SUFFIXES


def _split_predictors(text: str) -> list[str]:
    """Repeat a leading `STATION=` before each of the names that follow it."""
    station, names = "", []
    for item in split_names(text):
        names.append(item if "=" in item else station + item)
        station = item[: item.index("=") + 1] if "=" in item else station
    return names


def split_names(text: str) -> list[str]:
    return [name.strip() for name in re.split("[,，]", text) if name.strip()]
