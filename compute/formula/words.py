"""A formula's words: names that run together, as in 3xy or xsin(y), and indices, as in x[0] or x(1)."""

import re
import string
from collections.abc import Collection, Iterator

from lark import Token

from compute.core.errors import suggestion
from compute.core.i18n import _
from compute.formula.functions import FUNCTION_NAMES, FUNCTIONS, UNAVAILABLE, unavailable
from compute.formula.names import GREEK, HAT, LETTER, canonical, naming_advice, stem_and_index
from compute.formula.source import Mistake, Source
from compute.formula.tokens import Dialect, token

_USUAL = ("x", "y", "z", "w", "b", "theta")  # Any other letter may be part of a word that is not known.
_KEYWORDS = ("for", "while", "if", "else", "elif", "where", "piecewise")
_WORD = rf"(?!Σ){LETTER}(?:(?!Σ){LETTER}|[0-9{HAT}]|_(?=\w))*"
_INDEX = re.compile(
    r"\s*+(?:\[\[\d{1,2}\]\]|\[\s*+(?:(?::|\.\.\.)\s*+,\s*+)?(?:-?\d{1,2}|(?:-?\d)?:(?:-?\d)?)\s*+\]"
    r"|\((?:\s*+:\s*+,)?\s*+(?P<round>\d{1,2})\s*+(?:,\s*+:\s*+)?\))"
)
_LONE_ARGUMENT = re.compile(rf"\s++({LETTER}\w*)")


