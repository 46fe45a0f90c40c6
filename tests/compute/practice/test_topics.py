"""Each kind of problem is solved from what it puts on screen, without any of the app's mathematics."""

import math
import re
from functools import cache
from itertools import count

import jax
import numpy as np
import optax
import pytest
import sympy
from scipy import linalg, optimize, special
from sympy.parsing import sympy_parser

from compute.lessons.lesson import course
from compute.practice.catalogue import TOPICS
from compute.practice.marking import Verdict
from compute.practice.topics import hessians

jax.config.update("jax_enable_x64", True)

SEEDS = 40
KINDS = {kind.__name__: topic for topic in TOPICS.values() if topic.source for kind in topic.kinds}
THETA, ETA, LAMBDA, EPSILON, DELTA = r"\theta", r"\eta", r"\lambda", r"\varepsilon", r"\delta"
x, y = sympy.symbols("x y")


@cache
def problems(kind):
    topic = KINDS[kind]
    numbers = [n for n in range(1, SEEDS * len(topic.kinds) + 1) if topic.kind(n).__name__ == kind]
    return [topic.problem(number) for number in numbers[:SEEDS]]


def read(text):
    rules = (*sympy_parser.standard_transformations, sympy_parser.implicit_multiplication)
    return sympy.parse_expr(text.replace("^", "**"), transformations=rules)


# Each solver takes the givens by symbol. It returns the answer, and what each slip gives when made by hand.


def one_path(given):
    inner, outer, at = read(given["y"]), read(given["z"]), {x: given["x"]}
    inside, outside = inner.diff(x).subs(at), outer.diff(x).subs(x, inner.subs(at))
    return outer.subs(x, inner).diff(x).subs(at), {
        "inner": outside,
        "added": inside + outside,
        "place": (outer.diff(x) * inside).subs(at),
        "value": outer.subs(x, inner).subs(at),
    }


def two_paths(given):
    s = sympy.Symbol("s")
    first, second, z = read(given["x"]).subs(x, s), read(given["y"]).subs(x, s), read(given["z"])

    def slope(a, b):
        return z.subs({x: a, y: b}).diff(s).subs(s, given["s"])

    still = first.subs(s, given["s"]), second.subs(s, given["s"])
    by_x, by_y = slope(first, still[1]), slope(still[0], second)
    crossed = slope(second - still[1] + still[0], first - still[0] + still[1])
    return slope(first, second), {
        "through_x": by_x,
        "through_y": by_y,
        "multiplied": by_x * by_y,
        "crossed": crossed,
    }


def neuron(given):
    output = 1 / (1 + sympy.exp(-(x * given["x"] + y)))
    cost, at = (output - given[r"\hat{y}"]) ** 2, {x: given["w"], y: given["b"]}
    by_z = cost.diff(y).subs(at)
    return cost.diff(x).subs(at), {
        "slope": (2 * (output - given[r"\hat{y}"]) * given["x"]).subs(at),
        "half": (cost / 2).diff(x).subs(at),
        "weight": by_z * given["w"],
        "input": by_z,
    }


def second_derivative(given):
    loss, (a, b) = read(given["L"].replace("w1", "x").replace("w2", "y")), given["(w_1, w_2)"]
    at = {x: a, y: b}
    slips = {"once": (x,), "twice_first": (x, x), "twice_second": (y, y)}
    slips = {name: loss.diff(*by).subs(at) for name, by in slips.items()}
    if (swapped := loss.diff(x, y).subs({x: b, y: a})) != loss.diff(x, y).subs(at):
        slips["point"] = swapped
    return loss.diff(x, y).subs(at), slips


def eigenvalue(given):
    (a, b), (_b, c) = matrix = given["H"]
    low, high = linalg.eigvalsh(matrix)
    unrooted = (a + c) / 2 - (((a - c) / 2) ** 2 + b**2)
    return low, {"larger": high, "entry": min(a, c), "determinant": linalg.det(matrix), "root": unrooted}


def kind_of_point(given):
    signs = tuple(np.sign(linalg.eigvalsh(given["H"]).round(9)))
    kind = {(1, 1): "minimum", (-1, -1): "maximum", (-1, 1): "saddle"}.get(signs, "degenerate")
    return [*hessians.CHOICES].index("slope" if any(given["g"]) else kind), None


def nearby_loss(given):
    matrix, v, start = np.array(given["H"]), np.array(given["v"]), given["L_0"]
    return start + v @ matrix @ v / 2, {
        "diagonal_only": start + matrix.diagonal() @ v**2 / 2,
        "cross_once": start + v @ np.triu(matrix) @ v / 2,
        "half": start + v @ matrix @ v,
        "change": v @ matrix @ v / 2,
    }


