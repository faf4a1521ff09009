import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hydrogui import cli
from hydrogui.core.i18n import set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HYDROGUI_LANGUAGE"] = "en"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The directory of real records, which may not be redistributed."""
    directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("the real records at ../shared/data are absent")
    return directory


@pytest.fixture(scope="session")
def saved_directory():
    """The directory of files saved in released formats."""
    return Path(__file__).parent / "saved"


@pytest.fixture(autouse=True)
def _isolate_home(tmp_path_factory, monkeypatch):
    """Give each test its own preferences, logs and autosaves, and reset the language to English."""
    monkeypatch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
    set_language("en")


@pytest.fixture
def command(capsys):
    """Run a command in this process; returns (exit status, standard output, standard error)."""

    def run_command(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run_command
