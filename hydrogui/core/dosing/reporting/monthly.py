"""Assemble the report of one month."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from hydrogui.core.dosing.monitoring import AlarmRecord
from hydrogui.core.dosing.plant import Plant, validate_log
from hydrogui.core.dosing.reporting.compliance import OutletReport, assess_outlet
from hydrogui.core.dosing.reporting.consumption import (
    Consumption,
    DoseComparison,
    compare_earlier_months,
    compute_consumption,
)
from hydrogui.core.dosing.training import DosingModel
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.timeseries import Month, ProcessLog, Samples, format_month
lazy from hydrogui.core.dosing.reporting.advice_review import AdviceReview, review_advice


@dataclass(frozen=True, eq=False)
class MonthlyReport:
    plant: Plant
    month: Month
    stop: datetime  # the end of the month, or the present time in the month under way
    log: ProcessLog  # the month's steps
    outlets: tuple[OutletReport, ...]
    consumption: Consumption
    comparisons: tuple[DoseComparison, ...]
    review: AdviceReview | None  # None without a model
    alarm_records: tuple[AlarmRecord, ...] | None  # None without an alarm history

    @property
    def is_partial(self) -> bool:
        return self.stop < get_month_period(self.month)[1]


def get_month_period(month: Month) -> tuple[datetime, datetime]:
    if not 1900 <= month // 12 < 3000:
        raise InputError(
            _("{option} takes a month such as 1999-01, not {text}.").format(option="month", text=format_month(month))
        )
    return datetime(month // 12, month % 12 + 1, 1), datetime((month + 1) // 12, (month + 1) % 12 + 1, 1)


def build_monthly_report(
    plant: Plant,
    month: Month,
    log: ProcessLog,
    samples: Samples,
    now: datetime,
    model: DosingModel | None = None,
    trials: Sequence[DoseTrial] = (),
    alarm_records: tuple[AlarmRecord, ...] | None = None,
    progress: Progress = NULL_PROGRESS,
) -> MonthlyReport:
    """`samples` are the month's raw readings. `log` may reach back for the comparison with earlier months."""
    validate_log(log, plant)
    start, stop = get_month_period(month)
    stop = now.replace(microsecond=0) if start < now.replace(microsecond=0) < stop else stop
    month_log = log.slice_steps(*(log.find_step_index(np.datetime64(time, "s")) for time in (start, stop)))
    if not len(month_log):
        message = _("There are no readings in {month}. The log runs from {first} to {last}.")
        first, last = (time.item().date() for time in log.times[[0, -1]])
        raise InputError(message.format(month=format_month(month), first=first, last=last))
    outlets = tuple(assess_outlet(plant, outlet, samples[outlet.column], start, stop) for outlet in plant.outlets)
    trial = next((trial for trial in reversed(trials) if trial.start < stop and trial.end > start), None)
    review = review_advice(model, log, outlets, (start, stop), trial, progress) if model else None
    consumption, comparisons = (
        compute_consumption(plant, log, samples, start, stop),
        compare_earlier_months(plant, log, month),
    )
    return MonthlyReport(plant, month, stop, month_log, outlets, consumption, comparisons, review, alarm_records)
