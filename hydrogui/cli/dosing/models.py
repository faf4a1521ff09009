"""`hydrogui dosing convert | train | study | update | advise`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from hydrogui.cli.arguments.study import add_output_arguments
from hydrogui.cli.dosing.logs import describe_steps, read_log_argument
from hydrogui.cli.dosing.trials import (
    add_trials_option,
    describe_last_step,
    describe_latest_trial,
    format_titled_tables,
)
from hydrogui.cli.terminal import format_table
from hydrogui.core.dosing import TRAINING_METHODS, DosingModel, train_model, update_model
from hydrogui.core.dosing.advice import compute_advice
from hydrogui.core.dosing.plant import Plant, needs_retraining
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.dosing import (
    build_advice_dataset,
    build_log_dataset,
    build_status_counts_table,
    messages,
    readings,
    scores,
)
from hydrogui.presentation.figures import FigureSettings
from hydrogui.storage.model_file import load_model, save_model, validate_model_suffix
from hydrogui.storage.plant_file import read_plant
from hydrogui.storage.trial_file import load_trial
from hydrogui.workers.options import build_settings, build_training_settings, parse_date_option
from hydrogui.workers.study_jobs import write_dosing_study


def add_model_commands(subparsers: argparse._SubParsersAction) -> None:
    def add_subcommand(name: str, summary: str, output_metavar: str) -> Callable[..., object]:
        add = subparsers.add_parser(name, help=summary, description=summary).add_argument
        plant_help = _("the plant description")
        if name in ("update", "advise"):
            add("model", type=Path, metavar="MODEL", help=_("a file written by dosing train"))
            plant_help = _("a plant description whose limits and coagulant settings replace the model's")
        if name != "update":
            logs_help = _("the plant's log files (default: the simulated sample)")
            add("logs", type=Path, nargs="*", metavar="LOG", help=logs_help)
        add("--plant", type=Path, required=name == "update", metavar="PLANT.toml", help=plant_help)
        if name == "study":
            add_output_arguments(subparsers.choices[name])
        else:
            add("-o", "--output", type=Path, required=True, metavar=output_metavar, help=_("the file to write"))
        return add

    add_subcommand("convert", _("average a plant's log to its step"), "OUT.csv")
    add = add_subcommand("train", _("train a dosing model and test it"), "MODEL")
    subparsers.choices["train"].set_defaults(validate_output_suffix=validate_model_suffix)
    add("--method", choices=TRAINING_METHODS, help=_("default: guarded"))
    _add_training_arguments(add)
    add = add_subcommand("study", _("write the dosing paper's figures and tables for a plant's log"), "DIRECTORY")
    _add_training_arguments(add)
    add("--window-steps", type=int, metavar="N", help=_("the paper's n, the length of the inputs (default: 24)"))
    add("--hidden-size", type=int, metavar="N", help=_("default: 16"))
    for name in ("train", "study"):
        add_trials_option(subparsers.choices[name])
    add_subcommand("update", _("change a model's limits and coagulant settings without retraining"), "NEW_MODEL")
    add = add_subcommand("advise", _("advise a dose for every step of a log"), "OUT.csv")
    add("--from", dest="start", metavar="DATE", help=_("earlier steps serve only as history"))
    add("--trial", type=Path, metavar="TRIAL", help=_("a file written by dosing trial"))


def _add_training_arguments(add: Callable[..., object]) -> None:
    add(
        "--test-from",
        metavar="DATE",
        help=_("test from this date, and train on nothing after it (default: test on the end, then refit)"),
    )
    add("--three-sigma", action="store_true", help=_("also clean by the 3σ rule, which erases storms"))
    add("--seed", type=int, help=_("default: 0"))
    add("--epochs", type=int, help=_("the maximum number of epochs per stage"))


def _run_convert(options: argparse.Namespace, progress: Progress) -> list[str]:
    log, plant = read_log_argument(options, progress)
    write_dataset(options.output, build_log_dataset(log, plant.columns, marks_bounds=True))
    table = readings.build_column_statistics_table(log, plant, None)
    return [*describe_steps(log, log.times, log.simulated), format_table(table)]


def _run_train(options: argparse.Namespace, progress: Progress) -> list[str]:
    settings = build_training_settings(vars(options), parse_date_option(options.test_from, "--test-from"))
    trials = list(map(load_trial, options.trials))
    log, plant = read_log_argument(options, ProgressRange(progress, 0, 0.1))
    model = train_model(log, plant, settings, ProgressRange(progress, 0.1, 1), trials)
    save_model(options.output, model)
    tables = (
        readings.build_cleaning_counts_table(model.cleaning_report),
        scores.build_errors_table([model]),
        scores.build_compliance_table([model]),
        scores.build_status_table([model]),
        scores.build_saved_amounts_table(model),
    )
    setup = _("Method: {method}. Limits: {standard}. Test period from {first}.")
    method, test_start = scores.format_method_name(model), model.split_times[1].item()
    return [
        *describe_steps(log, log.times, model.simulated),
        setup.format(method=method, standard=plant.standard.name, first=test_start),
        messages.describe_refit(model),
        *format_titled_tables(*tables),
        "\n" + messages.describe_dose_effect(model.dose_effect, plant),
        messages.describe_savings(model),
        messages.describe_dose_cap(plant, model.evaluation.advice.dose, model.evaluation.advice.status),
        messages.describe_flow_unit_problem(plant),
        messages.describe_trial_recommendation(model),
        *describe_latest_trial(model),
    ]


def _run_study(options: argparse.Namespace, progress: Progress) -> list[str]:
    settings = build_training_settings(vars(options), parse_date_option(options.test_from, "--test-from"))
    figure_settings, trials = build_settings(FigureSettings, vars(options)), list(map(load_trial, options.trials))
    log, plant = read_log_argument(options, ProgressRange(progress, 0, 0.1))
    models = write_dosing_study(
        options.output, log, plant, settings, figure_settings, trials, progress=ProgressRange(progress, 0.1, 1)
    )
    table = scores.build_savings_table(models)
    return [*describe_steps(log, log.times, models[0].simulated), table.title, format_table(table)]


def _run_update(options: argparse.Namespace, progress: Progress) -> list[str]:
    model, plant = load_model(options.model), read_plant(options.plant)
    save_model(options.output, model := update_model(model, plant))
    return [*_describe_update(model, plant), messages.describe_flow_unit_problem(model.plant)]


def _describe_update(model: DosingModel, plant: Plant) -> list[str]:
    caveat = _("The description's columns, step or delays differ from the model's. Train again to use them.")
    return [messages.describe_operating_limits(model.plant), caveat if needs_retraining(model.plant, plant) else ""]


def _run_advise(options: argparse.Namespace, progress: Progress) -> list[str]:
    start, model = parse_date_option(options.start, "--from"), load_model(options.model)
    trial = load_trial(options.trial) if options.trial else None
    log, plant = read_log_argument(options, ProgressRange(progress, 0, 0.3), model.plant)
    model = update_model(model, plant)
    advice = compute_advice(model, log, start, ProgressRange(progress, 0.3, 1), trial)
    write_dataset(options.output, build_advice_dataset(advice))
    unit = messages.format_dose_unit(model.plant)
    return [
        *describe_steps(log, advice.times, advice.simulated),
        *_describe_update(model, plant),
        format_table(build_status_counts_table(advice)),
        _("Mean advised dose: {dose:.3g} {unit}.").format(dose=advice.dose.mean(), unit=unit),
        messages.describe_dose_cap(model.plant, advice.dose, advice.status),
        messages.describe_dose_effect(model.dose_effect, model.plant),
        *describe_last_step(advice),
    ]


MODEL_ACTIONS = {
    "convert": _run_convert,
    "train": _run_train,
    "study": _run_study,
    "update": _run_update,
    "advise": _run_advise,
}
