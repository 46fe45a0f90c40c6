"""The optimizers. An entry is all that a new one needs: its text is what runs, and what is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from compute.core.i18n import N_
from compute.optimizers import muon, swats
from compute.optimizers.explain import Account, History, account, descent_term
from compute.optimizers.rule import read_rule


@dataclass(frozen=True)
class InPython:
    """What a rule's text would tell, for the optimizers that need several parameters at once."""

    equations: tuple[str, ...]
    settings: tuple[str, ...]
    state_rows: int
    explain: Callable[[History], Account] | None = None


@dataclass(frozen=True)
class Optimizer:
    title: str
    summary: str
    rule: str | Callable[[], InPython]
    lr: float = 0.05  # A rate that suits it on a surface of about unit size.
    lecture: bool = False  # The lecture's own come first in menus.
    defaults: Mapping[str, float] = field(default_factory=dict)  # Where its own differ from the usual ones.
    uncorrected: str = ""  # Its text without bias correction, if that can be turned off.
    for_networks: bool = True
    for_surfaces: bool = True
    # On a quadratic, the largest stable η times the Hessian's largest eigenvalue, from the momentum λ.
    stable_below: Callable[[float], float] | None = None


DESCENT = "θ ← θ − η g"
_SCALED = "θ ← θ − η g / (σ + ε)"
_MEANS = "m ← β₁ m + (1 − β₁) g\nv ← β₂ v + (1 − β₂) g²\n"
_M_HAT = "m̂ = m / (1 − β₁^k)\n"


def _like_adam(title: str, summary: str, more: str = "", v: str = "v") -> Optimizer:
    corrected = f"{_M_HAT}v̂ = {v} / (1 − β₂^k)\nθ ← θ − η m̂ / (√v̂ + ε)"
    plain = f"θ ← θ − η m / (√{v} + ε)"
    return Optimizer(title, summary, _MEANS + more + corrected, 0.1, uncorrected=_MEANS + more + plain)


def _swats() -> InPython:
    as_sgd = (rf"\mathrm{{SGD}}:\; {line}" for line in read_rule(swats.AS_SGD).equations)
    return InPython((*read_rule(swats.AS_ADAM).equations, *as_sgd), swats.SETTINGS, 4, swats.explain)


def _explain_newton(history: History) -> Account:
    """It is gradient descent along H⁺g, which `newton.py` works out."""
    along = account(read_rule(DESCENT), replace(history, g=history.newton))
    return replace(along, terms=(descent_term(history),))


