"""Net1, which proposes a dose, and the published and guarded forms of Net2, which predicts the outlet. All scaled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import ScaledLog
from hydrogui.core.dosing.settings import ENSEMBLE_SIZE, TrainingSettings

# The response curve is a sum of softplus ramps in log(dose / coagulant demand). The last three model overdosing.
_KNOTS = (-0.6, -0.4, -0.2, 0.0, 0.25, 0.6, 1.5, 0.1, 0.4, 0.8)
_RAMP_DIRECTIONS = (-1.0,) * 7 + (1.0,) * 3
_RAMP_WIDTH = 0.1
_INITIAL_RAMP_WEIGHTS = (1.0, 1.0, 0.8, 0.7, 0.6, 0.5, 0.5, 0.1, 0.1, 0.2)
_TIME_CONSTANTS = (0.7, 3.0, 9.0)  # of the exponential averages of past residuals, in steps
_INITIAL_MIXING_LOGITS = (2.0, 0.0, -1.0, -1.5, -2.0)  # of lags 0 to 4 in the outlet water
_PARAMETER_GAIN = 3.0  # raises the effective learning rate of the few parameters that must change most


@contextmanager
def use_single_thread() -> Iterator[None]:
    """Limit torch to one thread: faster for small networks, and reproducible on any number of cores."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


@dataclass(frozen=True)
class Windows:
    """Sliding windows of a `ScaledLog` and its dose trend, with shape (windows, steps, ...)."""

    raw: Tensor
    dose: Tensor
    outlet: Tensor
    trend: Tensor
    deduplicated: tuple[Windows, Tensor] | None = None  # the unique steps as length-1 windows, and the inverse indices

    @staticmethod
    def from_scaled_log(log: ScaledLog, trend: FloatArray, ends: IntArray, length: int, dtype: torch.dtype) -> Windows:
        arrays = (log.raw, log.dose, log.outlet, trend)
        raw, dose, outlet, trend_windows = (extract_windows(values, ends, length, dtype) for values in arrays)
        return Windows(raw, dose, outlet, trend_windows)


def extract_windows(values: FloatArray, ends: IntArray, length: int, dtype: torch.dtype) -> Tensor:
    """Return the `length` rows up to each of `ends`, padded with NaN before the first row."""
    rows = ends[:, None] + np.arange(1 - length, 1)
    windows = values[np.maximum(rows, 0)]
    windows[rows < 0] = np.nan
    return torch.from_numpy(windows).to(dtype)


