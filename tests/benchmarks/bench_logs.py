"""Averaging 13 million rows to hours, against pandas. Each read runs in a new process, to isolate its memory."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Event, Thread

import numpy as np
lazy import pandas as pd
lazy import psutil
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy from pyarrow import csv

from tests.benchmarks.measure import Measurement
lazy from hydrogui.core.tables.logs.log_layout import LogLayout
lazy from hydrogui.core.tables.logs.reading import read_log

ROW_COUNT = 13_200_000
TAGS = tuple(f"sensor_{number}" for number in range(11))
WIDE_COLUMNS = TAGS[:4]
CHUNK_ROWS = 660_000


def write_log(path, row_count, is_long, is_irregular):
    """Write a historian export. If `is_irregular`, it has day-first dates and some "off" cells."""
    generator = np.random.default_rng(0)

    def generate_readings():
        texts = pa.array(generator.gamma(4, 3, CHUNK_ROWS).round(3)).cast(pa.string())
        return pc.if_else(generator.random(CHUNK_ROWS) < 1e-4, "off", texts) if is_irregular else texts

    with path.open("wb") as file:
        for start in range(0, row_count, CHUNK_ROWS):
            index = np.arange(start, start + CHUNK_ROWS)
            times = pa.array(np.datetime64("2020-07-24", "s") + (index // len(TAGS) * 30 if is_long else index * 5))
            columns = {"time": pc.strftime(times, "%d/%m/%Y %H:%M:%S") if is_irregular else times}
            if is_long:
                columns |= {"tag": pa.array(TAGS).take(index % len(TAGS)), "value": generate_readings()}
            else:
                columns |= {name: generate_readings() for name in WIDE_COLUMNS}
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not start, quoting_style="none"))


def read_with_hydrogui(path, is_long, is_irregular):
    long_columns = {"tag": "tag", "value": "value"} if is_long else {}
    log = read_log(
        [path], LogLayout("time", 3600, TAGS if is_long else WIDE_COLUMNS, forward_filled=(TAGS[1],), **long_columns)
    )
    return log[TAGS[0]]


def read_with_pandas(path, is_long, is_irregular):
    options = {"date_format": "%d/%m/%Y %H:%M:%S", "na_values": ["off"]} if is_irregular else {}
    frame = pd.read_csv(path, parse_dates=["time"], **options)
    hours = frame.pop("time").dt.floor("h")
    means = frame.groupby([hours, "tag"])["value"].mean().unstack() if is_long else frame.groupby(hours).mean()
    return means[TAGS[0]].to_numpy()


def profile_reader(reader, *arguments):
    """Return the seconds, peak MB and result. The lazy imports are timed too, as a user waits for them."""
    process, peak, done = psutil.Process(), [0], Event()

    def sample_memory():
        while not done.wait(0.02):
            peak[0] = max(peak[0], process.memory_info().rss)

    Thread(target=sample_memory, daemon=True).start()
    start = time.perf_counter()
    result = reader(*arguments)
    done.set()
    return time.perf_counter() - start, peak[0] / 1e6, result


def profile_in_subprocess(reader, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(profile_reader, reader, *arguments).result()


def run_benchmark():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "log.csv")
        for is_long, is_irregular in ((True, False), (False, False), (True, True), (False, True)):
            name = ("one reading a row" if is_long else "wide") + (
                ', day-first dates and "off"' if is_irregular else ""
            )
            write_log(path, ROW_COUNT, is_long, is_irregular)
            seconds, memory, means = profile_in_subprocess(read_with_hydrogui, path, is_long, is_irregular)
            pandas_seconds, pandas_memory, pandas_means = profile_in_subprocess(
                read_with_pandas, path, is_long, is_irregular
            )
            np.testing.assert_allclose(means, pandas_means)
            yield Measurement(f"13.2 million rows, {name}", seconds, "s")
            yield Measurement("  times faster than pandas", pandas_seconds / seconds, "×", at_least=1.5)
            yield Measurement(f"  peak memory (pandas: {pandas_memory:,.0f} MB)", memory, "MB", at_most=500)
            write_log(path, ROW_COUNT // 10, is_long, is_irregular)
            tenth_seconds = profile_in_subprocess(read_with_hydrogui, path, is_long, is_irregular)[0]
            yield Measurement("  times as long as a tenth of the rows", seconds / tenth_seconds, "×", at_most=12)
