"""The fitted parameters from which advice is computed. Does not import torch."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.model.dose_effect import DoseEffect
from hydrogui.core.dosing.model.dose_history import DoseHistory
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import (
    MAX_IMPUTATION_STEPS,
    ColumnScaler,
    Problems,
    ScaledLog,
    screen_log,
    suppress_spikes,
)
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.timeseries import ProcessLog

NOMINAL_COVERAGE = 0.9  # of the prediction interval
LOG_DOSE_MARGIN = 0.02  # errors at the applied doses understate those at other doses


@dataclass(frozen=True, eq=False)
class Margins:
    """Quantiles of the cross-validated errors, in units of Net2's predicted spread."""

    prediction_interval: FloatArray  # (2, outlets)
    safety_interval: FloatArray  # (2, outlets): wider; a dose passes if both bounds meet the limits
    log_dose_margin: float  # turbidity must also pass at a log dose this much lower


def create_default_margins(outlet_count: int) -> Margins:
    signs = np.outer([-1.0, 1.0], np.ones(outlet_count))
    return Margins(2 * signs, 3.4 * signs, LOG_DOSE_MARGIN)


@dataclass(frozen=True, eq=False)
class Advisor:
    plant: Plant
    settings: TrainingSettings
    scalers: dict[str, ColumnScaler]
    dose_history: DoseHistory
    dose_effect: DoseEffect
    weights: bytes  # safetensors
    margins: Margins
    feedforward_margins: Margins  # for predictions without recent outlet readings

    @property
    def dose_scaler(self) -> ColumnScaler:
        return self.scalers[self.plant.dose.column]

    @property
    def controlled_mask(self) -> BoolArray:
        return np.array([column in self.dose_effect.controlled_columns for column in self.plant.outlet_columns])

    @property
    def window_length(self) -> int:
        return self.settings.window_steps + max(self.plant.delay_steps)

    @property
    def history_steps(self) -> int:
        """The number of earlier steps that can affect a step's advice."""
        sensors = [scaler.sensor for scaler in self.scalers.values()]
        screening_steps = max((sensor.flat_line_steps or 0) + sensor.timeout_steps for sensor in sensors)
        return self.window_length + screening_steps + MAX_IMPUTATION_STEPS + 4

    def unscale_row(self, columns: tuple[str, ...], row: FloatArray) -> dict[str, float]:
        return {column: float(self.scalers[column].unscale(row[index])) for index, column in enumerate(columns)}

    def preprocess_log(self, log: ProcessLog, filter_spikes: bool = True) -> tuple[ScaledLog, Problems]:
        """Screen `log` for advice. Only the guarded method filters spikes."""
        screened = screen_log(log, self.plant, self.scalers)
        is_filtered = filter_spikes and self.settings.is_guarded
        return suppress_spikes(log, self.plant, self.scalers, *screened) if is_filtered else screened
