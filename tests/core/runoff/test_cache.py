"""The SQLite result cache."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from hydrogui.core.decomposition.windows import window_ends
from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.runoff import cache
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.models import modes
from hydrogui.core.runoff.settings import ForecastSettings
from hydrogui.core.timeseries.station_record import StationSeries
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows, run_forecasts

RAIN = StationSeries("rain", START_MONTH, generate_flows(seed=1), kind="precipitation")


def compute_outputs(flows, **setup):
    forecast = run_forecasts(build_record(flows, RAIN), ("vmd-lssvm",), setup, include_backtest=True)["vmd-lssvm"]
    return np.concatenate([forecast.traces.ravel(), forecast.backtest.test.deciles.ravel()])


@pytest.fixture
def compute_uncached(monkeypatch, tmp_path):
    """Compute outputs with an unwritable HYDROGUI_HOME, which disables the cache."""

    def compute(flows, **setup):
        (tmp_path / "file").touch()
        with monkeypatch.context() as patch:
            patch.setenv("HYDROGUI_HOME", str(tmp_path / "file"))
            return compute_outputs(flows, **setup)

    return compute


def test_reissue_decomposes_only_new_month_and_matches_uncached_result(compute_uncached, monkeypatch):
    flows, windows = generate_flows(), []
    expected = compute_uncached(flows)
    compute_outputs(flows[:-1])

    def record_window_ends(values, settings, ends, *args, **kwargs):
        windows.extend(ends)
        return window_ends(values, settings, ends, *args, **kwargs)

    monkeypatch.setattr(modes, "window_ends", record_window_ends)
    np.testing.assert_array_equal(compute_outputs(flows), expected)
    assert set(windows) == {178, 179}


def test_changed_data_or_setup_invalidates_cache(compute_uncached):
    flows = generate_flows()
    compute_outputs(flows)
    np.testing.assert_array_equal(
        compute_outputs(flows, predictors=("rain",)), compute_uncached(flows, predictors=("rain",))
    )
    flows[150] *= 2
    np.testing.assert_array_equal(compute_outputs(flows), compute_uncached(flows))


@pytest.mark.parametrize("corrupt", [lambda data: data[: len(data) // 2], lambda data: data[:99] + b"xy" + data[101:]])
def test_corrupt_cache_does_not_change_forecast(corrupt):
    expected = compute_outputs(generate_flows(130))
    for path in ensure_user_directory("cache", "runoff").iterdir():
        path.write_bytes(corrupt(path.read_bytes()))
    np.testing.assert_array_equal(compute_outputs(generate_flows(130)), expected)


def test_probe_mismatch_recomputes_all_entries():
    keys = [cache.compute_digest(key) for key in range(3)]
    for value in (1.0, 2.0):
        result = cache.get_or_compute(
            b"namespace", keys, lambda indices, value=value: [np.array([value])] * len(indices)
        )
        assert result.tolist() == [value] * 3


def test_database_size_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "_MAX_BYTES", 30_000)
    for seed in range(4):
        forecast_stations(build_record(generate_flows(seed=seed)), ForecastSettings(models=("vmd-lssvm",)))
    assert 0 < sum(path.stat().st_size for path in ensure_user_directory("cache", "runoff").iterdir()) <= 30_000


def count_computed(namespace=b"namespace", key_count=50, offset=0):
    """Read `key_count` entries through the cache, check their values and return how many were computed."""
    expected, computed = np.arange(offset, offset + 9.0 * key_count).reshape(-1, 9), []

    def compute(indices):
        computed.extend(indices)
        return expected[indices]

    keys = [cache.compute_digest(index) for index in range(key_count)]
    np.testing.assert_array_equal(cache.get_or_compute(namespace, keys, compute), expected.ravel())
    return len(computed)


def test_probe_mismatch_discards_unrequested_entries():
    count_computed()
    count_computed(key_count=10, offset=1)
    assert count_computed(offset=1) == 1 + 40  # the probe and the discarded entries


def test_corrupt_value_is_recomputed():
    count_computed()
    path = cache._get_database_path()
    path.write_bytes(path.read_bytes().replace(np.float64(100).tobytes(), np.float64(-1).tobytes()))
    assert [count_computed(), count_computed()] == [2, 1]


def test_randomly_corrupted_database_returns_correct_values():
    count_computed()
    path, rng = cache._get_database_path(), np.random.default_rng(0)
    original = np.frombuffer(path.read_bytes(), np.uint8)
    for size in [128, 4096, len(original)] * 50:  # the header, the schema page and the entire file
        content = original.copy()
        content[rng.integers(size, size=20)] = rng.integers(256, size=20)
        path.write_bytes(content.tobytes())
        count_computed()


def test_invalid_database_is_recreated():
    cache._get_database_path().write_bytes(b"not a database" * 100)
    assert [count_computed(), count_computed()] == [50, 1]


def test_locked_database_is_bypassed_and_preserved(monkeypatch):
    monkeypatch.setattr(cache, "_BUSY_TIMEOUT_SECONDS", 0.01)
    count_computed()
    with closing(sqlite3.connect(cache._get_database_path())) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert count_computed() == 50
    assert count_computed() == 1


def test_concurrent_threads_store_all_entries():
    namespaces = [bytes([index % 8]) for index in range(32)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_computed, namespaces))
    assert {count_computed(namespace) for namespace in namespaces} == {1}


def test_concurrent_processes_share_the_database():
    code = "from tests.core.runoff.test_cache import count_computed as f; [f(bytes([i])) for i in range(40)]"
    root = Path(__file__).parents[3]
    processes = [subprocess.Popen([sys.executable, "-c", code], cwd=root) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert count_computed(bytes([39])) == 1


def test_eviction_keeps_newest_entries_and_removes_legacy_files(monkeypatch):
    monkeypatch.setattr(cache, "_MAX_BYTES", 60_000)
    legacy_path = cache._get_database_path().with_name("0f" * 16)
    legacy_path.touch()
    for index in range(20):
        count_computed(bytes([index]))
    cache.evict_oldest()
    assert not legacy_path.exists()
    assert cache._get_database_path().stat().st_size <= 60_000
    assert [count_computed(bytes([19])), count_computed(bytes([0]))] == [1, 50]
