import os
import stat
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically, write_csv

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX file modes and types")
BLOCKED_WRITER = """
import pathlib, sys
from hydrogui.core.files import write_atomically
with write_atomically(pathlib.Path(sys.argv[1])) as path:
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def test_read_only_file_is_not_replaced(path):
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write_csv(path, ["new"], [])
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@posix_only
@given(mode=st.integers(0, 0o77).map(lambda bits: 0o600 | bits))
def test_mode_is_kept_during_and_after_write(path, mode):
    path.chmod(mode)
    os.utime(path, (0, 0))
    with write_atomically(path) as temporary_path:
        assert stat.S_IMODE(temporary_path.stat().st_mode) == mode
        temporary_path.write_text("new")
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "new")
    assert path.stat().st_mtime > 0


@posix_only
def test_new_file_has_default_mode(path):
    write_csv(new_path := path.with_name("new.csv"), ["new"], [])
    assert new_path.stat().st_mode == path.stat().st_mode


@posix_only
def test_special_file_is_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        write_csv(path, ["new"], [])
    assert path.is_fifo()


def test_part_file_is_deleted_only_after_its_writer_is_killed(path, qtbot):
    def count_part_files_after_write():
        write_csv(path.with_name("other.csv"), ["new"], [])
        return len(list(path.parent.glob(".*.part*")))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BLOCKED_WRITER, path], **pipes) as process:
        process.stdout.readline()
        assert count_part_files_after_write() == 1
        process.kill()
        process.wait()
        qtbot.waitUntil(lambda: count_part_files_after_write() == 0)  # a Windows launcher exits before its child
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("name", "age_seconds", "is_kept"),
    [
        (".0123456789ab.part.hydrogui", 7200, False),
        (".0123456789ab.part.hydrogui", 60, True),
        (".00000000-999999-0123456789ab.part", 7200, False),
        (".00000000-999999-0123456789ab.part.csv", 60, True),
        (".notes.part.csv", 7200, True),
        ("download.part", 7200, True),
    ],
)
def test_part_file_of_unknown_writer_is_deleted_by_age(path, name, age_seconds, is_kept):
    (part_path := path.with_name(name)).touch()
    os.utime(part_path, (time.time() - age_seconds,) * 2)
    write_csv(path, ["new"], [])
    assert part_path.exists() == is_kept
