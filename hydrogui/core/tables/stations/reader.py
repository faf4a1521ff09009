"""Read a station file: bytes → sheets → blocks → segments → source series → `StationData`."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables import limits
from hydrogui.core.tables.cells import Sheet, format_cell
from hydrogui.core.tables.formats import DELIMITERS, parse_sheets, parse_text_sheet, read_file_bytes, report_file_errors
from hydrogui.core.tables.layout import MissingStartError, split_month
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_number, is_summary
from hydrogui.core.tables.profiles import NO_PROFILE, find_profile_encoding, load_profiles, locate_tables
from hydrogui.core.tables.stations.context import BlockContext, ReadContext
from hydrogui.core.tables.stations.eras import convert_to_common_era, reject_buddhist_years
from hydrogui.core.tables.stations.segments import Segment, read_block
from hydrogui.core.tables.stations.series import (
    apply_file_name,
    apply_kind_options,
    assemble_source_series,
    assign_series_names,
    infer_delays,
    resolve_outliers,
)
from hydrogui.core.tables.stations.source_series import CELL_NOTES, ImportNote, SourceSeries, encode_cell_ids
from hydrogui.core.tables.stations.station_data import StationData
from hydrogui.core.tables.stations.station_file import StationFile
from hydrogui.core.timeseries import MAX_MISSING_DAYS, StationRecord

_DEFAULT_OPTIONS = ReadOptions()


class _NoRecordError(InputError):
    """A sheet has no monthly or daily record."""


def read_record(
    path: Path | str, options: ReadOptions = _DEFAULT_OPTIONS, progress: Progress = NULL_PROGRESS
) -> StationRecord:
    """Read every series of a workbook or text file as monthly values.

    Raises `InputError`, or its subclass `AmbiguousInputError` if a field of `options` must resolve an ambiguity.
    """
    return read_station_data(path, options, progress).record


def read_station_data(
    path: Path | str, options: ReadOptions = _DEFAULT_OPTIONS, progress: Progress = NULL_PROGRESS
) -> StationData:
    path = Path(path)
    with report_file_errors(path.name):
        sheets = load_sheets(read_file_bytes(path), options, ProgressRange(progress, 0, 0.5))
        return parse_station_data(sheets, path, options, ProgressRange(progress, 0.5, 1))


def load_sheets(data: bytes, options: ReadOptions, progress: Progress) -> list[Sheet]:
    delimiter = DELIMITERS.get(options.delimiter, "")
    encoding = options.encoding or find_profile_encoding(data, load_profiles(options.profile))
    sheets = parse_sheets(data, options.sheet, encoding, delimiter, progress)
    return [_split_single_column(sheet, delimiter) for sheet in sheets]


def _split_single_column(sheet: Sheet, delimiter: str) -> Sheet:
    """Split delimited text that Excel imported, and saved, with each line in one cell."""
    if len(sheet.columns) != 1 or (delimiter and sheet.delimiter):
        return sheet
    sample = sheet.columns[0][-100:]
    count = sum(bool(re.search(r"\d{4}\S*[,;\s]+-?\d", format_cell(line))) and not is_number(line) for line in sample)
    if count <= max(len(sample) / 2, 5):
        return sheet
    split_sheet = parse_text_sheet("\n".join(map(str, sheet.columns[0])).encode(), "utf-8", delimiter)
    return replace(split_sheet, name=sheet.name, encoding=sheet.encoding, stray_cells=sheet.stray_cells)


def parse_station_data(
    sheets: list[Sheet], source: Path | str, options: ReadOptions, progress: Progress
) -> StationData:
    """Extract every series from `sheets`. `source` is their file, or a display name for pasted text."""
    sheet_names = tuple(sheet.name for sheet in sheets)
    sheets, effective_options = convert_to_common_era(sheets, options)
    context = ReadContext(effective_options, sheet_names, [])
    all_segments = apply_file_name(
        _read_sheets(sheets, Path(source).name, context, progress), Path(source).stem, context
    )
    all_segments = infer_delays(all_segments, Path(source).stem)
    segments_by_name = apply_kind_options(assign_series_names(all_segments, Path(source).stem), context)
    sources: list[SourceSeries] = []
    value_count = 0
    for name, segments in segments_by_name.items():
        progress.report(0.8 + 0.2 * len(sources) / len(segments_by_name))
        sources.append(resolve_outliers(assemble_source_series(name, segments, context), context))
        context.notes.extend(replace(note, series_name=name) for segment in segments for note in segment.notes)
        value_count += len(sources[-1].values)
        if value_count > limits.MAX_CELLS:
            message = _("The series hold over {limit:,} days or months in all. Split the file.")
            raise InputError(message.format(limit=limits.MAX_CELLS))
    sources.sort(key=lambda series: series.kind != "flow")
    path = str(source.absolute()) if isinstance(source, Path) else ""
    file = StationFile(
        Path(source).name, tuple(sources), path, options, sheet_names, _drop_repeated_notes(context.notes)
    )
    data = StationData((file,))
    reject_buddhist_years(data.record)
    return _drop_empty_series(data)


def _drop_repeated_notes(notes: list[ImportNote]) -> tuple[ImportNote, ...]:
    """Keep the first of the notes that each page of a yearbook, or each stacked table, repeats."""
    unique: dict[object, ImportNote] = {}
    for index, note in enumerate(notes):
        unique.setdefault(index if note.category in CELL_NOTES else (note.category, note.series_name, note.text), note)
    return tuple(unique.values())


def _drop_empty_series(data: StationData) -> StationData:
    if not (names := [series.name for series in data.record.series if np.isnan(series.values).all()]):
        return data
    if not (sources := tuple(series for series in data.source_series if series.name not in names)):
        message = _(
            "The values are daily, but no month has at most {days} missing days, which a monthly value requires."
        )
        raise InputError(message.format(days=MAX_MISSING_DAYS))
    notes = [ImportNote("empty", text=name) for name in names]
    return StationData((replace(data.files[0], source_series=sources, notes=(*data.notes, *notes)),))


def _read_sheets(sheets: list[Sheet], file_name: str, context: ReadContext, progress: Progress) -> list[Segment]:
    """Read all sheets, skipping those without a record, such as notes, rating curves and annual summaries."""
    segments: list[Segment] = []
    errors: list[InputError] = []
    has_month = [split_month(name)[1] > 0 for name in context.sheet_names]
    for index, sheet in enumerate(sheets):
        sheet_progress = ProgressRange(progress, 0.8 * index / len(sheets), 0.8 * (index + 1) / len(sheets))
        for row, column in sheet.stray_cells:
            context.notes.append(ImportNote("stray_cell", int(encode_cell_ids(index, np.array(row), column))))
        note_count = len(context.notes)
        try:
            segments += _read_sheet(
                sheet, index, file_name, has_month[index] and sum(has_month) > 1, context, sheet_progress
            )
        except (MissingStartError, _NoRecordError) as error:
            del context.notes[note_count:]
            if sheet.row_count:
                errors.append(error)
                context.notes.append(ImportNote("sheet", text=sheet.name))
    if not segments:  # prefer the error that an option can resolve
        errors.sort(key=lambda error: not isinstance(error, MissingStartError))
        raise errors[0] if errors else InputError(_("The file is empty."))
    is_matched = any(note.category in ("profile", "profile_codes") for note in context.notes)
    if context.options.profile not in ("", NO_PROFILE) and not is_matched:
        raise InputError(_("The file does not match the profile {name}.").format(name=context.options.profile))
    return segments


def _read_sheet(
    sheet: Sheet, index: int, file_name: str, is_month_sheet: bool, context: ReadContext, progress: Progress
) -> list[Segment]:
    profiles = load_profiles(context.options.profile)
    if not (blocks := locate_tables(sheet, file_name, context.options, profiles)):
        if sheet.row_count < 3 and not any(is_number(cell) for column in sheet.columns for cell in column):
            raise _NoRecordError(_("There is a header or a title, but no rows of data."))
        message = _("No monthly or daily record was found: no column of dates, and no table of years and months.")
        raise _NoRecordError(message)
    all_segments: list[Segment] = []
    for table in blocks:
        if table.profile:
            context.notes.append(ImportNote("profile", text=table.profile.name))
        block_context = BlockContext(table.options, context.notes, table.block, index, context.sheet_names)
        all_segments += read_block(block_context, table, profiles, progress)
    if not (segments := [s for s in all_segments if not np.isnan(s.values).all()]):
        raise _NoRecordError(_("The table has dates, but no values beside them."))
    if all(_is_coarser_than_monthly(s.days) for s in segments) and not is_month_sheet:
        raise _NoRecordError(_("The values are yearly or seasonal. Monthly or daily values are needed."))
    if len(blocks) == 1:
        context.notes.extend(ImportNote("empty", text=s.label.name) for s in all_segments if np.isnan(s.values).all())
    annual = [s for s in segments if is_summary(s.label.name) and _is_coarser_than_monthly(s.days[~np.isnan(s.values)])]
    if len(annual) == len(segments):
        return segments
    context.notes.extend(ImportNote("column", int(s.cell_ids[0])) for s in annual)
    return [s for s in segments if s not in annual]


def _is_coarser_than_monthly(days: IntArray) -> bool:
    steps = np.diff(np.sort(days[:5000]))
    return len(days) > 2 and bool(steps.any()) and bool((steps[steps > 0] > 80).all())
