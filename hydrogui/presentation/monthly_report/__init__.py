"""A water plant's monthly report as a document and as CSV."""

lazy from hydrogui.presentation.monthly_report.compliance import build_compliance_table, describe_compliance
lazy from hydrogui.presentation.monthly_report.datasets import (
    build_compliance_dataset,
    build_exceedances_dataset,
    build_shift_dataset,
)
lazy from hydrogui.presentation.monthly_report.document import build_monthly_document, summarize_month