def by_optax(optimizer, given, earlier=(), **state):
    """The step for the given g, after some `earlier` gradients or from a `state`."""
    kept = optimizer.init(np.float64(0))
    for g in earlier:
        kept = optimizer.update(np.array(g, float), kept)[1]
    kept = optax.tree_utils.tree_set(kept, **{name: np.asarray(value) for name, value in state.items()})
    return float(optimizer.update(np.array(given["g"], float), kept)[0])


def moved(given, step, **slips):
    return given[THETA] + step, {"step": step} | {name: given[THETA] + each for name, each in slips.items()}


def momentum_step(given):
    m, g, eta, share = given["m"], given["g"], given[ETA], given[LAMBDA]
    step = by_optax(optax.sgd(eta, share), given, trace=-m / eta)
    slips = {"uphill": share * m + eta * g, "forgot": -eta * g, "undamped": m - eta * g}
    return moved(given, step, **slips, rate=share * m - g, subtracted=-step)


def momentum_from_rest(given):
    slope = sympy.lambdify(x, read(given["L"]).diff(x))

    def run(share, steps=2, fresh=True):
        optimizer, theta = optax.sgd(given[ETA], share), np.float64(given[THETA])
        state = optimizer.init(theta)
        for _step in range(steps):
            change, state = optimizer.update(slope(theta if fresh else given[THETA]), state)
            theta += change
        return float(theta)

    share = given[LAMBDA]
    slips = {
        "forgot": run(0),
        "undamped": run(1),
        "stale": run(share, fresh=False),
        "one_step": run(share, 1),
    }
    return run(share), slips | {"step": run(share) - run(share, 1)}


def adagrad_sum(given):
    earlier, push = given[r"g_{\text{old}}"], -given[ETA] * given["g"]
    assert given[r"\sigma^2"] == np.square(earlier).sum()
    optimizer, squares = optax.adagrad(given[ETA], 0, 0), np.square([*earlier, given["g"]])
    step = by_optax(optimizer, given, earlier)
    slips = {"root": push / squares.sum(), "mean": push / squares.mean() ** 0.5, "uphill": -step}
    return moved(given, step, **slips, late=push / linalg.norm(earlier), forgot=by_optax(optimizer, given))


def adagrad_mean(given):
    earlier, push = given[r"g_{\text{old}}"], -given[ETA] * given["g"]
    squares = np.square([*earlier, given["g"]])
    assert (given["s"], given["k"]) == (squares[:-1].sum(), len(squares))
    summed = by_optax(optax.adagrad(given[ETA], 0, 0), given, earlier)
    step, late = summed * len(squares) ** 0.5, push / squares[:-1].mean() ** 0.5
    return moved(given, step, uphill=-step, root=push / squares.mean(), sum=summed, late=late)


def rmsprop_step(given):
    sigma, alpha, g, push = given[r"\sigma"], given[r"\alpha"], given["g"], -given[ETA] * given["g"]

    def step(decay=alpha, nu=sigma**2):
        return by_optax(optax.rmsprop(given[ETA], decay, eps_in_sqrt=False), given, nu=float(nu))

    slips = {"uphill": -step(), "root": step() ** 2 / push, "swapped": step(1 - alpha)}
    slips["unweighted"] = push / (alpha * sigma**2 + g * g) ** 0.5
    return moved(
        given, step(), **slips, **({"late": push / sigma, "unsquared": step(nu=sigma)} if sigma else {})
    )


def adam_step(given):
    (m, v), (first, second), k = given["(m, v)"], given[r"(\beta_1, \beta_2)"], given["k"]
    optimizer = optax.adam(given[ETA], first, second)

    def step(earlier=k - 1, g=given["g"]):
        return by_optax(optimizer, {"g": g}, count=np.int32(earlier), mu=m, nu=v)

    by_m, by_v = 1 - first**k, (1 - second**k) ** 0.5
    slips = {"uncorrected": step() * by_m / by_v, "only_m": step() / by_v, "only_v": step() * by_m}
    slips["root"] = step() * by_v / (second * v + (1 - second) * given["g"] ** 2) ** 0.5
    slips |= {"uphill": -step()} if k == 1 else {"power": step(0), "minus": step(g=-given["g"])}
    return moved(given, step(), **slips)


rmsprop_first_step, adam_first_step = rmsprop_step, adam_step


