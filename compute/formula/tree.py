"""A formula as a graph of operations, and arithmetic on such graphs."""

import math
from collections.abc import Container, Iterable, Mapping
from typing import Any, ClassVar
from weakref import WeakValueDictionary


class Node:
    """One operation. Equal subformulas are one object, so a common term is computed once.

    `Node("mul", a, b)` is exactly that product, as the parser needs. `a * b` also drops zeros and ones
    and gathers constant factors, which keeps derivatives small.
    """

    __slots__ = ("__weakref__", "args", "op", "value", "varies")
    _existing: ClassVar[WeakValueDictionary[Any, "Node"]] = WeakValueDictionary()

    op: str
    args: tuple["Node", ...]
    value: float  # Of a "number".
    varies: bool  # Whether it depends on a variable.

    def __new__(cls, op: str, *args: "Node", value: float = 0.0) -> "Node":
        key = (op, value, *map(id, args))
        node = cls._existing.get(key)
        if node is None:
            node = cls._existing[key] = super().__new__(cls)
            node.op, node.args, node.value = op, args, value + 0.0
            node.varies = op in ("x", "y") or op[0] == "$" or any(arg.varies for arg in args)
        return node

    @property
    def name(self) -> str:
        """Of a leaf that `named` has made, and otherwise nothing."""
        return self.op[1:] if self.op[0] == "$" else ""

    def __repr__(self) -> str:
        return repr(self.value) if self.op == "number" else f"<{self.op}>"

    def __neg__(self) -> "Node":
        return self * -1

    def __add__(self, other: "Node | float") -> "Node":
        a, b = self, _node(other)
        if a is ZERO or b is ZERO:
            return b if a is ZERO else a
        if a.op == b.op == "number" and math.isfinite(a.value + b.value):
            return number(a.value + b.value)
        if a is b:
            return 2 * a
        if b.op == "neg":
            return Node("sub", a, b.args[0])
        return Node("sub", b, a.args[0]) if a.op == "neg" else Node("add", a, b)

    def __radd__(self, other: float) -> "Node":
        return number(other) + self

    def __sub__(self, other: "Node | float") -> "Node":
        return self + -_node(other)

    def __rsub__(self, other: float) -> "Node":
        return number(other) - self

    def __mul__(self, other: "Node | float") -> "Node":
        return product(self, _node(other))

    def __rmul__(self, other: float) -> "Node":
        return number(other) * self

    def __truediv__(self, other: "Node | float") -> "Node":
        return Node("div", self, _node(other))

    def __rtruediv__(self, other: float) -> "Node":
        return number(other) * Node("div", ONE, self)

    def __pow__(self, other: "Node | float") -> "Node":
        exponent = _node(other)
        return ONE if exponent is ZERO else self if exponent is ONE else Node("pow", self, exponent)


def number(value: float) -> Node:
    return Node("number", value=float(value))


def named(name: str) -> Node:
    return Node(f"${name}")


X, Y, PI, E = Node("x"), Node("y"), Node("pi"), Node("e")
ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)


def _node(value: Node | float) -> Node:
    return value if isinstance(value, Node) else number(value)


def _constant_and_rest(node: Node) -> tuple[Node, Node]:
    if not node.varies:
        return node, ONE
    if node.op == "neg":
        return MINUS_ONE, node.args[0]
    if node.op == "mul" and not node.args[0].varies:
        return node.args[0], node.args[1]
    return ONE, node


def _joined(op: str, a: Node, b: Node) -> Node:
    if a is ONE or b is ONE:
        return b if a is ONE else a
    if a.op == b.op == "number" and 0 < abs(a.value * b.value) < math.inf:
        return number(a.value * b.value)
    return Node("neg", b) if a is MINUS_ONE else Node(op, a, b)


def product(a: Node, b: Node, op: str = "mul") -> Node:
    if a is ZERO or b is ZERO:
        return ZERO
    (a_constant, a_rest), (b_constant, b_rest) = _constant_and_rest(a), _constant_and_rest(b)
    return _joined("mul", _joined("mul", a_constant, b_constant), _joined(op, a_rest, b_rest))


def in_order(roots: Iterable[Node], leaves: Container[Node] = ()) -> list[Node]:
    """Each node down to `leaves`, each after its arguments. Any depth is safe: it does not recurse."""
    done: dict[Node, None] = {}
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        node, arguments_done = waiting.pop()
        if arguments_done or node in leaves:
            done[node] = None
        elif node not in done:
            waiting.append((node, True))
            waiting += [(arg, False) for arg in reversed(node.args)]
    return list(done)


def replaced(root: Node, leaves: Mapping[Node, Node]) -> Node:
    """The same operations, on other leaves."""
    new = dict(leaves)
    for node in in_order([root], leaves):
        if node not in leaves:
            new[node] = Node(node.op, *(new[arg] for arg in node.args), value=node.value)
    return new[root]
