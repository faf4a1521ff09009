"""A start-up job that prepares a worker process for the first decomposition."""

import numpy as np

lazy from hydrogui.core import ceemdan, emd, vmd


def compile_kernels() -> None:
    """Load the numba decomposition kernels, compiling them if they are not cached."""
    values = np.sin(np.arange(48.0)) + np.sin(np.arange(48.0) / 5)
    vmd(values, modes=2)
    emd(values)
    ceemdan(values, trials=2)
