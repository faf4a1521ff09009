"""Progress reporting, partial results and cancellation for long engine calls."""

from dataclasses import dataclass
from typing import Protocol


class Progress(Protocol):
    def report(self, fraction: float, message: str = "") -> None:
        """Report the completed fraction, from 0 to 1. Thread-safe. Raises `CancelledError` after a cancellation."""

    def publish(self, partial: object) -> None:
        """Deliver a partial result, such as one model's backtest, before the job ends."""


class _NullProgress:
    def report(self, fraction: float, message: str = "") -> None:
        pass

    def publish(self, partial: object) -> None:
        pass


NULL_PROGRESS: Progress = _NullProgress()


@dataclass(frozen=True)
class ProgressRange:
    """Maps the fractions 0 to 1 of a subtask onto the range `start` to `end` of its parent."""

    parent: Progress
    start: float
    end: float

    def report(self, fraction: float, message: str = "") -> None:
        self.parent.report(self.start + fraction * (self.end - self.start), message)

    def publish(self, partial: object) -> None:
        self.parent.publish(partial)
