"""A plant's log columns, coagulant settings and outlet limits, and the reading of a log with those columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hydrogui.core.arrays import BoolArray
from hydrogui.core.dosing.plant.flow_units import FLOW_UNIT_FACTORS, parse_flow_unit
from hydrogui.core.dosing.plant.standards import MEASURES, Limit, Standard, load_standard
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.tables.logs import LogFormat, LogLayout
from hydrogui.core.timeseries import SECONDS_PER_DAY, ProcessLog, format_duration
lazy from hydrogui.core.tables.logs import read_log

DOSE_BASES = {"product": N_("as product"), "Al2O3": N_("as Al₂O₃"), "Al": N_("as Al")}
MASS_FRACTION_FIELDS = ("strength", "product_content", "dilution")  # of `DoseSettings`
MAX_DELAY_STEPS = 96


def validate_mass_fraction(name: str, fraction: float | None) -> None:
    if fraction is not None and not 0 < fraction <= 1:
        message = _("{name} must be above 0 % and at most 100 %, not {percent:g} %.")
        raise InputError(message.format(name=name, percent=100 * fraction))


@dataclass(frozen=True)
class DoseSettings:
    column: str  # mg/L on `basis`
    min: float
    max: float
    basis: str = "product"
    strength: float | None = None  # mass fraction of the coagulant, on `basis`, in the pumped liquid
    density: float | None = None  # of the pumped liquid, kg/L
    price: float | None = None  # per tonne of product
    currency: str = ""
    largest_step: float | None = None  # the maximum change from the last applied dose, mg/L
    table: tuple[tuple[float, float], ...] = ()  # rows of (maximum raw turbidity, dose)
    product_content: float | None = None  # mass fraction of Al₂O₃ or Al in the product; unused on the product basis
    dilution: float | None = None  # mass fraction of the product in the pumped liquid; 1 if undiluted

    def __post_init__(self) -> None:
        self._validate_mass_fractions()
        turbidities = [turbidity for turbidity, _dose in self.table]
        if not self.column:
            message = _("Name the column that holds the dose.")
        elif not 0 <= self.min < self.max:
            message = _("The minimum dose ({min:g}) must be 0 or more, and below the maximum dose ({max:g}).")
        elif self.basis not in DOSE_BASES:
            message = _("The dose basis must be one of {known}, not {basis}.")
        elif self.density is not None and not 0.5 <= self.density <= 3:
            message = _("The density must be between 0.5 and 3 kg/L, not {density:g}.")
        elif self.price is not None and self.price < 0:
            message = _("The price must be 0 or more, not {price:g}.")
        elif self.largest_step is not None and self.largest_step <= 0:
            message = _("The largest step must be above 0, not {largest_step:g}.")
        elif turbidities != sorted(set(turbidities)):
            message = _("The dose table's raw turbidities must rise from row to row.")
        elif not all(self.min <= dose <= self.max for _turbidity, dose in self.table):
            message = _("Every dose in the dose table must be within the dose range, {min:g} to {max:g} mg/L.")
        else:
            return
        raise InputError(message.format(known=", ".join(DOSE_BASES), **vars(self)))

    def _validate_mass_fractions(self) -> None:
        for name in MASS_FRACTION_FIELDS:
            validate_mass_fraction(name, getattr(self, name))
        if self.strength and (content := self.basis_fraction_in_product):
            expected = content * (self.dilution or min(self.strength / content, 1))
            if content > 1 or not math.isclose(self.strength, expected, rel_tol=0.02):
                message = _(
                    "The strength, {percent:g} %, contradicts the product content and the dilution. It is their "
                    "product; correct it or leave it out."
                )
                raise InputError(message.format(percent=100 * self.strength))

    @property
    def basis_fraction_in_product(self) -> float | None:
        """The mass of the substance of `basis` per mass of product, if it is given or can be derived."""
        if self.basis == "product":
            return 1.0
        return self.product_content or (self.strength / self.dilution if self.strength and self.dilution else None)

    @property
    def basis_fraction_in_liquid(self) -> float | None:
        """`strength`, or else product content × dilution. An unknown dilution is never assumed to be 1."""
        content = self.basis_fraction_in_product
        return self.strength or (content * self.dilution if content and self.dilution else None)


@dataclass(frozen=True)
class Outlet:
    """A treated-water measure. `min` and `max` override the standard, and `delay_seconds` the plant's delay."""

    column: str
    measure: str
    min: float | None = None
    max: float | None = None
    target: float | None = None  # Net1's setpoint in joint training
    delay_seconds: int | None = None

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            message = _("The measure of {column} must be one of {known}, not {measure}.")
            raise InputError(message.format(column=self.column, known=", ".join(MEASURES), measure=self.measure))

    @property
    def is_turbidity(self) -> bool:
        return self.measure in ("turbidity", "settled_turbidity")


@dataclass(frozen=True)
class FlowMeter:
    column: str
    unit: str  # a key of `FLOW_UNIT_FACTORS`, or "" if unknown

    def __post_init__(self) -> None:
        if self.unit and self.unit not in FLOW_UNIT_FACTORS:
            message = _("The flow unit must be one of {known}, not {unit}.")
            raise InputError(message.format(known=", ".join(FLOW_UNIT_FACTORS), unit=self.unit))

    @property
    def conflicting_unit(self) -> str:
        """The unit that the column's header states, if it is not `unit`; otherwise ""."""
        header_unit = parse_flow_unit(self.column)
        return header_unit if self.unit and header_unit != self.unit else ""


