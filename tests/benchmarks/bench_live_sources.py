"""The cost of a poll at two history lengths, and memory over 30 simulated days, for each kind of source."""

import sqlite3
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from multiprocessing import get_context
from unittest import mock

import numpy as np
import psutil

from hydrogui.core.dosing import SimulationSettings
from hydrogui.core.dosing.live_plant import LivePlant
from hydrogui.core.sources import FileSettings, LiveFeed, SqlSettings
from hydrogui.core.tables.formats import SampleStore
from hydrogui.core.timeseries import create_series
from tests.benchmarks.measure import Measurement, use_temporary_home

LAYOUT = SimulationSettings().describe_plant().to_log_layout()
SAMPLE_INTERVAL = timedelta(seconds=60)  # of the history
HISTORY_DAYS = (20, 400)
TIMED_POLL_COUNT = 200
MEMORY_POLL_INTERVAL = timedelta(minutes=20)
WARM_UP_DAYS, MEMORY_DAYS = 3, 30
RNG = np.random.default_rng(0)


def generate_rows(start, stop, interval=SAMPLE_INTERVAL):
    times = np.arange(start + interval, stop + timedelta(seconds=1), interval, "datetime64[s]").tolist()
    values = RNG.uniform(1, 50, (len(times), len(LAYOUT.columns))).round(2).tolist()
    return [(str(time), *row) for time, row in zip(times, values, strict=True)]


@contextmanager
def open_file_source(directory, clock):
    (path := directory / "log.csv").write_text(",".join(("time", *LAYOUT.columns)) + "\n")

    def append_rows(rows):
        with path.open("a") as file:
            file.writelines(",".join(map(str, row)) + "\n" for row in rows)

    yield FileSettings(path=str(path)), append_rows


@contextmanager
def open_sql_source(directory, clock):
    with closing(sqlite3.connect(path := directory / "history.db")) as database:
        database.execute(f"CREATE TABLE readings (time PRIMARY KEY, {', '.join(LAYOUT.columns)})")

        def append_rows(rows):
            with database:
                database.executemany(f"INSERT INTO readings VALUES (?{', ?' * len(LAYOUT.columns)})", rows)

        tags = {column: column for column in LAYOUT.columns}
        yield SqlSettings(url=f"sqlite:///{path.as_posix()}", table="readings", time="time", tags=tags), append_rows


@contextmanager
def open_served_source(protocol, clock):
    with (
        LivePlant(protocol, speed=0, history_hours=1) as server,
        mock.patch.object(server, "get_time", lambda: clock[0]),
    ):
        server.set_speed(60)  # only selects one sample a minute, since the clock is patched
        yield server.settings, None


SOURCES = {
    "file": open_file_source,
    "sql": open_sql_source,
    "opcua": lambda directory, clock: open_served_source("opcua", clock),
    "modbus": lambda directory, clock: open_served_source("modbus", clock),
}


@contextmanager
def open_feed(kind, history_days):
    """Yield a function that advances the clock, polls, builds the log, and returns the seconds of the last two."""
    clock = [datetime.now().replace(microsecond=0)]
    with use_temporary_home() as directory, SOURCES[kind](directory, clock) as (settings, append_rows):
        start = clock[0] - timedelta(days=history_days)
        times = np.arange(start, clock[0], SAMPLE_INTERVAL, "datetime64[s]")
        with SampleStore(store_path := directory / "samples.sqlite", is_writable=True) as store:
            for column in LAYOUT.columns:
                store.write_samples({column: create_series(times, RNG.uniform(1, 50, len(times)))})
        for day in range(history_days if append_rows else 0):
            append_rows(generate_rows(start + timedelta(days=day), start + timedelta(days=day + 1)))

        def poll_after(interval):
            if append_rows:
                append_rows(generate_rows(clock[0], clock[0] + interval, min(interval, SAMPLE_INTERVAL)))
            clock[0] += interval
            poll_start = time.perf_counter()
            status, log = feed.poll(clock[0]), feed.build_log()
            assert status.is_connected and status.new_sample_count and len(log) == 400, status
            return time.perf_counter() - poll_start

        with LiveFeed(settings, LAYOUT, store_path=store_path) as feed:
            poll_after(SAMPLE_INTERVAL)
            yield poll_after


def measure_poll_ms(kind, history_days):
    with open_feed(kind, history_days) as poll_after:
        return 1000 * np.quantile([poll_after(timedelta(seconds=10)) for _ in range(TIMED_POLL_COUNT)], 0.99)


def measure_memory_growth_mb(kind):
    with open_feed(kind, HISTORY_DAYS[0]) as poll_after:
        sizes = []
        for days in (WARM_UP_DAYS, MEMORY_DAYS):
            for _ in range(timedelta(days=days) // MEMORY_POLL_INTERVAL):
                poll_after(MEMORY_POLL_INTERVAL)
            sizes.append(psutil.Process().memory_info().rss / 2**20)
        return sizes[1] - sizes[0]


def run_benchmark():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for kind in SOURCES:
            for days in HISTORY_DAYS:
                name = f"{kind}: poll and last 400 steps, 99th percentile, {days} days of history"
                yield Measurement(name, pool.submit(measure_poll_ms, kind, days).result(), "ms", at_most=100)
            growth = pool.submit(measure_memory_growth_mb, kind).result()
            yield Measurement(f"{kind}: memory growth in {MEMORY_DAYS} simulated days", growth, "MB", at_most=10)
