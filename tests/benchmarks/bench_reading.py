"""Reading station files, against pandas with the layout specified."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.tables import read_record
from tests.benchmarks.measure import Measurement, measure_seconds

PANDAS_SCRIPT = """
import sys, pandas as pd
pd.read_csv(sys.argv[1], index_col=0, parse_dates=True).resample("MS").mean().to_csv(sys.argv[2])
"""


def generate_flows(periods, step, station_count):
    values = np.random.default_rng(0).lognormal(3, 1, (periods, station_count)).round(2)
    dates = pd.date_range("1920-01-01", periods=periods, freq=step, name="date")
    return pd.DataFrame(values, dates, [f"Station {number}" for number in range(station_count)])


def read_wide_with_pandas(path):
    read = pd.read_csv if path.suffix == ".csv" else pd.read_excel
    return read(path, index_col=0, parse_dates=True).resample("MS").mean()


def read_long_with_pandas(path):
    table = pd.read_csv(path, parse_dates=["date"])
    return table.groupby(["station", pd.Grouper(key="date", freq="MS")])["flow"].mean()


def run_python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def run_benchmark():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        generate_flows(36_525, "D", 1).to_csv(daily_path := directory / "days.csv")
        generate_flows(36_525, "D", 200).to_csv(network_path := directory / "network.csv")
        generate_flows(1200, "MS", 200).to_excel(workbook_path := directory / "months.xlsx")
        generate_flows(36_525, "D", 50).melt(var_name="station", value_name="flow", ignore_index=False).to_csv(
            long_path := directory / "rows.csv"
        )
        for title, path, read_baseline in (
            ("the sample workbook", SAMPLE_STATION_FILE, read_wide_with_pandas),
            ("100 years of days", daily_path, read_wide_with_pandas),
            ("100 years of months, 200 stations, workbook", workbook_path, read_wide_with_pandas),
            ("100 years of days, 200 stations side by side", network_path, read_wide_with_pandas),
            ("100 years of days, 50 stations in one column", long_path, read_long_with_pandas),
        ):
            seconds = measure_seconds(lambda path=path: read_record(path), 3)
            yield Measurement(title, seconds, "s")
            yield Measurement(
                f"{title}: against pandas",
                measure_seconds(lambda path=path, read_baseline=read_baseline: read_baseline(path), 2) / seconds,
                "×",
            )
        for title, path in (("1 station", daily_path), ("200 stations", network_path)):
            seconds = measure_seconds(
                lambda path=path: run_python("-m", "hydrogui", "convert", path, "-o", directory / "out.csv"), 2
            )
            pandas_seconds = measure_seconds(
                lambda path=path: run_python("-c", PANDAS_SCRIPT, path, directory / "out.csv"), 2
            )
            yield Measurement(f"convert, 100 years of days, {title}", seconds, "s")
            yield Measurement(
                f"convert, 100 years of days, {title}: against a pandas script", pandas_seconds / seconds, "×"
            )
