"""The settings of a decomposition."""

from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Literal, get_args

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

DecompositionMethod = Literal["vmd", "emd", "ceemdan"]
DecompositionEngine = Literal["fast", "reference"]
Initialization = Literal["uniform", "zero", "random"]
SeriesView = Literal["raw", "anomaly"]
ParameterSource = Literal["default", "suggested", "manual", "ceemdan"]
CeemdanVariant = Literal["improved", "original"]

DEFAULT_MODE_COUNT = 8
MAX_MODE_COUNT = 50

PARAMETER_RANGES: dict[str, tuple[float, float]] = {
    "modes": (1, MAX_MODE_COUNT),
    "alpha": (1e-3, 1e9),
    "tau": (0, 2),
    "tolerance": (0, 1),
    "max_iterations": (1, 100_000),
    "trials": (1, 2000),
    "noise": (0, 2),
    "seed": (0, 2**32 - 1),
    "max_sifts": (1, 100_000),
}
_INTEGER_PARAMETERS = ("modes", "max_iterations", "trials", "seed", "max_sifts")
_CHOICES = {
    "method": get_args(DecompositionMethod),
    "engine": get_args(DecompositionEngine),
    "initialisation": get_args(Initialization),
    "variant": get_args(CeemdanVariant),
}


@dataclass(frozen=True)
class DecompositionSettings:
    method: DecompositionMethod = "vmd"
    # None is as many as EMD or CEEMDAN finds, and 8 for VMD. With a fixed count, any slower modes stay in the
    # residual and any missing modes are zero.
    modes: int | None = None
    alpha: float = 2000.0  # VMD's bandwidth penalty
    tau: float = 0.0  # VMD's dual ascent step; 0 leaves noise in the residual
    tolerance: float = 1e-7  # VMD stops when Σ ‖Δu‖² / ‖u‖² is below it; 0 runs every iteration
    max_iterations: int = 500
    initialisation: Initialization = "uniform"  # of VMD's center frequencies
    dc: bool = False  # fix VMD's first mode at zero frequency
    trials: int = 100
    noise: float = 0.2  # CEEMDAN's noise amplitude, in standard deviations of the signal
    seed: int = 0
    engine: DecompositionEngine = "fast"
    variant: CeemdanVariant = "improved"  # Colominas et al. (2014); "original" is Torres et al. (2011)
    max_sifts: int = 999  # per mode of EMD and of each CEEMDAN trial; the default is PyEMD's

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            validate_choice(name, getattr(self, name), choices)
        for name in PARAMETER_RANGES:
            if name != "modes" or self.modes is not None:
                object.__setattr__(self, name, _validate_number(name, getattr(self, name)))
        object.__setattr__(self, "dc", bool(self.dc))

    @property
    def vmd_mode_count(self) -> int:
        return self.modes or DEFAULT_MODE_COUNT


def validate_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        message = _("{name} must be one of {choices}, not {value}.")
        raise InputError(message.format(name=name, choices=", ".join(choices), value=value))


def _validate_number(name: str, value: float) -> float:
    """Return `value` as a built-in int or float, so that it is serializable and each kernel compiles only once."""
    low, high = PARAMETER_RANGES[name]
    is_integer = name in _INTEGER_PARAMETERS
    if isinstance(value, (int, Integral) if is_integer else (float, int, Real)) and low <= value <= high:
        return int(value) if is_integer else float(value)
    if is_integer:
        message = _("{name} must be a whole number from {low} to {high}, not {value}.")
    else:
        message = _("{name} must be a number from {low:g} to {high:g}, not {value}.")
    raise InputError(message.format(name=name, low=low, high=high, value=value))


@dataclass(frozen=True)
class DecompositionTuning:
    """The settings of the Decompose tab, which the runoff models also use."""

    # `settings.method` is the displayed method; `settings.modes` applies to VMD only.
    settings: DecompositionSettings = field(default_factory=DecompositionSettings)
    view: SeriesView = "raw"
    # The source of K and α. A backtest repeats a suggestion on its training period; "manual" values are used unchanged.
    # "ceemdan" replaces K with the number of modes that CEEMDAN finds, as in the paper.
    parameter_source: ParameterSource = "default"

    def derive_settings(self, method: DecompositionMethod) -> DecompositionSettings:
        return replace(self.settings, method=method, modes=self.settings.vmd_mode_count if method == "vmd" else None)
