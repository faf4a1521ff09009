"""Builds the test-period charts (the paper's Figures 2 to 5), the dose-response charts and the loss curves."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.arrays import FloatArray, TimeArray
from hydrogui.core.dosing import TRAINING_STAGES, EpochLoss
from hydrogui.core.dosing.advice import DoseCurve
from hydrogui.core.dosing.model import NOMINAL_COVERAGE
from hydrogui.core.dosing.plant import Outlet, Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.dosing import labels, messages
from hydrogui.presentation.dosing.scores import Models, format_method_name


def format_interval_name() -> str:
    return _("{percent:.0f} % prediction interval").format(percent=100 * NOMINAL_COVERAGE)


def describe_curve_legend() -> str:
    template = _("Blue band: {interval}. Red dashes: limits. Grey: doses that the log does not cover in similar water.")
    return template.format(interval=format_interval_name())


def needs_log_scale(*arrays: FloatArray) -> bool:
    """Return whether the peaks are so far above the median that a linear axis would flatten the other values."""
    values = np.concatenate(arrays)
    values = values[values > 0]
    return bool(len(values) and values.max() > 12 * np.median(values))


def build_reading_traces(name: str, times: TimeArray, values: FloatArray, color: str) -> list[Trace]:
    """Return a line, plus points for readings between two gaps, which a line does not show."""
    is_finite = np.pad(np.isfinite(values), 1)
    is_isolated = is_finite[1:-1] & ~is_finite[:-2] & ~is_finite[2:]
    points = [Trace(name, times[is_isolated], values[is_isolated], color, "points")] if is_isolated.any() else []
    return [Trace(name, times, values, color), *points]


def build_limit_guides(plant: Plant, outlet: Outlet, labeled: bool = True) -> list[Guide]:
    limit = plant.get_limit(outlet)
    bounds = [bound for bound in (limit.min, limit.max) if bound is not None]
    return [Guide("y", bound, _("Limit {value:g}").format(value=bound) if labeled else "", "bad") for bound in bounds]


def select_display_range(curve: DoseCurve, *required_doses: float) -> slice:
    """Return the slice of `curve.doses` that spans the supported range with a margin, and `required_doses`."""
    min_supported, max_supported = curve.supported_range
    low, high = min([0.6 * min_supported, *required_doses]), max([1.35 * max_supported, *required_doses])
    return slice(max(int(np.searchsorted(curve.doses, low)) - 1, 0), int(np.searchsorted(curve.doses, high)) + 1)


def build_extrapolation_guides(curve: DoseCurve, visible: slice) -> list[Guide]:
    """Shade the visible doses that lie outside the supported range."""
    doses = curve.doses[visible]
    spans = (doses[0], curve.supported_range[0]), (curve.supported_range[1], doses[-1])
    return [Guide("x", start, end=end) for start, end in spans if end > start]


def build_outlet_chart(models: Models, outlet: Outlet) -> Chart:
    """Plot the measurements of `outlet` and each model's predictions for the applied doses."""
    primary = models[0]
    plant, times, score = primary.plant, primary.evaluation.advice.times, primary.evaluation.outlets[outlet.column]
    band = score.predicted
    traces = [Trace(format_interval_name(), times, band.low, primary.settings.method, "band", band.high)]
    traces += build_reading_traces(_("Measured"), times, score.measured, "observed")
    for model in reversed(models):
        predicted = model.evaluation.outlets[outlet.column].predicted.center
        traces += build_reading_traces(format_method_name(model), times, predicted, model.settings.method)
    title = labels.format_chart_title(labels.format_outlet_name(plant, outlet), primary.simulated)
    y_label = labels.format_column_title(plant, outlet.column)
    log_y = outlet.is_turbidity and needs_log_scale(score.measured, band.high)
    return Chart(title, "", y_label, traces, build_limit_guides(plant, outlet), "time", log_y=log_y)


def build_dose_chart(models: Models) -> Chart:
    """Plot the applied doses and each model's advice, marking the steps whose status is not "ok"."""
    primary, advice = models[0], models[0].evaluation.advice
    traces = build_reading_traces(_("Applied"), advice.times, primary.evaluation.applied_doses, "observed")
    for model in reversed(models):
        traces += [Trace(format_method_name(model), advice.times, model.evaluation.advice.dose, model.settings.method)]
    for status, color in (("fallback", "muted"), ("no-dose-passes", "bad"), ("alarm", "second")):
        mask = np.array(advice.status) == status
        if 0 < mask.mean() < 1:
            traces += [Trace(_(messages.STATUS_LABELS[status]), advice.times[mask], advice.dose[mask], color, "points")]
    title = labels.format_chart_title(_("Dose"), primary.simulated)
    return Chart(title, "", messages.format_dose_unit(primary.plant), traces, x_kind="time")


def build_response_chart(models: Models, outlet: Outlet, condition: str, shaded: bool) -> Chart:
    """Plot the dose response in a reference water `condition`.

    Office charts cannot shade a span, so with `shaded=False` the curve is cut to the supported range.
    """
    primary = models[0]
    plant, curve = primary.plant, primary.evaluation.response_curves[condition]
    first_supported, last_supported = np.searchsorted(curve.doses, curve.supported_range)
    visible = select_display_range(curve) if shaded else slice(first_supported, last_supported + 1)
    doses, band = curve.doses[visible], curve.outlets[outlet.column]
    band_name = "" if shaded else format_interval_name()
    traces = [Trace(band_name, doses, band.low[visible], primary.settings.method, "band", band.high[visible])]
    for model in reversed(models):
        model_curve = model.evaluation.response_curves[condition]
        center = np.interp(doses, model_curve.doses, model_curve.outlets[outlet.column].center)
        name = "" if shaded and len(models) == 1 else format_method_name(model)
        traces.append(Trace(name, doses, center, model.settings.method))
    title = _(messages.WATER_LABELS[condition])
    if plant.raw_turbidity_column:
        turbidity = labels.format_amount(primary.evaluation.reference_conditions[condition][plant.raw_turbidity_column])
        title = _("{water}, {turbidity} NTU").format(water=title, turbidity=turbidity)
    return Chart(
        labels.format_chart_title(title, primary.simulated),
        labels.format_column_title(plant, plant.dose.column),
        labels.format_column_title(plant, outlet.column),
        traces,
        [*build_extrapolation_guides(curve, visible), *build_limit_guides(plant, outlet, labeled=not shaded)],
        log_y=outlet.is_turbidity and needs_log_scale(band.center[visible], band.high[visible]),
    )


def build_loss_chart(losses: Sequence[EpochLoss], stage: str) -> Chart:
    stage_losses = [loss for loss in losses if loss.stage == stage]
    x = list(range(len(stage_losses)))
    curves = (
        (_("Training"), [loss.training_loss for loss in stage_losses], "accent"),
        (_("Validation"), [loss.validation_loss for loss in stage_losses], "second"),
    )
    traces = [Trace(name, x, values, color) for name, values, color in curves]
    traces += [Trace(name, x[-1:], values[-1:], color, "points") for name, values, color in curves]
    epochs = [str(loss.epoch) for loss in stage_losses]
    return Chart(_(TRAINING_STAGES[stage].title), _("Epoch"), _("Loss"), traces, x_kind="category", categories=epochs)
