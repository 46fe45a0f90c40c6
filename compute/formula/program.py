"""A graph written out as straight-line Python, which runs on NumPy arrays and is also what gets compiled.

Only numbers, and names from the table of derivatives, reach the source.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from compute.formula.derivative_table import CONSTANTS, LOGARITHMS, OPERATIONS
from compute.formula.tree import ONE, E, Node, X, Y, in_order, number

_OPERATORS = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "div": "{} / {}", "neg": "-{}"}
_LARGEST_MULTIPLIED_POWER = 64
_ON_ARRAYS = {op: operation.apply for op, operation in OPERATIONS.items()}


def _multiplied(base: Node, count: int) -> Node:
    if count <= 1:
        return base if count else ONE
    half = _multiplied(base, count // 2)
    square = Node("mul", half, half)
    return Node("mul", square, base) if count % 2 else square


def _exp(u: Node) -> Node:
    """A Gaussian divides by its width. A product is faster, and exp has no zero for rounding to move."""
    sign, inner = (-1, u.args[0]) if u.op == "neg" else (1, u)
    if inner.op == "div" and 1e-300 < abs(inner.args[1].value) < 1e300:
        return Node("exp", Node("mul", number(sign / inner.args[1].value), inner.args[0]))
    return Node("exp", u)


def _power(base: Node, exponent: Node) -> Node:
    """Whole and half powers need only products and a root, which are many times faster than `pow`."""
    if base.op == "number" and base.value == CONSTANTS[E.op]:
        return _exp(exponent)
    size = abs(exponent.value)
    if exponent.op != "number" or not 0 < size <= _LARGEST_MULTIPLIED_POWER or size % 0.5:
        return Node("pow", base, exponent)
    power = _multiplied(base, int(size))
    if size % 1:
        power = Node("sqrt", base) if power is ONE else Node("mul", power, Node("sqrt", base))
    return power if exponent.value > 0 else Node("div", ONE, power)


def lowered(roots: Sequence[Node]) -> list[Node]:
    """The same values, with constants worked out, powers multiplied out and only natural logarithms."""
    new: dict[Node, Node] = {}
    with np.errstate(all="ignore"):
        for node in in_order(roots):
            args = [new[arg] for arg in node.args]
            if not args:
                new[node] = number(CONSTANTS[node.op]) if node.op in CONSTANTS else node
            elif not node.varies:
                new[node] = number(OPERATIONS[node.op].apply(*(arg.value for arg in args)))
            elif node.op in ("log2", "log10"):
                new[node] = Node("div", Node("log", *args), number(math.log(LOGARITHMS[node.op].value)))
            elif node.op == "exp":
                new[node] = _exp(*args)
            else:
                new[node] = _power(*args) if node.op == "pow" else Node(node.op, *args)
    return [new[root] for root in roots]


class Program:
    """Computes several nodes at once, and the terms that they share only once."""

    def __init__(self, outputs: Sequence[Node], inputs: Sequence[Node] = (X, Y)) -> None:
        """An input may be any node. It is then given, and not computed."""
        outputs, self.inputs = lowered(outputs), inputs
        names = {node: f"i{place}" for place, node in enumerate(inputs)}
        self.arguments = list(names.values())
        nodes = [node for node in in_order(outputs, names) if node not in names]
        last_reader: dict[Node, Node | None] = {arg: node for node in nodes for arg in node.args}
        last_reader |= dict.fromkeys(outputs)
        spare: list[str] = []  # Reusing a name frees its array, so a long sum needs little memory.
        lines = [f"def formula({', '.join(self.arguments)}):"]
        self.steps: list[tuple[str, str, list[str]]] = []  # Each line's operation, result and arguments.
        for node in nodes:
            if not node.args:
                assert not node.varies, f"{node} is not among the inputs."
                names[node] = f"({node.value!r})"
                continue
            args = [names[arg] for arg in node.args]
            spare += [
                names[arg]
                for arg in dict.fromkeys(node.args)
                if names[arg][0] == "t" and last_reader[arg] is node
            ]
            names[node] = spare.pop() if spare else f"t{len(lines)}"
            self.steps.append((node.op, names[node], args))
            operator = _OPERATORS.get(node.op)
            expression = operator.format(*args) if operator else f"{node.op}({', '.join(args)})"
            lines.append(f"    {names[node]} = {expression}")
        self.constants = {names[node]: node.value for node in nodes if node.op == "number"}
        self.outputs = [names[output] for output in outputs]
        lines.append(f"    return [{', '.join(self.outputs)}]")
        self.source = "\n".join(lines)
        self.operations = [node.op for node in nodes if node.args]
        self._code = compile(self.source, "<formula>", "exec")
        self._on_arrays = self.using(_ON_ARRAYS)

    def using(self, functions: Mapping[str, Callable[..., Any]]) -> Callable[..., list[Any]]:
        """The program as a function of its inputs, for any kind of number that these functions take."""
        namespace: dict[str, Any] = {**functions, "inf": math.inf, "nan": math.nan, "__builtins__": {}}
        exec(self._code, namespace)
        return namespace["formula"]

    def __call__(self, *inputs: Any) -> np.ndarray:
        """One row per output, each in the shape to which the inputs broadcast."""
        arrays = [np.asarray(each, float) for each in inputs]
        with np.errstate(all="ignore"):
            values = self._on_arrays(*arrays)
        rows = np.empty((len(values), *np.broadcast_shapes(*(each.shape for each in arrays))))
        for index, value in enumerate(values):
            rows[index] = value
        return rows
