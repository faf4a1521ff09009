"""Commands and Python functions on several files and on projects."""

import argparse
import inspect
import shutil
from dataclasses import replace
from datetime import date

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import hydrogui as hg
from hydrogui.cli import issue
from hydrogui.core.runoff import DisplaySettings, ForecastSettings, ModelSetup
from hydrogui.core.tables.stations import Correction, rename_series
from hydrogui.storage.project_file import load_project, save_project
from hydrogui.storage.project_state import ForecastState
from hydrogui.storage.source_paths import relocate_sources
from hydrogui.workers import project_routines
from tests.basin_files import (
    CREEK,
    FIRST_MONTH,
    MONTHS,
    UPPER,
    build_basin_state,
    expand_to_days,
    save_basin_project,
    write_basin_files,
    write_table,
)

VERIFY_COLUMNS = ["station", "issued", "month", "lead", "forecast", *(f"q{p}" for p in range(10, 100, 10)), "observed"]


@pytest.fixture
def project(tmp_path):
    (directory := tmp_path / "basin").mkdir()
    return save_basin_project(directory)


@pytest.fixture
def issued_project(project, command):
    assert command("issue", project)[0] == 0
    return project


@pytest.fixture
def run_to_frame(command, tmp_path):
    def run_command(*arguments):
        status, _summary, errors = command(*arguments, "-o", tmp_path / "out.csv")
        assert (status, errors) == (0, "")
        return pd.read_csv(tmp_path / "out.csv")

    return run_command


def test_daily_and_monthly_files_are_converted_together(run_to_frame, tmp_path):
    table = run_to_frame("convert", *write_basin_files(tmp_path))
    assert list(table) == ["month", "Upper", "Lower", "Creek", "rain"]
    np.testing.assert_allclose(table["Creek"], CREEK[:132])


def test_name_conflict_names_both_files_and_the_answers(command, run_to_frame, tmp_path):
    paths = [write_table(tmp_path / f"{i}.csv", MONTHS[i : i + 24], **{"Mill (m3/s)": UPPER[i:]}) for i in (0, 24)]
    status, _summary, errors = command("convert", *paths)
    assert status == 2 and all(text in errors for text in ("0.csv and 24.csv", "--same-name join", "separate"))
    assert run_to_frame("convert", *paths, "--same-name", "join")["Mill"].tolist() == UPPER[:48].tolist()
    assert list(run_to_frame("convert", *paths, "--same-name", "separate"))[1:] == ["0 Mill", "24 Mill"]
    assert hg.read_stations(paths, same_name="join")["Mill"].tolist() == UPPER[:48].tolist()


def test_project_supplies_corrections_and_names(run_to_frame, tmp_path):
    corrections = [Correction("Upper", FIRST_MONTH, 7.0), Correction("Creek", FIRST_MONTH + 1, 9.0)]
    data = rename_series(build_basin_state(tmp_path).station_data.with_corrections(corrections), "Upper", "Mill")
    table = run_to_frame("convert", path := save_basin_project(tmp_path, station_data=data))
    assert (table["Mill"][0], table["Creek"][1]) == (7, 9)
    monthly = hg.aggregate_to_months(hg.read_stations(path))
    np.testing.assert_allclose(monthly[["Mill", "Lower", "Creek"]], table[["Mill", "Lower", "Creek"]])


@pytest.mark.parametrize("name", ["forecast", "issue"])
def test_saved_season_total_is_in_every_output_format(command, run_to_frame, tmp_path, name):
    state = ForecastState(ForecastSettings(models=("climatology",)), display_settings=DisplaySettings(season=(5, 8)))
    arguments = name, save_basin_project(tmp_path, forecast=state), "--station", "Upper"
    total = run_to_frame(*arguments).season_total[0]
    for suffix in ("xlsx", "docx"):
        assert command(*arguments, "-o", tmp_path / f"out.{suffix}")[0] == 0
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx") for row in sheet.values for cell in row]
    assert pytest.approx(total) in cells
    paragraphs = [paragraph.text for paragraph in docx.Document(tmp_path / "out.docx").paragraphs]
    assert any("June" in text and f"{total:.3g}" in text for text in paragraphs), paragraphs


