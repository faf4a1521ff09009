"""Precipitation outlooks, as changes to the distribution of past forecast errors.

A past error contains the flow's response to the precipitation anomaly z that followed. Under an outlook, z becomes
mean + spread · z, and the response changes with it. An outlook without information leaves every error as it was.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.features import MIN_TRAINING_VALUES
from hydrogui.core.runoff.models.folds import LEADS, Fold
from hydrogui.core.runoff.models.precipitation import compute_anomalies, fit_response
from hydrogui.core.runoff.normals import select_normal_period
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.results import ScenarioName
from hydrogui.core.timeseries import compute_calendar_moments

SCENARIO_LEVELS: dict[ScenarioName, float] = {"dry": 1 / 6, "normal": 1 / 2, "wet": 5 / 6}  # the terciles' medians

_MAX_ANOMALY = 3.0  # standard deviations
_MIN_PROBABILITY = 0.01  # of a tercile
_NORMAL = NormalDist()


@dataclass(frozen=True, eq=False)
class Outlook:
    """The distribution of the precipitation anomaly of one lead, in standard deviations."""

    lead: int
    means: FloatArray  # (issues,)
    spread: float

    @property
    def correlation(self) -> float:
        return (1 - self.spread**2) ** 0.5


def calibrate_archive(fold: Fold) -> list[Outlook]:
    """Regress the training rows' precipitation anomalies on their outlooks, for each lead that has an outlook.

    The correlation r is shrunk by max(0, 1 − 1 / (n·r²)), so that a worthless archive has almost no effect.
    """
    history, outlooks = fold.history, []
    if history.outlook is None or fold.later_precipitation is None:
        return []
    values = history.outlook.values
    is_anomaly = (values[: fold.end] < 0).sum() > 0.05 * np.isfinite(values[: fold.end]).sum()
    roots = values if is_anomaly else np.sqrt(np.maximum(values, 0))
    anomalies = compute_anomalies(roots, history.outlook.months, fold.start, fold.end)
    for lead in history.outlook_leads:
        predicted, observed = anomalies[fold.training_indices + lead], fold.later_precipitation.totals[:, lead - 1]
        is_pair = np.isfinite(predicted) & (observed != 0)
        predicted, observed = predicted[is_pair], observed[is_pair]
        if len(predicted) >= MIN_TRAINING_VALUES and predicted.any():
            correlation = float(predicted @ observed / np.sqrt((predicted @ predicted) * (observed @ observed)))
            correlation = min(max(correlation - 1 / (len(predicted) * max(correlation, 1e-9)), 0.0), 1.0)
            means = correlation * observed.std() / (predicted.std() or 1) * anomalies[fold.issue_indices + lead]
            outlooks.append(Outlook(lead, means, (1 - correlation**2) ** 0.5))
    return outlooks


def convert_typed_outlook(typed: TypedOutlook, fold: Fold, lead: int, normal_years: tuple[int, int] | None) -> Outlook:
    """With reliability r, a stated anomaly N(μ, σ²) becomes N(r·μ, 1 − r² + r²·σ²). A percentage has σ = 0."""
    root_mean, root_std, totals = _summarize_past_totals(fold, lead)
    normal_totals = _select_normal_totals(fold, lead, normal_years)
    if typed.tercile_percents is not None:
        probabilities = np.maximum(np.array(typed.tercile_percents) / 100, _MIN_PROBABILITY)
        below, _near, above = (probabilities / probabilities.sum()).tolist()
        lower, upper, boundary = _NORMAL.inv_cdf(below), _NORMAL.inv_cdf(1 - above), _NORMAL.inv_cdf(2 / 3)
        spread = min(2 * boundary / (upper - lower), 2.0)
        mean = -spread * (lower + upper) / 2
        if totals.any() and normal_totals.any():  # convert from the normal period's anomalies to the training period's
            roots, normal_roots = np.sqrt(totals), np.sqrt(normal_totals)
            scale = float(np.clip(normal_roots.std() / roots.std(), 0.5, 2)) if roots.std() else 1.0
            mean, spread = scale * mean + (float(normal_roots.mean()) - root_mean) / root_std, min(scale * spread, 2.0)
    else:
        assert typed.anomaly_percent is not None
        normal_ratio = float(normal_totals.mean() / totals.mean()) if totals.any() else 1.0
        ratio = (1 + typed.anomaly_percent / 100) * normal_ratio
        mean, spread = root_mean * (ratio**0.5 - 1) / root_std, 0.0
    reliability = typed.effective_reliability
    means = np.array([reliability * np.clip(mean, -_MAX_ANOMALY, _MAX_ANOMALY)])
    return Outlook(lead, means, (1 - reliability**2 * (1 - spread**2)) ** 0.5)


def _select_normal_totals(fold: Fold, lead: int, normal_years: tuple[int, int] | None) -> FloatArray:
    """Return the totals of `lead`'s calendar month in the normal period; in all years if that has too few values."""
    assert fold.history.precipitation is not None
    series = fold.history.precipitation.record_series
    is_month = series.months % 12 == (fold.calendar_months[-1] + lead) % 12
    totals = select_normal_period(series, normal_years).values[is_month]
    if np.isnan(totals).all():
        totals = series.values[is_month]
    return totals[np.isfinite(totals)]


