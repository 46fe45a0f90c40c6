"""The settings that the jobs read: the network, its examples, its training and the chain rule's formula."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings
from compute.data.examples import Shape, TrainingData
from compute.formula.reading import read
from compute.formula.tree import in_order
from compute.network.model import Activation, Loss, Network, Output
from compute.optimizers.racer import NetworkRacer

MAX_LAYERS = 16
MAX_WIDTH = 64
MAX_PARAMETERS = 10_000
MAX_ACTIVATIONS = 1_000_000  # Examples × neurons.
MAX_UPDATES = 1_000_000
MAX_OPERATIONS = 200
MAX_VARIABLES = 6
USUAL_POINT = (2.0, 1.5, 3.0, 0.5, 1.0, 2.5)

Number = Annotated[float, Field(ge=-1e12, le=1e12)]
Row = Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_WIDTH)]
Matrix = Annotated[tuple[Row, ...], Field(min_length=1, max_length=MAX_WIDTH)]


class Train(NetworkRacer):
    """Training on the full batch."""

    lr: float = Field(default=0.5, gt=0, le=1e12, description="The learning rate η.")
    steps: int = Field(default=200, ge=0, le=MAX_UPDATES, description="How many updates are made.")

    @property
    def is_plain_descent(self) -> bool:
        """Whether every update is just θ − ηg."""
        return super().is_plain_descent and self.schedule.steady


class Draw(Settings):
    """Starting weights drawn from the scene's `seed`. The examples decide the inputs and outputs."""

    hidden: tuple[Annotated[int, Field(ge=1, le=MAX_WIDTH)], ...] = Field(
        default=(4,), max_length=MAX_LAYERS - 1, description="The width of each hidden layer."
    )
    equal: bool = Field(default=False, description="Whether all weights are `scale` ÷ 2, and not random.")
    scale: float = Field(default=1.0, ge=0, le=1000, description="A factor on every starting weight.")


class ChainRule(Settings):
    """The formula of the chain-rule view."""

    formula: str = Field(
        default="(x y - 1)^2 + sin(x)",
        description=f"A formula of at most {MAX_VARIABLES} variables and {MAX_OPERATIONS} operations.",
    )
    at: tuple[Number, ...] = Field(
        default=USUAL_POINT[:2],
        min_length=1,
        max_length=MAX_VARIABLES,
        validate_default=True,
        description="Its variables' values in order, within ±10¹². Any that are left out get usual values.",
    )

    @field_validator("formula")
    @classmethod
    def _can_be_drawn(cls, text: str) -> str:
        count = sum(node.varies and bool(node.args) for node in in_order([read(text, MAX_VARIABLES).tree]))
        if count > MAX_OPERATIONS:
            message = _("The formula has {count:,} operations; its graph can show {limit}.")
            raise Refusal(message.format(count=count, limit=MAX_OPERATIONS))
        return text

    @field_validator("at")
    @classmethod
    def _one_for_each_variable(cls, at: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        """Spare values are kept, so that they come back with their variables."""
        if "formula" not in info.data:
            return at
        return at + USUAL_POINT[len(at) : len(read(info.data["formula"], MAX_VARIABLES).variables)]


@dataclass(frozen=True)
class Setup:
    """The settings that decide the network and its examples."""

    weights: tuple[Matrix, ...]
    biases: tuple[Row, ...]
    draw: Draw | None
    seed: int
    activation: Activation
    output: Output
    loss: Loss
    inputs: tuple[Row, ...]
    targets: tuple[Row, ...]
    data: TrainingData | None

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.draw.hidden if self.draw else tuple(map(len, self.weights[:-1]))

    def network(self, data: Shape | None = None) -> Network:
        """The network for data of that shape, or else for the typed examples. It is refused past a limit."""
        if data is None:
            examples, features, outputs = len(self.inputs), len(self.inputs[0]), len(self.targets[0])
        else:
            examples, features, outputs = data.examples, data.features, self._outputs_for(data)
        network = Network((features, *self.hidden, outputs), self.activation, self.output, self.loss)
        check_parameters(network, MAX_PARAMETERS, "draw" if self.draw else "weights")
        if (count := examples * sum(network.sizes)) > MAX_ACTIVATIONS:
            message = _(
                "The number of examples times the number of neurons is {count:,}; the limit is {limit:,}."
            )
            raise Refusal(message.format(count=count, limit=MAX_ACTIVATIONS), "data" if data else "inputs")
        return network

    def _outputs_for(self, data: Shape) -> int:
        _examples, features, classes = data
        for count, message in (
            (features, _("The data has {count:,} inputs, but the limit in this lab is {limit}.")),
            (classes, _("The data has {count:,} classes, but the limit in this lab is {limit}.")),
        ):
            if count > MAX_WIDTH:
                raise Refusal(message.format(count=count, limit=MAX_WIDTH), "data")
        if not classes and (self.loss == "cross_entropy" or self.output == "softmax"):
            message = _("These targets are numbers, not classes: use a linear output and squared error.")
            raise Refusal(message, "loss")
        outputs = classes if classes > 2 or self.output == "softmax" else 1
        if self.draw is not None:
            return outputs
        given = len(self.weights[0][0]), len(self.weights[-1])
        if given not in ((features, outputs), (features, classes)):
            message = _(
                "The data needs {features} inputs and {outputs} outputs, but the weights have {0} and {1}."
            )
            raise Refusal(message.format(*given, features=features, outputs=outputs), "weights")
        return given[1]


def check_parameters(network: Network, limit: int, key: str) -> None:
    if network.parameter_count > limit:
        message = _("The network has {count:,} weights and biases; the limit is {limit:,}.")
        raise Refusal(message.format(count=network.parameter_count, limit=limit), key)
