"""Builds the sections of a dosing evaluation, which the Dosing tab displays and the exported report contains."""

from dataclasses import replace
from pathlib import Path

from hydrogui.core.dosing import TRAINING_STAGES, DosingModel
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import format_duration
from hydrogui.presentation.content import Report, Section
from hydrogui.presentation.dosing import charts, labels, messages, scores
from hydrogui.presentation.dosing.downsampling import compute_bin_size, downsample_chart
from hydrogui.presentation.dosing.readings import build_cleaning_counts_table
from hydrogui.presentation.dosing.scores import Models
from hydrogui.presentation.export import write_report
from hydrogui.presentation.formatting import format_list, format_timestamp

_PUBLISHED_CAVEAT = N_(
    "The published method is for comparison only. Its joint training teaches Net2 to predict the target at any "
    "dose, so its predicted compliance is unreliable: it can rate even a zero dose as compliant."
)


def describe_findings(model: DosingModel) -> list[tuple[str, str]]:
    """Summarize the evaluation as (message, tone) pairs; the tone is "good", "warning" or "info"."""
    savings, is_guarded, effect = model.evaluation.savings, model.settings.is_guarded, model.dose_effect
    uses_more = savings is not None and savings.fraction.high < 0
    savings_tone = "good" if savings and savings.is_supported else "warning" if uses_more else "info"
    findings = [
        (messages.describe_dose_effect(effect, model.plant), "good" if effect.finding == "works" else "warning"),
        _describe_accuracy(model),
        _describe_status_fractions(model) if is_guarded else ("", ""),
        (messages.describe_savings(model), savings_tone),
        (messages.describe_refit(model) if model.evaluation.is_advice_in_sample else "", "info"),
        (messages.describe_trial_recommendation(model), "info"),
        ("" if is_guarded else _(_PUBLISHED_CAVEAT), "warning"),
    ]
    return [(message, tone) for message, tone in findings if message]


def _describe_status_fractions(model: DosingModel) -> tuple[str, str]:
    statuses = model.evaluation.advice.status
    ok, fallback, none = (statuses.count(status) / len(statuses) for status in ("ok", "fallback", "no-dose-passes"))
    template = _(
        "The model verified its advice in {ok:.0%} of the test period, fell back on the plant's practice in "
        "{fallback:.0%}, and could verify no dose in {none:.0%}."
    )
    text = template.format(ok=ok, fallback=fallback, none=none)
    if (alarm := statuses.count("alarm") / len(statuses)) >= 0.005:
        text = _("{summary} An alarm was active in the other {alarm:.0%}.").format(summary=text, alarm=alarm)
    return text, "good" if ok >= 0.9 else "warning"


def _describe_accuracy(model: DosingModel) -> tuple[str, str]:
    score = model.evaluation.outlets[model.dose_effect.primary_column]
    if not score.errors or score.coverage is None:
        return _("The test period has no outlet readings to check the predictions against."), "warning"
    mae, baseline_mae = score.errors["model"].mae, score.errors["persistence"].mae
    template = _(
        "In the test period the model predicted {column} with a mean absolute error of {mae:.3g}, which beats repeating"
        " the last value ({baseline:.3g}). Its {interval} covered {coverage:.0%} of the readings."
    )
    if mae >= baseline_mae:
        template = _(
            "In the test period the model predicted {column} with a mean absolute error of {mae:.3g}, no better than "
            "repeating the last value ({baseline:.3g}). Its {interval} covered {coverage:.0%} of the readings."
        )
    column = labels.format_outlet_phrase(model.plant, model.dose_effect.primary_column)
    fields = {"column": column, "interval": charts.format_interval_name(), "coverage": score.coverage}
    tone = "good" if mae < baseline_mae and score.coverage > 0.8 else "warning"
    return template.format(mae=mae, baseline=baseline_mae, **fields), tone


def build_verdict_section(models: Models) -> Section:
    """Collect the tables that support the messages of `describe_findings`."""
    tables = (
        scores.build_compliance_table(models),
        scores.build_savings_table(models),
        scores.build_saved_amounts_table(models[0]),
        scores.build_status_table(models),
        scores.build_effects_table(models[0]),
    )
    caveats = [_(_PUBLISHED_CAVEAT)] if len(models) > 1 else []
    return Section(_("Verdict"), [*caveats, *(table for table in tables if table and table.rows)])


