"""Network inference. Double precision makes a row's result independent of the other rows in its batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.model.advisor import Advisor
from hydrogui.core.dosing.model.losses import OutletTargets
from hydrogui.core.dosing.model.networks import Networks, Windows, extract_windows, use_single_thread
from hydrogui.core.dosing.preprocessing import ScaledLog
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

_BATCH_SIZE = 256


@dataclass(frozen=True)
class _NetworkCacheKey:
    """Identifies a model by value, because every worker request carries a new copy of it."""

    weights: bytes
    delays: tuple[int, ...]
    advisor: Advisor = field(compare=False)


@lru_cache(maxsize=4)
def _load_networks(key: _NetworkCacheKey) -> Networks:
    with torch.random.fork_rng(devices=[]):
        networks = Networks(key.advisor.plant, key.advisor.settings)
    try:
        networks.load_state_dict(safetensors.torch.load(key.weights))
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(_("The model's weights do not fit its description. Train it again.")) from error
    return networks.double().requires_grad_(False)


def get_networks(advisor: Advisor) -> Networks:
    return _load_networks(_NetworkCacheKey(advisor.weights, advisor.plant.delay_steps, advisor))


@contextmanager
def prepare_inference(advisor: Advisor) -> Iterator[None]:
    """Load the networks and configure torch before predicting on several threads, which would race to do so."""
    get_networks(advisor)
    with use_single_thread():
        yield


class Predictor:
    """Makes scaled predictions for rows of a `ScaledLog`."""

    def __init__(self, advisor: Advisor, scaled_log: ScaledLog) -> None:
        self.networks, self.window_length = get_networks(advisor), advisor.window_length
        self.scaled_log, self.trend = scaled_log, advisor.dose_history.predict_trend(scaled_log.raw)
        self.target = OutletTargets.from_advisor(advisor).target.double()

    def predict_candidates(self, rows: IntArray, doses: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return Net1's dose (rows,), and the outlet's center and spread (rows, doses, outlets)."""
        with use_single_thread(), torch.inference_mode():
            windows = self._create_windows(rows)
            windows.dose[:, -1] = windows.outlet[:, -1] = torch.nan  # neither is known when the dose is chosen
            grid = torch.from_numpy(doses).expand(len(rows), 1, -1)
            center, spread = _combine_members([net.predict_candidates(windows, grid) for net in self.networks.members])
            return self.networks.net1(windows.raw, self.target)[:, -1].numpy(), center, spread

    def predict_applied(self, rows: IntArray, member: int | None = None) -> tuple[FloatArray, FloatArray]:
        """Return the center and spread (rows, outlets) under the applied doses, from one `member` or the ensemble."""
        nets = self.networks.members if member is None else [self.networks.members[member]]
        with use_single_thread(), torch.inference_mode():
            batches = map(self._create_windows, np.array_split(rows, len(rows) // _BATCH_SIZE + 1))
            results = [_combine_members([net.predict_applied(windows, 1) for net in nets]) for windows in batches]
        centers, spreads = zip(*results, strict=True)
        return np.concatenate(centers), np.concatenate(spreads)

    def _create_windows(self, rows: IntArray) -> Windows:
        length = self.window_length
        windows = Windows.from_scaled_log(self.scaled_log, self.trend, rows, length, torch.float64)
        # Residuals at imputed steps compensate for the imputation, so they are dropped once readings resume.
        is_imputed = extract_windows(self.scaled_log.is_imputed, rows, length, torch.float64) == 1
        windows.dose[is_imputed & ~is_imputed[:, -1:]] = torch.nan
        steps, indices = np.unique(rows[:, None] + np.arange(1 - length, 1), return_inverse=True)
        unique_steps = Windows.from_scaled_log(self.scaled_log, self.trend, steps, 1, torch.float64)
        return replace(windows, deduplicated=(unique_steps, torch.from_numpy(indices.reshape(len(rows), length))))


def _combine_members(predictions: list[tuple[Tensor, Tensor]]) -> tuple[FloatArray, FloatArray]:
    """Return the ensemble's mean and its total spread, √(mean(spread²) + var(center))."""
    centers, spreads = (torch.stack(tensors)[:, :, 0].numpy() for tensors in zip(*predictions, strict=True))
    return centers.mean(axis=0), np.sqrt((spreads**2).mean(axis=0) + centers.var(axis=0))
