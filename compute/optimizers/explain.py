"""A step taken apart into the terms of its rule, from the state that the kernel recorded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from compute.core.i18n import N_
from compute.optimizers.state import ADADELTA_EPSILON, EPSILON, EXTRA, SWITCHED, M, V

Array = np.ndarray
REMEMBERED = 60  # How many past gradients get a bar of their own.


@dataclass(frozen=True)
class History:
    """Some steps of one run. Every array has a row for each step, and broadcasts over the parameters."""

    racer: Any
    k: Array
    eta: Array
    theta: Array
    g: Array
    aside: Array  # What the rule worked out besides its state: H⁺g for Newton, r for RAdam.
    before: dict[int, Array]  # The state, by slot.
    after: dict[int, Array]


@dataclass(frozen=True)
class Term:
    symbol: str
    meaning: str
    value: Array
    role: str = "number"  # Or an arrow: "past" and "push" add up to "sum".


@dataclass(frozen=True)
class Memory:
    """A sum over gradients, in which each weighs `fade` times the next, and the first `first` times that."""

    fade: float
    first: float = 1.0

    def shares(self, k: int) -> Array:
        """The share of the whole weight that the latest of k gradients have, oldest first."""
        weights = self.fade ** np.arange(min(k, REMEMBERED) - 1, -1, -1.0)
        weights[0] *= self.first if k <= REMEMBERED else 1.0
        whole = k if self.fade == 1 else (1 - self.fade**k) / (1 - self.fade)
        return weights / (whole + (self.first - 1) * self.fade ** (k - 1))


@dataclass(frozen=True)
class Account:
    """The lecture's summary form: `step` is the movement, and `rate` is η / σ for each parameter."""

    terms: tuple[Term, ...]
    step: Array
    rate: Array
    sigma: Array | None = None
    m_memory: Memory | None = None  # These two hold at the last step of the history.
    sigma_memory: Memory | None = None


_PUSH = N_("the push of this step's gradient")
_PAST = N_("what is left of earlier steps")
_SUM = N_("the two together, before dividing by σ")
_SIGMA = N_("the size of past gradients, for each parameter")


def plain(h: History) -> Account:
    return Account((Term("−ηg", _PUSH, -h.eta * h.g, "push"),), -h.eta * h.g, h.eta)


def newton(h: History) -> Account:
    descent = Term("−ηg", N_("the step that gradient descent would take"), -h.eta * h.g, "push")
    return Account((descent,), -h.eta * h.aside, h.eta)


def momentum(h: History) -> Account:
    lam = h.racer.momentum
    terms = (Term("λm", _PAST, lam * h.before[M], "past"), Term("−ηg", _PUSH, -h.eta * h.g, "push"))
    return Account(terms, h.after[M], h.eta, m_memory=Memory(lam))


def nesterov(h: History) -> Account:
    lam = h.racer.momentum
    past, push = -h.eta * lam * h.after[M], -h.eta * h.g
    terms = (Term("−ηλm", N_("the push of m, which already holds g"), past, "past"), *plain(h).terms)
    return Account(terms, past + push, h.eta, m_memory=Memory(lam))


def _scaled(h: History, sigma: Array, memory: Memory) -> Account:
    rate = h.eta / (sigma + EPSILON)
    return Account((*plain(h).terms, Term("σ", _SIGMA, sigma)), -rate * h.g, rate, sigma, None, memory)


def adagrad(h: History) -> Account:
    return _scaled(h, np.sqrt(h.after[V]), Memory(1.0))


def adagrad_lecture(h: History) -> Account:
    return _scaled(h, np.sqrt(h.after[V] / h.k), Memory(1.0))


def rmsprop(h: History) -> Account:
    return _scaled(h, np.sqrt(h.after[V]), Memory(h.racer.alpha))


def rmsprop_lecture(h: History) -> Account:
    alpha = h.racer.alpha
    return _scaled(h, np.sqrt(h.after[V]), Memory(alpha, first=1 / (1 - alpha)))