OPTIMIZERS = {
    "gd": Optimizer(
        N_("Gradient descent"),
        N_("Moves in the steepest downhill direction, by a distance proportional to the slope."),
        DESCENT,
        lr=0.01,
        lecture=True,
        stable_below=lambda _momentum: 2.0,
    ),
    "momentum": Optimizer(
        N_("Momentum"),
        N_("Adds a fraction of the previous movement to each step."),
        # Here m is a movement, with −η inside. PyTorch's differs when η changes.
        "m ← λ m − η g\nθ ← θ + m",
        lr=0.004,
        lecture=True,
        stable_below=lambda momentum: 2 * (1 + momentum),
    ),
    "adagrad": Optimizer(
        N_("Adagrad"),
        N_(
            "Divides by the square root of the sum of squared gradients. The sum only grows, so "
            "Adagrad can stall."
        ),
        f"σ² ← σ² + g²\n{_SCALED}",
        lr=0.3,
        lecture=True,
    ),
    "adagrad_lecture": Optimizer(
        N_("Adagrad (Lee)"),
        N_(
            "Hung-yi Lee's version divides by the root mean square of the gradients. This can "
            "shrink again, so steps can suddenly become large."
        ),
        f"s ← s + g²\nσ = √(s / k)\n{_SCALED}",
        lecture=True,
    ),
    "rmsprop": Optimizer(
        N_("RMSProp"),
        N_("Divides by the size of recent gradients. σ starts at 0, so the first steps are large."),
        f"σ² ← α σ² + (1 − α) g²\n{_SCALED}",
        lr=0.02,
        lecture=True,
    ),
    "rmsprop_lecture": Optimizer(
        N_("RMSProp (Lee)"),
        N_(
            "Hung-yi Lee's version starts σ at the size of the first gradient, so each parameter "
            "first moves by η."
        ),
        f"a = where(t > 0, α, 0)\nσ² ← a σ² + (1 − a) g²\n{_SCALED}",
        lr=0.02,
        lecture=True,
    ),
    "adam": replace(
        _like_adam(N_("Adam"), N_("Combines the direction of momentum with the step size of RMSProp.")),
        lecture=True,
    ),
    "nesterov": Optimizer(
        N_("Nesterov"),
        N_("A form of momentum that looks one step ahead, which reduces overshooting."),
        "m ← λ m + g\nθ ← θ − η (g + λ m)",
        lr=0.004,
        stable_below=lambda momentum: 2 * (1 + momentum) / (1 + 2 * momentum),
    ),
    "adadelta": Optimizer(
        N_("Adadelta"),
        N_("Scales each step by the size of recent steps divided by the size of recent gradients."),
        "v ← ρ v + (1 − ρ) g²\nΔ = g √(u + ε) / √(v + ε)\nu ← ρ u + (1 − ρ) Δ²\nθ ← θ − η Δ",
        lr=1.0,
        defaults={"epsilon": 1e-6},
    ),
    "adamw": _like_adam(
        N_("AdamW"),
        N_("Adam with weight decay: each step also shrinks the parameters towards zero."),
        "θ ← θ − η d θ\n",
    ),
    # As in PyTorch, the maximum is taken before the correction. Optax takes it after.
    "amsgrad": _like_adam(
        N_("AMSGrad"),
        N_(
            "A form of Adam that divides by the largest v so far, so a period of small gradients "
            "cannot make its steps larger."
        ),
        "u ← max(u, v)\n",
        v="u",
    ),
    # PyTorch waits for ρ > 5, and the paper for ρ > 4.
    "radam": Optimizer(
        N_("RAdam"),
        N_(
            "A form of Adam that does not use σ until it has seen enough gradients, and then "
            "brings it in gradually with a factor r."
        ),
        f"{_MEANS}{_M_HAT}σ = (√v + ε) / √(1 − β₂^k)\nn = 2 / (1 − β₂) − 1\nρ = n − 2k β₂^k / (1 − β₂^k)\n"
        "q = (ρ − 4)(ρ − 2) n / ((n − 4)(n − 2) ρ)\nr = where(ρ > 5, √q, 0)\n"
        "θ ← θ − η m̂ where(r > 0, r / σ, 1)",
        lr=0.02,
    ),
    "swats": Optimizer(
        N_("SWATS"),
        N_(
            "Starts as Adam, and switches to SGD with momentum when it has estimated a learning "
            "rate Λ for it."
        ),
        _swats,
        lr=0.02,
    ),
    "newton": Optimizer(
        N_("Newton"),
        N_(
            "Moves towards the critical point of the local quadratic approximation, even when that "
            "is a saddle."
        ),
        lambda: InPython((r"\theta \leftarrow \theta - \eta\,H^{+} g",), (), 0, _explain_newton),
        lr=0.1,
        for_networks=False,
    ),
    "lion": Optimizer(
        N_("Lion"),
        N_("Uses only the sign of its momentum, so every parameter moves by exactly η at each step."),
        "c = β₁ m + (1 − β₁) g\nθ ← θ − η sign(c)\nm ← β₂ m + (1 − β₂) g",
        lr=0.02,
        defaults={"beta2": 0.99},
    ),
    "muon": Optimizer(
        N_("Muon"),
        N_("Momentum that changes each weight matrix by about the same amount in all of its directions."),
        lambda: InPython(muon.EQUATIONS, muon.SETTINGS, 2),
        lr=0.01,
        defaults={"momentum": 0.95},
        for_surfaces=False,
    ),
    "custom": Optimizer(N_("Your own rule"), N_("An update rule that you type yourself."), DESCENT, lr=0.01),
}
