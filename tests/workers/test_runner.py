import multiprocessing
from unittest import mock

import pytest
from PySide6.QtCore import QObject

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import set_language
from hydrogui.workers.process_pool import WorkerError
from hydrogui.workers.runner import Runner
from tests.workers import jobs

TIMEOUT_MS = 60_000


@pytest.fixture
def runner(qtbot):
    parent = QObject()
    runner = Runner(parent)
    runner.outcomes, runner.partial_results = [], []
    runner.finished.connect(runner.outcomes.append)
    runner.failed.connect(runner.outcomes.append)
    runner.cancelled.connect(lambda: runner.outcomes.append("cancelled"))
    runner.result_published.connect(runner.partial_results.append)
    yield runner
    runner.close()


def run_job(qtbot, runner, *job):
    runner.run(*job)
    qtbot.waitUntil(lambda: not runner.is_busy, timeout=TIMEOUT_MS)
    return runner.outcomes[-1]


def test_job_inherits_language_and_publishes_partial_results(qtbot, runner):
    set_language("zh_CN")
    assert run_job(qtbot, runner, jobs.echo_value, 7) == {"value": 7, "language": "zh_CN"}
    assert runner.partial_results == [[7]]


def test_only_newest_job_emits_signals(qtbot, runner):
    runner.run(jobs.run_until_cancelled)
    for value in range(20):
        runner.run(jobs.echo_value, value)
    run_job(qtbot, runner, jobs.echo_value, "last")
    assert [outcome["value"] for outcome in runner.outcomes] == ["last"]
    assert runner.partial_results == [["last"]]


def test_cancel_is_immediate_and_emits_cancelled_once(qtbot, runner):
    with qtbot.waitSignal(runner.result_published, timeout=TIMEOUT_MS):
        runner.run(jobs.run_until_cancelled)
    runner.cancel()
    assert not runner.is_busy
    assert run_job(qtbot, runner, jobs.echo_value, 1)["value"] == 1
    assert runner.outcomes[:-1] == ["cancelled"]


def test_close_kills_unresponsive_job(qtbot, runner):
    with qtbot.waitSignal(runner.result_published, timeout=TIMEOUT_MS):
        runner.run(jobs.sleep_without_reporting)
    runner.close()
    assert runner.partial_results[0] not in [child.pid for child in multiprocessing.active_children()]


@pytest.mark.parametrize(
    ("job", "error_type", "text"),
    [
        (jobs.raise_input_error, InputError, "row 3"),
        (jobs.divide_by_zero, WorkerError, "ZeroDivisionError"),
        (jobs.exit_process, InputError, "stopped unexpectedly (exit code 1)"),
    ],
)
def test_failure_is_reported_and_next_job_runs(qtbot, runner, job, error_type, text):
    error = run_job(qtbot, runner, job)
    assert isinstance(error, error_type)
    assert text in str(error)
    assert run_job(qtbot, runner, jobs.echo_value, 2)["value"] == 2


def test_worker_start_failure_is_reported(qtbot, runner):
    with mock.patch("hydrogui.workers.runner.acquire_worker", side_effect=OSError("out of memory")):
        assert "could not start: out of memory" in str(run_job(qtbot, runner, jobs.echo_value, 1))
    assert run_job(qtbot, runner, jobs.echo_value, 2)["value"] == 2


def test_job_receives_messages_in_order_and_next_job_gets_none(qtbot, runner):
    runner.run(jobs.echo_messages)
    qtbot.waitUntil(lambda: runner.partial_results == [None], timeout=TIMEOUT_MS)
    for message in (1, 2, "stop", "late"):
        runner.send_message(message)
    qtbot.waitUntil(lambda: not runner.is_busy, timeout=TIMEOUT_MS)
    assert runner.partial_results == [None, 1, 2]
    assert run_job(qtbot, runner, jobs.echo_value, 7)["value"] == 7
