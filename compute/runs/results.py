"""Runs on a surface, with their histories: what the race and the labs that borrow it draw."""

from dataclasses import dataclass, replace

import numpy as np

from compute.core.facts import Situation
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.optimizers.explain import GRADIENT, NEWTON, STATE, Account, History, Term
from compute.optimizers.racer import Racer
from compute.optimizers.rule import EPSILON

Array = np.ndarray

# Each reason has its status, a word or two for a table, and a sentence with the evidence.
_REASONS = {
    "minimum": (
        "minimum",
        N_("at a minimum"),
        N_("{name} is at a minimum: the gradient is zero, and no direction leads downhill."),
    ),
    "near_minimum": (
        "minimum",
        N_("near a minimum"),
        N_("{name} is near a minimum, at a distance of {distance}, with ‖g‖ = {norm}."),
    ),
    "saddle": (
        "saddle",
        N_("on a saddle"),
        N_("{name} is on a saddle: the gradient is zero, but some direction leads downhill."),
    ),
    "near_saddle": (
        "saddle",
        N_("near a saddle"),
        N_("{name} is near a saddle, at a distance of {distance}, with ‖g‖ = {norm}."),
    ),
    "maximum": (
        "saddle",
        N_("on a maximum"),
        N_("{name} is on a maximum: the gradient is zero, and no direction leads uphill."),
    ),
    "near_maximum": (
        "saddle",
        N_("near a maximum"),
        N_("{name} is near a maximum, at a distance of {distance}, with ‖g‖ = {norm}."),
    ),
    "kink": (
        "saddle",
        N_("stuck on a kink"),
        N_("{name} has almost stopped on a kink, although there is a way down along the kink."),
    ),
    "flat": (
        "plateau",
        N_("on a plateau"),
        N_("{name} is on a plateau, with ‖g‖ = {norm}. It is too flat to show whether there is a way down."),
    ),
    "plateau": (
        "plateau",
        N_("on a plateau"),
        N_("{name} has almost stopped on a plateau, with ‖g‖ = {norm}. This is not a critical point."),
    ),
    "stalled": (
        "plateau",
        N_("stalled"),
        N_("{name} has almost stopped, but not at a critical point: ‖g‖ is still {norm}."),
    ),
    "bouncing": (
        "oscillating",
        N_("bouncing"),
        N_(
            "{name} bounces between the sides of a valley, moving {pace} per step. Its gradient is "
            "still large: {norm}."
        ),
    ),
    "jittering": (
        "oscillating",
        N_("oscillating"),
        N_("{name} is still oscillating, moving {pace} per step, with ‖g‖ = {norm}."),
    ),
    "widening": (
        "oscillating",
        N_("oscillating more"),
        N_("{name} oscillates more and more widely: the loss has grown to {loss}."),
    ),
    "shaken": (
        "oscillating",
        N_("moved by noise"),
        N_("Noise keeps moving {name} by {pace} per step, at L = {loss}."),
    ),
    "escaping": (
        "moving",
        N_("falling ever further"),
        N_("{name} keeps going further downhill: the loss has fallen to {loss}."),
    ),
    "crawling": (
        "moving",
        N_("moving slowly"),
        N_("{name} is still moving, but very slowly: only {pace} per step, with ‖g‖ = {norm}."),
    ),
    "descending": (
        "moving",
        N_("still moving"),
        N_("{name} is still moving, by {pace} per step, with ‖g‖ = {norm}."),
    ),
    "zigzagging": (
        "moving",
        N_("zigzagging down"),
        N_("{name} zigzags, but its loss falls at each step, and ‖g‖ is down to {norm}."),
    ),
    "climbing": (
        "moving",
        N_("above its start"),
        N_("{name} has ended higher than it began: the loss has risen from {first} to {loss}."),
    ),
    "growing": (
        "diverged",
        N_("diverging"),
        N_("{name} diverges: the loss has grown from {first} to {loss}."),
    ),
    "overflow": (
        "diverged",
        N_("diverged"),
        N_("{name} diverged: at step {step} the numbers overflowed."),
    ),
    "no_step": (
        "diverged",
        N_("diverged"),
        N_(
            "{name} stopped at step {step}, because its rule gave an undefined value, as from a "
            "division by 0 or the square root of a negative number."
        ),
    ),
    "undefined": (
        "diverged",
        N_("diverged"),
        N_(
            "{name} diverged: at step {step} it reached a point where the loss or its gradient is "
            "not defined."
        ),
    ),
}
STATUSES = tuple(dict.fromkeys(status for status, _label, _sentence in _REASONS.values()))
VERDICT_WORDS = {f"ends_{reason}": sentence for reason, (_status, _label, sentence) in _REASONS.items()}
_EVENTS = {
    "warmup": N_("warm-up ends"),
    "rectify": N_("starts to rectify"),
    "switch": N_("switches to SGD"),
    "pull": N_("Lookahead pulls back"),
    "diverge": N_("diverges"),
}


