"""Compiled EMD and CEEMDAN, with the default envelopes and stopping criteria of PyEMD.

Signals, modes and residuals are dimensionless (N,) arrays, scaled to unit variance. The kernels share one file because
numba's cache does not detect a change to a callee in another file.
"""

from typing import Any

import numpy as np
from numba import njit, uint64

from hydrogui.core.arrays import FloatArray, IntArray

_TREND = -1  # returned by _sift for a signal with fewer than three extrema
_MIRROR_COUNT = 2  # extrema mirrored beyond each end, per envelope
_SHORT_SEGMENT_LENGTH = 12  # samples

# A spline is a (_ROW_COUNT, knots) array: the knots, the coefficients of the following segment, and solver scratch.
_ROW_COUNT = 8
_X, _Y, _SLOPE, _QUADRATIC, _CUBIC, _INVERSE_WIDTH, _SECANT, _RATIO = range(_ROW_COUNT)

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
}
_compile_kernel = njit(cache=True, nogil=True, **_OPTIONS)
# Only kernels call the helpers, so they need no cache or Python wrappers, which would double the compilation time.
_compile_helper = njit(no_cpython_wrapper=True, **_OPTIONS)


@_compile_helper
def _allocate_workspace(size: int) -> tuple[IntArray, FloatArray, FloatArray, FloatArray]:
    capacity = size + 4 * _MIRROR_COUNT
    spline_shape = _ROW_COUNT, capacity
    return np.empty(capacity, np.int64), np.empty(spline_shape), np.empty(spline_shape), np.empty(size)


@_compile_helper
def _find_extrema(signal: FloatArray, extrema: IntArray) -> tuple[int, float]:
    """Store the indices of the alternating extrema; return their count, and +1 if the first is a maximum, else −1.

    A plateau is one extremum at its midpoint, unless it touches an end.
    """
    size = len(signal)
    start = 1
    while start < size and signal[start] == signal[0]:
        start += 1
    if start == size:
        return 0, 1.0
    is_rising = signal[start] > signal[0]
    first_sign = 1.0 if is_rising else -1.0
    count = 0
    for i in range(start, size - 1):
        step = signal[uint64(i + 1)] - signal[uint64(i)]
        if step != 0:
            extrema[uint64(count)] = start + i
            count += (step > 0) != is_rising
            is_rising = step > 0
            start = i + 1
    for i in range(count):
        half = extrema[i] >> 1
        extrema[i] = half + (extrema[i] & half & 1)  # the midpoint, rounded half to even
    return count, first_sign


@_compile_helper
def _find_mirror_axis(signal: FloatArray, extrema: IntArray, count: int, sign: float, step: int) -> tuple[int, int]:
    """Return the index of the mirror axis at one end, and the rank from that end of the first mirrored extremum.

    `step` is 1 at the start and −1 at the end; `sign` is +1 if the outermost extremum is a maximum. The end sample has
    rank −1. The boundary rule is that of Rilling et al. (2003).
    """
    edge, outer = (0, 0) if step > 0 else (len(signal) - 1, count - 1)
    if sign * signal[edge] <= sign * signal[extrema[outer + step]]:
        return edge, -1
    nearest_last_knot = extrema[outer + step * (min(count - 1, 2 * _MIRROR_COUNT) - 1)]
    if step * (2 * extrema[outer] - nearest_last_knot - edge) > 0:
        return edge, 0
    return extrema[outer], 1


