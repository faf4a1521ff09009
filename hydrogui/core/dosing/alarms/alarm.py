"""An active alarm, and the codes and priorities of its causes."""

from dataclasses import dataclass
from datetime import datetime

BLOCKING_CODES = ("outlet-limit", "dose-feed", "sensor-conflict")  # no dose is verified while one is active
ALARM_CODES = (*BLOCKING_CODES, "stale-data", "drift")
# The code and priority of each cause, in the order of display: a cause comes before its consequences.
ALARM_CAUSES = {
    "feed-stopped": ("dose-feed", 1),
    "feed-ineffective": ("dose-feed", 1),
    "raw-contradicted": ("sensor-conflict", 1),
    "turbidity-high": ("outlet-limit", 1),
    "above-limit": ("outlet-limit", 1),
    "below-limit": ("outlet-limit", 1),
    "outlet-implausible": ("sensor-conflict", 2),
    "connection-lost": ("stale-data", 2),
    "log-stale": ("stale-data", 2),
    "reading-missing": ("stale-data", 2),
    "reading-frozen": ("stale-data", 2),
    "demand-higher": ("drift", 3),
    "demand-lower": ("drift", 3),
}


@dataclass(frozen=True)
class Alarm:
    """`code` and `column` identify an alarm for as long as it is active."""

    cause: str  # a key of `ALARM_CAUSES`
    column: str  # empty if it concerns all readings
    onset: datetime
    value: float | None = None  # the newest reading of `column`

    @property
    def code(self) -> str:
        return ALARM_CAUSES[self.cause][0]

    @property
    def priority(self) -> int:
        """1 needs action now, 2 soon, and 3 within the shift."""
        return ALARM_CAUSES[self.cause][1]

    @property
    def is_blocking(self) -> bool:
        return self.code in BLOCKING_CODES


def create_connection_alarm(onset: datetime) -> Alarm:
    return Alarm("connection-lost", "", onset)
