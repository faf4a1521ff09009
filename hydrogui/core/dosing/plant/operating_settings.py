"""The settings of a plant that can change without retraining: limits, coagulant settings and the flow unit."""

from dataclasses import replace

from hydrogui.core.dosing.plant.description import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _


def merge_operating_settings(plant: Plant, source: Plant) -> Plant:
    """Return `plant` with the operating settings of `source`, which must have its dose column and outlet measures."""
    if source.dose.column != plant.dose.column:
        message = _("The model's dose column is {expected}, but the description's is {actual}.")
        raise InputError(message.format(expected=plant.dose.column, actual=source.dose.column))
    measures = {outlet.column: outlet.measure for outlet in source.outlets}
    for outlet in plant.outlets:
        if measures.get(outlet.column) != outlet.measure:
            message = _("The model needs the outlet {column} with the measure {measure}, which the description lacks.")
            raise InputError(message.format(column=outlet.column, measure=outlet.measure))
    outlets = (replace(source.get_outlet(old.column), delay_seconds=old.delay_seconds) for old in plant.outlets)
    flow = source.flow if plant.flow and source.flow and plant.flow.column == source.flow.column else plant.flow
    name = source.name or plant.name
    return replace(plant, name=name, dose=source.dose, standard=source.standard, outlets=tuple(outlets), flow=flow)


def needs_retraining(plant: Plant, source: Plant) -> bool:
    """Return whether `source` differs from `plant` in its step, its columns' roles or its delays."""

    def get_structure(item: Plant) -> tuple[object, ...]:
        outlets = {(outlet.column, outlet.measure, item.count_delay_steps(outlet)) for outlet in item.outlets}
        roles = (set(item.raw_columns), item.raw_turbidity_column, item.dose.column, item.flow and item.flow.column)
        return item.step_seconds, roles, outlets

    return get_structure(plant) != get_structure(source)
