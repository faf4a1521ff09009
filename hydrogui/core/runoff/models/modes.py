"""The mode features of the past-only decomposition models."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition import DecompositionSettings, DecompositionTuning, resolve_vmd_settings, window_ends
from hydrogui.core.progress import Progress
from hydrogui.core.runoff.cache import compute_digest, get_or_compute
from hydrogui.core.runoff.features import StationHistory
from hydrogui.core.runoff.models.folds import Fold
from hydrogui.core.runoff.settings import DECOMPOSITION_METHODS
from hydrogui.core.timeseries import WARM_UP_MONTHS, compute_log_anomalies

EMPIRICAL_MODE_COUNT = 5
WINDOW_MONTHS = 240


class ModeFeatures:
    """Decomposes the trailing window of each training row and issue date of `folds`."""

    def __init__(self, history: StationHistory, tuning: DecompositionTuning, folds: list[Fold]) -> None:
        self._history, self._tuning, self._folds = history, tuning, folds

    def resolve_settings(self, model: str) -> DecompositionSettings | None:
        """Return None for a model without decomposition."""
        if (method := DECOMPOSITION_METHODS.get(model)) is None:
            return None
        if method == "vmd":
            return self._vmd_settings
        return replace(self._tuning.derive_settings(method), modes=EMPIRICAL_MODE_COUNT)

    def compute_values(self, settings: DecompositionSettings, progress: Progress) -> FloatArray:
        """Return (months, K + 1): the last value of each mode and the residual in the window ending at each month."""
        anomalies = self._log_anomalies
        # Months since the last refit are not needed yet, but caching them now shortens the next refit.
        observed = np.flatnonzero(np.isfinite(self._history.station.values))
        first_row = min(fold.training_indices[0] for fold in self._folds)
        ends = np.union1d(observed[observed >= first_row], np.concatenate([fold.issue_indices for fold in self._folds]))
        values = get_or_compute(
            compute_digest(settings, anomalies[:WARM_UP_MONTHS]),
            [compute_digest(anomalies[max(end + 1 - WINDOW_MONTHS, 0) : end + 1]) for end in ends.tolist()],
            lambda indices: list(window_ends(anomalies, settings, ends[indices], WINDOW_MONTHS, progress=progress)),
        )
        features = np.full((len(anomalies), len(values) // len(ends)), np.nan)
        features[ends] = values.reshape(len(ends), -1)
        return features

    @cached_property
    def _log_anomalies(self) -> FloatArray:
        return compute_log_anomalies(self._history.gap_filled)

    @cached_property
    def _vmd_settings(self) -> DecompositionSettings:
        start, end = self._folds[0].start, self._folds[0].end
        return resolve_vmd_settings(self._tuning, self._log_anomalies[start:end], self._history.gap_filled.values[:end])
