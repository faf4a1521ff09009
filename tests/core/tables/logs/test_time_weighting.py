"""Time-weighted means of irregular readings and of setpoints."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.resampling import log_builder

HOUR = 3600
NO_INDICES = np.empty(0, np.int64)


def build_log(columns, forward_filled=(), batch_size=10**6):
    builder = log_builder.LogBuilder(LogLayout("time", HOUR, tuple(columns), forward_filled=forward_filled))
    with patch.object(log_builder, "_FLUSH_SIZE", batch_size):
        for name, (seconds, values) in columns.items():
            for start in range(0, len(seconds), batch_size):
                rows = slice(start, start + batch_size)
                builder.add_readings(name, seconds[rows], values[rows], NO_INDICES)
        return builder.build_log("log")


def integrate_hours(seconds, values, hour_count):
    return values[np.searchsorted(seconds, np.arange(hour_count * HOUR), "right") - 1].reshape(-1, HOUR).mean(axis=1)


@given(seed=st.integers(0, 999), batch_size=st.sampled_from([1, 7, 1000]), is_held=st.booleans())
def test_bursts_are_weighted_by_time(seed, batch_size, is_held):
    random, hours = np.random.default_rng(seed), np.arange(24) * HOUR
    bursts = [hour + random.integers(1, 3000) + 10 * np.arange(12) for hour in random.choice(hours, 4, replace=False)]
    seconds = np.unique(np.concatenate([hours, *bursts]))
    values = random.uniform(5, 100, len(seconds))
    log = build_log({"a": (seconds, values), "b": (hours, np.ones(24))}, ("a",) * is_held, batch_size)
    assert_allclose(log["a"], integrate_hours(seconds, values, 24))


@given(seed=st.integers(0, 999), hour_count=st.integers(1, 11))
def test_weighting_is_independent_of_later_readings(seed, hour_count):
    random = np.random.default_rng(seed)
    seconds = np.unique(random.integers(0, 12 * HOUR, 100))
    seconds[0], values = 0, random.uniform(5, 100, len(seconds))
    is_past = seconds < hour_count * HOUR
    past = build_log({"a": (seconds[is_past], values[is_past])})["a"]
    assert_allclose(past, build_log({"a": (seconds, values)})["a"][: len(past)])


def test_regular_readings_with_outage_have_equal_weight():
    values = np.random.default_rng(0).uniform(5, 100, 240)
    values[130:170] = np.nan
    log = build_log({"a": (30 + 60 * np.arange(240), values)})
    assert_allclose(log["a"], np.nanmean(values.reshape(4, 60), axis=1))


@pytest.mark.parametrize("seconds", [np.r_[0:4800:60, 6000:9000:60], np.array([900, 4500, 7200, 8400])])
def test_sampled_dose_is_averaged_like_its_readings(seconds):
    values = np.random.default_rng(0).uniform(5, 100, len(seconds))
    log = build_log({"a": (seconds, values), "dose": (seconds, values)}, ("dose",))
    assert_allclose(log["dose"], log["a"])


@pytest.mark.parametrize("has_readings", [True, False])
def test_dose_change_between_regular_rows_is_weighted(has_readings):
    hours = np.arange(24) * HOUR
    seconds = np.sort(np.append(hours, 15.75 * HOUR)).astype(np.int64)
    scans = seconds if has_readings else hours
    columns = {"a": (scans, np.ones(len(scans))), "dose": (seconds, np.where(seconds > 15 * HOUR, 30.0, 10.0))}
    assert_allclose(build_log(columns, ("dose",))["dose"][14:17], [10, 15, 30])


@pytest.mark.parametrize(("interval_hours", "filled_hours"), [(12, 14 * 24), (5 * 24, 25 * 24), (30 * 24, 100 * 24)])
def test_dose_expires_after_unusually_long_pause(interval_hours, filled_hours):
    entries = np.arange(12) * interval_hours
    hours = np.arange(entries[-1] + 1 + 100 * 24)
    log = build_log({"a": (hours * HOUR, np.ones(len(hours))), "dose": (entries * HOUR, np.full(12, 20.0))}, ("dose",))
    assert np.flatnonzero(~np.isnan(log["dose"])).tolist() == list(range(entries[-1] + 1 + filled_hours))
