"""Hoeffding's inequality with the union bound, solved for the probability, for N and for ε."""

import math
from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.practice.problem import Given, Mark, Plot, Problem, equal, key_of, tex
from compute.statistics.bounds import bound, least_size, samples_needed

HINTS = {
    "one_hypothesis": N_("It looks as if you left out |H|. Any one of the hypotheses can make the set bad."),
    "two": N_("It looks as if you left out the 2 beside |H|. A loss can be too high or too low."),
    "exponent": N_("It looks as if you left out the 2 that multiplies ε²."),
    "unsquared": N_("It looks as if you used ε where the formula has ε²."),
    "base_ten": N_("It looks as if you used the logarithm to base 10. Use the natural logarithm, ln."),
    "down": N_("It looks as if you rounded down. With that N the bound is still above δ, so round up."),
    "fraction": N_("N counts examples, so round it up to a whole number."),
    "root": N_("It looks as if you left out the square root."),
}
_BOUND = r"P(\text{bad}) \leq |H| \cdot 2\exp(\text{−}2N\varepsilon^2)"


def _draw(random: Random) -> tuple[int, float, float]:
    """|H|, ε and δ."""
    hypotheses = random.choice((10, 20, 50, 100, 500, 1000, 5000, 10000))
    return (
        hypotheses,
        random.choice((0.04, 0.05, 0.08, 0.1, 0.15, 0.2)),
        random.choice((0.01, 0.02, 0.05, 0.1)),
    )


def _givens(values: dict[str, float]) -> list[Given]:
    meanings = {
        "|H|": _("the number of hypotheses, such as thresholds"),
        "N": _("the number of training examples"),
        r"\varepsilon": _("the largest difference in loss that we accept"),
        r"\delta": _("the largest probability of a bad set that we accept"),
    }
    return [Given(symbol, value, meanings[symbol]) for symbol, value in values.items()]


def _asking(question: str) -> str:
    setting = _(
        "A training set is **bad** if, for some hypothesis, the loss on it differs from the loss on all "
        "the data by more than $\\varepsilon$."
    )
    return f"{setting} {question}"


def _picture(hypotheses: int, epsilon: float, n: float, *marks: Mark) -> Plot:
    sizes = np.linspace(0, 1.4 * n, 30)
    curve = Mark("line", sizes, bound(sizes, epsilon, hypotheses))
    return Plot(_("training examples N"), _("bound on P(bad)"), [curve, *marks], log_y=True)


def probability_of_a_bad_set(random: Random) -> Problem | None:
    (hypotheses, epsilon, _delta), n = _draw(random), random.choice((100, 200, 300, 500, 800, 1000, 2000))
    value, exponent = float(bound(n, epsilon, hypotheses)), -2 * n * epsilon**2
    if not 1e-3 < value < 5 or n * epsilon > 100:
        return None
    slips = {
        "one_hypothesis": bound(n, epsilon),
        "two": value / 2,
        "exponent": bound(n / 2, epsilon, hypotheses),
    }
    return Problem(
        _asking(_("Find the bound on the probability of a bad set.")),
        _givens({"|H|": hypotheses, "N": n, r"\varepsilon": epsilon}),
        [_BOUND],
        r"|H| \cdot 2\exp(\text{−}2N\varepsilon^2)",
        key_of(value, HINTS, False, **slips, unsquared=bound(n, epsilon**0.5, hypotheses)),
        [
            equal(r"2N\varepsilon^2", rf"2 \cdot {n} \cdot {epsilon}^2", -exponent),
            equal(rf"\exp({tex(exponent)})", math.exp(exponent)),
            equal(rf"P(\text{{bad}}) \leq {hypotheses} \cdot 2 \cdot {tex(math.exp(exponent))}", value),
        ],
        _("This is only an upper limit. The true probability is usually far smaller.")
        if value < 1
        else _("A bound above 1 is true, but it says nothing, since no probability is above 1."),
        _picture(
            hypotheses,
            epsilon,
            n,
            Mark("upright", n, 0, "second", f"N = {n}"),
            Mark("squares", [n], [value], "answer", late=True),
        ),
    )


