"""A conventional feedback trim, the baseline for closed-loop advice."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class TrimSettings:
    setpoint: float  # as a fraction of the turbidity limit
    gain: float  # per hour and log error
    high_gain_ratio: float  # applied more than 10 % above the setpoint
    raise_deadband: float  # in log dose
    lower_deadband: float


# The first is tuned for saving in calm water. The second is tuned like the advice, on the same plants and objective.
TRIMS = {
    "lean trim": TrimSettings(0.86, 0.08, 3, 0.025, 0.05),
    "tuned trim": TrimSettings(0.78, 0.027, 4.5, 0.042, 0.075),
}


class FeedbackTrim:
    """A regression of log dose on log turbidity and temperature, plus the integral of the outlet's log error."""

    def __init__(self, simulation, training_hours, settings):
        log = simulation.log.slice_steps(0, training_hours)
        features, doses = self._build_features(log), np.log(log["pac"])
        is_known = np.isfinite(features.sum(axis=1) + doses)
        self.coefficients = np.linalg.lstsq(features[is_known], doses[is_known])[0]
        self.settings, self.setpoint = settings, settings.setpoint * simulation.settings.turbidity_limit
        self.integral, self.dose = -0.15, simulation.doses[training_hours - 1]  # starts near its usual value

    @staticmethod
    def _build_features(log):
        return np.column_stack([np.ones(len(log)), np.log(log["raw_ntu"]), log["temp_c"]])

    def __call__(self, log):
        settings, error = self.settings, np.nan_to_num(np.log(log["out_ntu"][-2] / self.setpoint)).clip(-0.5, 0.5)
        gain = settings.gain * (settings.high_gain_ratio if error > np.log(1.1) else 1)
        self.integral = np.clip(self.integral + gain * error, -1, 0.6)
        change = self._build_features(log)[-1] @ self.coefficients + self.integral - np.log(self.dose)
        if change > settings.raise_deadband or change < -settings.lower_deadband:
            self.dose = round(float(np.clip(self.dose * np.exp(change), 2, 100)), 2)
        return self.dose
