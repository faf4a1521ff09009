"""Spectral diagnostics of modes: amplitudes, periods, variance fractions, main peaks and overlap."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.decomposition.methods import Decomposition

MAX_OVERLAP = 0.5
_PEAK_SIGNIFICANCE_LEVEL = 0.05  # against white noise, over all frequencies
_MIN_PEAK_FRACTION = 0.25  # of the highest peak's amplitude
_RELATIVE_TOLERANCE = 1e-12  # of the largest value


@dataclass(frozen=True, eq=False)
class Spectra:
    """Rows are the K modes and then the residual, with their means removed. F is N // 2 + 1."""

    frequencies: FloatArray  # (F,) in cycles per sample
    record: FloatArray  # (F,) amplitudes of the undecomposed series
    amplitudes: FloatArray  # (K + 1, F)
    periods: FloatArray  # (K + 1,) in samples, at the power-weighted mean frequency; NaN for a constant component
    shares: FloatArray  # (K + 1,) fractions of the components' summed variance
    main: BoolArray  # (K,) True for modes that contain a main peak of the series
    overlaps: FloatArray  # (K − 1,) between each mode and the next, from 0 to 1


def spectra_of(decomposition: Decomposition) -> Spectra:
    """Compute the one-sided amplitude spectra 2·|FFT| / N, in the unit of the modes, and their diagnostics."""
    components = np.vstack([decomposition.modes, decomposition.residual])
    size, scale = components.shape[1], np.abs(components).max() or 1.0
    transforms = np.fft.rfft(components / scale) * (2 / size)
    transforms[:, 0] = 0
    if size % 2 == 0:
        transforms[:, -1] /= 2
    transforms[np.abs(transforms) < _RELATIVE_TOLERANCE] = 0
    amplitudes, record = np.abs(transforms), np.abs(transforms.sum(axis=0))
    frequencies = np.arange(size // 2 + 1, dtype=np.float64) / size
    is_varying = amplitudes.any(axis=1)
    periods = np.full(len(components), np.nan)
    periods[is_varying] = _compute_periods(components[is_varying] / scale)
    variances = np.where(is_varying, (components / scale).var(axis=1), 0.0)
    dominant_components = amplitudes[:, _find_main_peaks(record)].argmax(axis=0)
    return Spectra(
        frequencies,
        record * scale,
        amplitudes * scale,
        periods,
        variances / (variances.sum() or 1.0),
        np.isin(np.arange(len(components) - 1), dominant_components),
        compute_overlaps(amplitudes[:-1]),
    )


def compute_overlaps(amplitudes: FloatArray) -> FloatArray:
    """Return the (K − 1,) cosine similarities of adjacent rows of (K, F) `amplitudes`."""
    norms = np.linalg.norm(amplitudes, axis=1)
    products = norms[:-1] * norms[1:]
    return (amplitudes[:-1] * amplitudes[1:]).sum(axis=1) / np.where(products > 0, products, 1.0)


def _compute_periods(components: FloatArray) -> FloatArray:
    """Return the period Σ power / Σ (frequency · power), in samples, of each row of (C, N) `components`."""
    # Mirroring avoids the high-frequency leakage from the jump between the last and the first value.
    power = np.abs(np.fft.rfft(np.hstack([components, components[:, ::-1]]))[:, 1:]) ** 2
    return power.sum(axis=1) / (power @ np.fft.rfftfreq(2 * components.shape[1])[1:])


def _find_main_peaks(amplitudes: FloatArray) -> IntArray:
    """Return the indices in (F,) `amplitudes` of the highest peak, and of significant peaks at least ¼ as high."""
    highest = amplitudes.max()
    # White-noise power is exponentially distributed, with a median of ln 2 times its mean.
    noise_threshold = np.median(amplitudes) * np.sqrt(np.log(len(amplitudes) / _PEAK_SIGNIFICANCE_LEVEL) / np.log(2))
    padded = np.pad(amplitudes, 1)
    is_peak = (amplitudes > padded[:-2]) & (amplitudes >= padded[2:])
    return np.flatnonzero(is_peak & (amplitudes >= min(highest, max(noise_threshold, _MIN_PEAK_FRACTION * highest))))
