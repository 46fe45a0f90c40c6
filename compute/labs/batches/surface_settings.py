"""The settings of the experiments on a surface: Twenty examples, Fit a line, and Flat and sharp."""

from typing import Literal, Self

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Seed, Settings
from compute.labs.batches.results import Model
from compute.optimizers.racer import MAX_STEPS, NetworkRacer, Racer
from compute.surfaces.scene import Coordinate, Domain


class FitRacer(NetworkRacer):
    lr: float = Field(default=0.08, gt=0, le=1e12, description="The learning rate η, the same for both runs.")


class FitSettings(Settings):
    model: Model = Field(default="line", description="y = wx + b, or the `wave` y = sin(wx + b).")
    examples: int = Field(default=20, ge=2, le=100, description="How many examples there are.")
    noise: float = Field(default=1.8, ge=0, le=100, description="The s.d. of the noise on their targets.")
    data_seed: Seed = Field(default=3, description="Decides that noise.")
    batch_size: int = Field(default=1, ge=1, le=100, description="Of the run beside the full batch.")
    epochs: int = Field(default=15, ge=1, le=500, description="Passes over the examples.")
    start: tuple[Coordinate, Coordinate] = Field(default=(-2.0, -3.2), description="The first (w, b).")
    domain: Domain = Field(default=((-3.2, 3.2), (-4.2, 4.2)), description="The ranges of w and b on show.")
    train: FitRacer = Field(default=FitRacer(), description="The optimizer of both runs.")


class LineSettings(Settings):
    input: str = Field(
        default="", max_length=200, description="The column of x. If empty: the one most correlated with ŷ."
    )
    target: str = Field(
        default="",
        max_length=200,
        description="The column of ŷ. If empty: the table's target, or else its last column of numbers.",
    )
    start: tuple[Coordinate, Coordinate] | None = Field(
        default=None, description="Your line's (w, b), in real units. The race starts from it."
    )
    race: bool = Field(default=False, description="Race the optimizers, with and without scaling the input.")
    optimizers: tuple[Literal["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"], ...] = Field(
        default=("gd", "momentum", "adagrad", "adam"),
        min_length=1,
        max_length=6,
        description="Those that race. Each run gets the best learning rate that a search finds.",
    )
    steps: int = Field(default=500, ge=1, le=10_000, description="The length of the race.")
    domain: Domain | None = Field(default=None, description="The ranges of w and b on show.")
    scaled_domain: Domain | None = Field(default=None, description="The same, for the scaled input.")


MAX_WORK = 200_000_000


class WellsRacer(Racer):
    lr: float = Field(default=0.04, gt=0, le=1e12, description="The learning rate η.")


class WellsSettings(Settings):
    shift: Coordinate = Field(
        default=0.2, description="How far the test loss is moved, along the line through the two minima."
    )
    start: tuple[Coordinate, Coordinate] = Field(default=(-1.5, 0.0), description="Where all runs begin.")
    noise: float = Field(default=2.5, ge=0, le=1e12, description="The s.d. of the noise on each gradient.")
    runs: int = Field(default=200, ge=1, le=5000, description="How many runs are released.")
    steps: int = Field(
        default=2000, ge=1, le=MAX_STEPS, description=f"Of each run; at most {MAX_WORK:,} for all together."
    )
    train: WellsRacer = Field(default=WellsRacer(), description="The optimizer of every run.")

    @model_validator(mode="after")
    def _is_not_too_much(self) -> Self:
        if self.runs * self.steps > MAX_WORK:
            raise Refusal(_("Runs × steps may be at most {limit:,}.").format(limit=MAX_WORK), "steps")
        return self
