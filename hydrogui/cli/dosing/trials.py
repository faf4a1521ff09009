"""`hydrogui dosing trial | trial-report | check-model | retrain`."""

import argparse
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from hydrogui.cli.dosing.logs import describe_steps, read_log_argument
from hydrogui.cli.terminal import format_table
from hydrogui.core.dosing import DosingModel, check_predictions, retrain_model, update_model
from hydrogui.core.dosing.advice import Advice
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import DEFAULT_TRIAL_DAYS, TrialResult, analyze_trial, plan_trial
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.presentation import trials
from hydrogui.presentation.content import Section, Table
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.dosing import describe_trial_step, messages
from hydrogui.presentation.export import write_report
from hydrogui.storage.model_file import load_model, save_model, validate_model_suffix
from hydrogui.storage.trial_file import load_trial, save_trial, validate_trial_suffix
from hydrogui.workers.options import parse_date_option


def add_trials_option(parser: argparse.ArgumentParser) -> None:
    summary = _("a dose trial that the log contains; repeat the option for several")
    parser.add_argument("--trial", dest="trials", type=Path, action="append", default=[], metavar="TRIAL", help=summary)


def add_trial_commands(subparsers: Any) -> None:
    def add_parser(name: str, summary: str, output_metavar: str, has_log: bool = True) -> argparse.ArgumentParser:
        parser: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=summary)
        add = parser.add_argument
        add("model", type=Path, metavar="MODEL", help=_("a file written by dosing train"))
        if has_log:
            add("logs", type=Path, nargs="+", metavar="LOG", help=_("the plant's log files"))
            add("--plant", type=Path, metavar="PLANT.toml", help=_("the plant description (default: the model's)"))
        is_required = name != "check-model"
        add("-o", "--output", type=Path, required=is_required, metavar=output_metavar, help=_("the file to write"))
        return parser

    parser = add_parser("trial", _("plan a randomized step-down dose trial"), "TRIAL", has_log=False)
    parser.set_defaults(validate_output_suffix=validate_trial_suffix)
    add = parser.add_argument
    add("--start", required=True, metavar="DATE", help=_("the start of the first block"))
    add("--days", type=int, default=DEFAULT_TRIAL_DAYS, metavar="N", help=_("default: 28"))
    add(
        "--floor",
        type=float,
        metavar="PERCENT",
        help=_("the lowest dose, in per cent of the table's (default: 50, then less)"),
    )
    add("--seed", type=int, default=0, help=_("default: 0"))
    parser = add_parser("trial-report", _("analyze a dose trial, and revise the dose table"), "OUT.docx|.xlsx|.csv")
    parser.set_defaults(report_suffixes=(".docx", ".xlsx"))
    parser.add_argument("--trial", type=Path, required=True, metavar="TRIAL", help=_("a file written by dosing trial"))
    parser.add_argument("--table-only", action="store_true", help=_("write only the revised dose table, to print"))
    add_parser("check-model", _("check whether a model's predictions hold in the last four weeks"), "OUT.csv")
    parser = add_parser("retrain", _("retrain a model on a longer log, and compare it with the old one"), "NEW_MODEL")
    parser.set_defaults(validate_output_suffix=validate_model_suffix)
    add_trials_option(parser)


def format_titled_tables(*tables: Table | None) -> list[str]:
    return [f"\n{table.title}\n{format_table(table)}\n{table.note}".rstrip() for table in tables if table]


def describe_latest_trial(model: DosingModel) -> list[str]:
    """Describe the last trial that `model` has learned from, if any."""
    return [line for result in model.trial_results[-1:] for line in _describe_result(result, model.plant)]


def describe_last_step(advice: Advice) -> list[str]:
    if advice.trial is None:
        return []
    if step := advice.trial.get_step(-1):
        return list(describe_trial_step(step))
    template = _("The last step is outside the dose trial, which runs from {period}.")
    return [template.format(period=trials.format_trial_period(advice.trial.trial))]


def _format_section(section: Section) -> list[str]:
    tables = format_titled_tables(*(item for item in section.items if isinstance(item, Table)))
    return [*(item for item in section.items if isinstance(item, str)), *tables]


def _describe_result(result: TrialResult, plant: Plant) -> list[str]:
    heading = _("Dose trial, {period}").format(period=trials.format_trial_period(result.trial))
    findings = (message for message, _tone in trials.describe_trial_findings(result, plant))
    return ["\n" + heading, *findings, *_format_section(trials.build_result_section(result, plant))]


def _run_trial(options: argparse.Namespace, progress: Progress) -> list[str]:
    start, model = cast(datetime, parse_date_option(options.start, "--start")), load_model(options.model)
    floor = None if options.floor is None else options.floor / 100
    trial = plan_trial(model, start, options.days, floor, options.seed, model.trials)
    save_trial(options.output, trial)
    caveat = _(messages.SIMULATED_CAVEAT) if model.simulated else ""
    return [caveat, *_format_section(trials.build_plan_section(trial, model.plant))]


def _run_trial_report(options: argparse.Namespace, progress: Progress) -> list[str]:
    model, trial = load_model(options.model), load_trial(options.trial)
    log, plant = read_log_argument(options, progress, model.plant)
    result = analyze_trial(trial, log, plant)
    if options.output.suffix.lower() in (".docx", ".xlsx"):
        build_report = trials.build_dose_table_report if options.table_only else trials.build_trial_report
        write_report(options.output, build_report(result, plant))
    else:
        build_dataset = trials.build_dose_table_dataset if options.table_only else trials.build_blocks_dataset
        write_dataset(options.output, build_dataset(result))
    return [*describe_steps(log, log.times, log.simulated), *_describe_result(result, plant)]


def _run_check_model(options: argparse.Namespace, progress: Progress) -> list[str]:
    model = load_model(options.model)
    log, plant = read_log_argument(options, progress, model.plant)
    check = check_predictions(update_model(model, plant), log)
    if options.output:
        write_dataset(options.output, trials.build_prediction_check_dataset(check))
    lines = [*describe_steps(log, log.times, log.simulated), trials.describe_prediction_check(check)[0]]
    return [*lines, *format_titled_tables(trials.build_prediction_check_table(check))]


def _run_retrain(options: argparse.Namespace, progress: Progress) -> list[str]:
    old, new_trials = load_model(options.model), list(map(load_trial, options.trials))
    log, plant = read_log_argument(options, ProgressRange(progress, 0, 0.1), old.plant)
    new, comparison = retrain_model(old, log, plant, trials=new_trials, progress=ProgressRange(progress, 0.1, 1))
    save_model(options.output, new)
    return [
        *describe_steps(log, log.times, new.simulated),
        messages.describe_dose_effect(new.dose_effect, plant),
        *(describe_latest_trial(new) if new_trials else []),
        *format_titled_tables(trials.build_comparison_table(comparison)),
        "\n" + trials.describe_comparison(comparison)[0],
        _("{file} is unchanged. Keep it to roll back.").format(file=options.model),
    ]


TRIAL_ACTIONS = {
    "trial": _run_trial,
    "trial-report": _run_trial_report,
    "check-model": _run_check_model,
    "retrain": _run_retrain,
}
