"""A paste cut into statements: the head that names the variables, the definitions, and the result."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from compute.core.i18n import _
from compute.formula.names import HAT, LETTER
from compute.formula.source import Source
from compute.formula.spelling import check_backslashes, plain

MAX_STATEMENTS = 100

_NOT_MATHEMATICS = (
    r"""(?s)\b[ru]?(?=["']{3})|("{3}|'{3}).*?\1""",
    r"(?m)^[ \t]*+(>>>?|\.\.\.(?= )|In ?\[\d+\]:=?)|```\w*+|`",
    r"(?m)(?<!\\)#.*|(^|(?<=;))[ \t]*+(%|//).*",
    r"(?m)^[ \t]*+(import\b|from [\w.]++ import\b|@\w).*",
    r"(?m)(^|(?<=;))[ \t]*+((syms|clc|clear|close)\b[\w ]*+|end(function)?\b(?=[ \t;]*+$))",
    # A grid or a symbol leaves its name free to be a variable.
    r"(?m)(^|(?<=;))[\w \t,\[\]]++=[ \t]*+(\w++\.)?(linspace|arange|meshgrid|symbols|Symbol)\([^;\n]*",
    r"(?<!\\)\\\n|\.\.\.[ \t]*+\n|,\s*+(axis|dim)\s*+=\s*+-?\d(?=\s*+\))|(?<=\()(axis|dim)=-?\d(?=\))",
)
_NAME = rf"{LETTER}(?:{LETTER}|[0-9_{HAT}]){{0,23}}+"
_ANY_NAME = r"[^\W\d][\w.]{0,60}+\s*+"
_TITLE = rf"(?:{_ANY_NAME}|\{{\s*+{_ANY_NAME}\}}\s*+)"  # Wikipedia's LaTeX puts braces around a font.
_NAMES = rf"{_NAME}(?:\s*+,\s*+{_NAME}){{0,11}}+"
_INSIDE = r"(?:[^()]|\([^()]{0,99}+\)){0,999}+"
_IS = r"\s*+:?=(?![=>])"
_HEADS = {
    "def": rf"def\s++{_ANY_NAME}\((?P<parameters>{_INSIDE})\)\s*+(?:->[^:\n]{{0,99}}+)?:",
    "function": rf"function\s++(?:\[?\s*+(?P<targets>{_NAME})[\w\s,]{{0,99}}+\]?\s*+=\s*+)?{_ANY_NAME}"
    rf"\((?P<parameters>{_INSIDE})\)",
    "lambda": rf"(?:{_ANY_NAME}=\s*+)?(?:lambda\s(?P<parameters>[^:\n]{{0,200}}+):"
    rf"|@\s*+\((?P<handle>{_INSIDE})\))",
    "equation": rf"(?:{_ANY_NAME}=\s*+)?{_TITLE}[(\[](?P<parameters>[\w\s,;{{}}{HAT}]{{0,200}}+)[)\]]{_IS}"
    rf"|(?:{_ANY_NAME}[=:]\s*+)?\(?(?P<handle>{_NAMES})\)?\s*+(?:=>|->|↦)",
    "return": r"return\b",
    "assignment": rf"[(\[]?(?P<targets>{_NAMES}|{_TITLE})[)\]]?"
    rf"(?:\s*+:\s*+[\w.]++)?\s*+(?P<sign>[-+*/]?){_IS}",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _HEADS.items()}
_GAP = re.compile(r"(?:[\s;,]|\b(?:where|with|and)\b)*")
_BOUNDARY = re.compile(r"[(\[{]|[)\]}]|[;,]|\n\s*+|\b(?:where|with|and)\b")
_OPERATORS = "+-*/^=."


class Statement(NamedTuple):
    kind: str  # One of `_HEADS`, "default" for a parameter's, or "expression".
    place: int
    start: int  # Of its expression.
    end: int
    targets: tuple[str, ...] = ()
    sign: str = ""  # Of +=.


class Paste(NamedTuple):
    source: Source
    parameters: tuple[str, ...]
    is_code: bool  # A program declares every name. A head on paper may leave some out.
    statements: list[Statement]  # In the order in which they are worked out. The last is the result.


def _cleaned(typed: str) -> Source:
    source = check_backslashes(Source.of(typed)).sub(r"\r\n?|[\u2028\u2029]", "\n")
    for pattern in _NOT_MATHEMATICS:
        source = source.sub(pattern, " ")
    source = plain(source).sub(r"\$", " ")
    if re.fullmatch(r"""\s*+r?["'“‘][^"']*["'”’][\s,]*+""", source.text):
        source = source.sub(r"""^\s*+r?["'“‘]|["'”’](?=[\s,]*+$)""", " ")
    return source


def _head(text: str, at: int) -> tuple[str, re.Match[str] | None]:
    heads = ((kind, pattern.match(text, at)) for kind, pattern in _PATTERNS.items())
    return next(((kind, head) for kind, head in heads if head), ("expression", None))


def _expression_end(source: Source, start: int, ends_with_line: bool) -> int:
    """An expression goes on in the next line if an operator joins the two."""
    text, depth = source.text, 0
    for mark in _BOUNDARY.finditer(text, start):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth > 0 or mark[0] in "([{)]}":
            continue
        following = _GAP.match(text, mark.start()).end()  # type: ignore[union-attr]
        if mark[0] == ";" or following == len(text) or _head(text, following)[1]:
            return mark.start()
        last = text[start : mark.start()].rstrip()[-1:]
        if mark[0][0] != "\n" or last in _OPERATORS + "√" or text[following] in _OPERATORS:
            continue
        if ends_with_line:
            return mark.start()
        if "\\" not in source.typed and not (last in ")]}" and text[following] in "([{"):
            reason = _(
                "This line could be another factor or a second formula. Put * before it, or remove it."
            )
            raise source.fault(following, reason)
    return len(text)


def _parameters(text: str, start: int, end: int) -> Iterator[Statement]:
    """Each with the span of its default. What follows a semicolon, as in L(w, b; x), is not varied."""
    for part in re.finditer(r"(?:[^,()\[\]]|\([^()]*+\)|\[[^\[\]]*+\])++", text[start:end].partition(";")[0]):
        found = re.fullmatch(rf"[\s{{]*+({_NAME})[\s}}]*+(?::[^=]*+)?(?:=(.+))?", part[0], re.DOTALL)
        if found and found[1] != "self" and not re.match(r"""\s*+(None|True|False|["'])""", found[2] or ""):
            place = start + part.start()
            default = (place + found.start(2), place + found.end(2)) if found[2] else (place, place)
            yield Statement("default", place, *default, (found[1].rstrip("_"),))  # Mathematica writes x_.


def _statements(source: Source) -> Iterator[Statement]:
    text, at, is_code, explains = source.text, 0, False, False
    while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text):
        kind, head = _head(text, at)
        groups = head.groupdict() if head else {}
        start = head.end() if head else at
        targets = tuple(name.strip("{} \t\n") for name in (groups.get("targets") or "").split(",") if name)
        for group in ("parameters", "handle"):
            if head and groups.get(group):
                yield from _parameters(text, *head.span(group))
        if kind in ("def", "function"):
            is_code, end = True, start
        else:
            is_used_later = bool(targets) and text.find(targets[0], start) >= 0
            end = _expression_end(source, start, is_code or is_used_later)
        explains |= "w" in gap[0]  # After where or with.
        kind = "where" if explains and kind == "assignment" else kind
        length = len(re.sub(r"(?<!\.)[.,]$", "", text[start:end].rstrip()))  # A sentence may end here.
        yield Statement(kind, at, start, start + length, targets, groups.get("sign") or "")
        at = end