@_compile_helper
def _place_knots(
    signal: FloatArray, extrema: IntArray, count: int, first_sign: float, parity: int, spline: FloatArray
) -> int:
    """Store the knots of the envelope through the extrema whose rank has this `parity`; return their count."""
    knot_count = 0
    axis, nearest = _find_mirror_axis(signal, extrema, count, first_sign, 1)
    for i in range(min(nearest + 2 * _MIRROR_COUNT, count) - 1, nearest - 1, -1):
        if i & 1 == parity:
            index = extrema[i] if i >= 0 else 0
            spline[_X, knot_count], spline[_Y, knot_count] = 2 * axis - index, signal[index]
            knot_count += 1
    for i in range(parity, count, 2):
        spline[_X, knot_count], spline[_Y, knot_count] = extrema[i], signal[extrema[i]]
        knot_count += 1
    axis, nearest = _find_mirror_axis(signal, extrema, count, first_sign if count & 1 else -first_sign, -1)
    for i in range(count - 1 - nearest, max(count - 1 - nearest - 2 * _MIRROR_COUNT, -1), -1):
        if i & 1 == parity:
            index = extrema[i] if i < count else len(signal) - 1
            spline[_X, knot_count], spline[_Y, knot_count] = 2 * axis - index, signal[index]
            knot_count += 1
    return knot_count


@_compile_helper
def _build_boundary_row(spline: FloatArray, end: int, step: int, knot_count: int) -> tuple[float, float, float]:
    """Return the equation for the slopes at an end knot and its neighbor: not-a-knot, or natural for three knots."""
    outer_segment = min(end, end + step)
    outer_secant, inner_secant = spline[_SECANT, outer_segment], spline[_SECANT, outer_segment + step]
    if knot_count == 3:
        return 2.0, 1.0, 3 * outer_secant
    outer = abs(spline[_X, end + step] - spline[_X, end])
    inner = abs(spline[_X, end + 2 * step] - spline[_X, end + step])
    width = outer + inner
    return inner, width, ((outer + 2 * width) * inner * outer_secant + outer * outer * inner_secant) / width


@_compile_helper
def _start_elimination(spline: FloatArray, knot_count: int) -> tuple[float, float]:
    """Store the secant slope of each segment, and run the forward step of the Thomas algorithm for knot 0."""
    x, y, inverse_width, secant = spline[_X], spline[_Y], spline[_INVERSE_WIDTH], spline[_SECANT]
    for i in range(knot_count - 1):
        inverse_width[i] = 1.0 / (x[i + 1] - x[i])
        secant[i] = (y[i + 1] - y[i]) * inverse_width[i]
    diagonal, off_diagonal, rhs = _build_boundary_row(spline, 0, 1, knot_count)
    spline[_RATIO, 0], spline[_SLOPE, 0] = off_diagonal / diagonal, rhs / diagonal
    return spline[_RATIO, 0], spline[_SLOPE, 0]


@_compile_helper
def _eliminate_row(spline: FloatArray, i: int, previous: tuple[float, float]) -> tuple[float, float]:
    """Run the forward step of the Thomas algorithm for the slope at knot i + 1."""
    before, after = spline[_X, i + 1] - spline[_X, i], spline[_X, i + 2] - spline[_X, i + 1]
    pivot = 2 * (before + after) - after * previous[0]
    rhs = 3 * (after * spline[_SECANT, i] + before * spline[_SECANT, i + 1])
    ratio, slope = before / pivot, (rhs - after * previous[1]) / pivot
    spline[_RATIO, i + 1], spline[_SLOPE, i + 1] = ratio, slope
    return ratio, slope


@_compile_helper
def _back_substitute(spline: FloatArray, knot_count: int) -> None:
    """Solve for the knot slopes, then derive the cubic Hermite coefficients of each segment."""
    slope, ratio, secant, inverse_width = spline[_SLOPE], spline[_RATIO], spline[_SECANT], spline[_INVERSE_WIDTH]
    last = knot_count - 1
    diagonal, off_diagonal, rhs = _build_boundary_row(spline, last, -1, knot_count)
    next_slope = slope[last] = (rhs - off_diagonal * slope[last - 1]) / (diagonal - off_diagonal * ratio[last - 1])
    for i in range(last - 1, -1, -1):
        next_slope = slope[uint64(i)] = slope[uint64(i)] - ratio[uint64(i)] * next_slope
    for i in range(last):
        curvature = (slope[i] + slope[i + 1] - 2 * secant[i]) * inverse_width[i]
        spline[_QUADRATIC, i] = (secant[i] - slope[i]) * inverse_width[i] - curvature
        spline[_CUBIC, i] = curvature * inverse_width[i]


