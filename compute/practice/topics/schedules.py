"""The learning rate at one step of a warm-up or of a decay."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from compute.core.i18n import N_, _
from compute.optimizers.schedule import Decay, learning_rate
from compute.practice.problem import Given, Line, Mark, Plot, Problem, equal, key_of, tex

HINTS = {
    "factor": N_("That is the factor. Multiply it by the full learning rate η."),
    "from_zero": N_("It looks as if you left out the + 1. Steps count from 0, and step 0 already moves."),
    "full": N_("That is the full learning rate, which holds only at the end of the warm-up."),
    "backwards": N_("It looks as if you ran the schedule backwards. Compare your answer with the picture."),
    "clock": N_("It looks as if you counted from step 0. The decay counts from the end of the warm-up."),
    "once": N_("It looks as if you multiplied by γ only once. It is applied again and again."),
    "smooth": N_("It looks as if you did not round down. The rate stays the same between two drops."),
    "early": N_("It looks as if you rounded up. Count only the drops that have already happened."),
    "root": N_("It looks as if you left out the square root."),
    "degrees": N_("It looks as if your calculator is set to degrees. The angle here is in radians."),
    "half": N_("It looks as if you did not divide by 2."),
    "straight": N_("That is what a straight line would give. This schedule follows a cosine."),
}


class _Plan(NamedTuple):
    lr: float
    warmup: int
    steps: int
    decay: int
    gamma: float = 1.0
    every: int = 1


def _plan(random: Random, decay: str, warmups: Sequence[int], spans: Sequence[int]) -> _Plan:
    lr, warmup = random.choice((0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.5)), random.choice(warmups)
    return _Plan(lr, warmup, warmup + random.choice(spans), Decay[decay])


def _problem(
    question: str,
    plan: _Plan,
    t: int,
    givens: Sequence[Given],
    rule: str,
    numbers: str,
    point: str,
    **slips: float,
) -> Problem:
    """`rule` and `numbers` are the factor of η, in symbols and filled in. So are the `slips`."""
    rate, steps, decaying = learning_rate(plan, t), range(plan.steps), t >= plan.warmup
    working: list[Line] = [equal("s = t - W", f"{t} - {plan.warmup}", t - plan.warmup)] * decaying
    working += [
        equal(rule, numbers, rate / plan.lr),
        equal(r"\eta_t", rf"{tex(plan.lr)} \cdot {tex(rate / plan.lr)}", rate),
    ]
    marks = [
        Mark("line", steps, [learning_rate(plan, step) for step in steps]),
        Mark("upright", t, 0, "second", _("step {number}").format(number=t)),
        Mark("squares", [t], [rate], "answer", late=True),
    ]
    slipped = {name: plan.lr * share for name, share in slips.items()}
    return Problem(
        question + " " + _("Find the learning rate $\\eta_t$ at step $t$."),
        [
            Given(r"\eta", plan.lr, _("the full learning rate")),
            Given("W", plan.warmup, _("the number of warm-up steps")),
            *givens,
            Given("t", t, _("the step, counted from 0")),
        ],
        [*["s = t - W"] * decaying, rf"\eta_t = \eta \cdot {rule}"],
        r"\eta_t",
        key_of(rate, HINTS, False, factor=rate / plan.lr, **slipped),
        working,
        point,
        Plot(_("step t"), _("learning rate"), marks, y_ticks={0: "0", plan.lr: "η"}),
    )


def _span(plan: _Plan) -> Given:
    return Given("S", plan.steps - plan.warmup, _("the number of steps after the warm-up"))


def warm_up(random: Random) -> Problem:
    plan = _plan(random, "constant", (8, 10, 16, 20, 25, 40), (20,))
    t = random.randrange(1, plan.warmup - 1)
    return _problem(
        _("During a warm-up, the learning rate rises in a straight line."),
        plan,
        t,
        [],
        r"\frac{t + 1}{W}",
        rf"\frac{{{t} + 1}}{{{plan.warmup}}}",
        _("A warm-up keeps the first steps short, while the optimizer knows little about the surface."),
        from_zero=t / plan.warmup,
        full=1,
        backwards=1 - (t + 1) / plan.warmup,
    )


def linear(random: Random) -> Problem:
    plan = _plan(random, "linear", (10, 20, 50), (80, 100, 200))
    span = plan.steps - plan.warmup
    t = plan.warmup + (s := random.randrange(5, span, 5))
    return _problem(
        _("After the warm-up, the learning rate falls to 0 in a straight line."),
        plan,
        t,
        [_span(plan)],
        r"\left(1 - \frac{s}{S}\right)",
        rf"1 - \frac{{{s}}}{{{span}}}",
        _("Shorter steps near the end let the parameters settle."),
        clock=1 - t / span,
        backwards=s / span,
    )


def exponential(random: Random) -> Problem:
    plan = _plan(random, "exponential", (5, 10), (40,))._replace(gamma=random.choice((0.9, 0.95, 0.98)))
    t = plan.warmup + (s := random.randint(3, 25))
    return _problem(
        _("After the warm-up, the learning rate shrinks by the same factor at every step."),
        plan,
        t,
        [Given(r"\gamma", plan.gamma, _("the factor for each step"))],
        r"\gamma^s",
        f"{plan.gamma}^{{{s}}}",
        _("Even a factor close to 1 makes the rate small when it is applied many times."),
        clock=plan.gamma**t,
        once=plan.gamma,
    )


def staircase(random: Random) -> Problem:
    every, gamma = random.choice((10, 20, 30)), random.choice((0.2, 0.5, 0.8))
    plan = _plan(random, "step", (5, 10, 20), (5 * every,))._replace(gamma=gamma, every=every)
    t = plan.warmup + (s := random.randrange(2 * every, 4 * every))
    return _problem(
        _("After the warm-up, the learning rate drops at regular times. The brackets ⌊ ⌋ mean “round down”."),
        plan,
        t,
        [
            Given(r"\gamma", gamma, _("the factor for each drop")),
            Given("n", every, _("the number of steps between drops")),
        ],
        r"\gamma^{\lfloor s/n \rfloor}",
        rf"{gamma}^{{\lfloor {s}/{every} \rfloor}} = {gamma}^{s // every}",
        _("Count the drops that have happened, and multiply by γ once for each."),
        smooth=gamma ** (s / every),
        early=gamma ** math.ceil(s / every),
        once=gamma,
    )


def inverse_root(random: Random) -> Problem:
    plan = _plan(random, "inverse_sqrt", (5, 10), (30,))
    t = plan.warmup + (s := random.randint(2, 15))
    return _problem(
        _("After the warm-up, the learning rate is divided by a square root that keeps growing."),
        plan,
        t,
        [],
        r"\frac{1}{\sqrt{1 + s}}",
        rf"\frac{{1}}{{\sqrt{{1 + {s}}}}}",
        _("This rate falls quickly at first and slowly later. It never reaches 0."),
        from_zero=s**-0.5,
        clock=(1 + t) ** -0.5,
        root=1 / (1 + s),
    )


def cosine(random: Random) -> Problem:
    plan = _plan(random, "cosine", (10, 20), (60, 100, 120, 200))
    span = plan.steps - plan.warmup
    t = plan.warmup + (s := random.randrange(10, span * 3 // 4, 5))
    angle = math.pi * s / span
    return _problem(
        _("After the warm-up, the learning rate falls to 0 along half a wave of a cosine."),
        plan,
        t,
        [_span(plan)],
        r"\frac{1 + \cos(\pi s/S)}{2}",
        rf"\frac{{1 + \cos({tex(angle)})}}{{2}}",
        _("A cosine keeps the rate high for a while, and brings it gently to 0 at the end."),
        clock=(1 + math.cos(math.pi * t / span)) / 2,
        degrees=(1 + math.cos(math.radians(angle))) / 2,
        half=1 + math.cos(angle),
        straight=1 - s / span,
    )


KINDS = warm_up, linear, exponential, cosine, staircase, inverse_root
