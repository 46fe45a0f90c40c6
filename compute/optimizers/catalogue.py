"""What is said about each optimizer. It imports no Numba, so the window can read it.

To add an optimizer, write its rule in `rules`, call it from `update`, and give it an entry here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from compute.core.i18n import N_
from compute.optimizers import explain


@dataclass(frozen=True)
class Optimizer:
    title: str
    summary: str
    lines: tuple[str, ...]  # The rule in LaTeX.
    settings: tuple[str, ...] = ()
    lr: float = 0.05  # A rate that suits it on a surface of about unit size.
    lecture: bool = False  # The lecture's own come first in menus.
    for_networks: bool = True
    account: Callable[[explain.History], explain.Account] = explain.plain
    # On a quadratic, the largest stable η times the Hessian's largest eigenvalue, where theory gives one.
    stable_below: Callable[[Any], float] | None = None

    def equations(self, racer: Any) -> tuple[str, ...]:
        """The rule as it runs with these settings."""
        lines = self.lines
        if "bias_correction" in self.settings and not racer.bias_correction:
            lines = tuple(line.replace(r"\hat ", "") for line in lines if not line.startswith(r"\hat"))
        return lines


_MEANS = (r"m \leftarrow \beta_1 m + (1-\beta_1)\,g", r"v \leftarrow \beta_2 v + (1-\beta_2)\,g^2")
_HATS = r"\hat m = m/(1-\beta_1^k),\; \hat v = v/(1-\beta_2^k)"
_ADAM_STEP = r"\eta\,\hat m/(\sqrt{\hat v}+\varepsilon)"
_SCALED_STEP = r"\theta \leftarrow \theta - \eta\,g/(\sigma+\varepsilon)"
_FADING = r"\sigma^2 \leftarrow \alpha\sigma^2 + (1-\alpha)\,g^2"
_LATE_SIGMA = r"\sigma = (\sqrt v+\varepsilon)/\sqrt{1-\beta_2^k}"
_ADAM_SETTINGS = ("beta1", "beta2", "bias_correction")

OPTIMIZERS = {
    "gd": Optimizer(
        N_("Gradient descent"),
        N_("Steps straight downhill, in proportion to the slope."),
        (r"\theta \leftarrow \theta - \eta g",),
        lr=0.01,
        stable_below=lambda racer: 2.0,
        lecture=True,
    ),
    "momentum": Optimizer(
        N_("Momentum"),
        N_("Adds a share of its last movement to each step."),
        (r"m \leftarrow \lambda m - \eta g", r"\theta \leftarrow \theta + m"),
        ("momentum",),
        lr=0.004,
        lecture=True,
        account=explain.momentum,
        stable_below=lambda racer: 2 * (1 + racer.momentum),
    ),
    "adagrad": Optimizer(
        N_("Adagrad"),
        N_("Divides by the root of the sum of squared gradients, which only grows, so it can stall."),
        (r"\sigma = \sqrt{\Sigma\, g^2}", _SCALED_STEP),
        lr=0.3,
        lecture=True,
        account=explain.adagrad,
    ),
    "adagrad_lecture": Optimizer(
        N_("Adagrad (lecture)"),
        N_("Divides by the root of the mean, not the sum. That can shrink again, so it can burst."),
        (r"\sigma = \sqrt{\Sigma\, g^2 / k}", _SCALED_STEP),
        lecture=True,
        account=explain.adagrad_lecture,
    ),
    "rmsprop": Optimizer(
        N_("RMSProp"),
        N_("Divides by the size of recent gradients. σ starts at 0, so its first steps are long."),
        (_FADING, _SCALED_STEP),
        ("alpha",),
        lr=0.02,
        lecture=True,
        account=explain.rmsprop,
    ),
    "rmsprop_lecture": Optimizer(
        N_("RMSProp (lecture)"),
        N_("RMSProp with σ starting at the size of the first gradient, so its first step is η long."),
        (r"\sigma^0 = |g^0|", _FADING, _SCALED_STEP),
        ("alpha",),
        lr=0.02,
        lecture=True,
        account=explain.rmsprop_lecture,
    ),
    "adam": Optimizer(
        N_("Adam"),
        N_("Momentum's direction with RMSProp's step size."),
        (*_MEANS, _HATS, rf"\theta \leftarrow \theta - {_ADAM_STEP}"),
        _ADAM_SETTINGS,
        lr=0.1,
        lecture=True,
        account=explain.adam,
    ),
    "nesterov": Optimizer(
        N_("Nesterov"),
        N_("Momentum that already counts its next push, which damps overshooting."),
        (r"m \leftarrow \lambda m + g", r"\theta \leftarrow \theta - \eta\,(g + \lambda m)"),
        ("momentum",),
        lr=0.004,
        account=explain.nesterov,
        stable_below=lambda racer: 2 * (1 + racer.momentum) / (1 + 2 * racer.momentum),
    ),
    "adadelta": Optimizer(
        N_("Adadelta"),
        N_("Scales each step by the size of recent steps over the size of recent gradients."),
        (
            r"v \leftarrow \rho v + (1-\rho)\,g^2",
            r"\Delta = g\,\sqrt{(u+\varepsilon)/(v+\varepsilon)}",
            r"u \leftarrow \rho u + (1-\rho)\,\Delta^2",
            r"\theta \leftarrow \theta - \eta\Delta",
        ),
        ("rho",),
        lr=1.0,
        account=explain.adadelta,
    ),
    "adamw": Optimizer(
        N_("AdamW"),
        N_("Adam that also shrinks the parameters a little at each step."),
        (*_MEANS, _HATS, rf"\theta \leftarrow \theta - \eta d\theta - {_ADAM_STEP}"),
        (*_ADAM_SETTINGS, "weight_decay"),
        lr=0.1,
        account=explain.adamw,
    ),
    "amsgrad": Optimizer(
        N_("AMSGrad"),
        N_("Adam that divides by the largest v so far, so a quiet stretch cannot lengthen its steps."),
        (
            *_MEANS,
            r"u \leftarrow \max(u, v)",
            _HATS.replace("v", "u"),
            r"\theta \leftarrow \theta - " + _ADAM_STEP.replace(" v", " u"),
        ),
        _ADAM_SETTINGS,
        lr=0.1,
        account=explain.amsgrad,
    ),
    "radam": Optimizer(
        N_("RAdam"),
        N_("Adam that leaves σ out until it has seen enough gradients, then fades it in with a factor r."),
        (
            *_MEANS,
            r"\hat m = m/(1-\beta_1^k)",
            _LATE_SIGMA,
            r"\rho \leq 5:\; \theta \leftarrow \theta - \eta\,\hat m",
            r"\rho > 5:\; \theta \leftarrow \theta - \eta r\hat m/\sigma",
        ),
        ("beta1", "beta2"),
        lr=0.02,
        account=explain.radam,
    ),
    "swats": Optimizer(
        N_("SWATS"),
        N_("Starts as Adam, and switches to SGD with momentum once it has found a rate Λ for it."),
        (
            *_MEANS,
            _LATE_SIGMA,
            r"\theta \leftarrow \theta - \eta\,m/((1-\beta_1^k)\,\sigma)",
            r"\mathrm{SGD}:\; m \leftarrow \beta_1 m + g",
            r"\mathrm{SGD}:\; \theta \leftarrow \theta - (1-\beta_1)\Lambda m",
        ),
        ("beta1", "beta2", "switch_tolerance"),
        lr=0.02,
        account=explain.swats,
    ),
    "newton": Optimizer(
        N_("Newton"),
        N_("Heads for the critical point of the local quadratic, even when that is a saddle."),
        (r"\theta \leftarrow \theta - \eta\,H^{+} g",),
        lr=0.1,
        for_networks=False,
        account=explain.newton,
    ),
}
