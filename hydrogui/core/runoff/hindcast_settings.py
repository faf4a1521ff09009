"""The settings of the per-component LSSVMs of the published protocol, which the paper does not state."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

MAX_LAG_COUNT = 36
PACF_MAX_LAG = 24


@dataclass(frozen=True)
class HindcastSettings:
    lags: int | Literal["pacf"] = 12  # "pacf" selects each component's lags by partial autocorrelation
    sigmas: tuple[float, ...] = (2.0, 4.0, 8.0, 16.0, 32.0)  # RBF widths, in standard deviations
    gammas: tuple[float, ...] = tuple(10.0**exponent for exponent in range(-1, 7))  # regularization

    def __post_init__(self) -> None:
        if self.lags != "pacf":
            if not isinstance(self.lags, Integral) or not 1 <= int(self.lags) <= MAX_LAG_COUNT:
                message = _("lags must be pacf or a whole number from 1 to {maximum}, not {value}.")
                raise InputError(message.format(maximum=MAX_LAG_COUNT, value=self.lags))
            object.__setattr__(self, "lags", int(self.lags))
        object.__setattr__(self, "sigmas", normalize_grid("sigmas", self.sigmas, 1e-3, 1e4))
        object.__setattr__(self, "gammas", normalize_grid("gammas", self.gammas, 1e-6, 1e9))

    @property
    def max_lag(self) -> int:
        return PACF_MAX_LAG if self.lags == "pacf" else self.lags


def normalize_grid(name: str, values: Any, low: float, high: float, max_length: int = 30) -> tuple[float, ...]:
    """Return the distinct `values` in ascending order. Raises InputError unless each is from `low` to `high`."""
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    is_valid = all(isinstance(item, Real) and low <= float(item) <= high for item in items)
    if not is_valid or not 1 <= len(items) <= max_length:
        message = _("{name} must be 1 to {count} numbers from {low:g} to {high:g}, not {values}.")
        text = ", ".join(map(str, items)) or "[]"
        raise InputError(message.format(name=name, count=max_length, low=low, high=high, values=text))
    return tuple(sorted(set(map(float, items))))
