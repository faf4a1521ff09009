"""The commands of dose trials and retraining, against their Python functions."""

from dataclasses import replace

import docx
import openpyxl
import pandas as pd
import pytest

import hydrogui as hg
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.dosing.datasets import build_log_dataset
from tests.core.dosing.simulated_trials import DAYS, START, get_table_model, get_trial_run


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Write the model, the trial and the log into the working directory, and return the log as a frame."""
    (trial, run), model = get_trial_run(), get_table_model()
    monkeypatch.chdir(tmp_path)
    hg.save_model(model, "model.hgdose")
    hg.save_trial(trial, "trial.hgtrial")
    write_dataset(tmp_path / "log.csv", build_log_dataset(replace(run.log, simulated=False), model.plant.columns))
    return hg.read_plant_log("log.csv", model.plant)


def test_trial_planned_and_advised(command, log):
    model, start = get_table_model(), log.index[START]
    options = ("--start", start, "--days", DAYS, "--floor", 60, "--seed", 4)
    status, summary, _ = command("dosing", "trial", "model.hgdose", *options, "-o", "new")
    assert status == 0 and "60% of the table's dose" in summary
    trial = hg.plan_dose_trial(model, start=start, days=DAYS, floor=60, seed=4)
    assert hg.load_trial("new") == trial

    command(
        "dosing", "advise", "model.hgdose", "log.csv", "--from", log.index[START - 2], "--trial", "new", "-o", "a.csv"
    )
    written, advice = pd.read_csv("a.csv"), hg.advise_doses(model, log, start=log.index[START - 2], trial=trial)
    assert written["dose"].tolist() == advice["dose"].tolist()
    assert written["trial_block"].fillna(0).tolist()[:11] == [0, 0, *[1] * 8, 2]
    assert (advice.query("trial_state == 'reduced'")["status"] == "trial").all() and (advice["status"] == "trial").any()


def test_trial_report_matches_python(command, log):
    arguments = ("dosing", "trial-report", "model.hgdose", "log.csv", "--trial", "trial.hgtrial")
    analysis = hg.analyze_dose_trial(get_table_model(), log, trial=get_trial_run()[0])
    status, summary, _ = command(*arguments, "-o", "report.xlsx")
    assert status == 0 and analysis.finding == "works" and analysis.summary[:100] in summary
    assert {"Trial result", "Plan", "Blocks"} <= set(openpyxl.load_workbook("report.xlsx").sheetnames)
    command(*arguments, "--table-only", "-o", "table.csv")
    pd.testing.assert_frame_equal(pd.read_csv("table.csv"), analysis.dose_table, check_dtype=False)
    analysis.save_report("table.docx", table_only=True)
    assert docx.Document("table.docx").tables[0].cell(0, 0).text == "Raw turbidity (NTU)"


def test_model_checked_and_retrained(command, log, tmp_path):
    assert command("dosing", "check-model", "model.hgdose", "log.csv", "-o", "check.csv")[0] == 0
    pd.testing.assert_frame_equal(
        pd.read_csv("check.csv"), hg.check_dosing_model(get_table_model(), log), check_dtype=False
    )
    old_bytes = (tmp_path / "model.hgdose").read_bytes()
    arguments = ("dosing", "retrain", "model.hgdose", "log.csv", "--trial", "trial.hgtrial", "-o")
    assert command(*arguments, "model.hgdose")[0] == 2
    status, summary, _ = command(*arguments, "new.hgdose")
    assert status == 0 and "The new model against the old" in summary and "Revised dose table" in summary
    assert hg.load_model("new.hgdose").trials == (get_trial_run()[0],)
    assert (tmp_path / "model.hgdose").read_bytes() == old_bytes


@pytest.mark.parametrize(
    ("old", "new"), [('"floor":0.5', '"floor":0.01'), ('"block_seconds":28800', '"block_seconds":0'), ("{", "")]
)
def test_damaged_trial_rejected(command, log, tmp_path, old, new):
    path = tmp_path / "trial.hgtrial"
    path.write_text(path.read_text().replace(old, new))
    status, _, error = command("dosing", "train", "log.csv", "--trial", path, "-o", "new.hgdose")
    assert status == 2 and "not a hydrogui dose trial" in error and not (tmp_path / "new.hgdose").exists()