@_compile_helper
def _fit_envelopes(even: FloatArray, even_count: int, odd: FloatArray, odd_count: int) -> None:
    """Fit both cubic splines. The two solves are interleaved to hide the latency of their divisions."""
    even_row, odd_row = _start_elimination(even, even_count), _start_elimination(odd, odd_count)
    for i in range(max(even_count, odd_count) - 2):
        if i < even_count - 2:
            even_row = _eliminate_row(even, i, even_row)
        if i < odd_count - 2:
            odd_row = _eliminate_row(odd, i, odd_row)
    _back_substitute(even, even_count)
    _back_substitute(odd, odd_count)


@_compile_helper
def _add_half_envelope(spline: FloatArray, knot_count: int, starts: IntArray, mean: FloatArray) -> None:
    """Add half of the spline to (N,) `mean`; `starts` is scratch space."""
    size = len(mean)
    if knot_count * _SHORT_SEGMENT_LENGTH < size:
        for segment in range(knot_count - 1):
            stop = size if segment == knot_count - 2 else min(int(spline[_X, segment + 1]), size)
            for i in range(max(int(spline[_X, segment]), 0), stop):
                mean[uint64(i)] += 0.5 * _evaluate_spline(spline, segment, i)
        return
    # A loop per short segment would cause branch mispredictions, so each sample looks up its segment instead.
    for i in range(size):
        starts[i] = 0
    for segment in range(knot_count - 1):
        starts[uint64(min(max(int(spline[_X, segment]), 0), size))] = segment
    segment = 0
    for i in range(size):
        segment = max(segment, starts[i])
        mean[i] += 0.5 * _evaluate_spline(spline, segment, i)


@_compile_helper
def _evaluate_spline(spline: FloatArray, segment: int, index: int) -> float:
    """Evaluate the cubic of `segment` at sample `index` by Horner's rule."""
    j = uint64(segment)
    t = index - spline[_X, j]
    return spline[_Y, j] + t * (spline[_SLOPE, j] + t * (spline[_QUADRATIC, j] + t * spline[_CUBIC, j]))


@_compile_helper
def _count_zero_crossings(signal: FloatArray) -> int:
    count = int(signal[0] == 0)
    for i in range(len(signal) - 1):
        count += (signal[i] * signal[i + 1] < 0) | ((signal[i + 1] == 0) & (signal[i] != 0))
    return count


@_compile_helper
def _has_converged(mode: FloatArray, mean: FloatArray) -> bool:
    """Apply PyEMD's energy-ratio, scaled-variance and standard-deviation tests to the subtracted envelope `mean`."""
    energy = change_energy = input_energy = 0.0
    for i in range(len(mode)):
        energy += mode[i] * mode[i]
        change_energy += mean[i] * mean[i]
        input_energy += (mode[i] + mean[i]) * (mode[i] + mean[i])
    if energy < 1e-10:
        return False
    if change_energy < 0.2 * input_energy:
        return True
    low, high, relative = np.inf, -np.inf, 0.0
    for i in range(len(mode)):
        low, high = min(low, mode[i] + mean[i]), max(high, mode[i] + mean[i])
        relative += (mean[i] / mode[i]) ** 2
    return change_energy < 0.001 * (high - low) or relative < 0.2


