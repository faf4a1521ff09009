"""`hydrogui dosing monitor`: the console's work without a window."""

import argparse
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

from hydrogui.cli.terminal import print_line
from hydrogui.core.dosing import DosingModel, PlantStatus, update_model
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.dosing import SIMULATED_CAVEAT, console
from hydrogui.storage.model_file import load_model
from hydrogui.storage.plant_file import read_plant
from hydrogui.storage.trial_file import load_trial
lazy from hydrogui.workers.monitor_session import MonitorSession, load_source_settings


def add_monitor_command(subparsers: argparse._SubParsersAction) -> None:
    summary = _("poll a live source, advise and raise alarms")
    parser = subparsers.add_parser("monitor", help=summary, description=summary)
    parser.set_defaults(run_command=_run_monitor)
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help=_("a file written by dosing train"))
    add("--source", type=Path, required=True, metavar="SOURCE.toml", help=_("a live source, or a log to follow"))
    plant_help = _("a plant description whose limits and coagulant settings replace the model's")
    add("--plant", type=Path, metavar="PLANT.toml", help=plant_help)
    add("--trial", type=Path, metavar="TRIAL", help=_("a dose trial to follow"))
    add("--once", action="store_true", help=_("poll once and exit"))
    add("-o", "--output", type=Path, metavar="OUT.csv", help=_("a file that always holds the present advice"))


def _run_monitor(options: argparse.Namespace, progress: Progress) -> list[str]:
    """Print the status whenever the step, the instruction, an alarm or a warning changes, until interrupted."""
    model, settings = load_model(options.model), load_source_settings(options.source)
    model = update_model(model, read_plant(options.plant)) if options.plant else model
    trials, printed_state = [load_trial(options.trial)] if options.trial else [], None
    with closing(MonitorSession(model, settings, trials)) as session:
        while True:
            status = session.poll_plant(datetime.now().replace(microsecond=0))
            output_error = _write_status(options.output, model, status) if options.output else ""
            if (state := (_get_printed_state(status), output_error)) != printed_state:
                print_line("\n".join([*_describe_status(model, status), output_error]).rstrip() + "\n", sys.stdout)
                printed_state = state
            if options.once:
                if error := status.connection_error or output_error:
                    raise InputError(error)
                return []
            time.sleep(settings.interval_seconds)


def _write_status(path: Path, model: DosingModel, status: PlantStatus) -> str:
    """Return any error, because a file that another program has open must not stop the alarms."""
    try:
        write_dataset(path, console.build_status_dataset(model.plant, status))
    except InputError as error:
        return str(error)
    return ""


def _get_printed_state(status: PlantStatus) -> tuple[object, ...]:
    advice = status.advice and (status.advice.time, status.advice.dose, status.advice.instruction, status.advice.status)
    alarm_ids = [record.id for record in status.alarm_records if not record.cleared]
    return advice, alarm_ids, status.connection_error, len(status.warnings)


def _describe_status(model: DosingModel, status: PlantStatus) -> list[str]:
    plant, lines = model.plant, [_(SIMULATED_CAVEAT) if model.simulated else ""]
    if advice := status.advice:
        summary = console.summarize_instruction(model, advice)
        lines += [
            f"{summary.instruction} [{advice.status}]",
            summary.headline,
            *summary.details.splitlines(),
            summary.reason,
        ]
        for column in console.list_displayed_columns(plant):
            reading = console.summarize_reading(plant, status, column)
            lines.append(" · ".join(filter(None, (f"{reading.title}: {reading.value}", reading.age, reading.state))))
    for record in (record for record in status.alarm_records if not record.cleared):
        alarm = console.summarize_alarm(plant, record)
        lines.append(f"! {record.alarm.code}: {alarm.title} {alarm.check}")
    lines += [status.connection_error, *status.warnings]
    return [f"{status.time} {status.address}", *(f"  {line}" for line in lines if line)]
