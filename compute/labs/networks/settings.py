"""The tables of a Networks scene, and the recipe for one run that they add up to."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.scene import ScenePath, Seed, Settings, lowered
from compute.data import clothes
from compute.data.examples import MAX_EXAMPLES, SOURCE_TITLES, Shape, TrainingData
from compute.data.pictures.collection import PictureData
from compute.network.model import Activation, Loss, Network
from compute.optimizers.racer import NetworkRacer
from compute.surfaces.scene import Domain

MAX_WIDTH, MAX_LAYERS, MAX_EPOCHS, MAX_POINTS = 1024, 12, 10_000, 1000
PLANE_SOURCES = "xor", "circles", "moons", "spirals"
DRAWN_SOURCES = (*PLANE_SOURCES, "curve")
TITLES = SOURCE_TITLES | {"pictures": N_("The pictures of the Classifier lab")}

Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Hidden = Annotated[tuple[Width, ...], Field(max_length=MAX_LAYERS)]
Count = Annotated[int, Field(ge=1, le=MAX_EXAMPLES)]
Epochs = Annotated[int, Field(ge=0, le=MAX_EPOCHS)]
Coordinate = Annotated[float, Field(ge=-100, le=100)]
Layers = tuple[
    tuple[tuple[tuple[float, ...], ...], ...], tuple[tuple[float, ...], ...]
]  # Weights and biases.


class NetworkData(TrainingData):
    """The examples to train on, and those to test on."""

    source: Literal[
        "clothes", "digits", "xor", "circles", "moons", "spirals", "curve", "penguins", "table", "pictures"
    ] = Field(  # type: ignore[assignment]
        default="clothes",
        description="A built-in data set, `table`, or the `pictures` of the Classifier lab.",
    )
    seed: Seed = Field(default=0, description="Decides the drawn points, the test set and the wrong labels.")
    train_examples: Count | None = Field(
        default=None,
        description="How many to train on. If absent: 4,000 clothes, `examples` points, "
        "or all that do not test.",
    )
    test_examples: Count | None = Field(
        default=None,
        description="How many to test on. If absent: 2,000 clothes, 1,000 points, or a fifth of other data.",
    )
    wrong_labels: float = Field(
        default=0, ge=0, le=1, description="The share of the training labels that are drawn afresh at random."
    )
    test_table: ScenePath | None = Field(
        default=None, description="A second table, which is the test set. All of `table` then trains."
    )
    points: tuple[tuple[Coordinate, Coordinate, Literal[0, 1]], ...] = Field(
        default=(),
        max_length=MAX_POINTS,
        description="More training points for a 2-D set, as [x₁, x₂, class].",
    )
    pictures: PictureData = Field(default=PictureData(), description="For `pictures`: as `data` in `edges`.")

    @model_validator(mode="before")
    @classmethod
    def _pictures_imply_source(cls, table: Any) -> Any:
        given = lowered(table) if isinstance(table, dict) else {}
        return table | {"source": "pictures"} if given.get("pictures") and "source" not in given else table

    @model_validator(mode="after")
    def _has_pictures(self) -> Self:
        if self.source == "pictures" and not self.pictures.has_pictures:
            raise Refusal(
                _("A network needs the pictures themselves, and not their edge counts."), "pictures"
            )
        if self.test_table and not self.table:
            raise Refusal(_("A test table needs a table to train on."), "test_table")
        return self

    def counts(self, available: int, held_apart: int | None = None) -> tuple[int, int]:
        """How many train and how many test. `held_apart` is the size of a test set that comes separately."""
        if self.source in DRAWN_SOURCES:
            return self.train_examples or self.examples, self.test_examples or 1000
        usual = (4000, 2000) if self.source == "clothes" else (None, held_apart)
        train, test = self.train_examples or usual[0], self.test_examples or usual[1]
        if held_apart is None:
            fifth = max(1, available // 5)
            test = test or max(1, min(fifth, available - (train or 0)))
        assert test is not None
        most_test = available - 1 if held_apart is None else held_apart
        most_train = available - test * (held_apart is None)
        if test > most_test:
            message = _("This data has at most {count:,} examples to test on.")
            raise Refusal(message.format(count=most_test), "data.test_examples")
        if (train := train or most_train) > most_train:
            message = _("This data has {count:,} examples to train on, besides those that test.")
            raise Refusal(message.format(count=most_train), "data.train_examples")
        return train, test

    @property
    def known_counts(self) -> tuple[int, int] | None:
        """None if files must be read to tell."""
        if self.source == "clothes":
            return self.counts(clothes.TRAINING, clothes.TEST)
        whole = None if self.source == "pictures" else super().shape
        return whole and self.counts(whole.examples)

    @property
    def shape(self) -> Shape | None:
        """Of the training set."""
        counts, whole = self.known_counts, super().shape
        return whole._replace(examples=counts[0]) if counts and whole else None


class Contestant(NetworkRacer):
    """An optimizer, with all else in which one racer may differ from the others."""

    l2: float = Field(
        default=0, ge=0, le=1e6, description="Adds `l2` · θ to the gradient of every parameter."
    )
    dropout: float = Field(
        default=0, ge=0, le=0.95, description="The share of hidden neurons that each training example loses."
    )
    early_stopping: bool = Field(
        default=False,
        description="Hold back a fifth of the training examples, and end at the epoch of their lowest loss.",
    )
    batch_size: Count | None = Field(default=None, description="Its own, in place of the scene's.")
    epochs: Epochs | None = Field(default=None, description="Its own, in place of the scene's.")
    hidden: Hidden | None = Field(default=None, description="Its own, in place of the scene's.")
    activation: Activation | None = Field(default=None, description="Its own, in place of the scene's.")
    train_examples: Count | None = Field(default=None, description="Its own, in place of the data's.")
    seed: Seed | None = Field(default=None, description="Its own, in place of the scene's.")
    start_scale: float = Field(
        default=1,
        ge=0,
        le=1000,
        description="Multiplies the starting weights, which follow He's rule for ReLU and else Glorot's.",
    )

    def __hash__(self) -> int:
        return super().__hash__()


class Landscape(Settings):
    """The loss on a plane θ⁰ + a·u + b·v, among the racers that have the shape of the first."""

    plane: Literal["ends", "principal", "random"] = Field(
        default="ends",
        description="Through the start and two racers' ends; along the paths' two principal directions; "
        "or along random filter-normalized directions around one racer's end.",
    )
    racers: tuple[Annotated[int, Field(ge=0, lt=8)], Annotated[int, Field(ge=0, lt=8)]] = Field(
        default=(0, 1), description="The racers whose ends `ends` uses, from 0. `random` uses the first."
    )
    loss: Literal["train", "test"] = Field(default="train", description="Which loss is the height.")
    size: int = Field(default=41, ge=2, le=201, description="Points along each side.")
    domain: Domain | None = Field(
        default=None, description="The ranges of a and b; around the paths if absent."
    )


class Sizes(Settings):
    """A sweep over networks with one hidden layer, each beside a deep one with as many parameters."""

    widths: tuple[Width, ...] = Field(
        default=(4, 8, 16, 32, 64, 128), min_length=1, max_length=12, description="Of the one hidden layer."
    )
    depth: int = Field(default=3, ge=2, le=MAX_LAYERS, description="The deep networks' hidden layers.")


@dataclass(frozen=True)
class Recipe:
    """All that decides how one run turns out."""

    data: NetworkData
    racer: Contestant  # None of its own settings is absent any more, except perhaps `train_examples`.
    loss: Loss | None
    shuffle: bool
    precision: Literal["single", "double"]
    goal: float | None
    start: Layers | None
    brief: bool = False  # Only its end is wanted.

    @property
    def epochs(self) -> int:
        return self.racer.epochs or 0

    @property
    def seed(self) -> int:
        return self.racer.seed or 0

    @property
    def own_data(self) -> NetworkData:
        own = self.racer.train_examples
        return self.data.model_copy(update={"train_examples": own}) if own else self.data

    def network(self, shape: Shape) -> Network:
        loss = self.loss or ("cross_entropy" if shape.classes else "squared")
        if loss == "cross_entropy" and not shape.classes:
            raise Refusal(_("Cross-entropy needs classes, but this target is a quantity."), "loss")
        sizes = shape.features, *(self.racer.hidden or ()), shape.classes or 1
        output: Any = "softmax" if loss == "cross_entropy" else "linear"
        return Network(sizes, self.racer.activation or "relu", output, loss)

    def changed(self, **settings: Any) -> "Recipe":
        return replace(self, racer=self.racer.model_copy(update=settings))
