"""Create the source for given settings, and make single requests to it. Only that kind's library is loaded."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime

from hydrogui.core.i18n import _
from hydrogui.core.sources.protocol import CLOCK_TOLERANCE, Source, TagEntry
from hydrogui.core.sources.settings import FileSettings, ModbusSettings, OpcUaSettings, SourceSettings, SqlSettings
from hydrogui.core.tables.logs import LogLayout
from hydrogui.core.timeseries import Sample
lazy from hydrogui.core.sources.file import FileSource
lazy from hydrogui.core.sources.modbus import ModbusSource
lazy from hydrogui.core.sources.opcua import OpcUaSource
lazy from hydrogui.core.sources.sql import SqlSource
lazy from hydrogui.core.tables.logs import mark_failed_readings


@dataclass(frozen=True)
class SourceCheck:
    time: datetime  # of the check
    readings: dict[str, Sample | None]  # by column; None if the source has no sample
    warnings: dict[str, str]  # by column


def create_source(settings: SourceSettings, layout: LogLayout | None = None, password: str = "") -> Source:
    """`password` overrides the keyring's, so that it can be tested before it is saved."""
    match settings:
        case FileSettings():
            return FileSource(settings, layout)
        case OpcUaSettings():
            return OpcUaSource(settings, layout.forward_filled if layout else (), password)
        case ModbusSettings():
            return ModbusSource(settings)
        case SqlSettings():
            return SqlSource(settings, password)


@contextmanager
def _open_source[Kind: Source](source: Kind) -> Iterator[Kind]:
    with closing(source):
        source.connect()
        yield source


def check_source(
    settings: SourceSettings, layout: LogLayout | None = None, password: str = "", now: datetime | None = None
) -> SourceCheck:
    """Read the newest sample of each tag. One that is dated in the future is returned only if there is no other."""
    now = now or datetime.now()
    with _open_source(create_source(settings, layout, password)) as source:
        samples, readings, warnings = source.read_latest(now), {}, dict(source.tag_errors)
    for column, series in samples.items():
        series = mark_failed_readings(series, layout is not None and column in layout.zero_is_missing)
        readings[column] = series.select_period(stop=now + CLOCK_TOLERANCE).get_latest() or series.get_latest()
        if future_count := len(series.select_period(now + CLOCK_TOLERANCE)):
            message = _("Readings dated in the future were ignored ({count:,}). Check the clocks and the time zone.")
            warnings[column] = message.format(count=future_count)
    return SourceCheck(now, readings, warnings)


def browse_source(
    settings: SourceSettings, parent: str = "", layout: LogLayout | None = None, password: str = ""
) -> list[TagEntry]:
    with _open_source(create_source(settings, layout, password)) as source:
        return source.browse_tags(parent)


def inspect_database(settings: SqlSettings, password: str = "") -> tuple[list[str], list[str]]:
    """Return the tables and views, and the columns of `settings.table` if it is set."""
    with _open_source(SqlSource(settings, password)) as source:
        return source.list_tables(), source.list_columns() if settings.table else []
