"""Conversion between plant log DataFrames and the engine's `ProcessLog`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from hydrogui.api.arguments import require_type
from hydrogui.api.errors import emit_warnings
from hydrogui.api.frames import to_floats, to_frame, to_local_seconds
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.logs import LogBuilder, mark_failed_readings
from hydrogui.core.timeseries import SECONDS_PER_DAY, ProcessLog, Samples, create_series
from hydrogui.presentation.dosing import build_log_dataset

_ARGUMENT = "log"
_MAX_PADDING_SECONDS = 365 * SECONDS_PER_DAY  # the reader drops isolated rows that are further from the rest


def build_log_frame(log: ProcessLog, plant: Plant) -> pd.DataFrame:
    """Build the numeric columns of `hydrogui dosing convert`, indexed by time."""
    frame = to_frame(build_log_dataset(replace(log, simulated=False), plant.columns))
    frame = frame.iloc[:, 1:].set_axis(pd.DatetimeIndex(frame.iloc[:, 0]))
    frame.attrs["notes"] = list(map(str, log.notes))
    if log.over_range_times:  # pandas deep-copies attrs in every operation; a string is free
        seconds = {name: times.astype(np.int64).tolist() for name, times in log.over_range_times.items()}
        frame.attrs["over_range"] = json.dumps(seconds)
    return frame


def to_process_log(frame: pd.DataFrame, plant: Plant, *, is_raw: bool = False) -> ProcessLog:
    """Average `frame` to the plant's step, as the file reader does.

    Setpoints are forward-filled only in raw readings: if `is_raw`, or if a timestamp lies between steps. In a log that
    is already averaged, NaN marks a setpoint that is unknown, as after an "off" entry, and must remain NaN.
    """
    seconds = to_local_seconds(_ARGUMENT, require_type(_ARGUMENT, frame, pd.DataFrame).index)
    labels = list(map(str, frame.columns))
    if missing := [name for name in plant.columns if name not in labels]:
        message = _("log lacks these columns of the plant description: {missing}. Its columns are: {columns}.")
        raise InputError(message.format(missing=", ".join(missing), columns=", ".join(labels)))
    if repeated := [name for name in plant.columns if labels.count(name) > 1]:
        raise InputError(_("log has more than one column named {name}.").format(name=repeated[0]))

    layout = plant.to_log_layout()
    is_averaged = not is_raw and not (seconds % plant.step_seconds).any()
    builder = LogBuilder(replace(layout, forward_filled=()) if is_averaged else layout, {}, plant.outlet_columns)
    order = np.argsort(seconds, kind="stable")
    for name in plant.columns:
        values = to_floats(_ARGUMENT, frame.iloc[:, labels.index(name)])
        builder.add_readings(name, seconds[order], values[order], np.empty(0, np.int64))
    for name, over_range_seconds in json.loads(frame.attrs.get("over_range", "{}")).items():
        if name in plant.columns:
            builder.mark_over_range(name, np.intersect1d(np.array(over_range_seconds, np.int64), seconds))
    log = builder.build_log(_ARGUMENT)
    emit_warnings(str(note) for note in log.notes if note.kind in ("coded", "stray"))
    if is_averaged:
        emit_warnings(_describe_sparse_setpoints(log, layout.forward_filled))
    return replace(log, simulated=plant.simulated)


def to_samples(frame: pd.DataFrame, plant: Plant) -> Samples:
    """Return the readings of a `frame` that `to_process_log` has accepted. NaN is no reading."""
    seconds, labels, samples = to_local_seconds(_ARGUMENT, frame.index), list(map(str, frame.columns)), {}
    over_range_seconds = json.loads(frame.attrs.get("over_range", "{}"))
    for name in plant.columns:
        values = to_floats(_ARGUMENT, frame.iloc[:, labels.index(name)])
        is_entry, is_lower_bound = ~np.isnan(values), np.isin(seconds, over_range_seconds.get(name, []))
        series = create_series(seconds[is_entry], values[is_entry], is_lower_bound=is_lower_bound[is_entry])
        samples[name] = mark_failed_readings(series, name in plant.zero_is_missing)
    return samples


def pad_log(log: ProcessLog, frame: pd.DataFrame) -> ProcessLog:
    """Restore the leading and trailing rows of `frame` without any reading, which averaging drops."""
    step, seconds = log.step_seconds, to_local_seconds(_ARGUMENT, frame.index)
    first, last = log.times[[0, -1]].astype(np.int64) // step
    steps = (
        seconds[(seconds >= first * step - _MAX_PADDING_SECONDS) & (seconds <= last * step + _MAX_PADDING_SECONDS)]
        // step
    )
    padding = (first - steps.min(), steps.max() - last)
    columns = {name: np.pad(values, padding, constant_values=np.nan) for name, values in log.columns.items()}
    return replace(log, times=(np.arange(steps.min(), steps.max() + 1) * step).astype("datetime64[s]"), columns=columns)


def _describe_sparse_setpoints(log: ProcessLog, setpoints: tuple[str, ...]) -> list[str]:
    """Name the setpoints that are missing in most steps with readings. The last step's dose may be still undecided."""
    has_reading = np.any([~np.isnan(values[:-1]) for values in log.columns.values()], axis=0)
    message = _(
        "log: Column {column} is NaN in most rows. If it is recorded only when it changes, "
        "forward-fill it with resample_plant_log."
    )
    missing_counts = {name: np.isnan(log[name][:-1][has_reading]).sum() for name in setpoints}
    return [message.format(column=name) for name, count in missing_counts.items() if 2 * count > has_reading.sum()]
