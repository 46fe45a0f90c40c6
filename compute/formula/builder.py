"""A syntax tree to the graph of operations, exactly as typed."""

import math
import re
from functools import reduce
from typing import Any

import numpy as np
from lark import Token, Tree

from compute.core.i18n import _
from compute.formula.derivative_table import CONSTANTS, LOGARITHMS, OPERATIONS
from compute.formula.functions import FUNCTIONS, REDUCTIONS, RULE_FUNCTIONS, SHORTHANDS, root
from compute.formula.grammar import syntax
from compute.formula.source import Mistake, Source
from compute.formula.tokens import span
from compute.formula.tree import Node, named, number

MAX_OPERATIONS = 4_000

_COMPARISONS = {
    ">": "above",
    ">=": "at_least",
    "≥": "at_least",
    "<": "below",
    "<=": "at_most",
    "≤": "at_most",
}
_BY_BASE = {base: op for op, base in LOGARITHMS.items()}


class Builder:
    """Makes the nodes, and works out constant parts on the way so that a bad one is refused in place."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.place = 0
        self.constants = {Node(name): value for name, value in CONSTANTS.items()}
        self.operations: set[Node] = set()

    def refusal(self, reason: str) -> Mistake:
        return self.source.fault(self.place, reason)

    def too_long(self) -> Mistake:
        return self.refusal(_("A formula may have at most {limit} operations.").format(limit=MAX_OPERATIONS))

    def checked(self, node: Node, value: float) -> Node:
        if math.isnan(value):
            raise self.refusal(_("This part is not a real number."))
        if math.isinf(value):
            raise self.refusal(_("This part is too large to compute with."))
        self.constants[node] = value
        return node

    def constant(self, node: Node) -> float:
        """Its value, or NaN if it varies."""
        return node.value if node.op == "number" else self.constants.get(node, math.nan)

    def operation(self, op: str, *args: Node) -> Node:
        node = Node(op, *args)
        self.operations.add(node)
        if len(self.operations) > MAX_OPERATIONS:
            raise self.too_long()
        if op == "div" and self.constant(args[1]) == 0:
            raise self.refusal(_("This divides by zero."))
        if node.varies:
            return node
        return self.checked(node, float(OPERATIONS[op].apply(*map(self.constant, args))))

    def logarithm(self, u: Node, base: Node) -> Node:
        if base in _BY_BASE:
            return self.operation(_BY_BASE[base], u)
        return self.operation("div", self.operation("log", u), self.operation("log", base))

    def _logarithm_of_two(self, first: Node, second: Node) -> Node:
        """Python puts the base second, and Mathematica, with its square brackets, first."""
        call = self.source.text[self.place :]
        if re.match(r"[^,]*\d,\d", call):
            self.check_count("log", 2, 1)
        if call.startswith("Log["):
            return self.logarithm(second, first)
        if re.match(r"\w*\.", call) or (first.varies and not second.varies):
            return self.logarithm(first, second)
        raise self.source.two_readings(self.place, "log(a)/log(b)", "log(b)/log(a)")

    def call(self, name: str, args: list[Node]) -> Node:
        op = FUNCTIONS.get(name) or RULE_FUNCTIONS.get(name, name)
        if (op == "where") != (args[0].op in _COMPARISONS.values()) or (op == "where" and len(args) != 3):
            raise self.refusal(_("Put a comparison first in where, as in where(g > 0, 1, 0)."))
        if op == "where":
            return self.operation(op, *args)
        if op in ("min", "max") and len(args) > 1:
            return reduce(lambda left, right: self.operation(op, left, right), args)
        if name == "log" and len(args) == 2:
            return self._logarithm_of_two(*args)
        wanted = (
            SHORTHANDS[op].__code__.co_argcount - 1 if op in SHORTHANDS else 1 + (op in ("min", "max", "pow"))
        )
        self.check_count(name, len(args), wanted)
        return SHORTHANDS[op](self.operation, *args) if op in SHORTHANDS else self.operation(op, *args)

    def check_count(self, name: str, given: int, wanted: int) -> None:
        reasons = {
            1: _("{name} takes one argument; the decimal mark is a point."),
            2: _("{name} needs two arguments, separated by a comma."),
            3: _("{name} needs three arguments, separated by commas."),
        }
        if given != wanted:
            raise self.refusal(reasons[wanted].format(name=name))

    def misplaced(self, reduction: str) -> str:
        reason = _("A rule works on each parameter by itself, so it cannot use {name}.")
        return reason.format(name=reduction)

    def node(self, kind: str, word: str, args: list[Any]) -> Any:
        if kind.endswith("call") and word in REDUCTIONS:
            raise self.refusal(self.misplaced(word))
        if kind in ("norm", "list", "range", "subscript"):
            raise self.refusal(_("A rule works on each parameter by itself, so it has no vectors or sums."))
        match kind:
            case "number":
                return self.checked(number(float(word)), float(word))
            case "constant":
                return Node(word)
            case "variable":
                return named(word)
            case "same":
                return args[0]
            case "compare":
                return self.operation(_COMPARISONS[word], *args)
            case "root":
                return root(self.operation, args[1], args[0])
            case "call":
                return self.call(word, args)
            case "based_call":
                if word != "log":
                    raise self.refusal(_("Only log can have a base, as in log_2(x)."))
                return self.logarithm(args[1], args[0])
            case "raised_call":
                if not self.constant(args[0]) >= 0:
                    raise self.refusal(_("Put this power after the argument, as in sin(x)^y."))
                return self.operation("pow", self.call(word, args[1:]), args[0])
        return self.operation(kind, *args)

    def build(self, tokens: list[Token], end: int) -> Any:
        """Of the expression that ends at `end` in the source."""
        built: list[Any] = []
        waiting: list[tuple[Any, bool]] = [(syntax(self.source, tokens, end), False)]
        with np.errstate(all="ignore"):
            while waiting:
                part, arguments_done = waiting.pop()
                branches = [child for child in part.children if isinstance(child, Tree)]
                if not arguments_done:
                    waiting += [(part, True), *((branch, False) for branch in reversed(branches))]
                    continue
                word = next((child for child in part.children if isinstance(child, Token)), None)
                if word is not None:
                    self.place = span(word)[0]
                first = len(built) - len(branches)
                built[first:] = [self.node(str(part.data), str(word), built[first:])]
        return built[0]
