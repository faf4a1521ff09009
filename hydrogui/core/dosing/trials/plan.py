"""The plan of a trial: its dates, its randomized blocks, the table that it steps down from, and its floor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from hydrogui.core.arrays import BoolArray, IntArray, TimeArray
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials.dose_table import DoseTable, find_temperature_column, infer_dose_table
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import SECONDS_PER_DAY, format_duration

DEFAULT_TRIAL_DAYS = 28
MAX_TRIAL_DAYS = 366
FLOOR_RANGE = (0.2, 0.95)
PAUSE_LEVEL = 0.9  # of an outlet turbidity's limit
GROUP_SIZE = 3  # consecutive blocks, of which a random one has the table's dose
MIN_GROUP_COUNT = 7  # with fewer, the randomization has too few outcomes once storms have taken some groups

_FIRST_FLOOR = 0.5
_NEXT_FLOOR_RATIO = 0.7  # to the floor of the previous trial
_EVIDENCE_SECONDS = 10 * SECONDS_PER_DAY
_BLOCK_HOURS = (8, 12, 24)  # longer blocks are whole days


@dataclass(frozen=True)
class DoseTrial:
    """The plan of a randomized step-down trial."""

    start: datetime  # plant local time
    end: datetime  # exclusive; before the last block's end if the trial was stopped
    block_seconds: int
    is_reduced: tuple[bool, ...]  # the randomized assignment of each block
    floor: float  # the lowest dose, as a fraction of `baseline`
    baseline: DoseTable
    is_baseline_inferred: bool  # from the log, because the plant description has no table
    storm_turbidity: float  # the trial pauses above this raw turbidity
    dose_column: str
    turbidity_column: str  # of the raw water
    temperature_column: str  # "" if the plant logs none
    step_seconds: int
    seed: int
    simulated: bool = False

    def __post_init__(self) -> None:
        if not FLOOR_RANGE[0] <= self.floor <= FLOOR_RANGE[1]:
            message = _("The floor must be between {low:.0%} and {high:.0%} of the table's dose, not {floor:.0%}.")
            raise InputError(message.format(low=FLOOR_RANGE[0], high=FLOOR_RANGE[1], floor=self.floor))
        duration = (self.end - self.start).total_seconds()
        is_valid = 0 < self.step_seconds <= self.block_seconds and self.block_seconds % self.step_seconds == 0
        is_valid &= 0 <= duration <= len(self.is_reduced) * self.block_seconds <= 2 * MAX_TRIAL_DAYS * SECONDS_PER_DAY
        if not is_valid or len(self.is_reduced) % GROUP_SIZE or self.start.tzinfo or not self.storm_turbidity > 0:
            raise InputError(_("The trial's blocks do not fit its dates. Plan it again."))

    @property
    def block_count(self) -> int:
        return math.ceil((self.end - self.start).total_seconds() / self.block_seconds)

    @property
    def block_steps(self) -> int:
        return self.block_seconds // self.step_seconds

    @property
    def evidence_steps(self) -> int:
        """The number of steps before a block whose readings determine its dose."""
        return max(_EVIDENCE_SECONDS // self.step_seconds, 3 * self.block_steps)

    @property
    def history_steps(self) -> int:
        """The number of earlier steps that can affect a step's dose, excluding those needed to screen them."""
        return self.evidence_steps + self.block_steps

    def is_running(self, time: datetime) -> bool:
        return self.start <= time < self.end

    def is_for_plant(self, plant: Plant) -> bool:
        columns = (self.dose_column, self.turbidity_column, self.step_seconds)
        has_columns = columns == (plant.dose.column, plant.raw_turbidity_column, plant.step_seconds)
        return has_columns and self.temperature_column in ("", *plant.raw_columns) and plant.turbidity_mask.any().item()

    def get_block_start(self, index: int) -> datetime:
        return min(self.start + timedelta(seconds=index * self.block_seconds), self.end)

    def find_block_indices(self, times: TimeArray) -> IntArray:
        """Return the block of each step from 0, or -1 outside the trial."""
        indices = (times - np.datetime64(self.start, "s")).astype(np.int64) // self.block_seconds
        return np.where((indices >= 0) & (times < np.datetime64(self.end, "s")), indices, -1)

    def flag_steps(self, times: TimeArray) -> BoolArray:
        return self.find_block_indices(times) >= 0

    def stop_at(self, time: datetime) -> DoseTrial:
        return replace(self, end=min(max(time, self.start), self.end))


def validate_trials(trials: Sequence[DoseTrial], plant: Plant) -> None:
    """Raise `InputError` if a trial was planned for other columns than those of `plant`, or if two trials overlap."""
    for trial in trials:
        if not trial.is_for_plant(plant) or (trial.simulated and not plant.simulated):
            message = _(
                "The trial from {start} was planned for another plant, with the dose {dose}, the raw turbidity "
                "{turbidity} and step={step}."
            )
            fields = {"dose": trial.dose_column, "turbidity": trial.turbidity_column, "start": trial.start}
            raise InputError(message.format(step=format_duration(trial.step_seconds), **fields))
    for first, second in pairwise(
        sorted((trial for trial in trials if trial.block_count), key=lambda trial: trial.start)
    ):
        if second.start < first.end:
            message = _("The trial from {start} overlaps the one that ends at {end}.")
            raise InputError(message.format(start=second.start, end=first.end))


