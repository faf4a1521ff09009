"""`hydrogui study`, `hydrogui dosing study` and their Python functions."""

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from dieboldmariano import dm_test

import hydrogui as hg
from hydrogui.cli import main
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.core.files import write_csv
from hydrogui.storage.plant_file import write_plant
from tests.core.runoff.synthetic import generate_flows

MODEL_OPTIONS = ("--trials", "3", "--lags", "pacf", "--sigmas", "4,16", "--gammas", "1,1e3", "--test-from", "2019-07")


@pytest.fixture(autouse=True)
def _lower_resolution(monkeypatch):
    monkeypatch.setattr("hydrogui.presentation.figures.rendering.RASTER_DPI", 50)


@pytest.fixture(scope="module")
def stations_path(tmp_path_factory):
    """Twelve years: a station with a gap in its test period, white noise, and one too short to model."""
    flows, noise = generate_flows(144), np.random.default_rng(0).normal(50, 5, 144)
    flows[130] = np.nan
    columns = {"month": pd.period_range("2010-01", periods=144, freq="M").astype(str), "Fen (m3/s)": flows}
    columns |= {"Noise (m3/s)": noise, "New (m3/s)": [*generate_flows(30), *[np.nan] * 114]}
    pd.DataFrame(columns).to_csv(path := tmp_path_factory.mktemp("input") / "stations.csv", index=False)
    return path


@pytest.fixture(scope="module")
def study_directory(stations_path, tmp_path_factory):
    """The study, beside the CSV files of `compare` and `decompose` with the same options."""
    directory, path = tmp_path_factory.mktemp("study"), str(stations_path)
    study_options = "--sensitivity-modes 2 --sensitivity-alphas 2000 --formats svg --positive-bias underestimate"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr("hydrogui.presentation.figures.rendering.RASTER_DPI", 50)
        assert main(["study", path, *MODEL_OPTIONS, *study_options.split(), "-o", str(directory)]) == 0
        assert main(["compare", path, *MODEL_OPTIONS, "--protocol", "published", "-o", str(directory / "c.csv")]) == 0
        assert main(["decompose", path, "--modes", "ceemdan", "--trials", "3", "-o", str(directory / "d.csv")]) == 0
    return directory


def read_sheet_table(directory, title, header_count=2):
    """Return the rows of the workbook's table whose title starts with `title`."""
    for sheet in openpyxl.load_workbook(directory / "study.xlsx"):
        rows = list(sheet.values)
        for index, row in enumerate(rows):
            if str(row[0]).startswith(title):
                body = rows[index + 1 + header_count :]
                return body[: next((i for i, cells in enumerate(body) if cells[1] is None), None)]
    raise AssertionError(f"no table titled {title!r}")


def read_backtest(directory, station, model, protocol):
    rows = pd.read_csv(directory / "c.csv").dropna(subset="observed")
    return rows[(rows.station == station) & (rows.model == model.lower()) & (rows.protocol == protocol)]


def compute_errors(rows):
    errors = rows.forecast - rows.observed
    nse = 1 - (errors**2).mean() / rows.observed.var(ddof=0)
    return [errors.abs().mean(), (errors**2).mean() ** 0.5, 100 * (errors / rows.observed).abs().mean(), nse]


def test_tables_match_csv_output(study_directory):
    table_1, table_4 = (read_sheet_table(study_directory, title) for title in ("Table 1.", "Table 4."))
    assert (len(table_1), len(table_4)) == (8, 12)
    for station, model, *values in table_1:
        expected = compute_errors(read_backtest(study_directory, station, model, "published"))
        assert values[4:8] == pytest.approx(expected)
    for station, model, *values in table_4:
        rows = read_backtest(study_directory, station, model, "past-only")
        underestimate = 100 * (1 - rows.forecast.sum() / rows.observed.sum())
        assert values[3:8] == pytest.approx([*compute_errors(rows), underestimate])
    word_rows = next(t for t in docx.Document(study_directory / "study.docx").tables if len(t.columns) == 10).rows[2:]
    for word_row, row in zip(word_rows, table_1, strict=True):
        assert [float(cell.text) for cell in word_row.cells[2:]] == pytest.approx(row[2:10], rel=1e-3, abs=0.051)


def test_significance_matches_independent_test_of_csv_output(study_directory):
    table = read_sheet_table(study_directory, "Table 5.")
    assert len(table) == 12
    for station, first_model, second_model, *values in table:
        first, second = (
            read_backtest(study_directory, station, model, "published") for model in (first_model, second_model)
        )
        expected = dm_test(first.observed.tolist(), first.forecast.tolist(), second.forecast.tolist())
        assert values[:2] == pytest.approx(expected, abs=1e-6)
        assert values[2] >= values[1]


def test_figure_2_tables_and_map_share_one_decomposition(study_directory):
    expected = pd.read_csv(study_directory / "d.csv").query("station == 'Fen'").dropna(axis="columns")
    expected = expected.filter(regex="mode_|residual").to_numpy()
    modes = read_sheet_table(study_directory, "Fen · ", 1)
    np.testing.assert_allclose([row[2 : 2 + expected.shape[1]] for row in modes], expected, atol=1e-8)
    mode_count, groups = expected.shape[1] - 1, read_sheet_table(study_directory, "Table 2.")[0]
    assert sorted(map(int, f"{groups[1]},{groups[5]}".split(","))) == list(range(1, mode_count + 1))
    cell = next(row for row in read_sheet_table(study_directory, "Test scores", 1) if row[2] == mode_count)
    assert cell[3] == pytest.approx(read_sheet_table(study_directory, "Table 1.")[3][9])


