"""`hydrogui dosing convert`, `train` and `advise`."""

import csv

import pytest

from hydrogui.core.dosing.simulator import simulate_sample
from hydrogui.storage.plant_file import write_plant

SMALL_PLANT = 'time="t"\nstep="1h"\ndelay="1h"\nraw=["r"]\ndose={column="d",min=1,max=9}\noutlet.o.measure="turbidity"'


def read_rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def plant_path(tmp_path):
    write_plant(tmp_path / "plant.toml", simulate_sample()[1])
    return tmp_path / "plant.toml"


@pytest.mark.parametrize("method", ["guarded", "published"])
def test_convert_train_advise(command, tmp_path, plant_path, method):
    log, model, advice = (tmp_path / name for name in ("log.csv", "model", "advice.csv"))
    assert "Simulated" in command("dosing", "convert", "-o", log)[1]
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:1001]))
    options = ("--test-from", "2023/8/28", "--method", method, "--epochs", 1)
    status, summary, _ = command("dosing", "train", log, "--plant", plant_path, *options, "-o", model)
    assert status == 0
    assert all(
        text in summary for text in ("Simulated", "Test period from 2023-08-28", "Repeat the last value", "saving")
    )

    assert command("dosing", "advise", model, log, "--from", "2023-09-01 06:00", "-o", advice)[0] == 0
    rows = read_rows(advice)
    assert list(rows[0])[:7] == ["time", "dose", "status", "reason", "out_ntu", "out_ntu_low", "out_ntu_high"]
    assert (rows[0]["time"], rows[-1]["time"]) == ("2023-09-01 06:00:00", read_rows(log)[-1]["time"])
    assert all(2 <= float(row["dose"]) <= 100 and row["reason"] and row["data"] == "simulated" for row in rows)


def test_convert_averages_without_cleaning_or_shifting(command, tmp_path):
    (tmp_path / "log.csv").write_text(
        "t,r,d,o\n2024-01-01 00:00,2,5,-1\n2024-01-01 00:30,4,7,\n2024-01-01 02:00,9,8,3\n"
    )
    (tmp_path / "plant.toml").write_text(SMALL_PLANT)
    command("dosing", "convert", tmp_path / "log.csv", "--plant", tmp_path / "plant.toml", "-o", tmp_path / "out.csv")
    expected = "time,r,d,o\n2024-01-01 00:00:00,3,6,-1\n2024-01-01 01:00:00,,,\n2024-01-01 02:00:00,9,8,3\n"
    assert (tmp_path / "out.csv").read_text() == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "log.csv"], "--plant"),
        (["train", "absent.csv", "--plant", "plant.toml"], "absent.csv"),
        (["train", "--test-from", "July"], "not a date"),
        (["advise", "plant.toml"], "not a hydrogui dosing model"),
        (["advise", "absent"], "could not be read"),
    ],
)
def test_invalid_input_prints_one_error_and_writes_no_file(
    command, tmp_path, plant_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    status, summary, error = command("dosing", *arguments, "-o", "out")
    assert (status, summary, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not (tmp_path / "out").exists()


def test_dose_logged_on_change_is_forward_filled(command, tmp_path):
    (tmp_path / "log.csv").write_text(
        "t,r,d,o\n" + "".join(f"2024-01-01 0{h}:00,2,{d},1\n" for h, d in enumerate("5  7 "))
    )
    (tmp_path / "plant.toml").write_text(SMALL_PLANT)
    command("dosing", "convert", tmp_path / "log.csv", "--plant", tmp_path / "plant.toml", "-o", tmp_path / "out.csv")
    assert [row["d"] for row in read_rows(tmp_path / "out.csv")] == list("55577")


def test_input_is_never_overwritten(command, plant_path):
    original_bytes = plant_path.read_bytes()
    assert command("dosing", "convert", "--plant", plant_path, "-o", plant_path)[0] == 2
    assert plant_path.read_bytes() == original_bytes


@pytest.mark.parametrize("action", ["convert", "train"])
def test_simulated_plant_with_other_columns_than_sample_is_rejected(command, tmp_path, action):
    (tmp_path / "plant.toml").write_text("simulated=true\n" + SMALL_PLANT)
    status, _summary, error = command("dosing", action, "--plant", tmp_path / "plant.toml", "-o", tmp_path / "out")
    assert status == 2 and "Simulated sample lacks these columns" in error and not (tmp_path / "out").exists()


def test_lower_bound_survives_convert(command, tmp_path):
    (tmp_path / "log.csv").write_text(
        "time,r,d,o\n2024-01-01 00:00,50,5,0.5\n2024-01-01 00:30,>100,5,0.5\n2024-01-01 01:00,9,8,>1\n"
    )
    (tmp_path / "plant.toml").write_text(SMALL_PLANT.replace('time="t"', 'time="time"'))
    for source, target in (("log.csv", "once.csv"), ("once.csv", "twice.csv")):
        command("dosing", "convert", tmp_path / source, "--plant", tmp_path / "plant.toml", "-o", tmp_path / target)
        assert (
            tmp_path / target
        ).read_text() == "time,r,d,o\n2024-01-01 00:00:00,>75,5,0.5\n2024-01-01 01:00:00,9,8,>1\n"
