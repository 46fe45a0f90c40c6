"""An optimizer with its settings: a racer, or the `[train]` table of a network."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import Field, field_validator, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings, lowered
from compute.formula.names import canonical
from compute.formula.tree import ONE, in_order
from compute.optimizers.catalogue import OPTIMIZERS, InPython, Optimizer
from compute.optimizers.dials import usual_value
from compute.optimizers.explain import Account, History, account, anatomy, scaling
from compute.optimizers.rule import EPSILON, ETA, Rule, read_rule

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


class Sam(Settings):
    """Sharpness-aware minimization: the optimizer gets the gradient from a short way uphill."""

    radius: float = Field(default=0.05, gt=0, le=1e6, description="How far uphill the gradient is taken.")


# The keys that hold the settings of the built-in rules, where those differ from their names in the rule.
_KEYS = {"lambda": "momentum", "d": "weight_decay"}
_OWN_DEFAULTS = "momentum", "beta2"


class Racer(Settings):
    """An optimizer reads only its own settings, and keeps the others for a change of `optimizer`."""

    optimizer: OptimizerName = Field(default="gd", description="The update rule.")
    lr: float = Field(default=0.01, gt=0, le=1e12, description="The learning rate η.")
    momentum: float = Field(
        default=0.9, ge=0, lt=1, description="λ of `momentum` and `nesterov`; 0.95 for `muon`."
    )
    alpha: float = Field(default=0.99, ge=0, lt=1, description="How long RMSProp remembers gradients.")
    rho: float = Field(default=0.9, ge=0, lt=1, description="How long Adadelta remembers.")
    beta1: float = Field(default=0.9, ge=0, lt=1, description="How long Adam's family remembers directions.")
    beta2: float = Field(
        default=0.999, ge=0, lt=1, description="How long Adam's family remembers sizes; 0.99 for `lion`."
    )
    bias_correction: bool = Field(
        default=True, description="Whether Adam, AdamW and AMSGrad undo starting their means at zero."
    )
    weight_decay: float = Field(default=0.01, ge=0, le=1e6, description="AdamW's pull towards zero.")
    switch_tolerance: float = Field(
        default=1e-3, ge=0, le=1e6, description="How steady its rate must be before SWATS switches."
    )
    schedule: Schedule = Field(default=Schedule(), description="How the learning rate changes.")
    lookahead: Lookahead | None = Field(default=None, description="Wraps the optimizer in Lookahead.")
    sam: Sam | None = Field(default=None, description="Wraps the optimizer in SAM.")
    name: str | None = Field(default=None, max_length=40, description="For `custom`: its name on screen.")
    rule: str | None = Field(default=None, description="For `custom`: the lines of the [rule](rules.md).")
    settings: dict[str, float] | None = Field(
        default=None, max_length=100, description="For `custom`: the value of each of the rule's settings."
    )
    ON_SURFACES: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _own_defaults(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        given = lowered(table)
        name = given.get("optimizer", "custom" if given.get("rule") else "")  # A rule implies `custom`.
        entry = OPTIMIZERS.get(str(name).strip().lower())
        own = {"optimizer": name, **entry.defaults} if entry else {}
        return {
            key: value for key, value in own.items() if key in cls.model_fields and key not in given
        } | table

    @field_validator("optimizer")
    @classmethod
    def _suits_its_task(cls, name: str) -> str:
        if cls.ON_SURFACES and not OPTIMIZERS[name].for_surfaces:
            raise Refusal(_("“{name}” works on weight matrices, so it needs a network.").format(name=name))
        if not cls.ON_SURFACES and not OPTIMIZERS[name].for_networks:
            raise Refusal(_("“{name}” runs on surfaces only; it cannot train a network.").format(name=name))
        return name

    @field_validator("settings")
    @classmethod
    def _one_spelling(cls, settings: dict[str, float] | None) -> dict[str, float] | None:
        spelt = settings and {canonical(name): value for name, value in settings.items()}
        if settings and spelt and len(spelt) < len(settings):
            raise Refusal(_("This setting is given twice."))
        return spelt

    @model_validator(mode="after")
    def _rule_can_run(self) -> Self:
        if self.optimizer == "custom":
            try:
                names = read_rule(self.rule or "").settings
            except Refusal as refusal:
                raise Refusal(refusal.message, "rule") from None
            for name in names:
                if name not in (self.settings or {}) and name != "epsilon":
                    message = _("The rule uses “{name}”, but no line assigns it and it has no value here.")
                    raise Refusal(message.format(name=name), "settings")
        return self

    def __hash__(self) -> int:
        return hash((self.optimizer, self.lr, self.rule))

    def kept_in_edits(self) -> dict[str, Any]:
        """A setting at one optimizer's default goes to the next optimizer's default."""
        usual = {key: self.entry.defaults.get(key, Racer.model_fields[key].default) for key in _OWN_DEFAULTS}
        return {key: value for key, value in self if key not in usual or value != usual[key]}

    @property
    def entry(self) -> Optimizer:
        return OPTIMIZERS[self.optimizer]

    @property
    def title(self) -> str:
        own = " ".join((self.name or "").split()) if self.optimizer == "custom" else ""
        return (own or _(self.entry.title)) + " + SAM" * bool(self.sam)

    @property
    def update_rule(self) -> Rule | None:
        """None for the optimizers that are written in Python."""
        entry = self.entry
        if self.optimizer == "custom":
            return read_rule(self.rule or "")
        if not isinstance(entry.rule, str):
            return None
        return read_rule(entry.rule if self.bias_correction else entry.uncorrected or entry.rule)

    @property
    def _definition(self) -> Rule | InPython:
        return self.update_rule or cast(Callable[[], InPython], self.entry.rule)()

    @property
    def equations(self) -> tuple[str, ...]:
        """The rule in LaTeX, as it runs with these settings."""
        return self._definition.equations

    @property
    def state_rows(self) -> int:
        return rule.state_rows if isinstance(rule := self._definition, InPython) else len(rule.state)

    @property
    def setting_keys(self) -> dict[str, str]:
        """The dotted key of each of the rule's settings. A built-in rule's ε is fixed, and has none."""
        if self.optimizer == "custom":
            return {name: f"settings.{name}" for name in self._definition.settings}
        return {
            name: "" if name == "epsilon" else _KEYS.get(name, name) for name in self._definition.settings
        }

    @property
    def values(self) -> dict[str, float]:
        """Of the rule's settings, by their names in it."""
        known = {"epsilon": self.entry.defaults.get("epsilon", EPSILON)}
        if self.optimizer == "custom":
            return {name: (known | (self.settings or {}))[name] for name in self.setting_keys}
        return {name: getattr(self, key) if key else known[name] for name, key in self.setting_keys.items()}

    def get(self, key: str) -> Any:
        return self.values[key.removeprefix("settings.")] if key.startswith("settings.") else super().get(key)

    def retyped(self, text: str, known: Mapping[str, float]) -> dict[str, Any]:
        """The changes that give it this rule. A setting that is not `known` starts at a usual value."""
        settings = {
            name: known.get(name, self.lr if name == "lr" else usual_value(name))
            for name in read_rule(text).settings
        }
        return {"optimizer": "custom", "rule": text, "settings": settings}

    def account(self, history: History) -> Account:
        if isinstance(rule := self._definition, Rule):
            return account(rule, history)
        assert rule.explain is not None
        return rule.explain(history)

    def scaling(self, history: History) -> tuple[np.ndarray, np.ndarray | None]:
        """Each parameter's effective rate, and its σ if the rule has one."""
        if isinstance(rule := self._definition, Rule):
            return scaling(rule, history)
        whole = self.account(history)
        return whole.rate, whole.sigma

    @property
    def is_adaptive(self) -> bool:
        """Whether the length of a step hardly depends on how steep the surface is."""
        path = (rule := self.update_rule) and anatomy(rule).path
        return not path or path.scale is not ONE

    @property
    def uses_rate(self) -> bool:
        return (rule := self.update_rule) is None or ETA in in_order(rule.values)

    @property
    def is_plain_descent(self) -> bool:
        """Whether every step is θ − ηg, at whatever rate the schedule gives."""
        return self.optimizer == "gd" and not (self.lookahead or self.sam)

    @property
    def keys_read(self) -> tuple[str, ...]:
        """The dotted keys of the numbers and switches that have an effect."""
        decay = {"exponential": ("schedule.gamma",), "step": ("schedule.gamma", "schedule.every")}
        own = [*filter(None, self.setting_keys.values()), *["bias_correction"] * bool(self.entry.uncorrected)]
        slow, sam = ("lookahead.k", "lookahead.alpha") * bool(self.lookahead), ["sam.radius"] * bool(self.sam)
        return "lr", *own, "schedule.warmup", *decay.get(self.schedule.decay, ()), *slow, *sam


class NetworkRacer(Racer):
    """A racer that can train a network."""

    ON_SURFACES: ClassVar[bool] = False
