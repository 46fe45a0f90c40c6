"""Lines such as `m ← β₁ m + (1 − β₁) g`, in which any name may stand for a number."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from compute.core.i18n import _
from compute.formula.builder import Builder
from compute.formula.functions import FUNCTION_NAMES, FUNCTIONS, RULE_FUNCTIONS, UNAVAILABLE, unavailable
from compute.formula.names import ENGLISH, HAT, canonical, symbol
from compute.formula.source import Mistake, Source
from compute.formula.spelling import check_backslashes, plain
from compute.formula.tokens import Dialect, token, tokens
from compute.formula.tree import ZERO, Node, in_order, named, replaced

_NAME = rf"(?:[{''.join(ENGLISH)}]|[A-Za-z]+(?:(?<=log)1p|(?<=expm)1)?)(?:_[A-Za-z]+)*{HAT}?(?:_?[0-9]+)?"
_ASSIGNMENT = re.compile(r"←|<-|⟵|:=|[-+*/]=|(?<![<>])=")
_BRACKET = re.compile(r"[ \t]*+[(\[{]")
_STEP_INDEX = re.compile(r"(_[{(]|\[|\^\{\()\s*+[tk]\s*+([-+]\s*+\d\s*+)?[)\]}]|_[tk]\b")
_ELEMENT = re.compile(r"\[\s*+(\d++|[ij:])\s*+\]")
_IN_PLACE = {"+=": "add", "-=": "sub", "*=": "mul", "/=": "div"}


def _name_token(source: Source, start: int, end: int) -> Iterator[Token]:
    word = source.text[start:end]
    lower, name = word.lower(), canonical(word)
    stem, _mark, base = lower.partition("_")
    index = _STEP_INDEX.match(source.text, end)
    is_power = index and index[0][0] == "^" and name != "theta" and len(name) > 1  # As in β^{(t+1)}.
    if (index and not is_power) or re.fullmatch("(g|theta)_[tk]", name):
        reason = _(
            "Write {name} without the index of the step. A name keeps its old value until a line assigns it, "
            "as in m ← β m + g."
        )
        raise source.fault(start, reason.format(name=symbol(re.sub("_[tk]$", "", name))))
    if _ELEMENT.match(source.text, end) and lower not in FUNCTIONS:
        raise source.fault(end, _("A rule works on each parameter by itself, so it has no vectors or sums."))
    # Names such as mean and clip also suit a number, so they are functions only when they are called.
    is_called = bool(_BRACKET.match(source.text, end))
    if stem == "log" and base.isdigit():
        yield token("FUNCTION", stem, start, start + 3)
    elif lower in FUNCTIONS or lower in RULE_FUNCTIONS or (is_called and lower in FUNCTION_NAMES):
        yield token("FUNCTION", lower, start, end)
    elif word == "pi":
        yield token("CONSTANT", word, start, end)
    elif is_called and (lower in UNAVAILABLE or source.text.endswith(".", 0, start)):
        raise source.fault(start, unavailable(word))
    else:
        yield token("VARIABLE", name, start, end)


_DIALECT = Dialect(_NAME, _name_token, {*FUNCTION_NAMES, *RULE_FUNCTIONS}, compares=True)


class Assignment(NamedTuple):
    name: str
    squared: bool  # Whether the line gives the name's square, as in σ² ← σ² + g².
    value: Node


def _expression(source: Source, start: int, end: int) -> Node:
    return Builder(source).build(tokens(source, start, end, _DIALECT), end)


def _assignments(text: str) -> Iterator[Assignment]:
    source = plain(check_backslashes(Source.of(text).sub("#.*", "")))
    source = source.sub(r"(?m)(^[ \t]*+\$++|\$++[ \t]*+$)", "")
    for line in re.finditer(r"[^\s;][^\n;]*", source.text):
        if not (arrow := _ASSIGNMENT.search(source.text, *line.span())):
            raise source.fault(line.start(), _("A line must give a name its value, as in θ ← θ − η g."))
        left = _expression(source, line.start(), arrow.start()) if arrow.start() > line.start() else ZERO
        squared = left.op == "pow" and left.args[1].value == 2
        if not (target := left.args[0] if squared else left).name:
            raise source.fault(line.start(), _("There must be one name before the arrow."))
        value = _expression(source, arrow.end(), line.start() + len(line[0].rstrip()))
        if arrow[0] in _IN_PLACE:
            value = Node(_IN_PLACE[arrow[0]], left, value)
        yield Assignment(target.name, squared, value)


def _with_exponentials(lines: list[Assignment]) -> Iterator[Assignment]:
    """e^(−λt) is typeset as the exponential, so it must run as one. In √v + e, or in e², e is a name."""
    e, found = named("e"), dict[Node, Node]()
    if all(line.name != e.name for line in lines):
        for node in in_order(line.value for line in lines):
            if node.op == "pow" and node.args[0] is e and node.args[1].varies:
                found[node] = Node("exp", replaced(node.args[1], found))
    return (line._replace(value=replaced(line.value, found)) for line in lines)


def assignments(text: str) -> Iterator[Assignment]:
    """A semicolon also ends a line, and # starts a comment."""
    try:
        yield from _with_exponentials(list(_assignments(text)))
    except Mistake as mistake:
        place, reason = mistake.place, mistake.reason
        message = _("Line {line}: {reason}").format(line=text.count("\n", 0, place) + 1, reason=reason)
        raise Mistake(message, place=place, reason=reason) from None
