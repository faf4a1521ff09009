"""Assembles the sections of the dosing study. Every number is from the held-out test period."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from hydrogui.core.dosing import DosingModel
from hydrogui.core.dosing.evaluation.differences import compute_outlet_differences
from hydrogui.core.i18n import _
from hydrogui.core.significance import AccuracyTest
from hydrogui.presentation.content import Chart, Report, Section, Table, build_text_columns
from hydrogui.presentation.dosing import charts, labels, messages, scores
from hydrogui.presentation.dosing.report import build_settings_rows, describe_findings
from hydrogui.presentation.dosing.scores import Models, format_method_name
from hydrogui.presentation.figures import Figure
from hydrogui.presentation.formatting import join_sentences
from hydrogui.presentation.significance import build_test_columns
from hydrogui.presentation.study.directory import StudyContent, number_table
from hydrogui.presentation.study.dosing_methods import describe_methods

_PAPER_FIGURE_NUMBERS = {"ph": 2, "turbidity": 3, "chlorine": 4}
_DOSE_FIGURE_NUMBER = 5


def build_dosing_content(guarded: DosingModel, published: DosingModel) -> StudyContent:
    models = guarded, published
    differences = compute_outlet_differences(published.evaluation, guarded.evaluation, guarded.plant.step_seconds)
    paper_tables = [scores.build_savings_table(models), scores.build_errors_table(models)]
    other_tables = [scores.build_compliance_table(models), _build_significance_table(guarded, differences)]
    table_1, *tables = (number_table(number, table) for number, table in enumerate(paper_tables + other_tables, 1))
    amounts = scores.build_saved_amounts_table(guarded)
    table_1 = replace(table_1, note=_("An estimate: the advised doses were not applied, so no saving was measured."))
    findings = [
        _("{method}: {findings}").format(method=format_method_name(model), findings=_join_findings(model))
        for model in (published, guarded)
    ]
    sections: list[tuple[str, Sequence[str | Table | Figure]]] = [
        (_("Findings"), [*findings, describe_method_differences(guarded, differences)]),
        (_("Methods"), describe_methods(guarded, published)),
        (_("The paper's results"), [*_build_figures((published, guarded)), table_1, *([amounts] if amounts else [])]),
        (_("Accuracy and compliance"), tables),
    ]
    data_sections = [Section(format_method_name(model), [scores.build_steps_table([model])]) for model in models]
    name = guarded.plant.name or labels.format_log_name(guarded.recent_log)
    caveat = _(messages.SIMULATED_CAVEAT) if guarded.simulated else ""
    title = _("Coagulant dosing study: {plant}").format(plant=name)
    return StudyContent(Report(title, data_sections, build_settings_rows(models), caveat), sections)


def _join_findings(model: DosingModel) -> str:
    return join_sentences(message for message, _tone in describe_findings(model))


def _build_figures(models: Models) -> list[str | Figure]:
    """Number the figures as the paper does. Outlets that it lacks follow the dose, from Figure 6."""
    plant, extra_numbers = models[0].plant, count(_DOSE_FIGURE_NUMBER + 1)
    free_numbers = dict(_PAPER_FIGURE_NUMBERS)
    caption = _("Applied and advised coagulant dose in the test period.")
    figures = {_DOSE_FIGURE_NUMBER: (caption, [charts.build_dose_chart([model]) for model in models])}
    for outlet in sorted(plant.outlets, key=lambda outlet: outlet.measure not in free_numbers):
        number = free_numbers.pop("turbidity" if outlet.is_turbidity else outlet.measure, None) or next(extra_numbers)
        caption = _("Measured and predicted outlet water in the test period, at the applied doses: {measure}.")
        panels = [charts.build_outlet_chart([model], outlet) for model in models]
        panels = [replace(panel, log_y=any(other.log_y for other in panels)) for panel in panels]
        figures[number] = caption.format(measure=labels.format_outlet_name(plant, outlet)), panels
    note = _("The paper's Figure {number} is omitted, because this plant does not record that outlet measure.")
    items: list[str | Figure] = [note.format(number=number) for number in free_numbers.values()]
    for number, (caption, panels) in sorted(figures.items()):
        titled = [_label_panel(panel, model, number) for panel, model in zip(panels, models, strict=True)]
        items.append(
            Figure(f"figure{number}", _("Figure {number}").format(number=number), caption, titled, 1, shares_y=True)
        )
    return items


def _label_panel(chart: Chart, model: DosingModel, number: int) -> Chart:
    """Move the method's name from the legend to the title, so that the panels share one legend."""
    method, is_dose = format_method_name(model), number == _DOSE_FIGURE_NUMBER
    name = _("Advised") if is_dose else _("Predicted")
    traces = [
        replace(trace, name=name if trace.name == method else trace.name, color="accent")
        if trace.color == model.settings.method
        else trace
        for trace in chart.traces
    ]
    y_label = labels.format_column_title(model.plant, model.plant.dose.column) if is_dose else chart.y_label
    title = labels.format_chart_title(method, model.simulated)
    return replace(chart, title=title, x_label=_("Date"), y_label=y_label, traces=traces)


def _build_significance_table(model: DosingModel, differences: dict[str, AccuracyTest]) -> Table:
    rows = [
        (labels.format_column_title(model.plant, column), test.statistic, test.p_value, test.adjusted_p_value)
        for column, test in differences.items()
    ]
    note = _(
        "Two-sided Diebold–Mariano tests of the squared errors, with the small-sample correction of Harvey, Leybourne "
        "and Newbold and autocorrelation up to one day. A positive DM favours the guarded method. Holm's p allows for "
        "the number of measures."
    )
    columns = [*build_text_columns(_("Measure")), *build_test_columns()]
    return Table(_("Significance of the differences between the methods"), columns, rows, note)


def describe_method_differences(model: DosingModel, differences: dict[str, AccuracyTest]) -> str:
    sentences = []
    for column, test in differences.items():
        if not test.is_significant:
            template = _("The methods do not differ significantly in predicting {measure}.")
        elif test.statistic > 0:
            template = _("The guarded method predicted {measure} significantly better.")
        else:
            template = _("The published method predicted {measure} significantly better.")
        sentences.append(template.format(measure=labels.format_outlet_phrase(model.plant, column)))
    return join_sentences(sentences)