def build_accuracy_section(models: Models, downsample: bool = False) -> Section:
    introduction = _("Measured and predicted outlet water at the applied doses, then the advised and applied doses.")
    figures = [charts.build_outlet_chart(models, outlet) for outlet in models[0].plant.outlets]
    figures.append(charts.build_dose_chart(models))
    times = models[0].evaluation.advice.times
    if downsample and (bin_size := compute_bin_size(len(times))) > 1:
        note = _("The charts show the lowest and highest value of every {steps} steps; the workbook has each step.")
        introduction += " " + note.format(steps=bin_size)
        figures = [downsample_chart(figure, times) for figure in figures]
    return Section(_("Test period"), [introduction, *figures, scores.build_errors_table(models)])


def build_response_section(models: Models, shaded: bool = True, primary_outlet_only: bool = False) -> Section:
    plant, effect, conditions = models[0].plant, models[0].dose_effect, models[0].evaluation.response_curves
    paragraphs = [_("Steady-state dose response, over the doses that the log covers in similar water.")]
    if shaded:
        paragraphs = [_("Steady-state dose response.") + " " + charts.describe_curve_legend()]
    if effect.finding != "works":
        caveat = _("This log does not show the dose working, so these curves are the model's assumption, not evidence.")
        paragraphs.append(caveat)
    outlets = [plant.get_outlet(effect.primary_column)] if primary_outlet_only else plant.outlets
    figures = [charts.build_response_chart(models, outlet, name, shaded) for outlet in outlets for name in conditions]
    return Section(_("Dose response"), [*paragraphs, *figures, scores.build_importance_table(models)])


def build_evaluation_report(models: Models, condensed: bool = False) -> Report:
    """A `condensed` report downsamples charts and omits loss curves, per-step rows and secondary dose responses."""
    primary, verdict = models[0], build_verdict_section(models)
    sections = [
        Section(verdict.title, [*(message for message, _tone in describe_findings(primary)), *verdict.items]),
        build_accuracy_section(models, downsample=condensed),
        build_response_section(models, shaded=False, primary_outlet_only=condensed),
        Section(_("Cleaning"), [build_cleaning_counts_table(primary.cleaning_report)]),
    ]
    if not condensed:
        loss_charts = [charts.build_loss_chart(primary.losses, stage) for stage in TRAINING_STAGES]
        sections += [Section(_("Training"), loss_charts), Section(_("Steps"), [scores.build_steps_table(models)])]
    plant_name = primary.plant.name or labels.format_log_name(primary.recent_log)
    caveat = _(messages.SIMULATED_CAVEAT) if primary.simulated else ""
    title = _("Dosing evaluation: {plant}").format(plant=plant_name)
    return Report(title, sections, build_settings_rows(models), caveat)


def write_evaluation_report(path: Path, models: Models, is_stale: bool = False) -> None:
    """A stale model is marked rather than retrained, because it is still the one that gives the advice."""
    report = build_evaluation_report(models, condensed=path.suffix.lower() == ".docx")
    warning = _("The log, its description, the jar tests or the settings have changed since this was trained.")
    write_report(path, replace(report, caveat=f"{warning} {report.caveat}".strip()) if is_stale else report)


def build_settings_rows(models: Models) -> list[tuple[str, object]]:
    plant, settings = models[0].plant, models[0].settings
    split_labels = _("Training from"), _("Test period from"), _("Test period to")
    return [
        (_("Log"), labels.format_log_name(models[0].recent_log)),
        *zip(split_labels, map(format_timestamp, models[0].split_times), strict=True),
        (_("Refitted on the whole log"), models[0].is_refitted),
        (_("Dose trials"), len(models[0].trial_results)),
        (_("Step"), format_duration(plant.step_seconds)),
        (_("Delay"), format_duration(plant.delay_seconds)),
        (_("Raw-water columns"), format_list(labels.format_column_title(plant, name) for name in plant.raw_columns)),
        (_("Dose range"), f"{plant.dose.min:g}–{plant.dose.max:g} {messages.format_dose_unit(plant)}"),
        (_("Standard"), plant.standard.name),
        *(
            (_("Limit of {measure}").format(measure=labels.format_column_name(plant, outlet.column)), limit)
            for outlet in plant.outlets
            if (limit := labels.format_limit(plant, outlet))
        ),
        (_("Method"), format_list(map(scores.format_method_name, models))),
        (_("3σ rule"), settings.cleaning.three_sigma or not settings.is_guarded),
        (_("Jar tests"), len(settings.jar_tests)),
        (_("Window"), settings.window_steps),
        (_("Hidden size"), settings.hidden_size),
        (_("Epoch limit"), settings.epochs),
        (_("Seed"), settings.seed),
    ]
