"""The doses that the plant applied in similar raw water: a piecewise-linear trend and nearest neighbors."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray, TimeArray
from hydrogui.core.dosing.model.regression import build_hinge_basis, fit_ridge

MAX_HISTORY_STEPS = 5000
MAX_TRIAL_STEPS = 1500  # sampled separately, so that a long log does not dilute them
NEIGHBOR_FRACTION = 0.06
SUPPORT_TAIL_PROBABILITY = 0.005  # doses in either tail are outside the support
SUPPORT_TREND_TOLERANCE = 0.2  # log dose by which the support may lie below the trend where neighbors are sparse
SAVING_TREND_TOLERANCE = 0.1  # the same, for a dose that is reduced only to save coagulant


@dataclass(frozen=True, eq=False)
class DoseHistory:
    """A sample of training steps. All values are scaled, and `raw` is always (rows, raw columns)."""

    times: TimeArray
    raw: FloatArray
    dose: FloatArray
    outlet: FloatArray  # aligned with the dose that produced it
    knots: FloatArray  # with `slopes` and `intercept`: the dose trend
    slopes: FloatArray
    intercept: float
    distance_weights: FloatArray  # per raw column

    def predict_trend(self, raw: FloatArray) -> FloatArray:
        """Return the expected log dose (rows,): a sum of piecewise-linear functions, one per raw column."""
        return self.intercept + (build_hinge_basis(raw, self.knots) * self.slopes).sum(axis=(1, 2))

    def find_nearest(self, raw: FloatArray, count: int) -> IntArray:
        """Return the indices (rows, count) of the nearest steps by weighted Euclidean distance, nearest first."""
        count, history = min(count, len(self.dose)), np.nan_to_num(self.raw) * self.distance_weights
        distances = -2 * (np.nan_to_num(raw) * self.distance_weights) @ history.T  # squared, minus a constant per row
        distances += (history**2).sum(axis=1)
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        return np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(kind="stable"), 1)

    def estimate_dose_support(self, raw: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        """Return four quantiles (rows,) of the neighbors' log doses: minimum, floor for savings, median, maximum."""
        neighbors = self.find_nearest(raw, max(round(NEIGHBOR_FRACTION * len(self.dose)), 60))
        applied = self.dose[neighbors]
        # A storm's neighbors are less turbid than the storm, so their doses are also extrapolated along the trend.
        adjusted = applied + self.predict_trend(raw)[:, None] - self.predict_trend(self.raw)[neighbors]
        tails = [SUPPORT_TAIL_PROBABILITY, 1 - SUPPORT_TAIL_PROBABILITY]
        (low, high), (adjusted_low, adjusted_high) = np.quantile(applied, tails, 1), np.quantile(adjusted, tails, 1)
        high = np.minimum(np.maximum(high, adjusted_high), self.dose.max())
        low = np.minimum(np.maximum(low, adjusted_low - SUPPORT_TREND_TOLERANCE), high)
        return low, np.maximum(low, adjusted_low - SAVING_TREND_TOLERANCE), np.median(adjusted[:, :60], axis=1), high

    def with_steps(
        self, times: TimeArray, raw: FloatArray, dose: FloatArray, outlet: FloatArray, is_trial: BoolArray
    ) -> DoseHistory:
        """Return the same trend with an evenly spaced sample of the given steps."""
        strata = ((np.flatnonzero(~is_trial), MAX_HISTORY_STEPS), (np.flatnonzero(is_trial), MAX_TRIAL_STEPS))
        samples = [
            rows[np.linspace(0, len(rows) - 1, min(len(rows), size)).round().astype(int)] for rows, size in strata
        ]
        rows = np.sort(np.concatenate(samples))
        return replace(self, times=times[rows], raw=raw[rows], dose=dose[rows], outlet=outlet[rows])


def fit_dose_trend(raw: FloatArray, dose: FloatArray, turbidity_index: int | None) -> DoseHistory:
    """Return a history without steps, whose trend is a ridge regression on a hinge basis.

    A column's distance weight is the standard deviation of its contribution to the trend.
    """
    knots = np.quantile(np.nan_to_num(raw), [0.2, 0.5, 0.8, 0.95], axis=0).T
    basis = build_hinge_basis(raw, knots)
    centered = basis - basis.mean(axis=0)
    # Slowly varying columns can fit any drift in operator behavior, so all but turbidity are shrunk toward linear.
    penalty = np.full(basis.shape[1:], 0.1 * len(dose))
    penalty[:, 0] = 0.02 * len(dose)
    if turbidity_index is not None:
        penalty[turbidity_index] = [1e-3, *[0.002 * len(dose)] * knots.shape[1]]
    slopes = fit_ridge(centered.reshape(len(dose), -1), dose - dose.mean(), penalty.ravel()).reshape(penalty.shape)
    weights = (centered * slopes).sum(axis=2).std(axis=0) + 0.005
    if turbidity_index is not None:
        weights[turbidity_index] = max(weights.max(), 0.1)
    intercept = float(dose.mean() - (basis.mean(axis=0) * slopes).sum())
    return DoseHistory(np.empty(0, "datetime64[s]"), raw[:0], dose[:0], raw[:0], knots, slopes, intercept, weights)
