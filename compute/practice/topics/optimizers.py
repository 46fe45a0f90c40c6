"""Steps of momentum, Adagrad, RMSProp and Adam. The Race's own rules give the answers and the working.

A slip is the same rule with a mistake written into it.
"""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.formula.latex import latex
from compute.formula.names import symbol_latex
from compute.formula.tree import named
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.rule import EPSILON, read_rule
from compute.practice.marking import Key
from compute.practice.problem import Given, Line, Mark, Plot, Problem, equal, factor, key_of, signed, tex

Values = dict[str, float]
Mistakes = Mapping[str, Sequence[tuple[str, str]]]  # By slip: parts of the rule, and what is written instead.

HINTS = {
    "uphill": N_("It looks as if you stepped along the gradient. A step goes against it."),
    "forgot": N_("It looks as if you left out the earlier steps. This optimizer remembers them."),
    "undamped": N_("It looks as if you kept all of the last movement. Multiply it by λ first."),
    "rate": N_("It looks as if you left out the learning rate η."),
    "subtracted": N_("It looks as if you subtracted m. It already contains −η, so add it to θ."),
    "step": N_("That is the step. Add it to θ to get the new θ."),
    "stale": N_("It looks as if you used the first gradient twice. Find the gradient again at the new θ."),
    "one_step": N_("That is θ after one step. Take the second step too."),
    "root": N_("It looks as if you left out the square root."),
    "mean": N_("It looks as if you took the mean of the squares. This form of Adagrad takes their sum."),
    "sum": N_("It looks as if you took the sum of the squares. This form divides it by k first."),
    "late": N_("It looks as if you left the present gradient out of σ. Update σ before you take the step."),
    "swapped": N_("It looks as if you swapped the two weights. The past gets α, and the new gradient 1 − α."),
    "unsquared": N_("It looks as if you used the old σ where the rule has its square, σ²."),
    "unweighted": N_("It looks as if you left out the factor 1 − α in front of g²."),
    "uncorrected": N_("It looks as if you left out the bias correction. Correct m and v before you step."),
    "only_m": N_("It looks as if you corrected m but not v. Both need the correction."),
    "only_v": N_("It looks as if you corrected v but not m. Both need the correction."),
    "power": N_("It looks as if you left out the power k in the bias correction."),
    "minus": N_(
        "It looks as if you subtracted the gradient in m. In Adam, m is a mean of gradients: add it."
    ),
}
_NEW_THETA = r"\theta_{\text{new}}"
_UPHILL, _NO_ROOT = [("θ − η", "θ + η")], [("(σ + ε)", "(σ² + ε)")]


def _step(text: str, values: Values) -> Values:
    """The values after one step. As in the rule's state, "sigma" holds σ² if that is what a line assigns."""
    rule = read_rule(text)
    results = rule.evaluate(rule.values, values).tolist()
    return values | {line.name: result for line, result in zip(rule.lines, results, strict=True)}


def _miswritten(text: str, changes: Sequence[tuple[str, str]]) -> str:
    for part, instead in changes:
        text = text.replace(part, instead)
    return text


def _text(optimizer: str) -> str:
    return str(OPTIMIZERS[optimizer].rule)


def _working(text: str, before: Values) -> list[Line]:
    """Each line of the rule, then with its numbers, then its result."""
    rule, after = read_rule(text), _step(text, before)
    seen, lines = dict(before), []
    seen |= {line.name: before[line.name] ** 0.5 for line in rule.lines if line.squared}
    for line, equation in zip(rule.lines, rule.equations, strict=True):
        numbers = {named(name): factor(value) for name, value in seen.items()}
        numbers |= {named(line.name) ** 2: tex(before[line.name])} if line.squared else {}
        lines.append(equal(equation, latex(line.value, "xy", numbers, slashes=True), after[line.name]))
        seen[line.name] = after[line.name] ** 0.5 if line.squared else after[line.name]
        if line.squared:
            lines.append(
                equal(symbol_latex(line.name), rf"\sqrt{{{tex(after[line.name])}}}", seen[line.name])
            )
    return lines


