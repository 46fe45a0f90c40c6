"""Plain text cut into tokens that remember their place."""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from lark import Token

from compute.core.i18n import _
from compute.formula.functions import UNAVAILABLE, unavailable
from compute.formula.source import Source

_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_OPENERS = {"|": "BAR", "‖": "NORM"}
_SIGNS = {"+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "OVER", ",": "_COMMA", "√": "ROOT", "∏": "SERIES"}
_SIGNS |= {".*": "TIMES", "./": "OVER", "π": "CONSTANT", "Π": "CONSTANT", "∑": "SERIES", "Σ": "SERIES"}
_SIGNS |= {r"\frac": "FRACTION", r"\sqrt": "ROOT", r"\over": "_OVER"}
OPENING = ("_OPEN", "_LIST", *_OPENERS.values())
_OPERANDS = ("NUMBER", "CONSTANT", "VARIABLE", "ELEMENT", "_CLOSE")

_MODULE = (
    r"(?i:np|numpy|jnp|jax|math|torch|tf|sp|sym|sympy|scipy|linalg|special|nn|functional)\."
    r"|F\.|std::|reduce_(?=[a-z])"
)


class Dialect(NamedTuple):
    """How words are read: a formula's xy is a product, and an update rule's is one name."""

    word: str  # A pattern.
    names: Callable[[Source, int, int], Iterator[Token]]  # The tokens of the word between two places.
    functions: Container[str]
    compares: bool = False


def token(kind: str, value: str, start: int, end: int) -> Token:
    return Token(kind, value, start, end_pos=end)


def span(of: Token) -> tuple[int, int]:
    return of.start_pos or 0, of.end_pos or 0


def _piece_pattern(dialect: Dialect) -> re.Pattern[str]:
    return re.compile(
        r"(?P<NUMBER>([0-9]+(\.(?!\^)[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?)"
        r"|(?P<POWER>\*\*|\.?\^\^?)|(?P<COMPARE>[<>]=?|[≤≥])|\\(?P<side>left|right)(?P<bar>[|‖])"
        r"|(?P<NTH_ROOT>\\sqrt(?=\s*\[))|(?P<sign>\.[*/]|\\(frac|sqrt|over)(?![A-Za-z]))"
        r"|\\(?P<FUNCTION>[A-Za-z]+)|\.(?P<METHOD>[a-z][a-z0-9]*)(?=\()"
        rf"|({_MODULE}){{0,3}}(?P<word>{dialect.word})|(?P<other>\S)"
    )


def _meaningless(sign: str) -> str:
    if sign == "%":
        return _("% could start a comment or mean a remainder. Start a comment with #.")
    if sign == "=":
        return _("Only a name, or a head such as f(x, y), can stand before =.")
    return _("This sign has no meaning in a formula.")


def tokens(source: Source, start: int, end: int, dialect: Dialect) -> list[Token]:
    pattern = _piece_pattern(dialect)
    found: list[Token] = []
    opened: list[int] = []  # In `found`.
    while match := pattern.search(source.text, start, end):
        (place, start), group = match.span(), str(match.lastgroup)
        piece, before = match[group], found[-1].type if found else ""
        if group in ("FUNCTION", "METHOD") and piece not in dialect.functions:
            if piece in UNAVAILABLE:
                raise source.fault(place, unavailable(piece))
            raise source.fault(place, _("“{name}” is not known.").format(name=match[0][:40]))
        if group == "word":
            names = list(dialect.names(source, *match.span(group)))
            names[0].start_pos = place
            found += names
            start = span(names[-1])[1]  # A name takes its index with it.
            continue
        closes = opened and piece == _CLOSERS[found[opened[-1]]]
        if piece in _OPENERS:
            closes = closes and (match["side"] == "right" if match["side"] else before in _OPERANDS)
        if closes:
            kind = "_CLOSE"
            opened.pop()
        elif piece in _CLOSERS and match["side"] != "right":
            kind = _OPENERS.get(piece, "_OPEN")
            opened.append(len(found))
        elif piece in _CLOSERS.values():
            raise source.fault(place, _("This bracket closes nothing of its kind."))
        elif piece == "_" and before in ("FUNCTION", "VARIABLE"):
            kind = "SUBSCRIPT"
        elif group.isupper() and (group != "COMPARE" or dialect.compares):
            kind = group
        elif piece in _SIGNS:
            kind = _SIGNS[piece]
        else:
            raise source.fault(place, _meaningless(piece))
        if kind == "_COMMA" and opened and found[opened[-1]] == "[":
            is_call = opened[-1] and found[opened[-1] - 1].type == "FUNCTION"  # Mathematica's Max[x, y].
            found[opened[-1]].type = "_OPEN" if is_call else "_LIST"
        if kind == "SERIES":
            start, header = _series(source, match, end, dialect)
            found += header
        else:
            found.append(token(kind, "pi" if kind == "CONSTANT" else piece, place, start))
    if opened:
        raise source.fault(span(found[opened[-1]])[0], _("This bracket is never closed."))
    return found


_BOUNDS = re.compile(
    r"\s*+(?:_(?:\{\s*+(?P<name>[a-z])\s*+=(?P<first>[\w\s+-]++)\}|(?P<only>[a-z])))?"
    r"\s*+(?:\^\s*+(?:\{(?P<last>[\w\s+-]++)\}|(?P<short>\w)))?"
)


def _series(source: Source, sign: re.Match[str], end: int, dialect: Dialect) -> tuple[int, list[Token]]:
    """Where the bounds of ∑ or ∏ end, and the tokens `sum i (first, last)`. They default to 1 and n."""
    bounds = _BOUNDS.match(source.text, sign.end(), end)
    assert bounds

    def here(kind: str, value: str = "") -> Token:
        return token(kind, value, *sign.span())

    def bound(group: str, default: Token) -> list[Token]:
        return tokens(source, *bounds.span(group), dialect) if bounds[group] else [default]

    name = f"{'prod' if sign[0] == '∏' else 'sum'} {bounds['name'] or bounds['only'] or 'i'}"
    first, last = (
        bound("first", here("NUMBER", "1")),
        bound("short" if bounds["short"] else "last", here("VARIABLE", "n")),
    )
    return bounds.end(), [here("SERIES", name), here("_OPEN"), *first, here("_COMMA"), *last, here("_CLOSE")]
