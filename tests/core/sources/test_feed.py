"""`LiveFeed` on a growing file: incremental reading, resampling, the store and samples dated in the future."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing import simulate_sample
from hydrogui.core.errors import InputError
from hydrogui.core.sources import FileSettings, LiveFeed, OpcUaSettings
from hydrogui.core.tables.formats import SampleStore, sample_store
from hydrogui.core.tables.logs import LogLayout, incremental, read_log, read_samples, resample_samples, survey_log
from hydrogui.core.timeseries import Quality, create_series
from hydrogui.storage.plant_file import write_plant
from hydrogui.workers.dosing_jobs import open_logs

START = datetime(2026, 3, 14)
LAYOUT = LogLayout("time", columns=("raw", "dose"), forward_filled=("dose",))
HEADER = "time,raw,raw quality,dose\n"


def generate_lines(count, seed=0):
    """Return rows five minutes apart with bad, uncertain and over-range readings, and a dose logged on change."""
    rng = np.random.default_rng(seed)
    raw = rng.choice(["", "off", ">100", *(f"{value:.2f}" for value in rng.uniform(1, 90, 40))], count)
    flags = rng.choice(["Good", "Bad", "Uncertain"], count, p=[0.9, 0.05, 0.05])
    doses = [f"{rng.uniform(5, 30):.1f}" if index % 37 == 0 else "" for index in range(count)]
    return [f"{get_time(index)},{raw[index]},{flags[index]},{doses[index]}\n" for index in range(count)]


def get_time(index):
    return START + timedelta(minutes=5 * index)


def append_text(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def assert_logs_equal(actual, expected):
    np.testing.assert_array_equal(actual.times, expected.times)
    assert actual.newest_readings == expected.newest_readings
    for name in expected.columns:
        np.testing.assert_allclose(actual[name], expected[name])
        np.testing.assert_array_equal(actual.flag_over_range(name), expected.flag_over_range(name))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.csv"


def test_raw_samples_keep_quality_and_lower_bounds(path):
    cells = ["1.5,Good", "2.5,Bad", ">100,Good", ",Good", "3.5,Uncertain", "-9999,Good", "off,Good", "0,Good"]
    path.write_text(HEADER + "".join(f"{get_time(index)},{cell},7\n" for index, cell in enumerate(cells)))
    series = read_samples([path], replace(LAYOUT, zero_is_missing=("raw",)))["raw"]
    np.testing.assert_array_equal(series.values, [1.5, np.nan, 100, 3.5, np.nan, np.nan, np.nan])
    assert series.qualities.tolist() == [0, 2, 0, 1, 2, 2, 2]
    assert np.flatnonzero(series.is_lower_bound).tolist() == [2]
    assert series.drop_bad().get_latest() == (get_time(4), 3.5, Quality.UNCERTAIN, False)
    assert len(read_samples([path], LAYOUT, start=get_time(1), stop=get_time(3))["dose"]) == 2


@settings(max_examples=6)
@given(st.integers(0, 99), st.sampled_from(["utf-8-sig", "utf-16", "gb18030"]), st.sampled_from(["\n", "\r\n"]))
def test_appended_bytes_give_the_log_of_the_whole_file(tmp_path_factory, seed, encoding, newline):
    path = (directory := tmp_path_factory.mktemp("feed")) / "log.csv"
    data = ("一号水厂\n" + HEADER + "".join(generate_lines(500, seed))).replace("\n", newline).encode(encoding)
    cuts = np.sort(np.random.default_rng(seed).integers(len(data) // 3, len(data), 8))
    layout = replace(LAYOUT, encoding=encoding)
    with LiveFeed(FileSettings(path=str(path)), layout, store_path=directory / "store.sqlite") as feed:
        for cut in (*cuts, len(data)):
            path.write_bytes(data[:cut])
            assert feed.poll(get_time(500)).error == ""
        expected = read_log([path], layout)
        assert_logs_equal(feed.build_log(), expected)
        assert_logs_equal(read_log([feed.store_path], layout), expected)
        assert_logs_equal(read_log([feed.store_path, path], layout), expected)
        assert_logs_equal(resample_samples(read_samples([path], layout), layout), expected)


def test_only_appended_lines_are_parsed_until_the_file_is_rewritten(path, monkeypatch):
    lines, whole_reads, read_whole = generate_lines(400), [], incremental.read_until_consistent
    monkeypatch.setattr(incremental, "read_until_consistent", lambda *args: whole_reads.append(1) or read_whole(*args))
    path.write_text(HEADER + "".join(lines[:300]))
    with LiveFeed(FileSettings(path=str(path)), LAYOUT, step_count=10) as feed:
        for index in range(300, 400):
            append_text(path, lines[index])
            feed.poll(get_time(index))
        assert len(whole_reads) == 1
        expected = read_log([path], LAYOUT)
        assert_logs_equal(feed.build_log(), expected.slice_steps(len(expected) - 10, len(expected)))
        path.write_text(f"{HEADER}{get_time(400)},55.5,Good,9\n")
        assert feed.poll(get_time(400)).new_sample_count == 2
        assert feed.get_samples()["raw"].get_latest().value == 55.5
        assert len(feed.get_samples(START)["raw"]) > len(feed.get_samples()["raw"])


def test_future_samples_stay_rejected_when_their_time_comes(path):
    path.write_text(f"{HEADER}{get_time(0)},60,Good,9\n{get_time(24)},5,Good,9\n")
    with LiveFeed(FileSettings(path=str(path)), LAYOUT) as feed:
        status = feed.poll(get_time(1))
        assert status.future_sample_count == 2 and "future" in status.warnings[0]
        append_text(path, f"{get_time(2)},70,Good,9\n")
        assert feed.poll(get_time(25)).warnings == ()
        assert feed.build_log()["raw"].tolist() == [65]


def test_a_clock_that_is_set_back_hides_later_samples(path):
    path.write_text(HEADER + "".join(generate_lines(60)))
    with LiveFeed(FileSettings(path=str(path)), LAYOUT) as feed:
        feed.poll(get_time(60))
        feed.poll(get_time(20))
        assert feed.build_log().times[-1].item() == START + timedelta(hours=1)


def test_backoff_doubles_and_the_store_outlives_the_file(path):
    path.write_text(HEADER + "".join(generate_lines(60)))
    source, now = FileSettings(path=str(path)), get_time(60) + timedelta(days=90)
    with LiveFeed(source, LAYOUT) as feed:
        feed.poll(now)
        expected = feed.build_log()
    assert len(expected) == 5
    path.unlink()
    with LiveFeed(source, LAYOUT) as feed:
        statuses = [feed.poll(now + timedelta(seconds=second)) for second in range(200)]
        delays = sorted({(status.retry_time - now).seconds for status in statuses})
        assert np.diff(delays).tolist() == [2, 4, 8, 16, 32, 60, 60, 60]
        assert statuses[-1].disconnected_since == now and "no such file" in statuses[-1].error
        assert_logs_equal(feed.build_log(), expected)
        assert survey_log([feed.store_path]).medians.keys() == {"raw", "dose"}


def test_wildcards_follow_rotation_and_tags_rename_columns(tmp_path):
    (tmp_path / "log1.csv").write_text(f"time,AI1,dose\n{get_time(0)},10,9\n")
    with LiveFeed(FileSettings(path=str(tmp_path / "log*.csv"), tags={"raw": "AI1"}), LAYOUT) as feed:
        feed.poll(get_time(0))
        (tmp_path / "log2.csv").touch()
        assert feed.poll(get_time(1)).is_connected
        append_text(tmp_path / "log2.csv", f"time,AI1,dose\n{get_time(1)},20,9\n")
        feed.poll(get_time(1))
        assert feed.build_log()["raw"].tolist() == [15]


def test_a_sentinel_is_judged_by_earlier_polls(path):
    path.write_text(HEADER + "".join(f"{get_time(index)},{9000 + index},Good,9\n" for index in range(150)))
    with LiveFeed(FileSettings(path=str(path)), LAYOUT) as feed:
        feed.poll(get_time(150))
        append_text(path, f"{get_time(150)},9999,Good,9999\n")
        feed.poll(get_time(150))
        assert [series.get_latest().quality for series in feed.get_samples().values()] == [Quality.GOOD, Quality.BAD]


def test_a_foreign_database_is_not_modified(tmp_path, path):
    with closing(sqlite3.connect(database_path := tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE other (value)")
    content = database_path.read_bytes()
    with pytest.raises(InputError, match="not a sample store"):
        LiveFeed(FileSettings(path=str(path)), LAYOUT, store_path=database_path)
    assert database_path.read_bytes() == content


def test_every_column_needs_a_tag():
    with pytest.raises(InputError, match="dose"):
        LiveFeed(OpcUaSettings(url="opc.tcp://127.0.0.1:1/", tags={"raw": "i=1"}), LAYOUT)


def test_a_locked_store_is_reported_and_loses_no_sample(path, monkeypatch):
    monkeypatch.setattr(sample_store, "_LOCK_TIMEOUT_SECONDS", 0)
    path.write_text(HEADER + "".join(generate_lines(60)))
    with LiveFeed(FileSettings(path=str(path)), LAYOUT) as feed:
        with closing(sqlite3.connect(feed.store_path)) as other_writer:
            other_writer.execute("BEGIN IMMEDIATE")
            status = feed.poll(get_time(60))
            assert status.is_connected and "locked" in status.warnings[0] and len(feed.build_log()) == 5
        append_text(path, f"{get_time(60)},1.50,Good,9\n")
        assert feed.poll(get_time(60)).warnings == ()
        assert_logs_equal(read_log([feed.store_path], LAYOUT), read_log([path], LAYOUT))


def test_a_killed_writer_leaves_the_committed_samples(tmp_path):
    script = """if True:
        import itertools, pathlib, sys
        from hydrogui.core.tables.formats import SampleStore
        from hydrogui.core.timeseries import create_series
        store = SampleStore(pathlib.Path(sys.argv[1]), is_writable=True)
        for start in itertools.count(0, 500):
            store.write_samples(dict.fromkeys(("raw", "dose"), create_series(range(start, start + 500), [1.0] * 500)))
            print(flush=True)"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "store"], stdout=subprocess.PIPE) as writer:
        assert all(writer.stdout.readline() for _index in range(5))
        writer.kill()
    raw_count, dose_count = map(len, read_samples([tmp_path / "store"], LAYOUT).values())
    assert raw_count == dose_count >= 2500 and raw_count % 500 == 0


def test_the_dosing_tab_and_commands_read_a_store_as_a_log(tmp_path, command):
    log, plant = simulate_sample()
    with SampleStore(path := tmp_path / "samples.sqlite", is_writable=True) as store:
        store.write_samples({name: create_series(log.times[:300], log[name][:300]) for name in plant.columns})
    write_plant(plant_path := tmp_path / "plant.toml", plant)
    assert open_logs([path]).files.survey.interval_seconds == 3600
    assert command("dosing", "convert", path, "--plant", plant_path, "-o", tmp_path / "out.csv")[0] == 0
    np.testing.assert_allclose(read_log([tmp_path / "out.csv"], plant.to_log_layout())["raw_ntu"], log["raw_ntu"][:300])
    with pytest.raises(InputError, match="no column other"):
        read_log([path], replace(LAYOUT, columns=("pac", "other")))
