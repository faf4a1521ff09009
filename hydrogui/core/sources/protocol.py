"""The interface of a live source. It has no operation that writes to the plant."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Protocol
from urllib.parse import quote

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Samples

CLOCK_TOLERANCE = timedelta(minutes=5)  # by which the plant's clock may be ahead of this computer's
MAX_BROWSE_COUNT = 5000

_MAX_CAUSE_LENGTH = 300
_EPOCH = datetime(1970, 1, 1)
_OFFSET_RESOLUTION_SECONDS = 900  # UTC offsets change only on the quarter hour


@dataclass(frozen=True)
class TagEntry:
    """An item that browsing found."""

    name: str
    tag: str  # the value for [tags], or the `parent` with which to browse a branch
    value: str = ""  # the present reading, if it is known
    is_branch: bool = False
    is_selectable: bool = True


class Source(Protocol):
    """All methods block, and raise `InputError`. Times are naive and local."""

    tag_errors: dict[str, str]  # by column, why the last request gave no usable reading

    def connect(self) -> None: ...

    def close(self) -> None:
        """Disconnect without raising. `connect` may follow."""

    def fetch_samples(self, start_times: Mapping[str, datetime], now: datetime) -> Iterator[Samples]:
        """Yield batches with the samples of each column since its start time, or the present values. May repeat any."""

    def read_latest(self, now: datetime) -> Samples:
        """Return at least the newest sample of each tag that has one."""

    def browse_tags(self, parent: str = "") -> list[TagEntry]: ...


@contextmanager
def report_source_errors(address: str, password: str = "") -> Iterator[None]:
    """Re-raise any exception of a client library as an `InputError` that contains no `password`, not even chained."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # drivers and protocol stacks share no base class
        if isinstance(error, TimeoutError):
            cause = _("no answer within the timeout")
        elif isinstance(error, ConnectionError):
            cause = _("the connection was refused or lost")
        else:
            cause = str(error) or type(error).__name__
            for secret in filter(None, (password, quote(password, safe=""), repr(password)[1:-1])):
                cause = cause.replace(secret, "***")
            cause = " ".join(cause.split())[:_MAX_CAUSE_LENGTH].rstrip(".")
        raise InputError(_("{address} could not be read: {cause}.").format(address=address, cause=cause)) from None


def convert_to_local(seconds: IntArray, zone: tzinfo | None) -> IntArray:
    """Convert wall-clock `seconds` in `zone` to this computer's time zone, for which `zone` is None."""
    if zone is None:
        return seconds
    quarters, indices = np.unique(seconds // _OFFSET_RESOLUTION_SECONDS, return_inverse=True)
    offsets = [_compute_offset(quarter * _OFFSET_RESOLUTION_SECONDS, zone) for quarter in quarters.tolist()]
    return seconds + np.array(offsets, np.int64)[indices]


def _compute_offset(seconds: int, zone: tzinfo) -> int:
    try:
        time = _EPOCH + timedelta(seconds=seconds)
        return round((time.replace(tzinfo=zone).astimezone().replace(tzinfo=None) - time).total_seconds())
    except OverflowError, OSError, ValueError:  # outside the platform's range, as after a clock reset
        return 0
