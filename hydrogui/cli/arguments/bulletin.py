"""The arguments of the commands that write a bulletin."""

import argparse
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.workers.bulletin_options import BULLETIN_OPTIONS


def add_bulletin_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(_("the Word bulletin")).add_argument
    add("--template", type=Path, metavar="FILE.docx", help=_("an edited copy of `hydrogui template -o FILE.docx`"))
    add("--annex", action="store_true", help=_("append each station's tables, charts and backtest"))
    add("--title", metavar="TEXT", help=_("the masthead"))
    add("--issuer", metavar="TEXT", help=_("the issuing office"))
    add("--number", metavar="TEXT", help=_("default: the number in the issued record"))
    add("--bulletin-date", metavar="YYYY-MM-DD", help=_("default: today"))
    add("--prepared-by", metavar="NAME", help=_("who prepared it"))
    add("--reviewed-by", metavar="NAME", help=_("who reviewed it"))
    add("--approved-by", metavar="NAME", help=_("who approved it"))
    add("--remarks", metavar="TEXT", help=_("a closing paragraph"))


def is_bulletin(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".docx"


def validate_bulletin_arguments(options: argparse.Namespace) -> None:
    for name in () if is_bulletin(options.output) else BULLETIN_OPTIONS:
        if getattr(options, name):
            message = _("{option} applies to the Word bulletin. Add -o FILE.docx.")
            raise InputError(message.format(option="--" + name.replace("_", "-")))
