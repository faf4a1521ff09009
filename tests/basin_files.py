"""A small seeded basin in three files: monthly flows of two stations, daily flow of a third, and monthly rain."""

from dataclasses import replace

import numpy as np

from hydrogui.core.runoff import ForecastSettings
from hydrogui.core.tables.stations import combine_files, read_station_data
from hydrogui.core.timeseries import to_month
from hydrogui.storage.project_file import save_project
from hydrogui.storage.project_state import ForecastState, ProjectState

FIRST_MONTH, MONTH_COUNT = to_month(2000, 1), 132  # to December 2010; two further years can be appended
NEXT_MONTH = FIRST_MONTH + MONTH_COUNT
MONTHS = np.arange("2000-01", "2013-01", dtype="M8[M]")

_noise = np.random.default_rng(5).normal(0, 0.3, (4, len(MONTHS)))
UPPER, LOWER, CREEK, RAIN = np.exp(3 + np.sin(np.arange(len(MONTHS)) * np.pi / 6) + _noise).round(2)


def write_table(path, times, **columns):
    """Write a CSV file with one row for each of `times`. Longer columns are truncated."""
    rows = zip(times, *columns.values(), strict=False)
    lines = [",".join(["date", *columns]), *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def expand_to_days(monthly_values, first_index=0, stop_index=MONTH_COUNT):
    """Return the days of these months, and each month's value repeated on them."""
    days = np.arange(*(MONTHS[0] + np.timedelta64(index, "M") for index in (first_index, stop_index)), dtype="M8[D]")
    return days, monthly_values[(days.astype("M8[M]") - MONTHS[0]).astype(int)]


def write_basin_files(directory, month_count=MONTH_COUNT, rating_factor=1.0):
    months, (days, creek_flows) = MONTHS[:month_count], expand_to_days(CREEK, 0, month_count)
    flows = {"Upper (m3/s)": (rating_factor * UPPER).round(4), "Lower (m3/s)": LOWER}
    return [
        write_table(directory / "flow.csv", months, **flows),
        write_table(directory / "creek.csv", days, **{"Creek (m3/s)": creek_flows}),
        write_table(directory / "rain.csv", months, **{"rain (mm)": RAIN}),
    ]


def build_basin_state(directory):
    data = combine_files([read_station_data(path).files[0] for path in write_basin_files(directory)])
    return ProjectState(data, forecast=ForecastState(ForecastSettings(models=("persistence",))))


def save_basin_project(directory, **fields):
    save_project(path := directory / "basin.hydrogui", replace(build_basin_state(directory), **fields))
    return path
