"""Backpropagation through a formula: values forward, then derivatives back, with a sum where paths meet."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from compute.core.jobs import Update
from compute.core.numbers import lowered, raised, shown
from compute.formula.derivative_table import OPERATIONS, local_slopes
from compute.formula.latex import latex
from compute.formula.names import stem_and_index, symbol, symbol_latex
from compute.formula.program import Program
from compute.formula.reading import read
from compute.formula.tree import Node, X, Y, in_order, named
from compute.labs.backprop.graph import Edge, Graph, Step, Vertex
from compute.labs.backprop.setup import MAX_VARIABLES

_SIGNS = {"add": "+", "sub": "−", "mul": "×", "div": "÷"}
_SHORT_NAMES = {"log": "ln", "sigmoid": "σ"}


class _Name(NamedTuple):
    key: str
    text: str
    latex: str


def _alone(node: Node) -> Node:
    """The node's own operation, with X and Y standing in for its first and second argument."""
    if not node.args:
        return node
    return Node(
        node.op, *(stand_in if arg.varies else arg for arg, stand_in in zip(node.args, (X, Y), strict=False))
    )


def _as_text(op: str, args: Sequence[str]) -> str:
    if op == "pow" and args[1].lstrip("−").isdecimal():
        return args[0] + raised(args[1])
    if op in _SIGNS:
        return f" {_SIGNS[op]} ".join(f"({arg})" if arg.startswith("−") else arg for arg in args)
    return "−" + args[0] if op == "neg" else f"{_SHORT_NAMES.get(op, op)}({', '.join(args)})"


def _as_latex(value: float) -> str:
    digits, _mark, exponent = f"{value + 0.0:.4g}".partition("e")
    if not math.isfinite(value):
        return "(?)" if math.isnan(value) else "(" + digits.replace("inf", r"\infty") + ")"
    if exponent:
        return rf"({digits} \times 10^{{{int(exponent)}}})"
    return f"({{-}}{digits[1:]})" if value < 0 else digits


def _names(variables: Sequence[str], nodes: Sequence[Node]) -> dict[Node, _Name]:
    """Lessons call any two variables x and y. The operations take a letter that no variable has."""
    keys = "xy" if len(variables) <= 2 else variables
    names = {
        named(name): _Name(key, symbol(name), symbol_latex(name))
        for name, key in zip(variables, keys, strict=False)
    }
    taken = {stem_and_index(name)[0] for name in variables}
    letter = next(letter for letter in "vuqpsrt" if letter not in taken)
    for number, node in enumerate((node for node in nodes if not node.name), start=1):
        inner = letter + lowered(number), f"{letter}_{{{number}}}"
        names[node] = _Name(f"{letter}{number}", *(("L", "L") if node is nodes[-1] else inner))
    return names


@np.errstate(all="ignore")
def _by_nudging(loss: Program, at: Sequence[float]) -> tuple[tuple[float, ...], bool]:
    """The gradient, and whether the point is a kink.

    At a kink the slopes on the two sides differ by as much for a small nudge as for a larger one.
    """
    point, value, jumps = np.array(at)[:, None], float(loss(*at)[0]), []
    for size in (1e-5, 1e-6):
        nudges = size * np.maximum(np.abs(at), 1)
        up, down = loss(*(point + np.diag(nudges)))[0], loss(*(point - np.diag(nudges)))[0]
        jumps.append(abs(up + down - 2 * value) / nudges)
    (wide, narrow), gradient = jumps, tuple(((up - down) / (2 * nudges)).tolist())
    return gradient, bool(((abs(wide - narrow) < 0.1 * wide) & (narrow > 1e-6 * max(abs(value), 1))).any())


def graph(formula: str, at: tuple[float, ...]) -> Iterator[Update[Graph]]:
    loss = read(formula, MAX_VARIABLES)
    everything, leaves = in_order([loss.tree]), [named(name) for name in loss.variables]
    at = at[: len(leaves)]
    inputs = [node for node in leaves if node in everything]
    nodes = inputs + [
        node for node in everything if (node.varies or node is loss.tree) and node not in inputs
    ]
    index, names = {node: i for i, node in enumerate(nodes)}, _names(loss.variables, nodes)
    links = [(node, place) for node in nodes for place, arg in enumerate(node.args) if arg.varies]

    # Forward: each node's value, and its slope with respect to each argument.
    wanted = [*everything, *(local_slopes(node)[place] for node, place in links)]
    numbers = Program(wanted, leaves)(*at).tolist()
    values, slopes = dict(zip(everything, numbers, strict=False)), numbers[len(everything) :]
    steps = [Step("inputs", 0), *(Step("forward", i) for i in range(len(inputs), len(nodes)))]

    # Backward: ∂L/∂u = Σ (∂v/∂u)(∂L/∂v), over every node v that u feeds.
    gradients = {loss.tree: math.nan if math.isnan(values[loss.tree]) else 1.0}
    shares = [0.0] * len(links)
    steps.append(Step("seed", len(nodes) - 1))
    for node in reversed(nodes[:-1]):
        leaving = [i for i, (target, place) in enumerate(links) if target.args[place] is node]
        for i in leaving:
            with np.errstate(all="ignore"):
                shares[i] = float(OPERATIONS["times"].apply(slopes[i], gradients[links[i][0]]))
            steps.append(Step("edge", index[node], i))
        gradients[node] = sum(shares[i] for i in leaving)
        steps += [Step("sum", index[node])] * (len(leaving) > 1)
    steps.append(Step("done", 0))

    def symbols(node: Node) -> list[str]:
        return [names[arg].latex if arg.varies else "" for arg in node.args] + ["", ""]

    def vertex(node: Node) -> Vertex:
        if node in inputs:
            return Vertex(*names[node], "", "", "", values[node], gradients[node])
        texts = [names[arg].text if arg.varies else shown(values[arg]) for arg in node.args]
        operation = _as_text(node.op, texts) if node.args else shown(values[node])
        filled_in = latex(_alone(node), [_as_latex(values[arg]) for arg in node.args] + ["", ""])
        in_symbols = latex(_alone(node), symbols(node))
        return Vertex(*names[node], operation, in_symbols, filled_in, values[node], gradients[node])

    def edge(node: Node, place: int, slope: float, share: float) -> Edge:
        alone = _alone(node)
        rule = latex(local_slopes(alone)[place], symbols(node), {alone: names[node].latex})
        return Edge(index[node.args[place]], index[node], rule, slope, share)

    edges = tuple(edge(*link, slope, share) for link, slope, share in zip(links, slopes, shares, strict=True))
    variables = {i: index[node] for i, node in enumerate(leaves) if node in inputs}
    checks = _by_nudging(Program([loss.tree], leaves), at)
    yield Update(Graph(formula, tuple(map(vertex, nodes)), edges, tuple(steps), variables, *checks))
