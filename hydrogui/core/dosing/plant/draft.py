"""An editable, possibly incomplete plant description, in which every column has a role."""

from dataclasses import dataclass, field, replace

from hydrogui.core.dosing.plant.description import DoseSettings, FlowMeter, Outlet, Plant
from hydrogui.core.dosing.plant.flow_units import parse_flow_unit
from hydrogui.core.dosing.plant.standards import MEASURES, Standard, load_standard
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.tables.logs import LogFormat

INLET_ROLES = {  # the role of an outlet column is a key of `MEASURES`
    "": N_("Not used"),
    "raw_turbidity": N_("Raw turbidity"),
    "flow": N_("Flow"),
    "flow_only": N_("Flow, for rates only"),
    "raw": N_("Other raw-water reading"),
    "dose": N_("Coagulant dose"),
}
FLOW_ROLES = ("flow", "flow_only")
DEFAULT_SETTLED_TURBIDITY_LIMIT = 1.0  # NTU; no standard sets one
_EXCLUSIVE_ROLES = {"dose": ("dose",), "raw_turbidity": ("raw_turbidity",), "flow": FLOW_ROLES, "flow_only": FLOW_ROLES}
_SHARED_FIELDS = ("delay_seconds", "standard", "name", "simulated")  # identical in `Plant`


@dataclass(frozen=True, kw_only=True)
class PlantDraft(LogFormat):
    roles: dict[str, str] = field(default_factory=dict)  # by column
    delay_seconds: int = 3600
    flow_unit: str = ""  # empty if unknown
    dose: DoseSettings = field(default_factory=lambda: DoseSettings("dose", 0, 100))  # `roles` overrides its column
    is_dose_range_provisional: bool = False  # not set by the user, so it is estimated from each log that is read
    standard: Standard = field(default_factory=load_standard)
    outlets: dict[str, Outlet] = field(default_factory=dict)  # plant-specific limits, by column
    name: str = ""
    simulated: bool = False

    def select_columns(self, *roles: str) -> tuple[str, ...]:
        return tuple(column for column, role in self.roles.items() if role in roles)

    def with_role(self, column: str, role: str) -> PlantDraft:
        """Assign `role` to `column`. An exclusive role is removed from its previous column.

        The unit of the previous flow column does not apply to a new one, whose unit comes from its header.
        """
        previous_columns = self.select_columns(*_EXCLUSIVE_ROLES.get(role, ()))
        roles = self.roles | dict.fromkeys(previous_columns, "") | {column: role}
        is_new_flow = role in FLOW_ROLES and column not in previous_columns
        return replace(self, roles=roles, flow_unit=parse_flow_unit(column) if is_new_flow else self.flow_unit)

    def get_outlet(self, column: str) -> Outlet:
        outlet, measure = self.outlets.get(column), self.roles[column]
        if outlet and outlet.measure == measure:
            return outlet
        return Outlet(column, measure, max=DEFAULT_SETTLED_TURBIDITY_LIMIT if measure == "settled_turbidity" else None)

    def to_plant(self) -> Plant:
        """Raise `InputError` if the description is incomplete or invalid."""
        dose_columns, flow_columns = self.select_columns("dose"), self.select_columns(*FLOW_ROLES)
        if not dose_columns:
            raise InputError(_("Mark the column that holds the coagulant dose."))
        fields = self.get_format_fields() | {name: getattr(self, name) for name in _SHARED_FIELDS}
        for name in ("zero_is_missing", "forward_filled"):
            fields[name] = tuple(column for column in fields[name] if self.roles.get(column))
        return Plant(
            raw_columns=self.select_columns("raw", "raw_turbidity", "flow"),
            dose=replace(self.dose, column=dose_columns[0]),
            outlets=tuple(map(self.get_outlet, self.select_columns(*MEASURES))),
            raw_turbidity_column=next(iter(self.select_columns("raw_turbidity")), ""),
            flow=FlowMeter(flow_columns[0], self.flow_unit) if flow_columns else None,
            **fields,
        )


def create_draft(plant: Plant) -> PlantDraft:
    roles = dict.fromkeys(plant.raw_columns, "raw") | {plant.dose.column: "dose"}
    roles |= {outlet.column: outlet.measure for outlet in plant.outlets}
    if plant.flow:
        roles[plant.flow.column] = "flow" if plant.flow.column in plant.raw_columns else "flow_only"
    if plant.raw_turbidity_column:
        roles[plant.raw_turbidity_column] = "raw_turbidity"
    fields = plant.get_format_fields() | {name: getattr(plant, name) for name in (*_SHARED_FIELDS, "dose")}
    outlets = {outlet.column: outlet for outlet in plant.outlets}
    return PlantDraft(roles=roles, outlets=outlets, flow_unit=plant.flow.unit if plant.flow else "", **fields)