def _result(source: Source, statements: list[Statement], head: Statement | None) -> Statement:
    results = [each for each in statements if each.kind not in ("assignment", "where")]
    # MATLAB returns what it has assigned to the name in its head.
    if head and head.targets and any(head.targets[0] in each.targets for each in statements):
        results.insert(0, head._replace(kind="output"))
    if results[1:] or (results and results[0].kind == "return" and results[0] is not statements[-1]):
        extra = results[1] if results[1:] else statements[statements.index(results[0]) + 1]
        raise source.fault(extra.place, _("A second formula starts here. Give one formula at a time."))
    if results:
        return results[0]
    if head:
        raise source.fault(head.place, _("This function gives no result."))
    # In z = (x - a)^2; a = 1 the last line only gives a number.
    formulas = [
        each
        for each in statements
        if each.kind == "assignment"
        and (each.sign or re.search(rf"(?<![\d.]){LETTER}|\d[^\W\deE]", source.text[each.start : each.end]))
    ]
    return (formulas or statements)[-1]


def pasted(typed: str) -> Paste:
    source = _cleaned(typed)
    found: list[Statement] = []
    for statement in _statements(source):
        if len(found) == MAX_STATEMENTS:
            reason = _("A formula may have at most {limit} lines.").format(limit=MAX_STATEMENTS)
            raise source.fault(statement.place, reason)
        found.append(statement)
    if not found:
        raise source.fault(0, _("There is nothing here to compute."))
    heads = [each for each in found if each.kind in ("def", "function", "lambda", "equation")]
    if heads[1:]:
        raise source.fault(heads[1].place, _("A second formula starts here. Give one formula at a time."))
    block = next((each for each in heads if each.kind in ("def", "function")), None)
    given = [each for each in found if each.kind == "default"]
    defaults = [each for each in given if each.end > each.start]
    defaults = defaults if len(defaults) < len(given) else []
    lines = [each for each in found if each.kind != "default" and each is not block]
    result = _result(source, lines, block)
    # What stands outside a function cannot fix its variables, though it may give a third parameter's value.
    parameters = tuple(each.targets[0] for each in given if each not in defaults)
    outside = [each for each in lines if each is not result and not (block and each.place > block.place)]
    inside = [each for each in lines if each is not result and each not in outside]
    outside = [each for each in outside if not {*each.targets} & {*parameters[:2]}]
    is_code = any(each.kind != "equation" for each in heads)
    return Paste(source, parameters, is_code, [*outside, *defaults, *inside, result])
