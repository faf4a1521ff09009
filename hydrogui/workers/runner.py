"""The Qt interface to the process pool: submits jobs and reports their events as signals."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.workers.process_pool import EventType, JobControl, WorkerProcess, acquire_worker, release_worker

_CANCEL_GRACE_SECONDS = 1.0  # a cancelled job that stops within this time keeps its worker process alive
_CLOSE_GRACE_SECONDS = 0.05


class _JobThread(QThread):
    event_received = Signal(int, str, object)

    def __init__(self, job_id: int, job: partial[Any], worker: WorkerProcess | None, parent: QObject) -> None:
        super().__init__(parent)
        self.job_id, self.job, self.worker = job_id, job, worker
        self.control = JobControl()
        self.outcome: tuple[EventType, Any] = ("cancelled", None)

    def run(self) -> None:
        try:
            self.worker = acquire_worker(self.worker)
        except OSError as error:
            self.outcome = "failed", InputError(_("The worker process could not start: {cause}").format(cause=error))
            return
        self.outcome = self.worker.run_job(self.job, self._emit_event, self.control)
        release_worker(self.worker)

    def _emit_event(self, event: EventType, payload: Any) -> None:
        self.event_received.emit(self.job_id, event, (payload,))  # the tuple stops Qt from converting a list or dict


class Runner(QObject):
    """Runs one job, with at most one pending. Only the newest emits signals, with exactly one final signal."""

    busy_changed = Signal(bool)
    progress_reported = Signal(float, str)
    result_published = Signal(object)  # a partial result
    finished = Signal(object)
    failed = Signal(object)  # an `InputError` or a `WorkerError`
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_busy = False
        self._job_id = 0
        self._thread: _JobThread | None = None
        self._pending_job: partial[Any] | None = None
        self._last_worker: WorkerProcess | None = None

    def run(self, function: Callable[..., object], /, *args: object, **kwargs: object) -> None:
        """Call a module-level function with picklable arguments, adding `progress` and `receive_message` by name."""
        self._job_id += 1
        self._pending_job = partial(function, *args, **kwargs)
        if self._thread:
            self._thread.control.cancel()
        else:
            self._start_pending_job()
        self._set_busy(True)

    def send_message(self, message: object) -> None:
        """Queue a small picklable `message` for the running job's `receive_message`. Without a job, it is dropped."""
        if self._thread:
            self._thread.control.messages.append(message)

    def cancel(self) -> None:
        """Become idle immediately. The job stops in the background and its events are ignored."""
        self._discard_jobs(_CANCEL_GRACE_SECONDS)
        if self.is_busy:
            self._set_busy(False)
            self.cancelled.emit()

    def close(self) -> None:
        """Cancel the job and join its thread. Must be called before the runner is destroyed."""
        self._discard_jobs(_CLOSE_GRACE_SECONDS)
        self.is_busy = False
        if self._thread:
            self._thread.wait()

    def _discard_jobs(self, grace_seconds: float) -> None:
        self._job_id += 1
        self._pending_job = None
        if self._thread:
            self._thread.control.cancel(grace_seconds)

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy != self.is_busy:
            self.is_busy = is_busy
            self.busy_changed.emit(is_busy)

    def _start_pending_job(self) -> None:
        if self._pending_job:
            self._thread, self._pending_job = _JobThread(self._job_id, self._pending_job, self._last_worker, self), None
            self._thread.event_received.connect(self._on_event_received)
            self._thread.finished.connect(self._on_thread_finished)
            self._thread.start()

    def _on_event_received(self, job_id: int, event: EventType, wrapped_payload: tuple[Any]) -> None:
        if job_id == self._job_id and event == "progress":
            self.progress_reported.emit(*wrapped_payload[0])
        elif job_id == self._job_id:
            self.result_published.emit(wrapped_payload[0])

    def _on_thread_finished(self) -> None:
        thread, self._thread = self._thread, None
        assert thread is not None
        thread.wait()
        thread.deleteLater()
        self._last_worker = thread.worker
        self._start_pending_job()
        if thread.job_id != self._job_id:
            return
        self._set_busy(False)
        event, payload = thread.outcome
        if event == "cancelled":
            self.cancelled.emit()
        else:
            (self.finished if event == "done" else self.failed).emit(payload)
