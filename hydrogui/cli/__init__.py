"""The commands. Each is a module with `add_arguments(parser)` and `run_command(options, progress) -> lines`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from hydrogui.cli.paths import expand_input_paths, validate_output_path
from hydrogui.cli.terminal import open_terminal_progress, print_line
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import LANGUAGES, N_, _, detect_system_language, set_language
from hydrogui.core.version import __version__
lazy from hydrogui.cli.arguments.read import list_import_notes

COMMANDS = {
    "convert": N_("write a station file as a clean monthly table"),
    "decompose": N_("split records into modes"),
    "compare": N_("backtest the models and score them"),
    "forecast": N_("forecast the months after the end of the record"),
    "template": N_("write the bulletin's Word template, for editing"),
    "issue": N_("reload a project's files, forecast every station and store the issue"),
    "amend": N_("adjust or withdraw a stored issue"),
    "verify": N_("compare a project's issued forecasts with the observations"),
    "study": N_("write the runoff paper's figures and tables for your stations"),
    "dosing": N_("convert a plant log, train a dosing model, or get its advice"),
}


def is_command(arguments: Sequence[str]) -> bool:
    return bool(arguments) and arguments[0] in (*COMMANDS, "-h", "--help", "--version")


def _build_parser(selected_command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hydrogui",
        description=_("Monthly runoff forecasts and coagulant dosing advice."),
        epilog=_(
            "`hydrogui [FILE...]` opens the window, `hydrogui --operator MODEL` opens it for an operator, "
            "and `hydrogui self-test` runs every feature briefly. "
            "HYDROGUI_LANGUAGE sets the language of the commands: {codes}."
        ).format(codes=", ".join(LANGUAGES)),
    )
    parser.add_argument("--version", action="version", version=f"hydrogui {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=_(summary), description=_(summary))
        if name == selected_command:
            module = importlib.import_module(f"hydrogui.cli.{name}")  # the others would slow start-up
            command.set_defaults(run_command=module.run_command, report_suffixes=())
            module.add_arguments(command)
    return parser


def main(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status: 0 on success, 2 for invalid input and 130 if interrupted."""
    set_language(detect_system_language())
    try:
        options = _build_parser(arguments[0]).parse_args(arguments)
    except SystemExit:
        print_line("", sys.stdout, end="")  # flush --help and --version
        raise
    try:
        expand_input_paths(options)
        if options.output:
            validate_output_path(options)
        with open_terminal_progress() as progress:
            lines = options.run_command(options, progress)
        if "station_data" in options:
            lines += list_import_notes(options)
    except InputError as error:
        print_line(f"hydrogui: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if options.output:
        lines.append(_("Wrote {file}").format(file=options.output))
    print_line("\n".join(lines).rstrip(), sys.stdout)
    return 0
