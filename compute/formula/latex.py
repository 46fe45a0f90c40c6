"""A tree as LaTeX, with the brackets that it needs and no others."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from compute.formula.tree import PI, E, Node, X, Y, in_order

MAX_LENGTH = 600  # Far more than fits on a screen; typesetting takes time in proportion.

_SUM, _NEGATIVE, _QUOTIENT, _PRODUCT, _FRACTION, _POWER, _CALL, _ATOM = range(8)
_COMMANDS = {"log": r"\ln", "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
_COMMANDS |= {
    name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "min", "max", "exp")
}
_COMMANDS |= {"sech2": r"\operatorname{sech}^2", "log2": r"\log_{2}", "log10": r"\log_{10}"}
_RELATIONS = {"above": ">", "at_least": r"\geq", "below": "<", "at_most": r"\leq"}
_DOTS = r"\cdots"


class _Piece(NamedTuple):
    text: str
    binding: int  # How tightly it holds together.

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else _bracketed(self.text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text else f"({text})"


def _number(value: float) -> _Piece:
    digits, _mark, exponent = f"{abs(value):.12g}".partition("e")
    piece = _Piece(digits, _ATOM)
    if exponent:
        power = f"10^{{{int(exponent)}}}"
        piece = _Piece(power, _POWER) if digits == "1" else _Piece(rf"{digits} \times {power}", _PRODUCT)
    return _Piece("-" + piece.text, _NEGATIVE) if value < 0 else piece


def _is_letter(text: str) -> bool:
    return not text.startswith((*_COMMANDS.values(), r"\operatorname", r"\sqrt", r"\left"))


def _product(left: _Piece, right: _Piece) -> _Piece:
    first = _bracketed(left.text) if left.binding == _QUOTIENT else left.at_least(_NEGATIVE)
    second = right.at_least(_PRODUCT)
    needs_dot = second[0].isdigit() or second.startswith((r"\frac", _DOTS))
    gap = r" \cdot " if needs_dot else r"\, " if second.startswith("\\") and not _is_letter(second) else " "
    return _Piece(first + gap + second, _NEGATIVE if left.binding == _NEGATIVE else _PRODUCT)


def _operation(op: str, args: Sequence[_Piece], slashes: bool) -> _Piece:
    first, last = args[0], args[-1]
    match op:
        case "add" | "sub":
            term = last.at_least(_QUOTIENT) if op == "sub" or last.text[0] == "-" else last.text
            if first.text.endswith(_DOTS):
                return _Piece(first.text, _SUM)
            term = _DOTS if len(first.text) + len(term) > MAX_LENGTH - 20 else term
            return _Piece(f"{first.text} {'+' if op == 'add' else '-'} {term}", _SUM)
        case "neg":
            return _Piece("-" + first.at_least(_QUOTIENT), _NEGATIVE)
        case "mul" | "times":
            return _product(first, last)
        case _ if op in _RELATIONS:
            return _Piece(f"{first.text} {_RELATIONS[op]} {last.text}", _SUM)
        case "div" if slashes:
            return _Piece(
                f"{first.at_least(_NEGATIVE)} / {last.at_least(_POWER)}",
                _NEGATIVE if first.binding == _NEGATIVE else _QUOTIENT,
            )
        case "div":
            return _Piece(rf"\frac{{{first.text}}}{{{last.text}}}", _FRACTION)
        case "pow":
            return _Piece(f"{first.at_least(_CALL)}^{{{last.text}}}", _POWER)
        case "exp" if len(first.text) <= 24 and r"\frac" not in first.text:
            return _Piece(f"e^{{{first.text}}}", _POWER)
        case "log1p":
            return _operation("log", [_operation("add", [_number(1.0), first], slashes)], slashes)
        case "expm1":
            return _operation("sub", [_operation("exp", args, slashes), _number(1.0)], slashes)
        case "sqrt":
            return _Piece(rf"\sqrt{{{first.text}}}", _POWER)
        case "abs":
            return _Piece(rf"\left|{first.text}\right|", _ATOM)
    command = _COMMANDS.get(op, rf"\operatorname{{{op}}}")
    return _Piece(command + _bracketed(", ".join(arg.text for arg in args)), _CALL)


def latex(
    root: Node, symbols: Sequence[str], names: Mapping[Node, str] | None = None, slashes: bool = False
) -> str:
    """Nodes in `names` are written so. `slashes` keeps fractions low. What would be too long ends in dots."""
    names = {X: symbols[0], Y: symbols[1], PI: r"\pi", E: "e", **(names or {})}
    pieces: dict[Node, _Piece] = {}
    for node in in_order([root]):
        if node in names:
            piece = _Piece(names[node], _ATOM)
        elif node.op == "number":
            piece = _number(node.value)
        else:
            piece = _operation(node.op, [pieces[arg] for arg in node.args], slashes)
        pieces[node] = piece if len(piece.text) <= MAX_LENGTH else _Piece(_bracketed(_DOTS), _ATOM)
    return pieces[root].text