def build_scenario_outlook(
    level: float, fold: Fold, lead: int, normal_years: tuple[int, int] | None
) -> tuple[Outlook, float]:
    """Fix the precipitation of `lead` at the normal period's quantile `level`. Also return it in per cent of normal."""
    root_mean, root_std, _totals = _summarize_past_totals(fold, lead)
    totals = _select_normal_totals(fold, lead, normal_years)
    total = float(np.quantile(totals, level)) if len(totals) else root_mean**2
    outlook = Outlook(lead, np.array([(total**0.5 - root_mean) / root_std]), 0.0)
    return outlook, 100 * total / float(totals.mean()) if totals.any() else 100.0


def _summarize_past_totals(fold: Fold, lead: int) -> tuple[float, float, FloatArray]:
    """Return the mean and deviation of the roots of the training totals of `lead`'s calendar month, and the totals."""
    history = fold.history
    assert history.precipitation is not None
    training = slice(fold.training_indices[0], fold.end)
    totals, months = history.precipitation.monthly[training], history.station.months[training]
    month = (fold.calendar_months[-1] + lead) % 12
    means, stds = compute_calendar_moments(np.sqrt(totals), months)
    return float(means[month]), float(stds[month]) or 1.0, totals[(months % 12 == month) & np.isfinite(totals)]


def compute_error_shifts(fold: Fold, leave_one_out: FloatArray, outlooks: list[Outlook]) -> FloatArray:
    """Return the (issues, rows, leads) changes to the errors of the (rows, leads) `leave_one_out` predictions."""
    assert fold.later_precipitation is not None
    errors, calendar_months = fold.observed_targets - leave_one_out, fold.calendar_months[: len(leave_one_out)]
    shifts, wetness = np.zeros((len(fold.issue_indices), *errors.shape)), np.clip(np.nan_to_num(leave_one_out), -2, 2)
    for outlook in outlooks:
        observed = fold.later_precipitation.totals[:, outlook.lead - 1, None]
        terms = _build_response_terms(observed, wetness)
        coefficients = fit_response(terms, errors, calendar_months) * (outlook.lead <= LEADS)[:, None]
        expected = outlook.means[:, None, None] + outlook.spread * observed
        shifts += ((_build_response_terms(expected, wetness) - terms) * coefficients).sum(axis=-1)
    return shifts


def _build_response_terms(anomalies: FloatArray, wetness: FloatArray) -> FloatArray:
    """The response is convex in precipitation, and stronger where the predicted anomaly `wetness` is high."""
    anomalies = np.clip(anomalies, -_MAX_ANOMALY - 1, _MAX_ANOMALY + 1)
    convex = np.sqrt(1 + anomalies**2) - 1.35  # unlike a parabola, it keeps the response monotonic; its mean is 0
    return np.stack(np.broadcast_arrays(anomalies, 1.5 * convex, 0.7 * anomalies * wetness), axis=-1)
