import numpy as np
import pytest
from PyEMD import EMD

from hydrogui.core.decomposition.methods import decompose
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.errors import InputError

VALUES = np.sin(np.arange(250) / 2) + np.random.default_rng(0).gamma(1, size=250)


def extract_first_mode(values):
    return EMD().emd(values, max_imf=1)[0]


def test_original_variant_follows_torres_recursion():
    settings = DecompositionSettings("ceemdan", trials=3, variant="original")
    result, white_noise = decompose(VALUES, settings), np.random.RandomState(0).normal(size=(3, len(VALUES)))
    residual = VALUES / VALUES.std()
    for mode, noises in zip(result.modes[::-1], (white_noise, map(extract_first_mode, white_noise)), strict=False):
        trials = [extract_first_mode(residual + 0.2 * residual.std() * noise / noise.std()) for noise in noises]
        np.testing.assert_allclose(mode / VALUES.std(), np.mean(trials, axis=0), atol=1e-9)
        residual = residual - np.mean(trials, axis=0)
    assert 4 <= len(result.modes) <= 10


@pytest.mark.parametrize("method", ["emd", "ceemdan"])
def test_sifting_limit_matches_reference_engine(method):
    limited, reference, unlimited = (
        decompose(VALUES, DecompositionSettings(method, 2, trials=2, max_sifts=limit, engine=engine)).modes
        for limit, engine in ((1, "fast"), (1, "reference"), (999, "fast"))
    )
    np.testing.assert_allclose(limited, reference, atol=1e-9)
    assert not np.allclose(limited, unlimited)


def test_reference_engine_rejects_original_variant():
    with pytest.raises(InputError, match="only the improved"):
        decompose(VALUES, DecompositionSettings("ceemdan", variant="original", engine="reference"))
