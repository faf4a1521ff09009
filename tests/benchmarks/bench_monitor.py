"""A whole poll of the console, with advice, alarms and trends, and its memory over 30 simulated days."""

import csv
import time
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
import psutil

from hydrogui.core.dosing import SimulatedPlant, SimulationSettings
from hydrogui.core.dosing.simulator import simulate_plant
from hydrogui.core.sources import FileSettings
from hydrogui.presentation.dosing.console import build_trend_charts
from hydrogui.workers.monitor_session import MonitorSession, load_sample_model
from tests.benchmarks.measure import Measurement, use_temporary_home

HISTORY_DAYS, WARM_UP_DAYS, MEMORY_DAYS = 200, 2, 30
POLL_MINUTES, TIMED_POLL_COUNT = 30, 200


def run_benchmark():
    with use_temporary_home() as directory:
        model, settings = load_sample_model(), SimulationSettings(seed=11, has_sensor_faults=False)
        plant, columns = SimulatedPlant(settings, 60, 0, datetime(2026, 1, 1)), model.plant.columns
        (path := directory / "log.csv").write_text(",".join(("time", *columns)) + "\n")

        def append_minutes(doses):
            log = plant.advance(doses)
            with path.open("a", newline="") as file:
                values = np.round([log[column] for column in columns], 3).tolist()
                csv.writer(file).writerows(zip(log.times.tolist(), *values, strict=True))
            return log.times[-1].item()

        def follow_advice(status, minutes):
            """Return the next status and the seconds that it took."""
            now = append_minutes(np.full(minutes, status.advice.dose))
            start = time.perf_counter()
            status = session.poll_plant(now)
            build_trend_charts(model.plant, session.feed.get_samples(), now)
            return status, time.perf_counter() - start

        now = append_minutes(simulate_plant(settings).doses[: 24 * HISTORY_DAYS].repeat(60))
        with closing(MonitorSession(model, FileSettings(path=str(path)))) as session:
            status, sizes, alarm_flags, seconds = session.poll_plant(now), [], [], []
            for days in (WARM_UP_DAYS, MEMORY_DAYS):
                for _ in range(timedelta(days=days) // timedelta(minutes=POLL_MINUTES)):
                    status = follow_advice(status, POLL_MINUTES)[0]
                    alarm_flags.append(any(not record.cleared for record in status.alarm_records))
                sizes.append(psutil.Process().memory_info().rss / 2**20)
            for _ in range(TIMED_POLL_COUNT):
                status, elapsed = follow_advice(status, 1)
                seconds.append(elapsed)
    yield Measurement("poll, advice and trends, median", 1000 * np.median(seconds), "ms")
    yield Measurement("poll, advice and trends, 99th percentile", 1000 * np.quantile(seconds, 0.99), "ms", at_most=100)
    yield Measurement(f"memory growth in {MEMORY_DAYS} simulated days", sizes[1] - sizes[0], "MB", at_most=10)
    yield Measurement("polls with an active alarm", 100 * np.mean(alarm_flags), "%", at_most=2)
