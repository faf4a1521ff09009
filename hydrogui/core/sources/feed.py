"""Poll a source, reconnecting with backoff, and keep its samples."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from time import monotonic
from typing import Self

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import CLOCK_TOLERANCE, report_source_errors
from hydrogui.core.sources.settings import SourceSettings, get_store_path, validate_tags
from hydrogui.core.tables.formats import SampleStore, report_file_errors
from hydrogui.core.tables.logs import LogLayout, resample_samples
from hydrogui.core.timeseries import ProcessLog, Samples, create_series, merge_series
lazy from hydrogui.core.sources.connection import create_source
lazy from hydrogui.core.sources.sample_history import SampleHistory

_MIN_BACKOFF = timedelta(seconds=1)
_MAX_BACKOFF = timedelta(seconds=60)
_OVERLAP = timedelta(minutes=5)  # fetched again, for rows that a historian commits out of order
_MAX_LATENESS = timedelta(days=1)  # of a sample relative to those of other columns, as with a laboratory result
_MAX_BACKFILL = timedelta(days=62)  # of an outage, unless the steps span more
_FUTURE_WARNING_PERIOD = timedelta(hours=1)
_MAX_REJECTED_COUNT = 100_000  # per column


@dataclass(frozen=True)
class FeedStatus:
    is_connected: bool
    error: str = ""
    disconnected_since: datetime | None = None
    retry_time: datetime | None = None
    new_sample_count: int = 0
    future_sample_count: int = 0  # rejected within the last hour
    warnings: tuple[str, ...] = ()


class LiveFeed:
    """Blocking and single-threaded. The caller supplies the clock, in naive local time."""

    def __init__(
        self, settings: SourceSettings, layout: LogLayout, step_count: int = 400, store_path: Path | None = None
    ) -> None:
        validate_tags(settings, layout.columns)
        self.settings, self._layout, self._step_count = settings, layout, step_count
        self._source = create_source(settings, layout)
        self.store_path = store_path or get_store_path(settings)
        with report_file_errors(str(self.store_path)):
            self._store = SampleStore(self.store_path, is_writable=True)
        self._history: SampleHistory | None = None
        self._last_poll_time = datetime.min
        self._is_connected, self._error, self._backoff = False, "", _MIN_BACKOFF
        self._disconnected_since: datetime | None = None
        self._retry_time: datetime | None = None
        self._synchronized_time: datetime | None = None  # of the newest sample at the last complete fetch
        self._rejected = {name: create_series() for name in layout.columns}
        self._rejection_counts: dict[datetime, int] = {}
        self._new_sample_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._source.close()
        self._store.close()

    def poll(self, now: datetime) -> FeedStatus:
        """Fetch and store the new samples, unless a retry is not yet due. A fault of the source is only reported."""
        now = (now.astimezone().replace(tzinfo=None) if now.tzinfo else now).replace(microsecond=0)
        if self._history is None or now < self._last_poll_time - CLOCK_TOLERANCE:  # the clock was set back
            with report_file_errors(str(self.store_path)):
                self._history = SampleHistory(self._store, self._layout, self._step_count, now)
            self._retry_time = self._synchronized_time = None
        self._history.advance_clock(now)
        self._last_poll_time, self._new_sample_count = now, 0
        if self._retry_time is None or not now < self._retry_time <= now + _MAX_BACKOFF:
            try:
                with report_source_errors(self.settings.address):
                    self._fetch_samples(self._history, now)
                self._error, self._backoff, self._disconnected_since, self._retry_time = "", _MIN_BACKOFF, None, None
            except InputError as error:
                self._source.close()
                self._is_connected, self._error, self._retry_time = False, str(error), now + self._backoff
                self._disconnected_since = self._disconnected_since or now
                self._backoff = min(2 * self._backoff, _MAX_BACKOFF)
        return self._build_status(self._history, now)

    def _fetch_samples(self, history: SampleHistory, now: datetime) -> None:
        is_new_connection = not self._is_connected
        if is_new_connection:
            self._source.connect()
            self._is_connected = True
        self._fetch_period(history, now, now)
        if is_new_connection and not history.get_newest_times():  # the source may have stopped long ago
            latest = [series.select_period(stop=now).get_latest() for series in self._source.read_latest(now).values()]
            if times := [sample.time for sample in latest if sample]:
                self._fetch_period(history, max(times), now)
        self._synchronized_time = max(history.get_newest_times().values(), default=None)

    def _fetch_period(self, history: SampleHistory, end: datetime, now: datetime) -> None:
        newest_times, start_times = history.get_newest_times(), {}
        for name in self._layout.columns:
            start = history.compute_window_start(name, end)
            if name in newest_times:
                start = max(min(newest_times[name], end) - _OVERLAP, min(start, end - _MAX_BACKFILL))
            start_times[name] = (
                max(start, self._synchronized_time - _MAX_LATENESS) if self._synchronized_time else start
            )
        fetch_start = monotonic()
        for batch in self._source.fetch_samples(start_times, now):
            arrival_time = now + timedelta(seconds=int(monotonic() - fetch_start))  # a backfill can take minutes
            self._new_sample_count += history.add_samples(self._reject_future_samples(batch, arrival_time))

    def _reject_future_samples(self, samples: Samples, now: datetime) -> Samples:
        """A sample that arrives before its time was not measured then, so it stays rejected when that time comes."""
        accepted, cutoff = {}, now + CLOCK_TOLERANCE
        for name in samples.keys() & self._rejected.keys():
            series = samples[name].exclude_samples(self._rejected[name])
            accepted[name] = series.select_period(stop=cutoff)
            if len(future := series.select_period(cutoff)):
                rejected = merge_series([self._rejected[name], future]).select_period(now - 3 * _MAX_LATENESS)
                self._rejected[name] = rejected.select(slice(-_MAX_REJECTED_COUNT, None))
                self._rejection_counts[now] = self._rejection_counts.get(now, 0) + len(future)
        return accepted

    def _build_status(self, history: SampleHistory, now: datetime) -> FeedStatus:
        start = now - _FUTURE_WARNING_PERIOD
        self._rejection_counts = {time: count for time, count in self._rejection_counts.items() if time > start}
        warnings = [f"{name}: {error}" for name, error in self._source.tag_errors.items() if self._is_connected]
        if future_count := sum(self._rejection_counts.values()):
            message = _("Readings dated in the future were ignored ({count:,}). Check the clocks and the time zone.")
            warnings.append(message.format(count=future_count))
        return FeedStatus(
            self._is_connected,
            self._error,
            self._disconnected_since,
            self._retry_time,
            self._new_sample_count,
            future_count,
            tuple(filter(None, (*warnings, history.store_error))),
        )

    def get_samples(self, start: datetime | None = None) -> Samples:
        """Return the samples since `start`: by default those of the last 25 hours, or else a column's newest one."""
        history = self._history
        return {name: history.get_series(name, start) if history else create_series() for name in self._layout.columns}

    def build_log(self) -> ProcessLog:
        """Return up to `step_count` steps, ending with that of the newest usable sample. There may be none."""
        if self._history is None:
            return resample_samples(self.get_samples(), self._layout)
        return self._history.build_log(self.settings.address)