def scheduled(given, schedule, **slips):
    rate = float(optax.join_schedules([lambda _t: 0, schedule], [given["W"]])(given["t"]))
    return rate, {"factor": rate / given[ETA], **slips}


def warm_up(given):
    eta, t, steps = given[ETA], given["t"], given["W"]
    rate = optax.linear_schedule(eta / steps, eta, steps - 1)(t)
    slips = {"from_zero": optax.linear_schedule(0, eta, steps)(t), "full": eta, "backwards": eta - rate}
    return rate, {"factor": rate / eta, **slips}


def linear(given):
    eta, t, span = given[ETA], given["t"], given["S"]
    backwards = optax.linear_schedule(0, eta, span)(t - given["W"])
    return scheduled(
        given, optax.linear_schedule(eta, 0, span), clock=eta * (1 - t / span), backwards=backwards
    )


def exponential(given):
    schedule = optax.exponential_decay(given[ETA], 1, given[r"\gamma"])
    return scheduled(given, schedule, clock=schedule(given["t"]), once=schedule(1))


def staircase(given):
    settings, s = (given[ETA], given["n"], given[r"\gamma"]), given["t"] - given["W"]
    schedule, smooth = optax.exponential_decay(*settings, staircase=True), optax.exponential_decay(*settings)
    return scheduled(
        given, schedule, smooth=smooth(s), early=schedule(s + given["n"]), once=schedule(given["n"])
    )


def inverse_root(given):
    def schedule(s):
        return given[ETA] * (1 + s) ** -0.5

    s = given["t"] - given["W"]
    return scheduled(
        given, schedule, from_zero=schedule(s - 1), clock=schedule(given["t"]), root=given[ETA] / (1 + s)
    )


def cosine(given):
    eta, span, s = given[ETA], given["S"], given["t"] - given["W"]
    schedule = optax.cosine_decay_schedule(eta, span)
    slips = {"clock": eta * math.cos(math.pi * given["t"] / span / 2) ** 2, "half": 2 * schedule(s)}
    slips["degrees"] = eta * (1 + special.cosdg(math.pi * s / span)) / 2
    return scheduled(given, schedule, **slips, straight=optax.linear_schedule(eta, 0, span)(s))


def probability(given):
    logits, i = np.array(given["y"]), given["i"] - 1
    return special.softmax(logits)[i], {
        "no_exp": logits[i] / logits.sum(),
        "no_sum": math.exp(logits[i]),
        "others": math.exp(logits[i] - special.logsumexp(np.delete(logits, i))),
        "sigmoid": special.expit(logits[i]),
    }


def cross_entropy(given):
    logits, target = np.array(given["y"], float), np.array(given[r"\hat{y}"])
    loss, share = optax.softmax_cross_entropy(logits, target), special.softmax(logits) @ target
    slips = {"probability": share, "base_ten": -math.log10(share), "base_two": -math.log2(share)}
    return loss, slips | {"all_classes": -special.log_softmax(logits).sum(), "mean": loss / 3}


def gradient(given):
    logits, target, i = np.array(given["y"], float), np.array(given[r"\hat{y}"]), given["i"] - 1
    slips = {"target": special.softmax(logits)[i] - (not target[i]), "logits": logits[i] - target[i]}
    return jax.grad(optax.softmax_cross_entropy)(logits, target)[i], slips


def squared_error(given):
    logits, target = np.array(given["y"], float), np.array(given[r"\hat{y}"])
    errors = optax.squared_error(special.softmax(logits), target)
    slips = {
        "one_class": errors @ target,
        "mean": errors.mean(),
        "logits": optax.squared_error(logits, target).sum(),
    }
    return errors.sum(), slips


def mistakes(given, h):
    return sum(each >= h for each in given["A"]), sum(each < h for each in given["B"])


def error_rate(given):
    size, (a, b) = given["N"], mistakes(given, given["h"])
    assert size == len(given["A"] + given["B"])
    slips = {"accuracy": (size - a - b) / size, "count": a + b, "only_a": a / size, "only_b": b / size}
    return (a + b) / size, slips | {"equal": sum(mistakes(given, given["h"] + 0.5)) / size}


def best_threshold(given):
    totals = [sum(mistakes(given, h)) for h in given["H"]]
    assert totals.count(min(totals)) == 1
    return totals.index(min(totals)), None