def adadelta(h: History) -> Account:
    sigma, steps = np.sqrt(h.after[V] + ADADELTA_EPSILON), np.sqrt(h.before[EXTRA] + ADADELTA_EPSILON)
    terms = (
        *plain(h).terms,
        Term("√(v+ε)", _SIGMA, sigma),
        Term("√(u+ε)", N_("the size of past steps, for each parameter"), steps),
    )
    rate = h.eta * steps / sigma
    return Account(terms, -rate * h.g, rate, sigma, None, Memory(h.racer.rho))


def _corrections(h: History, wanted: bool = True) -> tuple[Array, Array]:
    ones = np.ones_like(h.eta)
    return (1 / (1 - h.racer.beta1**h.k), 1 / (1 - h.racer.beta2**h.k)) if wanted else (ones, ones)


def _averaged(h: History, hats: tuple[Array, Array], sigma: Array, rate: Array, *more: Term) -> Account:
    beta1, beta2 = h.racer.beta1, h.racer.beta2
    m_hat = hats[0]
    corrected = h.racer.bias_correction or h.racer.optimizer in ("radam", "swats")
    terms = (
        Term(
            N_("past"),
            N_("what earlier gradients add, through β₁m"),
            -h.eta * m_hat * beta1 * h.before[M],
            "past",
        ),
        Term(
            N_("new"),
            N_("what this step's gradient adds, through (1 − β₁)g"),
            -h.eta * m_hat * (1 - beta1) * h.g,
            "push",
        ),
        Term("−ηm̂" if corrected else "−ηm", _SUM, -h.eta * m_hat * h.after[M], "sum"),
        Term("σ", _SIGMA, sigma),
        *more,
    )
    return Account(terms, -rate * m_hat * h.after[M], rate, sigma, Memory(beta1), Memory(beta2))


def adam(h: History, slot: int = V) -> Account:
    hats = _corrections(h, h.racer.bias_correction)
    sigma = np.sqrt(hats[1] * h.after[slot])
    account = _averaged(h, hats, sigma, h.eta / (sigma + EPSILON))
    root = ("σ=√v" if slot == V else "σ=√u") + "\N{COMBINING CIRCUMFLEX ACCENT}" * h.racer.bias_correction
    return replace(account, terms=(*account.terms[:-1], Term(root, _SIGMA, sigma)))


def adamw(h: History) -> Account:
    a, shrink = adam(h), -h.eta * h.racer.weight_decay * h.theta
    terms = (*a.terms, Term("−ηdθ", N_("the pull of weight decay d towards zero"), shrink))
    return replace(a, terms=terms, step=a.step + shrink)


def amsgrad(h: History) -> Account:
    """σ comes from whichever v was largest, so the latest gradients have no fixed weight in it."""
    return replace(adam(h, EXTRA), sigma_memory=None)


def _late_sigma(h: History, hats: tuple[Array, Array]) -> Array:
    """RAdam and SWATS add ε before they correct v."""
    return np.sqrt(hats[1]) * (np.sqrt(h.after[V]) + EPSILON)


def radam(h: History) -> Account:
    hats, r = _corrections(h), h.aside[:, :1]
    sigma = _late_sigma(h, hats)
    rate = h.eta * np.where(r > 0, r / sigma, 1.0)
    rectifier = Term("r", N_("how far σ is trusted; while r is 0, σ is not used"), r)
    return _averaged(h, hats, sigma, rate, rectifier)


def swats(h: History) -> Account:
    beta1, hats = h.racer.beta1, _corrections(h)
    sgd_rate = h.before[SWITCHED][:, :1]
    switched = sgd_rate > 0
    # The step that switches clears m, so the recorded m is not the one that it used.
    as_adam = replace(h, after=h.after | {M: beta1 * h.before[M] + (1 - beta1) * h.g})
    sigma = np.where(switched, np.nan, _late_sigma(h, hats))
    a = _averaged(as_adam, hats, sigma, h.eta / sigma)
    rate = np.where(switched, (1 - beta1) * sgd_rate, a.rate)
    step = np.where(switched, -rate * h.after[M], a.step)
    if not switched[-1, 0]:
        return replace(a, step=step, rate=rate)
    terms = (
        Term(N_("past"), _PAST, -rate * beta1 * h.before[M], "past"),
        Term(N_("new"), _PUSH, -rate * h.g, "push"),
        Term("Λ", N_("the rate that SWATS found for SGD"), sgd_rate),
    )
    return Account(terms, step, rate, sigma, Memory(beta1))
