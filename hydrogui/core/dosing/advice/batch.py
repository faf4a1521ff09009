"""Compute advice for every step of a log."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np

from hydrogui.core.arrays import BoolArray
from hydrogui.core.dosing.advice.decision import decide_doses
from hydrogui.core.dosing.advice.results import Advice, unscale_predictions
from hydrogui.core.dosing.advice.situation import Situation, describe_situation
from hydrogui.core.dosing.advice.trial_doses import apply_trial_doses
from hydrogui.core.dosing.alarms import AlarmTimeline
from hydrogui.core.dosing.feedback import Assessment, assess_log, count_history_steps
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import validate_log
from hydrogui.core.dosing.trials import DoseTrial, compute_trial_advice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.timeseries import ProcessLog
lazy from hydrogui.core.dosing.model import prepare_inference

_BATCH_SIZE, _MIN_CHUNK_BATCHES = 256, 16


@dataclass(frozen=True, eq=False)
class _Chunk:
    start: int  # the log's row at which the arrays begin, including their history
    assessment: Assessment
    situation: Situation
    alarms: AlarmTimeline


def compute_advice(
    model: Advisor,
    log: ProcessLog,
    start: datetime | None = None,
    progress: Progress = NULL_PROGRESS,
    trial: DoseTrial | None = None,
) -> Advice:
    """Advise on every step from `start`. Earlier steps serve as history."""
    plant = model.plant
    validate_log(log, plant)
    first_row = 0 if start is None else log.find_step_index(np.datetime64(start.replace(tzinfo=None), "s"))
    if first_row == len(log):
        message = _("{file} ends at {last}, before the advice is to start ({start}).")
        raise InputError(message.format(file=log.source, last=log.times[-1].item(), start=start))
    # Each chunk repeats the assessment of its history, so it is much longer than a batch.
    chunk_size = _BATCH_SIZE * max(_MIN_CHUNK_BATCHES, 2 * count_history_steps(model) // _BATCH_SIZE)

    def decide_batch(batch_start: int) -> list[np.ndarray]:
        chunk = chunks[(batch_start - first_row) // chunk_size]
        rows = np.arange(batch_start, min(batch_start + _BATCH_SIZE, len(log))) - chunk.start
        offset, situation = max(rows[0] - model.history_steps, 0), chunk.situation.select_rows(rows)
        scaled_log = chunk.assessment.scaled_log.slice_steps(offset, rows[-1] + 1)
        problems = {column: values[rows] for column, values in chunk.assessment.problems.items()}
        decision, response = decide_doses(model, scaled_log, problems, rows - offset, situation)
        if trial_advice:
            decision = apply_trial_doses(decision, trial_advice, batch_start - first_row)
        dose = decision.dose
        is_verified = decision.is_supported(dose)[:, None] & (response.interpolate(response.safety_slack, dose) >= 0)
        interval = [response.interpolate(values, dose) for values in (response.center, response.low, response.high)]
        codes = [decision.status, decision.reason, decision.fallback_source, decision.faulty_sensor]
        return [dose, is_verified & ~situation.is_violated, *interval, *codes, chunk.alarms.format_codes(rows)]

    with prepare_inference(model):
        assess_chunk, message = partial(_assess_chunk, model, log, chunk_size), _("Computing advice")
        chunks = map_parallel(
            assess_chunk, range(first_row, len(log), chunk_size), ProgressRange(progress, 0, 0.2), message
        )
        trial_advice = (
            compute_trial_advice(trial, model, log, first_row, _flag_alarms(chunks, len(log))) if trial else None
        )
        batches = map_parallel(
            decide_batch, range(first_row, len(log), _BATCH_SIZE), ProgressRange(progress, 0.2, 1), message
        )
    dose, is_verified, center, low, high, *codes = map(np.concatenate, zip(*batches, strict=True))
    status, reason, source, sensor, alarms = (tuple(values.tolist()) for values in codes)
    verified_outlets = {
        outlet.column: is_verified[:, index].copy()
        for index, outlet in enumerate(plant.outlets)
        if plant.get_limit(outlet).is_set
    }
    outlets, simulated = unscale_predictions(model, center, low, high), log.simulated or plant.simulated
    times, trial_advice = log.times[first_row:], trial_advice.with_doses(dose) if trial_advice else None
    return Advice(
        times, dose, status, reason, source, sensor, outlets, verified_outlets, simulated, trial_advice, alarms
    )


def _assess_chunk(model: Advisor, log: ProcessLog, size: int, first_row: int) -> _Chunk:
    start = max(first_row - count_history_steps(model), 0)
    log = log.slice_steps(start, first_row + size)
    assessment = assess_log(model, log)
    return _Chunk(start, assessment, *describe_situation(model, log, assessment))


def _flag_alarms(chunks: list[_Chunk], step_count: int) -> BoolArray:
    has_alarm = np.zeros(step_count, bool)
    for chunk in reversed(chunks):  # the earlier chunk has the full history of the rows that both contain
        has_alarm[chunk.start : chunk.start + len(chunk.alarms.times)] = chunk.alarms.flag_any_alarm()
    return has_alarm
