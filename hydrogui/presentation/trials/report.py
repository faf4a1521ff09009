"""Builds the tables, charts and documents of a dose trial's result."""

from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import TrialResult
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart, Column, Report, Section, Table, Trace
from hydrogui.presentation.dosing import charts, labels, scores
from hydrogui.presentation.formatting import format_bool
from hydrogui.presentation.trials.dose_tables import build_previous_table, build_revised_table
from hydrogui.presentation.trials.findings import describe_trial_findings
from hydrogui.presentation.trials.plan import build_plan_section, create_trial_report, format_assignment


def build_result_section(result: TrialResult, plant: Plant) -> Section:
    """Collect the charts and tables that support the messages of `describe_trial_findings`."""
    tables = (
        build_revised_table(result, plant),
        scores.build_trial_effects_table(result, plant),
        _build_exceedances_table(result, plant),
    )
    figures = _build_charts(result, plant) if np.isfinite(result.blocks.outlet).any() else []
    return Section(_("Trial result"), [*figures, *(table for table in tables if table and table.rows)])


def build_trial_report(result: TrialResult, plant: Plant) -> Report:
    section, findings = build_result_section(result, plant), describe_trial_findings(result, plant)
    sections = [
        Section(section.title, [*(message for message, _tone in findings), *section.items]),
        build_plan_section(result.trial, plant),
        Section(_("Blocks"), [_build_blocks_table(result, plant)]),
    ]
    return create_trial_report(_("Dose trial"), sections, result.trial, plant)


def build_dose_table_report(result: TrialResult, plant: Plant) -> Report:
    """Build the revised table as a page to print. Raises `InputError` if the trial does not support one."""
    if (table := build_revised_table(result, plant, has_previous=False)) is None:
        raise InputError(_("This trial does not support a revised dose table."))
    signature = _("Approved by: ____________________    Date: ____________")
    previous = build_previous_table(result.trial, plant)
    sections = [Section(table.title, [table, signature]), Section(previous.title, [previous])]
    return replace(create_trial_report(_("Dose table"), sections, result.trial, plant), is_poster=True)


def _build_charts(result: TrialResult, plant: Plant) -> list[Chart]:
    trial, blocks = result.trial, result.blocks
    percent, is_reduced = 100 * blocks.dose / blocks.baseline_dose, np.array(trial.is_reduced)
    numbers, dose_title = np.arange(1.0, len(percent) + 1), _("Dose (% of the table)")

    def build_traces(x: np.ndarray, y: np.ndarray) -> list[Trace]:
        masks = {"accent": is_reduced & np.isfinite(x + y), "second": ~is_reduced & np.isfinite(x + y)}
        return [
            Trace(format_assignment(color == "accent"), x[mask], y[mask], color, "points")
            for color, mask in masks.items()
            if mask.any()
        ]

    guides = charts.build_limit_guides(plant, plant.get_outlet(result.primary_column))
    outlet_title = labels.format_column_title(plant, result.primary_column)
    return [
        Chart(_("Dose in each block"), _("Block"), dose_title, build_traces(numbers, percent)),
        Chart(_("Outlet in each block"), dose_title, outlet_title, build_traces(percent, blocks.outlet), guides),
    ]


def _build_exceedances_table(result: TrialResult, plant: Plant) -> Table:
    columns = [
        Column(_("Measure"), "text"),
        Column(_("Start"), "time"),
        Column(_("Hours"), "general"),
        Column(_("Peak")),
    ]
    rows = [
        [
            labels.format_column_title(plant, item.column),
            item.start,
            round(item.duration_seconds / 3600, 2),
            item.peak,
            format_bool(item.is_after_reduction),
        ]
        for item in result.exceedances
    ]
    note = _("From the log's step means, without cleaning. The monthly report counts individual readings.")
    return Table(_("Exceedances"), [*columns, Column(_("After a reduced dose"), "text")], rows, note)


def _build_blocks_table(result: TrialResult, plant: Plant) -> Table:
    trial, blocks = result.trial, result.blocks
    columns = [
        Column(_("Block"), "integer"),
        Column(_("Start"), "time"),
        Column(_("Assignment"), "text"),
        Column(_("Table (mg/L)")),
        Column(_("Applied dose (mg/L)")),
        Column(labels.format_column_title(plant, result.primary_column)),
    ]
    means = np.column_stack([blocks.baseline_dose, blocks.dose, blocks.outlet]).tolist()
    rows = [
        [index + 1, trial.get_block_start(index), format_assignment(trial.is_reduced[index]), *means[index]]
        for index in range(trial.block_count)
        if trial.get_block_start(index) < result.analyzed_until
    ]
    return Table(_("Blocks"), columns, rows, _("Means over the second half of each block, without storms."))
