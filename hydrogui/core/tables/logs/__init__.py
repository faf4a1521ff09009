"""Read plant logs (SCADA exports and shift sheets) and resample them to a fixed time step."""

lazy from hydrogui.core.tables.logs.incremental import IncrementalReader
lazy from hydrogui.core.tables.logs.log_layout import AmbiguousLogError, LogFormat, LogLayout, LogSurvey
lazy from hydrogui.core.tables.logs.number_reader import NumberReader
lazy from hydrogui.core.tables.logs.quality_flags import QualityTracker, has_validity_term
lazy from hydrogui.core.tables.logs.reading import read_log, read_samples
lazy from hydrogui.core.tables.logs.resampling.log_builder import LogBuilder
lazy from hydrogui.core.tables.logs.resampling.raw_samples import mark_failed_readings, resample_samples
lazy from hydrogui.core.tables.logs.survey import survey_log
