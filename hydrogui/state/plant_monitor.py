"""The connection to a running plant. It outlives tabs and projects, so alarms continue until the user disconnects."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from hydrogui.core.dosing import AlarmRecord, DosingModel, PlantStatus, compute_fingerprint
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart
from hydrogui.state.preferences import add_recent_file, load_preference, save_preference
from hydrogui.storage.dosing_state import DosingState
from hydrogui.workers.runner import Runner
lazy from hydrogui.workers.monitor_session import Acknowledgement, MonitorUpdate, SimulatorCommand, run_monitor

_RESTART_DELAY_MS = 10_000
_WATCHDOG_GRACE_SECONDS = 120  # beyond the poll interval; a poll may wait for several timeouts
_FIRST_POLL_TIMEOUT_SECONDS = 900  # includes the backfill


class PlantMonitor(QObject):
    source_changed = Signal()  # `model` or `source_path` changed
    updated = Signal()  # `status` or `error` changed
    crashed = Signal(object)  # the exception that ended the job

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.model: DosingModel | None = None  # None while disconnected
        self.source_path: Path | None = None  # SOURCE.toml or a log; None for the simulated plant
        self.status: PlantStatus | None = None
        self.trends: dict[str, Chart] = {}
        self.error = ""  # why no status is arriving
        self.is_error_acknowledged = False
        self.is_pump_failed = False  # in the simulated plant
        self.trials: tuple[DoseTrial, ...] = ()
        self._runner = Runner(self)
        self._runner.result_published.connect(self._on_update_published)
        self._runner.failed.connect(self._on_job_failed)
        self._restart_timer = QTimer(self, singleShot=True, interval=_RESTART_DELAY_MS)
        self._restart_timer.timeout.connect(self._start_job)
        self._watchdog = QTimer(self, singleShot=True)
        self._watchdog.timeout.connect(lambda: self._report_failure(_("The monitor stopped responding.")))

    @property
    def is_simulating(self) -> bool:
        return self.model is not None and self.source_path is None

    @property
    def alarm_records(self) -> tuple[AlarmRecord, ...]:
        return self.status.alarm_records if self.status else ()

    def is_monitoring(self, model: DosingModel | None) -> bool:
        """Return whether the plant is monitored with `model`, ignoring edits to its limits."""
        return bool(self.model and model and compute_fingerprint(self.model) == compute_fingerprint(model))

    def get_time(self) -> datetime:
        """Return the plant's time, which runs faster in the simulation."""
        return self.status.time if self.status and self.is_simulating else datetime.now()

    def synchronize_model(self, state: DosingState) -> None:
        """Apply edited limits and trials, or resume the model's saved source.

        Any other model may be of another plant, so it never takes over the connection by itself.
        """
        if (model := state.active_model) is None:
            return
        if self.model and self.is_monitoring(model):
            trials = _list_trials(state)
            if (model.plant, trials) != (self.model.plant, self.trials):
                self.model, self.trials = model, trials
                self._start_job()
        elif saved_path := load_preference(_get_preference_key(model)):
            self.connect_source(model, Path(saved_path), state)

    def connect_source(self, model: DosingModel, path: Path | None, state: DosingState) -> None:
        """Monitor the source at `path`, also after a restart, or the simulated plant if `path` is None."""
        if path:
            save_preference(_get_preference_key(model), str(path := path.resolve()))
            add_recent_file("sources", path)
        self._set_source(model, path, _list_trials(state) if model is state.active_model else ())
        self._start_job()

    def disconnect_source(self) -> None:
        if self.model and self.source_path:
            save_preference(_get_preference_key(self.model), None)
        self._set_source(None, None, ())

    def _set_source(self, model: DosingModel | None, path: Path | None, trials: tuple[DoseTrial, ...]) -> None:
        self._stop_timers()
        self._runner.cancel()
        self.model, self.source_path, self.trials = model, path, trials
        self.status, self.trends, self.error = None, {}, ""
        self.source_changed.emit()
        self.updated.emit()

    def close(self) -> None:
        self._stop_timers()
        self._runner.close()

    def _stop_timers(self) -> None:
        self._restart_timer.stop()
        self._watchdog.stop()

    def _start_job(self) -> None:
        self._stop_timers()
        self._runner.cancel()  # kills a job that is blocked
        self.is_pump_failed = False
        self._runner.run(run_monitor, self.model, self.source_path, self.trials)
        self._watchdog.start(1000 * _FIRST_POLL_TIMEOUT_SECONDS)

    def request_poll(self) -> None:
        self._runner.send_message("poll")

    def send_simulator_command(self, command: SimulatorCommand) -> None:
        self._runner.send_message(command)

    def set_pump_failed(self, is_failed: bool) -> None:
        self.is_pump_failed = is_failed
        self.send_simulator_command(SimulatorCommand("set_pump_failed", (is_failed,)))

    def acknowledge_alarms(self) -> None:
        """Acknowledge the displayed alarms. One that was raised since the last update still sounds."""
        self.is_error_acknowledged = True
        if self.status:
            record_ids = tuple(record.id for record in self.alarm_records if not record.acknowledged)
            self._runner.send_message(Acknowledgement(record_ids, load_preference("operator", "")))
            time, active = self.get_time(), (record for record in self.alarm_records if not record.cleared)
            records = tuple(replace(record, acknowledged=record.acknowledged or time) for record in active)
            self.status = replace(self.status, alarm_records=records)
        self.updated.emit()

    def _on_update_published(self, update: MonitorUpdate) -> None:
        self._restart_timer.stop()
        self._watchdog.start(round(1000 * (update.interval_seconds + _WATCHDOG_GRACE_SECONDS)))
        self.status, self.trends, self.error = update.status, update.trends, ""
        self.updated.emit()

    def _on_job_failed(self, error: Exception) -> None:
        is_first_failure = not self.error
        self._report_failure(str(error).strip().splitlines()[-1])
        if is_first_failure:
            self.crashed.emit(error)

    def _report_failure(self, message: str) -> None:
        """Withdraw the last status, which must not pass for a current one, and restart."""
        self.is_error_acknowledged &= bool(self.error)
        self.status, self.trends, self.error = None, {}, message
        self._watchdog.stop()
        self._restart_timer.start()
        self.updated.emit()


def _list_trials(state: DosingState) -> tuple[DoseTrial, ...]:
    return tuple(trial for trial in state.trials if trial is state.find_trial(trial.start))


def _get_preference_key(model: DosingModel) -> str:
    return f"followed/{compute_fingerprint(model)}"
