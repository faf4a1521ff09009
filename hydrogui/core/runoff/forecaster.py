"""Past-only forecasts for one station. A backtest and an operational forecast differ only in their issue dates."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.runoff.cache import compute_digest, get_or_compute
from hydrogui.core.runoff.climatology import DECILES, Climatology, select_reference_years, summarize_columns
from hydrogui.core.runoff.distribution import MEAN_LEVELS, TRACE_LEVELS, compute_flow_quantiles, sample_joint_traces
from hydrogui.core.runoff.features import StationHistory, find_recent_regime_start
from hydrogui.core.runoff.models import (
    SCENARIO_LEVELS,
    AnomalyPrediction,
    Fold,
    ModeFeatures,
    Outlook,
    build_folds,
    build_scenario_outlook,
    calibrate_archive,
    compute_baseline_outcomes,
    compute_error_shifts,
    convert_typed_outlook,
    predict_ensemble,
    predict_lssvm,
    predict_persistence,
    predict_recent_regime,
)
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.results import Backtest, ForecastPairs, ModelProvenance, Scenario
from hydrogui.core.runoff.settings import BASELINES, MAX_LEAD, ModelSetup
from hydrogui.core.timeseries import WARM_UP_MONTHS, Month, StationSeries, find_last_valid_indices, reshape_by_year

# Point forecasts (issues, leads) and quantiles (issues, leads, levels), in the flow unit.
type _Distribution = tuple[FloatArray, FloatArray]

_RELATIVE_COSTS = {"best": 1.2, "lssvm": 1.0, "emd-lssvm": 1.2, "vmd-lssvm": 1.3, "ceemdan-lssvm": 7.0}


class Forecaster:
    """Issues forecasts on the history's issue day after each month in `issue_indices`, which index the history.

    `typed_outlook` is for a single issue date, and has its month set. It and the scenarios refer to `normal_years`.
    """

    def __init__(
        self,
        history: StationHistory,
        setup: ModelSetup,
        issue_indices: IntArray,
        typed_outlook: TypedOutlook | None = None,
        normal_years: tuple[int, int] | None = None,
    ) -> None:
        self._history, self._setup, self._issue_indices = history, setup, issue_indices
        self._normal_years = normal_years
        self._folds = build_folds(history, setup.training_period, issue_indices)
        self._modes = ModeFeatures(history, setup.tuning, self._folds)
        self._mode_values: dict[str, FloatArray] = {}
        self._predictions: dict[tuple[str, Fold], AnomalyPrediction] = {}
        self._recent_starts = {
            index: start
            for fold in (self._folds if setup.training_period == "automatic" else ())
            for index in fold.issue_indices.tolist()
            if (start := find_recent_regime_start(history.station.values[: index + 1], fold.regime_start))
        }
        self._regime_starts = np.array(
            [self._recent_starts.get(i, fold.regime_start) for fold in self._folds for i in fold.issue_indices.tolist()]
        )
        self.reference_series = self._slice_station(int(self._regime_starts[0]), int(issue_indices[0]))
        self._typed_outlook, self._entered_outlook = None, None
        if typed_outlook and typed_outlook.month and (lead := self._find_outlook_lead(typed_outlook.month, MAX_LEAD)):
            self._typed_outlook = typed_outlook
            self._entered_outlook = convert_typed_outlook(typed_outlook, self._folds[0], lead, normal_years)

    def predict(self, model: str, lead_count: int, progress: Progress) -> _Distribution:
        """Return the point forecasts and deciles of every issue date."""
        if model in BASELINES:
            return self._predict_baseline(model, self._issue_indices, lead_count, DECILES)
        settings, split = self._modes.resolve_settings(model), 0.8 if model == "ceemdan-lssvm" else 0.2
        if settings and model not in self._mode_values:
            self._mode_values[model] = self._modes.compute_values(settings, ProgressRange(progress, 0, split))

        def compute_folds(indices: list[int]) -> list[FloatArray]:
            # Fold 0 also provides the training scores, so it is fitted even on a cache hit.
            folds = [self._folds[index] for index in sorted({0, *indices})]
            map_parallel(lambda fold: self._predict_anomalies(model, fold), folds, ProgressRange(progress, split, 1))
            return [np.dstack(self._predict_fold(model, self._folds[index], lead_count, DECILES)) for index in indices]

        if len(self._folds) == 1:
            table = compute_folds([0])[0]
        else:
            history, period = self._history, self._setup.training_period
            namespace = compute_digest(model, lead_count, period, settings, history.compute_digest(WARM_UP_MONTHS))
            issues = [fold.issue_indices for fold in self._folds]
            keys = [compute_digest(indices, history.compute_digest(indices[-1] + 1)) for indices in issues]
            table = get_or_compute(namespace, keys, compute_folds).reshape(len(self._issue_indices), lead_count, -1)
        return table[:, :, 0], table[:, :, 1:]

    def sample_traces(self, model: str, innovations: FloatArray) -> FloatArray:
        """Return (TRACE_COUNT, leads) joint flow samples for the first issue date. Call `predict` first."""
        fold, lead_count = self._folds[0], len(innovations)
        if model in BASELINES:
            errors, months = compute_baseline_outcomes(model, self.reference_series), self.reference_series.months
            quantiles = self._predict_baseline(model, self._issue_indices[:1], lead_count, TRACE_LEVELS)[1]
            for month in range(12):  # subtract the seasonal medians, which would appear as correlation between leads
                errors[months % 12 == month] -= summarize_columns(errors[months % 12 == month], DECILES)[1][:, 4]
        else:
            errors = fold.observed_targets - self._predict_anomalies(model, fold).leave_one_out
            months = fold.calendar_months[: len(errors)]
            quantiles = self._predict_fold(model, fold, lead_count, TRACE_LEVELS)[1]
        return sample_joint_traces(quantiles[0], errors, months, self.reference_series.end, innovations)

    def predict_scenarios(self, model: str, lead_count: int, month: Month) -> tuple[Scenario, ...]:
        """Return the first issue date's scenarios for the precipitation of `month`. Call `predict` first."""
        fold, scenarios = self._folds[0], []
        if model in BASELINES or not (lead := self._find_outlook_lead(month, lead_count)):
            return ()
        for name, level in SCENARIO_LEVELS.items():
            outlook, percent = build_scenario_outlook(level, fold, lead, self._normal_years)
            (mean,), (deciles,) = self._predict_fold(model, fold, lead_count, DECILES, outlook)
            scenarios.append(Scenario(name, month, percent, mean, deciles))
        return tuple(scenarios)

    def run_backtest(self, model: str, lead_count: int, progress: Progress) -> Backtest:
        """Pair observations with the forecasts of every issue date, and with fold 0's leave-one-out forecasts."""
        test = self._build_pairs(self._issue_indices, *self.predict(model, lead_count, progress))
        station, fold = self._history.station, self._folds[0]
        if model in BASELINES:
            distribution = self._predict_baseline(model, fold.training_indices, 1, DECILES)
        else:
            anomalies = self._predict_anomalies(model, fold).leave_one_out
            levels, indices = np.concatenate([DECILES, MEAN_LEVELS]), fold.training_indices
            quantiles = compute_flow_quantiles(fold, anomalies, indices, anomalies[:, :1], levels)
            distribution = _add_elapsed_flow(fold.history, indices, *_split_mean(quantiles))
        training = self._build_pairs(fold.training_indices, *distribution)
        progress.report(1)
        return Backtest(station.name, station.unit, model, "past-only", self.get_provenance(model), training, test)

    def compute_climatology(self, months: IntArray, leads: IntArray) -> Climatology:
        """Return the reference for forecasts of (M,) `months` at (M,) `leads`."""
        return Climatology.from_years(self._select_reference_years(months, leads))

    def _select_reference_years(self, months: IntArray, leads: IntArray) -> FloatArray:
        """Return (years, M) flows of the regime known at each issue date. Training months get the training period."""
        station, training = self._history.station, self.reference_series
        issue_numbers = self._issue_indices.searchsorted(months - leads - station.start, "right") - 1
        flows = select_reference_years(station, months, station.start + self._regime_starts[issue_numbers])
        training_flows = reshape_by_year(training.values, training.start)[:, months % 12]
        return np.vstack(
            [np.where(issue_numbers < 0, np.nan, flows), np.where(issue_numbers < 0, training_flows, np.nan)]
        )

    def get_provenance(self, model: str) -> ModelProvenance:
        history, start = self._history, self.reference_series.start
        provenance = ModelProvenance(
            training_start=start,
            regime_change=start if self._regime_starts[0] else None,
            filled_months=history.missing_months,
            issue_day=max(fold.history.issue_day for fold in self._folds),
        )
        folds = [fold for fold in self._folds if not self._recent_starts.keys() >= set(fold.issue_indices.tolist())]
        if model in BASELINES or not folds:
            return replace(provenance, is_recent_regime=not folds)
        correlations = {outlook.lead: outlook.correlation for fold in folds for outlook in calibrate_archive(fold)}
        uses_archive = bool(correlations.keys() - {self._entered_outlook and self._entered_outlook.lead})
        gauges = [name for fold in folds for name in fold.features.gauges]
        if history.precipitation and (uses_archive or self._typed_outlook):
            gauges += history.precipitation.gauges
        outlook_name = history.outlook.name if history.outlook else ""
        return replace(
            provenance,
            training_start=history.station.start + folds[0].start,
            decomposition=self._modes.resolve_settings(model),
            predictors=tuple(dict.fromkeys(name for fold in folds for name in fold.features.predictors)),
            uses_month_end=any(fold.features.uses_daily_values for fold in folds),
            gauges=tuple(name for name in dict.fromkeys(gauges) if name != outlook_name),
            outlook=outlook_name if uses_archive else "",
            outlook_correlation=correlations[max(correlations)] if uses_archive else 0.0,
            typed_outlook=self._typed_outlook,
        )

    def _find_outlook_lead(self, month: Month, lead_count: int) -> int | None:
        """Return the lead of `month`; None if it exceeds `lead_count` or the response to precipitation is unknown."""
        lead = month - self.reference_series.end
        return lead if lead <= lead_count and self._folds[0].later_precipitation and not self._recent_starts else None

    def _slice_station(self, first: int, last: int) -> StationSeries:
        station = self._history.station
        return replace(station, start=station.start + first, values=station.values[first : last + 1])

    def _predict_anomalies(self, model: str, fold: Fold) -> AnomalyPrediction:
        if (model, fold) not in self._predictions:
            modes = self._mode_values.get(model)
            self._predictions[model, fold] = predict_ensemble(fold) if model == "best" else predict_lssvm(fold, modes)
        return self._predictions[model, fold]

    def _predict_fold(
        self, model: str, fold: Fold, lead_count: int, levels: FloatArray, scenario: Outlook | None = None
    ) -> _Distribution:
        prediction, levels = self._predict_anomalies(model, fold), np.concatenate([levels, MEAN_LEVELS])
        outlooks = {outlook.lead: outlook for outlook in calibrate_archive(fold)}
        if entered := scenario or self._entered_outlook:
            outlooks[entered.lead] = entered
        shifts = compute_error_shifts(fold, prediction.leave_one_out, list(outlooks.values())) if outlooks else None
        anomalies, indices = prediction.issued[:, :lead_count], fold.issue_indices
        quantiles = compute_flow_quantiles(fold, prediction.leave_one_out, indices, anomalies, levels, shifts)
        for number, index in enumerate(indices.tolist()):
            if start := self._recent_starts.get(index):
                quantiles[number] = predict_recent_regime(self._slice_station(start, index), levels)[:lead_count]
        return _add_elapsed_flow(fold.history, indices, *_split_mean(quantiles))

    def _predict_baseline(self, model: str, indices: IntArray, lead_count: int, levels: FloatArray) -> _Distribution:
        history, station = self._history, self._history.station
        if model == "climatology":
            leads = np.tile(np.arange(1, MAX_LEAD + 1), len(indices))
            flows = self._select_reference_years(station.start + indices.repeat(MAX_LEAD) + leads, leads)
            means, quantiles = (np.maximum(values, 0) for values in summarize_columns(flows, levels))
            means, quantiles = means.reshape(-1, MAX_LEAD), quantiles.reshape(-1, MAX_LEAD, len(levels))
        else:
            last_months = station.values[find_last_valid_indices(station.values)[indices]]
            latest = np.where(np.isnan(history.elapsed_flows[indices]), last_months, history.elapsed_flows[indices])
            means, quantiles = predict_persistence(self.reference_series, station.start + indices, latest, levels)
        return _add_elapsed_flow(history, indices, means[:, :lead_count], quantiles[:, :lead_count])

    def _build_pairs(self, indices: IntArray, means: FloatArray, deciles: FloatArray) -> ForecastPairs:
        station, targets = self._history.station, indices[:, None] + np.arange(1, means.shape[1] + 1)
        in_record = targets < len(station.values)
        leads, targets = (targets - indices[:, None])[in_record], targets[in_record]
        months, observed = station.start + targets, station.values[targets]
        climatology = self.compute_climatology(months, leads)
        return ForecastPairs(months, leads, observed, means[in_record], deciles[in_record], climatology)


