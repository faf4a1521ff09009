"""Lays out the monthly report: water quality, coagulant, and the advice and alarms."""

from collections import defaultdict

import numpy as np

from hydrogui.core.dosing import AlarmRecord
from hydrogui.core.dosing.plant import compute_cost
from hydrogui.core.dosing.reporting import FOLLOWED_TOLERANCE, AdviceReview, MonthlyReport, get_month_period
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Chart, Column, Report, Section, Table, build_text_columns
from hydrogui.presentation.dosing import ALARM_LABELS, SIMULATED_CAVEAT, format_dose_unit, labels, messages
from hydrogui.presentation.dosing.console import build_alarm_table
from hydrogui.presentation.formatting import format_timestamp
from hydrogui.presentation.monthly_report import compliance
from hydrogui.presentation.monthly_report.charts import build_dose_chart, build_outlet_chart
from hydrogui.presentation.trials import build_prediction_check_table, describe_prediction_check

type _Items = list[str | Table | Chart]

_GROUP_LABELS = {"followed": N_("Followed"), "above": N_("Above the advice"), "below": N_("Below the advice")}


def summarize_month(report: MonthlyReport) -> list[str]:
    """Return the findings, a paragraph each."""
    lines = [compliance.describe_compliance(report), _describe_consumption(report)]
    if report.is_partial:
        lines.insert(
            0, _("The month is not over. This report runs to {time}.").format(time=format_timestamp(report.stop))
        )
    if review := report.review:
        counts = {name: group.step_count for name, group in review.groups.items()}
        share = counts.get("followed", 0) / max(sum(counts.values()), 1)
        followed = _("The dose followed the advice {share:.0%} of the time.").format(share=share)
        lines.append(f"{followed} {describe_prediction_check(review.prediction_check)[0]}")
    return lines


def _describe_consumption(report: MonthlyReport) -> str:
    plant, dose = report.plant, report.consumption.mean_dose
    if dose is None:
        return _("No dose was logged.")
    text = _("The mean dose was {dose} {unit}.").format(dose=labels.format_amount(dose), unit=format_dose_unit(plant))
    if (cost := compute_cost(plant, dose)) is not None:
        text += " " + _("Coagulant cost {cost} per 1,000 m³.").format(cost=labels.format_money(plant, cost))
    for comparison in report.comparisons[:1]:
        template = _("In similar raw water, the dose differs from earlier months' by {change:+.1%}.")
        text += " " + template.format(change=comparison.reported_dose / comparison.earlier_dose - 1)
    return text


def build_monthly_document(report: MonthlyReport) -> Report:
    plant, exceedances = report.plant, compliance.build_exceedances_table(report)
    outlet_charts = [build_outlet_chart(report, item) for item in report.outlets if len(item.readings)]
    sections = [
        Section(_("Summary"), [*summarize_month(report), compliance.build_compliance_table(report)]),
        Section(_("Outlet water"), [compliance.build_statistics_table(report), *outlet_charts]),
        Section(_("Coagulant"), _describe_coagulant(report)),
    ]
    if report.review:
        sections.append(Section(_("Dose advice"), _describe_advice(report.review)))
    if alarm_items := _describe_alarms(report):
        sections.append(Section(_("Alarms"), alarm_items))
    if exceedances.rows:
        sections.append(Section(exceedances.title, [exceedances]))
    title = _("Monthly plant report, {month}").format(month=format_month(report.month))
    settings = [
        (_("Log"), labels.format_log_name(report.log)),
        (_("Standard"), f"{plant.standard.name}. {labels.describe_standard_verification(plant.standard)}"),
        *((_("Note"), str(note)) for note in report.log.notes if note.kind not in ("held", "weighted")),
    ]
    caveat = _(SIMULATED_CAVEAT) if report.log.simulated else ""
    return Report(f"{plant.name} {title}".strip(), sections, settings, caveat)


