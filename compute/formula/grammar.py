"""Tokens to a syntax tree. Formulas and update rules, in every spelling, have this one grammar."""

import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedToken

from compute.core.i18n import _
from compute.formula.brackets import bracketed
from compute.formula.source import Source
from compute.formula.tokens import OPENING, span, token

MAX_BRACKET_DEPTH = 100

_GRAMMAR = """
?sum: term | sum PLUS term -> add | sum MINUS term -> sub
?term: signed | term TIMES signed -> mul | term OVER signed -> div | term power -> mul
?signed: power | MINUS signed -> neg | PLUS signed -> same
?power: atom | atom POWER signed -> pow | range term -> series
?atom: NUMBER -> number | CONSTANT -> constant | VARIABLE -> variable | _OPEN sum _CLOSE
     | BAR sum _CLOSE -> abs | ROOT atom -> sqrt | NTH_ROOT atom atom -> root
     | FRACTION atom atom -> div | _OPEN sum _OVER sum _CLOSE -> div
     | FUNCTION _OPEN test (_COMMA sum)* _CLOSE -> call
     | atom METHOD _OPEN (sum (_COMMA sum)*)? _CLOSE -> call
     | FUNCTION POWER atom _OPEN sum _CLOSE -> raised_call
     | FUNCTION SUBSCRIPT atom _OPEN sum _CLOSE -> based_call
     | ELEMENT -> element | VARIABLE SUBSCRIPT atom -> subscript
     | _LIST sum (_COMMA sum)+ _CLOSE -> list | NORM sum _CLOSE -> norm
?test: sum | sum COMPARE sum -> compare
range: SERIES _OPEN sum _COMMA sum _CLOSE
%declare COMPARE PLUS MINUS TIMES OVER POWER NUMBER CONSTANT VARIABLE FUNCTION BAR ROOT _OPEN _CLOSE _COMMA
%declare NTH_ROOT FRACTION _OVER METHOD SUBSCRIPT ELEMENT _LIST NORM SERIES
"""

_MIXED_NUMBER = re.compile(r"(\d++)\s*+\{?\\frac\s*+\{(\d++)\}\s*+\{(\d++)\}")
_LOST_POWER = re.compile(r"[23](?![\d.])\s*+(?:[-+/)\];]|$)")
_TRANSPOSE = re.compile(r"\{?\s*+T\s*+\}?\s*+[\w(]")
_RAISED_LABEL = re.compile(r"\{[(\[](\d)[)\]]\}")
_STRAY_INDEX = re.compile(r"\[\s*+\d\s*+\]")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic")


def _unexpected(source: Source, this: Token, before: Token) -> str:
    if before.type == "FUNCTION":
        return _("Put the argument of {name} in brackets, as in {name}(x).").format(name=before.value)
    if this.type == "_COMMA" and source.typed[source.places[span(this)[0]]] == "、":
        return _("A Chinese keyboard gives 、 for / and \\. Switch to English to type those.")
    if this.type == "_COMMA":
        return _("A comma can only separate the arguments of a function. The decimal mark is a point.")
    if this.type == "COMPARE":
        return _("Put a comparison first in where, as in where(g > 0, 1, 0).")
    if this.type == "$END":
        return _("Something is missing at the end.")
    return _("A number, a variable or a bracket is missing here.")


def _check_neighbours(source: Source, before: Token, this: Token) -> None:
    """What the grammar would take for a product, though it is likely to be something else."""
    text, place = source.text, span(this)[0]
    if this.type == "NUMBER":
        if before.type in ("NUMBER", "VARIABLE", "ELEMENT"):
            raise source.fault(place, _("An operator such as * or ^ is missing before this number."))
        if before == ")" and _LOST_POWER.match(text, place):  # Copying from a PDF lowers every exponent.
            raise source.two_readings(place, f"(…)^{this}", f"(…)*{this}")
        if before.type not in ("POWER", "SUBSCRIPT") and (mixed := _MIXED_NUMBER.match(text, place)):
            reason = _("This could be the mixed number ({whole} + {part}) or the product {whole}*{part}.")
            raise source.fault(mixed.end(1), reason.format(whole=mixed[1], part=mixed.expand(r"\2/\3")))
    elif before.type in ("ELEMENT", "CONSTANT", "_CLOSE") and (index := _STRAY_INDEX.match(text, place)):
        if before.type == "ELEMENT" or "0" in index[0]:
            raise source.fault(place, _("Only a variable can have an index, and only one, as in x[0]."))
    elif before.type == "POWER" and _TRANSPOSE.match(text, place):
        raise source.fault(place, _("A formula has no matrices. Write out each term."))
    elif before.type == "POWER" and (label := _RAISED_LABEL.match(text, place)):
        raise source.two_readings(place, f"x_{label[1]}", f"x^{label[1]}")


def syntax(source: Source, tokens: list[Token], end: int) -> Tree[Token]:
    parser = _parser().parse_interactive()
    before, depth = Token("", ""), 0
    for this in [*bracketed(source, tokens), token("$END", "", end, end)]:
        depth += (this.type in OPENING) - (this.type == "_CLOSE")
        if depth > MAX_BRACKET_DEPTH:
            reason = _("Brackets may be nested at most {limit} deep.")
            raise source.fault(span(this)[0], reason.format(limit=MAX_BRACKET_DEPTH))
        _check_neighbours(source, before, this)
        try:
            tree = parser.feed_token(this)
        except UnexpectedToken:
            raise source.fault(span(this)[0], _unexpected(source, this, before)) from None
        before = this
    return tree
