"""Resolution of a `DecompositionTuning` to the VMD settings of one series."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.methods import decompose
from hydrogui.core.decomposition.settings import DecompositionSettings, DecompositionTuning
from hydrogui.core.decomposition.suggestion import suggest


def match_ceemdan_mode_count(values: FloatArray, settings: DecompositionSettings) -> DecompositionSettings:
    """Return `settings` with as many modes as CEEMDAN finds in (N,) `values`, and at least one."""
    ceemdan_settings = replace(settings, method="ceemdan", modes=None, alpha=DecompositionSettings.alpha)
    return replace(settings, modes=_count_modes(np.asarray(values, float).tobytes(), ceemdan_settings) or 1)


@lru_cache(maxsize=8)  # dragging the α slider repeats the same count
def _count_modes(value_bytes: bytes, settings: DecompositionSettings) -> int:
    return len(decompose(np.frombuffer(value_bytes), settings).modes)


def resolve_vmd_settings(
    tuning: DecompositionTuning, suggestion_values: FloatArray, ceemdan_values: FloatArray
) -> DecompositionSettings:
    """Return VMD settings with a definite K and α, derived from the series that `tuning.parameter_source` needs."""
    settings = tuning.derive_settings("vmd")
    if tuning.parameter_source == "ceemdan":
        return match_ceemdan_mode_count(ceemdan_values, settings)
    if tuning.parameter_source == "suggested" and np.ptp(suggestion_values) > 0:
        return suggest(suggestion_values, settings=settings).settings
    return settings
