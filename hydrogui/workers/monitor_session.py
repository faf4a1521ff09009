"""Poll a plant, advise and raise alarms. The Monitor tab and `dosing monitor` both run this session."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Literal
lazy from tempfile import TemporaryDirectory

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.dosing import (
    AlarmRecord,
    DosingModel,
    PlantStatus,
    WhatIfQuery,
    run_what_if,
    simulate_sample,
    train_model,
)
from hydrogui.core.dosing.alarms import ALARM_CAUSES, Alarm, create_connection_alarm
from hydrogui.core.dosing.feedback import count_history_steps
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.sources import FeedStatus, FileSettings, LiveFeed, SourceSettings
from hydrogui.core.version import __version__
from hydrogui.presentation.content import Chart
from hydrogui.presentation.dosing.console import build_trend_charts
from hydrogui.storage.alarm_history import AlarmHistory, get_alarm_history_path
from hydrogui.storage.model_file import MODEL_SUFFIX, load_model, save_model
from hydrogui.storage.source_file import read_source
lazy from hydrogui.core.dosing.live_plant import LivePlant

SIMULATION_SPEED = 60  # simulated seconds per second
_CONNECTION_ON_DELAY = timedelta(minutes=1)
_MIN_STEP_COUNT = 400


def load_source_settings(path: Path) -> SourceSettings:
    """`path` is a SOURCE.toml file, or a log to follow."""
    return read_source(path) if path.suffix.lower() == ".toml" else FileSettings(path=str(path.resolve()))


class MonitorSession:
    def __init__(
        self,
        model: DosingModel,
        settings: SourceSettings,
        trials: Sequence[DoseTrial] = (),
        store_path: Path | None = None,
    ) -> None:
        self._model, self._trials, self._has_connected = model, trials, False
        step_count = max(
            _MIN_STEP_COUNT, count_history_steps(model) + 1, *(trial.history_steps + 1 for trial in trials)
        )
        self.feed = LiveFeed(settings, model.plant.to_log_layout(), step_count, store_path)
        self.history = AlarmHistory(get_alarm_history_path(self.feed.store_path))

    def close(self) -> None:
        self.feed.close()
        self.history.close()

    def poll_plant(self, now: datetime) -> PlantStatus:
        feed_status = self.feed.poll(now)
        log = replace(self.feed.build_log(), simulated=self._model.simulated)
        trial = next((trial for trial in self._trials if trial.is_running(now)), None)
        advice = run_what_if(self._model, WhatIfQuery(log, now=now, trial=trial)) if len(log) else None
        alarms = [*self._detect_connection_alarm(feed_status, len(log) > 0, now), *(advice.alarms if advice else ())]
        records = _refresh_records(self.history.update_alarms(alarms, now), alarms)
        warnings = tuple(filter(None, (*feed_status.warnings, self.history.error)))
        address, store_path = self.feed.settings.address, self.feed.store_path
        return PlantStatus(now, address, store_path, feed_status.error, warnings, log, advice, records)

    def _detect_connection_alarm(self, status: FeedStatus, has_readings: bool, now: datetime) -> list[Alarm]:
        """A brief interruption, such as an export being rewritten, is no alarm."""
        self._has_connected |= status.is_connected
        onset = status.disconnected_since or now
        is_lost = not status.is_connected and (not self._has_connected or now - onset >= _CONNECTION_ON_DELAY)
        return [create_connection_alarm(onset)] if is_lost or not has_readings else []


def _refresh_records(records: Sequence[AlarmRecord], alarms: Sequence[Alarm]) -> tuple[AlarmRecord, ...]:
    """Give the active records their alarms' present values, and sort them by urgency."""
    causes = list(ALARM_CAUSES)
    current = {(alarm.code, alarm.column): alarm for alarm in alarms}
    records = [
        record if record.cleared else replace(record, alarm=current.get((old.code, old.column), old))
        for record in records
        for old in [record.alarm]
    ]
    return tuple(
        sorted(records, key=lambda record: (bool(record.cleared), causes.index(record.alarm.cause), -record.id))
    )


@dataclass(frozen=True)
class Acknowledgement:
    record_ids: tuple[int, ...]
    operator: str


@dataclass(frozen=True)
class SimulatorCommand:
    method: Literal["start_storm", "set_pump_failed", "set_dose"]  # of `LivePlant`
    arguments: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class MonitorUpdate:
    status: PlantStatus
    trends: dict[str, Chart]  # by column
    interval_seconds: float  # until the next update


def run_monitor(
    model: DosingModel,
    source_path: Path | None,
    trials: Sequence[DoseTrial],
    progress: Progress,
    receive_message: Callable[[float], Any],
) -> None:
    """Publish a `MonitorUpdate` after each poll and each message, until cancelled. No path runs the simulated plant."""
    get_time: Callable[[], datetime]
    with ExitStack() as stack:
        if source_path:
            server, get_time, settings, store_path = None, datetime.now, load_source_settings(source_path), None
        else:
            store_path = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))) / "samples.sqlite"
            server = stack.enter_context(LivePlant(speed=SIMULATION_SPEED))
            get_time, settings = server.get_time, replace(server.settings, interval_seconds=1)
        session = stack.enter_context(closing(MonitorSession(model, settings, trials, store_path)))
        while True:
            deadline = time.monotonic() + settings.interval_seconds
            status = session.poll_plant(get_time())
            trends = build_trend_charts(model.plant, session.feed.get_samples(), status.time)
            progress.publish(MonitorUpdate(status, trends, settings.interval_seconds))
            for message in _receive_messages(receive_message, deadline):
                if isinstance(message, Acknowledgement):
                    session.history.acknowledge_alarms(message.record_ids, message.operator, get_time())
                elif isinstance(message, SimulatorCommand) and server:
                    getattr(server, message.method)(*message.arguments)


def _receive_messages(receive_message: Callable[[float], Any], deadline: float) -> Iterator[Any]:
    """Wait until `deadline` for a message, and yield it with any others that are queued."""
    message = receive_message(max(deadline - time.monotonic(), 0))
    while message is not None:
        yield message
        message = receive_message(0)


def load_sample_model(progress: Progress = NULL_PROGRESS) -> DosingModel:
    """Return a model of the simulated plant, training it the first time."""
    path = ensure_user_directory("cache") / f"sample-{__version__}{MODEL_SUFFIX}"
    with suppress(InputError):
        return load_model(path)
    model = train_model(*simulate_sample(), progress=progress)
    with suppress(InputError):  # the cache is optional
        save_model(path, model)
    return model
