"""The five training stages."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.model import losses
from hydrogui.core.dosing.model.advisor import Advisor
from hydrogui.core.dosing.model.calibration import calibrate_margins
from hydrogui.core.dosing.model.networks import GuardedNet2, Net2, Networks, Windows, extract_windows
from hydrogui.core.dosing.model.training_data import TrainingData
from hydrogui.core.dosing.settings import TRAINING_STAGES, EpochLoss, TrainingSettings
from hydrogui.core.i18n import _
from hydrogui.core.parallel import count_cores
from hydrogui.core.progress import Progress, ProgressRange

UPDATES_PER_EPOCH = 20  # fixed, so that training time does not grow with the log
EARLY_STOPPING_EPOCHS = 8
LEARNING_RATES = {"net1": 1e-2, "net2": 1.5e-2, "joint-net2": 1e-2, "joint-net1": 5e-3, "joint-decoder": 1e-3}
_TRIAL_SAMPLE_FRACTION = 0.35  # the least share of the training windows that comes from dose trials, if there are any
_REFIT_RATE_RATIO = 0.5  # of `LEARNING_RATES`
_JAR_LOSS_WEIGHT = 0.01

type LossFunction = Callable[[Batch], Tensor]


@dataclass(frozen=True)
class Batch:
    windows: Windows
    labels: Tensor  # (windows, steps, outlets)
    folds: Tensor  # (windows, scored steps), -1 where unusable
    is_validation: bool

    def get_loss_mask(self, fold: int = 0) -> Tensor:
        return self.folds == fold if self.is_validation else (self.folds != fold) & (self.folds >= 0)


class _AdamW:
    """`torch.optim.AdamW` without its import of the compiler, which takes longer than a stage of training."""

    def __init__(self, parameters: Sequence[Tensor]) -> None:
        self.states = [
            (value, torch.zeros_like(value), torch.zeros_like(value), torch.zeros(())) for value in parameters
        ]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        states = [(value, value.grad, *state) for value, *state in self.states if value.grad is not None]
        values, gradients, means, variances, counts = map(list, zip(*states, strict=True))
        options: dict[str, Any] = {"beta1": 0.9, "beta2": 0.98, "lr": learning_rate, "weight_decay": 0.02, "eps": 1e-8}
        adamw(values, gradients, means, variances, [], counts, fused=True, amsgrad=False, maximize=False, **options)


def count_stage_epochs(
    settings: TrainingSettings, is_refit: bool = False, has_new_trial: bool = False
) -> dict[str, int]:
    """Return the maximum number of epochs of each stage that runs. A trial takes longer to learn than routine steps."""
    if not settings.is_guarded:
        divisors = (4, 4, 8, 8, 8) if is_refit else (1, 1, 4, 4, 4)
    elif is_refit:
        divisors = (0, 2 if has_new_trial else 6, 0, 12, 0)
    else:
        divisors = (2, 1, 8, 8, 8)
    stages = zip(TRAINING_STAGES, divisors, strict=True)
    return {stage: max(settings.epochs // divisor, 1) for stage, divisor in stages if divisor}


class Trainer:
    """Trains `networks` in place, one stage at a time. If `advisor` has weights, training continues from them."""

    def __init__(self, data: TrainingData, advisor: Advisor, has_new_trial: bool = False) -> None:
        settings, self.is_refit = advisor.settings, bool(advisor.weights)
        self.data, self.is_guarded = data, settings.is_guarded
        self.stage_epochs = count_stage_epochs(settings, self.is_refit, has_new_trial)
        self.targets = losses.OutletTargets.from_advisor(advisor)
        self.seed = (settings.seed, int(self.is_refit))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            self.networks = Networks(advisor.plant, settings)
        if self.is_refit:
            self.networks.load_state_dict(safetensors.torch.load(advisor.weights))
        self.joint_net2 = self.networks.members[0]
        # The guarded networks score most steps of a long window, which is much cheaper than one window per step.
        self.scored_steps = settings.window_steps * 3 // 2 if self.is_guarded else 1
        self.window_length = advisor.window_length + (settings.window_steps if self.is_guarded else 0)
        self.batch_size = 24 if self.is_guarded else 128

    def run(self, progress: Progress) -> tuple[EpochLoss, ...]:
        member_count = len(self.networks.members)
        costs = [epochs * (member_count if stage == "net2" else 1) for stage, epochs in self.stage_epochs.items()]
        history, bounds = [], (np.cumsum([0, *costs]) / sum(costs)).tolist()
        for index, stage in enumerate(self.stage_epochs):
            history += self.run_stage(stage, ProgressRange(progress, *bounds[index : index + 2]))
        return tuple(history)

    def run_stage(self, name: str, progress: Progress) -> list[EpochLoss]:
        stage, epochs = TRAINING_STAGES[name], self.stage_epochs[name]
        if name == "joint-net2" and self.is_guarded:
            self.joint_net2 = copy.deepcopy(self.joint_net2)  # the ensemble that verifies the advice must not change
        self.networks.requires_grad_(False)
        self.joint_net2.requires_grad_(False)
        if name == "net2":  # each member has its own fold and best epoch
            runs = [
                self._optimize(partial(self._compute_net2_loss, net, fold), list(net.parameters()), name, epochs, fold)
                for fold, net in enumerate(self.networks.members)
            ]
        else:
            components = self.get_component_parameters()
            parameters = [parameter for component in stage.trained_components for parameter in components[component]]
            runs = [self._optimize(self._select_loss(name), parameters, name, epochs)]
        history, latest_losses = [], [(0.0, 0.0)] * len(runs)
        # The members share no state, so their results do not depend on the number of threads.
        with ThreadPoolExecutor(min(count_cores(), len(runs))) as pool:
            for epoch in range(epochs):
                progress.report(epoch / epochs, _("Refitting on the whole log") if self.is_refit else _(stage.title))
                epoch_losses = list(pool.map(lambda run: next(run, None), runs))
                if not any(epoch_losses):
                    break
                latest_losses = [new or old for new, old in zip(epoch_losses, latest_losses, strict=True)]
                training_loss, validation_loss = np.mean(latest_losses, axis=0).tolist()
                history.append(EpochLoss(name, epoch + 1, training_loss, validation_loss, stage.frozen_components))
                if not self.is_refit:
                    progress.publish(history[-1])
        return history

    def get_component_parameters(self) -> dict[str, list[nn.Parameter]]:
        """Group the parameters by `NETWORK_COMPONENTS`. The decoder is all of Net2 except its encoder."""
        decoder = [value for name, value in self.joint_net2.named_parameters() if not name.startswith("encoder.")]
        encoder = list(self.joint_net2.encoder.parameters())
        return {"net1": list(self.networks.net1.parameters()), "encoder": encoder, "decoder": decoder}

    def _optimize(
        self, compute_loss: LossFunction, parameters: Sequence[Tensor], stage: str, epochs: int, fold: int = 0
    ) -> Iterator[tuple[float, float]]:
        """Run AdamW with early stopping, yield each epoch's (training, validation) loss, and restore the best epoch."""
        for parameter in parameters:
            parameter.requires_grad_(True)
        optimizer, base_rate = _AdamW(parameters), LEARNING_RATES[stage] * (_REFIT_RATE_RATIO if self.is_refit else 1)
        rng = np.random.default_rng([*self.seed, list(TRAINING_STAGES).index(stage), fold])
        training_rows = np.flatnonzero(self.data.is_usable & (self.data.folds != fold))
        validation_rows = np.flatnonzero(self.data.is_usable & (self.data.folds == fold))[::-1]
        probabilities = self._compute_sampling_probabilities(training_rows)
        stride = max(self.scored_steps, math.ceil(len(validation_rows) / (4 * self.batch_size)))
        validation_batch = self._create_batch(validation_rows[::stride], is_validation=True)
        best_loss, best_epoch, best_values = math.inf, 0, [parameter.detach().clone() for parameter in parameters]
        for epoch in range(epochs):
            training_loss = 0.0
            for update in range(UPDATES_PER_EPOCH):
                fraction = (epoch * UPDATES_PER_EPOCH + update) / (epochs * UPDATES_PER_EPOCH)
                for parameter in parameters:
                    parameter.grad = None
                ends = rng.choice(training_rows, self.batch_size, p=probabilities)
                loss = compute_loss(
                    self._create_batch(ends, outage_rng=rng if stage == "net2" and self.is_guarded else None)
                )
                loss.backward()
                if nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True).isfinite():
                    optimizer.step(base_rate * min(1.0, 2.02 - 2 * fraction))
                training_loss += loss.item() / UPDATES_PER_EPOCH
            with torch.no_grad():
                if (validation_loss := compute_loss(validation_batch).item()) < best_loss:
                    best_loss, best_epoch = validation_loss, epoch
                    best_values = [parameter.detach().clone() for parameter in parameters]
                if is_finished := epoch == epochs - 1 or epoch - best_epoch >= EARLY_STOPPING_EPOCHS:
                    for parameter, value in zip(parameters, best_values, strict=True):
                        parameter.copy_(value)
            yield training_loss, validation_loss
            if is_finished:
                return

    def _compute_sampling_probabilities(self, rows: IntArray) -> FloatArray:
        """The guarded method oversamples storms, which are rare and matter most, and trials, which are unconfounded."""
        trend, is_trial = self.data.trend[rows], self.data.is_trial[rows]
        weights = 1.0 + 3 * self.is_guarded * (trend > np.quantile(trend, 0.9))
        if self.is_guarded and is_trial.any():
            odds = _TRIAL_SAMPLE_FRACTION / (1 - _TRIAL_SAMPLE_FRACTION)
            weights[is_trial] *= np.clip(odds * weights[~is_trial].sum() / weights[is_trial].sum(), 1, 50)
        return weights / weights.sum()

    def _create_batch(
        self, ends: IntArray, is_validation: bool = False, outage_rng: np.random.Generator | None = None
    ) -> Batch:
        data, length = self.data, self.window_length
        windows = Windows.from_scaled_log(data.scaled_log, data.trend, ends, length, torch.float32)
        if outage_rng:  # simulate sensor outages, so that Net2 learns its uncertainty without outlet readings
            outage_starts = outage_rng.integers(-length, 9 * length, (len(ends), 1, windows.outlet.shape[2]))
            outage_starts[0] = 0
            is_masked = torch.from_numpy(np.arange(length)[:, None] >= outage_starts)
            windows = replace(windows, outlet=windows.outlet.masked_fill(is_masked, torch.nan))
        folds = extract_windows(np.where(data.is_usable, data.folds, -1.0), ends, self.scored_steps, torch.float32)
        labels = extract_windows(data.labels, ends, length, torch.float32)
        return Batch(windows, labels, folds.nan_to_num(-1), is_validation)

    def _select_loss(self, stage: str) -> LossFunction:
        if self.is_guarded and stage in ("joint-net2", "joint-decoder"):
            # The joint loss would train Net2 to predict compliance at any dose, so it is fitted to measurements only.
            return partial(self._compute_net2_loss, self.joint_net2, 0)
        return self._compute_net1_loss if stage == "net1" else self._compute_joint_loss

    def _compute_net1_loss(self, batch: Batch) -> Tensor:
        predicted = self.networks.net1(batch.windows.raw, batch.labels)[:, -self.scored_steps :]
        applied = batch.windows.dose[:, -self.scored_steps :].masked_fill(~batch.get_loss_mask(), torch.nan)
        return losses.compute_masked_mse(predicted, applied)

    def _compute_net2_loss(self, net: Net2, fold: int, batch: Batch) -> Tensor:
        center, spread = net.predict_applied(batch.windows, self.scored_steps)
        labels = batch.labels[:, -self.scored_steps :].masked_fill(~batch.get_loss_mask(fold)[..., None], torch.nan)
        if not isinstance(net, GuardedNet2):
            return losses.compute_masked_mse(center, labels)
        loss = losses.compute_student_t_loss(center, spread, labels)
        return loss if batch.is_validation else loss + self._compute_regularization(net)

    def _compute_regularization(self, net: GuardedNet2) -> Tensor:
        """Shrink the response curve toward its initial shape (L2) and toward the jar tests (Cauchy loss)."""
        curve, penalty = net.response, 1e-3 * (net.response.ramp_weights**2).sum()
        if pair_count := len(self.data.jar_pairs.doses):
            raw, trend, doses, change = (torch.from_numpy(values).float() for values in self.data.jar_pairs)
            demand, _level, gain = curve.predict_parameters(raw, trend)
            responses = curve(doses[..., None, None] - demand[:, None])[0]
            errors = (gain * (responses[:, 1] - responses[:, 0]) - change[:, None])[:, curve.is_turbidity]
            penalty = penalty + _JAR_LOSS_WEIGHT * torch.log1p(errors**2).sum() / max(pair_count / 20, 1)
        return penalty

    def _compute_joint_loss(self, batch: Batch) -> Tensor:
        dose = self.networks.net1(batch.windows.raw, self.targets.target)[:, -self.scored_steps :]
        outlet = self.joint_net2.predict_candidates(batch.windows, dose[..., None])[0][:, :, 0]
        mask = batch.get_loss_mask()
        if self.is_guarded:
            return losses.compute_masked_mean(losses.compute_guarded_loss(outlet, dose, self.targets), mask)
        return losses.compute_masked_mean(losses.compute_published_loss(outlet, self.targets), mask)


def fit_advisor(
    data: TrainingData, advisor: Advisor, progress: Progress, has_new_trial: bool = False
) -> tuple[Advisor, tuple[EpochLoss, ...]]:
    """Return `advisor` with trained weights and calibrated margins, and the loss of every epoch."""
    trainer = Trainer(data, advisor, has_new_trial)
    history = trainer.run(ProgressRange(progress, 0.02, 0.93))
    progress.report(0.93, _("Calibrating the margins"))
    weights = safetensors.torch.save(trainer.networks.state_dict())
    return calibrate_margins(replace(advisor, weights=weights), data), history
