from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.timeseries.durations import format_duration, parse_duration


@given(st.integers(0, 10**7))
def test_duration_round_trip(seconds):
    assert parse_duration(format_duration(seconds)) == seconds
