"""Selects the exporter for a file. The exporters are imported lazily, because openpyxl and python-docx load slowly."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.version import __version__
from hydrogui.presentation.content import Report, Section, Table, build_text_columns
from hydrogui.presentation.formatting import format_bool, format_timestamp
lazy from hydrogui.presentation.export.excel import encode_excel_report
lazy from hydrogui.presentation.export.word import encode_word_report


def write_report(path: Path, report: Report) -> None:
    """Write `report` atomically: as a Word document if `path` ends in .docx, otherwise as an Excel workbook."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_report(report, path.suffix))


def encode_report(report: Report, suffix: str) -> bytes:
    encode = encode_word_report if suffix.lower() == ".docx" else encode_excel_report
    return encode(replace(report, sections=[*report.sections, _build_settings_section(report)]))


def _build_settings_section(report: Report) -> Section:
    rows = [(name, format_bool(value) if isinstance(value, bool) else value) for name, value in report.settings]
    rows += [(_("Program"), f"hydrogui {__version__}"), (_("Exported"), format_timestamp(datetime.now()))]
    return Section(_("Settings"), [Table(_("Settings"), build_text_columns(_("Setting"), _("Value")), rows)])


def build_and_write_report(path: Path, build: Callable[..., Report], arguments: Sequence[object]) -> None:
    """Write the report `build(*arguments)`, so that one worker call does both steps."""
    write_report(path, build(*arguments))