@dataclass(frozen=True, kw_only=True)
class Plant(LogFormat):
    raw_columns: tuple[str, ...]
    dose: DoseSettings
    outlets: tuple[Outlet, ...]
    delay_seconds: int = 3600  # from dosing to the outlet sample
    standard: Standard = field(default_factory=load_standard)
    raw_turbidity_column: str = ""
    flow: FlowMeter | None = None
    name: str = ""
    simulated: bool = False

    def __post_init__(self) -> None:
        if not self.raw_columns:
            raise InputError(_("Name at least one raw-water column."))
        if not self.outlets:
            raise InputError(_("Name at least one outlet measure."))
        if not 60 <= self.step_seconds <= 7 * SECONDS_PER_DAY:
            message = _("The step must be between one minute and seven days, not {step}.")
            raise InputError(message.format(step=format_duration(self.step_seconds)))
        self._validate_columns()
        for outlet in self.outlets:
            self._validate_outlet(outlet)
        self.to_log_layout()  # validates the format fields

    def _validate_columns(self) -> None:
        columns = (self.time, *self.model_columns)
        for column in columns:
            if columns.count(column) > 1:
                raise InputError(_("The column {column} is named twice.").format(column=column))
        if self.raw_turbidity_column and self.raw_turbidity_column not in self.raw_columns:
            message = _("The raw turbidity column {column} must be one of the raw-water columns.")
            raise InputError(message.format(column=self.raw_turbidity_column))
        if self.dose.table and not self.raw_turbidity_column:
            raise InputError(_("A dose table needs the raw turbidity column (raw_turbidity)."))
        for column in (*self.zero_is_missing, *self.forward_filled):
            if column not in self.columns:
                message = _("{column} is listed in zero_is_missing or held, but is not one of the plant's columns.")
                raise InputError(message.format(column=column))

    def _validate_outlet(self, outlet: Outlet) -> None:
        limit = self.get_limit(outlet)
        if outlet.is_turbidity and (limit.max is None or limit.max <= 0):
            raise InputError(_("{column} needs an upper limit (max) above 0.").format(column=outlet.column))
        if outlet.target is not None and not limit.bounds[0] <= outlet.target <= limit.bounds[1]:
            raise InputError(_("The target of {column}, {target:g}, is outside its limits.").format(**vars(outlet)))
        if min(self.delay_seconds, outlet.delay_seconds or 0) < 0 or self.count_delay_steps(outlet) > MAX_DELAY_STEPS:
            message = _("The delay of {column} must be between 0 and {steps} steps.")
            raise InputError(message.format(column=outlet.column, steps=MAX_DELAY_STEPS))

    @property
    def outlet_columns(self) -> tuple[str, ...]:
        return tuple(outlet.column for outlet in self.outlets)

    @property
    def model_columns(self) -> tuple[str, ...]:
        return (*self.raw_columns, self.dose.column, *self.outlet_columns)

    @property
    def columns(self) -> tuple[str, ...]:
        """All columns read from the log: the model's, and the flow."""
        return tuple(dict.fromkeys((*self.model_columns, self.flow.column))) if self.flow else self.model_columns

    @property
    def raw_turbidity_index(self) -> int | None:
        return self.raw_columns.index(self.raw_turbidity_column) if self.raw_turbidity_column else None

    @property
    def turbidity_mask(self) -> BoolArray:
        return np.array([outlet.is_turbidity for outlet in self.outlets])

    @property
    def delay_steps(self) -> tuple[int, ...]:
        return tuple(map(self.count_delay_steps, self.outlets))

    def get_outlet(self, column: str) -> Outlet:
        return self.outlets[self.outlet_columns.index(column)]

    def get_limit(self, outlet: Outlet) -> Limit:
        limit = self.standard.limits.get(outlet.measure, Limit())
        low = limit.min if outlet.min is None else outlet.min
        return replace(limit, min=low) if outlet.max is None else Limit(low, outlet.max)

    def compute_target(self, outlet: Outlet) -> float | None:
        """Return the setpoint for joint training. As in the paper, the defaults are pH 7 and 90 % of an upper limit."""
        limit = self.get_limit(outlet)
        if outlet.target is not None or not limit.is_set:
            return outlet.target
        if limit.min is None or outlet.is_turbidity:
            return 0.9 * limit.bounds[1]
        if outlet.measure == "ph" and limit.min < 7 < limit.bounds[1]:
            return 7.0
        return 2 * limit.min if limit.max is None else min(2 * limit.min or limit.max, (limit.min + limit.max) / 2)

    def count_delay_steps(self, outlet: Outlet) -> int:
        seconds = self.delay_seconds if outlet.delay_seconds is None else outlet.delay_seconds
        return int(seconds / self.step_seconds + 0.5)

    def to_log_layout(self) -> LogLayout:
        forward_filled = tuple(dict.fromkeys((self.dose.column, *self.forward_filled)))
        return replace(LogLayout(columns=self.columns, **self.get_format_fields()), forward_filled=forward_filled)


def read_plant_log(paths: Sequence[Path], plant: Plant, progress: Progress = NULL_PROGRESS) -> ProcessLog:
    return replace(read_log(paths, plant.to_log_layout(), progress, plant.outlet_columns), simulated=plant.simulated)


def validate_log(log: ProcessLog, plant: Plant) -> None:
    """Raise `InputError` unless `log` has the plant's columns and step."""
    if missing_columns := [column for column in plant.columns if column not in log.columns]:
        message = _("{file} lacks these columns of the plant description: {columns}.")
        raise InputError(message.format(file=log.source, columns=", ".join(missing_columns)))
    if log.step_seconds != plant.step_seconds:
        log_step, plant_step = format_duration(log.step_seconds), format_duration(plant.step_seconds)
        message = _("{file} has step={log_step}, but the plant has step={plant_step}.")
        raise InputError(message.format(file=log.source, log_step=log_step, plant_step=plant_step))
