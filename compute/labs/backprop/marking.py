"""The answer at each step of a pass, and what the usual slips would give."""

from collections.abc import Callable, Iterator

import numpy as np

from compute.core.i18n import N_
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Kind, Step
from compute.labs.backprop.working import softmax_slopes
from compute.practice.marking import Key

Slips = Iterator[tuple[str, float]]

HINTS = {
    "": N_("Try again with the numbers on the lit path."),
    "slope": N_("It looks as if you left out the slope σ′(z)."),
    "half": N_("It looks as if you used a ½. This cost has none, so its derivative is 2(y − ŷ)."),
    "mean": N_("It looks as if you took the mean over the outputs. This cost is their sum."),
    "transposed": N_("It looks as if you transposed the weights: use those on this neuron's own lines."),
    "path": N_("It looks as if you followed only one path. Add up all of them."),
    "bias": N_("It looks as if you left out the bias."),
    "weight": N_("It looks as if you multiplied by the weight. Multiply by the value that enters it."),
    "rate": N_("It looks as if you left out the learning rate η."),
}


def answer(state: Pass, step: Step) -> float:
    layer, neuron, place = step.layer, step.row, step.place
    answers: dict[Kind, Callable[[], float]] = {
        Kind.WEIGHTED_SUM: lambda: state.z(layer)[neuron],
        Kind.ACTIVATION: lambda: state.a(layer)[neuron],
        Kind.COST: lambda: state.cost,
        Kind.BACKWARD: lambda: state.dC_dz(layer)[neuron],
        Kind.GRADIENT: lambda: state.gradient(layer)[place],
        Kind.UPDATE: lambda: state.updated[layer][place],
    }
    return float(answers[step.kind]())


def key(state: Pass, step: Step) -> Key:
    """Right is the true value, or what the four-figure numbers on screen lead to."""
    with np.errstate(all="ignore"):
        worked = [("", answer(state, step)), *_WAYS[step.kind](state, step)]
    right = tuple(value for slip, value in worked if not slip)
    slips = tuple((slip, value) for slip, value in worked if slip)
    return Key(right, slips, HINTS, small_change=step.kind is Kind.UPDATE)


def _seen(values: np.ndarray | float) -> np.ndarray:
    """As the screen rounds them."""
    return np.vectorize(lambda value: float(f"{value:.4g}"), otypes=[float])(values)


def _sums(terms: np.ndarray) -> list[float]:
    """With the terms as they are, and with each written down to four figures first."""
    return [terms.sum(), _seen(terms).sum()]


def _gains(state: Pass, step: Step) -> list[float]:
    """As shown, and as worked out from the a that is shown."""
    a = _seen(state.a(step.layer)[step.row])
    from_a = {"sigmoid": [a * (1 - a)], "tanh": [1 - a * a]}.get(state.function(step.layer), [])
    return [float(gain) for gain in (_seen(state.slope(step.layer)[step.row]), *from_a)]


def _weighted_sum(state: Pass, step: Step) -> Slips:
    parameters, entering = state.parameters[step.layer], _seen(state.entering(step.layer))
    weights, bias = parameters[:, :-1], parameters[step.row, -1]
    for total in _sums(weights[step.row] * entering):
        yield "", total + bias
        yield "bias", total
    if len(weights) == len(entering):
        yield "transposed", weights[:, step.row] @ entering + bias


def _activation(state: Pass, step: Step) -> Slips:
    z, a = state.z(step.layer), state.a(step.layer)
    slopes = (
        softmax_slopes(a) if state.function(step.layer) == "softmax" else np.diag(state.slope(step.layer))
    )
    yield "", (a + slopes @ (_seen(z) - z))[step.row]  # Rounding z moves a along its slope.


def _cost(state: Pass, step: Step) -> Slips:
    y, target = _seen(state.a(state.last)), state.target
    if state.network.loss == "squared":
        terms = (y - target) ** 2
    elif state.network.output == "softmax":
        terms = -np.log(y[target == 1])
    else:
        terms = -np.log(np.where(target == 1, y, 1 - y))
    for cost in _sums(terms):
        yield "", cost
        if state.network.loss == "squared":
            yield "half", cost / 2
        yield "mean", cost / len(y)


def _backward(state: Pass, step: Step) -> Slips:
    if step.layer == state.last:
        yield from _output(state, step)
        return
    weights, arriving = state.parameters[step.layer + 1][:, :-1], _seen(state.dC_dz(step.layer + 1))
    paths = weights[:, step.row] * arriving
    for gain in _gains(state, step):
        for total in _sums(paths):
            yield "", gain * total
            yield "slope", total
        for path in paths:
            yield "path", gain * path
        if weights.shape[0] == weights.shape[1]:
            yield "transposed", gain * weights[step.row] @ arriving


def _output(state: Pass, step: Step) -> Slips:
    y = _seen(state.a(step.layer))
    errors = y - state.target
    if state.network.loss == "cross_entropy":
        values = [errors[step.row]]
    elif state.network.output == "softmax":
        paths = softmax_slopes(y)[step.row] * 2 * errors
        values = _sums(paths)
        yield from (("path", path) for path in paths)
    else:
        values = [gain * 2 * errors[step.row] for gain in _gains(state, step)]
    for value in values:
        yield "", value
        if state.network.loss == "squared":
            yield "half", value / 2
            yield "slope", 2 * errors[step.row]
        yield "mean", value / len(y)


def _gradient(state: Pass, step: Step) -> Slips:
    backward = float(_seen(state.dC_dz(step.layer)[step.row]))
    yield "", float(_seen(state.forward_value(step))) * backward
    yield "weight", state.parameters[step.layer][step.place] * backward


def _update(state: Pass, step: Step) -> Slips:
    place = step.place
    old, gradient = state.parameters[step.layer][place], float(_seen(state.totals[step.layer][place]))
    yield "", old - state.train.lr * gradient
    yield "sign", old + state.train.lr * gradient
    yield "rate", old - gradient


_WAYS = {
    Kind.WEIGHTED_SUM: _weighted_sum,
    Kind.ACTIVATION: _activation,
    Kind.COST: _cost,
    Kind.BACKWARD: _backward,
    Kind.GRADIENT: _gradient,
    Kind.UPDATE: _update,
}
