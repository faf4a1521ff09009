"""Station files: convert detected tables to named monthly series, and apply user corrections."""

lazy from hydrogui.core.tables.stations.combining import (
    add_file,
    combine_files,
    find_name_conflicts,
    inherit_names,
    remove_file,
    rename_series,
    suggest_names,
    validate_series_name,
)
lazy from hydrogui.core.tables.stations.context import ReadContext
lazy from hydrogui.core.tables.stations.eras import convert_to_common_era
lazy from hydrogui.core.tables.stations.importing import (
    ImportResult,
    SavedOptions,
    import_station_data,
    select_reusable_options,
)
lazy from hydrogui.core.tables.stations.joining import count_conflicts
lazy from hydrogui.core.tables.stations.monthly import build_monthly_series, resolve_aggregation
lazy from hydrogui.core.tables.stations.reader import parse_station_data, read_station_data
lazy from hydrogui.core.tables.stations.reloading import reload_files
lazy from hydrogui.core.tables.stations.segments import Segment, SegmentLabel
lazy from hydrogui.core.tables.stations.selection import find_series, select_stations
lazy from hydrogui.core.tables.stations.series import assemble_source_series
lazy from hydrogui.core.tables.stations.source_series import NO_CELL, ImportNote, SourceSeries, format_cell_id
lazy from hydrogui.core.tables.stations.station_data import Correction, StationData, find_quality_issues
lazy from hydrogui.core.tables.stations.station_file import StationFile
