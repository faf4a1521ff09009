"""The entry points for decomposing one series."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.preprocessing import scale_to_unit_variance, to_float_array
from hydrogui.core.decomposition.settings import (
    DEFAULT_MODE_COUNT,
    DecompositionEngine,
    DecompositionSettings,
    Initialization,
)
from hydrogui.core.progress import NULL_PROGRESS, Progress
lazy from hydrogui.core.decomposition.empirical import compute_empirical_modes
lazy from hydrogui.core.decomposition.reference import run_pyemd, run_vmdpy
lazy from hydrogui.core.decomposition.variational import compute_vmd_modes

_DEFAULTS = DecompositionSettings()


@dataclass(frozen=True, eq=False)
class Decomposition:
    settings: DecompositionSettings
    modes: FloatArray  # (K, N), slowest first
    residual: FloatArray  # (N,) the values minus the sum of the modes
    iterations: int = 0  # VMD only
    converged: bool = True  # False if VMD stopped at its iteration limit


def decompose(
    values: ArrayLike, settings: DecompositionSettings = _DEFAULTS, progress: Progress = NULL_PROGRESS
) -> Decomposition:
    """Split (N,) `values` into (K, N) modes, slowest first, and an (N,) residual, all in the unit of `values`."""
    series = to_float_array(values)
    signal, scale = scale_to_unit_variance(series)
    iterations, converged = 0, True
    if settings.method == "vmd":
        run_vmd = compute_vmd_modes if settings.engine == "fast" else run_vmdpy
        modes, iterations, converged = run_vmd(signal, settings, progress)
    else:
        run_emd = compute_empirical_modes if settings.engine == "fast" else run_pyemd
        modes = _order_slowest_first(run_emd(signal, settings, progress), settings.modes)
    modes *= scale
    return Decomposition(settings, modes, series - modes.sum(axis=0), iterations, converged)


def _order_slowest_first(fastest_first: FloatArray, count: int | None) -> FloatArray:
    """Reverse the order of (K, N) modes. To match `count`, drop the slowest modes or prepend rows of zeros."""
    selected = fastest_first[:count]
    modes = np.zeros((count or len(selected), fastest_first.shape[1]))
    modes[len(modes) - len(selected) :] = selected[::-1]
    return modes


def vmd(
    values: ArrayLike,
    modes: int = DEFAULT_MODE_COUNT,
    alpha: float = _DEFAULTS.alpha,
    tol: float = _DEFAULTS.tolerance,
    max_iterations: int = _DEFAULTS.max_iterations,
    *,
    tau: float = _DEFAULTS.tau,
    initialisation: Initialization = _DEFAULTS.initialisation,
    dc: bool = _DEFAULTS.dc,
    seed: int = _DEFAULTS.seed,
    engine: DecompositionEngine = _DEFAULTS.engine,
) -> Decomposition:
    """Variational mode decomposition (Dragomiretskiy and Zosso, 2014). `tol=0` runs every iteration."""
    settings = DecompositionSettings(
        "vmd", modes, alpha, tau, tol, max_iterations, initialisation, dc, seed=seed, engine=engine
    )
    return decompose(values, settings)


def emd(
    values: ArrayLike, modes: int | None = None, *, engine: DecompositionEngine = _DEFAULTS.engine
) -> Decomposition:
    """Empirical mode decomposition (Huang et al., 1998), with PyEMD's default envelopes and stopping rules."""
    return decompose(values, DecompositionSettings("emd", modes, engine=engine))


def ceemdan(
    values: ArrayLike,
    trials: int = _DEFAULTS.trials,
    seed: int = _DEFAULTS.seed,
    *,
    noise: float = _DEFAULTS.noise,
    modes: int | None = None,
    engine: DecompositionEngine = _DEFAULTS.engine,
) -> Decomposition:
    """Complete ensemble EMD with adaptive noise, in the improved form of Colominas et al. (2014)."""
    settings = DecompositionSettings("ceemdan", modes, trials=trials, noise=noise, seed=seed, engine=engine)
    return decompose(values, settings)
