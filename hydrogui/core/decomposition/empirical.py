"""EMD and CEEMDAN on the fast engine."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.emd_kernel import extract_fastest_modes, extract_modes, run_ceemdan_stage
from hydrogui.core.decomposition.settings import MAX_MODE_COUNT, CeemdanVariant, DecompositionSettings
from hydrogui.core.progress import Progress

# Shorter signals use the tail of noise of this length, so that all backtest windows share its modes.
_SHARED_NOISE_LENGTH = 240
_MIN_NOISE_STD = 1e-6  # a trial whose noise has no more modes adds zeros


def compute_empirical_modes(signal: FloatArray, settings: DecompositionSettings, progress: Progress) -> FloatArray:
    """Return the (K, N) modes of a unit-variance (N,) `signal`, fastest first."""
    modes = np.empty((settings.modes or MAX_MODE_COUNT, len(signal)))
    if settings.method == "emd":
        return modes[: extract_modes(signal, modes, settings.max_sifts)]
    noise_modes: Iterable[FloatArray]
    noise_parameters = settings.trials, settings.seed, settings.max_sifts, settings.variant
    if len(signal) <= _SHARED_NOISE_LENGTH:
        noise_modes = _get_shared_noise_modes(len(modes), *noise_parameters)
    else:
        noise_modes = _generate_noise_modes(len(signal), *noise_parameters)
    residual = signal.copy()
    # Each mode has about half the frequency of the previous one.
    expected_count = min(len(modes), len(signal).bit_length())
    for k, (mode, noises) in enumerate(zip(modes, noise_modes, strict=False)):
        progress.report(min(k / expected_count, 1.0))
        averages_modes = k == 0 or settings.variant == "original"
        if not run_ceemdan_stage(residual, noises, settings.noise, averages_modes, settings.max_sifts, mode):
            return modes[:k]
    return modes


def _generate_noise_modes(
    size: int, trials: int, seed: int, max_sifts: int, variant: CeemdanVariant
) -> Iterator[FloatArray]:
    """Yield the (trials, size) noise of each stage.

    The improved variant adds the successive EMD modes of white noise, divided by the std of each first mode. The
    original adds the white noise itself and then its modes, each with unit variance for a constant noise ratio.
    """
    # PyEMD's generator, so that both engines draw the same noise from a seed.
    residuals = np.random.RandomState(seed).normal(size=(trials, size))
    modes = residuals.copy() if variant == "original" else extract_fastest_modes(residuals, max_sifts)
    stds = modes.std(axis=1, keepdims=True)
    while True:
        yield modes / stds
        modes = extract_fastest_modes(residuals, max_sifts)
        if variant == "original":
            stds = np.maximum(modes.std(axis=1, keepdims=True), _MIN_NOISE_STD)


@lru_cache(maxsize=2)
def _get_shared_noise_modes(
    count: int, trials: int, seed: int, max_sifts: int, variant: CeemdanVariant
) -> list[FloatArray]:
    return list(islice(_generate_noise_modes(_SHARED_NOISE_LENGTH, trials, seed, max_sifts, variant), count))
