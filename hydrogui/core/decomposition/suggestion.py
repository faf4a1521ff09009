"""Selection of VMD's K and α by grid search.

The spectrum is modeled as white noise plus one band per mode, shaped like its filter 1 / (1 + α (f − center)²). The
score is the Bayesian information criterion of Whittle's likelihood, with a center and a height per mode:
deviance + 2·K·ln N.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.fft import dct, idct

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.decomposition.preprocessing import scale_to_unit_variance, to_float_array
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.decomposition.spectra import MAX_OVERLAP, compute_overlaps
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import NULL_PROGRESS, Progress
lazy from hydrogui.core.decomposition.variational import solve_vmd
lazy from hydrogui.core.decomposition.vmd_kernel import compute_whittle_deviance

_MODE_COUNTS = tuple(range(2, 13))
_ALPHAS = (100.0, 200.0, 500.0, 1000.0, 2000.0, 5000.0, 10_000.0)
_MIN_VALUE_COUNT = 24
_DEFAULTS = DecompositionSettings()


@dataclass(frozen=True, eq=False)
class Suggestion:
    settings: DecompositionSettings  # with method "vmd" and the selected K and α
    mode_counts: tuple[int, ...]
    alphas: tuple[float, ...]
    scores: FloatArray  # (mode counts, alphas) BIC relative to the selected pair; lower is better
    sound: BoolArray  # same shape; the preferred pairs, which converged without overlapping modes

    @property
    def modes(self) -> int:
        return self.settings.vmd_mode_count

    @property
    def alpha(self) -> float:
        return self.settings.alpha


def suggest(
    values: ArrayLike, progress: Progress = NULL_PROGRESS, *, settings: DecompositionSettings = _DEFAULTS
) -> Suggestion:
    """Select K and α for (N,) `values` of any unit; `settings` supplies the other VMD parameters."""
    signal = scale_to_unit_variance(to_float_array(values))[0]
    if len(signal) < _MIN_VALUE_COUNT or np.ptp(signal) == 0:
        message = _("Suggesting K and α needs at least {count} values that vary.")
        raise InputError(message.format(count=_MIN_VALUE_COUNT))
    coefficients = dct(signal)
    power = coefficients[1:] ** 2 / (2 * len(signal))
    grid = [replace(settings, method="vmd", modes=count, alpha=alpha) for count in _MODE_COUNTS for alpha in _ALPHAS]

    def evaluate_candidate(candidate: DecompositionSettings) -> tuple[float, bool]:
        solution = solve_vmd(coefficients, candidate)
        deviance = compute_whittle_deviance(power, solution.centers, candidate.alpha)
        score = deviance + 2 * candidate.vmd_mode_count * np.log(len(signal))
        amplitudes = np.abs(np.fft.rfft(idct(solution.coefficients))[:, 1:])
        return score, solution.converged and bool(compute_overlaps(amplitudes).max() < MAX_OVERLAP)

    results = map_parallel(evaluate_candidate, grid, progress, _("Trying K and α"))
    scores, is_sound = map(np.array, zip(*results, strict=True))
    best, shape = int(np.lexsort((scores, ~is_sound))[0]), (len(_MODE_COUNTS), len(_ALPHAS))
    relative_scores = (scores - scores[best]).reshape(shape)
    return Suggestion(grid[best], _MODE_COUNTS, _ALPHAS, relative_scores, is_sound.reshape(shape))