@dataclass(frozen=True)
class Verdict:
    reason: str
    step: int
    loss: float
    gradient_norm: float
    pace: float  # The mean length of its last steps.
    first_loss: float = float("nan")
    distance: float = float("nan")  # To the critical point that it is near.

    @property
    def status(self) -> str:
        """`minimum`, `saddle`, `plateau`, `diverged`, `oscillating` or `moving`."""
        return _REASONS[self.reason][0]

    @property
    def wild(self) -> bool:
        """Whether its numbers grow without bound, so that no axis should try to hold them."""
        return self.reason in ("overflow", "growing", "widening", "escaping")

    @property
    def cut_short(self) -> bool:
        """Whether the run ended early, at its last finite loss."""
        return self.reason in ("overflow", "undefined", "no_step")

    @property
    def label(self) -> str:
        return _(_REASONS[self.reason][1])

    def situation(self, name: str) -> Situation:
        """`VERDICT_WORDS` has its sentence."""
        numbers = {"norm": self.gradient_norm, "pace": self.pace, "loss": self.loss}
        numbers |= {"first": self.first_loss, "distance": self.distance}
        shown_numbers = {key: shown(value, 3) for key, value in numbers.items()}
        return Situation(f"ends_{self.reason}", name=name, step=f"{self.step:,}", **shown_numbers)


@dataclass(frozen=True)
class Event:
    kind: str
    steps: range  # The indices of the points that it leads to.

    @property
    def label(self) -> str:
        return _(_EVENTS[self.kind])


def _rows(array: Array, first: int, last: int) -> Array:
    return array[first:last] if len(array) > 1 else np.broadcast_to(array, (last - first, *array.shape[1:]))


@dataclass(frozen=True, eq=False)
class Run:
    racer: Racer
    points: Array  # The start first. It stops early only on divergence, at the last finite loss.
    losses: Array
    gradient_norms: Array
    rates: Array  # ηᵗ for each step, or one number if it never changes.
    verdict: Verdict
    events: tuple[Event, ...]
    trace: Array | None = None  # What the rule read at each step: see `descent.follow`.
    goal: Array | None = None  # The minimum downhill from its best point, if asked for and found.

    @property
    def last(self) -> int:
        return len(self.points) - 1

    def learning_rates(self, first: int, last: int) -> Array:
        return _rows(self.rates, first, last)

    def _history(self, first: int, last: int) -> History:
        assert self.trace is not None
        rows, rates = self.trace[:, first:last], self.learning_rates(0, last)
        settings, theta = {"epsilon": EPSILON} | self.racer.values, self.points[first:last]
        return History(settings, first, rates, theta, rows[GRADIENT], rows[STATE:], rows[NEWTON])

    @np.errstate(all="ignore")
    def account(self, first: int, last: int) -> Account:
        """Steps `first` to `last − 1` of a traced run, taken apart."""
        return self.racer.account(self._history(first, last))

    @np.errstate(all="ignore")
    def scaling(self) -> tuple[Array, Array | None]:
        """The effective rate and σ at every step of a traced run."""
        return self.racer.scaling(self._history(0, self.last))

    def terms(self, step: int, account: Account) -> list[Term]:
        """The terms that have arrows, then the step that they make, then any pull by Lookahead."""
        terms = [term for term in account.terms if term.role != "number"]
        terms.append(Term(_("step"), _("the change that the rule makes to θ"), account.step, "step"))
        if self.racer.lookahead and (step + 1) % self.racer.lookahead.k == 0:
            pull = self.points[step + 1] - self.points[step] - account.step
            terms.append(Term(_("pull"), _("Lookahead's pull back to the slow weights"), pull, "pull"))
        return terms

    def loss_at(self, step: int) -> float:
        """NaN once the run has diverged."""
        return float(self.losses[step]) if step <= self.last else float("nan")

    def steps_to(self, target: float) -> int | None:
        """A loss that overflowed on its way down has still passed the target."""
        fell = self.verdict.reason == "overflow" and self.losses[-1] < self.losses[0]
        return steps_to(self.losses, target) if fell or self.verdict.status != "diverged" else None


def steps_to(losses: Array, target: float) -> int | None:
    """The step from which the loss stays at or below `target`: passing through does not count."""
    above = np.flatnonzero(~(losses <= target))
    step = int(above[-1]) + 1 if above.size else 0
    return step if step < len(losses) else None


@dataclass(frozen=True, eq=False)
class Paths:
    formula: str
    start: tuple[float, float]
    steps: int
    runs: tuple[Run, ...]
    noise: float = 0.0
    seed: int = 0

    def sharing_with(self, old: "Paths") -> "Paths":
        """Runs that have not changed keep their old arrays, and so whatever has been drawn from them."""
        if replace(self, runs=()).__dict__ != replace(old, runs=()).__dict__:
            return self
        known = {run.racer: run for run in old.runs}
        runs = [
            replace(run, points=same.points, losses=same.losses, gradient_norms=same.gradient_norms)
            if (same := known.get(run.racer))
            else run
            for run in self.runs
        ]
        return replace(self, runs=tuple(runs))
