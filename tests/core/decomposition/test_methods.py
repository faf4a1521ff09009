import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from hydrogui.core import ceemdan, emd, vmd
from hydrogui.core.decomposition import spectra_of
from hydrogui.core.decomposition.methods import Decomposition, decompose
from hydrogui.core.decomposition.settings import DecompositionSettings, DecompositionTuning
from hydrogui.core.errors import CancelledError, InputError

METHODS = [DecompositionSettings(method, trials=8) for method in ("vmd", "emd", "ceemdan")]
parametrize_method = pytest.mark.parametrize("settings", METHODS, ids=lambda settings: settings.method)
parametrize_engine = pytest.mark.parametrize("engine", ["fast", "reference"])
value_lists = st.lists(st.just(0.0) | st.floats(-1e6, 1e6, allow_subnormal=False), min_size=1, max_size=80)


@parametrize_method
@given(values=value_lists, count=st.none() | st.integers(1, 9))
def test_components_are_finite_and_sum_to_input(settings, values, count):
    result = decompose(values, replace(settings, modes=count))
    assert result.modes.shape == (count or len(result.modes), len(values))
    np.testing.assert_allclose(result.modes.sum(0) + result.residual, values, atol=1e-9 * np.abs(values).max())
    spectra = spectra_of(result)
    assert spectra.shares.sum() in (0, pytest.approx(1))
    assert np.all((spectra.overlaps >= 0) & (spectra.overlaps <= 1 + 1e-12))


@parametrize_method
@pytest.mark.parametrize("factor", [1e-250, 1e-4, 35.3147, 1e250])
def test_modes_are_unit_invariant(settings, flows, factor):
    intermittent = np.maximum(flows - 30, 0)
    for values in (flows, intermittent):
        scaled = decompose(values * factor, settings)
        np.testing.assert_allclose(scaled.modes / factor, decompose(values, settings).modes, atol=1e-7)


@parametrize_method
@parametrize_engine
@pytest.mark.parametrize("values", [[3.0], [0.0] * 30, [0.1] * 31], ids=["single", "zeros", "constant"])
def test_constant_input_has_no_oscillating_mode(settings, engine, values):
    result = decompose(values, replace(settings, engine=engine))
    assert result.converged
    assert np.ptp(np.vstack([result.modes, result.residual]), axis=1).max() < 1e-12
    assert not spectra_of(result).main.any()


@parametrize_method
@parametrize_engine
@pytest.mark.parametrize("invalid", [np.nan, np.inf, None])
def test_non_finite_value_error_names_position(settings, engine, invalid):
    with pytest.raises(InputError, match="Value 3 "):
        decompose([1, 2, invalid, 4], replace(settings, engine=engine))


@pytest.mark.parametrize("values", [[], 3.0, [[1, 2], [3, 4]], ["a", "b"], [1j, 2], np.ma.array([1, 2], mask=[0, 1])])
def test_non_numeric_or_non_1d_input_is_rejected(values):
    with pytest.raises(InputError):
        vmd(values)


@parametrize_method
def test_array_likes_give_equal_modes_without_mutation(settings, flows):
    rounded = flows.round()
    rounded.flags.writeable = False
    expected = decompose(rounded, settings).modes
    strided = np.repeat(rounded, 2)[::2]
    for values in (
        rounded.tolist(),
        rounded.astype(int),
        rounded.astype(np.float32),
        strided,
        pd.Series(rounded, dtype="Int64"),
    ):
        np.testing.assert_array_equal(decompose(values, settings).modes, expected)


@pytest.mark.parametrize(
    "options",
    [{"modes": 0}, {"modes": 2.5}, {"modes": 51}, {"alpha": 0}, {"alpha": np.nan}, {"alpha": "2000"}, {"tau": -1},
     {"trials": 0}, {"seed": -1}, {"max_iterations": 0}, {"method": "ssa"}, {"engine": "quick"}],
)  # fmt: skip
def test_invalid_setting_error_names_parameter(options):
    with pytest.raises(InputError, match=next(iter(options))):
        DecompositionSettings(**options)


@pytest.mark.parametrize("size", [480, 479])
def test_vmd_recovers_known_sinusoids(tones, size):
    result = vmd(tones.sum(0)[:size], modes=4)
    assert result.converged
    np.testing.assert_allclose(result.modes[:, 40:-40], tones[:, 40 : size - 40], atol=0.05)


def test_vmd_reports_iteration_limit(flows):
    assert (vmd(flows, tol=0, max_iterations=700).iterations, vmd(flows, max_iterations=3).converged) == (700, False)


def test_vmd_result_is_independent_of_chunk_size(flows, monkeypatch):
    expected = vmd(flows, tau=0.5)
    monkeypatch.setattr("hydrogui.core.decomposition.variational._UPDATES_PER_REPORT", 7 * expected.modes.size)
    np.testing.assert_array_equal(vmd(flows, tau=0.5).modes, expected.modes)


def test_dual_ascent_reduces_residual(flows):
    assert vmd(flows, tau=1, alpha=100).residual.std() < 0.05 * vmd(flows, alpha=100).residual.std()


def test_fixed_mode_count_keeps_fastest_modes(flows):
    modes = emd(flows).modes
    np.testing.assert_array_equal(emd(flows, 3).modes, modes[-3:])
    padded = emd(flows, len(modes) + 2).modes
    np.testing.assert_array_equal(padded[2:], modes)
    assert not padded[:2].any()


def test_emd_of_plateaus_is_time_symmetric():
    # Plateaus of odd length have the same midpoint in both directions.
    intermittent = np.array([1, 0, 0, 0, 4, 2, 5, 0, 0, 0, 0, 0, 3, 1, 6, 0, 0, 0, 2, 7, 1, 3, 0, 0, 0], float)
    np.testing.assert_allclose(emd(intermittent[::-1]).modes[:, ::-1], emd(intermittent).modes, atol=1e-10)


def test_ceemdan_is_deterministic_per_seed(flows):
    first = ceemdan(flows, trials=8, seed=4).modes
    assert not np.allclose(ceemdan(flows, trials=8, seed=5).modes[-1], first[-1])
    np.testing.assert_array_equal(ceemdan(flows, trials=8, seed=4).modes, first)


@parametrize_engine
def test_ceemdan_can_be_canceled_between_stages(flows, engine):
    class CancelingProgress:
        def report(self, fraction, message=""):
            if fraction > 0:
                raise CancelledError

    with pytest.raises(CancelledError):
        decompose(flows, DecompositionSettings("ceemdan", engine=engine), CancelingProgress())


def test_result_and_tuning_round_trip_through_json(flows):
    result = vmd(flows, modes=np.int64(3), alpha=500)
    adapter = TypeAdapter(Decomposition)
    loaded = adapter.validate_json(adapter.dump_json(result))
    assert loaded.settings == result.settings
    np.testing.assert_array_equal(loaded.modes, result.modes)
    tuning = DecompositionTuning(result.settings, "anomaly", "manual")
    assert TypeAdapter(DecompositionTuning).validate_json(TypeAdapter(DecompositionTuning).dump_json(tuning)) == tuning
    assert (tuning.derive_settings("vmd").modes, tuning.derive_settings("emd").modes) == (3, None)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_import_loads_no_heavy_library():
    code = (
        "import sys, hydrogui.presentation.decomposition.report; print({'numba', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
