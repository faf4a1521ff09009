import pandas as pd
import pytest


@pytest.fixture
def run_to_csv(command, tmp_path):
    """Run a command with `-o`, and return the CSV that it writes."""

    def run(*arguments):
        status, _summary, errors = command(*arguments, "-o", tmp_path / "expected.csv")
        assert status == 0, errors
        return pd.read_csv(tmp_path / "expected.csv", encoding="utf-8-sig")

    return run


@pytest.fixture
def write_frame(tmp_path):
    """Write a DataFrame as CSV below an optional title line, and return the path."""

    def write(frame, name="stations.csv", title=""):
        (tmp_path / name).write_text(title + frame.to_csv(lineterminator="\n"), encoding="utf-8")
        return tmp_path / name

    return write
