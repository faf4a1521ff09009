import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.records import ShiftEntry
from hydrogui.core.errors import InputError
from hydrogui.presentation.export.writer import write_report
from hydrogui.storage.shift_log import append_shift_entry, read_shift_entries
from hydrogui.workers.dosing_jobs import load_shift_report

FIRST_ENTRY = ShiftEntry(
    datetime(2024, 7, 1, 8, 5), 18.5, 17.2, "ok", "product", "李工", "暴雨前加量", {"raw_ntu": 42.0}
)


@pytest.fixture
def path(tmp_path, saved_directory):
    return Path(shutil.copy(saved_directory / "shift_log_v1.sqlite", tmp_path / "班 log #1.sqlite"))


def test_version_1_file_read_and_appended(path):
    assert read_shift_entries(path)[1] == FIRST_ENTRY
    append_shift_entry(path, later := replace(FIRST_ENTRY, time=datetime(2025, 1, 1)))
    assert (len(read_shift_entries(path)), read_shift_entries(path, limit=1)) == (3, (later,))


@settings(max_examples=10)
@given(text=st.text() | st.just("'); DROP TABLE entries; --"), dose=st.floats(0, 1000))
def test_entry_round_trip(tmp_path_factory, text, dose):
    path = tmp_path_factory.mktemp("shift") / "log.sqlite"
    assert read_shift_entries(path) == () and not path.exists()
    append_shift_entry(path, entry := replace(FIRST_ENTRY, dose=dose, reason=text, operator=text))
    assert read_shift_entries(path) == (entry,)


def test_crash_during_write_preserves_entries(path):
    script = (
        "import os, sqlite3, sys; log = sqlite3.connect(sys.argv[1]); log.execute('PRAGMA cache_size = 1');"
        "log.execute('UPDATE entries SET reason = zeroblob(500000)'); os._exit(1)"
    )
    original_bytes = path.read_bytes()
    subprocess.run([sys.executable, "-c", script, path], check=False)
    assert path.read_bytes() != original_bytes
    assert read_shift_entries(path)[1] == FIRST_ENTRY


@pytest.mark.parametrize(
    ("corruption", "cause"),
    [
        ("PRAGMA user_version = 2", "newer hydrogui"),
        ("PRAGMA application_id = 7", "not a shift log"),
        ("DROP TABLE entries; CREATE TABLE entries (other)", "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"time,dose\n" * 100, "not a shift log"),
    ],
)
def test_newer_or_corrupt_file_rejected_and_unmodified(path, corruption, cause):
    if callable(corruption):
        path.write_bytes(corruption(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(corruption)
    original_bytes = path.read_bytes()
    for operation in (read_shift_entries, lambda path: append_shift_entry(path, FIRST_ENTRY)):
        with pytest.raises(InputError, match=cause):
            operation(path)
    assert path.read_bytes() == original_bytes


def test_missing_directory_named_in_error(tmp_path):
    with pytest.raises(InputError, match=r"missing.*cannot be used"):
        append_shift_entry(tmp_path / "missing" / "log.sqlite", FIRST_ENTRY)


def test_export_writes_dates_as_dates_and_formulas_as_text(path, tmp_path):
    append_shift_entry(path, replace(FIRST_ENTRY, time=datetime(2025, 1, 1), reason="=1+1"))
    write_report(tmp_path / "log.xlsx", load_shift_report(path))
    cells = {cell.value: cell for row in openpyxl.load_workbook(tmp_path / "log.xlsx")["Shift log"] for cell in row}
    assert {FIRST_ENTRY.time, 18.5, 42, "暴雨前加量", "Simulated"} <= cells.keys()
    assert cells["=1+1"].data_type == "s"
