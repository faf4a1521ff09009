"""Loss functions for separate and joint training. All inputs are scaled."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hydrogui.core.dosing.model.advisor import Advisor

EXCEEDANCE_PENALTY = 10  # the paper's λ
DOSE_PENALTY = 0.5  # per unit of log dose
_DEGREES_OF_FREEDOM = 5  # ν; storms and faults make the errors heavy-tailed


@dataclass(frozen=True)
class OutletTargets:
    """Tensors of shape (outlets,). A missing limit is infinite."""

    target: Tensor
    low: Tensor
    high: Tensor
    is_range: Tensor  # False for a measure with only an upper limit
    is_included: Tensor  # in the joint loss

    @staticmethod
    def from_advisor(advisor: Advisor) -> OutletTargets:
        plant, rows = advisor.plant, []
        for outlet, is_controlled in zip(plant.outlets, advisor.controlled_mask.tolist(), strict=True):
            limit, target = plant.get_limit(outlet), plant.compute_target(outlet)
            scaler = advisor.scalers[outlet.column]
            scaled_target = 0.0 if target is None else float(scaler.scale(np.array(target)))
            is_range = limit.min is not None and not outlet.is_turbidity
            is_included = target is not None and (is_controlled or not advisor.settings.is_guarded)
            rows.append((scaled_target, *scaler.scale_limit(limit), is_range, is_included))
        return OutletTargets(*map(torch.tensor, zip(*rows, strict=True)))


def compute_masked_mean(losses: Tensor, mask: Tensor) -> Tensor:
    return (losses * mask).sum() / mask.expand_as(losses).sum().clamp(min=1)


def compute_masked_mse(predicted: Tensor, measured: Tensor) -> Tensor:
    return compute_masked_mean((predicted - measured.nan_to_num()) ** 2, measured.isfinite())


def compute_student_t_loss(center: Tensor, spread: Tensor, measured: Tensor) -> Tensor:
    """Return the mean of log(spread) + (ν + 1) / 2 × log(1 + z² / ν) over the finite measurements."""
    z = (center - measured.nan_to_num()) / spread
    losses = spread.log() + (_DEGREES_OF_FREEDOM + 1) / 2 * torch.log1p(z**2 / _DEGREES_OF_FREEDOM)
    return compute_masked_mean(losses, measured.isfinite())


def compute_published_loss(outlet: Tensor, targets: OutletTargets) -> Tensor:
    """Average over the outlets (last axis): (y - target)² for a range, λ × max(y - target, 0)² for an upper limit."""
    error = outlet - targets.target
    losses = torch.where(targets.is_range, error**2, EXCEEDANCE_PENALTY * error.relu() ** 2)
    return (losses * targets.is_included).sum(-1) / targets.is_included.sum().clamp(min=1)


def compute_guarded_loss(outlet: Tensor, dose: Tensor, targets: OutletTargets) -> Tensor:
    """Return λ × Σ (distance outside a range or above a target)² over outlets (last axis), plus the dose penalty."""
    high = torch.where(targets.is_range, targets.high, targets.target)
    violation = (outlet - high).relu() + (targets.low - outlet).relu()
    return EXCEEDANCE_PENALTY * (violation**2 * targets.is_included).sum(-1) + DOSE_PENALTY * dose
