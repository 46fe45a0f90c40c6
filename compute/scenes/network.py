"""What the labs that train networks share: a network's shape, one pass through it, and its data."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from compute.errors import Refusal
from compute.i18n import N_, _
from compute.scenes.base import ScenePath, Seed, Settings

Array = np.ndarray
Activation = Literal["sigmoid", "tanh", "relu", "linear"]
Output = Literal["sigmoid", "tanh", "relu", "linear", "softmax"]
Loss = Literal["squared", "cross_entropy"]

MAX_EXAMPLES = 100_000
MAX_CLASSES = 100

ACTIVATION_TITLES = {"sigmoid": N_("Sigmoid"), "tanh": N_("tanh"), "relu": N_("ReLU"), "linear": N_("Linear")}
SOURCE_TITLES = {
    "xor": N_("XOR"),
    "circles": N_("Circles"),
    "moons": N_("Moons"),
    "spirals": N_("Spirals"),
    "curve": N_("A curve"),
    "digits": N_("Handwritten digits"),
    "table": N_("Your table"),
}


@dataclass(frozen=True)
class Network:
    """A network without its parameters θ. They are one flat array: for each layer, W by rows, then b."""

    sizes: tuple[int, ...]  # The inputs, then each layer's neurons.
    activation: Activation = "sigmoid"
    output: Output = "sigmoid"
    loss: Loss = "squared"

    def __post_init__(self) -> None:
        if self.loss == "cross_entropy" and self.output not in ("sigmoid", "softmax"):
            raise Refusal(_("Cross-entropy needs probabilities: choose a sigmoid or softmax output."), "loss")

    @property
    def activations(self) -> tuple[Output, ...]:
        return (*[self.activation] * (len(self.sizes) - 2), self.output)

    @property
    def parameter_count(self) -> int:
        return sum((inputs + 1) * neurons for inputs, neurons in pairwise(self.sizes))

    def join(self, weights: Any, biases: Any) -> Array:
        parts = [np.ravel(part) for layer in zip(weights, biases, strict=True) for part in layer]
        return np.concatenate(parts, dtype=float)

    def split(self, theta: Array) -> tuple[list[Array], list[Array]]:
        """Views of each layer's weights and biases, from the last axis of `theta`."""
        weights, biases, start = [], [], 0
        for inputs, neurons in pairwise(self.sizes):
            middle = start + neurons * inputs
            weights.append(theta[..., start:middle].reshape(*theta.shape[:-1], neurons, inputs))
            biases.append(theta[..., middle : middle + neurons])
            start = middle + neurons
        return weights, biases

    def responses(self, theta: Array, inputs: ArrayLike) -> list[Array]:
        """Each layer's activations, a row per input: for the window to draw any frame without a job."""
        layers = [np.asarray(inputs, float).T]
        with np.errstate(all="ignore"):
            for weights, biases, name in zip(*self.split(theta), self.activations, strict=True):
                layers.append(_activated(name, weights @ layers[-1] + biases[:, None]))
        return [layer.T for layer in layers[1:]]


def _activated(name: Output, z: Array) -> Array:
    match name:
        case "sigmoid":
            return 1 / (1 + np.exp(-z))
        case "tanh":
            return np.tanh(z)
        case "relu":
            return np.maximum(z, 0)
        case "linear":
            return z
        case "softmax":
            powers = np.exp(z - z.max(axis=0))
            return powers / powers.sum(axis=0)


@dataclass(frozen=True)
class Trace:
    """Every number of a forward and a backward pass. Lists go by layer, and arrays have a row per example."""

    inputs: Array
    targets: Array
    z: list[Array]
    a: list[Array]
    slope: list[Array]  # σ′(z); for softmax, the diagonal of its Jacobian.
    dC_da: list[Array]
    dC_dz: list[Array]
    costs: Array
    gradient: Array  # Of the summed loss, laid out like θ.

    @property
    def loss(self) -> float:
        return float(self.costs.sum())


class Shape(NamedTuple):
    """How large a data set is, which is all that its limits depend on."""

    examples: int
    features: int
    classes: int  # 0 when the target is a number.


class TrainingData(Settings):
    """The examples that a network learns from."""

    source: Literal["xor", "circles", "moons", "spirals", "curve", "digits", "table"] = Field(
        default="moons", description="A built-in data set, or `table`, which naming a table implies."
    )
    examples: int = Field(
        default=200, ge=1, le=MAX_EXAMPLES, description="How many points to draw; not for digits or a table."
    )
    noise: float = Field(default=0.08, ge=0, le=10, description="The s.d. of the noise on drawn points.")
    seed: Seed = Field(default=0, description="Decides the drawn points.")
    table: ScenePath | None = Field(
        default=None,
        description=f"A CSV file of numeric features and a target: at most {MAX_EXAMPLES:,} rows "
        f"and {MAX_CLASSES} classes.",
    )
    target: str = Field(
        default="",
        max_length=200,
        description="The heading of the column to predict. If empty: the one called label, class or target, "
        "or else the last that holds text, or else the last.",
    )
    ignore: tuple[str, ...] = Field(
        default=(), max_length=1000, description="Headings of columns to leave out, as `id` always is."
    )
    task: Literal["auto", "classes", "numbers"] = Field(
        default="auto",
        description="What the target column holds. `auto` takes text, or a few whole numbers that repeat, "
        "for classes.",
    )
    standardize: bool = Field(
        default=True, description="Shift and scale a table's features and numeric target to mean 0, s.d. 1."
    )

    @model_validator(mode="before")
    @classmethod
    def _table_implies_source(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        given = {key.lower() for key, value in table.items() if value is not None}
        return table | {"source": "table"} if "table" in given and "source" not in given else table

    @model_validator(mode="after")
    def _has_its_table(self) -> Self:
        if self.source == "table" and self.table is None:
            raise Refusal(_("Choose a CSV file to learn from."), "table")
        return self

    @property
    def shape(self) -> Shape | None:
        """None if a table must be read to tell."""
        if self.source == "table":
            return None
        if self.source == "digits":
            return Shape(1797, 64, 10)
        return Shape(self.examples, 1, 0) if self.source == "curve" else Shape(self.examples, 2, 2)


@dataclass(frozen=True)
class Dataset:
    inputs: Array  # A row per example.
    values: Array  # What to predict: a number, or the index of a class.
    classes: tuple[str, ...]  # Empty when the target is a number.
    features: tuple[str, ...]
    target: str
    standardized: bool = False

    @property
    def shape(self) -> Shape:
        return Shape(len(self.inputs), len(self.features), len(self.classes))

    @property
    def labels(self) -> Array:
        return self.values.astype(np.int64)

    def targets(self, width: int) -> Array:
        """ŷ for a network with `width` outputs: one-hot, or the 0/1 label or the number itself."""
        if width == 1 and len(self.classes) <= 2:
            return self.values[:, None].astype(float)
        if width != len(self.classes):
            message = _("The network has {width} outputs, but this data needs {needed}.")
            raise Refusal(message.format(width=width, needed=len(self.classes) or 1), "data")
        return np.eye(width)[self.labels]
