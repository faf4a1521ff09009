"""Training settings, stages and per-epoch losses."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _

TrainingMethod = Literal["guarded", "published"]
TRAINING_METHODS = {"guarded": N_("Guarded"), "published": N_("Published")}
ENSEMBLE_SIZE = 4  # Net2 members of a guarded model, and cross-validation folds
NETWORK_COMPONENTS = {"net1": N_("Net1"), "encoder": N_("Net2 encoder"), "decoder": N_("Net2 decoder")}


@dataclass(frozen=True)
class TrainingStage:
    title: str
    trained_components: tuple[str, ...]  # keys of `NETWORK_COMPONENTS`

    @property
    def frozen_components(self) -> tuple[str, ...]:
        return tuple(name for name in NETWORK_COMPONENTS if name not in self.trained_components)


TRAINING_STAGES = {
    "net1": TrainingStage(N_("Net1 alone"), ("net1",)),
    "net2": TrainingStage(N_("Net2 alone"), ("encoder", "decoder")),
    "joint-net2": TrainingStage(N_("Joint 1: Net2"), ("encoder", "decoder")),
    "joint-net1": TrainingStage(N_("Joint 2: Net1"), ("net1",)),
    "joint-decoder": TrainingStage(N_("Joint 3: Net2's decoder"), ("decoder",)),
}


@dataclass(frozen=True)
class EpochLoss:
    """Published through `Progress` after each epoch."""

    stage: str  # a key of `TRAINING_STAGES`
    epoch: int  # from 1
    training_loss: float
    validation_loss: float
    frozen_components: tuple[str, ...]  # keys of `NETWORK_COMPONENTS`


@dataclass(frozen=True)
class JarTest:
    raw_water: dict[str, float]  # by column; omitted columns take their training mean
    doses: tuple[float, ...]  # mg/L
    turbidities: tuple[float, ...]  # settled, NTU

    def __post_init__(self) -> None:
        if len(self.doses) != len(self.turbidities):
            raise InputError(_("A jar test needs one turbidity for each dose."))
        if not all(0 <= value < 1e6 for value in (*self.doses, *self.turbidities)):
            raise InputError(_("A jar test's doses and turbidities must be numbers of 0 or more."))


@dataclass(frozen=True)
class CleaningSettings:
    three_sigma: bool = False  # the paper's rule, which also removes storms


@dataclass(frozen=True)
class TrainingSettings:
    method: TrainingMethod = "guarded"
    test_from: datetime | None = None  # None holds out the last 13.5 % of the log, as in the paper
    cleaning: CleaningSettings = field(default_factory=CleaningSettings)  # `published` always uses the 3σ rule
    jar_tests: tuple[JarTest, ...] = ()
    window_steps: int = 24  # the length of the networks' input sequence
    hidden_size: int = 16
    epochs: int = 24  # the maximum for a single-network stage; a joint stage runs a quarter of it
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in TRAINING_METHODS:
            message = _("The method must be guarded or published, not {method}.")
        elif not 4 <= self.window_steps <= 168:
            message = _("The window must be between 4 and 168 steps, not {window_steps}.")
        elif not 2 <= self.hidden_size <= 256:
            message = _("The hidden size must be between 2 and 256, not {hidden_size}.")
        elif not 1 <= self.epochs <= 1000:
            message = _("The number of epochs must be between 1 and 1000, not {epochs}.")
        elif not 0 <= self.seed < 2**32:
            message = _("The seed must be between 0 and 4294967295, not {seed}.")
        else:
            return
        raise InputError(message.format(**vars(self)))

    @property
    def is_guarded(self) -> bool:
        return self.method == "guarded"
