"""Writes bulletins and templates. The Word libraries are imported lazily, because they load slowly."""

import io
from dataclasses import replace
from datetime import date
from pathlib import Path

from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_not_source, validate_suffix
from hydrogui.presentation.bulletin.content import build_bulletin
from hydrogui.presentation.bulletin.fields import BulletinFields, StationFields
from hydrogui.presentation.bulletin.sources import BulletinSources
from hydrogui.presentation.runoff.forecast_report import build_forecast_report
lazy from hydrogui.presentation.bulletin.default_template import encode_default_template, estimate_chart_height
lazy from hydrogui.presentation.bulletin.rendering import (
    FIRST_CHART_NUMBER,
    insert_chart,
    read_template,
    render_template,
)
lazy from hydrogui.presentation.export.word import append_report


def write_bulletin(path: Path, sources: BulletinSources) -> None:
    """Write the bulletin atomically, followed by the detailed report if the settings include the annex."""
    settings = sources.settings
    template_path = Path(settings.template_path)
    if settings.template_path:
        validate_not_source(path, [template_path])
    template = read_template(template_path) if settings.template_path else encode_default_template()
    fields, chart = build_bulletin(sources, date.today())
    document = render_template(template, template_path.name, fields)
    chart_count = insert_chart(document, chart, estimate_chart_height(fields))
    if settings.include_annex:
        report = build_forecast_report(sources.batch, sources.display, sources.rule, sources.issues)
        report = replace(report, title=_("Annex: the models' forecasts in detail"))
        append_report(document, report, FIRST_CHART_NUMBER + chart_count)
    document.save(buffer := io.BytesIO())  # python-docx leaves its archive open if a write fails
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(buffer.getbuffer())


def save_default_template(path: Path) -> None:
    """Write the default template, in the current language, for editing in Word."""
    validate_suffix(path, (".docx",))
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_default_template())


def validate_template(path: Path) -> None:
    """Raise InputError if the template cannot be read, or cannot be filled with sample values."""
    sample = BulletinFields(remarks="1", unit="1", season_unit="1", stations=[StationFields()])
    render_template(read_template(path), path.name, sample)
