"""Predict the outlet over a grid of doses, and test each dose against the limits with the safety margin."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.model.advisor import Advisor
from hydrogui.core.dosing.preprocessing import ScaledLog, count_steps_since
lazy from hydrogui.core.dosing.model.predictor import Predictor

_GRID_SIZE = 320
_COARSE_GRID_SIZE = 48  # the networks are evaluated at these doses, and interpolated linearly to the full grid


@dataclass(frozen=True, eq=False)
class DoseResponse:
    """Scaled outlet predictions of shape (rows, doses, outlets)."""

    doses: FloatArray  # (doses,), mg/L
    proposed_dose: FloatArray  # (rows,), Net1's dose in mg/L
    center: FloatArray
    low: FloatArray
    high: FloatArray
    safety_slack: FloatArray  # the distance from the safety interval to the nearer limit, in spreads; ≥ 0 passes
    center_slack: FloatArray  # the same for the center

    @property
    def compliance_probability(self) -> FloatArray:
        """An approximate normal CDF of `center_slack`, with a heavy tail so that failing doses can be ranked."""
        slack = self.center_slack
        return 0.5 + 0.48 * np.tanh(0.8 * slack) + 0.02 * slack / (1 + np.abs(slack))

    def interpolate(self, values: FloatArray, doses: FloatArray) -> FloatArray:
        """Interpolate `values` (rows, doses, ...) linearly at one dose per row."""
        position = np.interp(doses, self.doses, np.arange(len(self.doses)))
        rows, lower = np.arange(len(doses)), np.floor(position).astype(int)
        weight = (position - lower).reshape(-1, *[1] * (values.ndim - 2))
        return values[rows, lower] * (1 - weight) + values[rows, np.ceil(position).astype(int)] * weight

    def select_rows(self, mask: BoolArray) -> DoseResponse:
        return DoseResponse(self.doses, **{name: value[mask] for name, value in vars(self).items() if name != "doses"})

    def is_passing(self, outlet_mask: BoolArray) -> BoolArray:
        """Return (rows, doses): whether all outlets in `outlet_mask` pass."""
        return np.asarray((self.safety_slack.transpose(2, 0, 1) >= 0)[outlet_mask].all(axis=0))


def _build_dose_grid(advisor: Advisor) -> FloatArray:
    """Return log-spaced doses in mg/L across the plant's range, rounded to three significant digits."""
    low, high, scaler = advisor.plant.dose.min, advisor.plant.dose.max, advisor.dose_scaler
    scaled_low, scaled_high = scaler.scale(np.array([low, high])).tolist()
    doses = scaler.unscale(np.linspace(scaled_low, scaled_high, _GRID_SIZE))
    return np.unique(np.clip([low, *(float(f"{dose:.3g}") for dose in doses[1:]), high], low, high))


def predict_dose_response(advisor: Advisor, scaled_log: ScaledLog, rows: IntArray) -> DoseResponse:
    plant, margins, feedforward = advisor.plant, advisor.margins, advisor.feedforward_margins
    doses = _build_dose_grid(advisor)
    grid = advisor.dose_scaler.scale(doses)
    max_margin = max(2 * margins.log_dose_margin, feedforward.log_dose_margin)
    coarse_grid = np.linspace(grid[0] - max_margin, grid[-1], _COARSE_GRID_SIZE)
    proposed_dose, center, spread = Predictor(advisor, scaled_log).predict_candidates(rows, coarse_grid)

    # An outlet without recent readings is predicted from raw water alone, and gets the feedforward margins.
    ages = np.column_stack([count_steps_since(np.isfinite(column)) for column in scaled_log.outlet.T])
    is_stale = ((ages[np.maximum(rows - 1, 0)] >= advisor.settings.window_steps // 2) | (rows == 0)[:, None])[:, None]
    interval = [np.where(is_stale, feedforward.prediction_interval[i], margins.prediction_interval[i]) for i in (0, 1)]
    safety = [np.where(is_stale, feedforward.safety_interval[i], margins.safety_interval[i]) for i in (0, 1)]
    limits = [advisor.scalers[outlet.column].scale_limit(plant.get_limit(outlet)) for outlet in plant.outlets]
    lower_limit, upper_limit = np.array(limits).T.clip(-1e6, 1e6)
    lower_slack, upper_slack = (center - lower_limit) / spread, (upper_limit - center) / spread

    def interpolate_to_grid(values: FloatArray, margin: float = 0.0) -> FloatArray:
        weights = np.maximum(1 - np.abs(grid - margin - coarse_grid[:, None]) / (coarse_grid[1] - coarse_grid[0]), 0)
        # One matrix product for all rows, which also makes each outlet's doses contiguous in memory.
        interpolated = values.transpose(2, 0, 1).reshape(-1, _COARSE_GRID_SIZE) @ weights
        return interpolated.reshape(-1, len(rows), len(doses)).transpose(1, 2, 0)

    def compute_worst_case(slack: FloatArray, margin: float, stale_margin: float) -> FloatArray:
        """For turbidity, take the smaller slack of each dose and the log dose `margin` below it."""
        result = interpolate_to_grid(slack)
        for index in np.flatnonzero(plant.turbidity_mask):
            reduced = interpolate_to_grid(slack[..., [index]], margin)[..., 0]
            if (mask := is_stale[..., index]).any():
                reduced = np.where(mask, interpolate_to_grid(slack[..., [index]], stale_margin)[..., 0], reduced)
            np.minimum(result[..., index], reduced, out=result[..., index])
        return result

    safety_slack, margin = np.minimum(lower_slack + safety[0], upper_slack - safety[1]), margins.log_dose_margin
    return DoseResponse(
        doses,
        advisor.dose_scaler.unscale(proposed_dose),
        interpolate_to_grid(center),
        interpolate_to_grid(center + interval[0] * spread),
        interpolate_to_grid(center + interval[1] * spread),
        compute_worst_case(safety_slack, margin, feedforward.log_dose_margin),
        compute_worst_case(np.minimum(lower_slack, upper_slack), 2 * margin, 2 * margin),  # doubled: no safety interval
    )
