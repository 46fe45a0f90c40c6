"""One weight's whole chain: every path from it to the cost, with the factors along the way."""

from heapq import nlargest
from math import prod

from compute.core.i18n import _
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Step
from compute.labs.backprop.working import (
    EQUALS,
    PLUS,
    TIMES,
    Grid,
    Term,
    Working,
    derivative,
    factor,
    input_symbol,
    number,
)

MAX_ROWS = 4
MAX_FACTORS = 6


def strongest_paths(state: Pass, layer: int, neuron: int, count: int) -> list[tuple[float, ...]]:
    """The factors σ′, w, σ′, w, …, ∂C/∂z along the largest paths from a neuron to an output."""
    onward: list[list[tuple[float, ...]]] = [[(float(last),)] for last in state.dC_dz(state.last)]
    for here in range(state.last - 1, layer - 1, -1):
        outgoing, beyond, onward = state.parameters[here + 1][:, :-1].T.tolist(), onward, []
        for gain, weights in zip(state.slope(here).tolist(), outgoing, strict=True):
            longer = ((gain, w, *path) for w, paths in zip(weights, beyond, strict=True) for path in paths)
            onward.append(nlargest(count, longer, key=lambda path: abs(prod(path))))
    return onward[neuron]


def chain_working(state: Pass, step: Step) -> Working:
    symbol, count = state.symbol(step), state.path_count(step)
    first = state.forward_value(step)
    first_symbol = "∂z/∂b" if symbol == "b" else input_symbol(step.layer)
    gradient = float(state.gradient(step.layer)[step.place])
    paths = strongest_paths(state, step.layer, step.row, MAX_ROWS - (count > MAX_ROWS))
    rows = [_row(number(first, "forward", first_symbol), path, first * prod(path)) for path in paths]
    if count > len(paths):
        rest = gradient - first * sum(map(prod, paths))
        dots = (Term("⋮", symbol=term.symbol) if term.symbol else Term("") for term in rows[0][:-2])
        rows.append((*dots, EQUALS, number(rest, "backward")))
    table = Grid(tuple((PLUS if index else Term(""), *row) for index, row in enumerate(rows)), brackets=False)
    return Working(f"{derivative('C', symbol)} =", [table])


def _row(first: Term, path: tuple[float, ...], product: float) -> tuple[Term, ...]:
    terms = [
        factor(value, symbol="w") if index % 2 else factor(value, "backward", "σ′(z)")
        for index, value in enumerate(path[:-1])
    ]
    if len(terms) + 2 > MAX_FACTORS:
        middle = _("{count} more").format(count=len(terms) - 2)
        terms[2:] = [factor(prod(path[2:-1]), symbol=middle)]
    terms.append(factor(path[-1], "backward", "∂C/∂z"))
    return (first, *(piece for term in terms for piece in (TIMES, term)), EQUALS, number(product, "backward"))