def _key(text: str, values: Values, mistakes: Mistakes, **others: float) -> Key:
    theta = _step(text, values)["theta"]
    slips = {name: _step(_miswritten(text, changes), values)["theta"] for name, changes in mistakes.items()}
    return key_of(theta, HINTS, False, **slips, **others, step=theta - values["theta"])


def _start(random: Random) -> Values:
    theta, g = signed(random, 0.5, 0.8, 1, 1.2, 1.5, 2), signed(random, 0.5, 1.5, 2, 3, 4, 6)
    return {"theta": theta, "g": g, "eta": random.choice((0.1, 0.2, 0.3, 0.5)), "epsilon": EPSILON}


def _one_step(
    question: str, text: str, values: Values, givens: Sequence[Given], key: Key, point: str, picture: Plot
) -> Problem | None:
    if abs(key.answer) < 0.2:  # A small difference of rounded numbers has too few good figures.
        return None
    common = [
        Given(r"\theta", values["theta"], _("the parameter before this step")),
        Given("g", values["g"], _("the gradient at this step")),
        Given(r"\eta", values["eta"], _("the learning rate")),
    ]
    tiny = [Given(r"\varepsilon", EPSILON, _("prevents division by zero; you may ignore it"))] * ("ε" in text)
    rules, working = read_rule(text).equations, _working(text, values)
    return Problem(question, [*common, *givens, *tiny], rules, _NEW_THETA, key, working, point, picture)


def _momentum_given(values: Values) -> Given:
    return Given(r"\lambda", values["lambda"], _("the share of the last movement that is kept"))


def momentum_step(random: Random) -> Problem | None:
    text = _text("momentum")
    values = _start(random) | {
        "m": signed(random, 0.2, 0.4, 0.5, 0.8),
        "lambda": random.choice((0.5, 0.8, 0.9)),
    }
    mistakes = {
        "uphill": [("− η", "+ η")],
        "forgot": [("λ m", "0")],
        "undamped": [("λ m", "m")],
        "rate": [("η g", "g")],
        "subtracted": [("θ + m", "θ − m")],
    }
    theta, end = values["theta"], _step(text, values)["theta"]
    coasted = theta + values["lambda"] * values["m"]
    marks = [
        Mark("upright", theta, 0, "background"),
        Mark("arrow", [theta - values["m"], theta], [3, 3], "background"),
        Mark("arrow", [theta, coasted], [2, 2], "first"),
        Mark("arrow", [coasted, end], [1, 1], "second"),
        Mark("arrow", [theta, end], [0, 0], "answer", late=True),
    ]
    return _one_step(
        _("Take one step of gradient descent with momentum. What is the new $\\theta$?"),
        text,
        values,
        [Given("m", values["m"], _("the last movement")), _momentum_given(values)],
        _key(text, values, mistakes),
        _("The new movement is a share of the last movement, plus a push against the gradient."),
        Plot(_("parameter θ"), "", marks, {theta: "θ"}, {3: _("last m"), 2: "λm", 1: "−ηg", 0: _("new m")}),
    )