def test_options_override_project_settings(run_to_frame, tmp_path):
    forecast = ForecastState(
        ForecastSettings(models=("climatology",), lead_count=2), display_settings=DisplaySettings("L/s")
    )
    setup = ModelSetup(training_period="from", training_start=FIRST_MONTH + 12)
    path = save_basin_project(tmp_path, forecast=forecast, setup=setup)
    table = run_to_frame("forecast", path, "--station", "Upper")
    assert table["forecast"].tolist() == pytest.approx([1000 * UPPER[index:132:12].mean() for index in (12, 13)])
    table = run_to_frame("forecast", path, "--station", "Upper", "--leads", 12, "--training", "automatic")
    assert (len(table), table["forecast"][0]) == (12, pytest.approx(1000 * UPPER[:132:12].mean()))
    assert "mode_8" in run_to_frame("decompose", path, "--station", "Upper")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert -o rain.csv", "one of the inputs"),
        ("forecast --traces rain.csv", "one of the inputs"),
        ("issue -o flow.csv", "one of the inputs"),
        ("verify -o creek.csv", "one of the inputs"),
        ("convert flow.csv", "must be the only input"),
        ("convert --decimal comma", "--decimal does not apply"),
        ("verify", "Nothing has been issued"),
    ],
)
def test_invalid_use_of_a_project_changes_nothing(command, project, monkeypatch, arguments, message):
    monkeypatch.chdir(project.parent)
    contents = {path: path.read_bytes() for path in project.parent.iterdir()}
    name, *options = arguments.split()
    status, _summary, errors = command(name, project.name, *options)
    assert status == 2 and message in errors
    assert {path: path.read_bytes() for path in project.parent.iterdir()} == contents


def test_monthly_routine(command, run_to_frame, project):
    forecast = run_to_frame("forecast", project)
    assert run_to_frame("issue", project)["forecast"].equals(forecast["forecast"])
    assert "no new issue" in command("issue", project)[1]
    table = run_to_frame("verify", project)
    assert list(table)[:15] == VERIFY_COLUMNS and table["observed"].isna().all()
    assert table[["station", "month", "forecast", "q90"]].equals(forecast[["station", "month", "forecast", "q90"]])
    write_basin_files(project.parent, 144, rating_factor=1.3)
    saved_bytes = project.read_bytes()
    np.testing.assert_allclose(run_to_frame("verify", project)["observed"][:12], 1.3 * UPPER[132:144])
    assert project.read_bytes() == saved_bytes
    assert "Issue 2 of 2011-12-31" in command("issue", project)[1]
    assert run_to_frame("verify", project, "--station", "creek")["number"].tolist() == [1] * 12 + [2] * 12


def test_month_in_progress_is_issued_but_not_verified(command, run_to_frame, issued_project):
    days, flows = expand_to_days(CREEK, 0, 133)
    write_table(
        issued_project.parent / "creek.csv", days[:-3], **{"Creek (m3/s)": flows + np.arange(len(days)) % 3 / 10}
    )
    hg.adjust_forecast(issued_project, station="Lower", value=4, reason="release")
    summary = command("issue", issued_project)[1]
    assert "Issue 2 of 2011-01-28" in summary and "adjustments for Lower" in summary
    table = run_to_frame("verify", issued_project, "--station", "Creek").query("lead == 1")
    assert table["status"].tolist() == ["superseded", "current"] and table["observed"].isna().all()
    write_basin_files(issued_project.parent, 133)
    table = run_to_frame("verify", issued_project).query("lead == 1")
    assert table.groupby("station", sort=False)["scored"].sum().to_dict() == {"Upper": 1, "Lower": 1, "Creek": 2}


def test_saved_issue_date_does_not_stall_the_routine(command, tmp_path):
    settings = ForecastSettings(models=("persistence",), issue_date=date(2010, 10, 31))
    path = save_basin_project(tmp_path, forecast=ForecastState(settings))
    summary = command("issue", path)[1]
    assert "Issue 1 of 2010-12-31" in summary and "were not used" in summary
    assert "Issue 2 of 2010-11-30" in command("issue", path, "--issue-date", "2010-11-30")[1]
    assert [item.is_retrospective for item in load_project(path).forecast.issues] == [False] * 3 + [True] * 3


def test_amendments_reach_every_report(command, run_to_frame, issued_project, tmp_path):
    assert "Select one with --station" in command("amend", issued_project, "--value", 3, "--reason", "x")[2]
    assert command("amend", issued_project, "--station", "Upper", "--value", 30, "--reason", "=release")[0] == 0
    assert "model's value for Upper. 2011-01 adjusted to 30" in command("issue", issued_project)[1]
    assert command("amend", issued_project, "--station", "Lower", "--withdraw", "--reason", "iced gauge")[0] == 0
    write_basin_files(issued_project.parent, 144)
    table = run_to_frame("verify", issued_project)
    assert (table["adjusted"][0], table["adjustment_reason"][0], table["status"][12]) == (30, "'=release", "withdrawn")
    assert table.groupby("station", sort=False)["scored"].sum().tolist() == [12, 0, 12]
    for name in ("report.xlsx", "report.docx"):
        assert command("verify", issued_project, "-o", tmp_path / name)[0] == 0
    workbook, document = openpyxl.load_workbook(tmp_path / "report.xlsx"), docx.Document(tmp_path / "report.docx")
    assert {"By station", "By lead", "By year", "Reliability", "Adjustments", "Issues"} <= set(workbook.sheetnames)
    assert [cell.data_type for row in workbook["Issued values"] for cell in row if cell.value == "=release"] == ["s"]
    assert any("GB/T 22482-2008" in paragraph.text for paragraph in document.paragraphs)
    assert any("iced gauge" in cell.text for table in document.tables for cell in table.columns[-1].cells)
    headers = [" ".join(cell.text for cell in table.rows[0].cells).lower() for table in document.tables]
    assert all("climatology" in header for header in headers if "pass rate" in header)