def suggest_floor(previous_trials: Sequence[DoseTrial]) -> float:
    floors = [round(20 * _NEXT_FLOOR_RATIO * trial.floor) / 20 for trial in previous_trials[-1:]]
    return max(floors[0], FLOOR_RANGE[0]) if floors else _FIRST_FLOOR


def plan_trial(
    advisor: Advisor,
    start: datetime,
    days: int = DEFAULT_TRIAL_DAYS,
    floor: float | None = None,
    seed: int = 0,
    previous_trials: Sequence[DoseTrial] = (),
) -> DoseTrial:
    """Plan a trial from the step that contains `start`. `previous_trials` are in chronological order."""
    plant, step = advisor.plant, advisor.plant.step_seconds
    block_seconds = _select_block_seconds(advisor)
    _validate_request(advisor, days, seed, block_seconds)
    if not 1900 <= start.year <= 9000:
        raise InputError(_("The trial cannot start in the year {year}.").format(year=start.year))
    start = start.replace(tzinfo=None)
    start -= (start - advisor.dose_history.times[0].item()) % timedelta(seconds=step)
    group_count = math.ceil(days * SECONDS_PER_DAY / (GROUP_SIZE * block_seconds))
    # The start date is part of the seed, so that successive trials differ.
    baseline_indices = np.random.default_rng([seed, start.toordinal()]).integers(GROUP_SIZE, size=(group_count, 1))
    history, temperature_column = advisor.dose_history, find_temperature_column(plant)
    raw = {name: advisor.scalers[name].unscale(history.raw[:, index]) for index, name in enumerate(plant.raw_columns)}
    turbidity = raw[plant.raw_turbidity_column].round(6)
    if table := plant.dose.table:
        baseline = DoseTable(tuple(bound for bound, _dose in table[:-1]), (), tuple((dose,) for _bound, dose in table))
    elif previous_trials:  # the log now also has the doses of the trials and of the advice
        baseline = previous_trials[-1].baseline
    else:
        temperature = raw.get(temperature_column, np.full(len(turbidity), np.nan)).round(6)
        baseline = infer_dose_table(turbidity, temperature, advisor.dose_scaler.unscale(history.dose).round(6))
    median, high = np.nanquantile(turbidity, [0.5, 0.9])
    trial = DoseTrial(
        start=start,
        end=start + timedelta(days=days),
        block_seconds=block_seconds,
        is_reduced=tuple((np.arange(GROUP_SIZE) != baseline_indices).ravel().tolist()),
        floor=suggest_floor(previous_trials) if floor is None else floor,
        baseline=baseline,
        is_baseline_inferred=not table,
        storm_turbidity=float(f"{min(max(high, 2 * median, 0.1), table[-1][0] if table else np.inf):.2g}"),
        dose_column=plant.dose.column,
        turbidity_column=plant.raw_turbidity_column,
        temperature_column=temperature_column,
        step_seconds=step,
        seed=seed,
        simulated=plant.simulated,
    )
    validate_trials([*previous_trials, trial], plant)
    return trial


def _select_block_seconds(advisor: Advisor) -> int:
    """Return a block that is three times as long as a dose change takes to show in an outlet turbidity reading."""
    plant, response_steps = advisor.plant, 1
    for outlet in (outlet for outlet in plant.outlets if outlet.is_turbidity):
        sampling_steps = (advisor.scalers[outlet.column].sensor.timeout_steps - 1) // 2
        response_steps = max(response_steps, plant.count_delay_steps(outlet) + sampling_steps)
    min_hours = 3 * response_steps * plant.step_seconds / 3600
    hours = next((hours for hours in _BLOCK_HOURS if hours >= min_hours), 24 * math.ceil(min_hours / 24))
    return math.ceil(hours * 3600 / plant.step_seconds) * plant.step_seconds


def _validate_request(advisor: Advisor, days: int, seed: int, block_seconds: int) -> None:
    plant, min_days = advisor.plant, math.ceil(MIN_GROUP_COUNT * GROUP_SIZE * block_seconds / SECONDS_PER_DAY)
    if not advisor.settings.is_guarded:
        message = _("A trial needs a model trained with the guarded method.")
    elif not plant.raw_turbidity_column or not plant.turbidity_mask.any():
        message = _("A trial needs the raw turbidity (raw_turbidity) and an outlet turbidity, to pause in time.")
    elif not min_days <= days <= MAX_TRIAL_DAYS:
        message = _("With blocks of {block}, a trial must last between {low} and {high} days, not {days}.")
    elif not 0 <= seed < 2**32:
        message = _("The seed must be between 0 and 4294967295, not {seed}.")
    else:
        return
    block = format_duration(block_seconds)
    raise InputError(message.format(block=block, low=min_days, high=MAX_TRIAL_DAYS, days=days, seed=seed))
