import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.storage.migrations import PROJECT_VERSION
from hydrogui.storage.project_file import load_project, save_project
from hydrogui.storage.project_state import ProjectState

# Saves over argv[1] with files limited to 100 bytes. The system then ends the process, or fails the write.
SIZE_LIMITED_SAVE = """
import resource, signal, sys
from pathlib import Path
from hydrogui.storage.project_state import ProjectState
from hydrogui.storage.project_file import save_project
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
save_project(Path(sys.argv[1]), ProjectState(selected_station="new"))
"""


@pytest.fixture(scope="module")
def project_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "work.hydrogui"
    save_project(path, ProjectState(selected_station="华县"))
    return path.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("signal_handler", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_interrupted_save_preserves_the_existing_file(project_bytes, tmp_path, signal_handler):
    path = tmp_path / "work.hydrogui"
    path.write_bytes(project_bytes)
    result = subprocess.run(
        [sys.executable, "-B", "-c", SIZE_LIMITED_SAVE, path, signal_handler], capture_output=True, text=True
    )
    if signal_handler == "SIG_DFL":
        assert result.returncode < 0
        assert [part.stat().st_size for part in tmp_path.glob(".*.part*")] == [100]
    else:
        assert "could not be written" in result.stderr
        assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == project_bytes


@given(st.data())
def test_corruption_is_rejected_or_harmless(project_bytes, tmp_path, data):
    index = data.draw(st.integers(0, len(project_bytes) - 1))
    flipped = (
        project_bytes[:index]
        + bytes([project_bytes[index] ^ data.draw(st.integers(1, 255))])
        + project_bytes[index + 1 :]
    )
    (tmp_path / "bad.hydrogui").write_bytes(data.draw(st.sampled_from([project_bytes[:index], flipped])))
    try:
        outcome = load_project(tmp_path / "bad.hydrogui").selected_station
    except InputError as error:
        outcome = str(error)
    assert outcome == "华县" or outcome.startswith("bad.hydrogui")


def test_newer_format_is_reported(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.hydrogui", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"version": PROJECT_VERSION + 1, "written_by": "9.0"}))
    with pytest.raises(InputError, match=r"9\.0, which is newer"):
        load_project(tmp_path / "new.hydrogui")
