"""Ridge regression and its design matrices."""

import numpy as np

from hydrogui.core.arrays import FloatArray


def fit_ridge(features: FloatArray, target: FloatArray, penalty: float | FloatArray) -> FloatArray:
    """Solve (XᵀX + diag(penalty)) β = Xᵀy for X of shape (rows, features) and y of shape (rows, ...)."""
    gram = features.T @ features
    gram[np.diag_indices_from(gram)] += penalty
    return np.linalg.solve(gram, features.T @ target).astype(float)


def build_hinge_basis(values: FloatArray, knots: FloatArray) -> FloatArray:
    """Return [x, max(x - knot, 0), ...] as (rows, columns, 1 + knots) for `knots` (columns, knots). NaN counts as 0."""
    values = np.nan_to_num(values)[:, :, None]
    return np.concatenate([values, np.maximum(values - knots, 0)], axis=2)


def build_design_matrix(*columns: FloatArray) -> FloatArray:
    """Stack an intercept, the zero-imputed columns, and a missing-value indicator for each incomplete column."""
    stacked = np.column_stack(columns)
    is_missing = np.isnan(stacked)
    return np.column_stack([np.ones(len(stacked)), np.nan_to_num(stacked), is_missing[:, is_missing.any(axis=0)]])
