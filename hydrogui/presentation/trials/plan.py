"""Describes the plan of a dose trial, for the engineer who approves it."""

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import MAX_STEP, PAUSE_LEVEL, DoseTrial
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import format_duration
from hydrogui.presentation.content import Column, Report, Section, Table
from hydrogui.presentation.dosing import messages
from hydrogui.presentation.formatting import format_timestamp
from hydrogui.presentation.trials.dose_tables import build_baseline_table


def format_trial_period(trial: DoseTrial) -> str:
    return _("{start} to {end}").format(start=format_timestamp(trial.start), end=format_timestamp(trial.end))


def describe_plan(trial: DoseTrial) -> list[str]:
    design = _(
        "{period}: {count} blocks of {hours:g} hours. One block in every three, chosen at random, keeps the table's "
        "dose. The other two step down from it."
    )
    steps = _(
        "Each step is at most {step:.0%} below a dose that has already left margin at the outlet, after allowing "
        "for the raw turbidity. No dose is below the floor, {floor:.0%} of the table's dose."
    )
    pauses = _(
        "The trial returns to the table for the rest of a block if the raw turbidity exceeds {storm:g} NTU or rises "
        "quickly, if the outlet turbidity reaches {level:.0%} of its limit, on an alarm, or if a turbidimeter fails."
    )
    caution = _(
        "It watches only the outlet measures in the log. If the coagulant also removes colour or organic matter, or "
        "must meet a permit, sample for those and set the floor accordingly."
    )
    return [
        design.format(period=format_trial_period(trial), count=trial.block_count, hours=trial.block_seconds / 3600),
        steps.format(step=MAX_STEP, floor=trial.floor),
        pauses.format(storm=trial.storm_turbidity, level=PAUSE_LEVEL),
        caution,
    ]


def format_assignment(is_reduced: bool) -> str:
    return _("Step down") if is_reduced else _("Table dose")


def build_plan_section(trial: DoseTrial, plant: Plant) -> Section:
    return Section(
        _("Plan"),
        [*describe_plan(trial), messages.describe_operating_limits(plant), build_baseline_table(trial, plant)],
    )


def build_plan_report(trial: DoseTrial, plant: Plant) -> Report:
    columns = [Column(_("Start"), "time"), *(Column(_("Block {number}").format(number=n), "text") for n in (1, 2, 3))]
    labels = list(map(format_assignment, trial.is_reduced[: trial.block_count])) + [""] * 2
    rows = [[trial.get_block_start(index), *labels[index : index + 3]] for index in range(0, trial.block_count, 3)]
    note = _("Monitor gives each block's dose, which depends on the readings before the block.")
    schedule = Section(_("Schedule"), [Table(_("Schedule"), columns, rows, note)])
    return create_trial_report(_("Dose trial plan"), [build_plan_section(trial, plant), schedule], trial, plant)


def create_trial_report(title: str, sections: list[Section], trial: DoseTrial, plant: Plant) -> Report:
    settings = [
        (_("Dose trial"), format_trial_period(trial)),
        (_("Block length"), format_duration(trial.block_seconds)),
        (_("Floor"), f"{trial.floor:.0%}"),
        (_("Seed"), trial.seed),
    ]
    title = _("{title}: {plant}").format(title=title, plant=plant.name) if plant.name else title
    return Report(title, sections, settings, _(messages.SIMULATED_CAVEAT) if plant.simulated else "")
