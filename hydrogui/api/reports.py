"""A water plant's monthly report and shift log."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import cast

import pandas as pd

from hydrogui.api.arguments import FilePath, require_type, to_path, to_paths
from hydrogui.api.dosing import to_trials
from hydrogui.api.frames import to_frame
from hydrogui.api.log_frames import to_process_log, to_samples
from hydrogui.core.dosing import DosingModel
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.reporting import MonthlyReport
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.output_paths import validate_not_source, validate_suffix
from hydrogui.presentation import monthly_report
from hydrogui.workers.method_options import parse_month_option
from hydrogui.workers.report_jobs import ReportInputs, compute_monthly_report, read_shift_history, save_monthly_report


@dataclass(frozen=True, eq=False)
class PlantReport:
    """A month's compliance and coagulant use. `summary` states them in words."""

    summary: str
    compliance: pd.DataFrame = field(repr=False)  # the CSV of `hydrogui dosing report`
    exceedances: pd.DataFrame = field(repr=False)
    _inputs: tuple[ReportInputs, MonthlyReport] = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Write the report as a .docx, .xlsx or .csv file."""
        validate_suffix(path := to_path("path", path), (".docx", ".xlsx", ".csv"))
        validate_not_source(path, list(self._inputs[0].paths))
        save_monthly_report(path, self._inputs[1])


def compute_plant_report(
    log: FilePath | Iterable[FilePath] | pd.DataFrame,
    plant: Plant,
    *,
    month: str | pd.Period,
    model: DosingModel | None = None,
    trial: DoseTrial | None = None,
    alarms: FilePath | None = None,
) -> PlantReport:
    """Report on `month`, as `hydrogui dosing report` does.

    `log` is the log's files, or a DataFrame of raw readings. The means from `read_plant_log` would hide exceedances.
    """
    plant, model = require_type("plant", plant, Plant), model and require_type("model", model, DosingModel)
    trials, alarm_path = to_trials(trial), to_path("alarms", alarms) if alarms else None
    if isinstance(log, pd.DataFrame):
        inputs = ReportInputs(
            plant, (), to_process_log(log, plant, is_raw=True), to_samples(log, plant), model, trials, alarm_path
        )
    else:
        inputs = ReportInputs(plant, to_paths("log", log), None, None, model, trials, alarm_path)
    report = compute_monthly_report(inputs, cast(int, parse_month_option(str(month), "month")))
    datasets = monthly_report.build_compliance_dataset(report), monthly_report.build_exceedances_dataset(report)
    return PlantReport(
        " ".join(monthly_report.summarize_month(report)), to_frame(datasets[0]), to_frame(datasets[1]), (inputs, report)
    )


def read_shift_log(path: FilePath) -> pd.DataFrame:
    """Read a shift log, oldest entry first, as `hydrogui dosing shifts` does."""
    return to_frame(monthly_report.build_shift_dataset(read_shift_history(to_path("path", path))))
