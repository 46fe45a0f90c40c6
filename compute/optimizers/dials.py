"""How each of an optimizer's numbers is named, and the range over which it is worth turning."""

import re
from dataclasses import dataclass

from compute.core.i18n import N_
from compute.formula.names import symbol
from compute.optimizers.rule import EPSILON


@dataclass(frozen=True)
class Dial:
    title: str
    tip: str
    low: float  # Whole numbers here make a dial of whole numbers.
    high: float
    log: bool = False


# By their keys in a racer.
DIALS = {
    "lr": Dial(N_("rate η"), N_("The learning rate η scales every step."), 1e-5, 10.0, log=True),
    "momentum": Dial(
        N_("momentum λ"), N_("The fraction λ of m that is kept from one step to the next."), 0.0, 0.99
    ),
    "alpha": Dial(
        N_("decay α"), N_("The fraction α of σ² that is kept from one step to the next."), 0.0, 0.999
    ),
    "rho": Dial(
        N_("decay ρ"), N_("The fraction ρ of v and u that is kept from one step to the next."), 0.0, 0.999
    ),
    "beta1": Dial(
        N_("decay β₁"),
        N_("The fraction β₁ of m, the moving average of the gradient, that is kept at each step."),
        0.0,
        0.99,
    ),
    "beta2": Dial(
        N_("decay β₂"),
        N_("The fraction β₂ of v, the moving average of the squared gradient, that is kept at each step."),
        0.0,
        0.999,
    ),
    "weight_decay": Dial(
        N_("decay d"), N_("Weight decay: each step shrinks θ by the fraction ηd."), 1e-4, 10.0, log=True
    ),
    "switch_tolerance": Dial(
        N_("tolerance"),
        N_("SWATS switches when its estimate of SGD's learning rate varies by less than this fraction."),
        1e-6,
        1.0,
        log=True,
    ),
    "schedule.warmup": Dial(
        N_("warm-up"), N_("The number of steps over which the learning rate rises to η."), 0, 200
    ),
    "schedule.gamma": Dial(N_("factor γ"), N_("Each decay multiplies the learning rate by γ."), 0.1, 1.0),
    "schedule.every": Dial(
        N_("every"), N_("The number of steps between two decays of the learning rate."), 1, 200
    ),
    "lookahead.k": Dial(N_("period k"), N_("Lookahead pulls back after every k-th step."), 1, 30),
    "lookahead.alpha": Dial(
        N_("share α"), N_("The slow weights move this fraction of the way to the fast weights."), 0.05, 1.0
    ),
    "sam.radius": Dial(
        N_("radius"), N_("SAM takes the gradient this far uphill from θ."), 1e-3, 1.0, log=True
    ),
}
# The first value of a typed rule's settings that have well-known names.
_TINY = "epsilon", "eps"
_USUAL = {
    "b1": 0.9,
    "b2": 0.999,
    "mu": 0.9,
    "momentum": 0.9,
    "weight_decay": 0.01,
    "wd": 0.01,
    "beta1": 0.9,
    "beta2": 0.999,
    "beta": 0.9,
    "lambda": 0.9,
    "alpha": 0.99,
    "rho": 0.9,
    "d": 0.01,
}


def usual_value(name: str) -> float:
    return EPSILON if name in _TINY else _USUAL.get(name, 0.5)


def dial_of(key: str) -> Dial | None:
    """None for a key that holds no number."""
    if (name := key.removeprefix("settings.")) == key:
        return DIALS.get(key)
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        return None
    tip = N_("This is a setting of your rule. You can type any number, even one outside the slider's range.")
    return Dial(symbol(name), tip, 1e-12, 1.0, True) if name in _TINY else Dial(symbol(name), tip, 0.0, 0.999)


def dial(key: str) -> Dial:
    found = dial_of(key)
    assert found is not None, key
    return found


# Each decay's title, and its factor in LaTeX, with s the steps since the warm-up and S all that follow it.
DECAYS = {
    "constant": (N_("Constant rate"), ""),
    "exponential": (N_("Exponential decay"), r"\gamma^s"),
    "step": (N_("Step decay"), r"\gamma^{\lfloor s/\mathrm{every}\rfloor}"),
    "inverse_sqrt": (N_("Inverse square root decay"), r"/\sqrt{1+s}"),
    "linear": (N_("Linear decay"), r"(1-s/S)"),
    "cosine": (N_("Cosine decay"), r"(1+\cos(\pi s/S))/2"),
}
