"""The settings that a study has in addition to those of its comparison."""

from dataclasses import dataclass
from typing import Literal, get_args

from hydrogui.core.decomposition import PARAMETER_RANGES, validate_choice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.hindcast_settings import normalize_grid

BiasSign = Literal["overestimate", "underestimate"]

_MAX_AXIS_LENGTH = 12


@dataclass(frozen=True)
class StudySettings:
    positive_bias: BiasSign = "overestimate"  # the error that a positive bias denotes
    sensitivity: bool = True
    # The grid of the sensitivity map, to which each station's own K and α are added.
    sensitivity_modes: tuple[int, ...] = (2, 4, 6, 8, 10)
    sensitivity_alphas: tuple[float, ...] = (500.0, 2000.0, 8000.0)

    def __post_init__(self) -> None:
        validate_choice("positive_bias", self.positive_bias, get_args(BiasSign))
        modes = normalize_grid(
            "sensitivity_modes", self.sensitivity_modes, *PARAMETER_RANGES["modes"], _MAX_AXIS_LENGTH
        )
        if fractions := [count for count in modes if not count.is_integer()]:
            raise InputError(_("sensitivity_modes must be whole numbers, not {value}.").format(value=fractions[0]))
        alphas = normalize_grid(
            "sensitivity_alphas", self.sensitivity_alphas, *PARAMETER_RANGES["alpha"], _MAX_AXIS_LENGTH
        )
        object.__setattr__(self, "sensitivity_modes", tuple(map(int, modes)))
        object.__setattr__(self, "sensitivity_alphas", alphas)
