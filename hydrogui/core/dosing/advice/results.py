"""Advice and predicted outlet water, in the plant's units."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray, TimeArray
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.trials import TrialAdvice

CHECK_RESULTS = ("pass", "unverified", "fail")  # from best to worst
CHECK_PASS, CHECK_UNVERIFIED, CHECK_FAIL = range(len(CHECK_RESULTS))


@dataclass(frozen=True, eq=False)
class PredictionInterval:
    center: FloatArray
    low: FloatArray
    high: FloatArray


@dataclass(frozen=True, eq=False)
class DoseCurve:
    """The outlet as a function of the dose, for one raw water."""

    doses: FloatArray
    outlets: dict[str, PredictionInterval]
    checks: dict[str, IntArray]  # indices into `CHECK_RESULTS`, for the outlets that have limits
    supported_range: tuple[float, float]  # the doses that the log contains for similar raw water

    def interpolate(self, dose: float) -> dict[str, tuple[float, float, float]]:
        """Return each outlet's (center, low, high) at `dose`."""

        def interpolate_values(values: FloatArray) -> float:
            return float(np.interp(dose, self.doses, values))

        return {
            column: (interpolate_values(outlet.center), interpolate_values(outlet.low), interpolate_values(outlet.high))
            for column, outlet in self.outlets.items()
        }

    def check_dose(self, dose: float, column: str | None = None) -> str:
        """Return the worst of `CHECK_RESULTS` at the grid doses around `dose`, for `column` or for all outlets."""
        neighbors = [np.searchsorted(self.doses, dose, "right") - 1, np.searchsorted(self.doses, dose)]
        checks = [values for name, values in self.checks.items() if column in (None, name)]
        results = [int(values.take(neighbors, mode="clip").max()) for values in checks]
        is_supported = bool(results) and self.supported_range[0] <= dose <= self.supported_range[1]
        return CHECK_RESULTS[max([*results, CHECK_PASS if is_supported else CHECK_UNVERIFIED])]


@dataclass(frozen=True, eq=False)
class Advice:
    """Parallel sequences with one entry per step."""

    times: TimeArray
    dose: FloatArray
    status: tuple[str, ...]  # "ok", "fallback", "trial", "no-dose-passes" or "alarm"
    reason: tuple[str, ...]
    fallback_source: tuple[str, ...]  # "table", "usual", "last", "raised", "lowered", "measured", "held" or "step"
    faulty_sensor: tuple[str, ...]  # the column that caused an alarm or a fallback
    outlets: dict[str, PredictionInterval]  # at the advised dose
    is_verified: dict[str, BoolArray]  # whether each outlet with limits passes with the safety margin
    simulated: bool
    trial: TrialAdvice | None = None
    alarms: tuple[str, ...] = ()  # the active codes, separated by spaces; empty in a format 1 evaluation


def unscale_predictions(advisor: Advisor, *center_low_high: FloatArray) -> dict[str, PredictionInterval]:
    """Convert scaled arrays (..., outlets) to each outlet's unit, clipped to its physical range."""
    intervals = {}
    for index, outlet in enumerate(advisor.plant.outlets):
        scaler = advisor.scalers[outlet.column]
        bounds = (-np.inf, np.inf) if outlet.measure == "other" else scaler.sensor.valid_range
        arrays = (np.clip(scaler.unscale(values[..., index]), *bounds) for values in center_low_high)
        intervals[outlet.column] = PredictionInterval(*arrays)
    return intervals
