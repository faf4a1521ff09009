"""Repair the rows and cells of a log file, so that it has one row per time and each cell is under its header."""

lazy from hydrogui.core.tables.logs.repairs.day_rows import unpivot_day_rows
lazy from hydrogui.core.tables.logs.repairs.overlong_rows import Row, RowRepairer
lazy from hydrogui.core.tables.logs.repairs.reshaping import normalize_orientation
lazy from hydrogui.core.tables.logs.repairs.swapped_dates import repair_swapped_dates
lazy from hydrogui.core.tables.logs.repairs.swapped_text_dates import SwapTracker
lazy from hydrogui.core.tables.logs.repairs.truncation import FileExtent, measure_complete_extent
