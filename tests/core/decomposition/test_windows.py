import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.decomposition import window_ends
from hydrogui.core.decomposition.methods import decompose
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.errors import InputError


@pytest.mark.parametrize("method", ["vmd", "emd", "ceemdan"])
@given(ends=st.lists(st.integers(2, 300), min_size=1, max_size=20), longest=st.sampled_from([37, 240]))
def test_row_depends_only_on_its_window(flows, method, ends, longest):
    settings = DecompositionSettings(method, 4, trials=3)
    rows = window_ends(flows, settings, ends, longest, tail=3)
    assert rows.shape == (len(ends), 5, 3)
    end = ends[-1]
    window = slice(max(0, end + 1 - longest), end + 1)
    masked = np.full(end + 50, np.nan)
    masked[window] = flows[window]
    np.testing.assert_array_equal(window_ends(masked, settings, [end], longest, tail=3)[0], rows[-1])
    np.testing.assert_array_equal(decompose(flows[window], settings).modes[:, -3:], rows[-1, :-1])
    np.testing.assert_allclose(rows[-1].sum(0), flows[end - 2 : end + 1])


def test_empty_ends_give_empty_result(flows):
    assert window_ends(flows, DecompositionSettings(), [], tail=2).shape == (0, 9, 2)


def test_gap_error_names_position_in_full_series(flows):
    flows[280] = np.nan
    with pytest.raises(InputError, match="Value 281 "):
        window_ends(flows, DecompositionSettings(), [290])


@pytest.mark.parametrize(("method", "end"), [("emd", 50), ("vmd", 301), ("vmd", 1), ("vmd", -1)])
def test_variable_mode_count_and_out_of_range_ends_are_rejected(flows, method, end):
    with pytest.raises(ValueError, match="window"):
        window_ends(flows, DecompositionSettings(method), [end], tail=3)
