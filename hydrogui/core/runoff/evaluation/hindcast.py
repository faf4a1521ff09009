"""The paper's protocol. It decomposes the entire record before the split, so its test results are hindcasts."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.decomposition import Decomposition, decompose, resolve_vmd_settings, spectra_of
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.runoff.climatology import Climatology
from hydrogui.core.runoff.evaluation.lag_selection import select_lag_count
from hydrogui.core.runoff.evaluation.scores import compute_nse
from hydrogui.core.runoff.features import StationHistory
from hydrogui.core.runoff.models import fit_lssvm, select_hyperparameters
from hydrogui.core.runoff.results import Backtest, ComponentFit, ForecastPairs, ModeGroup, ModelProvenance
from hydrogui.core.runoff.settings import DECOMPOSITION_METHODS, ComparisonSettings

SEARCH_ROW_COUNT, MAX_TRAINING_ROWS = 360, 1200


class Hindcaster:
    """The four published models for one station, trained on the months before index `test_start`."""

    def __init__(
        self,
        history: StationHistory,
        settings: ComparisonSettings,
        test_start: int,
        compute_climatology: Callable[[IntArray, IntArray], Climatology],
    ) -> None:
        self._history, self._test_start = history, test_start
        self._tuning, self._settings = settings.setup.tuning, settings.hindcast
        self._compute_climatology = compute_climatology
        self._flows = history.gap_filled.values
        self._first_target = max(self._settings.max_lag, test_start - MAX_TRAINING_ROWS)

    def run_backtest(self, model: str, progress: Progress) -> Backtest:
        """Predict each component one month ahead; the flow is their sum, or 0 if that is negative."""
        station, first = self._history.station, self._first_target
        result = self._decompose(model, ProgressRange(progress, 0, 0.2))
        components = self._flows[None] if result is None else np.vstack([result.modes, result.residual])
        outcomes = map_parallel(self._predict_component, components, ProgressRange(progress, 0.2, 1))
        predictions, fits = np.array([values for values, _fit in outcomes]), tuple(fit for _values, fit in outcomes)
        months, observed = station.months[first:], station.values[first:]
        deciles, forecast = np.full((len(months), 9), np.nan), np.maximum(predictions.sum(axis=0), 0)
        leads = np.ones(len(months), np.int64)
        pairs = ForecastPairs(months, leads, observed, forecast, deciles, self._compute_climatology(months, leads))
        is_test = months >= station.start + self._test_start
        training_start = station.start + first - self._settings.max_lag
        provenance = ModelProvenance(training_start, filled_months=self._history.missing_months)
        groups: tuple[ModeGroup, ...] = ()
        if result is not None:
            provenance = replace(provenance, decomposition=replace(result.settings, modes=len(result.modes) or None))
            targets = np.where(np.isnan(observed), np.nan, components[:, first:])
            groups = _score_groups(np.append(spectra_of(result).main, False), targets, predictions, is_test)
        training, test = pairs.select_rows(~is_test), pairs.select_rows(is_test)
        return Backtest(station.name, station.unit, model, "published", provenance, training, test, groups, fits)

    def _decompose(self, model: str, progress: Progress) -> Decomposition | None:
        method, tuning = DECOMPOSITION_METHODS.get(model), self._tuning
        if method == "vmd":
            settings = resolve_vmd_settings(tuning, self._flows[: self._test_start], self._flows)
            return decompose(self._flows, settings, progress)
        return decompose(self._flows, tuning.derive_settings(method), progress) if method else None

    def _predict_component(self, component: FloatArray) -> tuple[FloatArray, ComponentFit]:
        """Return (N − first target,) LSSVM predictions of (N,) `component`, in its unit, from its standardized lags."""
        settings, row_count = self._settings, self._test_start - self._first_target
        values = component[self._first_target - settings.max_lag :]
        training_values = values[: settings.max_lag + row_count]
        mean, std = training_values.mean(), training_values.std()
        if std <= 1e-12 * np.abs(self._flows).max():
            return np.full(len(values) - settings.max_lag, mean), ComponentFit(0, 0.0, 0.0)
        standardized = (values - mean) / std
        lag_count = settings.max_lag
        if settings.lags == "pacf":
            lag_count = select_lag_count(standardized[: len(training_values)], settings.max_lag)
        windows = sliding_window_view(standardized[settings.max_lag - lag_count :], lag_count + 1)
        features, targets = np.ascontiguousarray(windows[:, :-1]), windows[:row_count, -1:]
        training, recent = features[:row_count], slice(-SEARCH_ROW_COUNT, None)
        sigma, gamma = select_hyperparameters(training[recent], targets[recent, 0], settings.sigmas, settings.gammas)
        predictions = mean + std * fit_lssvm(training, targets, sigma, gamma).predict(features)[:, 0]
        return predictions, ComponentFit(lag_count, sigma, gamma)


def _score_groups(
    is_main: BoolArray, targets: FloatArray, predictions: FloatArray, is_test: BoolArray
) -> tuple[ModeGroup, ...]:
    """Compute the paper's Table 2 from (K + 1, N) arrays. Test weights are cov(group, total) / var(total)."""
    is_valid, total = np.isfinite(targets[0]), predictions.sum(axis=0)[is_test]
    total -= total.mean()
    groups = []
    for is_main_group, members in ((True, is_main), (False, ~is_main)):
        observed, forecast = targets[members].sum(axis=0), predictions[members].sum(axis=0)
        periods = (is_valid & ~is_test, is_valid & is_test)
        training_nse, test_nse = (compute_nse(observed=observed[rows], forecast=forecast[rows]) for rows in periods)
        weight = float(forecast[is_test] @ total / (total @ total)) if total.any() else math.nan
        mode_numbers = tuple((np.flatnonzero(members[:-1]) + 1).tolist())
        groups.append(ModeGroup(is_main_group, mode_numbers, training_nse, test_nse, weight))
    return tuple(groups)
