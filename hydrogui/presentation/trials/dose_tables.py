"""Lays out a dose table, with a row for each band of raw turbidity and a column for each band of temperature."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import PAUSE_LEVEL, DoseTable, DoseTrial, TrialResult
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Column, Table
from hydrogui.presentation.dosing import format_column_title, format_dose_unit


def build_baseline_table(trial: DoseTrial, plant: Plant) -> Table:
    """Show each dose of the trial's baseline beside its floor."""
    table = trial.baseline
    floors = [[round(max(trial.floor * dose, plant.dose.min), 2) for dose in row] for row in table.doses]
    note = _(
        "The plant description has no dose table, so this one was inferred from the log. Check it before approving."
    )
    title = _("The table and the floor ({unit})").format(unit=format_dose_unit(plant))
    grids = {_("Table dose"): table.doses, _("Floor"): floors}
    return _build_table(title, table, grids, trial, plant, note if trial.is_baseline_inferred else "")


def build_revised_table(result: TrialResult, plant: Plant, has_previous: bool = True) -> Table | None:
    if (revised := result.revised_table) is None:
        return None
    grids = {_("New dose"): revised.table.doses, _("Old dose"): revised.previous_doses}
    grids = grids if has_previous else {_("Dose"): revised.table.doses}
    note = _(
        "Each band includes its upper bound. Doses above {storm:g} NTU were not tested and are unchanged. If an "
        "outlet turbidity reaches {level:.0%} of its limit, use the previous table for the next 24 hours."
    ).format(storm=result.trial.storm_turbidity, level=PAUSE_LEVEL)
    title = _("Revised dose table ({unit})").format(unit=format_dose_unit(plant))
    return _build_table(title, revised.table, grids, result.trial, plant, note)


def build_previous_table(trial: DoseTrial, plant: Plant) -> Table:
    return _build_table(_("Previous dose table"), trial.baseline, {_("Dose"): trial.baseline.doses}, trial, plant, "")


def _build_table(
    title: str,
    table: DoseTable,
    grids: Mapping[str, Sequence[Sequence[float]]],
    trial: DoseTrial,
    plant: Plant,
    note: str,
) -> Table:
    cells: list[tuple[Column, Sequence[object]]] = []
    cells.append((Column(_("Raw turbidity (NTU)"), "text"), _format_bands(table.turbidity_bounds)))
    for name, grid in grids.items():
        for index, band in enumerate(_format_bands(table.temperature_bounds)):
            heading = _("{name}, {band}°").format(name=name, band=band) if table.temperature_bounds else name
            cells.append((Column(heading, "general"), [row[index] for row in grid]))
    if table.temperature_bounds:
        temperature = format_column_title(plant, trial.temperature_column)
        note = f"{_('The columns are bands of: {temperature}.').format(temperature=temperature)} {note}".strip()
    return replace(Table.from_columns(title, cells), note=note)


def _format_bands(bounds: Sequence[float]) -> list[str]:
    if not bounds:
        return [_("Any")]
    return [f"≤ {bounds[0]:g}", *(f"{low:g}–{high:g}" for low, high in pairwise(bounds)), f"> {bounds[-1]:g}"]
