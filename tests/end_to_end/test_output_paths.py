"""A command that cannot write its output reports one message and leaves existing files unchanged."""

import os
import subprocess
import sys

import pytest

LIMITED_COMMAND = """
import resource, sys
from hydrogui import cli
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
sys.exit(cli.main(sys.argv[1:]))
"""


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("convert", "work.hydrogui"),
        ("convert", "table.XLSX"),
        ("convert", "table.parquet"),
        ("decompose", "modes.docx"),
        ("compare", "plant.hgdose"),
        ("forecast", "shift log.sqlite"),
        ("dosing convert", "plant.toml"),
        ("dosing train", "work.hydrogui"),
        ("dosing train", "log.csv"),
    ],
)
def test_suffix_of_another_format_is_rejected(command, tmp_path, arguments, name):
    (path := tmp_path / name).write_text("old")
    status, _summary, errors = command(*arguments.split(), "-o", path)
    assert (status, path.read_text()) == (2, "old")
    assert "must end in" in errors


@pytest.mark.parametrize("name", ["table", "Fen 2027.01.CSV"])
def test_csv_suffix_is_optional_and_case_insensitive(command, tmp_path, name):
    assert command("convert", "-o", tmp_path / name)[0] == 0
    assert "Trenton" in (tmp_path / name).read_text(encoding="utf-8")


def test_link_to_input_is_rejected(command, tmp_path):
    command("convert", "-o", source := tmp_path / "river.csv")
    os.link(source, tmp_path / "link.csv")
    assert "one of the inputs" in command("convert", source, "-o", tmp_path / "link.csv")[2]


def test_read_only_output_is_rejected_before_input_is_read(command, tmp_path):
    (path := tmp_path / "out.csv").touch(0o444)
    assert "read-only" in command("convert", tmp_path / "missing.csv", "-o", path)[2]


@pytest.mark.skipif(sys.platform == "win32", reason="simulates a full disk with RLIMIT_FSIZE")
@pytest.mark.parametrize("suffix", [".xlsx", ".docx"])
def test_full_disk_gives_one_message(command, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    arguments = ["forecast", "--station", "Trenton", "--models", "climatology", "-o", path]
    assert command(*arguments)[0] == 0
    original_bytes = path.read_bytes()
    python = [sys.executable, "-B", "-W", "ignore::SyntaxWarning", "-c", LIMITED_COMMAND]
    process = subprocess.run([*python, *arguments], capture_output=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    (message,) = process.stderr.splitlines()
    assert process.returncode == 2 and b"could not be written" in message
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], original_bytes)
