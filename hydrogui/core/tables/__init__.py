"""Read spreadsheets and text files into time series."""

lazy from hydrogui.core.tables.cells import (
    Cell,
    Sheet,
    format_cell,
    format_column_letters,
    normalize_cell,
    parse_column_letters,
)
lazy from hydrogui.core.tables.errors import AmbiguousInputError
lazy from hydrogui.core.tables.options import (
    OPTION_CHOICES,
    Aggregation,
    BracketPolicy,
    DateSource,
    DuplicatePolicy,
    KindChoice,
    OutlierPolicy,
    ReadOptions,
    SameNamePolicy,
    UnreadablePolicy,
    UtcDates,
    WaterYearLabel,
)
lazy from hydrogui.core.tables.stations.reader import read_record

__all__ = ["ReadOptions", "read_record"]  # the names that the manual documents