def price_of_a_sample(given):
    train, whole = given[r"L(h, D_{\text{train}})"], given[r"L(h, D_{\text{all}})"]
    seen, true = min(zip(train, whole, strict=True))
    return true - min(whole), {
        "training_loss": seen - min(whole),
        "own_losses": true - seen,
        "no_difference": true,
    }


def hoeffding(given, n, epsilon, slip=""):
    hypotheses = {"one_hypothesis": 1, "two": given["|H|"] / 2}.get(slip, given["|H|"])
    exponent = {"exponent": epsilon**2, "unsquared": 2 * epsilon}.get(slip, 2 * epsilon**2)
    return 2 * hypotheses * (10 if slip == "base_ten" else math.e) ** (-n * exponent)


def probability_of_a_bad_set(given):
    slips = "one_hypothesis", "two", "exponent", "unsquared"
    at = given, given["N"], given[EPSILON]
    return hoeffding(*at), {slip: hoeffding(*at, slip) for slip in slips}


def examples_needed(given):
    def first(slip=""):
        return next(
            n for n in count() if hoeffding(given, n, given[EPSILON], slip) <= given[DELTA] * (1 + 1e-12)
        )

    slips = {slip: first(slip) for slip in ("one_hypothesis", "two", "exponent", "unsquared", "base_ten")}
    fraction = optimize.brentq(lambda n: hoeffding(given, n, given[EPSILON]) - given[DELTA], 0, 1e5)
    return first(), slips | {"down": first() - 1, "fraction": fraction}


def difference_promised(given):
    def root(slip=""):
        return optimize.brentq(
            lambda epsilon: hoeffding(given, given["N"], epsilon, slip) - given[DELTA], 0, 1
        )

    slips = {slip: root(slip) for slip in ("one_hypothesis", "two", "exponent", "base_ten")}
    return root(), slips | {"root": root() ** 2}


def as_typed(problem, value):
    return float(value) if problem.key.exact else float(f"{float(value):.3g}")


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_and_each_slip_agree_with_an_independent_solution(kind):
    for problem in problems(kind):
        key = problem.key
        answer, slips = globals()[kind]({each.symbol: each.value for each in problem.givens})
        assert key.answer == pytest.approx(
            float(answer), rel=2e-6
        )  # Optax's schedules are in single precision.
        assert key.mark(as_typed(problem, answer)) == Verdict(True)
        if slips is not None:
            assert {name for name, _value in key.slips} <= slips.keys()
        for name, value in key.slips:
            if slips is not None:
                assert value == pytest.approx(float(slips[name]), rel=1e-5, abs=1e-7), name
            verdict = key.mark(as_typed(problem, value))
            assert verdict == Verdict(False, name)
            assert key.hint(verdict).endswith((".", "?"))


@pytest.mark.parametrize("kind", KINDS)
def test_the_working_ends_in_the_answer_and_the_givens_are_not_rounded(kind):
    def number(text):
        return float(
            re.sub(r" \\times 10\^\{\\text\{(.*)\}\}", r"e\1", text.replace(r"\text{−}", "-")).replace(
                "−", "-"
            )
        )

    for problem in problems(kind):
        if not problem.choices:
            assert number(problem.working[-1][-1].removeprefix("= ")) == pytest.approx(
                problem.key.answer, rel=6e-4
            )
        for given in problem.givens:
            if not isinstance(given.value, str):
                values = np.ravel(given.value)
                assert [float(f"{value:.4g}") for value in values] == pytest.approx(values, rel=1e-12)
    assert len({repr(problem.givens) for problem in problems(kind)}) > SEEDS / 3


def test_every_kind_of_point_comes_up_and_a_saddle_with_a_positive_diagonal_is_diagnosed():
    drawn = problems("kind_of_point")
    assert {problem.key.answer for problem in drawn} == {0, 1, 2, 3, 4}
    traps = [each for each in drawn if each.key.answer == 2 and np.diagonal(each.givens[1].value).min() > 0]
    assert {each.key.mark(0).slip for each in traps} == {"diagonal"}


def test_a_wrong_threshold_is_told_which_way_to_go():
    for problem in problems("best_threshold"):
        best = problem.key.answer
        assert [problem.key.mark(i).slip for i in range(4)] == ["too_low"] * best + [""] + ["too_high"] * (
            3 - best
        )


def test_a_number_always_stands_for_the_same_problem():
    assert [each.value for each in TOPICS["momentum"].problem(1).givens] == [-1.2, -3, 0.1, -0.2, 0.8]


def test_every_topic_names_a_lesson_of_the_course():
    assert {topic.lesson for topic in TOPICS.values()} <= set(course())
