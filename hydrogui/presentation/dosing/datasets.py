"""The columns of `hydrogui dosing convert` and `hydrogui dosing advise`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hydrogui.core.dosing.advice import Advice
from hydrogui.core.files import format_csv_cell
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.datasets import Dataset
from hydrogui.presentation.dosing.messages import describe_reason


def build_log_dataset(log: ProcessLog, columns: Sequence[str], marks_bounds: bool = False) -> Dataset:
    """With `marks_bounds`, a mean that is only a lower bound becomes text such as `>100`, which reads back as one."""
    dataset: Dataset = [("time", log.times)]
    for name in columns:
        values: NDArray[Any] = log[name]
        if marks_bounds and (is_bound := log.flag_over_range(name)).any():
            values = log[name].astype(object)
            values[is_bound] = [f">{format_csv_cell(value)}" for value in values[is_bound]]
        dataset.append((name, values))
    return flag_simulated(dataset, log.simulated)


def build_advice_dataset(advice: Advice) -> Dataset:
    """Build one row per step: the dose, its status and reason, each outlet's prediction interval, and the alarms."""
    reasons = list(map(describe_reason, advice.reason, advice.fallback_source, advice.faulty_sensor, strict=True))
    dataset: Dataset = [
        ("time", advice.times),
        ("dose", advice.dose),
        ("status", np.array(advice.status, object)),
        ("reason", np.array(reasons, object)),
    ]
    for name, interval in advice.outlets.items():
        for suffix, values in (("", interval.center), ("_low", interval.low), ("_high", interval.high)):
            dataset.append((name + suffix, values.round(4)))
    dataset.append(("alarms", np.array(advice.alarms or [""] * len(reasons), object)))
    if trial := advice.trial:
        dataset.append(("trial_block", np.where(trial.block_indices < 0, np.nan, trial.block_indices + 1)))
        dataset += [("trial_state", np.array(trial.states, object)), ("table_dose", trial.baseline_dose)]
    return flag_simulated(dataset, advice.simulated)


def flag_simulated(dataset: Dataset, is_simulated: bool) -> Dataset:
    return [*dataset, ("data", np.full(len(dataset[0][1]), "simulated", object))] if is_simulated else dataset
