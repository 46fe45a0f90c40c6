"""The Backprop lab's scene: a small network, its examples and how it is trained."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from compute.errors import Refusal
from compute.i18n import _
from compute.jobs import Job
from compute.scenes.base import Scene, Seed, Settings, ViewSettings
from compute.scenes.chain_rule import ChainRule
from compute.scenes.network import Activation, Loss, Network, Output, Shape, TrainingData
from compute.scenes.optimizers import NetworkRacer

MAX_LAYERS = 16
MAX_WIDTH = 64
MAX_PARAMETERS = 10_000
MAX_HESSIAN_PARAMETERS = 2_000
MAX_EXAMPLES = 20_000
MAX_ACTIVATIONS = 1_000_000  # Examples × neurons.
MAX_UPDATES = 1_000_000
MAX_NUMBER = 1e12

Row = Annotated[
    tuple[Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)], ...],
    Field(min_length=1, max_length=MAX_WIDTH),
]
Matrix = Annotated[tuple[Row, ...], Field(min_length=1, max_length=MAX_WIDTH)]
Index = Annotated[int, Field(ge=0)]

LECTURE_WEIGHTS = (((1.0, -2.0), (-1.0, 1.0)), ((2.0, -1.0), (-2.0, -1.0)), ((3.0, -1.0), (-1.0, 4.0)))
LECTURE_BIASES = ((1.0, 0.0), (0.0, 0.0), (-2.0, 2.0))


class Train(NetworkRacer):
    """Training on the full batch."""

    lr: float = Field(default=0.5, gt=0, le=1e12, description="The learning rate η.")
    steps: int = Field(default=200, ge=0, le=MAX_UPDATES, description="How many updates are made.")


class Draw(Settings):
    """Starting weights drawn from the scene's `seed`. The examples decide the inputs and outputs."""

    hidden: tuple[Annotated[int, Field(ge=1, le=MAX_WIDTH)], ...] = Field(
        default=(4,), max_length=MAX_LAYERS - 1, description="The width of each hidden layer."
    )
    equal: bool = Field(default=False, description="Whether all weights are `scale` ÷ 2, and not random.")
    scale: float = Field(default=1.0, ge=0, le=1000, description="A factor on every starting weight.")


class BackpropView(ViewSettings):
    name: Literal["steps", "chain_rule", "matrices", "examples", "train", "layers", "work", "practice"] = (
        Field(default="steps", description="The named view on show.")
    )
    by: Literal["neuron", "layer"] = Field(default="neuron", description="How much one step works out.")
    weight: tuple[Index, Index, Index] = Field(
        default=(0, 0, 0),
        description="The chosen weight's layer, row and column, from 0. The bias follows the last column.",
    )
    whole_chain: bool = Field(default=False, description="Whether that weight's whole chain is on show.")
    example: int = Field(default=0, ge=0, description="The example that is stepped through, from 0.")
    update: int = Field(default=0, ge=0, le=MAX_UPDATES, description="Updates made before stepping through.")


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
            message = _("Examples × neurons comes to {count:,}; the limit is {limit:,}.")
            raise Refusal(message.format(count=count, limit=MAX_ACTIVATIONS), "data" if data else "inputs")
        return network

    def _outputs_for(self, data: Shape) -> int:
        _examples, features, classes = data
        if max(features, classes) > MAX_WIDTH:
            message = _(
                "The data has {features} inputs and {classes} classes; the limit for each is {limit}."
            )
            raise Refusal(message.format(features=features, classes=classes, limit=MAX_WIDTH), "data")
        if not classes and (self.loss == "cross_entropy" or self.output == "softmax"):
            message = _("These targets are numbers, not classes: use a linear output and squared error.")
            raise Refusal(message, "loss")
        outputs = classes if classes > 2 or self.output == "softmax" else 1
        if self.draw is not None:
            return outputs
        given = len(self.weights[0][0]), len(self.weights[-1])
        if given not in ((features, outputs), (features, classes)):
            message = _(
                "The data calls for {features} inputs and {outputs} outputs, "
                "but the weights have {0} and {1}."
            )
            raise Refusal(message.format(*given, features=features, outputs=outputs), "weights")
        return given[1]


