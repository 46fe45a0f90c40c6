"""The Backprop lab's scene: a small network, its examples and how it is trained."""

from dataclasses import fields
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, Seed, ViewSettings
from compute.data.examples import TrainingData
from compute.data.tables.preview import preview_jobs
from compute.labs.backprop.graph import Graph
from compute.labs.backprop.results import Pass, Training, Work
from compute.labs.backprop.setup import (
    MAX_ACTIVATIONS,
    MAX_LAYERS,
    MAX_PARAMETERS,
    MAX_UPDATES,
    MAX_WIDTH,
    ChainRule,
    Draw,
    Matrix,
    Row,
    Setup,
    Train,
    check_parameters,
)
from compute.network.model import Activation, Loss, Network, Output

MAX_HESSIAN_PARAMETERS = 2_000
MAX_EXAMPLES = 20_000

Index = Annotated[int, Field(ge=0)]

LECTURE_WEIGHTS = (((1.0, -2.0), (-1.0, 1.0)), ((2.0, -1.0), (-2.0, -1.0)), ((3.0, -1.0), (-1.0, 4.0)))
LECTURE_BIASES = ((1.0, 0.0), (0.0, 0.0), (-2.0, 2.0))

PASS = JobHandle[Pass]("pass", "compute.labs.backprop.jobs:one_pass")
PRACTICE = JobHandle[Pass]("practice", "compute.labs.backprop.jobs:practice")
WORK = JobHandle[Work]("work", "compute.labs.backprop.jobs:work")
TRAINING = JobHandle[Training]("training", "compute.labs.backprop.jobs:training")
GRAPH = JobHandle[Graph]("graph", "compute.labs.backprop.chain_rule:graph")


class BackpropView(ViewSettings):
    name: Literal[
        "steps", "chain_rule", "matrices", "examples", "train", "layers", "work", "practice", "table"
    ] = Field(default="steps", description="The named view on show.")
    by: Literal["neuron", "layer"] = Field(default="neuron", description="How much one step works out.")
    weight: tuple[Index, Index, Index] = Field(
        default=(0, 0, 0),
        description="The chosen weight's layer, row and column, from 0. The bias follows the last column.",
    )
    whole_chain: bool = Field(default=False, description="Whether that weight's whole chain is on show.")
    example: int = Field(default=0, ge=0, description="The example that is stepped through, from 0.")
    update: int = Field(default=0, ge=0, le=MAX_UPDATES, description="Updates made before stepping through.")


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
        sizes = self.sizes
        if self.draw is None:
            self._check_layers()
        elif (self.weights, self.biases) != (LECTURE_WEIGHTS, LECTURE_BIASES):
            raise Refusal(_("Give either the weights and biases or this table, not both."), "draw")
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
        if self.data and not self.data.shape:
            return
        network = self.setup.network(self.data.shape if self.data else None)
        if self.hessian:
            check_parameters(network, MAX_HESSIAN_PARAMETERS, "hessian")

    def _check_layers(self) -> None:
        if len(self.biases) != len(self.weights):
            message = _("It needs one row for each layer of weights ({wanted}), but has {given}.")
            raise Refusal(message.format(wanted=len(self.weights), given=len(self.biases)), "biases")
        for layer, rows in enumerate(self.weights):
            _check_rows(rows, self.sizes[layer], f"weights.{layer}")
            _check_length(self.biases[layer], len(rows), f"biases.{layer}")

    @property
    def sizes(self) -> tuple[int, ...]:
        """With a data set, the ends are not known until it is read, and mean nothing here."""
        if self.draw is None:
            return len(self.weights[0][0]), *map(len, self.weights)
        return len(self.inputs[0]), *self.draw.hidden, len(self.targets[0]) if self.targets else 1

    @property
    def setup(self) -> Setup:
        return Setup(**{field.name: getattr(self, field.name) for field in fields(Setup)})

    def jobs(self) -> dict[str, Job]:
        view, setup = self.view, self.setup
        table = preview_jobs(self.data, sample=view.name == "table")
        match view.name:
            case "table":
                return by_name(*table)
            case "train" | "layers":
                return by_name(TRAINING(setup=setup, train=self.train), *table)
            case "chain_rule":
                return by_name(GRAPH(formula=self.chain.formula, at=self.chain.at))
            case "work":
                return by_name(WORK(setup=setup), *table)
            case "practice":
                return by_name(PRACTICE(setup=setup))
        update = min(view.update, self.train.steps)
        return by_name(PASS(setup=setup, train=self.train, update=update, example=view.example), *table)


def _check_length(row: Row, wanted: int, key: str) -> None:
    if len(row) != wanted:
        message = _("This network needs {wanted} numbers in this row, but there are {given}.")
        raise Refusal(message.format(wanted=wanted, given=len(row)), key)


def _check_rows(rows: tuple[Row, ...], wanted: int, key: str) -> None:
    for index, row in enumerate(rows):
        _check_length(row, wanted, f"{key}.{index}")