def test_repeated_issue_writes_the_bulletin_with_its_adjustment(command, issued_project, tmp_path):
    hg.adjust_forecast(issued_project, station="Upper", value=31.4, reason="planned release")
    assert command("issue", issued_project, "--issuer", "Fen Bureau", "-o", tmp_path / "bulletin.docx")[0] == 0
    text = "".join(docx.Document(tmp_path / "bulletin.docx").element.body.xpath(".//w:t/text()"))
    assert all(expected in text for expected in ("Fen Bureau", "31.4", "planned release"))
    assert len(load_project(issued_project).forecast.issues) == 3


def test_python_takes_every_option_of_issue():
    issue.add_arguments(parser := argparse.ArgumentParser())
    option_names = vars(parser.parse_args(["basin.hydrogui"])).keys() - {"report_suffixes"}
    assert inspect.signature(hg.issue_forecasts).parameters.keys() == option_names


def test_python_equals_the_commands(run_to_frame, project):
    assert len(hg.issue_forecasts(project, station=["Upper", "Lower"])) == 24
    hg.adjust_forecast(project, station="Upper", month=pd.Period("2011-03"), value=4, reason="release")
    hg.withdraw_issue(project, station="Lower", reason="iced gauge")
    write_basin_files(project.parent, 140)
    frame, table = hg.verify_forecasts(project), run_to_frame("verify", project)
    assert list(frame) == list(table) and frame["status"].tolist() == table["status"].tolist()
    np.testing.assert_allclose(frame[["forecast", "observed", "adjusted"]], table[["forecast", "observed", "adjusted"]])
    assert (frame["adjusted"][2], frame["issued"][0]) == (4, pd.Timestamp("2010-12-31"))


def test_missing_file_stops_issue_but_not_verify(command, issued_project):
    (issued_project.parent / "rain.csv").unlink()
    assert "rain.csv was not found" in command("issue", issued_project)[2]
    status, summary, _errors = command("verify", issued_project)
    assert status == 0 and "was not reloaded" in summary


def test_issue_does_not_overwrite_a_concurrent_save(command, project, monkeypatch):
    def save_and_create_issues(*arguments, create_issues=project_routines.create_issues):
        save_project(project, replace(load_project(project), selected_station="Creek"))
        return create_issues(*arguments)

    monkeypatch.setattr(project_routines, "create_issues", save_and_create_issues)
    assert "another window" in command("issue", project)[2]
    assert load_project(project).selected_station == "Creek"


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_transferred_project_reloads_its_own_files(command, project, tmp_path, transfer):
    transfer(project.parent, directory := tmp_path / "moved")
    write_basin_files(directory, 135)
    assert "2011-03-31" in command("issue", directory / project.name)[1]


def test_project_moved_alone_keeps_its_paths(command, project, tmp_path):
    assert command("issue", project.rename(tmp_path / project.name))[0] == 0


@pytest.mark.parametrize("saved_directory", ["", r"D:\汾河\projects"])
def test_files_are_found_after_a_move_from_windows(tmp_path, saved_directory):
    (directory := tmp_path / "data").mkdir()
    (tmp_path / "projects").mkdir()
    state = build_basin_state(directory)
    files = tuple(replace(file, path=rf"D:\汾河\data\{file.source}") for file in state.station_data.files)
    state = replace(state, station_data=replace(state.station_data, files=files))
    relocated = relocate_sources(state, saved_directory, tmp_path / "projects")
    assert relocated.station_data.files[0].path == str(directory / "flow.csv")


@pytest.mark.parametrize("name", ["project_v1.hydrogui", "project_v1_complete.hydrogui"])
def test_issues_of_format_1_are_verified(run_to_frame, saved_directory, name):
    issues = load_project(saved_directory / name).forecast.issues
    table = run_to_frame("verify", saved_directory / name)
    np.testing.assert_allclose(table["forecast"], np.concatenate([item.forecast.mean for item in issues]))
    assert (table["issued"][0], table["number"][0]) == (issues[0].issue_date, 1)
