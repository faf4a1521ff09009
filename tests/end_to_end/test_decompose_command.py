"""`hydrogui decompose`."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hydrogui.core import emd, vmd


@pytest.fixture
def stations():
    noise = np.random.default_rng(0).normal(size=(2, 121))
    upper, lower = (20 * np.exp(np.sin(np.arange(121) * np.pi / 6) + 0.3 * noise)).round(3)
    return pd.DataFrame({"month": pd.period_range("1980-01", periods=121, freq="M"), "上静游": upper, "Lower": lower})


@pytest.fixture
def run_decompose(command, tmp_path, stations):
    def run(*options, output="modes.csv"):
        stations.to_csv(tmp_path / "river.csv", index=False)
        return (*command("decompose", tmp_path / "river.csv", *options, "-o", tmp_path / output), tmp_path / output)

    return run


def test_output_matches_vmd_function(run_decompose, stations):
    status, summary, _errors, path = run_decompose("--modes", 3, "--alpha", 500)
    modes = pd.read_csv(path)
    assert status == 0
    assert list(modes) == ["station", "month", "mode_1", "mode_2", "mode_3", "residual", "filled"]
    for name in ("上静游", "Lower"):
        station_modes = modes[modes.station == name]
        assert f"{name}, 1980-01 to 1990-01: VMD with K = 3 and α = 500" in summary
        assert station_modes.month.tolist() == stations.month.astype(str).tolist()
        np.testing.assert_allclose(station_modes.iloc[:, 2:5].T, vmd(stations[name], 3, 500).modes)
        np.testing.assert_allclose(station_modes.iloc[:, 2:6].sum(axis=1), stations[name])


def test_missing_modes_are_empty_columns(run_decompose, stations):
    stations["Lower"] = 30 + np.sin(np.arange(121)).round(6)
    modes = pd.read_csv(run_decompose("--method", "emd")[3])
    mode_counts = modes.groupby("station").count().filter(like="mode_").gt(0).sum(axis=1)
    assert mode_counts["Lower"] == len(emd(stations.Lower).modes) < mode_counts["上静游"]


def test_gaps_are_filled_and_flagged(run_decompose, stations):
    stations.loc[[40, 41], "Lower"] = np.nan
    _status, summary, _errors, path = run_decompose("--station", "Lower", "--method", "ceemdan", "--trials", 5)
    modes = pd.read_csv(path)
    assert modes.month[modes.filled == 1].tolist() == ["1983-05", "1983-06"]
    assert modes.notna().all().all()
    assert "marked: 2" in summary


def test_failed_station_does_not_stop_batch(run_decompose, stations):
    stations.loc[10:, "Lower"] = np.nan
    status, summary, _errors, path = run_decompose("--anomalies", "--suggest")
    assert status == 0
    assert "Lower was not decomposed" in summary
    assert set(pd.read_csv(path).station) == {"上静游"}
    status, _summary, errors, path = run_decompose("--anomalies", "--station", "Lower", output="none.csv")
    assert (status, path.exists()) == (2, False)
    assert "river.csv" in errors


def test_warnings_are_printed(run_decompose):
    assert "did not converge in 2 iterations" in run_decompose("--max-iterations", 2)[1]
    assert "overlap" in run_decompose("--modes", 12, "--alpha", 5)[1]


def test_workbook_has_summary_and_values(run_decompose, stations):
    workbook = openpyxl.load_workbook(run_decompose("--station", "Lower", output="modes.xlsx")[3])
    assert "Share of variance" in {cell for row in workbook["Lower"].values for cell in row}
    assert set(stations.Lower) <= {row[1] for row in workbook["Lower values"].values}


@pytest.mark.parametrize(
    ("options", "output", "cause"),
    [
        (["--modes", 0], "out.csv", "modes must be"),
        (["--alpha", "nan"], "out.csv", "alpha must be"),
        (["--suggest", "--modes", 4], "out.csv", "--suggest"),
        ([], "out.docx", ".csv, .xlsx"),
    ],
)
def test_invalid_options_write_no_file(run_decompose, options, output, cause):
    status, _summary, errors, path = run_decompose(*options, output=output)
    assert (status, path.exists()) == (2, False)
    assert cause in errors


def test_input_is_never_overwritten(run_decompose):
    status, _summary, _errors, path = run_decompose(output="river.csv")
    assert status == 2
    assert "Lower" in pd.read_csv(path)
