"""Plant descriptions: columns, coagulant, outlet limits and drinking-water standards."""

lazy from hydrogui.core.dosing.plant.description import (
    DOSE_BASES,
    MASS_FRACTION_FIELDS,
    DoseSettings,
    FlowMeter,
    Outlet,
    Plant,
    read_plant_log,
    validate_log,
    validate_mass_fraction,
)
lazy from hydrogui.core.dosing.plant.dose_range import estimate_dose_range
lazy from hydrogui.core.dosing.plant.draft import FLOW_ROLES, INLET_ROLES, PlantDraft, create_draft
lazy from hydrogui.core.dosing.plant.feed_rates import compute_cost, compute_feed_rates, get_flow_factor
lazy from hydrogui.core.dosing.plant.flow_units import FLOW_UNIT_FACTORS, parse_flow_unit
lazy from hydrogui.core.dosing.plant.inference import compute_column_medians, infer_draft, infer_roles
lazy from hydrogui.core.dosing.plant.operating_settings import merge_operating_settings, needs_retraining
lazy from hydrogui.core.dosing.plant.standards import (
    DEFAULT_STANDARD,
    MEASURES,
    Limit,
    Standard,
    load_standard,
    load_standards,
)
