"""A plant log resampled to a fixed time step, with the notes from reading it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, TimeArray
from hydrogui.core.i18n import N_, _

LogNoteKind = Literal[
    "not-a-number",
    "bounded",
    "coded",
    "bad",
    "zero",
    "held",
    "repeated",
    "empty",
    "absent",
    "no-time",
    "stray",
    "skipped",
    "stray-cell",
    "cut-off",
    "overlong",
    "shift-day",
    "swapped",
    "time-zone",
    "unknown-quality",
    "weighted",
    "expired",
    "over-range",
]
_NOTE_TEMPLATES: dict[LogNoteKind, str] = {
    "not-a-number": N_("{column}: text such as “{example}” is treated as missing (cells: {count:,})."),
    "bounded": N_("{column}: readings such as “{example}” are read as their limit (cells: {count:,})."),
    "over-range": N_(
        "{column}: readings such as “{example}” are lower bounds, which never meet a limit (cells: {count:,})."
    ),
    "coded": N_("{column}: sentinel values such as -9999 are treated as missing (cells: {count:,})."),
    "bad": N_("Readings that {column} marks as bad are treated as missing (rows: {count:,})."),
    "zero": N_("{column}: zeros are treated as sensor failures (cells: {count:,})."),
    "held": N_("{column}: each entry is forward-filled until the next one (steps filled: {count:,})."),
    "repeated": N_("{column}: readings with the same timestamp are averaged (duplicates: {count:,})."),
    "empty": N_("{column}: there are no readings."),
    "absent": N_("{column}: the column is absent from {example} (tables without it: {count:,})."),
    "no-time": N_("Rows without a readable time, such as “{example}”, were skipped (rows: {count:,})."),
    "stray": N_("Times over a year away from the rest, such as {example}, were skipped (steps: {count:,})."),
    "skipped": N_("Sheets without the log's columns, such as {example}, were skipped (sheets: {count:,})."),
    "stray-cell": N_("Stray cells far from the table, such as {example}, were skipped (cells: {count:,})."),
    "cut-off": N_("{example} ends with a truncated row, whose last cell was skipped."),
    "overlong": N_("Rows with more cells than the header, such as “{example}”, were skipped (rows: {count:,})."),
    "shift-day": N_("Each date's rows begin at {example}, so earlier times of day belong to the next day."),
    "swapped": N_("{example}: Excel had exchanged day and month, which were restored (cells: {count:,})."),
    "time-zone": N_("The times have different UTC offsets, and were converted to local time ({example})."),
    "unknown-quality": N_("{column}: the meaning of the codes {example} is unknown, so their readings were kept."),
    "weighted": N_("{column}: irregularly spaced readings are weighted by time (steps: {count:,})."),
    "expired": N_(
        "{column}: the entries stop for unusually long, so the value is unknown from {example} (steps: {count:,})."
    ),
}


@dataclass(frozen=True)
class LogNote:
    """An adjustment that the reader made to `count` cells, rows or steps."""

    kind: LogNoteKind
    count: int
    column: str = ""
    example: str = ""

    def __str__(self) -> str:
        return _(_NOTE_TEMPLATES[self.kind]).format(count=self.count, column=self.column, example=self.example)


@dataclass(frozen=True)
class Reading:
    """The newest value of a column: the median of its last few samples."""

    time: datetime  # of the last sample
    value: float | None  # None if those samples are all invalid
    sample_count: int
    interval_seconds: int  # the column's usual time between samples; 0 if unknown
    is_lower_bound: bool = False


@dataclass(frozen=True, eq=False)
class IndividualReadings:
    """The valid readings behind a column's step means. A lower bound such as ">1" is infinite."""

    times: TimeArray
    values: FloatArray


@dataclass(frozen=True, eq=False)
class ProcessLog:
    """Step means on a regular time grid, with NaN for steps without readings. Not cleaned or shifted by the delay."""

    times: TimeArray  # the start of each step, as datetime64[s]
    columns: dict[str, FloatArray]
    step_seconds: int
    source: str = ""  # the file names
    notes: tuple[LogNote, ...] = ()
    simulated: bool = False
    # By column, the steps whose mean is only a lower bound, because it includes a reading such as ">100".
    over_range_times: dict[str, TimeArray] = field(default_factory=dict)
    newest_readings: dict[str, Reading] = field(default_factory=dict)  # by column; empty if the end was sliced off
    # For compliance, by outlet column that has several readings in a step. Not sliced with the steps.
    individual_readings: dict[str, IndividualReadings] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, name: str) -> FloatArray:
        return self.columns[name]

    def slice_steps(self, start: int, stop: int | None = None) -> ProcessLog:
        """Return the steps `start:stop`."""
        columns = {name: values[start:stop] for name, values in self.columns.items()}
        times = self.times[start:stop]
        over_range_times = {name: times[np.isin(times, flagged)] for name, flagged in self.over_range_times.items()}
        newest = self.newest_readings if stop is None or stop >= len(self) else {}
        return replace(self, times=times, columns=columns, over_range_times=over_range_times, newest_readings=newest)

    def flag_over_range(self, name: str) -> BoolArray:
        """Flag the steps in which the true mean of column `name` exceeds its value."""
        if name not in self.over_range_times:
            return np.zeros(len(self), bool)
        return np.isin(self.times, self.over_range_times[name]) & ~np.isnan(self.columns[name])

    def select_readings(self, name: str, first_step: int) -> FloatArray:
        """Return the valid readings of column `name` from `first_step`, neither averaged nor cleaned."""
        if (readings := self.individual_readings.get(name)) is None:
            values = np.where(self.flag_over_range(name), np.inf, self.columns[name])[first_step:]
            return values[~np.isnan(values)]
        stop = self.times[-1] + np.timedelta64(self.step_seconds, "s")
        return readings.values[(readings.times >= self.times[first_step]) & (readings.times < stop)]

    def find_step_index(self, time: np.datetime64) -> int:
        """Return the index of the first step that starts at or after `time`, or `len(self)` if there is none."""
        return int(np.searchsorted(self.times, time))
