import numpy as np
import pytest

from hydrogui.core import vmd
from hydrogui.core.decomposition import spectra_of, suggest
from hydrogui.core.decomposition.methods import Decomposition, decompose
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.decomposition.spectra import MAX_OVERLAP
from hydrogui.core.errors import InputError


def build_decomposition(modes):
    return Decomposition(DecompositionSettings(), np.array(modes), np.zeros(len(modes[0])))


def test_amplitudes_periods_and_shares_of_known_sinusoids(tones):
    spectra = spectra_of(build_decomposition(tones))
    np.testing.assert_allclose(spectra.amplitudes.max(axis=1), [0, 3, 2, 0.3, 0])
    np.testing.assert_allclose(spectra.periods, [np.nan, 12, 4, 2.5, np.nan])
    np.testing.assert_allclose(spectra.shares, np.array([0, 9, 4, 0.09, 0]) / 13.09)
    assert spectra.frequencies[spectra.record.argmax()] == pytest.approx(1 / 12)


def test_period_is_unaffected_by_end_discontinuity():
    assert spectra_of(build_decomposition([np.cos(2 * np.pi * np.arange(500) / 200)])).periods[0] == pytest.approx(
        200, 0.01
    )


def test_main_modes_contain_highest_peaks(tones):
    noisy = tones.sum(0) + 0.1 * np.random.default_rng(0).normal(size=480)
    assert spectra_of(vmd(noisy, 4)).main.tolist() == [False, True, True, False]


def test_white_noise_has_at_most_one_main_mode():
    assert spectra_of(vmd(np.random.default_rng(0).normal(size=516))).main.sum() <= 1


def test_modes_with_same_frequency_overlap(tones):
    overlaps = spectra_of(build_decomposition([tones[1] / 3, 2 * tones[1] / 3, tones[2]])).overlaps
    np.testing.assert_allclose(overlaps, [1, 0], atol=1e-9)


@pytest.mark.parametrize("count", [2, 3])
def test_suggestion_assigns_one_mode_per_sinusoid(tones, count):
    values = tones[:count].sum(0) + 0.3 * np.random.default_rng(0).normal(size=480)
    suggestion = suggest(values)
    spectra = spectra_of(decompose(values, suggestion.settings))
    assert count <= suggestion.modes <= count + 1
    np.testing.assert_allclose(spectra.periods[:-1][spectra.main], [12, 4][: count - 1], rtol=0.01)
    assert spectra.overlaps.max() < MAX_OVERLAP


def test_suggestion_minimizes_score_among_sound_pairs_and_is_unit_invariant(flows):
    suggestion = suggest(flows, settings=DecompositionSettings("emd", dc=True))
    cell = suggestion.mode_counts.index(suggestion.modes), suggestion.alphas.index(suggestion.alpha)
    assert suggestion.sound[cell]
    assert suggestion.scores[cell] == suggestion.scores[suggestion.sound].min() == 0
    assert (suggestion.settings.method, suggestion.settings.dc) == ("vmd", True)
    assert suggest(flows * 1e8, settings=suggestion.settings).settings == suggestion.settings


@pytest.mark.parametrize("values", [[1.0] * 100, [1, 3, 2]])
def test_suggest_rejects_constant_or_short_input(values):
    with pytest.raises(InputError, match="at least 24 values that vary"):
        suggest(values)
