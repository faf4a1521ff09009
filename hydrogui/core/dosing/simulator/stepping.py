"""A simulated plant that advances under the doses that it is given, in constant memory."""

from collections import deque
from datetime import datetime
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.simulator.sensors import OUTLET_COLUMNS, compute_raw_readings, sample_sensor_errors
from hydrogui.core.dosing.simulator.settings import Faults, SimulationSettings
from hydrogui.core.dosing.simulator.water import RawWater, compute_outlet, generate_raw_water
from hydrogui.core.timeseries import ProcessLog

START_TIME = np.datetime64("2023-07-24T00:00:00")
_DECIMALS = {"flow": 0, "pac": 2, "total_p": 4, "ammonia": 4}  # other columns have 3
_STORM_INTENSITY, _STORM_RISE_HOURS, _STORM_RECESSION_HOURS = 4.0, 2.0, 10.0
_FROZEN_NOISE = 0.01


class SimulatedPlant:
    """Assign `faults` or `step_seconds` at any time. The raw water repeats after `settings.hours`.

    After `advance`, `water` is the true raw water of those steps, and `true_outlet` the water at the outlet sensors.
    """

    water: RawWater
    true_outlet: dict[str, FloatArray]

    def __init__(
        self,
        settings: SimulationSettings | None = None,
        step_seconds: int = 3600,
        start_hour: int = 0,
        start_time: datetime | None = None,
    ) -> None:
        """Start at `start_hour` of the simulated raw water, and date that hour `start_time`."""
        self.settings, self.step_seconds, self.faults = settings or SimulationSettings(), step_seconds, Faults()
        self.time = np.datetime64(start_time, "s") if start_time else START_TIME + np.timedelta64(start_hour, "h")
        self.plant = self.settings.describe_plant()
        self._hourly_water, self._errors = generate_raw_water(self.settings), sample_sensor_errors(self.settings)
        self._rng = np.random.default_rng([self.settings.seed, 3])
        self._elapsed_seconds, self._storm_intensity = 3600 * start_hour, 0.0
        self._tanks: dict[tuple[str, int], float] = {}
        self._pipes: dict[str, deque[tuple[int, float]]] = {column: deque() for column in OUTLET_COLUMNS}
        self._last_readings: dict[str, float] = {}

    def step(self, dose: float) -> dict[str, float]:
        """Apply `dose` in mg/L for one step, and return that step's readings by column."""
        return {column: float(values[0]) for column, values in self.advance([dose]).columns.items()}

    def advance(self, doses: ArrayLike) -> ProcessLog:
        """Apply each of `doses` for one step, and return the log of those steps."""
        doses, faults, errors = np.asarray(doses, float), self.faults, self._errors
        offsets = np.arange(len(doses)) * self.step_seconds
        seconds = self._elapsed_seconds + offsets
        hours, fraction = seconds // 3600 % self.settings.hours, seconds % 3600 / 3600

        def interpolate_hourly(values: FloatArray) -> FloatArray:
            return values[hours] + fraction * (values.take(hours + 1, mode="wrap") - values[hours])

        water = RawWater(*map(interpolate_hourly, vars(self._hourly_water).values()))
        self.water = water.add_storm(self._advance_storm(len(doses)))
        effective_doses = doses * faults.delivery_strength * (not faults.is_pump_stopped)
        outlet = compute_outlet(self.settings, self.water, effective_doses)
        self.true_outlet = {column: self._mix_and_delay(column, values, seconds) for column, values in outlet.items()}
        variation = {column: interpolate_hourly(values) for column, values in errors.variation.items()}
        columns = compute_raw_readings(self.water, variation) | self.true_outlet
        for column, values in columns.items():
            readings = values * np.exp(interpolate_hourly(errors.log_noise[column]))
            columns[column] = self._apply_sensor_faults(column, readings, errors.is_flat[column][hours].tolist())
        columns["pac"] = doses * (faults.logs_setpoint or not faults.is_pump_stopped)
        rounded = {
            column: np.round(columns[column] * errors.gain[column][hours], _DECIMALS.get(column, 3))
            for column in self.plant.columns
        }
        log = ProcessLog(self.time + offsets.astype("timedelta64[s]"), rounded, self.step_seconds, simulated=True)
        self._elapsed_seconds += len(doses) * self.step_seconds
        self.time += np.timedelta64(len(doses) * self.step_seconds, "s")
        return log

    def _advance_storm(self, step_count: int) -> FloatArray:
        target, hours = (_STORM_INTENSITY, _STORM_RISE_HOURS) if self.faults.has_storm else (0, _STORM_RECESSION_HOURS)
        decay = np.exp(-np.arange(1, step_count + 1) * self.step_seconds / 3600 / hours)
        intensity = target + (self._storm_intensity - target) * decay
        self._storm_intensity = float(intensity[-1])
        return intensity

    def _mix_and_delay(self, column: str, values: FloatArray, seconds: np.ndarray) -> FloatArray:
        """Pass `values` through the mixed tanks, and then through a plug flow of `delay_hours`."""
        retained, mixed = self.settings.mixing_fraction ** (self.step_seconds / 3600), values.tolist()
        for tank in range(self.settings.tank_count):
            initial = self._tanks.get((column, tank), mixed[0])
            mixed = list(accumulate(mixed, lambda old, new: new + retained * (old - new), initial=initial))[1:]
            self._tanks[column, tank] = mixed[-1]
        pipe, delayed = self._pipes[column], []
        for time, value in zip(seconds.tolist(), mixed, strict=True):
            pipe.append((time + 3600 * self.settings.delay_hours, value))
            while len(pipe) > 1 and pipe[1][0] <= time:
                pipe.popleft()
            delayed.append(pipe[0][1])
        return np.array(delayed)

    def _apply_sensor_faults(self, column: str, readings: FloatArray, is_flat: list[bool]) -> FloatArray:
        last = self._last_readings.get(column, readings[0])
        if column in self.faults.frozen_columns:
            self._last_readings[column] = last
            return last + self._rng.uniform(-_FROZEN_NOISE, _FROZEN_NOISE, len(readings))
        readings = readings * self.faults.sensor_gains.get(column, 1)
        for index in np.flatnonzero(is_flat):
            readings[index] = readings[index - 1] if index else last
        self._last_readings[column] = readings[-1]
        return readings
