"""The output arguments that `study` and `dosing study` share."""

import argparse
from pathlib import Path

from hydrogui.core.i18n import _
from hydrogui.presentation.study import validate_study_directory


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    output_help = _("the directory for study.docx, study.xlsx and figures/")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIRECTORY", help=output_help)
    parser.set_defaults(validate_output=validate_study_directory)
    add = parser.add_argument_group(_("the figures")).add_argument
    add("--figure-width", type=float, metavar="MM", help=_("default: 170; a single column is about 85"))
    add("--font-size", type=float, metavar="POINTS", help=_("default: 8"))
    add(
        "--formats",
        type=lambda text: text.replace(",", " ").split(),
        metavar="A,B",
        help=_("of pdf, svg, png and tiff (default: all)"),
    )
