"""A formula's text, as it was typed or pasted, to its graph and its variables."""

import re
from functools import lru_cache
from typing import NamedTuple

from lark import Token

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.formula.functions import REDUCTIONS
from compute.formula.latex import latex
from compute.formula.names import canonical, stem_and_index, symbol, symbol_latex
from compute.formula.source import Source
from compute.formula.statements import Paste, Statement, pasted
from compute.formula.tokens import span, token, tokens
from compute.formula.tree import E, Node, in_order, named, number, replaced
from compute.formula.variables import variables
from compute.formula.vectors import Value, Vector, VectorBuilder
from compute.formula.words import Words

MAX_CHARACTERS = 20_000

_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_DIMENSIONS = ("n", "N", "d", "D")  # Beside a ∑, the number of variables.


class Reading(NamedTuple):
    tree: Node  # As typed, with a `named` leaf for each variable that occurs.
    variables: tuple[str, ...]

    def occurs(self, variable: str) -> bool:
        return named(variable) in in_order([self.tree])

    @property
    def latex(self) -> str:
        return latex(self.tree, ("x", "y"), {named(name): symbol_latex(name) for name in self.variables})


def _lines(paste: Paste) -> list[list[Token]]:
    """The tokens of each statement, whose words depend on the names that have been given so far."""
    source, lines = paste.source, []
    declared = {*paste.parameters, *(_DIMENSIONS if re.search("[∑∏Σ]", source.text) else ())}
    for statement in paste.statements:
        line = tokens(source, statement.start, statement.end, Words(declared).dialect)
        if statement.kind == "output":
            line = [token("VARIABLE", canonical(statement.targets[0]), statement.place, statement.place)]
        elif statement.targets[1:] and any(each.type == "_COMMA" for each in line) and line[0] not in "([":
            ends = (token(kind, "", statement.start, statement.start) for kind in ("_LIST", "_CLOSE"))
            line = [next(ends), *line, next(ends)]
        lines.append(line)
        declared.update(statement.targets)
    return lines


def _vector(paste: Paste, lines: list[list[Token]]) -> Vector:
    """The only name that has no value is a vector if something treats it as one."""
    free, defined, indices, size, is_whole = set(), set(), [], 2, False
    for statement, line in zip(paste.statements, lines, strict=True):
        for each in line:
            name, _space, index = each.partition(" ")
            if each.type == "SERIES":
                defined |= {index, *_DIMENSIONS}
            elif each.type in ("VARIABLE", "ELEMENT") and name not in defined:
                free.add(name.lower())
            indices += [index] * (each.type == "ELEMENT") + ["(1)"] * (each.type in ("SERIES", "SUBSCRIPT"))
            is_whole |= each.type == "NORM" or (each.type in ("FUNCTION", "METHOD") and each in REDUCTIONS)
            is_whole |= each.type == "ELEMENT" and (name in defined or bool(re.search(r"-|:\d?\]", index)))
        if statement.targets[1:] and not any(each.type == "_COMMA" for each in line):
            size, is_whole = len(statement.targets), True
        defined.update(map(canonical, statement.targets))
    stems, subscripts = ({stem_and_index(name)[part] for name in free} for part in (0, 1))
    indices += [f"[{index}]" if index == "0" else f"({index})" for index in subscripts if index]
    from_one = "[0]" not in indices and any(index.startswith(("(", "[[", "[2]")) for index in indices)
    is_vector = is_whole and len(stems) == 1 and "" in subscripts and not paste.parameters[1:]
    return Vector(stems.pop() if is_vector else "", size, int(from_one))


def _assign(builder: VectorBuilder, statement: Statement, value: Value) -> None:
    names = [canonical(target) for target in statement.targets]
    if names[1:] and (isinstance(value, Node) or len(value) != len(names)):
        raise builder.refusal(_("The number of values differs from the number of names."))
    builder.values |= zip(names, value if names[1:] and isinstance(value, tuple) else [value], strict=True)


