"""Convert a dose to a mass flow, a pump rate and a daily cost."""

import math
from dataclasses import dataclass

from hydrogui.core.dosing.plant.description import Plant
from hydrogui.core.dosing.plant.flow_units import FLOW_UNIT_FACTORS


@dataclass(frozen=True)
class FeedRates:
    kg_per_hour: float | None = None  # on the dose basis; needs the flow and its unit
    pump_liters_per_hour: float | None = None  # needs the strength and the density
    cost_per_day: float | None = None  # needs the price, and the product content unless the basis is the product


def compute_feed_rates(plant: Plant, dose: float, flow: float | None) -> FeedRates:
    """kg/h = `dose` [mg/L] × m³/h / 1000, and L/h = kg/h / (strength × density). `flow` is in the plant's unit."""
    if (flow_factor := get_flow_factor(plant)) is None or flow is None or not 0 <= flow < math.inf:
        return FeedRates()
    coagulant = plant.dose
    basis_kg = dose * flow * flow_factor / 1000
    strength = coagulant.basis_fraction_in_liquid
    liters = basis_kg / (strength * coagulant.density) if strength and coagulant.density else None
    return FeedRates(basis_kg, liters, compute_cost(plant, 24 * basis_kg))


def get_flow_factor(plant: Plant) -> float | None:
    """Return the m³/h per unit of the flow column, if that unit is known and undisputed."""
    meter = plant.flow
    return FLOW_UNIT_FACTORS[meter.unit] if meter and meter.unit and not meter.conflicting_unit else None


def compute_cost(plant: Plant, basis_kg: float) -> float | None:
    content, price = plant.dose.basis_fraction_in_product, plant.dose.price
    return basis_kg / content / 1000 * price if content and price is not None else None
