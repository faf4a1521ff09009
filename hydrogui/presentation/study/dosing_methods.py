"""Writes the methods paragraphs of the dosing study, which state every setting."""

from hydrogui.core.dosing import TRAINING_STAGES, DosingModel
from hydrogui.core.dosing.model import NOMINAL_COVERAGE
from hydrogui.core.dosing.settings import ENSEMBLE_SIZE
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import format_duration
from hydrogui.core.version import __version__
from hydrogui.presentation.dosing import labels
from hydrogui.presentation.formatting import format_bool, format_list, format_timestamp
lazy from hydrogui.core.dosing.model import losses, trainer


def describe_methods(guarded: DosingModel, published: DosingModel) -> list[str]:
    plant, settings = published.plant, published.settings
    first, test_start, last = map(format_timestamp, published.split_times)
    data = _(
        "The study follows the two-stage dosing method of Liu, Zhou, Zhang and Chen, on {log}, with hydrogui "
        "{version}. The log is averaged to steps of {step}, and outlet water is matched to the raw water and dose of "
        "{delay} before. The raw-water inputs are {inputs}. The models are trained from {first}, and tested from "
        "{test_start} to {last}. Every figure and table is from that held-out period."
    ).format(
        log=labels.format_log_name(published.recent_log),
        version=__version__,
        step=format_duration(plant.step_seconds),
        delay=format_duration(plant.delay_seconds),
        inputs=format_list(labels.format_column_title(plant, column) for column in plant.raw_columns),
        first=first,
        test_start=test_start,
        last=last,
    )
    targets = (
        f"{labels.format_column_title(plant, outlet.column)} {target:g}"
        for outlet in plant.outlets
        if (target := plant.compute_target(outlet)) is not None
    )
    method = _(
        "In the published method, values beyond 3σ and gaps are replaced by a moving mean. Net1, a one-layer LSTM, "
        "proposes the dose, and Net2, an LSTM encoder-decoder, predicts the outlet water, each from n = {window} steps "
        "with a hidden size of {hidden_size}. They are trained separately on the mean squared error, and then jointly "
        "towards constant targets ({targets}), with a penalty of λ = {penalty} on exceeding an upper limit's target."
    ).format(
        window=settings.window_steps,
        hidden_size=settings.hidden_size,
        targets=format_list(targets),
        penalty=losses.EXCEEDANCE_PENALTY,
    )
    training = _(
        "The optimiser is AdamW with seed {seed}, and the initial learning rates are: {rates}. A separate stage runs "
        "at most {epochs} epochs of {updates} updates, and a joint stage a quarter as many; a stage stops after "
        "{stopping_epochs} epochs without a lower validation loss."
    ).format(
        seed=settings.seed,
        rates=format_list(
            f"{rate:g} ({_(TRAINING_STAGES[name].title)})" for name, rate in trainer.LEARNING_RATES.items()
        ),
        epochs=settings.epochs,
        updates=trainer.UPDATES_PER_EPOCH,
        stopping_epochs=trainer.EARLY_STOPPING_EPOCHS,
    )
    alternative = _(
        "The guarded method, hydrogui's default, is shown beside it with the same settings (3σ rule: {three_sigma}). "
        "It fits {member_count} forms of Net2 to measurements only, and verifies each advised dose against the limits "
        "with a safety margin. The {coverage:.0%} prediction intervals come from validation errors. The change in "
        "coagulant use is weighted by flow where it is logged, and its interval is a bootstrap of three-day blocks."
    ).format(
        three_sigma=format_bool(guarded.settings.cleaning.three_sigma).lower(),
        member_count=ENSEMBLE_SIZE,
        coverage=NOMINAL_COVERAGE,
    )
    return [data, method, training, alternative]
