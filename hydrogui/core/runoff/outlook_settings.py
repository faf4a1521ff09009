"""A precipitation outlook that the forecaster enters for one issue."""

import math
from dataclasses import dataclass
from numbers import Real

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Month

DEFAULT_ANOMALY_RELIABILITY = 0.4
MAX_ANOMALY_PERCENT = 1000

_TERCILE_SUM_TOLERANCE = 1.5  # percentage points; admits 33, 33, 33


@dataclass(frozen=True)
class TypedOutlook:
    """The precipitation outlook for the first month that has not begun at the issue date, in one of two forms."""

    anomaly_percent: float | None = None  # 20 is 20 % above normal
    tercile_percents: tuple[float, ...] | None = None  # the probabilities of below, near and above normal
    reliability: float | None = None  # from 0 (ignored) to 1 (taken as stated); None is the form's default
    month: Month | None = None  # if set, the outlook is ignored once next month is another one

    def __post_init__(self) -> None:
        anomaly, terciles = self.anomaly_percent, self.tercile_percents
        if (anomaly is None) == (terciles is None):
            raise InputError(_("Give the outlook either as an anomaly or as tercile probabilities."))
        if anomaly is not None and not _is_within(anomaly, -100, MAX_ANOMALY_PERCENT):
            message = _("The outlook's anomaly must be from −100 to {maximum} %, not {value}.")
            raise InputError(message.format(maximum=MAX_ANOMALY_PERCENT, value=anomaly))
        if terciles is not None and not (
            len(terciles) == 3
            and all(_is_within(percent, 0, 100) for percent in terciles)
            and math.isclose(sum(terciles), 100, abs_tol=_TERCILE_SUM_TOLERANCE)
        ):
            message = _("The outlook needs three tercile probabilities that add up to 100 %, not {value}.")
            raise InputError(message.format(value=", ".join(map(str, terciles))))
        if self.reliability is not None and not _is_within(self.reliability, 0, 1):
            message = _("The outlook's reliability must be from 0 to 1, not {value}.")
            raise InputError(message.format(value=self.reliability))

    @property
    def effective_reliability(self) -> float:
        """Tercile probabilities state their own uncertainty, so by default they are taken as stated."""
        if self.reliability is not None:
            return self.reliability
        return DEFAULT_ANOMALY_RELIABILITY if self.tercile_percents is None else 1.0


def _is_within(value: object, minimum: float, maximum: float) -> bool:
    return isinstance(value, Real) and minimum <= float(value) <= maximum
