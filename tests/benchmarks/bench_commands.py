"""Duration and peak memory of each command, with an empty cache."""

import tempfile
from pathlib import Path

from tests.benchmarks.inputs import PLANT_LOG_SIZES, STATION_FILE_SIZES, write_plant_files, write_station_file
from tests.benchmarks.measure import Measurement, profile_subprocess


def _measure_command(title, *arguments):
    _output, elapsed, peak = profile_subprocess(["-m", "hydrogui", *arguments])
    return Measurement(f"{title} (peak {peak:,.0f} MB)", elapsed, "s")


def run_benchmark():
    yield _measure_command("--version", "--version")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        _measure_command("compile the kernels", "compare", write_station_file(directory, "516 months"))
        for size in STATION_FILE_SIZES:
            station_file = write_station_file(directory, size)
            for command, suffix in (
                ("convert", "csv"),
                ("decompose", "csv"),
                ("compare", "csv"),
                ("forecast", "csv"),
                ("forecast", "docx"),
            ):
                yield _measure_command(
                    f"{command} to .{suffix}, {size}", command, station_file, "-o", directory / f"out.{suffix}"
                )
        for size in PLANT_LOG_SIZES:
            (log, plant), model, output = write_plant_files(directory, size), directory / "model", directory / "out.csv"
            yield _measure_command(f"dosing convert, {size}", "dosing", "convert", log, "--plant", plant, "-o", output)
            yield _measure_command(f"dosing train, {size}", "dosing", "train", log, "--plant", plant, "-o", model)
            yield _measure_command(f"dosing advise, {size}", "dosing", "advise", model, log, "-o", output)
