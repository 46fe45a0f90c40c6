"""Tokens to the tree of operations, exactly as typed."""

import math
from functools import cache, reduce
from typing import Any

import numpy as np
from lark import Lark, Token, Tree, UnexpectedToken

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.formula.derivative_table import CONSTANTS, OPERATIONS
from compute.formula.tokens import FORMULA, FUNCTIONS, PAIRS, Dialect, fault, tokens
from compute.formula.tree import Node, X, Y, number

MAX_CHARACTERS = 20_000
MAX_OPERATIONS = 4_000
MAX_BRACKET_DEPTH = 100

_GRAMMAR = """
?sum: term | sum PLUS term -> add | sum MINUS term -> sub
?term: signed | term TIMES signed -> mul | term OVER signed -> div | term power -> mul
?signed: power | MINUS signed -> neg | PLUS signed -> same
?power: atom | atom POWER signed -> pow
?atom: NUMBER -> number | CONSTANT -> constant | VARIABLE -> variable | _OPEN sum _CLOSE
     | BAR sum _CLOSE -> abs | ROOT atom -> sqrt
     | FUNCTION _OPEN test (_COMMA sum)* _CLOSE -> call
     | FUNCTION POWER atom _OPEN sum _CLOSE -> raised_call
?test: sum | sum COMPARE sum -> compare
%declare COMPARE PLUS MINUS TIMES OVER POWER NUMBER CONSTANT VARIABLE FUNCTION BAR ROOT _OPEN _CLOSE _COMMA
"""

_COMPARISONS = {
    ">": "above",
    ">=": "at_least",
    "≥": "at_least",
    "<": "below",
    "<=": "at_most",
    "≤": "at_most",
}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic")


def _unexpected(token: Token, before: Token | None) -> str:
    if before is not None and before.type == "FUNCTION":
        return _("Put the argument of {name} in brackets, as in {name}(x).").format(name=before.value)
    if before is not None and before.type == "POWER" and token.type == "MINUS":
        return _("For an inverse function write asin, acos or atan.")
    if token.type == "_COMMA":
        return _("A comma only separates the arguments of min and max; the decimal mark is a point.")
    if token.type == "COMPARE":
        return _("Put a comparison first in where, as in where(g > 0, 1, 0).")
    if token.type == "$END":
        return _("Something is missing at the end.")
    return _("A number, a variable or a bracket is missing here.")


def _syntax(text: str, dialect: Dialect) -> Tree[Token]:
    parser = _parser().parse_interactive()
    before: Token | None = None
    depth = 0
    for token in [*tokens(text, dialect), Token("$END", "", len(text))]:
        place = token.start_pos or 0
        depth += (token.type in ("_OPEN", "BAR")) - (token.type == "_CLOSE")
        if depth > MAX_BRACKET_DEPTH:
            reason = _("Brackets may be nested at most {limit} deep.")
            raise fault(text, place, reason.format(limit=MAX_BRACKET_DEPTH))
        if token.type == "NUMBER" and before is not None and before.type in ("NUMBER", "VARIABLE"):
            raise fault(text, place, _("An operator such as * or ^ is missing before this number."))
        try:
            tree = parser.feed_token(token)
        except UnexpectedToken:
            raise fault(text, place, _unexpected(token, before)) from None
        before = token
    return tree


class Builder:
    """Makes the nodes, and works out constant parts on the way so that a bad one is refused in place."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.pair: tuple[str, str] | None = None
        self.place = 0
        self.constants = {Node(name): value for name, value in CONSTANTS.items()}
        self.operations: set[Node] = set()

    def refusal(self, reason: str) -> Refusal:
        return fault(self.text, self.place, reason)

    def checked(self, node: Node, value: float) -> Node:
        if math.isnan(value):
            raise self.refusal(_("This part is not a real number."))
        if math.isinf(value):
            raise self.refusal(_("This part is too large to compute with."))
        self.constants[node] = value
        return node

    def operation(self, op: str, *args: Node) -> Node:
        node = Node(op, *args)
        self.operations.add(node)
        if len(self.operations) > MAX_OPERATIONS:
            reason = _("A formula may have at most {limit} operations.")
            raise self.refusal(reason.format(limit=MAX_OPERATIONS))
        if op == "div" and self.constants.get(args[1]) == 0:
            raise self.refusal(_("This divides by zero."))
        if node.varies:
            return node
        return self.checked(node, float(OPERATIONS[op].apply(*(self.constants[arg] for arg in args))))

    def variable(self, name: str) -> Node:
        self.pair = self.pair or next(pair for pair in PAIRS if name in pair)
        if name not in self.pair:
            reason = _("{name} cannot be used together with {first} and {second}.")
            raise self.refusal(reason.format(name=name, first=self.pair[0], second=self.pair[1]))
        return (X, Y)[self.pair.index(name)]

    def call(self, name: str, args: list[Node]) -> Node:
        op = FUNCTIONS.get(name, name)
        if (op == "where") != (args[0].op in _COMPARISONS.values()) or (op == "where" and len(args) != 3):
            raise self.refusal(_("Put a comparison first in where, as in where(g > 0, 1, 0)."))
        if op == "where":
            return self.operation(op, *args)
        if op in ("min", "max", "pow"):
            if len(args) < 2 or (op == "pow" and len(args) > 2):
                raise self.refusal(_("{name} needs two arguments, separated by a comma.").format(name=name))
            return reduce(lambda left, right: self.operation(op, left, right), args)
        if len(args) > 1:
            raise self.refusal(_("{name} takes one argument; the decimal mark is a point.").format(name=name))
        return self.operation(op, *args)

    def node(self, kind: str, word: str, args: list[Node]) -> Node:
        match kind:
            case "number":
                return self.checked(number(float(word)), float(word))
            case "constant":
                return Node(word)
            case "variable":
                return self.variable(word)
            case "same":
                return args[0]
            case "compare":
                return self.operation(_COMPARISONS[word], *args)
            case "call":
                return self.call(word, args)
            case "raised_call":
                if self.constants.get(args[0], -1) < 0:
                    raise self.refusal(_("For an inverse function write asin, acos or atan."))
                return self.operation("pow", self.call(word, args[1:]), args[0])
        return self.operation(kind, *args)


def read(text: str) -> tuple[Node, tuple[str, str]]:
    """The tree of a formula, and the names that it gives to its two variables."""
    if not text.strip():
        raise Refusal(_("The formula is empty. Try x^2 - y^2."))
    if len(text) > MAX_CHARACTERS:
        raise Refusal(_("A formula may have at most {limit} characters.").format(limit=MAX_CHARACTERS))
    builder = Builder(text)
    return build(text, builder, FORMULA), builder.pair or PAIRS[0]


def build(text: str, builder: Builder, dialect: Dialect) -> Node:
    built: list[Node] = []
    waiting: list[tuple[Any, bool]] = [(_syntax(text, dialect), False)]
    with np.errstate(all="ignore"):
        while waiting:
            part, arguments_done = waiting.pop()
            branches = [child for child in part.children if isinstance(child, Tree)]
            if not arguments_done:
                waiting += [(part, True), *((branch, False) for branch in reversed(branches))]
                continue
            word = next((child for child in part.children if isinstance(child, Token)), None)
            if word is not None:
                builder.place = word.start_pos or 0
            first = len(built) - len(branches)
            built[first:] = [builder.node(str(part.data), str(word), built[first:])]
    return built[0]
