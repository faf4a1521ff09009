"""A pool of reusable worker processes.

Imports, kernel compilation and pure Python hold the GIL and cannot be interrupted. In a separate process they do not
block the GUI thread, and can be killed on cancellation.
"""

import inspect
import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from annotationlib import Format
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from hydrogui.core.errors import CancelledError, InputError
from hydrogui.core.i18n import _, get_language, set_language

type EventType = Literal["progress", "partial", "done", "failed", "cancelled"]
type EventListener = Callable[[EventType, Any], None]

_REPORT_INTERVAL_SECONDS = 0.04
_MAX_IDLE_WORKERS = 3
_CONTEXT = multiprocessing.get_context("spawn")


class WorkerError(Exception):
    """An unexpected exception in a job. The message is its traceback."""


class JobControl:
    """Cancellation and messages: set by the GUI thread and polled by the thread that waits for the worker process."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self.kill_deadline = math.inf
        self.messages: deque[object] = deque()  # to be sent to the job

    def cancel(self, grace_seconds: float = math.inf) -> None:
        """Stop the job at its next progress report, or kill its process after `grace_seconds`."""
        self.is_cancelled = True
        self.kill_deadline = min(self.kill_deadline, time.monotonic() + grace_seconds)


class _GilReleasingBuffer(io.BytesIO):
    """Python-level overrides allow thread switches; otherwise pickle holds the GIL for an entire large object."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)

    def write(self, data: Any) -> int:
        return super().write(data)


class _PipeProgress:
    """The worker's `Progress` implementation, which sends events to the parent process."""

    def __init__(self, pipe: Any, cancel_flag: Any) -> None:
        self._pipe, self._cancel_flag = pipe, cancel_flag
        self._lock = threading.Lock()
        self._last_report_time = 0.0

    def send(self, event: EventType, payload: object = None) -> None:
        with self._lock:
            self._pipe.send((event, payload))

    def report(self, fraction: float, message: str = "") -> None:
        if self._cancel_flag.value:
            raise CancelledError
        if (now := time.monotonic()) - self._last_report_time > _REPORT_INTERVAL_SECONDS:
            self._last_report_time = now
            self.send("progress", (float(fraction), message))

    def publish(self, partial: object) -> None:
        self.send("partial", partial)

    def receive_message(self, timeout_seconds: float) -> Any:
        """Return the next message from `Runner.send_message`, or None after the timeout. Raises `CancelledError`."""
        deadline = time.monotonic() + timeout_seconds
        while not self._cancel_flag.value:
            if self._pipe.poll(min(_REPORT_INTERVAL_SECONDS, max(deadline - time.monotonic(), 0))):
                return self._pipe.recv()[1]
            if time.monotonic() >= deadline:
                return None
        raise CancelledError


def _serve_requests(pipe: Any, cancel_flag: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # Windows already prioritizes the foreground process
        os.nice(5)
    progress = _PipeProgress(pipe, cancel_flag)
    with suppress(EOFError, OSError):  # the parent process has exited
        while True:
            pipe.poll(None)
            _handle_request(pipe, progress)


def _handle_request(pipe: Any, progress: _PipeProgress) -> None:
    try:
        language, job = pipe.recv()
        if language is None:  # a message for a job that has ended
            return
        set_language(language)
        # Evaluating the annotations would resolve the lazy imports that they name.
        parameters = inspect.signature(job, annotation_format=Format.STRING).parameters
        services = {"progress": progress, "receive_message": progress.receive_message}
        progress.send("done", job(**{name: value for name, value in services.items() if name in parameters}))
    except CancelledError:
        progress.send("cancelled")
    except InputError as error:
        progress.send("failed", error)
    except Exception:
        progress.send("failed", WorkerError(traceback.format_exc()))


class WorkerProcess:
    def __init__(self) -> None:
        self._pipe, child_pipe = _CONTEXT.Pipe()
        self._cancel_flag = _CONTEXT.RawValue("b", 0)
        self._process = _CONTEXT.Process(target=_serve_requests, args=(child_pipe, self._cancel_flag), daemon=True)
        self._process.start()
        child_pipe.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run_job(self, job: partial[Any], listener: EventListener, control: JobControl) -> tuple[EventType, Any]:
        """Run `job`, passing "progress" and "partial" events to `listener`; return the final event and its payload."""
        self._cancel_flag.value = 0
        try:
            pickle.dump((get_language(), job), request := _GilReleasingBuffer(), protocol=5)  # 5 does not copy arrays
            self._pipe.send_bytes(request.getbuffer())
            while time.monotonic() < control.kill_deadline:
                self._cancel_flag.value = control.is_cancelled
                while control.messages:
                    self._pipe.send((None, control.messages.popleft()))
                if self._pipe.poll(0.01):
                    event, payload = pickle.load(_GilReleasingBuffer(self._pipe.recv_bytes()))
                    if event not in ("progress", "partial"):
                        return event, payload
                    listener(event, payload)
        except EOFError, OSError:
            self.kill()
            message = _("The worker process stopped unexpectedly (exit code {code}). Memory may have run out.")
            return "failed", InputError(message.format(code=self._process.exitcode))
        except Exception:
            self.kill()
            return "failed", WorkerError(traceback.format_exc())
        self.kill()
        return "cancelled", None

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


_idle_workers: list[WorkerProcess] = []
_pool_lock = threading.Lock()


def acquire_worker(preferred: WorkerProcess | None) -> WorkerProcess:
    """Return an idle or new worker; `preferred` if idle, because it has the caller's libraries and model loaded."""
    with _pool_lock:
        _idle_workers[:] = [worker for worker in _idle_workers if worker.is_alive]
        if _idle_workers:
            return _idle_workers.pop(_idle_workers.index(preferred) if preferred in _idle_workers else -1)
    return WorkerProcess()


def release_worker(worker: WorkerProcess) -> None:
    with _pool_lock:
        _idle_workers.append(worker)
        evicted = _idle_workers.pop(0) if len(_idle_workers) > _MAX_IDLE_WORKERS else None
    if evicted:
        evicted.kill()
