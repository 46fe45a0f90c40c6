"""Each step written out: its formula, and the same with the numbers filled in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_factor
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Kind, Step
from compute.network.backpropagation import log_sigmoid, log_softmax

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
    pieces: Sequence[Piece]

    def unanswered(self) -> "Working":
        """The formula alone, with a question mark for its result."""
        return Working(self.formula, [EQUALS, Term("?", symbol=self.pieces[-1].symbol, bold=True)])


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
    "σ′(z)": N_("σ′(z): the slope of the activation function at z"),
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


def derivative(top: str, bottom: str) -> str:
    return rf"\frac{{\partial {top}}}{{\partial {bottom}}}"


def total_formula(symbol: str) -> str:
    return rf"{derivative('L', symbol)} = \sum_n {derivative('C^n', symbol)}"


def update_formula(state: Pass, symbol: str) -> str:
    if state.train.is_plain_descent:
        return rf"{symbol} \leftarrow {symbol} - \eta\,{derivative('L', symbol)}"
    return rf"{symbol} \leftarrow {symbol} + \Delta {symbol}"


@np.errstate(all="ignore")
def working(state: Pass, step: Step) -> Working:
    """For a step that works out one number."""
    return _WRITERS[step.kind](state, step)


def _start(state: Pass, step: Step) -> Working:
    def listed(values: np.ndarray) -> str:
        return ", ".join([*map(shown, values[:MAX_TERMS]), *["…"] * (len(values) > MAX_TERMS)])

    formula = r"\frac{\partial C}{\partial w} = \frac{\partial z}{\partial w}\,\frac{\partial C}{\partial z}"
    pieces = [
        Term(f"x = ({listed(state.entering(0))})", "forward", _("input")),
        Term("  "),
        Term(f"ŷ = ({listed(state.target)})", symbol=_("target")),
    ]
    return Working(formula, pieces)


def _weighted_sum(state: Pass, step: Step) -> Working:
    row, entering = state.parameters[step.layer][step.row], input_symbol(step.layer)
    pieces = [
        *products(row[:-1], state.entering(step.layer), ("w", entering), "forward"),
        PLUS,
        factor(row[-1], symbol="b"),
        *result(state.z(step.layer)[step.row], "forward", "z"),
    ]
    return Working(rf"z = \sum_j w_j\,{entering}_j + b", pieces)


def _activation(state: Pass, step: Step) -> Working:
    function, symbol = state.function(step.layer), state.activation_symbol(step.layer)
    every_z = state.z(step.layer)
    z, a = every_z[step.row], state.a(step.layer)[step.row]
    if function == "softmax":
        powers = [[Term("exp("), number(each, "forward", "z"), Term(")")] for each in every_z]
        pieces = [*powers[step.row], Term("÷"), Term("["), *summed(powers, np.exp(every_z)), Term("]")]
    else:
        opening = {"sigmoid": "σ(", "tanh": "tanh(", "relu": "max(0, ", "linear": "σ("}[function]
        pieces = [Term(opening), number(z, "forward", "z"), Term(")")]
    return Working(f"{symbol} = {ACTIVATIONS[function]}", [*pieces, *result(a, "forward", symbol)])


def _cost(state: Pass, step: Step) -> Working:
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
            parts = [(target, log_softmax(z[:, None])[:, 0], "ŷ", "ln y")]
        else:
            formula = r"C = -\sum_k \left[\hat{y}_k \ln y_k + (1 - \hat{y}_k) \ln (1 - y_k)\right]"
            parts = [(target, log_sigmoid(z), "ŷ", "ln y")]
            parts.append((1 - target, log_sigmoid(-z), "1 − ŷ", "ln(1 − y)"))
        values, terms = [], []
        for output in range(len(z)):
            for shares, logs, share_symbol, log_symbol in parts:
                values.append(shares[output] * logs[output])
                share = factor(shares[output], symbol=share_symbol)
                terms.append([share, TIMES, factor(logs[output], "forward", log_symbol)])
        pieces = [Term("−["), *summed(terms, values), Term("]")]
    return Working(formula, [*pieces, *result(state.cost, "forward", "C")])


def _backward(state: Pass, step: Step) -> Working:
    layer, neuron, network = step.layer, step.row, state.network
    y, target, gain = state.a(layer), state.target, number(state.slope(layer)[neuron], "backward", "σ′(z)")
    if layer < state.last:
        formula = r"\sigma'(z)\,\sum_k w_k \frac{\partial C}{\partial z'_k}"
        outgoing = state.parameters[layer + 1][:, neuron]
        arriving = products(outgoing, state.dC_dz(layer + 1), ("w", "∂C/∂z′"), "backward")
        pieces = [gain, TIMES, Term("["), *arriving, Term("]")]
    elif network.output == "softmax" and network.loss == "squared":
        formula = r"\sum_k \frac{\partial y_k}{\partial z}\,\frac{\partial C}{\partial y_k}"
        pieces = products(softmax_slopes(y)[neuron], 2 * (y - target), ("∂y/∂z", "∂C/∂y"), "backward")
    else:
        formula = r"y - \hat{y}"
        pieces = [number(y[neuron], "forward", "y"), MINUS, factor(target[neuron], symbol="ŷ")]
        if network.loss == "squared":
            formula = r"\sigma'(z)\,\frac{\partial C}{\partial y} = \sigma'(z) \cdot 2\,(y - \hat{y})"
            pieces = [gain, TIMES, Term("2"), TIMES, Term("("), *pieces, Term(")")]
        elif state.targets_miss_one:
            formula = r"y \sum_k \hat{y}_k - \hat{y}"
            pieces[1:1] = [TIMES, factor(target.sum(), symbol="Σŷ")]
    found = result(state.dC_dz(layer)[neuron], "backward", "∂C/∂z")
    return Working(f"{DC_DZ} = {formula}", [*pieces, *found])


def softmax_slopes(y: np.ndarray) -> np.ndarray:
    """∂yₖ/∂zᵢ, which is symmetric."""
    return np.diag(y) - np.outer(y, y)


def _gradient(state: Pass, step: Step) -> Working:
    symbol, entering = state.symbol(step), input_symbol(step.layer)
    name, value = ("∂z/∂b", r"1 \cdot ") if symbol == "b" else (entering, rf"{entering}\,")
    formula = rf"{derivative('C', symbol)} = {derivative('z', symbol)}\,{DC_DZ} = {value}{DC_DZ}"
    pieces = [
        number(state.forward_value(step), "forward", name),
        TIMES,
        factor(state.dC_dz(step.layer)[step.row], "backward", "∂C/∂z"),
        *result(state.gradient(step.layer)[step.place], "backward", f"∂C/∂{symbol}"),
    ]
    return Working(formula, pieces)


def _total(state: Pass, step: Step) -> Working:
    symbol, shares = state.symbol(step), state.shares(step)
    terms = [
        [factor(share, "backward", _("example {number}").format(number=index + 1))]
        for index, share in enumerate(shares[: MAX_TERMS + 1])
    ]
    terms += [[]] * (len(shares) - len(terms))
    total = result(state.totals[step.layer][step.place], "backward", f"∂L/∂{symbol}")
    return Working(total_formula(symbol), [*summed(terms, shares), *total])


def _update(state: Pass, step: Step) -> Working:
    symbol, place = state.symbol(step), step.place
    old, new = state.parameters[step.layer][place], state.updated[step.layer][place]
    if state.train.is_plain_descent:
        gradient = factor(state.totals[step.layer][place], "backward", f"∂L/∂{symbol}")
        change = [MINUS, number(state.train.lr, symbol="η"), TIMES, gradient]
    else:
        name = _("step of {optimizer}").format(optimizer=state.train.title)
        change = [PLUS, factor(new - old, "backward", name)]
    figures = next((count for count in range(4, 9) if shown(old, count) != shown(new, count)), 4)
    before = Term(shown(old, figures), symbol=symbol)
    after = Term(shown(new, figures), symbol=_("new {symbol}").format(symbol=symbol), bold=True)
    return Working(update_formula(state, symbol), [before, *change, EQUALS, after])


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
