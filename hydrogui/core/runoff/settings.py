"""The settings of comparisons and forecasts."""

from dataclasses import dataclass, field, replace
from datetime import date
from numbers import Integral
from typing import Literal, get_args

from hydrogui.core.decomposition import DecompositionMethod, DecompositionTuning, validate_choice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.hindcast_settings import HindcastSettings
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.timeseries import WARM_UP_MONTHS, Month, StationRecord, format_month

EvaluationProtocol = Literal["past-only", "published"]
TrainingPeriod = Literal["automatic", "whole", "from"]

PAPER_MODELS = ("lssvm", "emd-lssvm", "ceemdan-lssvm", "vmd-lssvm")
BASELINES = ("climatology", "persistence")
MODELS = (*PAPER_MODELS, "best", *BASELINES)
DECOMPOSITION_METHODS: dict[str, DecompositionMethod] = {
    f"{name}-lssvm": name for name in get_args(DecompositionMethod)
}

MAX_LEAD = 12  # months
MAX_ISSUE_DAY = 30  # day 31 completes every month
MIN_OBSERVED_MONTHS = 108
DEFAULT_TEST_MONTHS: dict[EvaluationProtocol, int] = {"past-only": 120, "published": 24}


def count_default_test_months(month_count: int, protocol: EvaluationProtocol = "past-only") -> int:
    return min(DEFAULT_TEST_MONTHS[protocol], month_count // 4, month_count - WARM_UP_MONTHS)


@dataclass(frozen=True)
class ModelSetup:
    """The model configuration. A comparison and a forecast with equal setups give equal predictions."""

    tuning: DecompositionTuning = field(default_factory=DecompositionTuning)
    predictors: tuple[str, ...] = ()  # names of series, for the stations without an entry in `station_predictors`
    training_period: TrainingPeriod = "automatic"  # "automatic" excludes the months before a regime change
    training_start: Month | None = None  # required by training_period="from"
    station_predictors: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by station
    suggests_predictors: bool = False  # add suggested ones for the stations without an entry in `station_predictors`
    outlook: str = ""  # the series of archived precipitation outlooks, for the stations without their own entry
    station_outlooks: dict[str, str] = field(default_factory=dict)  # by station; "" selects none

    def __post_init__(self) -> None:
        object.__setattr__(self, "predictors", tuple(dict.fromkeys(self.predictors)))
        validate_choice("training_period", self.training_period, get_args(TrainingPeriod))
        if (self.training_period == "from") != (self.training_start is not None):
            message = _("training_start ({start}) must be set if and only if training_period ({period}) is 'from'.")
            raise InputError(message.format(start=self.training_start, period=self.training_period))

    def get_predictors(self, station: str) -> tuple[str, ...]:
        """Return the predictors requested for `station`, which exclude the station itself and the outlook archives."""
        names = dict.fromkeys(self.station_predictors.get(station, self.predictors))
        return tuple(name for name in names if name != station and name not in self.outlook_names)

    def get_outlook(self, station: str) -> str:
        return self.station_outlooks.get(station, self.outlook)

    @property
    def outlook_names(self) -> set[str]:
        return {self.outlook, *self.station_outlooks.values()} - {""}


@dataclass(frozen=True)
class ComparisonSettings:
    stations: tuple[str, ...] = ()  # empty selects every station that is not a predictor
    models: tuple[str, ...] = PAPER_MODELS  # the baselines are always added
    protocol: EvaluationProtocol = "past-only"  # "published" adds hindcasts to the past-only backtests
    test_months: int | None = None  # None is DEFAULT_TEST_MONTHS, or the last quarter of a short record
    lead_count: int = 1
    setup: ModelSetup = field(default_factory=ModelSetup)
    issue_day: int | None = None  # issue at the end of this day of each test month; None is before the month begins
    test_from: Month | None = None  # the first test month, instead of `test_months`
    test_to: Month | None = None  # the last test month; later data is ignored
    hindcast: HindcastSettings = field(default_factory=HindcastSettings)

    def __post_init__(self) -> None:
        _validate_common_fields(self)
        day = self.issue_day
        if day is not None and not (isinstance(day, Integral) and 1 <= day <= MAX_ISSUE_DAY):
            message = _("The issue day must be from 1 to {maximum}, not {value}. Omit it for issues at month end.")
            raise InputError(message.format(maximum=MAX_ISSUE_DAY, value=day))
        validate_choice("protocol", self.protocol, get_args(EvaluationProtocol))
        if self.test_from is not None and self.test_months is not None:
            raise InputError(_("Give the first test month or the number of test months, not both."))
        if self.test_from is not None and self.test_to is not None and self.test_to < self.test_from:
            message = _("The test period cannot end in {end}, before it starts in {start}.")
            raise InputError(message.format(start=format_month(self.test_from), end=format_month(self.test_to)))
        if self.test_months is not None and (not isinstance(self.test_months, Integral) or self.test_months < 1):
            message = _("The test period must be a whole number of months, at least 1, not {value}.")
            raise InputError(message.format(value=self.test_months))


@dataclass(frozen=True)
class ForecastSettings:
    stations: tuple[str, ...] = ()  # empty selects every station that is not a predictor
    models: tuple[str, ...] = ("best",)
    lead_count: int = MAX_LEAD
    include_backtest: bool = False
    setup: ModelSetup = field(default_factory=ModelSetup)
    issue_date: date | None = None  # later data are ignored; None is the last day with data at any station of `basin`
    headline_month: Month | None = None  # None is the first month that is not complete at the issue date
    headline_offset: int = 0  # months after that default, which a monthly routine can keep
    typed_outlook: TypedOutlook | None = None  # replaces the archive's outlook for the same month
    basin: tuple[str, ...] = ()  # the stations that share one issue date and target month; empty is `stations`
    normal_years: tuple[int, int] | None = None  # of `typed_outlook` and the scenarios; None is the last 30 years

    def __post_init__(self) -> None:
        _validate_common_fields(self)

    def has_precipitation(self, record: StationRecord) -> bool:
        return bool(self.setup.outlook_names) or any(series.kind == "precipitation" for series in record.series)

    def with_normal_years(self, normal_years: tuple[int, int] | None, record: StationRecord | None) -> ForecastSettings:
        """Set `normal_years` only if `record` has precipitation; otherwise it cannot invalidate a forecast."""
        return replace(self, normal_years=normal_years if record and self.has_precipitation(record) else None)


def _validate_common_fields(settings: ComparisonSettings | ForecastSettings) -> None:
    """Remove duplicate stations and models, and validate `models` and `lead_count`."""
    for name in ("stations", "models"):
        object.__setattr__(settings, name, tuple(dict.fromkeys(getattr(settings, name))))
    if not settings.models:
        raise InputError(_("Choose at least one model."))
    for model in settings.models:
        if model not in MODELS:
            message = _("There is no model called {name}. The models are: {names}.")
            raise InputError(message.format(name=model, names=", ".join(MODELS)))
    if not isinstance(settings.lead_count, Integral) or not 1 <= settings.lead_count <= MAX_LEAD:
        message = _("The lead must be a whole number of months from 1 to {maximum}, not {value}.")
        raise InputError(message.format(maximum=MAX_LEAD, value=settings.lead_count))
