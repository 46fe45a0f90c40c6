"""The table of derivatives: each operation beside its slope, and the chain rule that joins them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from compute.formula.tree import MINUS_ONE, ONE, ZERO, E, Node, in_order, number, product

CONSTANTS = {"pi": math.pi, "e": math.e}
LOGARITHMS = {"log": E, "log2": number(2), "log10": number(10)}  # Each with its base.


@dataclass(frozen=True)
class Operation:
    apply: Callable[..., Any]  # On numbers or NumPy arrays.
    slopes: Callable[..., Sequence[Node]]  # Of the result f with respect to each argument, given f and them.
    # Its slope can be exactly 0 or infinite. Then 0 · ∞ counts as 0, so that a flat part stays flat:
    # sqrt(max(0, x)) has slope 0 where x < 0.
    sharp: bool = False


def _sigmoid(u: Any) -> Any:
    small = np.exp(-np.abs(u))
    return np.where(u >= 0, 1.0, small) / (1 + small)


def _sech_squared(u: Any) -> Any:
    small = np.exp(-2 * np.abs(u))
    return 4 * small / (1 + small) ** 2


def _times(u: Any, v: Any) -> Any:
    plain = np.multiply(u, v)
    return np.where(np.isnan(plain) & ~np.isnan(u) & ~np.isnan(v), 0.0, plain)


def _power_slopes(f: Node, u: Node, v: Node) -> tuple[Node, Node]:
    return v * u ** (v - 1), f if u is E else product(f, Node("log", u), "times")


def _share(u: Node, v: Node) -> Node:
    """1 where u is the larger, 0 where v is, and ½ on a tie, as in PyTorch."""
    return 0.5 * (1 + Node("sign", u - v))


OPERATIONS = {
    "add": Operation(np.add, lambda f, u, v: (ONE, ONE)),
    "sub": Operation(np.subtract, lambda f, u, v: (ONE, MINUS_ONE)),
    "neg": Operation(np.negative, lambda f, u: (MINUS_ONE,)),
    "mul": Operation(np.multiply, lambda f, u, v: (v, u)),
    "div": Operation(np.divide, lambda f, u, v: (1 / v, -f * (1 / v)), sharp=True),
    "pow": Operation(np.power, _power_slopes, sharp=True),
    "sqrt": Operation(np.sqrt, lambda f, u: (0.5 / f,), sharp=True),
    "exp": Operation(np.exp, lambda f, u: (f,)),
    "expm1": Operation(np.expm1, lambda f, u: (Node("exp", u),)),
    "log1p": Operation(np.log1p, lambda f, u: (1 / (1 + u),)),
    "log": Operation(np.log, lambda f, u: (1 / u,)),
    "log2": Operation(np.log2, lambda f, u: (1 / (Node("log", number(2)) * u),)),
    "log10": Operation(np.log10, lambda f, u: (1 / (Node("log", number(10)) * u),)),
    "sin": Operation(np.sin, lambda f, u: (Node("cos", u),)),
    "cos": Operation(np.cos, lambda f, u: (-Node("sin", u),)),
    "tan": Operation(np.tan, lambda f, u: (1 + f**2,)),
    "asin": Operation(np.arcsin, lambda f, u: (1 / Node("sqrt", 1 - u**2),), sharp=True),
    "acos": Operation(np.arccos, lambda f, u: (-1 / Node("sqrt", 1 - u**2),), sharp=True),
    "atan": Operation(np.arctan, lambda f, u: (1 / (1 + u**2),), sharp=True),
    "sinh": Operation(np.sinh, lambda f, u: (Node("cosh", u),)),
    "cosh": Operation(np.cosh, lambda f, u: (Node("sinh", u),)),
    "asinh": Operation(np.arcsinh, lambda f, u: (1 / Node("sqrt", 1 + u**2),), sharp=True),
    # The usual 1 − f² and f(1 − f) round to 0 long before the slope is 0.
    "tanh": Operation(np.tanh, lambda f, u: (Node("sech2", u),)),
    "sigmoid": Operation(_sigmoid, lambda f, u: (f * Node("sigmoid", -u),)),
    "softplus": Operation(lambda u: np.logaddexp(0, u), lambda f, u: (Node("sigmoid", u),)),
    "abs": Operation(np.abs, lambda f, u: (Node("sign", u),)),
    "relu": Operation(lambda u: np.maximum(u, 0.0), lambda f, u: (Node("step", u),), sharp=True),
    "max": Operation(np.maximum, lambda f, u, v: (_share(u, v), _share(v, u)), sharp=True),
    "min": Operation(np.minimum, lambda f, u, v: (_share(v, u), _share(u, v)), sharp=True),
    # Only an update rule can have these. A comparison gives 1 or 0.
    "where": Operation(lambda c, u, v: np.where(c, u, v), lambda f, c, u, v: (ZERO, c, 1 - c), sharp=True),
    "above": Operation(lambda u, v: np.greater(u, v) + 0.0, lambda f, u, v: (ZERO, ZERO)),
    "at_least": Operation(lambda u, v: np.greater_equal(u, v) + 0.0, lambda f, u, v: (ZERO, ZERO)),
    "below": Operation(lambda u, v: np.less(u, v) + 0.0, lambda f, u, v: (ZERO, ZERO)),
    "at_most": Operation(lambda u, v: np.less_equal(u, v) + 0.0, lambda f, u, v: (ZERO, ZERO)),
    # These cannot be typed in a formula; they appear in derivatives.
    "sech2": Operation(_sech_squared, lambda f, u: (-2 * f * Node("tanh", u),)),
    "sign": Operation(np.sign, lambda f, u: (ZERO,)),
    "step": Operation(lambda u: np.heaviside(u, 0.0), lambda f, u: (ZERO,)),
    "times": Operation(_times, lambda f, u, v: (v, u), sharp=True),
    "nan_if_negative": Operation(lambda u: np.where(u >= 0, 0.0, np.nan), lambda f, u: (ZERO,)),
}


def local_slopes(node: Node) -> Sequence[Node]:
    """The derivative of a node with respect to each of its arguments."""
    return OPERATIONS[node.op].slopes(node, *node.args) if node.args else ()


def _is_sharp(node: Node) -> bool:
    if node.op == "pow" and node.args[1].op == "number":
        return not (node.args[1].value >= 1 and node.args[1].value.is_integer())
    return OPERATIONS[node.op].sharp


def derivative(root: Node, variable: Node) -> Node:
    """The chain rule: add up, over a node's arguments, its slope times the argument's derivative."""
    found: dict[Node, Node] = {}
    for node in in_order([root]):
        total = ONE if node is variable else ZERO
        if any(found[arg] is not ZERO for arg in node.args):
            for slope, arg in zip(local_slopes(node), node.args, strict=True):
                total += product(slope, found[arg], "times" if _is_sharp(node) else "mul")
        found[node] = total
    return found[root]


def rounding_errors(roots: Sequence[Node], blur: Mapping[Node, Node]) -> list[Node]:
    """A bound on each root's error, in units of the machine epsilon, when the variables are off by `blur`.

    It is the chain rule again, in absolute values, with every operation adding a rounding of its own.
    """
    found: dict[Node, Node] = {}
    for node in in_order(roots):
        total = blur.get(node, ZERO)
        if node.varies and node.args:
            total = Node("abs", node)
            for slope, arg in zip(local_slopes(node), node.args, strict=True):
                size = number(abs(slope.value)) if slope.op == "number" else Node("abs", slope)
                total += product(size, found[arg], "times" if _is_sharp(node) else "mul")
        found[node] = total
    return [found[root] for root in roots]