def examples_needed(random: Random) -> Problem | None:
    hypotheses, epsilon, delta = _draw(random)
    least, needed = least_size(epsilon, delta, hypotheses), samples_needed(epsilon, delta, hypotheses)
    logarithm = math.log(2 * hypotheses / delta)
    # A student who keeps four figures of the logarithm must come to the same whole number.
    if math.ceil(float(f"{logarithm:.4g}") / (2 * epsilon**2) - 1e-9) != needed or not 0.1 < least % 1 < 0.9:
        return None
    slips = {
        "one_hypothesis": least_size(epsilon, delta, 1),
        "two": least_size(epsilon, 2 * delta, hypotheses),
        "exponent": 2 * least,
        "unsquared": least * epsilon,
        "base_ten": least / math.log(10),
    }
    rounded_up = {name: math.ceil(value - 1e-9) for name, value in slips.items()}
    return Problem(
        _asking(_("What is the smallest $N$ for which the bound is at most $\\delta$?")),
        _givens({"|H|": hypotheses, r"\varepsilon": epsilon, r"\delta": delta}),
        [_BOUND, r"N \geq \frac{\ln(2|H|/\delta)}{2\varepsilon^2}"],
        "N",
        key_of(needed, HINTS, True, **rounded_up, down=needed - 1, fraction=least),
        [
            equal(r"\ln(2|H|/\delta)", rf"\ln(2 \cdot {hypotheses}/{delta})", f"{logarithm:.4f}"),
            equal(rf"N \geq \frac{{{logarithm:.4f}}}{{2 \cdot {epsilon}^2}}", f"{least:.1f}"),
            equal("N", needed),
        ],
        _("Half the ε needs four times the examples. Twice the hypotheses need only a few more."),
        _picture(
            hypotheses,
            epsilon,
            least,
            Mark("level", 0, delta, "second", f"δ = {delta}"),
            Mark("squares", [needed], [delta], "answer", late=True),
        ),
    )


def difference_promised(random: Random) -> Problem:
    (hypotheses, _epsilon, delta), n = _draw(random), random.choice((200, 500, 1000, 2000, 5000))
    squared = least_size(1, delta, hypotheses) / n
    epsilon, logarithm = math.sqrt(squared), 2 * n * squared
    across = np.linspace(0, 1.3 * epsilon, 30)
    return Problem(
        _asking(_("What is the smallest $\\varepsilon$ for which the bound is at most $\\delta$?")),
        _givens({"|H|": hypotheses, "N": n, r"\delta": delta}),
        [_BOUND],
        r"\varepsilon",
        key_of(
            epsilon,
            HINTS,
            root=squared,
            one_hypothesis=math.sqrt(least_size(1, delta, 1) / n),
            two=math.sqrt(least_size(1, 2 * delta, hypotheses) / n),
            exponent=math.sqrt(2 * squared),
            base_ten=math.sqrt(squared / math.log(10)),
        ),
        [
            equal(r"|H| \cdot 2\exp(\text{−}2N\varepsilon^2)", r"\delta"),
            equal(r"2N\varepsilon^2", r"\ln(2|H|/\delta)", rf"\ln(2 \cdot {hypotheses}/{delta})", logarithm),
            equal(r"\varepsilon", rf"\sqrt{{{tex(logarithm)}/(2 \cdot {n})}}", epsilon),
        ],
        _("Four times the examples halve the difference that the bound can promise."),
        Plot(
            _("difference in loss ε"),
            _("bound on P(bad)"),
            [
                Mark("line", across, bound(n, across, hypotheses)),
                Mark("level", 0, delta, "second", f"δ = {delta}"),
                Mark("squares", [epsilon], [delta], "answer", late=True),
            ],
            log_y=True,
        ),
    )


KINDS = probability_of_a_bad_set, examples_needed, difference_promised
