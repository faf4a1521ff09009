"""Compiled VMD (Dragomiretskiy and Zosso, 2014) on the N real DCT-II coefficients of a unit-variance signal.

The spectrum of the mirrored signal is those coefficients times a fixed phase, and each mode's filter
1 / (1 + α (f − center)²) is real, so the phase can be omitted. Frequencies are in cycles per sample.
"""

import numpy as np
from numba import njit

from hydrogui.core.arrays import FloatArray

# A mode with less power is rounding error and must not prevent convergence.
_MIN_POWER = 1e-20
_FIT_ITERATIONS = 50

_compile_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@_compile_kernel
def run_iterations(
    residual: FloatArray,
    modes: FloatArray,
    centers: FloatArray,
    dual: FloatArray,
    alpha: float,
    tau: float,
    dc: bool,
    tolerance: float,
    max_iterations: int,
) -> tuple[int, bool]:
    """Update (K, N) `modes` and (K,) `centers` in place by ADMM; return the iteration count and whether it converged.

    (N,) `residual` is the spectrum minus the modes and (N,) `dual`, which is half the Lagrange multiplier.
    """
    size = len(residual)
    sqrt_alpha = np.sqrt(alpha)
    # Scaling frequencies by the filter's half-width saves a multiplication in the inner loop.
    frequencies = np.empty(size)
    for j in range(size):
        frequencies[j] = j * sqrt_alpha / (2 * size)
    for iteration in range(max_iterations):
        change = 0.0
        for k in range(len(centers)):
            center = centers[k] * sqrt_alpha
            power = moment = squared_change = 0.0
            for j in range(size):
                old = modes[k, j]
                target = residual[j] + old
                offset = frequencies[j] - center
                new = target / (1.0 + offset * offset)
                modes[k, j] = new
                residual[j] = target - new
                square = new * new
                power += square
                moment += square * frequencies[j]
                squared_change += (new - old) * (new - old)
            if power > _MIN_POWER and not (dc and k == 0):
                centers[k] = moment / (power * sqrt_alpha)
            change += squared_change / (power + _MIN_POWER)
        if tau > 0:
            for j in range(size):
                step = 0.5 * tau * (residual[j] + dual[j])
                dual[j] -= step
                residual[j] += step
        if change < tolerance:
            return iteration + 1, True
    return max_iterations, False


@_compile_kernel
def compute_whittle_deviance(power: FloatArray, centers: FloatArray, alpha: float) -> float:
    """Return Σ (power / S + ln S) for (N − 1,) `power` without DC; S is fitted white noise plus a band per center."""
    size, count = len(power), len(centers) + 1
    bands, heights = np.empty((count, size)), np.empty(count)
    for k in range(count):
        heights[k] = 1.0 / count
        for j in range(size):
            offset = (j + 1) / (2 * (size + 1)) - centers[k - 1] if k else 0.0
            bands[k, j] = 1.0 / (1.0 + alpha * offset * offset)
    inverse = np.empty(size)
    for _step in range(_FIT_ITERATIONS):
        for j in range(size):
            inverse[j] = _MIN_POWER
        for k in range(count):
            for j in range(size):
                inverse[j] += heights[k] * bands[k, j]
        for j in range(size):
            inverse[j] = 1.0 / inverse[j]
        # The multiplicative update for the Itakura–Saito divergence, which keeps each height positive.
        for k in range(count):
            observed = expected = 0.0
            for j in range(size):
                weight = bands[k, j] * inverse[j]
                observed += weight * power[j] * inverse[j]
                expected += weight
            heights[k] *= observed / expected
    total = 0.0
    for j in range(size):
        total += power[j] * inverse[j] - np.log(inverse[j])
    return total
