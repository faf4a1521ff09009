"""The publication exports of the two papers' studies."""

from collections.abc import Iterable, Sequence
from typing import Literal

import pandas as pd

from hydrogui.api.arguments import FilePath, Names, require_type, to_integer, to_names, to_path
from hydrogui.api.dosing import Time, to_local_time, to_trials
from hydrogui.api.errors import emit_warnings, rewrite_option_errors
from hydrogui.api.frames import to_frame
from hydrogui.api.log_frames import to_process_log
from hydrogui.api.runoff import normalize_model_options
from hydrogui.api.station_frames import StationTable, to_station_record
from hydrogui.api.units import restore_units
from hydrogui.core.decomposition import CeemdanVariant, DecompositionEngine
from hydrogui.core.dosing import DosingModel, TrainingSettings
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.runoff import ComparisonSettings, ModelSetup
from hydrogui.core.runoff.study import BiasSign, StudySettings
from hydrogui.core.tables import Aggregation
from hydrogui.presentation.figures import FigureSettings
from hydrogui.presentation.runoff import build_comparison_dataset
from hydrogui.workers import study_jobs
from hydrogui.workers.options import build_model_settings, build_settings, build_training_settings


@rewrite_option_errors()
def write_runoff_study(
    stations: StationTable,
    directory: FilePath,
    *,
    station: Names | None = None,
    predictors: Names = (),
    training: str | int | pd.Period = ModelSetup.training_period,
    test_months: int | None = None,
    test_from: str | pd.Period | None = None,
    test_to: str | pd.Period | None = None,
    modes: int | Literal["ceemdan"] | None = None,
    alpha: float | None = None,
    suggest: bool = False,
    lags: int | Literal["pacf"] | None = None,
    sigmas: Sequence[float] | None = None,
    gammas: Sequence[float] | None = None,
    variant: CeemdanVariant | None = None,
    trials: int | None = None,
    noise: float | None = None,
    max_sifts: int | None = None,
    seed: int | None = None,
    engine: DecompositionEngine | None = None,
    aggregate: Aggregation | None = None,
    positive_bias: BiasSign = StudySettings.positive_bias,
    sensitivity_modes: Sequence[int] | None = None,
    sensitivity_alphas: Sequence[float] | None = None,
    no_sensitivity: bool = False,
    figure_width: float = FigureSettings.figure_width,
    font_size: float = FigureSettings.font_size,
    formats: Names = FigureSettings.formats,
) -> pd.DataFrame:
    """Write study.docx, study.xlsx and figures/ into `directory`, as `hydrogui study` does.

    The keyword arguments are the command's options.

    Returns the study's backtests, as `compare_models` with `protocol="published"` does. A station that fails emits a
    `DataWarning`.
    """
    options = dict(locals()) | {"formats": to_names(formats), "models": None}
    record = restore_units(to_station_record(stations, aggregate), stations)
    comparison_options = study_jobs.build_comparison_options(normalize_model_options(options, record))
    study = study_jobs.write_runoff_study(
        to_path("directory", directory),
        record,
        build_model_settings(ComparisonSettings, record, comparison_options),
        study_jobs.build_study_settings(options),
        build_settings(FigureSettings, options),
    )
    emit_warnings(failure.message for failure in study.comparison.failures)
    return to_frame(build_comparison_dataset(study.comparison.backtests))


def write_dosing_study(
    log: pd.DataFrame,
    plant: Plant,
    directory: FilePath,
    *,
    test_from: Time | None = None,
    trials: DoseTrial | Iterable[DoseTrial] = (),
    three_sigma: bool = False,
    window_steps: int = TrainingSettings.window_steps,
    hidden_size: int = TrainingSettings.hidden_size,
    epochs: int = TrainingSettings.epochs,
    seed: int = TrainingSettings.seed,
    figure_width: float = FigureSettings.figure_width,
    font_size: float = FigureSettings.font_size,
    formats: Names = FigureSettings.formats,
) -> dict[str, DosingModel]:
    """Write study.docx, study.xlsx and figures/ into `directory`, as `hydrogui dosing study` does.

    The keyword arguments are the command's options. Returns the models that were tested, `guarded` and `published`.
    """
    options = dict(locals()) | {"formats": to_names(formats)}
    options |= {name: to_integer(name, options[name]) for name in ("window_steps", "hidden_size", "epochs", "seed")}
    models = study_jobs.write_dosing_study(
        to_path("directory", directory),
        to_process_log(log, require_type("plant", plant, Plant)),
        plant,
        build_training_settings(options, to_local_time("test_from", test_from, log)),
        build_settings(FigureSettings, options),
        to_trials(trials),
    )
    return {model.settings.method: model for model in models}
