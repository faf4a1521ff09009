"""Estimate a provisional dose range from a plant's log."""

import math
from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.plant.description import Plant
from hydrogui.core.timeseries import ProcessLog

_HEADROOM_RATIO = 1.5  # over the highest logged dose, for a storm larger than any in the log
_MIN_PLAUSIBLE_RATIO = 0.75  # to the 1 % quantile; a lower step mean comes from a starting or stopping pump
_MAX_PLAUSIBLE_RATIO = 3  # to the 99 % quantile; a higher dose is a typing error, unless it is in a storm
_MAX_STORM_RATIO = 10
_STORM_QUANTILE = 0.95  # of the raw turbidity


def estimate_dose_range(plant: Plant, log: ProcessLog) -> Plant:
    """Return `plant` with a range that contains its dose table and every plausible logged dose, with headroom."""
    doses = log[plant.dose.column]
    if not (doses > 0).any():
        return plant
    low, high = np.quantile(doses[doses > 0], [0.01, 0.99], method="nearest")
    max_ratios = np.full(len(log), _MAX_PLAUSIBLE_RATIO)
    if plant.raw_turbidity_column and np.isfinite(turbidity := log[plant.raw_turbidity_column]).any():
        max_ratios[turbidity > np.nanquantile(turbidity, _STORM_QUANTILE)] = _MAX_STORM_RATIO
    plausible = doses[(doses >= _MIN_PLAUSIBLE_RATIO * low) & (doses <= max_ratios * high)]
    bounds = [math.floor(10 * plausible.min()) / 10, float(math.ceil(_HEADROOM_RATIO * plausible.max()))]
    bounds += [dose for _turbidity, dose in plant.dose.table]
    return replace(plant, dose=replace(plant.dose, min=min(bounds), max=max(bounds)))
