"""Builds the tables that score dosing models on the test period, and that count the statuses of advice."""

from collections import Counter
from collections.abc import Sequence

from hydrogui.core.dosing import TRAINING_METHODS, DosingModel
from hydrogui.core.dosing.advice import Advice
from hydrogui.core.dosing.model import NOMINAL_COVERAGE, EffectEstimate
from hydrogui.core.dosing.plant import Plant, compute_feed_rates
from hydrogui.core.dosing.trials import TrialResult
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.dosing import labels, messages
from hydrogui.presentation.formatting import format_bool

type Models = Sequence[DosingModel]  # the models to compare, with the primary (guarded) one first


def format_method_name(model: DosingModel) -> str:
    return _(TRAINING_METHODS[model.settings.method])


def _build_method_table(
    title: str, columns: list[Column], rows: Sequence[Sequence[object]], models: Models, note: str = ""
) -> Table:
    """Build a table, omitting its "Method" column if there is only one model."""
    indices = [index for index, column in enumerate(columns) if len(models) > 1 or column.title != _("Method")]
    return Table(title, columns, rows, note).select_columns(indices)


def build_compliance_table(models: Models) -> Table:
    plant = models[0].plant
    columns = [
        *build_text_columns(_("Measure"), _("Limit")),
        Column(_("Controls the dose"), "text", _("A measure that the dose does not affect is only displayed")),
        Column(_("Method"), "text"),
        Column(_("Met as dosed"), "percent", _("The share of the readings, neither averaged nor cleaned")),
        Column(_("Predicted, as advised"), "percent", _("Compliance of this method's central prediction")),
        Column(_("Verified"), "percent", _("Predicted to pass with the safety margin, at a dose that the log covers")),
    ]
    rows = [
        [
            labels.format_column_title(plant, outlet.column),
            labels.format_limit(plant, outlet),
            format_bool(outlet.column in model.dose_effect.controlled_columns or not model.settings.is_guarded),
            format_method_name(model),
            score.measured_compliance if score.reading_count else None,
            score.predicted_compliance,
            score.verified_compliance if model.settings.is_guarded else None,
        ]
        for outlet in plant.outlets
        for model in models
        for score in [model.evaluation.outlets[outlet.column]]
    ]
    note = _("Only the share met as dosed was measured. A log never shows what another dose would have done.")
    if not any(score.reading_count for score in models[0].evaluation.outlets.values()):
        note = _("Train again to see the share met as dosed: this model scored cleaned means, which overstate it.")
    return _build_method_table(_("Compliance in the test period"), columns, rows, models, note)


def build_savings_table(models: Models) -> Table:
    """Build the paper's Table 1, extended with confidence intervals."""
    columns = [
        Column(_("Method"), "text"),
        Column(_("Mean applied (mg/L)")),
        Column(_("Mean advised (mg/L)")),
        Column(_("Change in use"), "percent", _("Advised relative to applied coagulant, weighted by flow")),
        Column(_("90 % lower bound"), "percent"),
        Column(_("90 % upper bound"), "percent"),
        Column(_("Saving claimed"), "text"),
    ]
    rows = []
    for model in models:
        if savings := model.evaluation.savings:
            changes = -savings.fraction.value, -savings.fraction.high, -savings.fraction.low
            claim = _("Yes, as an estimate") if savings.is_supported else _("No")
            rows += [(format_method_name(model), savings.mean_applied_dose, savings.mean_advised_dose, *changes, claim)]
    title = _("Coagulant use ({unit})").format(unit=messages.format_dose_unit(models[0].plant))
    return _build_method_table(title, columns, rows, models)


def build_saved_amounts_table(model: DosingModel) -> Table | None:
    """Tabulate the coagulant mass and cost saved, or return None if the saving is unsupported or has no known mass."""
    savings = model.evaluation.savings
    # A model of format 1 may hold amounts for an assumed flow unit or dilution.
    unit_rates = compute_feed_rates(model.plant, 1.0, 1.0)
    if savings is None or not savings.is_supported or savings.kg_per_day is None or unit_rates.kg_per_hour is None:
        return None
    cost_label, days = _("Cost {currency}").format(currency=model.plant.dose.currency).strip(), savings.duration_days
    rates = {
        _("Coagulant (kg)"): savings.kg_per_day,
        cost_label: savings.cost_per_day if unit_rates.cost_per_day is not None else None,
    }
    rows = [[label, rate.value, rate.low, rate.high, rate.value * days] for label, rate in rates.items() if rate]
    total_title = _("In the {days:.0f} days tested").format(days=days)
    amount_columns = map(Column, (_("Per day"), _("90 % lower bound"), _("90 % upper bound"), total_title))
    return Table(_("Estimated saving, not measured"), [Column(_("Saved"), "text"), *amount_columns], rows)


def build_status_table(models: Models) -> Table:
    """Tabulate the fraction of steps with each status and reason, naming the two sensors most often at fault."""
    rows = []
    for model in models:
        advice = model.evaluation.advice
        faults = Counter(zip(advice.reason, advice.faulty_sensor, strict=True)).most_common()
        for (status, reason), count in Counter(zip(advice.status, advice.reason, strict=True)).most_common():
            label = _("Unchecked") if reason == "unchecked" else _(messages.STATUS_LABELS[status])
            sensors = [sensor for (fault_reason, sensor), _count in faults if sensor and fault_reason == reason]
            names = [labels.format_column_name(model.plant, sensor) for sensor in sensors[:2]]
            explanation = messages.describe_reason(reason, sensor=" / ".join(names + ["…"] * (len(sensors) > 2)))
            rows.append([format_method_name(model), label, count / len(advice.status), explanation])
    reason_column = Column(_("Reason"), "text")
    columns = [*build_text_columns(_("Method"), _("Advice")), Column(_("Steps"), "percent"), reason_column]
    return _build_method_table(_("Advice status in the test period"), columns, rows, models)