def momentum_from_rest(random: Random) -> Problem | None:
    text, a = _text("momentum"), random.choice((0.5, 1.5, 2, 3))
    start = _start(random) | {"m": 0.0, "lambda": random.choice((0.5, 0.8, 0.9))}
    start |= {"g": 2 * a * start["theta"], "eta": random.choice((0.05, 0.1, 0.2))}
    stale = _step(text, start)
    middle = stale | {"g": 2 * a * stale["theta"]}
    mistakes = {"forgot": [("λ m", "0")], "undamped": [("λ m", "m")]}
    key = _key(text, middle, mistakes, stale=_step(text, stale)["theta"], one_step=middle["theta"])
    if abs(key.answer) < 0.1:
        return None
    path, across = np.array([middle["theta"], key.answer]), np.linspace(-1.2, 1.2, 61) * start["theta"]
    return Problem(
        _("Take two steps of gradient descent with momentum on this loss. What is $\\theta$ after them?"),
        [
            Given("L", f"{a}x^2", _("the loss"), rf"{a}\,\theta^2"),
            Given(r"\theta", start["theta"], _("the parameter at the start")),
            Given("m", 0, _("the movement, which starts at 0")),
            Given(r"\eta", start["eta"], _("the learning rate")),
            _momentum_given(start),
        ],
        [r"g = dL/d\theta", *read_rule(text).equations],
        _NEW_THETA,
        key,
        [
            line
            for values in (start, middle)
            for line in (
                equal(
                    rf"g = {tex(2 * a)}\,\theta",
                    rf"{tex(2 * a)} \cdot {factor(values['theta'])}",
                    values["g"],
                ),
                *_working(text, values),
            )
        ],
        _("The first step is plain gradient descent. Momentum shows from the second step on."),
        Plot(
            _("parameter θ"),
            _("loss L"),
            [
                Mark("line", across, a * across**2, "background"),
                Mark("dots", [start["theta"]], [a * start["theta"] ** 2], "first", _("the start")),
                Mark("dots", path[:1], a * path[:1] ** 2, "second", _("after one step"), True),
                Mark("squares", path[1:], a * path[1:] ** 2, "answer", _("after two steps"), True),
            ],
        ),
    )


def _sizes(sizes: Mapping[str, float], sigma: float, label: str = "") -> Plot:
    *earlier, now = map(abs, sizes.values())
    marks = [
        Mark("bars", range(len(earlier)), earlier),
        Mark("bars", [len(earlier)], [now], "second"),
        Mark("level", 0, sigma, "answer", label or _("the new σ"), True),
    ]
    return Plot("", _("size, without its sign"), marks, dict(enumerate(sizes)))


def _adagrad(random: Random, mean: bool) -> Problem | None:
    text = _text("adagrad_lecture" if mean else "adagrad")
    earlier = tuple(signed(random, 1, 2, 3, 4, 5) for _step in range(random.randint(2, 3)))
    total, k = sum(g * g for g in earlier), len(earlier) + 1
    values = _start(random) | {"s" if mean else "sigma": total, "k": k}
    givens = [Given(r"g_{\text{old}}", earlier, _("the gradients of all the earlier steps"))]
    mistakes = {"uphill": _UPHILL, "root": _NO_ROOT}
    if mean:
        question = _("This Adagrad divides by $\\sigma$, the root of the **mean** of the squared gradients.")
        givens += [Given("s", total, _("the sum of their squares")), _count_given(k)]
        mistakes |= {"sum": [("s / k", "s")], "late": [("s + g²", "s"), ("s / k", "s / (k − 1)")]}
        point = _("A mean can shrink again after small gradients, so this form can take sudden long steps.")
    else:
        question = _("Adagrad divides by $\\sigma$, the root of the **sum** of the squared gradients.")
        givens.append(Given(r"\sigma^2", total, _("the sum of their squares")))
        mistakes |= {"mean": [("(σ + ε)", "(σ / √k + ε)")], "late": [("σ² + g²", "σ²")]}
        mistakes["forgot"] = [("σ² + g²", "g²")]
        point = _("The sum only grows, so the same gradient gives a shorter step as time goes on.")
    sigma = _step(text, values)["sigma"] ** (1 if mean else 0.5)
    sizes = {_("step {number}").format(number=i): g for i, g in enumerate((*earlier, values["g"]), 1)}
    question += " " + _("Take one step. What is the new $\\theta$?")
    return _one_step(
        question, text, values, givens, _key(text, values, mistakes), point, _sizes(sizes, sigma)
    )


def _count_given(k: int) -> Given:
    return Given("k", k, _("the number of steps, counting this one"))


def adagrad_sum(random: Random) -> Problem | None:
    return _adagrad(random, mean=False)


def adagrad_mean(random: Random) -> Problem | None:
    return _adagrad(random, mean=True)