def _tree(paste: Paste, lines: list[list[Token]], builder: VectorBuilder) -> Node:
    if any(each.type == "SERIES" for line in lines for each in line):
        own = {*map(canonical, paste.parameters)}
        builder.values = {name: number(builder.vector.size) for name in _DIMENSIONS if name not in own}
    values = []
    for statement, line in zip(paste.statements, lines, strict=True):
        value = builder.build(line, statement.end)
        builder.place = statement.place
        if statement.sign:
            value = builder.node(
                _SIGNS[statement.sign], "", [builder.value_of(canonical(statement.targets[0])), value]
            )
        if statement is not paste.statements[-1]:
            _assign(builder, statement, value)
        values.append(value)
    tree = value[0] if isinstance(value, tuple) and len(value) == 1 else value
    if not isinstance(tree, Node):
        raise builder.not_one_number()
    if statement.kind not in ("return", "output"):  # Otherwise it is only a guess which line is the result.
        parts = set(in_order([tree]))
        for unused, value in zip(paste.statements, values, strict=True):
            if isinstance(value, Node) and value.args and value.varies and value not in parts:
                later = max(unused.place, statement.place)
                raise paste.source.fault(
                    later, _("A second formula starts here. Give one formula at a time.")
                )
    return tree


def _own_names(builder: VectorBuilder, names: tuple[str, ...]) -> tuple[str, ...]:
    """After x, y = p the variables are called x and y, and not p₀ and p₁."""
    aliases: dict[str, str] = {}
    for alias, value in builder.values.items():
        if isinstance(value, Node) and value.name in names and builder.uses[value.name].bracket:
            aliases.setdefault(value.name, alias.lower())
    own = tuple(aliases.get(name, name) for name in names)
    return own if len({*own}) == len(own) and all(map(str.isascii, own)) else names


def _check_e(source: Source, lines: list[list[Token]], tree: Node) -> None:
    """Among a, b, c and d, an e that has no exponent is likely to be the next variable."""
    if any(E in node.args[node.op == "pow" :] for node in in_order([tree])):
        place = next(
            span(each)[0] for line in lines for each in line if (each.type, each) == ("CONSTANT", "e")
        )
        reason = _(
            "This e could be a variable or the number exp(1). For a variable, start with “f(d, e) = …”."
        )
        raise source.fault(place, reason)


@lru_cache(maxsize=64)
def read(text: str, most: int) -> Reading:
    """A formula of at most `most` variables, or a `Refusal` that points at the fault."""
    if not text.strip():
        raise Refusal(_("The formula is empty. Try x^2 - y^2."))
    if len(text) > MAX_CHARACTERS:
        raise Refusal(_("A formula may have at most {limit} characters.").format(limit=MAX_CHARACTERS))
    paste = pasted(text)
    source, result, lines = paste.source, paste.statements[-1], _lines(paste)
    head = [canonical(name).lower() for name in paste.parameters]
    if len({*head}) < len(head):
        raise source.fault(0, _("Two variables have the same name. Letter case makes no difference."))
    builder = VectorBuilder(source, _vector(paste, lines))
    tree = _tree(paste, lines, builder)
    occurring = {node.name for node in in_order([tree])}
    uses = {name: use for name, use in builder.uses.items() if name in occurring}
    names = variables(source, uses, head, paste.is_code, most)
    target = canonical(result.targets[0]).lower() if result.kind == "assignment" else ""
    if len(lines) == 1 and target in (names if most == 2 else uses):
        reason = _("{name} is a variable, so it cannot name the loss too. Start with L = instead.")
        raise source.fault(result.place, reason.format(name=symbol(target)))
    if {"d", "f"} & {*uses} and not head:
        _check_e(source, lines, tree)
    own = _own_names(builder, names)
    return Reading(replaced(tree, dict(zip(map(named, names), map(named, own), strict=True))), own)
