"""Combine the segments of a file into named, regular and checked series."""

lazy from hydrogui.core.tables.stations.series.assembly import assemble_source_series
lazy from hydrogui.core.tables.stations.series.kind_assignment import apply_file_name, apply_kind_options, infer_delays
lazy from hydrogui.core.tables.stations.series.naming import assign_series_names
lazy from hydrogui.core.tables.stations.series.outliers import resolve_outliers
