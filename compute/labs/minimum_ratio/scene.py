"""Many small networks, each trained until its gradient is small, and the signs of their Hessians."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, Seed
from compute.labs.minimum_ratio.results import ChosenRun, LongerTraining, Runs
from compute.network.model import Activation, Network
from compute.optimizers.racer import MAX_STEPS, NetworkRacer, OptimizerName
from compute.surfaces.scene import SurfaceViewSettings

MAX_NETWORKS = 5000
MAX_PARAMETERS = 400
MAX_WORK = 10**12
FOLLOWED = 11  # Networks that are also trained for longer.

Width = Annotated[int, Field(ge=1, le=128)]
Scale = Annotated[float, Field(ge=1e-6, le=1000)]

RUNS = JobHandle[Runs]("runs", "compute.labs.minimum_ratio.jobs:runs")
LONGER = JobHandle[LongerTraining]("longer", "compute.labs.minimum_ratio.jobs:longer_training")
CHOSEN = JobHandle[ChosenRun]("chosen", "compute.labs.minimum_ratio.jobs:chosen_run")


class Training(NetworkRacer):
    """Full-batch training on the mean squared error."""

    optimizer: OptimizerName = Field(default="momentum", description="The update rule; any but `newton`.")
    lr: float = Field(default=0.02, gt=0, le=1e12, description="The learning rate η.")
    steps: int = Field(default=5000, ge=0, le=MAX_STEPS, description="The most updates that a run makes.")
    gradient_tolerance: float = Field(
        default=0.003, ge=0, le=1e6, description="A run stops once ‖g‖ is below this."
    )


class MinimumRatioViewSettings(SurfaceViewSettings):
    name: Literal["ratio", "reasons"] = Field(default="ratio", description="The named view on show.")
    run: int = Field(default=1, ge=1, le=MAX_NETWORKS, description="The chosen network, from 1.")
    first: int = Field(
        default=1, ge=1, le=MAX_PARAMETERS, description="The slice's first eigenvector; 1 has the lowest λ."
    )
    second: int | None = Field(
        default=None, ge=1, le=MAX_PARAMETERS, description="Its second; the one with the highest λ if absent."
    )
    reach: float = Field(
        default=1.0, ge=0.01, le=10_000, description="The slice's width; at 1 the Hessian still describes it."
    )


@dataclass(frozen=True)
class Experiment:
    """All that decides how the n-th network turns out."""

    network: Network
    examples: int
    scale: tuple[float, float]
    train: Training
    seed: int


class MinimumRatioScene(Scene):
    lab: Literal["minimum_ratio"] = Field(
        default="minimum_ratio", description="The lab that the scene sets up."
    )
    networks: int = Field(
        default=200,
        ge=1,
        le=MAX_NETWORKS,
        description="How many networks to train. Networks × steps × parameters × examples is at most 10¹².",
    )
    seed: Seed = Field(default=0, description="Decides every network's starting parameters.")
    hidden: tuple[Width, ...] = Field(
        default=(16,),
        min_length=1,
        max_length=8,
        description="The width of each hidden layer, between one input and one linear output: "
        f"up to 128 each, and {MAX_PARAMETERS} parameters in all.",
    )
    activation: Activation = Field(default="tanh", description="The hidden layers' activation.")
    examples: int = Field(default=16, ge=2, le=256, description="Evenly spaced points of sin 3x in [−2, 2].")
    scale: tuple[Scale, Scale] = Field(
        default=(1.0, 30.0),
        description="Parameters start from N(0, s²). Each network's s is log-uniform in this range, "
        "which lies within [10⁻⁶, 1000].",
    )
    flat_tolerance: float = Field(
        default=1e-6, ge=0, le=1e6, description="Eigenvalues this near to zero count as flat."
    )
    train: Training = Field(default=Training(), description="How each network is trained.")
    view: MinimumRatioViewSettings = MinimumRatioViewSettings()

    @field_validator("scale")
    @classmethod
    def _ascends(cls, scale: tuple[float, float]) -> tuple[float, float]:
        if scale[0] > scale[1]:
            raise Refusal(_("The smallest starting scale cannot be above the largest."))
        return scale

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        parameters = self.network.parameter_count
        if parameters > MAX_PARAMETERS:
            message = _("This network has {count:,} parameters; the limit is {limit:,}.")
            raise Refusal(message.format(count=parameters, limit=MAX_PARAMETERS), "hidden")
        if self.networks * self.train.steps * parameters * self.examples > MAX_WORK:
            message = _("Networks × steps × parameters × examples must be at most 10¹².")
            raise Refusal(message, "train.steps")
        return self

    @property
    def network(self) -> Network:
        return Network((1, *self.hidden, 1), self.activation, "linear", "squared")

    @property
    def experiment(self) -> Experiment:
        return Experiment(self.network, self.examples, self.scale, self.train, self.seed)

    @property
    def second_rank(self) -> int:
        return self.view.second or self.network.parameter_count

    def runs_job(self) -> Job[Runs]:
        return RUNS(experiment=self.experiment, count=self.networks)

    def jobs(self) -> dict[str, Job]:
        if self.view.name != "ratio":
            longer = LONGER(experiment=self.experiment, count=min(self.networks, FOLLOWED))
            return by_name(self.runs_job(), longer)
        last, index = self.network.parameter_count, min(self.view.run, self.networks) - 1
        ranks = min(self.view.first, last) - 1, min(self.second_rank, last) - 1
        chosen = CHOSEN(experiment=self.experiment, index=index, ranks=ranks, reach=self.view.reach)
        return by_name(chosen, self.runs_job())
