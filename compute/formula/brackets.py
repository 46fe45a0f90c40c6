"""The brackets that mathematicians leave out, as in sin 2x cos y. A doubtful one is never guessed."""

import re
from itertools import accumulate

from lark import Token

from compute.core.i18n import _
from compute.formula.functions import REDUCTIONS
from compute.formula.source import Mistake, Source
from compute.formula.tokens import OPENING, span, token

_VARIABLES = ("VARIABLE", "ELEMENT")
_SIMPLE = ("NUMBER", "CONSTANT", *_VARIABLES, "FRACTION", "ROOT", "NTH_ROOT", "BAR", "NORM")
_FACTORS = (*_SIMPLE, "_OPEN")
# Without a bracket, σ might be a variable, and these might take more than their first factor.
_NEED_BRACKETS = ("min", "max", "pow", "where", *REDUCTIONS)
_MATLAB = re.compile(r"\.\^|@\s*+\(|[A-Za-z)]\s*+\.[*/]|\bfunction\s")


class _Extents:
    """Where the atom and the power that start at each token end. 0 says that none starts there."""

    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        end = span(tokens[-1])[1] if tokens else 0
        self.tokens = [*tokens, *[token("$END", "", end, end)] * 3]
        self.atom, self.power = [0] * len(self.tokens), [0] * len(self.tokens)
        self.variables = [0, *accumulate(each.type in _VARIABLES for each in self.tokens)]
        self.arguments: list[tuple[int, int]] = []  # Those that have no brackets.
        self._is_matlab = bool(_MATLAB.search(source.text))
        closers = []
        for at in reversed(range(len(tokens))):  # From the right, so that nothing recurses.
            if tokens[at].type == "_CLOSE":
                closers.append(at)
            self.atom[at] = closers.pop() + 1 if tokens[at].type in OPENING else self._atom_end(at)
            self.power[at] = self.atom[at] and self._power_end(at)

    def text(self, start: int, end: int) -> str:
        return self.source.text[span(self.tokens[start])[0] : span(self.tokens[end - 1])[1]]

    def in_doubt(self, at: int, first: str, second: str) -> Mistake:
        return self.source.two_readings(span(self.tokens[at])[0], first, second)

    def varies(self, start: int, end: int) -> bool:
        return self.variables[end] > self.variables[start]

    def _atom_end(self, at: int) -> int:
        match self.tokens[at].type:
            case "VARIABLE" if self.tokens[at + 1].type == "SUBSCRIPT":
                return self.atom[at + 2]
            case "NUMBER" | "CONSTANT" | "VARIABLE" | "ELEMENT":
                return at + 1
            case "ROOT":
                return self.atom[at + 1]
            case "FRACTION" | "NTH_ROOT":
                return self.atom[at + 1] and self.atom[self.atom[at + 1]]
            case "FUNCTION":
                return self._call_end(at)
        return 0

    def _power_end(self, at: int) -> int:
        sign = exponent = self.atom[at]
        if self.tokens[sign].type != "POWER":
            return sign
        while self.tokens[exponent := exponent + 1].type in ("PLUS", "MINUS"):
            pass
        middle, end = self.atom[exponent], self.power[exponent]
        # MATLAB works out a^b^c from the left, and everyone else from the right.
        if middle != end != 0 and self._is_matlab:
            left, right = f"({self.text(at, middle)}){self.text(middle, end)}", self.text(sign + 1, end)
            raise self.in_doubt(middle, left, f"{self.text(at, sign + 1)}({right})")
        return end

    def _call_end(self, at: int) -> int:
        name, start = self.tokens[at], at + 1
        if self.tokens[start].type == "SUBSCRIPT":
            start = self.atom[start + 1]
        if start and self.tokens[start].type == "POWER":
            if re.match(r"[\s{(]*+-\s*+1(?![\d.])", self.source.text[span(self.tokens[start])[1] :][:20]):
                inverse = f"a{name}(x)" if name in ("sin", "cos", "tan") else _("the inverse function")
                raise self.in_doubt(at, inverse, f"1/{name}(x)")
            start = self.atom[start + 1]
        if not start or not self.power[start]:
            return 0
        first = self.tokens[start]
        if first.type == "_OPEN":
            if first == "{" and self.text(at, at + 1).startswith("\\"):
                self._check_braces(at, start)
            return self.atom[start]
        if name in _NEED_BRACKETS or self.text(at, at + 1).lower() in ("σ", "sigma"):
            return 0
        is_closed = first.type in ("BAR", "NORM") and self.power[start] == self.atom[start]  # As in ln|x|.
        end = self.atom[start] if is_closed else self._bare_argument_end(at, start)
        self.arguments.append((start, end))
        return end

    def _check_braces(self, at: int, start: int) -> None:
        """LaTeX does not show braces, so \\sin{x}^2 looks like sin x², and \\sin{\\pi}x like sin πx."""
        end = self.atom[start]
        if self.tokens[start + 1] in ("(", "[") and self.atom[start + 1] == end - 1:
            return
        if self.tokens[end].type == "POWER" and self.power[start]:
            raise self._argument_in_doubt(at, start, end, self.power[start])
        if self.tokens[end].type in _SIMPLE and self.power[end] and not self.varies(start, end):
            raise self._argument_in_doubt(at, start, end, self.power[end])

    def _bare_argument_end(self, at: int, start: int) -> int:
        """It is a run of constants and then of variables that touch, up to a sum or the next function."""
        tokens, last, end = self.tokens, start, self.power[start]
        is_nested = tokens[start].type == "FUNCTION"
        while tokens[end].type in _FACTORS and self.power[end]:
            touches = span(tokens[end - 1])[1] == span(tokens[end])[0]
            continues = touches and tokens[last].type in _VARIABLES and tokens[end].type in _VARIABLES
            is_simple = tokens[end].type in _SIMPLE or tokens[end] == "{"
            is_open = not self.varies(start, end) and tokens[at] != "sqrt"  # √2 x is as usual as sin 2x.
            if is_nested or not is_simple or not (is_open or continues):
                raise self._argument_in_doubt(at, start, end, self.power[end])
            last, end = end, self.power[end]
        following = end + (tokens[end].type in ("TIMES", "OVER"))
        if tokens[following].type == "FUNCTION" and not is_nested:
            return end
        if following > end or self.power[following]:
            raise self._argument_in_doubt(at, start, end, self.power[following] or following)
        return end

    def _argument_in_doubt(self, at: int, start: int, short: int, long: int) -> Mistake:
        name = self.text(at, start)
        rest = self.source.text[span(self.tokens[short - 1])[1] : span(self.tokens[long - 1])[1]]
        argument = (
            self.text(start + 1, short - 1)
            if self.tokens[start] == "{" and short > start + 2
            else self.text(start, short)
        )
        return self.in_doubt(at, f"{name}({argument}){rest}", f"{name}({argument}{rest})")


def bracketed(source: Source, tokens: list[Token]) -> list[Token]:
    """The tokens, with a bracket of no width around each argument that had none."""
    before: list[list[Token]] = [[] for _place in range(len(tokens) + 1)]
    for start, end in _Extents(source, tokens).arguments:
        left, right = span(tokens[start])[0], span(tokens[end - 1])[1]
        before[start].append(token("_OPEN", "", left, left))
        before[end].insert(0, token("_CLOSE", "", right, right))
    return [each for extra, own in zip(before, tokens, strict=False) for each in (*extra, own)] + before[-1]
