"""`hydrogui template`: write the bulletin's default template."""

import argparse
from functools import partial
from pathlib import Path

from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_suffix
from hydrogui.core.progress import Progress
from hydrogui.presentation.bulletin import save_default_template


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.docx", help=_("the file to write"))
    parser.set_defaults(validate_output_suffix=partial(validate_suffix, suffixes=(".docx",)))


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    save_default_template(options.output)
    return [_("Edit it in Word, and pass it to `hydrogui forecast` with --template.")]
