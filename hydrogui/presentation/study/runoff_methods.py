"""Writes the methods paragraphs of the runoff study, which state every setting."""

from hydrogui.core.decomposition import DecompositionTuning
from hydrogui.core.i18n import _
from hydrogui.core.runoff import REFERENCE_YEARS, HindcastSettings
from hydrogui.core.runoff.evaluation.hindcast import MAX_TRAINING_ROWS, SEARCH_ROW_COUNT
from hydrogui.core.runoff.models.modes import EMPIRICAL_MODE_COUNT, WINDOW_MONTHS
from hydrogui.core.runoff.models.regression import GAMMAS, SIGMAS
from hydrogui.core.runoff.study import RunoffStudy
from hydrogui.core.significance import SIGNIFICANCE_LEVEL
from hydrogui.core.version import __version__
from hydrogui.presentation.formatting import format_grid, format_list, join_sentences
from hydrogui.presentation.runoff.labels import describe_model_inputs, describe_unused_predictors
from hydrogui.presentation.study.runoff_tables import describe_bias_sign


def describe_methods(study: RunoffStudy) -> list[str]:
    settings = study.comparison.settings
    overview = _(
        "The study follows the VMD-LSSVM method of Lü, Zhao, Sang, Zhu and Zhang, on {source}, with hydrogui "
        "{version}. Each monthly record is decomposed, a least-squares support vector machine (LSSVM) predicts each "
        "mode and the residual one month ahead, and the predictions are summed; a negative sum is set to 0. As in the "
        "paper, the whole record is decomposed before it is split (Table S1), so the test results are a hindcast."
    ).format(source=study.comparison.source, version=__version__)
    tests = _(
        "Models are compared by two-sided Diebold–Mariano tests with the small-sample correction of Harvey, Leybourne "
        "and Newbold, at the {level:.0%} level after Holm's correction. The hindcast's verdict uses the squared error, "
        "and the past-only verdict uses the quantile (pinball) loss of the nine deciles."
    ).format(level=SIGNIFICANCE_LEVEL)
    return [
        overview,
        _describe_decompositions(settings.setup.tuning),
        _describe_lssvm(settings.hindcast),
        _describe_past_only(),
        *_describe_station_inputs(study),
        join_sentences([tests, describe_bias_sign(study.settings.positive_bias)]),
    ]


def _describe_decompositions(tuning: DecompositionTuning) -> str:
    settings = tuning.settings
    sources = {
        "default": _("VMD has K = {modes} modes and a bandwidth penalty α = {alpha:g}."),
        "manual": _("VMD has K = {modes} modes and a bandwidth penalty α = {alpha:g}, both set manually."),
        "ceemdan": _("VMD has as many modes as CEEMDAN finds in the record, and a bandwidth penalty α = {alpha:g}."),
        "suggested": _("VMD's K and α minimise the Bayesian information criterion of the training months' spectrum."),
    }
    initializations = {"uniform": _("evenly spaced"), "zero": _("at zero"), "random": _("at random")}
    variants = {
        "improved": _("the improved variant of Colominas et al. (2014)"),
        "original": _("the original variant of Torres et al. (2011)"),
    }
    templates = (
        sources[tuning.parameter_source],
        _(
            "Its dual step is τ = {tau:g}, its centre frequencies start {initialisation}, and it stops at a relative "
            "change of ε = {tolerance:g} or after {max_iterations} iterations."
        ),
        _("Its first mode is held at zero frequency.") if settings.dc else "",
        _(
            "CEEMDAN is {variant}, with {trials} trials, noise of {noise:g} standard deviations and seed {seed}. EMD "
            "and CEEMDAN use cubic-spline envelopes and PyEMD's stopping criteria, with at most {max_sifts} sifts per "
            "mode. A main spectral peak is the highest, or one at least a quarter as high that is significant against "
            "white noise at the 5 % level."
        ),
        _("The decompositions were computed by vmdpy and PyEMD.") if settings.engine == "reference" else "",
    )
    names = {"initialisation": initializations[settings.initialisation], "variant": variants[settings.variant]}
    return join_sentences(templates).format(**vars(settings) | names | {"modes": settings.vmd_mode_count})


def _describe_lssvm(settings: HindcastSettings) -> str:
    inputs = _("Each component is standardised on the training period and predicted from its last {count} values.")
    if settings.lags == "pacf":
        inputs = _(
            "Each component is standardised on the training period and predicted from its last L values, where L is "
            "the last lag up to {count} whose partial autocorrelation in the training period exceeds ±1.96 / √N."
        )
    search = _(
        "The kernel is exp(−‖x − x′‖² / 2σ²). σ (of {sigmas}) and the regularisation parameter γ (of {gammas}) "
        "minimise the leave-one-out error over the last {search_count} training months at most (Table S2). At most "
        "{max_count} months are fitted, and the training errors are those of the fitted values."
    ).format(
        sigmas=format_grid(settings.sigmas),
        gammas=format_grid(settings.gammas),
        search_count=SEARCH_ROW_COUNT,
        max_count=MAX_TRAINING_ROWS,
    )
    return join_sentences([inputs.format(count=settings.max_lag), search])


def _describe_past_only() -> str:
    return _(
        "The past-only models forecast the same test months from the data known at each issue date. For every month, "
        "the log anomalies of the preceding {window} months at most are decomposed again, EMD and CEEMDAN into "
        "{mode_count} modes. One LSSVM predicts the next anomaly from the last value of each mode, recent anomalies "
        "and the season. It is refitted each calendar year, with σ (of {sigmas}) and γ (of {gammas}) chosen by "
        "leave-one-out error, and its quantiles come from those errors. Climatology is the same calendar month of "
        "the preceding {years} years, and persistence repeats the last month."
    ).format(
        years=REFERENCE_YEARS,
        window=WINDOW_MONTHS,
        mode_count=EMPIRICAL_MODE_COUNT,
        sigmas=format_grid(SIGMAS),
        gammas=format_grid(GAMMAS),
    )


def _describe_station_inputs(study: RunoffStudy) -> list[str]:
    """Describe the inputs of the past-only models, in one paragraph for the stations that share them."""
    setup = study.comparison.settings.setup
    stations_by_text: dict[str, list[str]] = {}
    for station in study.stations:
        backtest = station.past_only["vmd-lssvm"]
        notes = describe_model_inputs(backtest.provenance, setup) + describe_unused_predictors(setup, [backtest])
        stations_by_text.setdefault(join_sentences(notes), []).append(station.name)
    template = _("Past-only at {stations}: {notes}")
    return [template.format(stations=format_list(names), notes=text) for text, names in stations_by_text.items()]
