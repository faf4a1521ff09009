"""Parsers that convert file contents to sheets of raw cells."""

lazy from hydrogui.core.tables.formats.arrow_csv import stream_batches
lazy from hydrogui.core.tables.formats.delimited import ARROW_DELIMITERS, DELIMITERS, parse_text_sheet
lazy from hydrogui.core.tables.formats.files import (
    detect_text_format,
    parse_sheets,
    read_file_bytes,
    report_file_errors,
)
lazy from hydrogui.core.tables.formats.sample_store import SampleStore, is_sqlite_file
lazy from hydrogui.core.tables.formats.text_format import TextFormat, split_rows
