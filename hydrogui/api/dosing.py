"""Plant logs, dosing models and dose advice."""

from collections.abc import Iterable
from datetime import date, datetime

import numpy as np
import pandas as pd

from hydrogui.api.arguments import FilePath, create_type_error, require_type, to_integer, to_list, to_path, to_paths
from hydrogui.api.frames import to_frame
from hydrogui.api.log_frames import build_log_frame, pad_log, to_process_log
from hydrogui.core.dosing import (
    DosingModel,
    TrainingMethod,
    TrainingSettings,
    simulate_sample,
    train_model,
    update_model,
)
from hydrogui.core.dosing.advice import compute_advice
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.plant import read_plant_log as read_process_log
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.presentation.dosing import build_advice_dataset
from hydrogui.storage import model_file, plant_file
from hydrogui.workers.options import build_training_settings, parse_date_option

type Time = str | date | np.datetime64 | pd.Period


def read_plant(path: FilePath) -> Plant:
    """Read a plant description (PLANT.toml)."""
    return plant_file.read_plant(to_path("path", path))


def read_plant_log(paths: FilePath | Iterable[FilePath], plant: Plant) -> pd.DataFrame:
    """Read log files and average them to the plant's step, as `hydrogui dosing convert` does.

    Returns the plant's columns on a regular `DatetimeIndex` of local step starts, with NaN where there is no reading.
    `attrs["notes"]` lists what the reader changed or omitted. `attrs["over_range"]` marks the means that are lower
    bounds (from readings such as `>100`) for training and advice.
    """
    return build_log_frame(read_process_log(to_paths("paths", paths), require_type("plant", plant, Plant)), plant)


def resample_plant_log(log: pd.DataFrame, plant: Plant) -> pd.DataFrame:
    """Average raw readings to the plant's step and forward-fill setpoints, as `read_plant_log` does for a file."""
    return build_log_frame(to_process_log(log, require_type("plant", plant, Plant), is_raw=True), plant)


def simulate_plant_log() -> tuple[pd.DataFrame, Plant]:
    """Return the simulated sample log that the `dosing` commands use by default, and its plant."""
    log, plant = simulate_sample()
    return build_log_frame(log, plant), plant


def train_dosing_model(
    log: pd.DataFrame,
    plant: Plant,
    *,
    trials: DoseTrial | Iterable[DoseTrial] = (),
    test_from: Time | None = None,
    method: TrainingMethod = TrainingSettings.method,
    three_sigma: bool = False,
    epochs: int = TrainingSettings.epochs,
    seed: int = TrainingSettings.seed,
) -> DosingModel:
    """Train a model on `log` and evaluate it, as `hydrogui dosing train` does, whose options the keyword arguments are.

    By default the model is evaluated on the last 13.5 % of the log, and then refitted on all of it. With `test_from`,
    nothing from that time onward is trained on. `trials` are the dose trials that the log contains.
    """
    process_log = to_process_log(log, require_type("plant", plant, Plant))
    options = {
        "method": require_type("method", method, str),
        "three_sigma": three_sigma,
        "epochs": to_integer("epochs", epochs),
        "seed": to_integer("seed", seed),
    }
    settings = build_training_settings(options, to_local_time("test_from", test_from, log))
    return train_model(process_log, plant, settings, trials=to_trials(trials))


def update_dosing_model(model: DosingModel, plant: Plant) -> DosingModel:
    """Return `model` with the limits, coagulant settings and flow unit of `plant`, as `hydrogui dosing update` does.

    Nothing is retrained: the model keeps its columns, step, delays and evaluation.
    """
    return update_model(require_type("model", model, DosingModel), require_type("plant", plant, Plant))


def advise_doses(
    model: DosingModel, log: pd.DataFrame, *, start: Time | None = None, trial: DoseTrial | None = None
) -> pd.DataFrame:
    """Advise a dose for every step of `log` from `start`, as `hydrogui dosing advise` does.

    Returns the columns `time, dose, status, reason`, then `NAME, NAME_low, NAME_high` for each outlet measure,
    `alarms`, and `data` if the plant is simulated. A `trial` sets the doses within its dates, and adds the columns
    `trial_block`, `trial_state` and `table_dose`.

    This is a pure function. A step's advice depends on its own raw water and on earlier steps, never on its own dose,
    which may be NaN. The last 400 rows of an hourly log give the last row the same advice and alarms as the whole log.
    """
    process_log = pad_log(to_process_log(log, require_type("model", model, DosingModel).plant), log)
    start_time, last_step = to_local_time("start", start, log), process_log.times[-1].item()
    if start_time and 0 < (start_time - last_step).total_seconds() < process_log.step_seconds:
        start_time = last_step  # `log.index[-1]` of raw readings lies inside the last step
    trial = None if trial is None else require_type("trial", trial, DoseTrial)
    return to_frame(build_advice_dataset(compute_advice(model, process_log, start_time, trial=trial)))


def save_model(model: DosingModel, path: FilePath) -> None:
    """Write `model` atomically, in the format that the commands and the window read."""
    model_file.save_model(to_path("path", path), require_type("model", model, DosingModel))


def load_model(path: FilePath) -> DosingModel:
    """Read a model that `save_model`, `hydrogui dosing train` or the window wrote."""
    return model_file.load_model(to_path("path", path))


def to_trials(trials: object) -> list[DoseTrial]:
    return [require_type("trials", trial, DoseTrial) for trial in to_list(trials)]


def to_local_time(name: str, value: Time | None, log: pd.DataFrame | None = None) -> datetime | None:
    """Convert the argument `name` to a naive time on the log's wall clock."""
    if value is None:
        return None
    time: object = parse_date_option(value, name) if isinstance(value, str) else value
    if isinstance(time, pd.Period):
        time = time.start_time
    if not isinstance(time, date | np.datetime64) or pd.isna(time):
        raise create_type_error(name, value, "str | datetime | Timestamp")
    timestamp, time_zone = pd.Timestamp(time), None if log is None else getattr(log.index, "tz", None)
    if timestamp.tz and time_zone:
        timestamp = timestamp.tz_convert(time_zone)
    return timestamp.tz_localize(None).floor("s").to_pydatetime()