class Words:
    def __init__(self, declared: Collection[str]) -> None:
        """`declared` has the names that a head or an earlier line has given, as they were typed."""
        self.declared = {canonical(name) for name in declared}
        longer = [f"{name}(?!_?[0-9])" for name in declared if len(name) > 1]
        longer += [f"(?i:{name})" + "(?![0-9])" * name[-1].isdigit() for name in (*FUNCTION_NAMES, "pi")]
        longer.sort(key=lambda pattern: -len(re.sub(r"\(\?i:|\(\?!.*|\)", "", pattern)))
        self._piece = re.compile(
            "|".join([*longer, rf"(?:(?i:theta)|{LETTER}){HAT}?(?:_?[0-9]+)?", "[0-9]+", "."])
        )
        self._rounds: dict[str, set[str]] = {}
        self.dialect = Dialect(_WORD, self._names, FUNCTION_NAMES)

    def _kind(self, piece: str, before_bracket: bool) -> str:
        name = canonical(piece)
        if piece.lower() in FUNCTION_NAMES and (before_bracket or name not in self.declared):
            return "FUNCTION"
        if name in self.declared:
            return "VARIABLE"
        if name == "sigma" and before_bracket:
            return "FUNCTION"
        if name.lower() in ("e", "pi"):
            return "CONSTANT"
        return "NUMBER" if piece.isdigit() else "SUBSCRIPT" if piece == "_" else "VARIABLE"

    def _names(self, source: Source, start: int, end: int) -> Iterator[Token]:
        word, index = source.text[start:end], _INDEX.match(source.text, end)
        before_bracket = bool(re.compile(r"\s*+(\^\s*+(\d|\{\d\})\s*+)?[(\[{]").match(source.text, end))
        name = canonical(word)
        if before_bracket and word.lower() in UNAVAILABLE and name not in self.declared:
            raise source.fault(start, unavailable(word))
        # np.e is the constant, even if a line has assigned e.
        if word in ("e", "pi") and re.search(r"[a-z]\.$", source.text[:start][-2:]):
            yield token("CONSTANT", word, start, end)
            return
        if name in self.declared or stem_and_index(name)[0] in GREEK or self._is_vector(word, index):
            pieces = [(word, start, end)]
        else:
            pieces = [(match[0], *match.span()) for match in self._piece.finditer(source.text, start, end)]
        found = []
        for piece, *place in pieces:
            kind = self._kind(piece, before_bracket and place[1] == end)
            value = canonical(piece) if kind == "VARIABLE" else canonical(piece).lower()
            found.append(token(kind, "sigmoid" if (kind, value) == ("FUNCTION", "sigma") else value, *place))
        self._check(source, found, word, before_bracket)
        last = found[-1]
        if last.type == "VARIABLE" and index and self._is_index(source, last, index):
            found[-1] = token("ELEMENT", f"{last} {''.join(index[0].split())}", pieces[-1][1], index.end())
        elif last.type == "VARIABLE" and re.compile(r"\[\s*+[ijkn]\b").match(source.text, end):
            found.append(token("SUBSCRIPT", "", end, end))
        yield from found

    def _is_vector(self, word: str, index: re.Match[str] | None) -> bool:
        """Nobody multiplies by [0], so params[0] needs no head."""
        pieces = self._piece.findall(word)
        runs_together = all(piece.lower() in (*_USUAL, "e", "pi") for piece in pieces)
        return bool(
            index and not index["round"] and not runs_together and pieces[-1].lower() not in FUNCTION_NAMES
        )

    def _is_index(self, source: Source, name: str, index: re.Match[str]) -> bool:
        """x(3) is a product, unless x(1) or x(2) is there too. So is y(2), unless y(1) is there too."""
        if not index["round"] or ":" in index[0]:
            return True
        if name not in self._rounds:
            spelt = f"(?i:{name}|{GREEK.get(name, name)})"
            self._rounds[name] = set(re.findall(rf"{spelt}\s*+\(\s*+(\d)\s*+\)", source.text))
        if name.lower() in ("y", "b"):
            return self._rounds[name] >= {"1", "2"}
        return not name[-1].isdigit() and bool(self._rounds[name] & {"0", "1", "2"})

    def _check(self, source: Source, found: list[Token], word: str, before_bracket: bool) -> None:
        start = found[0].start_pos or 0
        if word.lower() == "lg" and word not in self.declared:
            raise source.two_readings(start, "log10", "log2")
        if word.lower() in _KEYWORDS and word not in self.declared:
            raise source.fault(start, _("A formula cannot have loops or conditions. Write out each term."))
        # Copying from a PDF lowers the 2 of sin² x.
        if [each.type for each in found[-2:]] == ["FUNCTION", "NUMBER"] and (
            rest := _LONE_ARGUMENT.match(source.text, start + len(word))
        ):
            call, power = found[-2:]
            raise source.two_readings(start, f"{call}({rest[1]})^{power}", f"{call}({power}{rest[1]})")
        prefixed = source.text[start - 1 : start] == "."
        for each, after in zip(found, [*found[1:], None], strict=True):
            if (
                each.type == "FUNCTION"
                and each in ("asin", "acos", "atan")
                and "a" in self.declared
                and not prefixed
            ):
                raise source.two_readings(start, f"arc{each[1:]}", f"a*{each[1:]}")
            if after is None:
                break
            if each.type == "FUNCTION" and each[-1].isdigit():
                name, digits = stem_and_index(each)
                raise source.two_readings(start, f"{each}({after})", f"{name}({digits}{after})")
            if (each.type, after) == ("FUNCTION", "e") or (each.type, after.type) == ("CONSTANT", "NUMBER"):
                raise _unknown(source, start, word)
        letters = [each for each in found if each.type == "VARIABLE" and each not in self.declared]
        strangers = [each for each in letters if stem_and_index(each.lower())[0] not in _USUAL]
        if len(found) > 1 and word.lower() not in string.ascii_lowercase:
            plain_letters = sum(each.type != "SUBSCRIPT" and not each[-1].isdigit() for each in found)
            is_subscript = len(strangers) == 1 and "_" + strangers[0] in word
            if strangers and not is_subscript and (before_bracket or plain_letters > 2):
                raise _unknown(source, start, word)
            if before_bracket and found[-1].type == "NUMBER" and found[-2].type == "FUNCTION":
                raise _unknown(source, start, word)
        elif before_bracket and letters and word.lower() in ("f", "g", "h"):
            raise _unknown(source, start, word, is_function=True)


def _unknown(source: Source, start: int, word: str, is_function: bool = False) -> Mistake:
    if is_function or source.text[start + len(word) :].lstrip().startswith(("(", "[", "{")):
        advice = suggestion(word, dict.fromkeys(FUNCTIONS.values()))
    else:
        advice = naming_advice(word)
    return source.fault(start, _("“{name}” is not known.").format(name=word[:40]) + " " + advice)
