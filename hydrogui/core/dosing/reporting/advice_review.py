"""Compare a month's applied doses with the advice, recomputed from the log, and the water that followed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrogui.core.dosing.advice import Advice, compute_advice
from hydrogui.core.dosing.reporting.compliance import OutletReport, flag_compliant_readings
from hydrogui.core.dosing.retraining import PredictionCheck, check_predictions
from hydrogui.core.dosing.training import DosingModel
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.progress import Progress
from hydrogui.core.timeseries import ProcessLog, to_seconds

FOLLOWED_TOLERANCE = 0.05  # of the applied dose from the advised one


@dataclass(frozen=True)
class DoseGroup:
    """The steps in which the applied dose followed the advice, or lay on one side of it."""

    step_count: int
    mean_applied_dose: float
    mean_advised_dose: float
    fraction_met: float | None  # of the readings of the controlled measures that resulted


@dataclass(frozen=True, eq=False)
class AdviceReview:
    advice: Advice
    groups: dict[str, DoseGroup]  # "followed", "above" and "below", if they have steps
    alarm_onset_counts: dict[str, int]  # by code
    alarm_step_counts: dict[str, int]
    prediction_check: PredictionCheck
    is_in_sample: bool  # the model was trained on part of the period


def review_advice(
    model: DosingModel,
    log: ProcessLog,
    outlets: Sequence[OutletReport],
    period: tuple[datetime, datetime],
    trial: DoseTrial | None,
    progress: Progress,
) -> AdviceReview:
    plant, (start, stop) = model.plant, period
    log = log.slice_steps(0, log.find_step_index(np.datetime64(stop, "s")))
    advice = compute_advice(model, log, start, progress, trial)
    applied, step_count = log[plant.dose.column][-len(advice.dose) :], len(advice.dose)
    counts = np.zeros((2, step_count))  # by the step of the dose: the readings, and those that met the limit
    for report in outlets:
        if report.outlet.column in (model.dose_effect.controlled_columns or plant.outlet_columns):
            steps = (report.readings.seconds - to_seconds(advice.times[0])) // log.step_seconds
            steps -= plant.count_delay_steps(report.outlet)
            is_inside = (steps >= 0) & (steps < step_count)
            is_met = flag_compliant_readings(report.readings, report.compliance.limit)
            counts += [np.bincount(steps[mask], minlength=step_count) for mask in (is_inside, is_inside & is_met)]
    groups, deviation = {}, applied / np.maximum(advice.dose, 1e-9) - 1
    masks = np.abs(deviation) <= FOLLOWED_TOLERANCE, deviation > FOLLOWED_TOLERANCE, deviation < -FOLLOWED_TOLERANCE
    for name, mask in zip(("followed", "above", "below"), masks, strict=True):
        if mask.any():
            reading_count, met_count = counts[:, mask].sum(axis=1).tolist()
            fraction_met = met_count / reading_count if reading_count else None
            groups[name] = DoseGroup(int(mask.sum()), applied[mask].mean(), advice.dose[mask].mean(), fraction_met)
    codes = [set(text.split()) for text in advice.alarms]
    onsets = Counter(code for before, now in zip([set(), *codes], codes, strict=False) for code in now - before)
    step_counts = Counter(code for step_codes in codes for code in step_codes)
    check = check_predictions(model, log, start, stop)
    return AdviceReview(advice, groups, dict(onsets), dict(step_counts), check, model.trained_until > start)
