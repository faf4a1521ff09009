"""`hydrogui dosing`: one module per group of subcommands."""

import argparse

from hydrogui.cli.dosing.models import MODEL_ACTIONS, add_model_commands
from hydrogui.cli.dosing.monitor import add_monitor_command
from hydrogui.cli.dosing.reports import add_report_commands
from hydrogui.cli.dosing.sources import add_source_commands
from hydrogui.cli.dosing.trials import TRIAL_ACTIONS, add_trial_commands
from hydrogui.core.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="action", required=True)
    add_model_commands(subparsers)
    add_trial_commands(subparsers)
    add_source_commands(subparsers)
    add_monitor_command(subparsers)
    add_report_commands(subparsers)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    """Run a model or trial subcommand. The other subcommands set their own `run_command`."""
    return list(filter(None, (MODEL_ACTIONS | TRIAL_ACTIONS)[options.action](options, progress)))
