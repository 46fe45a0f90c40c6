"""A formula's graph as PyTorch code, with few brackets and short lines."""

import keyword
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from compute.formula.derivative_table import CONSTANTS, OPERATIONS
from compute.formula.tree import Node, in_order

COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(6)  # How tightly Python binds each.
_OPERATORS = {
    **{"add": (" + ", SUM), "sub": (" - ", SUM), "mul": (" * ", PRODUCT), "div": (" / ", PRODUCT)},
    **{"above": (" > ", COMPARISON), "at_least": (" >= ", COMPARISON)},
    **{"below": (" < ", COMPARISON), "at_most": (" <= ", COMPARISON), "pow": ("**", POWER)},
}
_CALLS = {
    "max": "torch.maximum({})",
    "min": "torch.minimum({})",
    "softplus": "nn.functional.softplus({}, threshold=40)",  # At its usual 20 it would lose digits.
}
_RESERVED = {*keyword.kwlist, "torch", "math", "nn", "ZERO"}
LONG, LONG_IF_SHARED = 80, 30  # A part with more characters than this gets a line of its own.


class Code(NamedTuple):
    text: str
    binding: int = ATOM
    value: float | None = None  # If it is a plain number, and so not a tensor.

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def tensor(self) -> str:
        if self.value is None:
            return self.text
        return f"torch.tensor({self.text}{'.0' * self.text.lstrip('-').isdigit()})"


class Names:
    """Python's names for a formula's own, which may be such words as lambda."""

    def __init__(self, own: Iterable[str]) -> None:
        own = list(own)
        self._taken = {*_RESERVED, *own}
        self.of = {name: self.new(name + "_") if name in _RESERVED else name for name in own}

    def new(self, wish: str) -> str:
        while wish in self._taken:
            wish += "_"
        self._taken.add(wish)
        return wish


def _number(value: float) -> Code:
    text = repr(value).removesuffix(".0").replace("inf", "math.inf").replace("nan", "math.nan")
    return Code(text, SIGN if text[0] == "-" else ATOM, value)


def _operation(op: str, args: list[Code]) -> Code:
    if op == "neg":
        return Code("-" + args[0].within(POWER), SIGN)
    if op not in _OPERATORS:
        return Code(_CALLS.get(op, f"torch.{op}({{}})").format(", ".join(arg.tensor for arg in args)))
    (sign, binding), (left, right) = _OPERATORS[op], args
    if op == "pow":
        return Code(left.within(ATOM) + sign + right.within(SIGN), binding)
    return Code(left.within(binding) + sign + right.within(binding + 1), binding)


@np.errstate(all="ignore")
def _constant(op: str, args: list[Code]) -> Code:
    """As typed where Python's own arithmetic gives the same; it raises errors where PyTorch gives NaN."""
    value = float(OPERATIONS[op].apply(*(np.float64(arg.value or 0) for arg in args)))
    if abs(value) < 1e15 and all(abs(arg.value or 0) < 1e15 for arg in args):
        if op in _OPERATORS or op == "neg":
            return _operation(op, args)._replace(value=value)
        if hasattr(math, op):
            return Code(f"math.{op}({args[0].text})", ATOM, value)
    return _number(value)


def code_of(root: Node, leaves: Mapping[Node, str], names: Names, lines: list[str]) -> str:
    """An expression that gives a tensor. The parts that it needs first are added to `lines`."""
    nodes, done = in_order([root]), {node: Code(name) for node, name in leaves.items()}
    uses = Counter(arg for node in nodes for arg in node.args)
    for node in nodes:
        args = [done[arg] for arg in node.args]
        if node in leaves:
            continue
        if not args:
            is_named = node.op in CONSTANTS
            code = Code(f"math.{node.op}", ATOM, CONSTANTS[node.op]) if is_named else _number(node.value)
        elif all(arg.value is not None for arg in args):
            code = _constant(node.op, args)
        elif node.op == "where" and args[0].value is not None:
            code = args[1] if args[0].value else args[2]
        else:
            code = _operation(node.op, args)
        if node is not root and len(code.text) > (LONG_IF_SHARED if uses[node] > 1 else LONG):
            lines.append(f"{(name := names.new(f'part{len(lines) + 1}'))} = {code.text}")
            code = Code(name, ATOM, code.value)
        done[node] = code
    return done[root].tensor


def function(name: str, parameters: list[str], lines: list[str]) -> str:
    return "\n    ".join([f"def {name}({', '.join(parameters)}):", *lines])
