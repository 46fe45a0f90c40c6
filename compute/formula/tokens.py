"""Text as people type it, cut into tokens that remember their place."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lark import Token

from compute.core.errors import Refusal, suggestion
from compute.core.i18n import _

FUNCTIONS = {
    name: name
    for name in (
        *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "sqrt"),
        *("abs", "min", "max", "sigmoid", "relu", "softplus", "pow"),
    )
} | {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTIONS |= {"minimum": "min", "maximum": "max", "power": "pow"}
PAIRS = (("x", "y"), ("w1", "w2"), ("x1", "x2"), ("w", "b"))
VARIABLES = tuple(name for pair in PAIRS for name in pair)

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOOKALIKES = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∗•∙", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("ˆ…", "^"),  # A Chinese keyboard gives …… for ^.
    **{"【": "[", "】": "]", "。": ".", "、": ",", "π": "pi"},
}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_SIGNS = {"+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "OVER", ",": "_COMMA", "√": "ROOT"}

_HEAD = re.compile(r"\s*([a-z]+)\s*(\([\w\s,]*\)\s*)?:?=(?!=)")
NUMBER = r"(?P<NUMBER>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?)"
_PIECE = re.compile(
    NUMBER + r"|((np|numpy|math|torch)\.)?(?P<word>[a-z]([a-z0-9_]|(?<=_)\{[12]\})*)"
    r"|(?P<POWER>\*\*|\^\^?)|(?P<sign>\S)"
)
_NAME = re.compile(
    "|".join([r"[wx]_?(?:[12]|\{[12]\})", *sorted([*FUNCTIONS, "pi"], key=len, reverse=True), "[xywbe]"])
)


class Mistake(Refusal):
    """A refusal that knows its place in the text."""

    def __init__(self, message: str, key: str = "", place: int = 0, reason: str = "") -> None:
        super().__init__(message, key)
        self.place, self.reason = place, reason


def fault(text: str, place: int, reason: str) -> Refusal:
    """A refusal that quotes the formula with a mark before the character at `place`."""
    start, end = max(0, place - 24), place + 16
    excerpt = "…" * (start > 0) + text[start:place] + "▸" + text[place:end] + "…" * (end < len(text))
    excerpt = "".join(character if character.isprintable() else " " for character in excerpt)
    message = _("{reason} See character {place} of the formula: {excerpt}")
    return Mistake(
        message.format(reason=reason, place=place + 1, excerpt=excerpt), place=place, reason=reason
    )


def _plain(text: str, keeps_case: bool) -> tuple[str, list[int]]:
    """One sign for each meaning, and where each character came from."""
    parts, places = [], []
    for place, character in enumerate(text):
        part = _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character)
        part = "".join(_LOOKALIKES.get(letter, letter) for letter in (part if keeps_case else part.lower()))
        if character in _RAISED:
            part = "^(" * (place == 0 or text[place - 1] not in _RAISED) + part
            part += ")" * (place + 1 == len(text) or text[place + 1] not in _RAISED)
        elif "FRACTION" in unicodedata.name(character, "") and len(part) > 1:
            if text[place - 1 : place].isdigit():
                raise fault(text, place, _("Write a mixed number as a decimal, such as 1.5."))
            part = f"({part})"
        elif unicodedata.category(character) == "Cf":  # Invisible marks come with pasted text.
            part = ""
        parts.append(part)
        places += [place] * len(part)
    return "".join(parts), places


def _names(text: str, word: str, places: list[int]) -> Iterator[Token]:
    """Names may run together, as in 3xy or xsin(y)."""
    found = list(_NAME.finditer(word))
    if "".join(match[0] for match in found) != word or any(
        match[0] in FUNCTIONS and word[match.end() :] not in ("", *VARIABLES) for match in found
    ):
        if len(word) <= 2:
            advice = _("The variables are (x, y), (w1, w2), (x1, x2) or (w, b).")
        else:
            advice = suggestion(word, FUNCTIONS)
        raise fault(text, places[0], _("“{name}” is not known.").format(name=word[:40]) + " " + advice)
    for match in found:
        name = re.sub("[_{}]", "", match[0])
        kind = "FUNCTION" if name in FUNCTIONS else "VARIABLE" if name in VARIABLES else "CONSTANT"
        yield Token(kind, name, places[match.start()])


class Dialect(NamedTuple):
    """How words are read: a formula's xy is a product, and an update rule's is one name."""

    piece: re.Pattern[str]
    names: Callable[[str, str, list[int]], Iterator[Token]]
    keeps_case: bool = False


FORMULA = Dialect(_PIECE, _names)


def tokens(text: str, dialect: Dialect) -> Iterator[Token]:
    plain, places = _plain(text, dialect.keeps_case)
    head = dialect is FORMULA and _HEAD.match(plain)
    start = head.end() if head and (head[2] or head[1] not in VARIABLES) else 0
    opened: list[Token] = []
    after_operand = False
    for match in dialect.piece.finditer(plain, start):
        piece, place = match[0], places[match.start()]
        if match["word"]:
            yield from dialect.names(text, match["word"], places[match.start("word") : match.end()])
            after_operand = True
            continue
        if opened and piece == _CLOSERS[opened[-1]] and (piece != "|" or after_operand):
            kind = "_CLOSE"
            opened.pop()
        elif piece in _CLOSERS:
            kind = "BAR" if piece == "|" else "_OPEN"
            opened.append(Token(kind, piece, place))
        elif piece in _CLOSERS.values():
            raise fault(text, place, _("This bracket closes nothing of its kind."))
        elif match["sign"] and piece not in _SIGNS:
            raise fault(text, place, _("This sign has no meaning in a formula."))
        else:
            kind = _SIGNS.get(piece, str(match.lastgroup))
        after_operand = kind in ("NUMBER", "_CLOSE")
        yield Token(kind, piece, place)
    if opened:
        raise fault(text, opened[-1].start_pos or 0, _("This bracket is never closed."))
