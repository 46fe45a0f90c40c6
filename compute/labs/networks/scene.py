"""Real networks: racers that differ in optimizer, batch size, regularization or shape."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, Seed
from compute.data.tables.preview import preview_jobs
from compute.labs.networks.limits import STOPS, check_limits
from compute.labs.networks.results import Answers, Curves, Layers, Line, Sharpening, Sweep, Terrain
from compute.labs.networks.settings import (
    MAX_EPOCHS,
    MAX_LAYERS,
    MAX_WIDTH,
    Contestant,
    Count,
    Epochs,
    Hidden,
    Landscape,
    NetworkData,
    Recipe,
    Sizes,
)
from compute.network.model import Activation, Loss
from compute.surfaces.scene import SurfaceViewSettings

MAX_RACERS = 8
SHARED = "batch_size", "epochs", "hidden", "activation", "seed"  # Unless a racer has its own.
_HERE = "compute.labs.networks"
RUNS = JobHandle[tuple[Curves, ...]]("runs", f"{_HERE}.jobs:curves")
REPEATS = JobHandle[np.ndarray]("repeats", f"{_HERE}.jobs:repeats")
LINE = JobHandle[Line | Literal[False]]("line", f"{_HERE}.jobs:line")
SHARPENING = JobHandle[Sharpening]("sharpening", f"{_HERE}.jobs:sharpening")
SWEEP = JobHandle[Sweep]("sweep", f"{_HERE}.jobs:sweep")
TERRAIN = JobHandle[Terrain]("terrain", f"{_HERE}.landscape:terrain")
ANSWERS = JobHandle[Answers]("answers", f"{_HERE}.inspection:answers")
LAYERS = JobHandle[Layers]("layers", f"{_HERE}.inspection:layers")

Row = Annotated[tuple[float, ...], Field(max_length=MAX_WIDTH)]
Matrix = Annotated[tuple[Row, ...], Field(max_length=MAX_WIDTH)]


class NetworksViewSettings(SurfaceViewSettings):
    name: Literal["race", "overfitting", "flat", "edge", "size", "inside", "table"] = Field(
        default="race", description="The named view on show."
    )
    racer: int = Field(default=0, ge=0, lt=MAX_RACERS, description="The chosen racer, counted from 0.")
    measure: Literal["loss", "accuracy"] = Field(default="loss", description="What the race's charts show.")
    adding: Literal[0, 1] = Field(default=0, description="The class of the points that a click adds.")


class NetworksScene(Scene):
    lab: Literal["networks"] = Field(default="networks", description="The lab that the scene sets up.")
    data: NetworkData = Field(default=NetworkData(), description="The examples.")
    hidden: Hidden = Field(
        default=(64, 32), description="The width of each hidden layer. There may be 1,000,000 parameters."
    )
    activation: Activation = Field(default="relu", description="The hidden layers' activation.")
    loss: Loss | None = Field(
        default=None,
        description="`cross_entropy` on a softmax, or `squared` on linear outputs; the mean over a batch. "
        "If absent, it suits the target.",
    )
    epochs: Epochs = Field(default=20, description="Parameters × examples × epochs may be 10¹³ in all.")
    batch_size: Count = Field(default=128, description="The examples in one update.")
    goal: float | None = Field(
        default=None, gt=0, le=1, description="A run ends early once its training accuracy reaches this."
    )
    racers: tuple[Contestant, ...] = Field(
        default=(
            Contestant(optimizer="adam", lr=0.003),
            Contestant(optimizer="gd", lr=0.1),
            Contestant(optimizer="momentum", lr=0.03),
        ),
        min_length=1,
        max_length=MAX_RACERS,
        description="Racers of one shape start from the same weights.",
    )
    seed: Seed = Field(default=0, description="Decides the starting weights, the shuffles and the dropout.")
    seeds: int = Field(
        default=3, ge=1, le=10, description="How many seeds, from `seed` on, a claim is judged on."
    )
    shuffle: bool = Field(default=True, description="`false` takes the batches in the data's order.")
    precision: Literal["single", "double"] = Field(default="single", description="Of the training's numbers.")
    weights: tuple[Matrix, ...] | None = Field(
        default=None,
        max_length=MAX_LAYERS + 1,
        description="The start: a matrix for each layer, a row for each neuron. Drawn if absent.",
    )
    biases: tuple[Row, ...] | None = Field(
        default=None, max_length=MAX_LAYERS + 1, description="The start: a row for each layer."
    )
    sharpness: bool = Field(default=False, description="Whether `run` reports each run's final sharpness.")
    landscape: Landscape | None = Field(
        default=None, description="The plane; `run` reports it only if given."
    )
    sizes: Sizes = Field(default=Sizes(), description="The networks of the `size` view.")
    view: NetworksViewSettings = NetworksViewSettings()

    @model_validator(mode="after")
    def _can_be_afforded(self) -> Self:
        if (self.weights is None) != (self.biases is None):
            raise Refusal(
                _("Give both the weights and the biases, or neither."),
                "biases" if self.weights else "weights",
            )
        if self.data.shape:
            shapes = [recipe.own_data.shape for recipe in self.recipes]
            check_limits(self.recipes, [shape for shape in shapes if shape])
        return self

    @property
    def chosen(self) -> int:
        return min(self.view.racer, len(self.racers) - 1)

    @property
    def pair(self) -> tuple[int, int]:
        """The first racer and the chosen one, or the second if the first is chosen."""
        return 0, self.chosen or min(1, len(self.racers) - 1)

    @property
    def plane(self) -> Landscape:
        return self.landscape or Landscape()

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        start = (self.weights, self.biases) if self.weights is not None and self.biases is not None else None
        shared = {key: getattr(self, key) for key in SHARED}
        whole = (
            racer.model_copy(
                update={key: value for key, value in shared.items() if getattr(racer, key) is None}
            )
            for racer in self.racers
        )
        return tuple(
            Recipe(self.data, racer, self.loss, self.shuffle, self.precision, self.goal, start)
            for racer in whole
        )

    def repeats_job(self, seeds: int, sharpness: bool = False) -> Job[np.ndarray]:
        return REPEATS(recipes=self.recipes, seeds=seeds, sharpness=sharpness)

    def terrain_job(self) -> Job[Terrain]:
        return TERRAIN(recipes=self.recipes, landscape=self.plane)

    def jobs(self) -> dict[str, Job]:
        recipes, name, frame = self.recipes, self.view.name, self.view.frame
        if name == "table":
            return by_name(*preview_jobs(self.data, sample=True))
        first = self.data.pictures.first_jobs() if self.data.source == "pictures" else preview_jobs(self.data)
        if name == "size":
            return by_name(*first, SWEEP(recipe=recipes[self.chosen], sizes=self.sizes, seeds=self.seeds))
        epoch = MAX_EPOCHS if frame is None else STOPS[min(frame, len(STOPS) - 1)]
        at_frame = {
            "recipes": recipes,
            "chosen": self.chosen,
            "epoch": min(epoch, max(each.epochs for each in recipes)),
        }
        own: dict[str, list[Job]] = {
            "race": [self.terrain_job(), self.repeats_job(self.seeds)],
            "overfitting": [ANSWERS(**at_frame), self.repeats_job(self.seeds)],
            "flat": [LINE(recipes=tuple(recipes[i] for i in self.pair)), self.repeats_job(self.seeds, True)],
            "edge": [SHARPENING(recipe=recipes[self.chosen])],
            "inside": [LAYERS(**at_frame)],
        }
        return by_name(*first, RUNS(recipes=recipes), *own[name])