@_compile_helper
def _sift(mode: FloatArray, workspace: tuple[IntArray, FloatArray, FloatArray, FloatArray], max_sifts: int) -> int:
    """Reduce a signal to its first intrinsic mode function in place; return its extremum count, or _TREND."""
    extrema, even, odd, mean = workspace
    count, first_sign = _find_extrema(mode, extrema)
    for _iteration in range(max_sifts):
        if count < 3:
            return _TREND
        even_count = _place_knots(mode, extrema, count, first_sign, 0, even)
        odd_count = _place_knots(mode, extrema, count, first_sign, 1, odd)
        _fit_envelopes(even, even_count, odd, odd_count)
        for i in range(len(mode)):
            mean[i] = 0.0
        _add_half_envelope(even, even_count, extrema, mean)
        _add_half_envelope(odd, odd_count, extrema, mean)
        straddles_zero = True
        for i in range(even_count):
            straddles_zero &= first_sign * even[_Y, i] >= 0
        for i in range(odd_count):
            straddles_zero &= first_sign * odd[_Y, i] <= 0
        for i in range(len(mode)):
            mode[i] -= mean[i]
        count, first_sign = _find_extrema(mode, extrema)
        if straddles_zero and abs(count - _count_zero_crossings(mode)) < 2 and _has_converged(mode, mean):
            break
    return count


@_compile_helper
def _is_negligible(residual: FloatArray, min_range: float, min_total: float) -> bool:
    low, high, total = np.inf, -np.inf, 0.0
    for value in residual:
        low, high, total = min(low, value), max(high, value), total + abs(value)
    return high - low < min_range or total < min_total


@_compile_kernel
def extract_modes(signal: FloatArray, modes: FloatArray, max_sifts: int) -> int:
    """Run EMD (Huang et al., 1998) into the rows of (K, N) `modes`, fastest first; return how many were filled."""
    size = len(signal)
    workspace, residual = _allocate_workspace(size), signal.copy()
    for k in range(len(modes)):
        for i in range(size):
            modes[k, i] = residual[i]
        extremum_count = _sift(modes[k], workspace, max_sifts)
        if extremum_count == _TREND:
            return k
        for i in range(size):
            residual[i] -= modes[k, i]
        if _is_negligible(residual, 0.001, 0.005):
            return k + (extremum_count > 2)
    return len(modes)


@_compile_kernel
def extract_fastest_modes(residuals: FloatArray, max_sifts: int) -> FloatArray:
    """Subtract and return the fastest mode of each row of (trials, N) `residuals`. A row's trend is its last mode."""
    modes, workspace = residuals.copy(), _allocate_workspace(residuals.shape[1])
    for row in range(len(residuals)):
        is_trend = _sift(modes[row], workspace, max_sifts) == _TREND
        for i in range(residuals.shape[1]):
            if is_trend:
                modes[row, i] = residuals[row, i]
            residuals[row, i] -= modes[row, i]
    return modes


@_compile_kernel
def run_ceemdan_stage(
    residual: FloatArray, noises: FloatArray, noise_std: float, averages_modes: bool, max_sifts: int, mode: FloatArray
) -> bool:
    """Move the next CEEMDAN mode from `residual` to `mode`; return False if there is none.

    (trials, ≥ N) `noises` holds this stage's mode of each trial's noise, of which the last N samples are used.
    With `averages_modes` the result is the mean of the trials' first modes, as in every stage of Torres et al. (2011)
    and the first of Colominas et al. (2014).
    """
    size, trial_count = len(residual), len(noises)
    workspace, trial, total = _allocate_workspace(size), residual.copy(), np.zeros(size)
    if _is_negligible(residual, 0.01, 0.05) or _sift(trial, workspace, max_sifts) < 3:
        return False
    mean = variance = 0.0
    for i in range(size):
        mean += residual[i] / size
    for i in range(size):
        variance += (residual[i] - mean) ** 2 / size
    amplitude = noise_std * np.sqrt(variance)
    for row in range(trial_count):
        noise = noises[row, noises.shape[1] - size :]
        for i in range(size):
            trial[i] = residual[i] + amplitude * noise[i]
        if _sift(trial, workspace, max_sifts) > 2:
            for i in range(size):
                total[i] += trial[i]
        if not averages_modes:
            # The mode is the residual minus the trials' local means, which include the added noise.
            for i in range(size):
                total[i] -= amplitude * noise[i]
    for i in range(size):
        mode[i] = total[i] / trial_count
        residual[i] -= mode[i]
    return True
