"""The pass rates, exceedances and statistics of the outlet water."""

from collections.abc import Iterator

import numpy as np

from hydrogui.core.dosing.plant import Limit
from hydrogui.core.dosing.reporting import Compliance, MonthlyReport, OutletReport
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.dosing import labels
from hydrogui.presentation.formatting import format_list


def _format_rule(limit: Limit) -> str:
    text = labels.format_bounds(limit)
    if limit.share:
        text = _("{limit} in {share:g} % of readings").format(limit=text, share=100 * limit.share)
    return _("{rule}, never above {value:g}").format(rule=text, value=limit.never_above) if limit.never_above else text


def _list_rules(report: MonthlyReport) -> Iterator[tuple[OutletReport, Compliance, str]]:
    for item in report.outlets:
        rule = _format_rule(item.compliance.limit)
        if item.standard_compliance:
            yield item, item.standard_compliance, _format_rule(item.standard_compliance.limit)
            rule = _("{rule} (plant's own)").format(rule=rule)
        yield item, item.compliance, rule


def _compute_pass_rate(compliance: Compliance) -> float | None:
    """Round down, so that a month with an exceedance never shows 100 %."""
    if compliance.fraction_met is None:
        return None
    return 10_000 * compliance.met_count // compliance.reading_count / 100


def describe_compliance(report: MonthlyReport) -> str:
    plant, sentences = report.plant, []
    failed = [
        f"{labels.format_outlet_name(plant, item.outlet)} ({rule})"
        for item, compliance, rule in _list_rules(report)
        if compliance.is_compliant is False
    ]
    if failed:
        sentences.append(_("Not met this month: {measures}.").format(measures=format_list(failed)))
    elif any(item.compliance.is_compliant for item in report.outlets):
        sentences.append(_("The recorded outlet water met its limits."))
    if unread := [labels.format_outlet_name(plant, item.outlet) for item in report.outlets if not len(item.readings)]:
        sentences.append(_("There are no readings of: {measures}.").format(measures=format_list(unread)))
    count, missing = (
        sum(len(item.exceedances) for item in report.outlets),
        max(item.missing_fraction for item in report.outlets),
    )
    template = _("Exceedances: {count:,}. Readings are missing for up to {missing:.1%} of the time.")
    return " ".join([*sentences, template.format(count=count, missing=missing)])


def build_compliance_table(report: MonthlyReport) -> Table:
    columns = [
        *build_text_columns(_("Measure"), _("Limit")),
        Column(_("Readings"), "integer"),
        Column(_("Outside the limit"), "integer"),
        Column(_("Pass rate (%)")),
        Column(_("Missing data"), "percent"),
        Column(_("Result"), "text"),
    ]
    results = {True: _("Met"), False: _("Not met"), None: "–"}
    rows = [
        [
            labels.format_column_title(report.plant, item.outlet.column),
            rule,
            compliance.reading_count,
            compliance.reading_count - compliance.met_count,
            _compute_pass_rate(compliance),
            item.missing_fraction,
            results[compliance.is_compliant],
        ]
        for item, compliance, rule in _list_rules(report)
    ]
    note = _("Standard: {name}. Every reading counts, neither averaged nor cleaned; one flagged as bad is missing.")
    return Table(_("Pass rates"), columns, rows, note.format(name=report.plant.standard.name))


def build_statistics_table(report: MonthlyReport) -> Table:
    titles = (_("Minimum"), _("Mean"), _("95th percentile"), _("Maximum"))
    rows = [
        [labels.format_column_title(report.plant, item.outlet.column), low, values.mean(), high, peak]
        for item in report.outlets
        if len(values := item.readings.values)
        for low, high, peak in [np.quantile(values, [0, 0.95, 1])]
    ]
    return Table(_("Outlet readings"), [Column(_("Measure"), "text"), *map(Column, titles)], rows)


def build_exceedances_table(report: MonthlyReport) -> Table:
    columns = [
        Column(_("Start"), "time"),
        Column(_("Measure"), "text"),
        Column(_("Duration (min)"), "integer"),
        Column(_("Peak")),
        Column(_("Readings"), "integer"),
    ]
    rows = [
        (
            event.start,
            labels.format_column_title(report.plant, item.outlet.column),
            event.duration.total_seconds() / 60,
            f">{event.peak:g}" if event.is_peak_lower_bound else event.peak,
            event.reading_count,
        )
        for item in report.outlets
        for event in item.exceedances
    ]
    note = _("An exceedance lasts from its first reading to the next one within the limit.")
    return Table(_("Exceedances"), columns, sorted(rows, key=lambda row: row[0]), note)
