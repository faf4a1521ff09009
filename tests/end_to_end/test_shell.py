"""Standard streams and wildcards, where Windows differs from other systems."""

import os
import subprocess
import sys

import pytest

PLANT = 'time="t"\nstep="1h"\ndelay="1h"\nraw=["r"]\ndose={column="d",min=1,max=9}\noutlet.o.measure="turbidity"'


def run_process(*arguments, **streams):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    python = [sys.executable, "-W", "ignore::SyntaxWarning"]  # PyEMD warns when it is compiled
    return subprocess.run([*python, "-m", "hydrogui", *arguments], env=environment, **streams)


def test_redirected_streams_are_utf8(tmp_path):
    output = run_process("convert", "-o", tmp_path / "黄河.csv", capture_output=True).stdout.decode()
    assert "黄河.csv" in output
    assert "³/s" in output
    assert "渭河.csv" in run_process("convert", tmp_path / "渭河.csv", capture_output=True).stderr.decode()


@pytest.mark.parametrize("argument", ["convert", "--help"])
def test_closed_pipe_is_not_an_error(argument):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = run_process(argument, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.fixture
def log_directory(tmp_path):
    directory = tmp_path / "logs [2024]"
    directory.mkdir()
    (directory / "plant.toml").write_text(PLANT)
    (directory / "~$log0.csv").write_text("lock")
    for hour in range(3):
        (directory / f"log{hour}.csv").write_text(f"t,r,d,o\n2024-01-13 0{hour}:00,{hour + 1},5,1\n")
    return directory


@pytest.mark.parametrize("pattern", ["log*.csv", "log?.csv", "*.csv"])
def test_wildcards_select_every_log(command, log_directory, tmp_path, pattern):
    output = tmp_path / "out.csv"
    command("dosing", "convert", log_directory / pattern, "--plant", log_directory / "*.toml", "-o", output)
    assert [line.split(",")[1] for line in output.read_text().splitlines()] == ["r", "1", "2", "3"]


def test_wildcard_match_cannot_be_overwritten(command, log_directory):
    options = ("--plant", log_directory / "plant.toml", "-o", log_directory / "log1.csv")
    status, _, error = command("dosing", "convert", log_directory / "log*.csv", *options)
    assert status == 2
    assert "one of the inputs" in error


@pytest.mark.parametrize(("pattern", "message"), [("*.xlsx", "No file matches"), ("log*.csv", "matches 3 files")])
def test_wildcard_for_one_file_needs_one_match(command, log_directory, pattern, message):
    status, _, error = command("verify", log_directory / pattern)
    assert status == 2
    assert message in error
