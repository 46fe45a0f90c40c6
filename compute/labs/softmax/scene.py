"""Classification: softmax, and the two losses that can follow it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, lowered
from compute.data.examples import MAX_CLASSES
from compute.labs.softmax.results import Duel, Shares
from compute.network.model import Loss
from compute.optimizers.racer import MAX_STEPS, Racer
from compute.surfaces.grid import Point, Surface
from compute.surfaces.scene import Camera, Domain, Height, SurfaceViewSettings

LOSSES: tuple[Loss, Loss] = ("squared", "cross_entropy")
LEAST_PROBABILITY = 1e-300

Logit = Annotated[float, Field(ge=-1e12, le=1e12)]
Probability = Annotated[float, Field(ge=LEAST_PROBABILITY, le=1)]

SHARES = JobHandle[Shares]("shares", "compute.labs.softmax.jobs:shares")
SURFACES = JobHandle[dict[Loss, Surface]]("surfaces", "compute.labs.softmax.jobs:surfaces")
DUEL = JobHandle[Duel]("duel", "compute.labs.softmax.jobs:duel")


class SoftmaxViewSettings(SurfaceViewSettings):
    name: Literal["losses", "one_hot", "shares", "likelihood"] = Field(
        default="losses", description="The named view on show."
    )
    camera: Camera = Field(
        default=Camera(azimuth=-18, elevation=24), description="Where both surfaces are seen from."
    )
    height: Height = Field(default="linear", description="The scale of height and colour.")
    from_above: bool = Field(
        default=False, description="Whether the losses are contour maps, not 3D surfaces."
    )
    middle: int = Field(
        default=2, ge=1, le=3, description="In `one_hot`, which of the classes gets number 2."
    )


class SoftmaxScene(Scene):
    lab: Literal["softmax"] = Field(default="softmax", description="The lab that the scene sets up.")
    logits: tuple[Logit, ...] = Field(
        default=(3.0, 1.0, -3.0),
        min_length=2,
        max_length=MAX_CLASSES,
        description="The outputs y before softmax, one for each class, within ±10¹².",
    )
    target: tuple[float, ...] = Field(
        default=(1.0, 0.0, 0.0),
        max_length=MAX_CLASSES,
        description="The one-hot target ŷ, as long as `logits`. If absent, the first class.",
    )
    shift: Logit = Field(default=0.0, description="A constant that is added to every logit.")
    other_examples: tuple[Probability, ...] = Field(
        default=(0.6, 0.25),
        max_length=5,
        description="For the likelihood: the probability that each further example's own class is given.",
    )
    third_logit: float = Field(
        default=-1000.0,
        ge=-1e6,
        le=1e6,
        description="y₃, held still while the losses are drawn over y₁ and y₂.",
    )
    domain: Domain = Field(
        default=((-10.0, 10.0), (-10.0, 10.0)), description="The ranges of y₁ and y₂ on show."
    )
    start: Point = Field(
        default=(-6.7, 5.5), description="The y₁ and y₂ from which both losses are descended."
    )
    steps: int = Field(default=30_000, ge=1, le=MAX_STEPS, description="Steps on each loss.")
    racer: Racer = Field(default=Racer(lr=1.0), description="The optimizer that runs on both losses.")
    view: SoftmaxViewSettings = SoftmaxViewSettings()

    @model_validator(mode="before")
    @classmethod
    def _first_class_by_default(cls, table: Any) -> Any:
        if isinstance(table, dict):
            given = lowered(table)
            if "target" not in given and isinstance(given.get("logits"), list | tuple):
                return {**table, "target": one_hot(0, len(given["logits"]))}
        return table

    @model_validator(mode="after")
    def _target_is_one_hot(self) -> Self:
        if len(self.target) != len(self.logits):
            message = _("The target needs one number for each of the {logits} logits, but has {count}.")
            raise Refusal(message.format(logits=len(self.logits), count=len(self.target)), "target")
        if sorted(self.target, reverse=True) != list(one_hot(0, len(self.target))):
            raise Refusal(_("The target must be one-hot: a single 1, and 0 everywhere else."), "target")
        return self

    @property
    def right_class(self) -> int:
        return self.target.index(1)

    def shares_job(self) -> Job[Shares]:
        return SHARES(logits=tuple(logit + self.shift for logit in self.logits), target=self.target)

    def duel_job(self) -> Job[Duel]:
        return DUEL(third=self.third_logit, start=self.start, racer=self.racer, steps=self.steps)

    def jobs(self) -> dict[str, Job]:
        if self.view.name == "losses":
            return by_name(SURFACES(third=self.third_logit, domain=self.domain), self.duel_job())
        return {} if self.view.name == "one_hot" else by_name(self.shares_job())


def one_hot(index: int, classes: int) -> tuple[float, ...]:
    return tuple(float(each == index) for each in range(classes))
