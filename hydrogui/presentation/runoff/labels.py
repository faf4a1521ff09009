"""Labels and short messages shared by the runoff tables, charts and reports."""

from collections.abc import Mapping, Sequence

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff import BASELINES, Backtest, Forecast, ModelProvenance, ModelSetup
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.timeseries import UNITS, Month, append_unit, format_month
from hydrogui.presentation.formatting import format_list

STANDARD = "GB/T 22482-2008"  # the edition whose grades and classes are used

_MODEL_LABELS = {"best": N_("Ensemble"), "climatology": N_("Climatology"), "persistence": N_("Persistence")}
_GRADE_LABELS = {"A": N_("Grade A"), "B": N_("Grade B"), "C": N_("Grade C"), "": N_("Below C")}
_ANOMALY_CLASS_LABELS = {
    "dry": N_("Dry"),
    "below-normal": N_("Below normal"),
    "normal": N_("Near normal"),
    "above-normal": N_("Above normal"),
    "wet": N_("Wet"),
}


def format_model_name(model: str) -> str:
    return _(_MODEL_LABELS[model]) if model in _MODEL_LABELS else model.upper()


def format_backtest_model(backtest: Backtest, lead: int = 1) -> str:
    """Distinguish the `climatology` model, which knows lead 1's observed days, from the reference, which does not."""
    if backtest.model == "climatology" and backtest.provenance.issue_day and lead == 1:
        return _("Observed days + climatology")
    return format_model_name(backtest.model)


def describe_elapsed_skill(provenance: ModelProvenance) -> str:
    template = _("The skill at lead 1 includes that month's observed days 1 to {day}.")
    return template.format(day=provenance.issue_day) if provenance.issue_day else ""


def format_protocol_name(protocol: str) -> str:
    return _("Published (hindcast)") if protocol == "published" else _("Past-only")


def format_grade(grade: str) -> str:
    return _(_GRADE_LABELS[grade])


def format_anomaly_class(anomaly_class: str) -> str:
    return _(_ANOMALY_CLASS_LABELS[anomaly_class]) if anomaly_class else ""


def format_flow_label(unit: str) -> str:
    return append_unit(_("Runoff") if unit in UNITS and not UNITS[unit].is_rate else _("Flow"), unit)


def format_month_range(first: Month, last: Month) -> str:
    template = "{first}" if first == last else _("{first} to {last}")
    return template.format(first=format_month(first), last=format_month(last))


def describe_hindcast_caveat() -> str:
    return _(
        "The published method decomposes the whole record before splitting it, so its modes contain information from "
        "the test months: it is a hindcast, and even noise scores well. Past-only uses just the data known at each "
        "issue date, and shows the skill to expect in service."
    )


def describe_pass_rule(rule: PassRule) -> str:
    if rule.basis == "range":
        template = _("A forecast passes if its error is within {percent:g} % of its range in the preceding 30 years.")
    else:
        template = _("A forecast passes if its error is within {percent:g} % of the observed value.")
    reference = _("Climatology is the preceding 30 years, or those since a regime change.")
    grades = _("Grades follow {standard}.").format(standard=STANDARD)
    return f"{template.format(percent=rule.percent)} {reference} {grades}"


def describe_regime_change(provenance: ModelProvenance) -> str:
    template = _("The river's regime changed in {month}, so earlier months were excluded from training.")
    if provenance.is_recent_regime:
        template = _("The river's regime changed in {month}. Only the flows since then were used, and no other input.")
    return "" if provenance.regime_change is None else template.format(month=format_month(provenance.regime_change))


def describe_model_inputs(provenance: ModelProvenance, setup: ModelSetup) -> list[str]:
    """Describe the training period, VMD parameters and inputs that a model used."""
    notes = [note] if (note := describe_regime_change(provenance)) else []
    if (settings := provenance.decomposition) and settings.method == "vmd":
        templates = {
            "default": _("VMD used K = {modes} and α = {alpha:g}."),
            "suggested": _("VMD used K = {modes} and α = {alpha:g}, suggested from the training months alone."),
            "ceemdan": _("VMD used α = {alpha:g} and K = {modes}, as many as CEEMDAN finds in the training months."),
            "manual": _(
                "VMD used K = {modes} and α = {alpha:g}, chosen manually on the whole record, test months included."
            ),
        }
        template = templates[setup.tuning.parameter_source]
        notes.append(template.format(modes=settings.vmd_mode_count, alpha=settings.alpha))
    if provenance.predictors:
        notes.append(_("Predictors: {names}.").format(names=format_list(provenance.predictors)))
    if gauges := [name for name in provenance.gauges if name not in provenance.predictors]:
        notes.append(_("Precipitation gauges: {names}.").format(names=format_list(gauges)))
    if provenance.outlook:
        template = _("Outlook archive: {name}, whose correlation with precipitation is {correlation:.2f}.")
        notes.append(template.format(name=provenance.outlook, correlation=provenance.outlook_correlation))
    if provenance.issue_day:
        notes.append(_("Days 1 to {day} of the first forecast month were known.").format(day=provenance.issue_day))
    elif provenance.uses_month_end:
        notes.append(_("The last days of each month were used."))
    if count := len(provenance.filled_months):
        notes.append(_("Missing months, filled from the past and never scored: {count}.").format(count=count))
    return notes


def describe_unused_predictors(setup: ModelSetup, results: Sequence[Backtest | Forecast]) -> list[str]:
    """Return a sentence for each requested predictor or outlook that no model used in one station's `results`."""
    station = results[0].station
    provenances = [result.provenance for result in results if result.model not in BASELINES]
    if all(provenance.is_recent_regime for provenance in provenances):  # see `describe_regime_change`
        return []
    used = {name for provenance in provenances for name in provenance.predictors}
    message = _("{name} was not used at {station}. A predictor needs three years of values, up to the last month.")
    notes = [message.format(name=name, station=station) for name in setup.get_predictors(station) if name not in used]
    if (outlook := setup.get_outlook(station)) and not any(provenance.outlook for provenance in provenances):
        message = _(
            "{name} was not used at {station}. An outlook archive needs three years of values, and next month's."
        )
        notes.append(message.format(name=outlook, station=station))
    return notes


def _format_by_station(shared: Sequence[str], by_station: Mapping[str, Sequence[str]]) -> str:
    own = [f"{station}: {format_list(names) or _('None')}" for station, names in by_station.items()]
    return "; ".join([format_list(shared)] * bool(shared) + own) or _("None")


def build_setup_rows(setup: ModelSetup) -> list[tuple[str, object]]:
    period_labels = {"automatic": _("Automatic"), "whole": _("Whole record")}
    start_label = _("From {month}").format(month=format_month(setup.training_start or 0))
    settings, predictors = setup.tuning.settings, [*setup.predictors, *[_("Automatic")] * setup.suggests_predictors]
    outlooks = {station: [name] * bool(name) for station, name in setup.station_outlooks.items()}
    return [
        (_("Training period"), period_labels.get(setup.training_period, start_label)),
        (_("Predictors"), _format_by_station(predictors, setup.station_predictors)),
        (_("Outlook archive"), _format_by_station([setup.outlook] * bool(setup.outlook), outlooks)),
        (_("Decomposition engine"), settings.engine),
        ("VMD τ, ε", f"{settings.tau:g}, {settings.tolerance:g}"),
        (_("CEEMDAN trials, noise and seed"), f"{settings.trials}, {settings.noise:g}, {settings.seed}"),
        (_("CEEMDAN variant and sifting limit"), f"{settings.variant}, {settings.max_sifts}"),
    ]
