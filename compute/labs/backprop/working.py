"""Each step written out: its formula, the same with the numbers filled in, and a sentence on why."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown, shown_factor
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Kind, Step

Role = Literal["plain", "forward", "backward"]


@dataclass(frozen=True)
class Term:
    """A number with its symbol beneath, or a sign between numbers."""

    text: str
    role: Role = "plain"
    symbol: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Grid:
    """Numbers in rows and columns: a matrix, or without brackets a table."""

    rows: tuple[tuple[Term, ...], ...]
    symbol: str = ""
    brackets: bool = True


Piece = Term | Grid


@dataclass(frozen=True)
class Working:
    formula: str  # LaTeX.
    pieces: tuple[Piece, ...]
    caption: str


EQUALS, TIMES, PLUS, MINUS = Term("="), Term("×"), Term("+"), Term("−")
MAX_TERMS = 8  # Of a sum; the rest are shown as one number.

MEANINGS = {
    "x": N_("x: an input"),
    "w": N_("w: a weight"),
    "b": N_("b: a bias, added to the weighted sum"),
    "z": N_("z: a neuron's weighted sum, before its activation"),
    "a": N_("a: a neuron's activation, which it passes on"),
    "y": N_("y: an output of the network"),
    "ŷ": N_("ŷ: the target, which the output should be"),
    "C": N_("C: the cost of one example"),
    "L": N_("L: the loss, the sum of every example's cost"),
    "η": N_("η: the learning rate"),
    "σ′(z)": N_("σ′(z): the slope of the activation function, which is the amplifier's gain"),
    "∂C/∂z": N_("∂C/∂z: how fast the cost changes with this neuron's z"),
    "∂C/∂z′": N_("∂C/∂z′: the same for a neuron of the next layer"),
    "∂C/∂y": N_("∂C/∂y: how fast the cost changes with an output"),
    "∂y/∂z": N_("∂y/∂z: how fast an output changes with this z"),
    "∂C/∂w": N_("∂C/∂w: how fast this example's cost changes with the weight"),
    "∂C/∂b": N_("∂C/∂b: how fast this example's cost changes with the bias"),
    "∂L/∂w": N_("∂L/∂w: how fast the loss changes with the weight"),
    "∂L/∂b": N_("∂L/∂b: how fast the loss changes with the bias"),
    "W": N_("W: a layer's weights, one row per neuron"),
    "Wᵀ": N_("Wᵀ: the next layer's weights, with rows and columns exchanged"),
    "δ": N_("δ: ∂C/∂z of every neuron of this layer"),
    "δ′": N_("δ′: ∂C/∂z of every neuron of the next layer"),
}

ACTIVATIONS = {
    "sigmoid": r"\sigma(z) = \frac{1}{1 + e^{-z}}",
    "tanh": r"\sigma(z) = \tanh z",
    "relu": r"\sigma(z) = \max(0, z)",
    "linear": r"\sigma(z) = z",
    "softmax": r"\frac{e^{z}}{\sum_k e^{z_k}}",
}
DC_DZ = r"\frac{\partial C}{\partial z}"


def number(value: float, role: Role = "plain", symbol: str = "", bold: bool = False) -> Term:
    return Term(shown(value), role, symbol, bold)


def factor(value: float, role: Role = "plain", symbol: str = "") -> Term:
    return Term(shown_factor(value), role, symbol)


def result(value: float, role: Role, symbol: str) -> list[Term]:
    return [EQUALS, number(value, role, symbol, bold=True)]


def summed(terms: list[list[Term]], values: Iterable[float]) -> list[Term]:
    """Terms joined by plus signs. `values` are what they come to."""
    if len(terms) > MAX_TERMS:
        rest = _("{count} more").format(count=len(terms) - MAX_TERMS + 1)
        terms = [*terms[: MAX_TERMS - 1], [factor(sum(list(values)[MAX_TERMS - 1 :]), symbol=rest)]]
    return [piece for term in terms for piece in (PLUS, *term)][1:]


def products(left: np.ndarray, right: np.ndarray, symbols: tuple[str, str], role: Role) -> list[Term]:
    terms = [
        [factor(one, symbol=symbols[0]), TIMES, factor(other, role, symbols[1])]
        for one, other in zip(left, right, strict=True)
    ]
    if len(terms) > 4:  # Naming the first product leaves the room to the numbers.
        terms[1:] = [[replace(piece, symbol="") for piece in term] for term in terms[1:]]
    return summed(terms, left * right)


def input_symbol(layer: int) -> str:
    return "a" if layer else "x"


def total_formula(symbol: str) -> str:
    return rf"\frac{{\partial L}}{{\partial {symbol}}} = \sum_n \frac{{\partial C^n}}{{\partial {symbol}}}"


def update_formula(state: Pass, symbol: str) -> str:
    if state.descends_plainly:
        return rf"{symbol} \leftarrow {symbol} - \eta\,\frac{{\partial L}}{{\partial {symbol}}}"
    return rf"{symbol} \leftarrow {symbol} + \Delta {symbol}"


def working(state: Pass, step: Step) -> Working:
    """For a step that works out one number."""
    with np.errstate(all="ignore"):
        formula, pieces, caption = _WRITERS[step.kind](state, step)
    return Working(formula, tuple(pieces), caption)


Written = tuple[str, list[Term], str]


def _start(state: Pass, step: Step) -> Written:
    def listed(values: np.ndarray) -> str:
        return ", ".join([*map(shown, values[:MAX_TERMS]), *["…"] * (len(values) > MAX_TERMS)])

    formula = r"\frac{\partial C}{\partial w} = \frac{\partial z}{\partial w}\,\frac{\partial C}{\partial z}"
    pieces = [
        Term(f"x = ({listed(state.entering(0))})", "forward", _("input")),
        Term("  "),
        Term(f"ŷ = ({listed(state.target)})", symbol=_("target")),
    ]
    caption = _("We want ∂C/∂w for every weight. A forward pass gives ∂z/∂w, and a backward pass ∂C/∂z.")
    return formula, pieces, caption


def _weighted_sum(state: Pass, step: Step) -> Written:
    row, entering = state.parameters[step.layer][step.row], input_symbol(step.layer)
    pieces = [
        *products(row[:-1], state.entering(step.layer), ("w", entering), "forward"),
        PLUS,
        factor(row[-1], symbol="b"),
        *result(state.z(step.layer)[step.row], "forward", "z"),
    ]
    caption = _("Neuron {neuron} of layer {layer} weighs the values that reach it and adds its bias.")
    return rf"z = \sum_j w_j\,{entering}_j + b", pieces, caption.format(**step.counted)


def _activation(state: Pass, step: Step) -> Written:
    function, symbol = state.function(step.layer), state.activation_symbol(step.layer)
    every_z = state.z(step.layer)
    z, a = every_z[step.row], state.a(step.layer)[step.row]
    if function == "softmax":
        powers = [[Term("exp("), number(each, "forward", "z"), Term(")")] for each in every_z]
        pieces = [
            *powers[step.row],
            Term("÷"),
            Term("["),
            *summed(powers, np.exp(every_z)),
            Term("]"),
        ]
    else:
        opening = {"sigmoid": "σ(", "tanh": "tanh(", "relu": "max(0, ", "linear": "σ("}[function]
        pieces = [Term(opening), number(z, "forward", "z"), Term(")")]
    caption = {
        "sigmoid": _("The sigmoid squeezes z = {z} into the range from 0 to 1, which gives {a}."),
        "tanh": _("tanh squeezes z = {z} into the range from −1 to 1, which gives {a}."),
        "relu": _("ReLU passes a positive z on unchanged.")
        if z > 0
        else _("z is not positive, so ReLU gives 0."),
        "linear": _("A linear neuron passes its z on unchanged."),
        "softmax": _("Softmax gives this output its share, {a}, of a total of 1."),
    }[function]
    formula = f"{symbol} = {ACTIVATIONS[function]}"
    return formula, [*pieces, *result(a, "forward", symbol)], caption.format(z=shown(z), a=shown(a))


def _cost(state: Pass, step: Step) -> Written:
    pairs = list(zip(state.a(state.last), state.target, strict=True))
    if state.network.loss == "squared":
        formula = r"C = \sum_k (y_k - \hat{y}_k)^2"
        values = [(y - target) ** 2 for y, target in pairs]
        terms = [
            [Term("("), number(y, "forward", "y"), MINUS, factor(target, symbol="ŷ"), Term(")²")]
            for y, target in pairs
        ]
        pieces = summed(terms, values)
    else:
        # The logarithms come from z: a saturated y rounds to 0 or 1, and would lose them.
        z, target = state.z(state.last), state.target
        if state.network.output == "softmax":
            formula = r"C = -\sum_k \hat{y}_k \ln y_k"
            parts = [(target, z - np.logaddexp.reduce(z), "ŷ", "ln y")]
        else:
            formula = r"C = -\sum_k \left[\hat{y}_k \ln y_k + (1 - \hat{y}_k) \ln (1 - y_k)\right]"
            parts = [
                (target, -np.logaddexp(0, -z), "ŷ", "ln y"),
                (1 - target, -np.logaddexp(0, z), "1 − ŷ", "ln(1 − y)"),
            ]
        values, terms = [], []
        for output in range(len(z)):
            for shares, logs, share_symbol, log_symbol in parts:
                values.append(shares[output] * logs[output])
                share = factor(shares[output], symbol=share_symbol)
                terms.append([share, TIMES, factor(logs[output], "forward", log_symbol)])
        pieces = [Term("−["), *summed(terms, values), Term("]")]
    caption = _("The cost C says in one number how far the outputs y are from their targets ŷ.")
    return formula, [*pieces, *result(state.cost, "forward", "C")], caption


def _backward(state: Pass, step: Step) -> Written:
    formula, pieces, caption = (_output if step.layer == state.last else _hidden)(state, step)
    return formula, [*pieces, *result(state.dC_dz(step.layer)[step.row], "backward", "∂C/∂z")], caption


def _hidden(state: Pass, step: Step) -> Written:
    gain = state.slope(step.layer)[step.row]
    outgoing = state.parameters[step.layer + 1][:, step.row]
    arriving = products(outgoing, state.dC_dz(step.layer + 1), ("w", "∂C/∂z′"), "backward")
    if gain == 0:
        caption = _("This neuron's slope σ′(z) is 0, so nothing that comes back gets through it.")
    else:
        caption = ngettext(
            "This neuron takes ∂C/∂z from the {count} neuron it feeds, and amplifies it by σ′(z) = {gain}.",
            "This neuron sums ∂C/∂z from the {count} neurons it feeds, and amplifies it by σ′(z) = {gain}.",
            len(outgoing),
        ).format(count=len(outgoing), gain=shown(gain))
    formula = DC_DZ + r" = \sigma'(z)\,\sum_k w_k \frac{\partial C}{\partial z'_k}"
    return formula, [number(gain, "backward", "σ′(z)"), TIMES, Term("["), *arriving, Term("]")], caption


def _output(state: Pass, step: Step) -> Written:
    y, target, neuron = state.a(step.layer), state.target, step.row
    difference = [number(y[neuron], "forward", "y"), MINUS, factor(target[neuron], symbol="ŷ")]
    if state.network.loss == "cross_entropy":
        caption = _("Cross-entropy cancels the output's slope, and leaves the output minus its target.")
        if state.targets_miss_one:
            difference[1:1] = [TIMES, factor(target.sum(), symbol="Σŷ")]
            return DC_DZ + r" = y \sum_k \hat{y}_k - \hat{y}", difference, caption
        return DC_DZ + r" = y - \hat{y}", difference, caption
    if state.network.output == "softmax":
        return (
            DC_DZ + r" = \sum_k \frac{\partial y_k}{\partial z}\,\frac{\partial C}{\partial y_k}",
            products(softmax_slopes(y)[neuron], 2 * (y - target), ("∂y/∂z", "∂C/∂y"), "backward"),
            _("With softmax this z moves every output, so its ∂C/∂z is a sum over all of them."),
        )
    gain = number(state.slope(step.layer)[neuron], "backward", "σ′(z)")
    return (
        DC_DZ + r" = \sigma'(z)\,\frac{\partial C}{\partial y} = \sigma'(z) \cdot 2\,(y - \hat{y})",
        [gain, TIMES, Term("2"), TIMES, Term("("), *difference, Term(")")],
        _("The backward pass starts at the outputs, with each neuron as an amplifier of gain σ′(z)."),
    )


def softmax_slopes(y: np.ndarray) -> np.ndarray:
    """∂yₖ/∂zᵢ, which is symmetric."""
    return np.diag(y) - np.outer(y, y)


def _gradient(state: Pass, step: Step) -> Written:
    symbol, entering = state.symbol(step), input_symbol(step.layer)
    if symbol == "b":
        name = "∂z/∂b"
        formula = (
            r"\frac{\partial C}{\partial b} = \frac{\partial z}{\partial b}\," + rf"{DC_DZ} = 1 \cdot {DC_DZ}"
        )
        caption = _("A bias is a weight on the constant 1, so its gradient is its neuron's ∂C/∂z.")
    else:
        name = entering
        formula = (
            rf"\frac{{\partial C}}{{\partial w}} = \frac{{\partial z}}{{\partial w}}\,{DC_DZ}"
            rf" = {entering}\,{DC_DZ}"
        )
        caption = _(
            "A weight's gradient is the forward value on its left times the backward value on its right."
        )
    pieces = [
        number(state.forward_value(step), "forward", name),
        TIMES,
        factor(state.dC_dz(step.layer)[step.row], "backward", "∂C/∂z"),
        *result(state.gradient(step.layer)[step.place], "backward", f"∂C/∂{symbol}"),
    ]
    return formula, pieces, caption


def _total(state: Pass, step: Step) -> Written:
    symbol, shares = state.symbol(step), state.shares(step)
    terms = [
        [factor(share, "backward", _("example {number}").format(number=index + 1))]
        for index, share in enumerate(shares[: MAX_TERMS + 1])
    ]
    terms += [[]] * (len(shares) - len(terms))
    total = state.totals[step.layer][step.place]
    return (
        total_formula(symbol),
        [*summed(terms, shares), *result(total, "backward", f"∂L/∂{symbol}")],
        _("Each example has its own two passes, and their gradients add up to the gradient of the loss L."),
    )


def _update(state: Pass, step: Step) -> Written:
    symbol, place = state.symbol(step), step.place
    old, new = state.parameters[step.layer][place], state.updated[step.layer][place]
    if state.descends_plainly:
        gradient = factor(state.totals[step.layer][place], "backward", f"∂L/∂{symbol}")
        change = [MINUS, number(state.racer.lr, symbol="η"), TIMES, gradient]
    else:
        change = [
            PLUS,
            factor(new - old, "backward", _("step of {optimizer}").format(optimizer=state.racer.title)),
        ]
    figures = next((count for count in range(4, 9) if shown(old, count) != shown(new, count)), 4)
    name = _("new {symbol}").format(symbol=symbol)
    pieces = [
        Term(shown(old, figures), symbol=symbol),
        *change,
        EQUALS,
        Term(shown(new, figures), "plain", name, True),
    ]
    before, after = state.trace.loss, state.updated_loss
    if after < before:
        caption = _("Every weight and bias moves at once, and the loss falls from {before} to {after}.")
    elif after == before:
        caption = _("This update leaves the loss at {before}.")
    elif state.descends_plainly:
        caption = _("This update goes too far: the loss rises from {before} to {after}.")
    else:
        caption = _("This update raises the loss from {before} to {after}.")
    return update_formula(state, symbol), pieces, caption.format(before=shown(before), after=shown(after))


_WRITERS = {
    Kind.START: _start,
    Kind.WEIGHTED_SUM: _weighted_sum,
    Kind.ACTIVATION: _activation,
    Kind.COST: _cost,
    Kind.BACKWARD: _backward,
    Kind.GRADIENT: _gradient,
    Kind.TOTAL: _total,
    Kind.UPDATE: _update,
}