def test_document_states_settings_and_grades_only_in_marked_table(study_directory):
    document = docx.Document(study_directory / "study.docx")
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    for expected in ("3 trials", "999 sifts", "partial autocorrelation", "σ (of 4, 16)", "New was skipped"):
        assert expected in text
    assert "Table 3. The paper's grades of the hindcast: not a grade of forecasts" in text
    assert sum("Grade" in table._tbl.xml or "Below C" in table._tbl.xml for table in document.tables) == 1
    assert "did best at Noise at lead 1, but" in text
    assert read_sheet_table(study_directory, "Table S1.")[0][3].strftime("%Y-%m") == "2019-07"
    names = sorted(path.name for path in (study_directory / "figures").iterdir())
    assert names == [f"figure{number}.svg" for number in (2, 3, 4, 5, "S1")]
    assert len(document.inline_shapes) == 5


def test_python_function_returns_the_rows_of_compare(study_directory, stations_path, tmp_path):
    options = {"trials": 3, "lags": "pacf", "sigmas": [4, 16], "gammas": [1, 1e3], "test_from": "2019-07"}
    stations = hg.read_stations(stations_path)
    rows = hg.write_runoff_study(
        stations, tmp_path / "a" / "b", station="Fen", no_sensitivity=True, formats="pdf", **options
    )
    np.testing.assert_allclose(rows.forecast, pd.read_csv(study_directory / "c.csv").query("station == 'Fen'").forecast)
    assert sorted(path.name for path in (tmp_path / "a/b/figures").iterdir()) == [f"figure{n}.pdf" for n in (2, 3, 4)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("decompose --method emd --alpha 30", "--alpha has no effect with --method emd"),
        ("decompose --method emd --noise 0", "--noise has no effect"),
        ("decompose --seed 1", "--seed has no effect"),
        ("decompose --method ceemdan --dc", "--dc has no effect"),
        ("decompose --method emd --modes ceemdan", "only to VMD"),
        ("compare --models lssvm --modes 4", "--modes has no effect with --models lssvm"),
        ("compare --lags 6", "only to --protocol published"),
        ("compare --models persistence --protocol published", "only to the LSSVM models"),
        ("forecast --models emd-lssvm --suggest", "--suggest has no effect"),
        ("study --modes many", "not many"),
        ("study --sigmas 1,x", "not 1, x"),
        ("study --test-from 2030-01", "before the test period starts in 2030-01"),
        ("study --test-from 2019-01 --test-months 5", "not both"),
        ("study --test-from 2019-01 --test-to 2018-01", "cannot end in 2018-01"),
        ("study --sensitivity-modes 2.5", "whole numbers"),
        ("study --sensitivity-modes 2 --no-sensitivity", "no effect"),
        ("study --formats jpg", "not jpg"),
        ("study --figure-width nan", "figure_width"),
        ("study --figure-width 60 --font-size 14", "at least 112 mm"),
    ],
)
def test_invalid_option_is_rejected_without_output(command, stations_path, tmp_path, arguments, cause):
    name, *options = arguments.split()
    status, _summary, errors = command(name, stations_path, *options, "-o", tmp_path / "out")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in errors


def test_vmd_option_with_the_default_model_is_reported(command, stations_path):
    status, summary, _errors = command("forecast", stations_path, "--station", "Fen", "--leads", 1, "--alpha", 500)
    assert status == 0 and "--alpha has no effect with --models best" in summary


def test_dosing_study_is_held_out_and_matches_advice(command, tmp_path):
    simulation = simulate_plant(SimulationSettings(hours=1000, has_sensor_faults=False))
    log, log_path, plant_path = simulation.log, tmp_path / "log.csv", tmp_path / "plant.toml"
    columns = [np.datetime_as_string(log.times).tolist(), *(values.tolist() for values in log.columns.values())]
    write_csv(log_path, ["time", *log.columns], zip(*columns, strict=True))
    write_plant(plant_path, simulation.plant)
    options = ("--plant", plant_path, "--epochs", 1, "--window-steps", 4, "--hidden-size", 4, "--formats", "png")
    assert command("dosing", "study", log_path, *options, "-o", tmp_path / "command")[0] == 0
    frame = hg.read_plant_log(log_path, plant := hg.read_plant(plant_path))
    models = hg.write_dosing_study(
        frame, plant, tmp_path / "api", epochs=1, window_steps=4, hidden_size=4, formats="svg"
    )
    workbook = openpyxl.load_workbook(tmp_path / "command/study.xlsx")
    for method, model in models.items():
        assert not model.is_refitted
        steps = [row for row in workbook[method.title()].values if hasattr(row[0], "hour")]
        expected = hg.advise_doses(model, frame, start=steps[0][0]).dose
        np.testing.assert_allclose([row[2] for row in steps], expected)
    assert sorted(path.name for path in (tmp_path / "command/figures").iterdir()) == [
        f"figure{n}.png" for n in (2, 3, 4, 5)
    ]
    document = docx.Document(tmp_path / "command/study.docx")
    assert "n = 4 steps with a hidden size of 4" in "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert "Simulated" in document.sections[0].header.paragraphs[0].text
