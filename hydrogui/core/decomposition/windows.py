"""Sliding-window decomposition, which gives past-only forecasts their mode features."""

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition.methods import decompose
from hydrogui.core.decomposition.preprocessing import require_finite, to_float_array
from hydrogui.core.decomposition.settings import DecompositionSettings
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import NULL_PROGRESS, Progress

_BATCH_SIZE = 8  # windows per task; dispatching a task costs about as much as one VMD window


def window_ends(
    values: ArrayLike,
    settings: DecompositionSettings,
    ends: ArrayLike,
    longest: int = 240,
    tail: int = 1,
    progress: Progress = NULL_PROGRESS,
) -> FloatArray:
    """Return the last `tail` values of each mode and the residual per window: (ends, K + 1, tail), in the input unit.

    The row for index t in `ends` depends only on `values[max(0, t + 1 - longest) : t + 1]`, bit for bit.
    """
    series, indices = to_float_array(values), np.asarray(ends, np.int64)
    if settings.method != "vmd" and settings.modes is None:
        raise ValueError(f"window_ends needs a fixed settings.modes for method={settings.method!r}, not None")
    if not 1 <= tail <= longest or np.any(indices < tail - 1) or np.any(indices >= len(series)):
        raise ValueError(f"windows need 1 <= {tail=} <= {longest=} and {tail - 1} <= ends < {len(series)}, not {ends=}")

    def decompose_window(end: int) -> FloatArray:
        start = max(0, end + 1 - longest)
        require_finite(series[start : end + 1], start)
        result = decompose(series[start : end + 1], settings)
        return np.vstack([result.modes[:, -tail:], result.residual[-tail:]])

    batch_size = _BATCH_SIZE if settings.engine == "fast" else 1
    batches = np.split(indices, range(batch_size, len(indices), batch_size))
    results = map_parallel(lambda batch: [decompose_window(end) for end in batch], batches, progress)
    return np.reshape([row for rows in results for row in rows], (len(indices), settings.vmd_mode_count + 1, tail))