def _rmsprop(random: Random, sigma: float) -> Problem | None:
    text = _text("rmsprop")
    values = _start(random) | {"sigma": sigma**2, "alpha": random.choice((0.6, 0.75, 0.8, 0.9))}
    mistakes = {"uphill": _UPHILL, "root": _NO_ROOT, "swapped": [("α σ² + (1 − α)", "(1 − α) σ² + α")]}
    mistakes["unweighted"] = [("(1 − α) ", "")]
    if sigma:
        question = _("RMSProp divides by $\\sigma$, the typical size of recent gradients.")
        mistakes |= {"late": [("α σ² + (1 − α) g²", "σ²")], "unsquared": [("α σ²", "α σ")]}
        point = _("RMSProp forgets old gradients, so σ follows the size of the recent ones.")
    else:
        question = _(
            "RMSProp has just started, so $\\sigma$, the typical size of recent gradients, is still 0."
        )
        point = _(
            "Because σ starts at 0, the first step is longer than η, whatever the size of the gradient."
        )
    return _one_step(
        question + " " + _("Take one step. What is the new $\\theta$?"),
        text,
        values,
        [
            Given(r"\sigma", sigma, _("its value before this step")),
            Given(r"\alpha", values["alpha"], _("the weight of the past in σ²")),
        ],
        _key(text, values, mistakes),
        point,
        _sizes({_("the old σ"): sigma, "g": values["g"]}, _step(text, values)["sigma"] ** 0.5),
    )


def rmsprop_step(random: Random) -> Problem | None:
    return _rmsprop(random, random.choice((0.5, 2, 3, 4)))


def rmsprop_first_step(random: Random) -> Problem | None:
    return _rmsprop(random, 0)


def _adam(random: Random, k: int) -> Problem | None:
    text = _text("adam")
    values = _start(random) | {"m": 0.0, "v": 0.0, "k": k}
    values |= {
        "beta1": random.choice((0.8, 0.9)),
        "beta2": random.choice((0.99, 0.999) if k == 1 else (0.95, 0.99)),
    }
    for _earlier in range(k - 1):  # So that m and v are ones that Adam could really have.
        after = _step(text, values | {"g": signed(random, 1, 2, 3, 4)})
        values |= {name: float(f"{after[name]:.2g}") for name in "mv"}
    raw_m, raw_v = ("η m̂", "η m"), ("√v̂", "√v")
    mistakes = {"uncorrected": [raw_m, raw_v], "only_m": [raw_v], "only_v": [raw_m], "root": [("√v̂", "v̂")]}
    if k == 1:
        question = _("Take Adam's first step. What is the new $\\theta$?")
        mistakes["uphill"] = _UPHILL
        point = _(
            "After the bias correction, the first step has the length η, whatever the size of the gradient."
        )
    else:
        question = _("Adam has already taken some steps. Take the next one. What is the new $\\theta$?")
        mistakes |= {"power": [("^k", "")], "minus": [("m + (1", "m − (1")]}
        point = _(
            "The means m and v start at 0, so they are too small at first. The bias correction undoes that."
        )
    question += " " + _("A hat marks a mean after the bias correction.")
    steps = np.arange(1, 13)
    marks = [
        Mark("line", steps, 1 - values["beta1"] ** steps, "first", _("for {name}").format(name="m")),
        Mark("dashes", steps, 1 - values["beta2"] ** steps, "second", _("for {name}").format(name="v")),
        Mark("upright", k, 0, "background", _("this step")),
    ]
    return _one_step(
        question,
        text,
        values,
        [
            Given("(m, v)", (values["m"], values["v"]), _("the running means of g and g², before this step")),
            Given(
                r"(\beta_1, \beta_2)",
                (values["beta1"], values["beta2"]),
                _("the weights of the past in m and v"),
            ),
            _count_given(k),
        ],
        _key(text, values, mistakes),
        point,
        Plot(
            _("step k"), _("what the bias correction divides by"), marks, y_ticks={0: "0", 0.5: "0.5", 1: "1"}
        ),
    )


def adam_first_step(random: Random) -> Problem | None:
    return _adam(random, 1)


def adam_step(random: Random) -> Problem | None:
    return _adam(random, random.randint(2, 4))


MOMENTUM = momentum_step, momentum_from_rest
ADAGRAD = adagrad_sum, adagrad_mean
RMSPROP = rmsprop_step, rmsprop_first_step, rmsprop_step
ADAM = adam_first_step, adam_step, adam_step
