"""The worker jobs of the source form."""

from dataclasses import dataclass, field
from pathlib import Path

from hydrogui.core.sources import SourceSettings, SqlSettings, TagEntry
from hydrogui.core.tables.logs import LogLayout
from hydrogui.storage.source_file import read_source, write_source
lazy from hydrogui.core.sources import browse_source, inspect_database, save_password


@dataclass(frozen=True)
class BrowseResult:
    parent: str
    entries: list[TagEntry]
    tables: list[str] = field(default_factory=list)  # of a database
    columns: list[str] = field(default_factory=list)  # of its selected table


def browse_tags(settings: SourceSettings, parent: str, layout: LogLayout, password: str) -> BrowseResult:
    if not isinstance(settings, SqlSettings):
        return BrowseResult(parent, browse_source(settings, parent, layout, password))
    tables, columns = inspect_database(settings, password)
    entries = browse_source(settings, parent, layout, password) if settings.table and settings.time else []
    return BrowseResult(parent, entries, tables, columns)


def load_source(path: Path) -> tuple[Path, SourceSettings]:
    return path, read_source(path)


def save_source(path: Path, settings: SourceSettings, password: str) -> tuple[Path, SourceSettings]:
    """Save `password`, unless it is empty, in the keyring, and the rest at `path`."""
    if password:
        save_password(settings, password)
    write_source(path, settings)
    return load_source(path)
