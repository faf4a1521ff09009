"""Conversion of the bulletin's options, which the commands and the Python API share."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from hydrogui.workers.options import Options, parse_date_option
lazy from hydrogui.core.runoff.products import BulletinSettings
lazy from hydrogui.presentation.bulletin import validate_template

_TEXT_OPTIONS = ("title", "issuer", "number", "prepared_by", "reviewed_by", "approved_by", "remarks")
BULLETIN_OPTIONS = (*_TEXT_OPTIONS, "bulletin_date", "template", "annex")


def parse_bulletin_options(options: Options, saved: BulletinSettings | None = None) -> dict[str, Any]:
    """Return the fields of `BulletinSettings` that `options` set. The template is validated before any computation."""
    fields: dict[str, Any] = {name: str(options[name]) for name in _TEXT_OPTIONS if options[name] is not None}
    if day := parse_date_option(options["bulletin_date"] and str(options["bulletin_date"]), "--bulletin-date"):
        fields["bulletin_date"] = day.date()
    if options["annex"]:
        fields["include_annex"] = True
    if template := options["template"] or (saved and saved.template_path):
        validate_template(Path(template))
        fields["template_path"] = str(template)
    return fields


def build_bulletin_settings(
    fields: Options, issue_date: date, saved: BulletinSettings | None = None
) -> BulletinSettings:
    """Apply the result of `parse_bulletin_options` to the settings of a project, or to the defaults."""
    return replace((saved or BulletinSettings()).for_issue(issue_date), **fields)
