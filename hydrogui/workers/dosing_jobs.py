"""The worker jobs of the Dosing and What-if tabs that combine `core`, `storage` and `presentation`."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.dosing import (
    DosingModel,
    ModelComparison,
    ShiftEntry,
    TrainingMethod,
    TrainingSettings,
    retrain_model,
    train_model,
)
from hydrogui.core.dosing.plant import Plant, PlantDraft, create_draft, infer_draft
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.logs import LogSurvey, survey_log
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.content import Report
from hydrogui.presentation.dosing import build_shift_report
from hydrogui.storage.dosing_state import DosingState, LogFiles
from hydrogui.storage.model_file import save_model
from hydrogui.storage.plant_file import read_plant, write_plant
from hydrogui.storage.shift_log import read_shift_entries

_MAX_DISPLAYED_ENTRIES = 500
_PROVISIONAL_MARKER_SUFFIX = ".provisional"  # of an empty file that marks a cached dose range as an estimate


@dataclass(frozen=True)
class OpenLogsResult:
    files: LogFiles
    draft: PlantDraft
    plant_path: Path | None  # the description that `draft` was read from; None if it was inferred
    is_from_cache: bool = False  # `plant_path` was cached for an earlier log with the same columns
    ignored_plant_error: str = ""  # why an adjacent or cached description could not be read


def open_logs(
    paths: Sequence[Path], plant_path: Path | None = None, progress: Progress = NULL_PROGRESS
) -> OpenLogsResult:
    """Survey the logs. The draft comes from `plant_path`, the first log's .toml file, the cache or inference."""
    plant = read_plant(plant_path) if plant_path else None
    encoding, long_columns = (plant.encoding, (plant.tag, plant.value)) if plant else ("", None)
    survey = survey_log(paths, encoding, progress, long_columns)
    files = LogFiles(tuple(str(path.resolve()) for path in paths), survey)
    if plant:
        return OpenLogsResult(files, create_draft(plant), plant_path)
    cache_path, plant_error = _get_plant_cache_path(survey), ""
    for candidate in filter(Path.is_file, (paths[0].with_suffix(".toml"), cache_path)):
        try:
            plant = read_plant(candidate)
        except InputError as error:
            plant_error = plant_error or str(error)
            continue
        if all(column in survey.medians for column in plant.columns):
            is_from_cache = candidate == cache_path
            is_provisional = is_from_cache and cache_path.with_suffix(_PROVISIONAL_MARKER_SUFFIX).exists()
            draft = replace(create_draft(plant), is_dose_range_provisional=is_provisional)
            return OpenLogsResult(files, draft, candidate, is_from_cache, plant_error)
    return OpenLogsResult(files, infer_draft(survey), None, ignored_plant_error=plant_error)


def resurvey_logs(files: LogFiles, draft: PlantDraft, progress: Progress = NULL_PROGRESS) -> OpenLogsResult:
    """Survey again with the draft's encoding, tag and value. If the columns change, infer their mapping again."""
    paths = list(map(Path, files.paths))
    is_same_encoding = draft.encoding in ("", files.survey.encoding)
    survey = survey_log(paths, draft.encoding, progress, (draft.tag, draft.value) if is_same_encoding else None)
    if survey.medians.keys() != files.survey.medians.keys():
        inferred = infer_draft(survey)
        fields = ("time", "clock", "tag", "value", "roles", "zero_is_missing", "forward_filled", "flow_unit")
        draft = replace(draft, **{name: getattr(inferred, name) for name in fields})
    return OpenLogsResult(replace(files, survey=survey), draft, None)


def _get_plant_cache_path(survey: LogSurvey) -> Path:
    digest = hashlib.sha256(repr((survey.headers, sorted(survey.medians))).encode()).hexdigest()[:16]
    return ensure_user_directory("plants") / f"{digest}.toml"


def cache_plant(survey: LogSurvey, plant: Plant, is_dose_range_provisional: bool = False) -> None:
    """Save `plant` for the next log with the same columns. The cache is optional, so errors are ignored."""
    with suppress(InputError, OSError):
        write_plant(path := _get_plant_cache_path(survey), plant)
        if is_dose_range_provisional:
            path.with_suffix(_PROVISIONAL_MARKER_SUFFIX).touch()
        else:
            path.with_suffix(_PROVISIONAL_MARKER_SUFFIX).unlink(missing_ok=True)


def train_methods(
    log: ProcessLog,
    plant: Plant,
    settings: TrainingSettings,
    methods: Sequence[TrainingMethod],
    trials: Sequence[DoseTrial] = (),
    progress: Progress = NULL_PROGRESS,
) -> list[DosingModel]:
    """Train one model per method, publishing each method's name before its `EpochLoss` values."""
    models = []
    for index, method in enumerate(methods):
        progress.publish(method)
        method_progress = ProgressRange(progress, index / len(methods), (index + 1) / len(methods))
        models.append(train_model(log, plant, replace(settings, method=method), method_progress, trials))
    return models


def retrain_active_model(state: DosingState, progress: Progress = NULL_PROGRESS) -> tuple[DosingModel, ModelComparison]:
    """Retrain on the log of `state`, which must have a log and a model. Publishes like `train_methods`."""
    model, log = cast(DosingModel, state.active_model), cast(ProcessLog, state.log)
    progress.publish(method := model.settings.method)
    settings = replace(state.build_training_settings(), method=method)
    return retrain_model(model, log, state.plant, settings, state.list_logged_trials(), progress)


def export_model(path: Path, model: DosingModel) -> Path:
    """Save `model` and return `path`, for the list of recent models."""
    save_model(path, model)
    return path


def load_recent_shift_entries(path: Path) -> tuple[ShiftEntry, ...]:
    return read_shift_entries(path, _MAX_DISPLAYED_ENTRIES)


def load_shift_report(path: Path) -> Report:
    """Read the shift log at `path` and build its report, oldest entry first."""
    return build_shift_report(read_shift_entries(path)[::-1], path.name)
