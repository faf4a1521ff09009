"""Change a trained model's operating settings without retraining."""

from dataclasses import replace

from hydrogui.core.dosing.model import select_controlled_columns
from hydrogui.core.dosing.plant import Plant, merge_operating_settings
from hydrogui.core.dosing.training import DosingModel, compute_fingerprint


def update_model(model: DosingModel, source: Plant) -> DosingModel:
    """Return `model` with the limits, coagulant settings and flow unit of `source`, or itself if it has them."""
    return _replace_plant(model, merge_operating_settings(model.plant, source))


def restore_trained_model(model: DosingModel) -> DosingModel:
    """Undo every `update_model`, for showing the evaluation with the limits that it was computed for."""
    return _replace_plant(model, model.evaluated_plant)


def _replace_plant(model: DosingModel, plant: Plant) -> DosingModel:
    if plant == model.plant:
        return model
    trained, scaler, effect = model.evaluated_plant, model.dose_scaler, model.dose_effect
    # The largest valid dose reading is proportional to the maximum dose, and never below its value in training.
    ratio = max(plant.dose.max, trained.dose.max) / max(model.plant.dose.max, trained.dose.max)
    sensor = replace(scaler.sensor, valid_range=(scaler.sensor.valid_range[0], ratio * scaler.sensor.valid_range[1]))
    return replace(
        model,
        plant=plant,
        trained_plant=None if plant == trained else trained,
        scalers=model.scalers | {plant.dose.column: replace(scaler, sensor=sensor)},
        dose_effect=replace(effect, controlled_columns=select_controlled_columns(effect.effects, plant)),
    )


def compute_scenario_fingerprint(model: DosingModel) -> str:
    """Extend `compute_fingerprint` with any updated limits, under which an earlier check result is invalid."""
    limits, trained_limits = (
        [tuple(map(float, plant.get_limit(outlet).bounds)) for outlet in plant.outlets]
        for plant in (model.plant, model.evaluated_plant)
    )
    return compute_fingerprint(model) + ("" if limits == trained_limits else repr(limits))
