"""Read and describe the log that a `hydrogui dosing` command is given."""

import argparse
from dataclasses import replace

from hydrogui.core.arrays import TimeArray
from hydrogui.core.dosing import simulate_sample
from hydrogui.core.dosing.plant import Plant, read_plant_log, validate_log
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.dosing import format_log_name, messages
from hydrogui.storage.plant_file import read_plant


def read_log_argument(
    options: argparse.Namespace, progress: Progress, default_plant: Plant | None = None
) -> tuple[ProcessLog, Plant]:
    """Read the log files, or simulate the sample if none is given."""
    plant = read_plant(options.plant) if options.plant else default_plant
    if options.logs:
        if plant is None:
            raise InputError(_("Specify the plant description with --plant PLANT.toml."))
        return read_plant_log(options.logs, plant, progress), plant
    if plant is not None and not plant.simulated:
        raise InputError(_("Specify the plant's log files."))
    log, sample_plant = simulate_sample()
    validate_log(replace(log, source=format_log_name(log)), plant or sample_plant)
    return log, plant or sample_plant


def describe_steps(log: ProcessLog, times: TimeArray, is_simulated: bool) -> list[str]:
    first, last = times[[0, -1]].tolist()
    span = _("{steps} steps from {first} to {last}.").format(steps=len(times), first=first, last=last)
    return [_(messages.SIMULATED_CAVEAT) if is_simulated else "", span, *map(str, log.notes)]