def build_errors_table(models: Models) -> Table:
    """Tabulate the errors of each model, then of the baselines, for every outlet and for the dose."""
    plant, rows = models[0].plant, []
    for column in (*plant.outlet_columns, plant.dose.column):
        title, baseline_rows = labels.format_column_title(plant, column), []
        for model in models:
            score = model.evaluation.outlets.get(column)
            coverages = (score.coverage, score.low_dose_coverage) if score else (None, None)
            for predictor, errors in (score.errors if score else model.evaluation.dose_errors).items():
                metrics = errors.mae, errors.rmse, errors.r2
                if predictor == "model":
                    rows.append([title, format_method_name(model), *metrics, *coverages])
                elif model is models[0]:
                    baseline_rows.append([title, _(messages.PREDICTOR_LABELS[predictor]), *metrics, None, None])
        rows += baseline_rows
    columns = [
        *build_text_columns(_("Measure"), _("Predicted by")),
        Column(_("MAE"), tooltip=_("Mean absolute error")),
        Column(_("RMSE"), tooltip=_("Root mean square error")),
        Column("R²", "score"),
        Column(_("Coverage of {nominal:.0%} interval").format(nominal=NOMINAL_COVERAGE), "percent"),
        Column(_("At the lowest doses"), "percent", _("Coverage where the dose was lowest for its raw water")),
    ]
    note = _("The dose errors measure how far the advice is from the applied doses, not whether it is correct.")
    return Table(_("Errors in the test period"), columns, rows, note)


def build_effects_table(model: DosingModel) -> Table:
    if model.dose_effect.is_from_trial:
        result = next(result for result in reversed(model.trial_results) if result.is_conclusive)
        return build_trial_effects_table(result, model.plant)
    note = _("Estimated from the log by a regression that does not assume an effect, not by the networks.")
    return _tabulate_effects(
        model.dose_effect.effects, model.plant, (_("99 % lower bound"), _("99 % upper bound")), note
    )


def build_trial_effects_table(result: TrialResult, plant: Plant) -> Table:
    note = _("Measured by the dose trial. The interval comes from its randomization, so other causes cannot bias it.")
    return _tabulate_effects(result.effects, plant, (_("95 % lower bound"), _("95 % upper bound")), note)


def _tabulate_effects(effects: dict[str, EffectEstimate], plant: Plant, bounds: tuple[str, str], note: str) -> Table:
    """Tabulate the effect of doubling the dose: in percent for turbidity, otherwise in the unit of the measure."""
    rows = []
    for column in (column for column in plant.outlet_columns if column in effects):
        title, scale, effect = labels.format_column_title(plant, column), 1, effects[column]
        if (outlet := plant.get_outlet(column)).is_turbidity:
            title, scale = _("{measure} (%)").format(measure=labels.format_outlet_name(plant, outlet)), 100
        rows.append([title, scale * effect.estimate, scale * effect.low, scale * effect.high])
    columns = [Column(_("Measure"), "text"), *map(Column, (_("Change"), *bounds))]
    return Table(_("Effect of doubling the dose"), columns, rows, note)


def build_importance_table(models: Models) -> Table:
    plant, importances = models[0].plant, [model.evaluation.feature_importance for model in models]
    columns = [Column(_("Input"), "text"), *(Column(format_method_name(model), "percent") for model in models)]
    rows = [
        [labels.format_column_name(plant, column), *(importance.get(column) for importance in importances)]
        for column in importances[0]
    ]
    note = _(
        "Permutation importance: each input's share of the change in predicted {measure} when it is shifted in time."
    ).format(measure=labels.format_outlet_phrase(plant, models[0].dose_effect.primary_column))
    return Table(_("Input importance"), columns, rows, note)


def build_steps_table(models: Models) -> Table:
    """Tabulate the doses, statuses, measurements and predictions of every step of the test period."""
    plant, evaluation = models[0].plant, models[0].evaluation
    columns = [
        (Column(_("Time"), "time"), evaluation.advice.times.tolist()),
        (Column(_("Applied dose (mg/L)")), evaluation.applied_doses.tolist()),
    ]
    for model in models:
        advice, method = model.evaluation.advice, format_method_name(model)
        statuses = [_(messages.STATUS_LABELS[status]) for status in advice.status]
        columns.append((Column(_("{method}: dose (mg/L)").format(method=method)), advice.dose.tolist()))
        columns.append((Column(_("{method}: advice").format(method=method), "text"), statuses))
    for outlet in plant.outlets:
        title, score = labels.format_column_title(plant, outlet.column), evaluation.outlets[outlet.column]
        columns.append((Column(_("{measure}, measured").format(measure=title)), score.measured.tolist()))
        columns.append((Column(_("{measure}, predicted").format(measure=title)), score.predicted.center.tolist()))
    return Table.from_columns(_("Test period"), columns)


def build_status_counts_table(advice: Advice) -> Table:
    """Build the number and share of steps for each value of the CSV's `status` column."""
    counts = {
        status: advice.status.count(status) for status in messages.STATUS_LABELS if status != "trial" or advice.trial
    }
    rows = [(status, count, count / len(advice.status)) for status, count in counts.items()]
    return Table("", [Column(_("Status"), "text"), Column(_("Steps"), "integer"), Column("", "percent")], rows)
