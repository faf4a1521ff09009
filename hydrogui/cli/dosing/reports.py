"""`hydrogui dosing report | shifts`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from hydrogui.cli.dosing.logs import read_log_argument
from hydrogui.cli.terminal import format_table
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.dosing import SIMULATED_CAVEAT, build_shift_report
from hydrogui.presentation.export import write_report
from hydrogui.presentation.monthly_report import build_compliance_table, build_shift_dataset, summarize_month
from hydrogui.storage.model_file import load_model
from hydrogui.storage.plant_file import read_plant
from hydrogui.storage.trial_file import load_trial
from hydrogui.workers.method_options import parse_month_option
lazy from hydrogui.workers.report_jobs import (
    ReportInputs,
    compute_monthly_report,
    read_shift_history,
    save_monthly_report,
)


def add_report_commands(subparsers: Any) -> None:
    summary = _("write a month's report on water quality and coagulant use")
    parser = subparsers.add_parser("report", help=summary, description=summary)
    parser.set_defaults(run_command=_run_report, report_suffixes=(".docx", ".xlsx"))
    add = parser.add_argument
    add("logs", type=Path, nargs="*", metavar="LOG", help=_("the plant's log files (default: the simulated sample)"))
    add("--plant", type=Path, metavar="PLANT.toml", help=_("the plant description (default: the model's)"))
    add("--month", required=True, metavar="YYYY-MM", help=_("the month to report"))
    add("--model", type=Path, metavar="MODEL", help=_("also review this model's advice, alarms and predictions"))
    add("--trial", type=Path, metavar="TRIAL", help=_("a file written by dosing trial"))
    add("--alarms", type=Path, metavar="FILE", help=_("an alarm history (default: the one beside a sample store)"))
    add("-o", "--output", type=Path, required=True, metavar="OUT.csv|.xlsx|.docx", help=_("the file to write"))

    summary = _("export a shift log")
    parser = subparsers.add_parser("shifts", help=summary, description=summary)
    parser.set_defaults(run_command=_run_shifts, report_suffixes=(".xlsx",))
    parser.add_argument("shift_log", type=Path, metavar="SHIFT_LOG", help=_("the file that Record dose writes"))
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.csv|.xlsx", help=_("the file to write")
    )


def _run_report(options: argparse.Namespace, progress: Progress) -> list[str]:
    month = cast(int, parse_month_option(options.month, "--month"))
    model = load_model(options.model) if options.model else None
    plant = read_plant(options.plant) if options.plant else model.plant if model else None
    if options.logs and plant:
        inputs = ReportInputs(plant, options.logs)
    else:
        log, plant = read_log_argument(options, progress, plant)
        inputs = ReportInputs(plant, log=log)
    trials = [load_trial(options.trial)] if options.trial else []
    report = compute_monthly_report(
        replace(inputs, model=model, trials=trials, alarm_path=options.alarms), month, progress
    )
    save_monthly_report(options.output, report)
    caveat = [_(SIMULATED_CAVEAT)] if report.log.simulated else []
    return [
        *caveat,
        *map(str, report.log.notes),
        *summarize_month(report),
        format_table(build_compliance_table(report)),
    ]


def _run_shifts(options: argparse.Namespace, progress: Progress) -> list[str]:
    entries = read_shift_history(options.shift_log)
    if options.output.suffix.lower() == ".xlsx":
        write_report(options.output, build_shift_report(entries, options.shift_log.name))
    else:
        write_dataset(options.output, build_shift_dataset(entries))
    return [_("Entries: {count:,}.").format(count=len(entries))]
