"""Read a plant's records for its monthly report and shift log export, for the window, the command and the API."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from hydrogui.core.dosing import DosingModel, ShiftEntry, update_model
from hydrogui.core.dosing.plant import Plant, read_plant_log
from hydrogui.core.dosing.reporting import MonthlyReport, build_monthly_report, get_month_period
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.i18n import set_language
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.formats import report_file_errors
from hydrogui.core.tables.logs import read_samples
from hydrogui.core.timeseries import Month, ProcessLog, Samples, create_series
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.export import write_report
from hydrogui.presentation.monthly_report import build_compliance_dataset, build_monthly_document
from hydrogui.storage.alarm_history import get_alarm_history_path, read_alarm_records
from hydrogui.storage.shift_log import read_shift_entries


@dataclass(frozen=True, eq=False)
class ReportInputs:
    plant: Plant
    paths: Sequence[Path] = ()  # log files or sample stores
    log: ProcessLog | None = None  # in place of `paths`
    samples: Samples | None = None  # behind `log`; None if its steps are the readings
    model: DosingModel | None = None
    trials: Sequence[DoseTrial] = ()
    alarm_path: Path | None = None  # None uses the history beside a sample store in `paths`
    now: datetime | None = None  # None uses the computer's clock


def compute_monthly_report(inputs: ReportInputs, month: Month, progress: Progress = NULL_PROGRESS) -> MonthlyReport:
    plant, period = inputs.plant, get_month_period(month)
    if (log := inputs.log) is None:
        log = read_plant_log(inputs.paths, plant, ProgressRange(progress, 0, 0.3))
        columns = (plant.dose.column, *plant.outlet_columns, *([plant.flow.column] if plant.flow else []))
        layout = replace(plant.to_log_layout(), columns=columns)
        samples = read_samples(inputs.paths, layout, ProgressRange(progress, 0.3, 0.6), *period)
    else:
        samples = inputs.samples or {
            name: create_series(log.times, values, is_lower_bound=log.flag_over_range(name))
            for name, values in log.columns.items()
        }
    if inputs.alarm_path:
        _require_file(inputs.alarm_path)
    alarm_path = inputs.alarm_path or next(filter(Path.is_file, map(get_alarm_history_path, inputs.paths)), None)
    records = read_alarm_records(alarm_path, *period) if alarm_path else None
    model = inputs.model and update_model(inputs.model, plant)
    trials, now = [*(model.trials if model else ()), *inputs.trials], inputs.now or datetime.now()
    return build_monthly_report(
        plant, month, log, samples, now, model, trials, records, ProgressRange(progress, 0.6, 1)
    )


def save_monthly_report(path: Path, report: MonthlyReport) -> None:
    """Write a Word document, an Excel workbook or CSV, by the suffix of `path`."""
    if path.suffix.lower() in (".docx", ".xlsx"):
        write_report(path, build_monthly_document(report))
    else:
        write_dataset(path, build_compliance_dataset(report))


def export_monthly_report(
    path: Path, inputs: ReportInputs, month: Month, language: str, progress: Progress = NULL_PROGRESS
) -> bool:
    """Return whether the model's predictions have degraded. Each job starts in the window's language again."""
    report = compute_monthly_report(inputs, month, progress)
    set_language(language)
    save_monthly_report(path, report)
    return report.review is not None and report.review.prediction_check.finding == "degraded"


def read_shift_history(path: Path) -> tuple[ShiftEntry, ...]:
    """Return the entries of an existing shift log, oldest first."""
    _require_file(path)
    return read_shift_entries(path)[::-1]


def _require_file(path: Path) -> None:
    with report_file_errors(str(path)):
        path.stat()
