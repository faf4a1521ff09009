"""What the console shows about a running plant."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.dosing.what_if import WhatIfResult
from hydrogui.core.timeseries import ProcessLog


@dataclass(frozen=True)
class AlarmRecord:
    """One occurrence of an alarm."""

    id: int
    alarm: Alarm
    raised: datetime
    last_seen: datetime  # to the minute; a monitor that was closed never clears its alarms
    cleared: datetime | None = None
    acknowledged: datetime | None = None
    operator: str = ""  # who acknowledged it

    @property
    def is_sounding(self) -> bool:
        return self.cleared is None and self.acknowledged is None


@dataclass(frozen=True, eq=False)
class PlantStatus:
    """The result of one poll."""

    time: datetime
    address: str  # of the source
    store_path: Path
    connection_error: str  # empty while connected
    warnings: tuple[str, ...]
    log: ProcessLog  # the recent steps, with the newest readings; may be empty
    advice: WhatIfResult | None  # None without readings
    alarm_records: tuple[AlarmRecord, ...]  # active or unacknowledged, the most urgent first
