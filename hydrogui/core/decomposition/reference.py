"""The reference engine: adapters for vmdpy and PyEMD, for cross-checking the fast engine."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
lazy from PyEMD import CEEMDAN, EMD
lazy from vmdpy import VMD

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress

_VMDPY_ITERATIONS = 500  # hard-coded in vmdpy, which keeps every iterate in memory
_MAX_BYTES = 2**30
_VMDPY_INITIALIZATIONS = {"zero": 0, "uniform": 1, "random": 2}
_VMDPY_LOCK = threading.Lock()


def run_vmdpy(signal: FloatArray, settings: DecompositionSettings, progress: Progress) -> tuple[FloatArray, int, bool]:
    """Return the (K, N) modes of a unit-variance `signal`, slowest first, the iteration count and convergence."""
    progress.report(0.0)
    size, count = len(signal), settings.vmd_mode_count
    maximum = _MAX_BYTES // (_VMDPY_ITERATIONS * 2 * (count + 1) * np.dtype(complex).itemsize)
    if size > maximum:
        message = _(
            "vmdpy would need over 1 GB of memory for {size} values and {modes} modes. "
            "Use the fast engine, or at most {maximum} values."
        )
        raise InputError(message.format(size=size, modes=count, maximum=maximum))
    if settings.max_iterations != _VMDPY_ITERATIONS:
        message = _("vmdpy's iteration limit is fixed at 500. Use the fast engine for max_iterations={value}.")
        raise InputError(message.format(value=settings.max_iterations))
    if np.ptp(signal) == 0:  # vmdpy would divide by the empty modes' power
        return np.vstack([signal, np.zeros((count - 1, size))]), 0, True
    # vmdpy drops the last value of an odd-length signal; repeating the first value extends its mirror instead.
    padded = np.concatenate([signal[: size % 2], signal])
    initialization = _VMDPY_INITIALIZATIONS[settings.initialisation]
    with _seed_global_generator(settings.seed), np.errstate(invalid="ignore"):
        modes, _spectra, centers = VMD(
            padded, settings.alpha, settings.tau, count, settings.dc, initialization, settings.tolerance
        )
    if not np.isfinite(centers).all() or not modes.any():
        raise InputError(_("vmdpy found no modes in these values. Use fewer modes, or the fast engine."))
    return modes[centers[-1].argsort(kind="stable"), -size:], len(centers), len(centers) < _VMDPY_ITERATIONS - 1


@contextmanager
def _seed_global_generator(seed: int) -> Iterator[None]:
    """Temporarily seed NumPy's global generator. The lock also limits memory use to one vmdpy call at a time."""
    with _VMDPY_LOCK:
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(state)  # noqa: NPY002


def run_pyemd(signal: FloatArray, settings: DecompositionSettings, progress: Progress) -> FloatArray:
    """Return the (K, N) modes of a unit-variance `signal`, fastest first, without the trend."""
    progress.report(0.0)
    if settings.method == "ceemdan" and settings.variant != "improved":
        raise InputError(_("PyEMD has only the improved CEEMDAN. Use the fast engine for the original variant."))
    emd = EMD(MAX_ITERATION=settings.max_sifts + 1)  # PyEMD stops before the iteration with that number
    if len(emd.find_extrema(np.arange(len(signal)), signal)[0]) == 0:  # PyEMD fails on series without a peak
        return np.empty((0, len(signal)))
    with np.errstate(divide="ignore", invalid="ignore"):
        if settings.method == "emd":
            emd.emd(signal)
            return emd.imfs
        emd.emd = _wrap_with_progress(emd.emd, settings.trials * (len(signal).bit_length() + 1), progress)
        ensemble = CEEMDAN(settings.trials, settings.noise, ext_EMD=emd, parallel=False, seed=settings.seed)
        return ensemble.ceemdan(signal, max_imf=settings.modes or -1)[:-1]


def _wrap_with_progress(
    function: Callable[..., FloatArray], expected_calls: int, progress: Progress
) -> Callable[..., FloatArray]:
    """Report progress on each call of `function`; PyEMD offers no other cancellation point."""
    calls = itertools.count()

    def call_with_progress(*arguments: object, **options: object) -> FloatArray:
        progress.report(min(next(calls) / expected_calls, 1.0))
        return function(*arguments, **options)

    return call_with_progress