def _describe_coagulant(report: MonthlyReport) -> _Items:
    plant, used = report.plant, report.consumption
    content, currency, unit = plant.dose.basis_fraction_in_product, plant.dose.currency, format_dose_unit(plant)
    cost_title = _("Cost per 1,000 m³ {currency}").format(currency=currency).strip()
    amounts = {
        _("Water treated (1,000 m³)"): used.volume and used.volume / 1000,
        _("Product used (kg)"): used.basis_kg / content if used.basis_kg is not None and content else None,
        _("Mean dose ({unit})").format(unit=unit): used.mean_dose,
        _("Cost {currency}").format(currency=currency).strip(): used.basis_kg and compute_cost(plant, used.basis_kg),
        cost_title: used.mean_dose and compute_cost(plant, used.mean_dose),
    }
    if not content:
        amounts[_("Coagulant used (kg {basis})").format(basis=plant.dose.basis)] = used.basis_kg
    note = _("The totals cover the {share:.1%} of the time in which the dose and any flow are known.")
    note = f"{note.format(share=used.covered_fraction)} {messages.describe_flow_unit_problem(plant)}".strip()
    items: _Items = [Table(_("Coagulant used"), list(map(Column, amounts)), [list(amounts.values())], note)]
    columns = [
        Column(_("Compared with"), "text"),
        Column(_("Water matched"), "percent"),
        Column(_("Dose then (mg/L)")),
        Column(_("Dose this month (mg/L)")),
        Column(_("Change"), "percent"),
        Column(_("Cost then per 1,000 m³")),
        Column(_("Cost this month per 1,000 m³")),
    ]
    rows = [
        [
            _("All earlier months") if item.month is None else format_month(item.month),
            item.matched_fraction,
            item.earlier_dose,
            item.reported_dose,
            item.reported_dose / item.earlier_dose - 1,
            *(compute_cost(plant, dose) for dose in (item.earlier_dose, item.reported_dose)),
        ]
        for item in report.comparisons
    ]
    note = _(
        "Steps are matched by raw turbidity and temperature, at today's price. Other differences in the water remain."
    )
    table = Table(_("Earlier months in similar raw water"), columns, rows, note)
    table = table if compute_cost(plant, 1) is not None else table.select_columns(range(5))
    items.append(table if rows else _("The log has no earlier month with similar raw water to compare with."))
    return [*items, build_dose_chart(report)]


def _describe_advice(review: AdviceReview) -> _Items:
    total = sum(group.step_count for group in review.groups.values())
    columns = [
        Column(_("Applied dose"), "text"),
        Column(_("Share of the time"), "percent"),
        Column(_("Mean applied (mg/L)")),
        Column(_("Mean advised (mg/L)")),
        Column(_("Pass rate afterwards"), "percent"),
    ]
    rows = [
        [
            _(_GROUP_LABELS[name]),
            group.step_count / total,
            group.mean_applied_dose,
            group.mean_advised_dose,
            group.fraction_met,
        ]
        for name, group in review.groups.items()
    ]
    note = _(
        "The advice is recomputed from the log, and counts as followed within {tolerance:.0%}. The pass rate is that "
        "of the measures that the dose controls. The groups had different water, so it shows no cause."
    ).format(tolerance=FOLLOWED_TOLERANCE)
    if review.is_in_sample:
        note += " " + _("The model was trained on this period, so its advice at the time may have differed.")
    check_table = build_prediction_check_table(review.prediction_check)
    table = Table(_("Use of the advice"), columns, rows, note)
    return [table, describe_prediction_check(review.prediction_check)[0], *filter(None, [check_table])]


def _describe_alarms(report: MonthlyReport) -> _Items:
    columns = [*build_text_columns(_("Alarm")), Column(_("Occurrences"), "integer"), Column(_("Hours active"))]
    rows: list[list[object]]
    if (records := report.alarm_records) is None:
        if (review := report.review) is None:
            return []
        hours = {code: count * report.log.step_seconds / 3600 for code, count in review.alarm_step_counts.items()}
        rows = [[_(ALARM_LABELS[code]), count, hours[code]] for code, count in review.alarm_onset_counts.items()]
        note = _("Recomputed from the log. Acknowledgements need the alarm history of a monitored source.")
        return [Table(_("Alarms"), columns, rows, note) if rows else _("No alarm was raised.")]
    by_code: dict[str, list[AlarmRecord]] = defaultdict(list)
    for record in records:
        by_code[record.alarm.code].append(record)
    rows, start = [], get_month_period(report.month)[0]
    for code, group in by_code.items():
        seconds = sum((min(item.last_seen, report.stop) - max(item.raised, start)).total_seconds() for item in group)
        delays = [(record.acknowledged - record.raised).total_seconds() / 60 for record in group if record.acknowledged]
        rows.append(
            [_(ALARM_LABELS[code]), len(group), seconds / 3600, len(delays), np.median(delays) if delays else None]
        )
    columns += [Column(_("Number acknowledged"), "integer"), Column(_("Median minutes to acknowledge"))]
    if not rows:
        return [_("No alarm was raised.")]
    return [Table(_("Alarms"), columns, rows), build_alarm_table(report.plant, records[::-1])]
