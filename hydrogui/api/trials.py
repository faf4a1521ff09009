"""Dose trials, and the checking and retraining of dosing models."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from hydrogui.api.arguments import FilePath, create_type_error, require_type, to_float, to_integer, to_path
from hydrogui.api.dosing import Time, to_local_time, to_trials
from hydrogui.api.frames import to_frame
from hydrogui.api.log_frames import to_process_log
from hydrogui.core.dosing import DosingModel, check_predictions, retrain_model
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import DEFAULT_TRIAL_DAYS, DoseTrial, TrialResult, analyze_trial, plan_trial
from hydrogui.core.output_paths import validate_suffix
from hydrogui.presentation import trials as presentation
from hydrogui.presentation.export import write_report
from hydrogui.storage import trial_file


@dataclass(frozen=True, eq=False)
class TrialAnalysis:
    """What a dose trial showed. `summary` states it in words."""

    finding: str  # "works", "overdosed", "no-effect", "no-margin", "noisy-outlet", "not-followed" or "unclear"
    summary: str
    saving: float  # during the trial, as a fraction of the table's coagulant
    compliance: float | None  # the fraction of the trial's steps that met all limits
    is_another_round_useful: bool
    effects: pd.DataFrame = field(repr=False)
    blocks: pd.DataFrame = field(repr=False)
    exceedances: pd.DataFrame = field(repr=False)
    dose_table: pd.DataFrame = field(repr=False)  # empty if the trial supports no revision
    _inputs: tuple[TrialResult, Plant] = field(repr=False)

    def save_report(self, path: FilePath, *, table_only: bool = False) -> None:
        """Write the report, or only the revised dose table, as a .docx or .xlsx file."""
        validate_suffix(path := to_path("path", path), (".docx", ".xlsx"))
        build_report = presentation.build_dose_table_report if table_only else presentation.build_trial_report
        write_report(path, build_report(*self._inputs))


def plan_dose_trial(
    model: DosingModel, *, start: Time, days: int = DEFAULT_TRIAL_DAYS, floor: float | None = None, seed: int = 0
) -> DoseTrial:
    """Plan a randomized step-down trial, as `hydrogui dosing trial` does. `start` is on the plant's wall clock.

    `floor` is the lowest dose in per cent of the table's: 50 by default, and less after an earlier trial.
    """
    if (start_time := to_local_time("start", start)) is None:
        raise create_type_error("start", start, "str | datetime | Timestamp")
    fraction, model = (
        None if floor is None else to_float("floor", floor) / 100,
        require_type("model", model, DosingModel),
    )
    return plan_trial(model, start_time, to_integer("days", days), fraction, to_integer("seed", seed), model.trials)


def analyze_dose_trial(model: DosingModel, log: pd.DataFrame, *, trial: DoseTrial) -> TrialAnalysis:
    """Analyze `trial` from `log`, as `hydrogui dosing trial-report` does. Include earlier months for the dose table."""
    plant = require_type("model", model, DosingModel).plant
    result = analyze_trial(require_type("trial", trial, DoseTrial), to_process_log(log, plant), plant)
    return TrialAnalysis(
        result.finding,
        " ".join(message for message, _tone in presentation.describe_trial_findings(result, plant)),
        result.saving.fraction,
        result.compliance,
        result.is_another_round_useful,
        to_frame(presentation.build_effects_dataset(result)),
        to_frame(presentation.build_blocks_dataset(result)),
        to_frame(presentation.build_exceedances_dataset(result)),
        to_frame(presentation.build_dose_table_dataset(result)),
        (result, plant),
    )


def check_dosing_model(model: DosingModel, log: pd.DataFrame) -> pd.DataFrame:
    """Score the predictions in the last four weeks of `log`, as `hydrogui dosing check-model` does.

    `attrs["finding"]` is "holds", "degraded" or "too-few".
    """
    check = check_predictions(model, to_process_log(log, require_type("model", model, DosingModel).plant))
    frame = to_frame(presentation.build_prediction_check_dataset(check))
    frame.attrs["finding"] = check.finding
    return frame


def retrain_dosing_model(
    model: DosingModel, log: pd.DataFrame, *, trials: DoseTrial | Iterable[DoseTrial] = ()
) -> tuple[DosingModel, pd.DataFrame]:
    """Return a successor of `model` trained on `log`, and the errors of both, as `hydrogui dosing retrain` does.

    The frame's `attrs["finding"]` says whether the new model is "better", "similar" or "worse", or is "too-few".
    """
    process_log = to_process_log(log, require_type("model", model, DosingModel).plant)
    new_model, comparison = retrain_model(model, process_log, trials=to_trials(trials))
    frame = to_frame(presentation.build_comparison_dataset(comparison))
    frame.attrs["finding"] = comparison.finding
    return new_model, frame


def save_trial(trial: DoseTrial, path: FilePath) -> None:
    """Write `trial` atomically, in the format that the commands and the window read."""
    trial_file.save_trial(to_path("path", path), require_type("trial", trial, DoseTrial))


def load_trial(path: FilePath) -> DoseTrial:
    """Read a trial that `save_trial`, `hydrogui dosing trial` or the window wrote."""
    return trial_file.load_trial(to_path("path", path))
