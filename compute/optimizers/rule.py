"""An update rule, read from its text. Its kernel, its equations and a step's numbers all come from this."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.formula.assignments import assignments
from compute.formula.latex import latex
from compute.formula.names import symbol, symbol_latex
from compute.formula.program import Program
from compute.formula.tree import Node, in_order, named, number

MAX_CHARACTERS, MAX_LINES, MAX_NAMES, MAX_SETTINGS, MAX_NAME_LENGTH = 2000, 24, 32, 12, 24
MAX_OPERATIONS = 400
EPSILON = 1e-8

THETA, G, ETA, T, K = GIVEN = tuple(map(named, ("theta", "g", "eta", "t", "k")))


def _names_in(roots: Iterable[Node]) -> list[str]:
    return [node.name for node in in_order(roots) if node.name]


def _substituted(root: Node, values: Mapping[str, Node]) -> Node:
    new: dict[Node, Node] = {}
    for node in in_order([root]):
        args = [new[arg] for arg in node.args]
        if node.op == "pow" and node.args[0].name and args[0].op == "sqrt" and args[1] is number(2):
            new[node] = args[0].args[0]  # What is kept is σ², so its root need not be taken and squared.
        else:
            new[node] = Node(node.op, *args) if args else values.get(node.name, node)
    return new[root]


class Rule:
    """Every node here is in terms of the values from before the step."""

    def __init__(self, text: str) -> None:
        _check(len(text), MAX_CHARACTERS, _("A rule may have at most {limit} characters."))
        self.text, self.lines = text, list(assignments(text))
        _check(len(self.lines), MAX_LINES, _("A rule may have at most {limit} lines."))
        assigned = {line.name: line.squared for line in self.lines}
        if THETA.name not in assigned:
            raise Refusal(_("The rule never changes θ. End it with a line such as θ ← θ − η g."))
        given = {node.name for node in GIVEN}
        for name, squared, _value in self.lines:
            if squared != assigned[name] or (squared and name in given):
                raise Refusal(_("Assign {name} itself here, and not its square.").format(name=symbol(name)))
        names = dict.fromkeys([*_names_in(line.value for line in self.lines), *assigned])
        _check(len(names), MAX_NAMES, _("A rule may use at most {limit} names."))
        _check(max(map(len, names)), MAX_NAME_LENGTH, _("A name may have at most {limit} letters."))
        self.settings = tuple(name for name in names if name not in assigned and name not in given)
        _check(len(self.settings), MAX_SETTINGS, _("A rule may have at most {limit} settings."))

        self.final = {name: Node("sqrt", named(name)) for name, squared in assigned.items() if squared}
        self.values: list[Node] = []  # What each line gives.
        for name, squared, value in self.lines:
            self.values.append(_substituted(value, self.final))
            self.final[name] = Node("sqrt", self.values[-1]) if squared else self.values[-1]
        _check(len(in_order(self.values)), MAX_OPERATIONS, _("A rule may have at most {limit} operations."))
        self.theta = self.final[THETA.name]
        stored = {line.name: value for line, value in zip(self.lines, self.values, strict=True)}
        # A name has to be remembered only if some line reads it before any line has assigned it.
        read = _names_in(self.values)
        self.state = {name: value for name, value in stored.items() if name in read and name not in given}
        self._programs: dict[tuple[Node, ...], Program] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return read_rule, (self.text,)

    @cached_property
    def shared(self) -> set[Node]:
        """The nodes whose value is the same for every parameter, such as 1 − β₁ᵏ."""
        found: set[Node] = set()
        for node in in_order([*self.values, *self.final.values()]):
            if self.is_shared_leaf(node) or (node.args and found.issuperset(node.args)):
                found.add(node)
        return found

    def is_shared_leaf(self, node: Node) -> bool:
        return not node.args and node not in (THETA, G) and node.name not in self.state

    @cached_property
    def equations(self) -> tuple[str, ...]:
        """The lines in LaTeX. An arrow marks what is remembered for the next step."""
        names = {named(name): symbol_latex(name) for name in _names_in(line.value for line in self.lines)}
        return tuple(
            symbol_latex(name).replace(r"\,", "")
            + "^2" * squared
            + (r" \leftarrow " if name in self.state or name == THETA.name else " = ")
            + latex(value, ("x", "y"), names, slashes=True)
            for name, squared, value in self.lines
        )

    def evaluate(self, nodes: Iterable[Node], values: Mapping[str, Any]) -> np.ndarray:
        """On NumPy arrays, with a row for each node."""
        if (wanted := tuple(nodes)) not in self._programs:
            self._programs[wanted] = Program(wanted, [named(name) for name in _names_in(wanted)])
        program = self._programs[wanted]
        return program(*(values[node.name] for node in program.inputs))


def _check(count: int, limit: int, message: str) -> None:
    if count > limit:
        raise Refusal(message.format(limit=f"{limit:,}"))


@lru_cache(maxsize=128)
def read_rule(text: str) -> Rule:
    return Rule(text)
