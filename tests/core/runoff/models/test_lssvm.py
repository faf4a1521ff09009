import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.runoff.models import lssvm


def predict_by_direct_solve(features, target, sigma, gamma, queries):
    def compute_kernel(left):
        return np.exp(-((left[:, None] - features) ** 2).sum(axis=2) / (2 * sigma**2))

    ones = np.ones((len(features), 1))
    system = np.block([[np.zeros((1, 1)), ones.T], [ones, compute_kernel(features) + np.eye(len(features)) / gamma]])
    bias, *weights = np.linalg.solve(system, [0, *target])
    return compute_kernel(queries) @ weights + bias


def generate_samples(row_count, seed=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(row_count, 3))
    return features, 5 + np.sin(2 * features[:, 0]) + 0.1 * rng.normal(size=row_count)


@given(st.integers(8, 130), st.floats(0.5, 20), st.floats(0.1, 1e4), st.integers(0, 5))
def test_fit_matches_direct_solution_for_each_column(row_count, sigma, gamma, missing_count):
    (features, target), queries = generate_samples(row_count), generate_samples(4, seed=1)[0]
    valid_count = row_count - missing_count
    targets = np.column_stack([target, np.where(np.arange(row_count) < valid_count, -target, np.nan)])
    model = lssvm.fit_lssvm(features, targets, sigma, gamma)
    expected = [
        predict_by_direct_solve(features, target, sigma, gamma, queries),
        -predict_by_direct_solve(features[:valid_count], target[:valid_count], sigma, gamma, queries),
    ]
    np.testing.assert_allclose(model.predict(queries).T, expected, atol=1e-6)
    without_first = -predict_by_direct_solve(features[1:valid_count], target[1:valid_count], sigma, gamma, features[:1])
    np.testing.assert_allclose(model.leave_one_out_errors[0, 1], -target[0] - without_first, atol=1e-6)


def test_grid_errors_match_explicit_leave_one_out():
    (features, target), sigmas, gammas = generate_samples(30), (0.3, 1.5, 30), (0.01, 10, 1000)

    def compute_leave_one_out_error(sigma, gamma):
        training_masks = ~np.eye(30, dtype=bool)
        predictions = [
            predict_by_direct_solve(features[rows], target[rows], sigma, gamma, features[~rows])[0]
            for rows in training_masks
        ]
        return ((target - predictions) ** 2).mean()

    expected = np.array([[compute_leave_one_out_error(sigma, gamma) for gamma in gammas] for sigma in sigmas])
    np.testing.assert_allclose(lssvm.compute_grid_errors(features, target, sigmas, gammas), expected, rtol=1e-7)
    assert (
        compute_leave_one_out_error(*lssvm.select_hyperparameters(features, target, sigmas, gammas)) == expected.min()
    )
