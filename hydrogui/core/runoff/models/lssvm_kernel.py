"""The compiled inner loops of the LSSVM grid search."""

from ctypes import CFUNCTYPE, c_void_p

import numpy as np
from numba import njit
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from hydrogui.core.arrays import FloatArray


def _call_lapack(name: str, *arguments: NDArray[np.generic]) -> None:
    """Call SciPy's LAPACK without the GIL, which its Python wrappers hold."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    CFUNCTYPE(None, *[c_void_p] * len(arguments))(address)(*(argument.ctypes.data for argument in arguments))


def tridiagonalize(symmetric: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Factor an (N, N) matrix as QᵀTQ by Householder reflections, at half the cost of an eigendecomposition.

    Returns Q, which may overwrite `symmetric`, and the (N,) diagonal and (N − 1,) off-diagonal of T.
    """
    basis = np.ascontiguousarray(symmetric, np.float64)
    (diagonal, off_diagonal, scales), work = np.zeros((3, len(basis))), np.empty(64 * len(basis))
    size, work_size, status = np.array([[len(basis)], [len(work)], [0]], np.int64)  # also valid if read as int32
    lower = np.array([b"L"])
    _call_lapack("dsytrd", lower, size, basis, size, diagonal, off_diagonal, scales, work, work_size, status)
    _call_lapack("dorgtr", lower, size, basis, size, scales, work, work_size, status)
    return basis, diagonal, off_diagonal[:-1]


@njit(cache=True, nogil=True)
def accumulate_inverse_terms(
    basis: FloatArray, diagonal: FloatArray, off_diagonal: FloatArray, projections: FloatArray, terms: FloatArray
) -> None:
    """Add diag(A⁻¹), A⁻¹·1 and A⁻¹·y to the rows of (3, N) `terms`, for A = QᵀTQ as from `tridiagonalize`.

    (2, N) `projections` holds Q·1 and Q·y. With T = LDLᵀ, A⁻¹ is the sum of w·wᵀ / d over the rows w of L⁻¹Q.
    """
    row = np.zeros(len(basis))
    pivot, one, target = 1.0, 0.0, 0.0
    for j in range(len(basis)):
        subdiagonal = off_diagonal[j - 1] if j else 0.0
        factor = subdiagonal / pivot
        pivot = diagonal[j] - factor * subdiagonal
        one, target = projections[0, j] - factor * one, projections[1, j] - factor * target
        inverse_pivot = 1 / pivot
        for i in range(len(row)):
            row[i] = basis[j, i] - factor * row[i]
            scaled = inverse_pivot * row[i]
            terms[0, i] += scaled * row[i]
            terms[1, i] += scaled * one
            terms[2, i] += scaled * target
