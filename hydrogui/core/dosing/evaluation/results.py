"""The results of evaluating a model on the test period."""

from dataclasses import dataclass

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.advice import Advice, DoseCurve, PredictionInterval


@dataclass(frozen=True)
class ErrorMetrics:
    mae: float
    rmse: float
    r2: float | None


@dataclass(frozen=True, eq=False)
class OutletScore:
    """One outlet over the test period, aligned with the doses that produced it."""

    measured: FloatArray
    predicted: PredictionInterval  # under the applied doses
    errors: dict[str, ErrorMetrics]  # "model", "persistence" and "ridge"; empty without measurements
    coverage: float | None  # of the prediction interval; compare with `NOMINAL_COVERAGE`
    low_dose_coverage: float | None  # in the 20 % of steps with the lowest doses relative to the trend
    measured_compliance: float | None  # under the applied doses
    predicted_compliance: float | None  # under the advice, by the predicted center
    verified_compliance: float | None  # under the advice, with the safety margin
    reading_count: int = 0  # behind `measured_compliance`; 0 in format 1, which scored cleaned step means


@dataclass(frozen=True)
class IntervalEstimate:
    """A point estimate with a 90 % confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Savings:
    """The advised doses compared with the applied ones. An estimate, not a measurement."""

    is_supported: bool  # if False, no saving may be claimed
    mean_applied_dose: float  # mg/L
    mean_advised_dose: float
    fraction: IntervalEstimate  # negative where the advice uses more
    kg_per_day: IntervalEstimate | None  # on the dose basis
    cost_per_day: IntervalEstimate | None
    duration_days: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    advice: Advice  # over the test period
    applied_doses: FloatArray  # mg/L
    dose_errors: dict[str, ErrorMetrics]  # of the advice ("model"), "persistence" and "ridge" against `applied_doses`
    outlets: dict[str, OutletScore]
    savings: Savings | None  # None if the test period has no doses
    response_curves: dict[str, DoseCurve]  # for each of `reference_conditions`
    reference_conditions: dict[str, dict[str, float]]  # "clear", "typical" and "storm" raw water
    feature_importance: dict[str, float]  # by input column, largest first; sums to 1
    is_advice_in_sample: bool = (
        False  # `advice` and `savings` are those of the model after its refit on the test period
    )
