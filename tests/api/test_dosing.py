"""The dosing functions against their commands."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hydrogui as hg
from hydrogui.storage.plant_file import write_plant
from tests.api.comparison import assert_matches_csv, to_arguments

pytestmark = pytest.mark.filterwarnings("error::hydrogui.DataWarning")

MODEL_OPTIONS = {"epochs": 1}


@pytest.fixture(scope="module")
def sample():
    log, plant = hg.simulate_plant_log()
    return log.iloc[:1000].round(4).rename_axis(plant.time), plant


@pytest.fixture(scope="module")
def model(sample):
    return hg.train_dosing_model(*sample, **MODEL_OPTIONS)


@pytest.fixture
def model_path(model, tmp_path):
    hg.save_model(model, str(tmp_path / "plant.hgdose"))
    return tmp_path / "plant.hgdose"


@pytest.fixture
def plant_path(sample, tmp_path):
    write_plant(tmp_path / "plant.toml", sample[1])
    return tmp_path / "plant.toml"


def assert_same_advice(actual, expected):
    """Allow for the last of four decimals, which the batch size can change in float32."""
    pd.testing.assert_frame_equal(actual.reset_index(drop=True), expected.reset_index(drop=True), rtol=0, atol=1.1e-4)


def test_sample_matches_convert(run_to_csv):
    assert_matches_csv(hg.simulate_plant_log()[0].reset_index(), run_to_csv("dosing", "convert").drop(columns="data"))


@pytest.mark.parametrize("name", ["cornell_4h.csv", "otoro.tsv"])
def test_shared_logs_match_convert(run_to_csv, shared, name):
    path = shared / "dosing" / name
    plant = hg.read_plant(str(path.with_suffix(".toml")))
    log = hg.read_plant_log(str(path), plant)
    assert_matches_csv(log.reset_index(), run_to_csv("dosing", "convert", path, "--plant", path.with_suffix(".toml")))


@pytest.mark.parametrize(
    "options",
    [MODEL_OPTIONS, {"epochs": 1, "method": "published", "seed": 3, "test_from": "2023/8/28", "three_sigma": True}],
)
def test_training_matches_command(command, sample, model, write_frame, plant_path, tmp_path, options):
    path, plant = write_frame(sample[0], "log.csv"), hg.read_plant(plant_path)
    command("dosing", "train", path, "--plant", plant_path, *to_arguments(options), "-o", tmp_path / "model")
    expected, log = hg.load_model(tmp_path / "model"), hg.read_plant_log([path], plant)
    actual = model if options == MODEL_OPTIONS else hg.train_dosing_model(log, plant, **options)
    assert (actual.settings, actual.weights, actual.simulated) == (expected.settings, expected.weights, True)
    np.testing.assert_array_equal(actual.evaluation.advice.dose, expected.evaluation.advice.dose)


def test_advice_matches_command(run_to_csv, sample, model, model_path, write_frame):
    path = write_frame(sample[0].drop(sample[0].index[950:960]), "log.csv")
    expected = run_to_csv("dosing", "advise", model_path, path, "--from", "2023-09-01 06:00")
    log = hg.read_plant_log([path], model.plant)
    assert_matches_csv(hg.advise_doses(hg.load_model(str(model_path)), log, start="2023-09-01 06:00"), expected)


def test_unknown_dose_after_off_entry_stays_unknown(run_to_csv, sample, model, model_path, write_frame):
    frame, dose = sample[0].iloc[:60].astype(object), model.plant.dose.column
    frame[dose] = [20, *[None] * 39, "off", *[None] * 9, 25, *[None] * 9]
    log = hg.read_plant_log(path := write_frame(frame, "log.csv"), model.plant)
    assert log[dose].isna().sum() == 10
    assert_matches_csv(hg.advise_doses(model, log), run_to_csv("dosing", "advise", model_path, path))


def test_raw_readings_match_command(run_to_csv, sample, model, model_path, write_frame):
    frame = sample[0].iloc[:300].set_axis(pd.date_range("2024-03-09", periods=300, freq="20min", name="time"))
    frame.loc[np.arange(300) % 7 > 0, model.plant.dose.column] = np.nan
    expected = run_to_csv("dosing", "advise", model_path, write_frame(frame, "log.csv"))
    assert_matches_csv(hg.advise_doses(model, frame.iloc[::-1]), expected)
    assert_matches_csv(hg.advise_doses(model, hg.resample_plant_log(frame, model.plant)), expected)
    assert hg.advise_doses(model, frame, start=frame.index[-1]).time.tolist() == [frame.index[-1].floor("h")]


def test_dose_recorded_on_change_warns_until_resampled(sample, model):
    log, dose = sample[0].iloc[:50].copy(), model.plant.dose.column
    log[dose] = [20.0, *[np.nan] * 49]
    with pytest.warns(hg.DataWarning, match="resample_plant_log"):
        hg.advise_doses(model, log)
    assert (hg.resample_plant_log(log, model.plant)[dose] == 20).all()


@pytest.mark.parametrize("first_time", ["2024-03-09", "2024-11-02"], ids=["hour skipped", "hour repeated"])
def test_time_zone_is_read_as_wall_clock(run_to_csv, sample, model, model_path, write_frame, first_time):
    index = pd.date_range(first_time, periods=60, freq="h", tz="America/New_York", name="time")
    log = sample[0].iloc[:60].set_axis(index)
    expected = run_to_csv("dosing", "advise", model_path, write_frame(log.tz_localize(None), "log.csv"))
    assert_matches_csv(hg.advise_doses(model, log), expected)
    assert hg.advise_doses(model, log, start=index[-1].tz_convert("UTC")).time.tolist() == [index[-1].tz_localize(None)]


@settings(max_examples=15)
@given(
    end=st.integers(450, 1000),
    gap=st.tuples(st.integers(1, 450), st.integers(0, 40)),
    dtype=st.sampled_from(["float64", "Float64", "object"]),
)
def test_last_400_rows_suffice_and_own_dose_is_unused(sample, model, end, gap, dtype):
    log = sample[0].iloc[:end].copy()
    log.iloc[end - gap[0] : end - gap[0] + gap[1]] = np.nan
    expected = hg.advise_doses(model, log).tail(1)
    tail = log.tail(400).astype(dtype)
    tail.loc[tail.index[-1], model.plant.dose.column] = np.nan
    tail = tail.sample(frac=1, random_state=end)
    original = tail.copy(deep=True)
    assert_same_advice(hg.advise_doses(model, tail, start=log.index[-1]), expected)
    pd.testing.assert_frame_equal(tail, original)


def test_advice_is_independent_of_earlier_calls(sample, model):
    log = sample[0].tail(50)
    expected = hg.advise_doses(model, log)
    hg.advise_doses(model, log * 1.5)
    pd.testing.assert_frame_equal(hg.advise_doses(model, log), expected, check_exact=True)


def test_rows_without_readings_get_fallback_advice(sample, model):
    log = sample[0].iloc[:30].copy()
    log.iloc[[0, -1]] = np.nan
    advice = hg.advise_doses(model, log)
    assert advice.time.tolist() == log.index.tolist()
    assert advice.status.iloc[-1] == "fallback"


@pytest.mark.parametrize(
    "start", ["2023-7-25", date(2023, 7, 25), np.datetime64("2023-07-25"), pd.Period("2023-07-25")]
)
def test_start_types(sample, model, start):
    assert hg.advise_doses(model, sample[0].iloc[:60], start=start).time[0] == pd.Timestamp("2023-07-25")


def test_plant_that_is_not_simulated_has_no_data_column(sample, model):
    real_model = replace(model, plant=replace(model.plant, simulated=False))
    assert "data" not in hg.advise_doses(real_model, sample[0].tail(5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model, log: hg.advise_doses(log, model), "model must be of type DosingModel"),
        (lambda model, log: hg.advise_doses(model, log["raw_ntu"]), "log must be of type DataFrame"),
        (lambda model, log: hg.advise_doses(model, log.reset_index()), "DatetimeIndex"),
        (lambda model, log: hg.advise_doses(model, log.iloc[:0]), "no rows"),
        (lambda model, log: hg.advise_doses(model, log * np.nan), "no readings"),
        (lambda model, log: hg.advise_doses(model, log.drop(columns="raw_ntu")), "lacks .*: raw_ntu"),
        (lambda model, log: hg.advise_doses(model, pd.concat([log, log["raw_ntu"]], axis=1)), "named raw_ntu"),
        (lambda model, log: hg.advise_doses(model, log.assign(raw_ntu="off")), "raw_ntu has the non-numeric value"),
        (lambda model, log: hg.advise_doses(model, log, start="July"), 'start: "July" is not a date'),
        (lambda model, log: hg.advise_doses(model, log, start=-1), "start must be of type"),
        (lambda model, log: hg.advise_doses(model, log, start=pd.NaT), "start must be of type"),
        (lambda model, log: hg.advise_doses(model, log, start="2030-01"), "log ends at"),
        (lambda model, log: hg.train_dosing_model(log, "plant.toml"), "plant must be of type Plant"),
        (lambda model, log: hg.train_dosing_model(log, model.plant, epochs=1.5), "epochs must be of type int"),
        (lambda model, log: hg.train_dosing_model(log, model.plant, method="fast"), "guarded"),
        (lambda model, log: hg.train_dosing_model(log.iloc[:100], model.plant), "log"),
        (lambda model, log: hg.read_plant_log([], model.plant), "at least one"),
        (lambda model, log: hg.read_plant("absent.toml"), "absent.toml"),
        (lambda model, log: hg.load_model("absent.hgdose"), "absent.hgdose"),
        (lambda model, log: hg.save_model("plant.hgdose", model), "must be of type"),
        (lambda model, log: hg.save_model(model, "absent/plant.hgdose"), "could not be written"),
    ],
)
def test_invalid_input(sample, model, call, cause):
    with pytest.raises(hg.InputError, match=cause):
        call(model, sample[0])


def test_over_range_reading_survives_reading_and_slicing(sample, model, write_frame):
    frame = sample[0].astype({"raw_ntu": object})
    frame.loc[frame.index[-1], "raw_ntu"] = f">{frame['raw_ntu'].iloc[-1]}"
    advice = hg.advise_doses(model, hg.read_plant_log(write_frame(frame), sample[1]).iloc[-100:])
    assert advice["status"].iloc[-1] == "fallback"
    assert "above its sensor's range" in advice["reason"].iloc[-1]
