"""Exports reports as Excel workbooks and Word documents."""

lazy from hydrogui.presentation.export.writer import build_and_write_report, encode_report, write_report