def _split_mean(quantiles: FloatArray) -> _Distribution:
    """Replace the trailing quantiles at `MEAN_LEVELS` with their mean."""
    return quantiles[..., -len(MEAN_LEVELS) :].mean(axis=-1), quantiles[..., : -len(MEAN_LEVELS)]


def _add_elapsed_flow(
    history: StationHistory, indices: IntArray, means: FloatArray, quantiles: FloatArray
) -> _Distribution:
    """Convert lead 1, in place, from a forecast of the remaining days to one of the whole month."""
    fractions, parts = history.elapsed_fractions[indices], history.elapsed_parts[indices]
    means[:, 0] = parts + (1 - fractions) * means[:, 0]
    quantiles[:, 0] = parts[:, None] + (1 - fractions[:, None]) * quantiles[:, 0]
    return means, quantiles


def split_progress(models: tuple[str, ...], progress: Progress) -> list[tuple[str, Progress]]:
    """Order `models` by cost, and give each a proportional range of `progress`."""
    costs = {model: _RELATIVE_COSTS.get(model, 0.1) for model in models}
    ordered = sorted(models, key=costs.__getitem__)
    edges = (np.cumsum([0, *(costs[model] for model in ordered)]) / (sum(costs.values()) or 1)).tolist()
    return [(model, ProgressRange(progress, edges[i], edges[i + 1])) for i, model in enumerate(ordered)]
