"""Lines such as `m ← β₁ m + (1 − β₁) g`, in which any name may stand for a number."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.formula.grammar import Builder, build
from compute.formula.names import ENGLISH, HAT, canonical
from compute.formula.tokens import FUNCTIONS, NUMBER, Dialect, Mistake
from compute.formula.tree import ZERO, Node, named

_NAME = rf"(?:[{''.join(ENGLISH)}]|[A-Za-z]+)(?:_[A-Za-z]+)*{HAT}?(?:_?(?:[0-9]+|\{{[0-9]+\}}))?"
_FUNCTIONS = {*FUNCTIONS, "sign", "where"}
_ASSIGNMENT = re.compile(r"←|<-|⟵|:=|[-−+]=|(?<![<>])[=＝]")


def _name_token(_text: str, word: str, places: list[int]) -> Iterator[Token]:
    if word.lower() in _FUNCTIONS:
        yield Token("FUNCTION", word.lower(), places[0])
    else:
        yield Token("CONSTANT" if word == "pi" else "VARIABLE", canonical(word), places[0])


_DIALECT = Dialect(
    re.compile(
        rf"{NUMBER}|((np|numpy|math|torch)\.)?(?P<word>{_NAME})"
        r"|(?P<POWER>\*\*|\^\^?)|(?P<COMPARE>[<>]=?|[≤≥])|(?P<sign>\S)"
    ),
    _name_token,
    keeps_case=True,
)


class _NameBuilder(Builder):
    def variable(self, name: str) -> Node:
        return named(name)


class Assignment(NamedTuple):
    name: str
    squared: bool  # Whether the line gives the name's square, as in σ² ← σ² + g².
    value: Node


def _expression(text: str, start: int, end: int) -> Node:
    try:
        return build(text[start:end], _NameBuilder(text[start:end]), _DIALECT)
    except Mistake as mistake:
        raise _mistake(text, start + mistake.place, mistake.reason) from None


def _mistake(text: str, place: int, reason: str) -> Refusal:
    message = _("Line {line}: {reason}").format(line=text.count("\n", 0, place) + 1, reason=reason)
    return Mistake(message, place=place, reason=reason)


def assignments(text: str) -> Iterator[Assignment]:
    """A semicolon also ends a line, and # starts a comment."""
    code = re.sub("#.*", lambda comment: " " * len(comment[0]), text)
    for line in re.finditer(r"[^\s;；][^\n;；]*", code):
        if not (arrow := _ASSIGNMENT.search(code, *line.span())):
            raise _mistake(code, line.start(), _("A line must give a name its value, as in θ ← θ − η g."))
        left = _expression(code, line.start(), arrow.start()) if arrow.start() > line.start() else ZERO
        squared = left.op == "pow" and left.args[1].value == 2
        if not (target := left.args[0] if squared else left).name:
            raise _mistake(code, line.start(), _("There must be one name before the arrow."))
        value = _expression(code, arrow.end(), line.start() + len(line[0].rstrip()))
        if arrow[0][0] in "-−+":
            value = Node("add" if arrow[0] == "+=" else "sub", left, value)
        yield Assignment(target.name, squared, value)
