"""Records that users create: shift log entries, jar tests and pinned scenarios."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.settings import JarTest
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

_MAX_RECORDABLE_RATIO = 2  # to the plant's maximum dose
_UNUSUAL_DOSE_RATIO = 2  # between the applied and the advised dose


def validate_applied_dose(plant: Plant, dose: float) -> None:
    """Raise `InputError` if `dose` (mg/L) is not one that the plant can have applied."""
    if not 0 <= dose <= _MAX_RECORDABLE_RATIO * plant.dose.max:
        message = _(
            "{dose:g} mg/L cannot be recorded: this plant's dose range is {min:g} to {max:g} mg/L. Check the decimal "
            "point, and that this is not the pump rate."
        )
        raise InputError(message.format(dose=dose, min=plant.dose.min, max=plant.dose.max))


def is_unusual_dose(plant: Plant, dose: float, advised_dose: float) -> bool:
    """Return whether `dose` is outside the plant's range or far from `advised_dose`, and so may be a typing error."""
    is_near_advice = advised_dose / _UNUSUAL_DOSE_RATIO <= dose <= advised_dose * _UNUSUAL_DOSE_RATIO
    return not (is_near_advice and plant.dose.min <= dose <= plant.dose.max)


@dataclass(frozen=True)
class ShiftEntry:
    time: datetime  # plant local time
    dose: float  # applied, mg/L
    advised_dose: float
    status: str  # of the advice
    basis: str  # a key of `DOSE_BASES`
    operator: str = ""
    reason: str = ""
    readings: dict[str, float] = field(default_factory=dict)  # the raw water at the time of the advice
    simulated: bool = False  # the advice came from a model of the simulated plant

    def __post_init__(self) -> None:
        if not (math.isfinite(self.dose) and self.dose >= 0):
            raise InputError(_("The applied dose must be a number, 0 or more, not {dose:g}.").format(dose=self.dose))


@dataclass(frozen=True)
class JarTestRecord:
    time: datetime
    test: JarTest
    simulated: bool = False  # entered for the simulated sample

    def is_for_plant(self, plant: Plant) -> bool:
        return self.simulated == plant.simulated and not self.test.raw_water.keys().isdisjoint(plant.raw_columns)


@dataclass(frozen=True)
class Scenario:
    """A dose and raw water, with the prediction at the time it was pinned."""

    model_fingerprint: str
    raw_water: dict[str, float | None]
    dose: float
    advised_dose: float
    check_result: str
    outlets: dict[str, tuple[float, float, float]]  # center, low, high
    cost_per_day: float | None
