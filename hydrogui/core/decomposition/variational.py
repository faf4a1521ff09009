"""VMD on the fast engine."""

from typing import NamedTuple

import numpy as np
from scipy.fft import dct, idct

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.decomposition.vmd_kernel import run_iterations
from hydrogui.core.progress import NULL_PROGRESS, Progress

_UPDATES_PER_REPORT = 50_000_000


class VmdSolution(NamedTuple):
    coefficients: FloatArray  # (K, N) DCT-II of the modes, slowest first
    centers: FloatArray  # (K,) in cycles per sample
    iterations: int
    converged: bool


def _initialize_centers(size: int, settings: DecompositionSettings) -> FloatArray:
    count = settings.vmd_mode_count
    if settings.initialisation == "uniform":
        return np.arange(count, dtype=np.float64) / (2 * count)
    if settings.initialisation == "zero":
        return np.zeros(count)
    # Log-uniform between 1 / size and the Nyquist frequency, with the same random numbers as vmdpy.
    centers = np.sort((size / 2) ** np.random.RandomState(settings.seed).rand(count) / size)
    if settings.dc:
        centers[0] = 0.0
    return centers


def solve_vmd(
    coefficients: FloatArray, settings: DecompositionSettings, progress: Progress = NULL_PROGRESS
) -> VmdSolution:
    """Run VMD on the (N,) DCT-II `coefficients` of a unit-variance signal, in chunks that allow cancellation."""
    size = len(coefficients)
    centers = _initialize_centers(size, settings)
    modes = np.zeros((len(centers), size))
    state = (coefficients.copy(), modes, centers, np.zeros(size))
    chunk_size = max(1, _UPDATES_PER_REPORT // modes.size)
    iterations, converged = 0, False
    while iterations < settings.max_iterations and not converged:
        progress.report(iterations / settings.max_iterations)
        limit = min(chunk_size, settings.max_iterations - iterations)
        count, converged = run_iterations(*state, settings.alpha, settings.tau, settings.dc, settings.tolerance, limit)
        iterations += count
    order = centers.argsort(kind="stable")
    return VmdSolution(modes[order], centers[order], iterations, converged)


def compute_vmd_modes(
    signal: FloatArray, settings: DecompositionSettings, progress: Progress
) -> tuple[FloatArray, int, bool]:
    """Return the (K, N) modes of a unit-variance `signal`, slowest first, the iteration count and convergence."""
    solution = solve_vmd(dct(signal), settings, progress)
    return idct(solution.coefficients, overwrite_x=True), solution.iterations, solution.converged
