"""The fast engine against vmdpy, PyEMD and MATLAB, and the adapters of the reference engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PyEMD import EMD

from hydrogui.core import ceemdan, emd, vmd
from hydrogui.core.errors import InputError


def assert_matches_pyemd(values):
    reference = EMD()
    reference.emd(values)
    np.testing.assert_allclose(emd(values).modes, reference.imfs[::-1], rtol=0, atol=1e-6 * values.std())


@given(size=st.integers(4, 150), seed=st.integers(0, 10_000), is_random_walk=st.booleans())
def test_emd_matches_pyemd(size, seed, is_random_walk):
    values = np.random.default_rng(seed).normal(size=size)
    values = values.cumsum() if is_random_walk else values
    assert_matches_pyemd(values / values.std())


def test_emd_matches_pyemd_on_unscaled_real_records(shared):
    paths = sorted((shared / "runoff" / "monthly").glob("*.csv"))
    assert paths
    for path in paths:
        assert_matches_pyemd(np.genfromtxt(path, delimiter=",", names=True)["flow"])


@pytest.mark.parametrize("modes", [None, 3])
def test_ceemdan_matches_pyemd_with_same_seed(flows, modes):
    fast, reference = (ceemdan(flows, 6, seed=3, modes=modes, engine=engine) for engine in ("fast", "reference"))
    np.testing.assert_allclose(fast.modes, reference.modes, rtol=0, atol=1e-6 * flows.std())


@pytest.mark.parametrize(
    "options", [{}, {"dc": True}, {"initialisation": "zero"}, {"initialisation": "random", "seed": 2}, {"tau": 0.01}]
)
def test_vmd_is_close_to_vmdpy(flows, options):
    fast, reference = (vmd(flows[:300], 5, tol=0, engine=engine, **options) for engine in ("fast", "reference"))
    np.testing.assert_allclose(fast.modes, reference.modes, rtol=0, atol=0.02 * flows.std())


def test_vmd_is_close_to_matlab(shared):
    record, *modes = np.loadtxt(shared / "runoff" / "huaxian_matlab_vmd.csv", delimiter=",", skiprows=1).T
    np.testing.assert_allclose(vmd(record).modes, modes, rtol=0, atol=0.02 * record.std())


def test_reference_vmd_keeps_last_value_of_odd_length_and_is_unit_invariant(flows):
    result = vmd(flows, 4, engine="reference")
    assert result.converged
    np.testing.assert_allclose(result.modes[:, -12:], vmd(flows, 4).modes[:, -12:], atol=0.02 * flows.std())
    np.testing.assert_allclose(vmd(flows * 1e-6, 4, engine="reference").modes * 1e6, result.modes, atol=1e-7)


def test_reference_emd_has_same_mode_order_and_count(flows):
    for count in (None, 2, 12):
        np.testing.assert_allclose(emd(flows, count, engine="reference").modes, emd(flows, count).modes, atol=1e-7)


def test_reference_vmd_rejects_unsupported_settings(flows):
    with pytest.raises(InputError, match="memory"):
        vmd(np.tile(flows, 50), engine="reference")
    with pytest.raises(InputError, match="fixed at 500"):
        vmd(flows, max_iterations=50, engine="reference")
