"""The result of a trial, and the verdict that a model takes from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.model import DoseEffect, EffectEstimate, select_controlled_columns
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials.plan import DoseTrial
from hydrogui.core.dosing.trials.revised_table import RevisedTable

TrialFinding = Literal["works", "overdosed", "no-effect", "no-margin", "noisy-outlet", "not-followed", "unclear"]

_MIN_EFFECT = 0.03  # a smaller relative change in turbidity per doubling of the dose counts as none


@dataclass(frozen=True)
class Exceedance:
    column: str
    start: datetime
    duration_seconds: int
    peak: float  # the step mean furthest from the limits
    is_after_reduction: bool  # the dose was below the table's during the preceding half block


@dataclass(frozen=True, eq=False)
class BlockMeans:
    """Geometric means (blocks,) over the second half of each block, outside storms; NaN without such steps."""

    dose: FloatArray
    baseline_dose: FloatArray
    outlet: FloatArray  # of `TrialResult.primary_column`


@dataclass(frozen=True)
class TrialSaving:
    """Measured over the whole trial, against the table's doses for the same raw water."""

    fraction: float
    kg: float | None  # on the dose basis
    cost: float | None


@dataclass(frozen=True, eq=False)
class TrialResult:
    trial: DoseTrial
    analyzed_until: datetime  # before `trial.end` for an interim result
    finding: TrialFinding
    primary_column: str  # the outlet turbidity that is closest to its limit
    effects: dict[str, EffectEstimate]  # with 95 % intervals, for the outlets whose effect the trial identifies
    blocks: BlockMeans
    mean_reduction: float  # in the reduced blocks, as a fraction of the table's dose
    saving: TrialSaving
    compliance: float | None  # the fraction of steps whose measured outlets all met their limits
    baseline_compliance: float | None  # the same in the table's blocks
    exceedances: tuple[Exceedance, ...]
    revised_table: RevisedTable | None  # None unless the trial shows both an effect and a margin
    is_another_round_useful: bool

    @property
    def is_complete(self) -> bool:
        return self.analyzed_until >= self.trial.end

    @property
    def has_effect(self) -> bool:
        return self.finding != "unclear" and find_effect_sign(self.effects.get(self.primary_column)) != 0

    @property
    def is_conclusive(self) -> bool:
        return self.has_effect or self.finding == "no-effect"


def find_effect_sign(effect: EffectEstimate | None) -> int:
    """Return -1 if more coagulant is shown to lower the turbidity, 1 if it is shown to raise it, and otherwise 0."""
    if effect is None or (effect.low <= _MIN_EFFECT and effect.high >= -_MIN_EFFECT):
        return 0
    return int(np.sign(effect.estimate))


def apply_trial_results(effect: DoseEffect, results: Sequence[TrialResult], plant: Plant) -> DoseEffect:
    """Replace the verdict from the log, which may be confounded, with that of the latest conclusive trial."""
    effect = replace(effect, has_no_margin=any(result.finding == "no-margin" for result in results[-1:]))
    conclusive = [result for result in results if result.is_conclusive and set(result.effects) <= set(effect.effects)]
    if not conclusive:
        return effect
    latest = conclusive[-1]
    doses = np.concatenate([effect.effective_range or (), *(result.blocks.dose for result in conclusive)])
    # A measure that the log shows to depend on the dose stays controlled, even if the shorter trial cannot show it.
    retained = {column: effect.effects[column] for column in effect.controlled_columns if effect.finding == "works"}
    effects = (
        effect.effects | latest.effects | retained | {latest.primary_column: latest.effects[latest.primary_column]}
    )
    return replace(
        effect,
        finding="works" if latest.has_effect else "no-effect",
        primary_column=latest.primary_column,
        effects=effects,
        effective_range=(float(np.nanmin(doses)), float(np.nanmax(doses))) if latest.has_effect else None,
        controlled_columns=select_controlled_columns(effects, plant),
        is_from_trial=True,
    )
