"""An optimizer with its settings: a racer, or the `[train]` table of a network."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field, field_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings
from compute.optimizers.catalogue import OPTIMIZERS, Optimizer

MAX_STEPS = 1_000_000

if TYPE_CHECKING:
    OptimizerName = str
else:
    OptimizerName = Literal[tuple(OPTIMIZERS)]


class Schedule(Settings):
    """How the learning rate changes from step to step."""

    decay: Literal["constant", "exponential", "step", "inverse_sqrt", "linear", "cosine"] = Field(
        default="constant", description="How the rate falls after the warm-up."
    )
    warmup: int = Field(default=0, ge=0, le=MAX_STEPS, description="Steps over which the rate rises to `lr`.")
    gamma: float = Field(default=0.99, gt=0, le=1, description="The factor of `exponential` and `step`.")
    every: int = Field(default=50, ge=1, le=MAX_STEPS, description="Steps between the drops of `step`.")

    @property
    def steady(self) -> bool:
        return self.decay == "constant" and not self.warmup


class Lookahead(Settings):
    """Slow weights that follow the optimizer, and pull it back to them."""

    k: int = Field(default=5, ge=1, le=MAX_STEPS, description="Steps between pulls.")
    alpha: float = Field(default=0.5, gt=0, le=1, description="How far the slow weights move to the fast.")


class Racer(Settings):
    """An optimizer reads only its own settings, and keeps the others for a change of `optimizer`."""

    optimizer: OptimizerName = Field(default="gd", description="The update rule.")
    lr: float = Field(default=0.01, gt=0, le=1e12, description="The learning rate η.")
    momentum: float = Field(default=0.9, ge=0, lt=1, description="λ of `momentum` and `nesterov`.")
    alpha: float = Field(default=0.99, ge=0, lt=1, description="How long RMSProp remembers gradients.")
    rho: float = Field(default=0.9, ge=0, lt=1, description="How long Adadelta remembers.")
    beta1: float = Field(default=0.9, ge=0, lt=1, description="How long Adam's family remembers directions.")
    beta2: float = Field(default=0.999, ge=0, lt=1, description="How long Adam's family remembers sizes.")
    bias_correction: bool = Field(
        default=True, description="Whether Adam, AdamW and AMSGrad undo starting their means at zero."
    )
    weight_decay: float = Field(default=0.01, ge=0, le=1e6, description="AdamW's pull towards zero.")
    switch_tolerance: float = Field(
        default=1e-3, ge=0, le=1e6, description="How steady its rate must be before SWATS switches."
    )
    schedule: Schedule = Field(default=Schedule(), description="How the learning rate changes.")
    lookahead: Lookahead | None = Field(default=None, description="Wraps the optimizer in Lookahead.")

    @property
    def entry(self) -> Optimizer:
        return OPTIMIZERS[self.optimizer]

    @property
    def title(self) -> str:
        return _(self.entry.title)

    @property
    def keys_read(self) -> tuple[str, ...]:
        """The dotted keys of the numbers and switches that have an effect."""
        decay = {"exponential": ("schedule.gamma",), "step": ("schedule.gamma", "schedule.every")}
        lookahead = ("lookahead.k", "lookahead.alpha") if self.lookahead else ()
        return "lr", *self.entry.settings, "schedule.warmup", *decay.get(self.schedule.decay, ()), *lookahead


class NetworkRacer(Racer):
    """A racer that can train a network."""

    @field_validator("optimizer")
    @classmethod
    def _needs_only_gradients(cls, name: str) -> str:
        if not OPTIMIZERS[name].for_networks:
            raise Refusal(_("“{name}” runs on surfaces only; it cannot train a network.").format(name=name))
        return name
