"""Advance a simulated plant by a clock, and publish its readings through a protocol server."""

import asyncio
import math
import socket
import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol, Self

import numpy as np

from hydrogui.core.dosing.simulator import SimulatedPlant, SimulationSettings, simulate_plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources import SourceSettings
from hydrogui.core.timeseries import Samples, create_series, merge_series
lazy from hydrogui.core.dosing.live_plant.modbus_server import ModbusServer
lazy from hydrogui.core.dosing.live_plant.opcua_server import OpcUaServer

DEFAULT_PORTS = {"opcua": 4840, "modbus": 5020}

_HOST = "127.0.0.1"
_LIVE_START_HOUR = 8032  # of the sample, whose raw water is then calm for ten days
_HISTORY_STEP_SECONDS = 900
_MIN_STEP_SECONDS, _MAX_STEP_SECONDS = 2, 60
_TICK_SECONDS = 0.25
_MAX_SPEED = 3600


class ProtocolServer(Protocol):
    async def start(self, host: str, port: int) -> SourceSettings: ...
    async def publish(self, samples: Samples) -> None: ...
    async def stop(self) -> None: ...


class LivePlant:
    """Runs in its own thread. The controls are thread-safe, and are the only way to change the plant.

    The dose follows the sample's operators until `set_dose` is called. `port=0` selects a free port.
    """

    settings: SourceSettings  # after `start`

    def __init__(
        self, protocol: str = "opcua", port: int = 0, speed: float = 1.0, history_hours: int = 400, seed: int = 0
    ) -> None:
        if protocol not in DEFAULT_PORTS or not 0 <= port <= 65535:
            message = _("protocol={protocol} must be opcua or modbus, and port={port} between 0 and 65535.")
            raise InputError(message.format(protocol=protocol, port=port))
        self._protocol, self._port, self._history_hours = protocol, port, history_hours
        self._clock = (datetime.now(), time.monotonic(), 1.0)  # a simulated time, its monotonic time, and the speed
        self.set_speed(speed)
        simulation = SimulationSettings(seed=seed, has_sensor_faults=False)
        self._operator_doses = simulate_plant(simulation).doses
        self._start_time = self._clock[0].replace(minute=0, second=0, microsecond=0) - timedelta(hours=history_hours)
        self._start_hour = (_LIVE_START_HOUR - history_hours) % simulation.hours
        self._simulator = SimulatedPlant(simulation, _HISTORY_STEP_SECONDS, self._start_hour, self._start_time)
        self.plant = self._simulator.plant
        self._history = {column: create_series() for column in self.plant.columns}
        self._dose: float | None = None
        self._storm_end = datetime.min
        self._lock, self._stop_event = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> Self:
        """Return once the server accepts connections."""
        started: Future[SourceSettings] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)), daemon=True)
        self._thread.start()
        self.settings = started.result()
        return self

    def close(self) -> None:
        self._stop_event.set()
        if self._thread:
            self._thread.join()

    def get_time(self) -> datetime:
        origin, monotonic_origin, speed = self._clock
        return origin + timedelta(seconds=speed * (time.monotonic() - monotonic_origin))

    def set_speed(self, speed: float) -> None:
        """Set the simulated seconds per second."""
        if not 0 <= speed <= _MAX_SPEED:
            message = _("{key} must be between {low} and {high}, not {value}.")
            raise InputError(message.format(key="speed", low=0, high=_MAX_SPEED, value=speed))
        self._clock = (self.get_time(), time.monotonic(), speed)

    def start_storm(self, hours: float = 8) -> None:
        """Raise the raw turbidity for `hours` of simulated time, after which it recedes."""
        with self._lock:
            self._storm_end = self.get_time() + timedelta(hours=hours)

    def set_pump_failed(self, is_failed: bool) -> None:
        with self._lock:
            self._simulator.faults = replace(self._simulator.faults, is_pump_stopped=is_failed)

    def set_dose(self, dose: float) -> None:
        """Set the dose in mg/L, as the operator would."""
        if not 0 <= dose <= self.plant.dose.max:
            message = _("{key} must be between {low} and {high}, not {value}.")
            raise InputError(message.format(key="dose", low=0, high=self.plant.dose.max, value=dose))
        self._dose = dose

    async def _serve(self, started: Future[SourceSettings]) -> None:
        try:
            is_opcua = self._protocol == "opcua"
            server: ProtocolServer = OpcUaServer(self._history) if is_opcua else ModbusServer(self.plant.columns)
            self._advance_to(self.get_time() - timedelta(seconds=_HISTORY_STEP_SECONDS), _HISTORY_STEP_SECONDS)
            self._advance_to(self.get_time() - timedelta(seconds=_MAX_STEP_SECONDS), _MAX_STEP_SECONDS)
            settings = await server.start(_HOST, _reserve_port(self._port))
            await server.publish(self._advance_clock() or self._history)
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(replace(settings, interval_seconds=_MIN_STEP_SECONDS))
        try:
            while not self._stop_event.is_set():
                await asyncio.sleep(_TICK_SECONDS)
                await server.publish(self._advance_clock())
        finally:
            await server.stop()

    def _advance_clock(self) -> Samples:
        return self._advance_to(self.get_time(), int(np.clip(self._clock[2], _MIN_STEP_SECONDS, _MAX_STEP_SECONDS)))

    def _advance_to(self, now: datetime, step_seconds: int) -> Samples:
        """Simulate the steps that start by `now`, and return their samples."""
        with self._lock:
            simulator = self._simulator
            if (count := math.floor((now - simulator.time.item()).total_seconds() / step_seconds) + 1) < 1:
                return {}
            elapsed_seconds = (simulator.time.item() - self._start_time).total_seconds() + step_seconds * np.arange(
                count
            )
            doses = self._operator_doses.take(self._start_hour + elapsed_seconds.astype(int) // 3600, mode="wrap")
            simulator.step_seconds = step_seconds
            simulator.faults = replace(simulator.faults, has_storm=now < self._storm_end)
            log = simulator.advance(doses if self._dose is None else np.full(count, self._dose))
        samples = {column: create_series(log.times, values) for column, values in log.columns.items()}
        for column, series in samples.items():  # the history has at most one sample a minute
            history = self._history[column].select_period(now - timedelta(hours=self._history_hours + 1))
            if not len(history) or series.seconds[-1] - history.seconds[-1] >= _MAX_STEP_SECONDS:
                self._history[column] = merge_series([history, series])
        return samples


def _reserve_port(port: int) -> int:
    """Return `port`, or a free port for 0, after checking that it can be bound."""
    try:
        with socket.create_server((_HOST, port)) as listener:
            return listener.getsockname()[1]
    except OSError as error:
        message = _("port={port} cannot be used: {cause}. Choose another port.")
        raise InputError(message.format(port=port, cause=error.strerror)) from error