class Net1(nn.Module):
    """A one-layer LSTM from raw water and outlet setpoints to the dose (windows, steps)."""

    def __init__(self, plant: Plant, hidden_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(len(plant.raw_columns) + len(plant.outlets), hidden_size, batch_first=True)
        self.head = nn.Linear(hidden_size, 1)

    def forward(self, raw: Tensor, outlet: Tensor) -> Tensor:
        inputs = torch.cat([raw, outlet.expand(*raw.shape[:2], -1)], dim=2).nan_to_num()
        return self.head(self.lstm(inputs)[0])[..., 0]


class Net2(nn.Module):
    """An encoder–decoder. Both methods return the outlet's (center, spread) for the last steps of each window."""

    encoder: nn.ModuleDict
    decoder: nn.ModuleDict

    def predict_candidates(self, windows: Windows, doses: Tensor) -> tuple[Tensor, Tensor]:
        """Predict the steady state (windows, steps, doses, outlets) for candidate `doses` (windows, steps, doses)."""
        raise NotImplementedError

    def predict_applied(self, windows: Windows, steps: int) -> tuple[Tensor, Tensor]:
        """Predict (windows, steps, outlets) under the applied doses."""
        center, spread = self.predict_candidates(windows, windows.dose[:, -steps:, None].nan_to_num())
        return center[:, :, 0], spread[:, :, 0]


class PublishedNet2(Net2):
    """The paper's Net2: encodes raw water and doses into one vector, and decodes it to the last step's outlet."""

    def __init__(self, plant: Plant, hidden_size: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleDict({"lstm": nn.LSTM(len(plant.raw_columns) + 1, hidden_size, batch_first=True)})
        head = nn.Linear(hidden_size, len(plant.outlets))
        self.decoder = nn.ModuleDict({"lstm": nn.LSTMCell(hidden_size, hidden_size), "head": head})

    def predict_candidates(self, windows: Windows, doses: Tensor) -> tuple[Tensor, Tensor]:
        count, lstm = doses.shape[2], self.encoder["lstm"]
        inputs = torch.cat([windows.raw, windows.dose[..., None]], dim=2).nan_to_num()
        previous_state = tuple(state.repeat_interleave(count, dim=1) for state in lstm(inputs[:, :-1])[1])
        last_input = torch.cat([inputs[:, -1:, :-1].repeat_interleave(count, dim=0), doses.reshape(-1, 1, 1)], dim=2)
        hidden, cell = (state[0] for state in lstm(last_input, previous_state)[1])
        center = self.decoder["head"](self.decoder["lstm"](hidden, (hidden, cell))[0]).reshape(*doses.shape, -1)
        return center, torch.ones_like(center)


class ResponseCurve(nn.Module):
    """outlet = level + gain × Σ weight × softplus ramp. Convex in log dose for turbidity, unconstrained otherwise."""

    def __init__(self, plant: Plant, hidden_size: int) -> None:
        super().__init__()
        raw_count, outlet_count = len(plant.raw_columns), len(plant.outlets)
        self.is_turbidity = nn.Buffer(torch.tensor(plant.turbidity_mask), persistent=False)
        self.knots = nn.Buffer(torch.tensor(_KNOTS), persistent=False)
        self.directions = nn.Buffer(torch.tensor(_RAMP_DIRECTIONS), persistent=False)
        self.initial_weights = nn.Buffer(torch.tensor(_INITIAL_RAMP_WEIGHTS), persistent=False)
        self.linear = _create_zero_layer(raw_count, 4 * outlet_count)
        hidden_layer = nn.Linear(raw_count, hidden_size)
        self.mlp = nn.Sequential(hidden_layer, nn.Tanh(), _create_zero_layer(hidden_size, 4 * outlet_count))
        self.ramp_weights = nn.Parameter(torch.zeros(outlet_count, len(_KNOTS)))
        self.mixing_logits = nn.Parameter(torch.tensor([_INITIAL_MIXING_LOGITS] * outlet_count) / _PARAMETER_GAIN)
        self.volatility_exponent = nn.Parameter(torch.full((outlet_count,), 0.5))
        self.feedback_gains = nn.Parameter(torch.full((2, len(_TIME_CONSTANTS), outlet_count), 0.15))

    @property
    def mixing_weights(self) -> Tensor:
        """The share (outlets, lags) of each earlier step's water in the outlet."""
        return (_PARAMETER_GAIN * self.mixing_logits).softmax(dim=1)

    def predict_parameters(self, raw: Tensor, trend: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Predict the log demand (..., outlets, ramps), level and gain (..., outlets) from raw water alone.

        The overdose ramps have a separate offset, because their onset need not move with the demand.
        """
        demand, overdose_offset, level, gain = (self.linear(raw) + self.mlp(raw)).chunk(4, dim=-1)
        trend = trend[..., None]
        # Turbidity responds to the dose relative to the demand; other measures respond to the absolute dose.
        gain = (0.7 * torch.tanh(gain) + trend * ~self.is_turbidity).exp()
        demand = demand[..., None] + overdose_offset[..., None] * (self.directions > 0)
        return trend[..., None] + 0.2 * demand * self.is_turbidity[:, None], level, gain

    def forward(self, relative_dose: Tensor, outlets: Tensor | slice = slice(None)) -> tuple[Tensor, Tensor]:
        """Return the response (0 at the demand) and its slope, given log(dose / demand) as (..., `outlets`, ramps)."""
        positive_weights = self.initial_weights * (_PARAMETER_GAIN * self.ramp_weights).exp()
        weights = torch.where(self.is_turbidity[:, None], positive_weights, self.ramp_weights)[outlets]
        steepness = self.directions / _RAMP_WIDTH
        logits = (relative_dose - self.knots).mul_(steepness).clamp_(min=-15)
        value_at_demand = (functional.softplus(-self.knots * steepness) * weights).sum(-1)
        response = _RAMP_WIDTH * (_sum_weighted(functional.softplus(logits), weights) - value_at_demand)
        return response, _sum_weighted(logits.detach().sigmoid(), weights.detach() * self.directions)


class GuardedNet2(Net2):
    """The encoder reads raw water and the response curve's past residuals; the decoder shifts the curve.

    Earlier doses enter only through those residuals, so the prediction does not depend on the dosing policy.
    """

    def __init__(self, plant: Plant, hidden_size: int) -> None:
        super().__init__()
        self.delays = plant.delay_steps
        raw_count, feature_count = len(plant.raw_columns), 2 + (2 + len(_TIME_CONSTANTS)) * len(plant.outlets)
        self.encoder = nn.ModuleDict({"lstm": nn.LSTM(raw_count + feature_count, hidden_size, batch_first=True)})
        self.response = ResponseCurve(plant, hidden_size)
        head = _create_zero_layer(hidden_size, 4 * len(plant.outlets))
        self.decoder = nn.ModuleDict({"lstm": nn.LSTMCell(feature_count, hidden_size), "head": head})

    def predict_candidates(self, windows: Windows, doses: Tensor) -> tuple[Tensor, Tensor]:
        return self._predict(windows, doses)[:2]

    def predict_applied(self, windows: Windows, steps: int) -> tuple[Tensor, Tensor]:
        center, spread, lag = self._predict(windows, windows.dose[:, -steps:, None].nan_to_num())
        return center[:, :, 0] + lag[:, -steps:], spread[:, :, 0]

    def _predict(self, windows: Windows, doses: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the steady-state center and spread, and the mixing lag (windows, all steps, outlets)."""
        raw, trend, steps, curve = windows.raw.nan_to_num(), windows.trend.nan_to_num(), doses.shape[1], self.response
        missing, demand, level, gain, response, slope = self._compute_step_features(windows, steps)
        steady = (level + gain * response).masked_fill(windows.dose.isnan()[..., None] | (missing == 1), torch.nan)
        lag = self._compute_mixing_lag(steady)
        residuals, mask, slope = self._compute_residuals(windows.outlet, steady + lag, gain.detach() * slope)

        # Exponentially weighted least squares explains the residuals as an outlet bias, and as a shift in demand.
        sums = _compute_decayed_sums(torch.cat([residuals, mask, -slope * residuals, slope**2], dim=2)).chunk(4, dim=3)
        biases, shifts = sums[0] / (sums[1] + 0.05), sums[2] / (sums[3] + 0.5)
        # The recent mean absolute innovation scales the spread.
        innovations = (residuals - _shift_steps(biases[:, :, 0], 1).nan_to_num()).abs().detach() * mask
        volatility = ((_compute_decayed_sums(innovations)[:, :, -1] + 0.1) / (sums[1][:, :, -1] + 0.5)).log() + 1.5
        trend_change = functional.pad(trend.diff(dim=1), (1, 0))[..., None]
        features = torch.cat([missing, 5 * trend_change, mask, sums[1][:, :, -1].tanh(), biases.flatten(2)], dim=2)
        encoded = self.encoder["lstm"](torch.cat([0.3 * raw, features], dim=2))[0][:, -steps:].flatten(0, 1)
        decoded = self.decoder["lstm"](features[:, -steps:].flatten(0, 1), (encoded, encoded))[0]
        shift, bias, noise, demand_noise = self.decoder["head"](decoded).reshape(len(raw), steps, 1, -1).chunk(4, dim=3)

        last = np.s_[:, -steps:, None]
        shift = 0.1 * shift + (shifts * curve.feedback_gains[0]).sum(2)[last]
        bias = 0.3 * bias + (biases * curve.feedback_gains[1]).sum(2)[last]
        response, slope = curve((doses[..., None] - shift * curve.is_turbidity)[..., None] - demand[last])
        # Uncertainty in the demand propagates through the slope of the response.
        variance = (2 * _PARAMETER_GAIN * noise - 2.4).exp()
        variance = variance + (2 * _PARAMETER_GAIN * demand_noise - 6).exp() * (gain[last] * slope) ** 2
        variance = variance * (2 * curve.volatility_exponent * volatility[last]).exp()
        return level[last] + bias + gain[last] * response, (variance + 1e-4).sqrt(), lag

    def _compute_step_features(self, windows: Windows, steps: int) -> tuple[Tensor, ...]:
        """Return per step: missing fraction, demand (of the last `steps` at least), level, gain, response, slope."""
        if windows.deduplicated:
            unique_steps, indices = windows.deduplicated
            missing, demand, *others = (feature[:, 0] for feature in self._compute_step_features(unique_steps, 1))
            return missing[indices], demand[indices[:, -steps:]], *(feature[indices] for feature in others)
        missing = windows.raw.isnan().to(windows.raw.dtype).mean(dim=2, keepdim=True)
        demand, level, gain = self.response.predict_parameters(windows.raw.nan_to_num(), windows.trend.nan_to_num())
        return missing, demand, level, gain, *self.response(windows.dose.nan_to_num()[..., None, None] - demand)

    def _compute_mixing_lag(self, steady: Tensor) -> Tensor:
        """Return Σₖ mixing_weightsₖ × (steady[t - k] - steady[t]), the effect of mixing in tanks."""
        lagged = torch.stack([_shift_steps(steady, lag) for lag in range(len(_INITIAL_MIXING_LOGITS))], dim=3)
        return _sum_weighted((lagged - steady[..., None]).nan_to_num(), self.response.mixing_weights)

    def _compute_residuals(self, outlet: Tensor, expected: Tensor, slope: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return per step: the residual of the previous step's outlet reading, its mask, and the response's slope."""

        def apply_delays(values: Tensor) -> Tensor:
            return torch.cat([_shift_steps(values[..., [i]], delay + 1) for i, delay in enumerate(self.delays)], dim=2)

        residuals = _shift_steps(outlet, 1) - apply_delays(expected)
        mask = residuals.isfinite().to(residuals.dtype)
        return residuals.nan_to_num().clamp(-6, 6), mask, apply_delays(slope).nan_to_num() * mask


class Networks(nn.Module):
    """The saved networks: Net1 and the Net2 ensemble."""

    def __init__(self, plant: Plant, settings: TrainingSettings) -> None:
        super().__init__()
        self.net1 = Net1(plant, settings.hidden_size)
        member_class, count = (GuardedNet2, ENSEMBLE_SIZE) if settings.is_guarded else (PublishedNet2, 1)
        self.members: Sequence[Net2] = [member_class(plant, settings.hidden_size) for _index in range(count)]
        self.net2 = nn.ModuleList(self.members)


def _shift_steps(values: Tensor, steps: int) -> Tensor:
    """Delay (windows, steps, outlets) by `steps`, padding with NaN."""
    return functional.pad(values, (0, 0, steps, 0), value=torch.nan)[:, : values.shape[1]]


def _sum_weighted(values: Tensor, weights: Tensor) -> Tensor:
    """Sum (..., outlets, n) × `weights` (outlets, n) over n. At inference, one matrix product is much faster."""
    if torch.is_inference_mode_enabled():
        return values.flatten(-2) @ torch.block_diag(*weights).T
    return (values * weights).sum(-1)


def _compute_decayed_sums(values: Tensor) -> Tensor:
    """Return Σₖ exp(-k / τ) × values[t - k] as (windows, steps, time constants, columns)."""
    steps = torch.arange(values.shape[1], dtype=values.dtype)
    lags = (steps[:, None] - steps)[:, None]
    kernel = (-lags.clamp(min=0) / values.new_tensor(_TIME_CONSTANTS)[:, None]).clamp(min=-20).exp() * (lags >= 0)
    return (kernel.flatten(0, 1) @ values).unflatten(1, kernel.shape[:2])


def _create_zero_layer(input_size: int, output_size: int) -> nn.Linear:
    layer = nn.Linear(input_size, output_size)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
