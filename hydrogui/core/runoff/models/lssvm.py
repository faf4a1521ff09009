"""The least-squares support vector machine (Suykens and Vandewalle, 1999), on dimensionless features.

It solves [[0, 1ᵀ], [1, A]]·[b, a] = [0, y], where A = K + I/γ and K = exp(−‖x − x′‖² / 2σ²). The leave-one-out error
of row i is aᵢ over the matching diagonal element of the inverse system (Cawley and Talbot, 2004).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
lazy from hydrogui.core.runoff.models.lssvm_kernel import accumulate_inverse_terms, tridiagonalize

_MIN_BLOCK_SIZE = 48


@dataclass(frozen=True, eq=False)
class Lssvm:
    """One model per target column, sharing the training features, σ and γ."""

    features: FloatArray  # (N, F)
    sigma: float
    weights: FloatArray  # a: (N, T)
    bias: FloatArray  # b: (T,)
    leave_one_out_errors: FloatArray  # (N, T) target − prediction

    def predict(self, features: FloatArray) -> FloatArray:
        """Return the (M, T) predictions K·a + b for (M, F) `features`, in the targets' unit."""
        return _apply_rbf(_compute_squared_distances(features, self.features), self.sigma) @ self.weights + self.bias


def fit_lssvm(features: FloatArray, targets: FloatArray, sigma: float, gamma: float) -> Lssvm:
    """Fit (N, F) `features` to (N, T) `targets`. A column that ends in NaN is fitted on its preceding rows.

    The leading block of a Cholesky factor is the factor of the leading block, so all columns share one factorization.
    """
    system = _apply_rbf(_compute_squared_distances(features, features), sigma)
    system[np.diag_indices_from(system)] += 1 / gamma
    whitening = _invert_lower_triangular(np.asarray(np.linalg.cholesky(system)))
    is_valid: BoolArray = np.isfinite(targets)
    ones, values = whitening.sum(axis=1)[:, None] * is_valid, whitening @ np.nan_to_num(targets) * is_valid
    norms = (ones**2).sum(axis=0)
    bias = (ones * values).sum(axis=0) / norms
    weights = whitening.T @ (values - bias * ones)
    diagonal = (whitening**2).T @ is_valid.astype(float) - (whitening.T @ ones) ** 2 / norms
    return Lssvm(features, sigma, weights, bias, weights / np.where(is_valid, diagonal, np.nan))


def compute_grid_errors(
    features: FloatArray, target: FloatArray, sigmas: Sequence[float], gammas: Sequence[float]
) -> FloatArray:
    """Return the (sigmas, gammas) exact leave-one-out mean squared errors for (N, F) `features` and (N,) `target`."""
    distances = _compute_squared_distances(features, features)
    terms = np.zeros((len(sigmas), len(gammas), 3, len(features)))
    for row, sigma in enumerate(sigmas):
        basis, diagonal, off_diagonal = tridiagonalize(_apply_rbf(distances, sigma))  # shared by every γ
        projections = np.array([basis.sum(axis=1), basis @ target])
        for column, gamma in enumerate(gammas):
            accumulate_inverse_terms(basis, diagonal + 1 / gamma, off_diagonal, projections, terms[row, column])
    diagonals, ones, values = np.moveaxis(terms, 2, 0)
    norms = ones.sum(axis=2, keepdims=True)
    weights = values - values.sum(axis=2, keepdims=True) / norms * ones
    return ((weights / (diagonals - ones**2 / norms)) ** 2).mean(axis=2)


def select_hyperparameters(
    features: FloatArray, target: FloatArray, sigmas: Sequence[float], gammas: Sequence[float]
) -> tuple[float, float]:
    """Return the σ and γ that minimize `compute_grid_errors`."""
    row, column = divmod(int(compute_grid_errors(features, target, sigmas, gammas).argmin()), len(gammas))
    return sigmas[row], gammas[column]


def _compute_squared_distances(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return the (M, N) values ‖x‖² − 2·x·x′ + ‖x′‖² for the rows of (M, F) `left` and (N, F) `right`."""
    distances = left @ (-2 * right.T)
    distances += (left**2).sum(axis=1)[:, None]
    distances += (right**2).sum(axis=1)
    return distances


def _apply_rbf(squared_distances: FloatArray, sigma: float) -> FloatArray:
    """Return exp(−d² / 2σ²) elementwise."""
    exponents = squared_distances * (-0.5 / sigma**2)
    return np.exp(exponents, out=exponents)


def _invert_lower_triangular(lower: FloatArray) -> FloatArray:
    """Invert an (N, N) matrix by block recursion. Its products release the GIL; SciPy's triangular routines do not."""
    if len(lower) <= _MIN_BLOCK_SIZE:
        return np.tril(np.linalg.inv(lower))
    half = len(lower) // 2
    inverse = np.zeros_like(lower)
    top = inverse[:half, :half] = _invert_lower_triangular(lower[:half, :half])
    bottom = inverse[half:, half:] = _invert_lower_triangular(lower[half:, half:])
    inverse[half:, :half] = -(bottom @ (lower[half:, :half] @ top))
    return inverse