class BackpropScene(Scene):
    lab: Literal["backprop"] = Field(default="backprop", description="The lab that the scene sets up.")
    weights: tuple[Matrix, ...] = Field(
        default=LECTURE_WEIGHTS,
        min_length=1,
        max_length=MAX_LAYERS,
        description=f"For each layer, one row per neuron. At most {MAX_WIDTH} neurons a layer, and "
        f"{MAX_PARAMETERS:,} weights and biases in all.",
    )
    biases: tuple[Row, ...] = Field(
        default=LECTURE_BIASES, max_length=MAX_LAYERS, description="For each layer, one per neuron."
    )
    draw: Draw | None = Field(default=None, description="Seeded weights, in place of `weights` and `biases`.")
    seed: Seed = Field(default=0, description="Decides `draw`, added neurons and the network for practice.")
    activation: Activation = Field(default="sigmoid", description="The function of the hidden neurons.")
    output: Output = Field(default="sigmoid", description="The function of the last layer.")
    loss: Loss = Field(
        default="squared", description="Σ (y − ŷ)² with no ½, or cross-entropy; always summed."
    )
    inputs: tuple[Row, ...] = Field(
        default=((1.0, -1.0),),
        min_length=1,
        max_length=MAX_EXAMPLES,
        description=f"One row per example. Examples × neurons may be at most {MAX_ACTIVATIONS:,}.",
    )
    targets: tuple[Row, ...] = Field(
        default=((1.0, 0.0),), max_length=MAX_EXAMPLES, description="The target ŷ, one row per example."
    )
    data: TrainingData | None = Field(
        default=None,
        description=f"A data set, in place of `inputs` and `targets`, of at most {MAX_WIDTH} features and "
        f"{MAX_WIDTH} classes. The limit on examples × neurons holds for it too.",
    )
    hessian: bool = Field(
        default=False,
        description=f"Whether `run` gives the Hessian's eigenvalues, for up to {MAX_HESSIAN_PARAMETERS:,} "
        "weights and biases.",
    )
    train: Train = Field(default=Train(), description="The optimizer. With this table, `run` also trains.")
    chain: ChainRule = Field(
        default=ChainRule(), description="The formula and the point of the chain-rule view."
    )
    view: BackpropView = BackpropView()

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.draw is not None:
            if (self.weights, self.biases) != (LECTURE_WEIGHTS, LECTURE_BIASES):
                raise Refusal(_("Give either the weights and biases or this table, not both."), "draw")
            sizes = (len(self.inputs[0]), *self.draw.hidden, len(self.targets[0]) if self.targets else 1)
        else:
            sizes = self._layer_sizes()
        if self.data is None:
            _check_rows(self.inputs, sizes[0], "inputs")
            _check_rows(self.targets, sizes[-1], "targets")
            if len(self.targets) != len(self.inputs):
                message = _("It needs one row for each row of inputs ({wanted}), but has {given}.")
                raise Refusal(message.format(wanted=len(self.inputs), given=len(self.targets)), "targets")
            self.setup.network()
        else:
            Network(sizes, self.activation, self.output, self.loss)  # The loss must suit the output.
        return self

    def check_run(self) -> None:
        """Refuse at once what `run` could not do. Such a scene still opens, so that it can be changed."""
        if self.data and not self.data.shape:
            return
        network = self.setup.network(self.data.shape if self.data else None)
        if self.hessian:
            check_parameters(network, MAX_HESSIAN_PARAMETERS, "hessian")

    def _layer_sizes(self) -> tuple[int, ...]:
        sizes = (len(self.weights[0][0]), *map(len, self.weights))
        if len(self.biases) != len(self.weights):
            message = _("It needs one row for each layer of weights ({wanted}), but has {given}.")
            raise Refusal(message.format(wanted=len(self.weights), given=len(self.biases)), "biases")
        for layer, rows in enumerate(self.weights):
            _check_rows(rows, sizes[layer], f"weights.{layer}")
            _check_length(self.biases[layer], len(rows), f"biases.{layer}")
        return sizes

    @property
    def setup(self) -> Setup:
        return Setup(**{field.name: getattr(self, field.name) for field in fields(Setup)})

    def jobs(self) -> dict[str, Job]:
        view = self.view
        if view.name in ("train", "layers"):
            return {
                "training": Job("compute.labs.backprop.training:training", setup=self.setup, train=self.train)
            }
        if view.name == "chain_rule":
            return {"graph": self.chain.job()}
        if view.name == "work":
            return {"work": Job("compute.labs.backprop.passes:work", setup=self.setup)}
        if view.name == "practice":
            return {"practice": Job("compute.labs.backprop.passes:practice", setup=self.setup)}
        job = Job(
            "compute.labs.backprop.passes:one_pass",
            setup=self.setup,
            train=self.train,
            update=min(view.update, self.train.steps),
            example=view.example,
        )
        return {"pass": job}


def _check_length(row: Row, wanted: int, key: str) -> None:
    if len(row) != wanted:
        message = _("The network's shape calls for a row of {wanted} here, but this one has {given}.")
        raise Refusal(message.format(wanted=wanted, given=len(row)), key)


def _check_rows(rows: tuple[Row, ...], wanted: int, key: str) -> None:
    for index, row in enumerate(rows):
        _check_length(row, wanted, f"{key}.{index}")


def check_parameters(network: Network, limit: int, key: str) -> None:
    if network.parameter_count > limit:
        message = _("The network has {count:,} weights and biases; the limit is {limit:,}.")
        raise Refusal(message.format(count=network.parameter_count, limit=limit), key)
