"""The jobs that run a study and write it, for the window, the commands and the Python API."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.timeseries import ProcessLog, StationRecord
from hydrogui.presentation.figures import FigureSettings
from hydrogui.workers.options import Options, build_settings
lazy from hydrogui.core.dosing import DosingModel, TrainingMethod, TrainingSettings, train_model
lazy from hydrogui.core.dosing.plant import Plant
lazy from hydrogui.core.dosing.preprocessing.cleaning import find_test_start
lazy from hydrogui.core.dosing.trials import DoseTrial
lazy from hydrogui.core.runoff import PAPER_MODELS, ComparisonSettings
lazy from hydrogui.core.runoff.study import RunoffStudy, StudySettings, run_study
lazy from hydrogui.presentation.study import (
    build_dosing_content,
    build_runoff_content,
    validate_study_directory,
    write_study,
)


def build_comparison_options(options: Options) -> Options:
    """Add the options of `compare` that a study fixes."""
    return {**options, "models": PAPER_MODELS, "protocol": "published", "leads": 1}


def build_study_settings(options: Options, saved: StudySettings | None = None) -> StudySettings:
    """`saved`, a project's settings, supplies the options that are not given."""
    has_grid = options["sensitivity_modes"] is not None or options["sensitivity_alphas"] is not None
    if has_grid and options["no_sensitivity"]:
        raise InputError(_("--sensitivity-modes and --sensitivity-alphas have no effect with --no-sensitivity."))
    sensitivity = False if options["no_sensitivity"] else has_grid or None
    given = {name: value for name, value in {**options, "sensitivity": sensitivity}.items() if value is not None}
    return build_settings(StudySettings, vars(saved or StudySettings()) | given)


def run_without_result(job: Callable[..., object], arguments: Sequence[object], progress: Progress) -> None:
    """Run a study for the window, whose process need not receive and unpickle the result."""
    job(*arguments, progress=progress)


def write_runoff_study(
    directory: Path,
    record: StationRecord,
    comparison_settings: ComparisonSettings,
    settings: StudySettings,
    figure_settings: FigureSettings,
    progress: Progress = NULL_PROGRESS,
) -> RunoffStudy:
    validate_study_directory(directory)
    study = run_study(record, comparison_settings, settings, ProgressRange(progress, 0, 0.7))
    write_study(directory, build_runoff_content(study), figure_settings, ProgressRange(progress, 0.7, 1))
    return study


def write_dosing_study(
    directory: Path,
    log: ProcessLog,
    plant: Plant,
    settings: TrainingSettings,
    figure_settings: FigureSettings,
    trials: Sequence[DoseTrial] = (),
    trained_models: Iterable[DosingModel] = (),
    progress: Progress = NULL_PROGRESS,
) -> Sequence[DosingModel]:
    """Return the guarded and published models. `trained_models` are reused unless they were refitted."""
    validate_study_directory(directory)
    models = {model.settings.method: model for model in trained_models if not model.is_refitted}
    # An explicit test period turns off the refit on the whole log, so every result is held out.
    settings = replace(settings, test_from=log.times[find_test_start(log, settings.test_from)].item())
    for index, method in enumerate(get_args(TrainingMethod)):
        if method not in models:
            method_progress = ProgressRange(progress, 0.4 * index, 0.4 * (index + 1))
            models[method] = train_model(log, plant, replace(settings, method=method), method_progress, trials)
    content = build_dosing_content(models["guarded"], models["published"])
    write_study(directory, content, figure_settings, ProgressRange(progress, 0.8, 1))
    return models["guarded"], models["published"]
