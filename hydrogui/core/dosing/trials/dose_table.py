"""A dose table by raw turbidity and temperature, and its inference from the doses in a log."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

_TEMPERATURE_PATTERN = re.compile(r"temp|温|°\s?[cf]|℃|℉|^w?t(_?[cfw])?$", re.IGNORECASE)
_AIR_PATTERN = re.compile(r"(?<![a-z])air|ambient|气温|室温", re.IGNORECASE)
_MAX_CUT_COUNTS = (11, 3)  # for turbidity and temperature
_MIN_BAND_ROWS = 20
_MIN_RELATIVE_GAIN = 0.08  # the fraction of the remaining squared error that a cut must remove
_MIN_GAIN = 1e-4  # in mean squared log dose
_CELL_QUANTILE = 0.7  # above the median, because operators who vary the dose do so for a reason


@dataclass(frozen=True)
class DoseTable:
    """A band includes its upper bound, and the last band of each axis is unbounded."""

    turbidity_bounds: tuple[float, ...]
    temperature_bounds: tuple[float, ...]
    doses: tuple[tuple[float, ...], ...]  # mg/L, as (turbidity bands, temperature bands)

    def __post_init__(self) -> None:
        bounds = (self.turbidity_bounds, self.temperature_bounds)
        has_shape = [len(row) for row in self.doses] == [len(bounds[1]) + 1] * (len(bounds[0]) + 1)
        is_sorted = all(low < high for axis in bounds for low, high in pairwise(axis))
        if not (has_shape and is_sorted and all(0 <= dose < 1e6 for row in self.doses for dose in row)):
            raise InputError(_("A dose table needs rising bounds, and a dose of 0 or more in every cell."))

    def find_cells(self, turbidity: FloatArray, temperature: FloatArray) -> tuple[IntArray, IntArray]:
        """Return the band indices of each reading. NaN is in the last band."""
        rows = np.searchsorted(self.turbidity_bounds, turbidity - 1e-9)
        return rows, np.searchsorted(self.temperature_bounds, temperature - 1e-9)

    def get_doses(self, turbidity: FloatArray, temperature: FloatArray) -> FloatArray:
        """Return NaN without a turbidity, and the highest dose of the turbidity band without a temperature."""
        doses, (rows, columns) = np.array(self.doses), self.find_cells(turbidity, temperature)
        values = np.where(np.isnan(temperature), doses.max(axis=1)[rows], doses[rows, columns])
        return np.where(np.isnan(turbidity), np.nan, values)


def find_temperature_column(plant: Plant) -> str:
    """Return the raw-water column whose header names a water temperature, or ""."""
    columns = (column for column in plant.raw_columns if not _AIR_PATTERN.search(column))
    return next(filter(_TEMPERATURE_PATTERN.search, columns), "")


def round_dose_up(doses: FloatArray) -> FloatArray:
    """Round up to 0.1 mg/L, or to 0.01 mg/L below 3 mg/L."""
    scale = np.where(doses < 3, 100, 10)
    return np.ceil((doses * scale).round(6)) / scale


def round_significant(values: FloatArray, digits: int = 2) -> FloatArray:
    return np.array([float(f"{value:.{digits}g}") for value in values])


def infer_dose_table(turbidity: FloatArray, temperature: FloatArray, dose: FloatArray) -> DoseTable:
    """Fit a table to logged steps (rows,), by greedily adding the cut that most reduces the squared log-dose error."""
    is_valid = np.isfinite(turbidity) & (dose > 0)
    has_temperature = np.isfinite(temperature[is_valid]).mean() > 0.5
    is_valid &= np.isfinite(temperature) | ~has_temperature
    axes, dose = (turbidity[is_valid], np.nan_to_num(temperature[is_valid])), dose[is_valid]
    # Tables have round bounds. Geometric spacing also covers the sparse storm readings.
    grid = np.geomspace(max(np.quantile(axes[0], 0.005), 0.01), max(axes[0].max(), 0.02), 400)
    candidates = [(0, cut) for cut in np.unique(round_significant(grid)).tolist()]
    candidates += [(1, cut) for cut in np.unique(np.quantile(axes[1], np.linspace(0, 1, 60)).round()).tolist()]
    log_dose, cuts = np.log(dose) - np.log(dose).mean(), list[tuple[int, float]]()

    def get_bounds(selected: list[tuple[int, float]], axis: int) -> tuple[float, ...]:
        return tuple(sorted(cut for cut_axis, cut in selected if cut_axis == axis))

    def compute_error(selected: list[tuple[int, float]]) -> float:
        bands = [np.searchsorted(get_bounds(selected, axis), axes[axis] - 1e-9) for axis in (0, 1)]
        for axis, max_count in enumerate(_MAX_CUT_COUNTS):
            count = len(get_bounds(selected, axis))
            if count > max_count or (count and np.bincount(bands[axis], minlength=count + 1).min() < _MIN_BAND_ROWS):
                return np.inf
        cells = bands[0] * (_MAX_CUT_COUNTS[1] + 1) + bands[1]
        explained = np.bincount(cells, log_dose) ** 2 / np.maximum(np.bincount(cells), 1)
        return float((log_dose @ log_dose - explained.sum()) / len(dose))

    while True:
        error, best = min((compute_error([*cuts, candidate]), candidate) for candidate in candidates)
        previous_error = compute_error(cuts)
        if previous_error - error < max(_MIN_RELATIVE_GAIN * previous_error, _MIN_GAIN):
            return _fill_cells(get_bounds(cuts, 0), get_bounds(cuts, 1), axes, dose)
        cuts.append(best)


def _fill_cells(
    turbidity_bounds: tuple[float, ...],
    temperature_bounds: tuple[float, ...],
    axes: tuple[FloatArray, FloatArray],
    dose: FloatArray,
) -> DoseTable:
    """A cell with few rows takes the dose of its whole turbidity band."""
    rows = np.searchsorted(turbidity_bounds, axes[0] - 1e-9)
    columns = np.searchsorted(temperature_bounds, axes[1] - 1e-9)
    doses = np.empty((len(turbidity_bounds) + 1, len(temperature_bounds) + 1))
    for row, column in np.ndindex(doses.shape):
        in_cell = (rows == row) & (columns == column)
        doses[row, column] = np.quantile(dose[in_cell if in_cell.sum() >= 5 else rows == row], _CELL_QUANTILE)
    return DoseTable(turbidity_bounds, temperature_bounds, tuple(map(tuple, round_dose_up(doses).tolist())))
