"""Names with values, and short vectors, as in np.sum(x**2) or ∑ xᵢ². A vector is a tuple of nodes."""

import re
from functools import partial, reduce
from typing import Any, NamedTuple

from compute.core.i18n import _
from compute.formula.builder import Builder
from compute.formula.functions import FUNCTIONS, REDUCTIONS
from compute.formula.source import Mistake, Source
from compute.formula.tree import Node, named, number

MAX_TERMS = 100  # Of a ∑ or a ∏.
_MAX_NODES_MADE = 50_000  # Equal operations count once towards the limit, but each still takes time.

Value = Node | tuple[Node, ...]


class Use(NamedTuple):
    """The first use of a variable."""

    place: int
    bracket: str = ""  # "[" for x[0], "(" for x(1), and nothing for x1.


class Vector(NamedTuple):
    """The variable that stands for several, such as x for x₁ and x₂."""

    name: str
    size: int
    first: int  # Python counts from 0, and others from 1.


class VectorBuilder(Builder):
    def __init__(self, source: Source, vector: Vector) -> None:
        super().__init__(source)
        self.vector = vector
        self.values: dict[str, Value] = {}  # What lines have defined, and the counter of an open ∑.
        self.uses: dict[str, Use] = {}
        self._series: tuple[str, str, int, dict[str, Value]] | None = (
            None  # Kind, counter, place, outer values.
        )
        self._norms: set[Node] = set()
        self._cases: dict[str, str] = {}  # How each variable was first typed.
        self._made = 0

    def _variable(self, name: str, bracket: str = "") -> Node:
        self.uses.setdefault(name, Use(self.place, bracket))
        return named(name)

    def value_of(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        # X is x, as on a keyboard with Caps Lock. But a textbook's A and a are two things.
        if self._cases.setdefault(name.lower(), name) != name and name[0] not in "xywbXYWB":
            raise self.refusal(_("Two variables have the same name. Letter case makes no difference."))
        name, (vector, size, first) = name.lower(), self.vector
        if name == vector:
            return tuple(self._variable(f"{name}{first + place}", "[") for place in range(size))
        return self._variable(name)

    def _whole(self, node: Value, low: int, high: int) -> int:
        value = self.constant(node) if isinstance(node, Node) else 0.5
        if not (low <= value <= high and value.is_integer()):
            reason = _("An index must be a whole number from {low} to {high}.")
            raise self.refusal(reason.format(low=low, high=high))
        return int(value)

    def _element(self, name: str, index: Node, bracket: str) -> Node:
        if name not in self.values and name.lower() != self.vector.name:
            return self._variable(f"{name.lower()}{self._whole(index, 0, MAX_TERMS)}", bracket)
        vector, first = self._indexable(name), self.vector.first
        if index.value < 0:
            return vector[self._whole(index, -len(vector), -1)]
        return vector[self._whole(index, first, first + len(vector) - 1) - first]

    def _indexable(self, name: str) -> tuple[Node, ...]:
        if isinstance(vector := self.value_of(name), Node):
            raise self.refusal(
                _("{name} is one number, so it has no index. For a product, use *.").format(name=name)
            )
        return vector

    def _indexed(self, name: str, index: str) -> Value:
        if sliced := re.search(r"(-?\d)?:(-?\d)?\]", index):
            start, stop = (int(bound) if bound else None for bound in sliced.groups())
            if not (part := self._indexable(name)[start:stop]):
                raise self.refusal(_("This part of the vector is empty."))
            return part
        bracket = "(" if index.startswith(("(", "[[")) else "["
        return self._element(name, number(int(re.findall(r"-?\d+", index)[0])), bracket)

    def _open_series(self, kind: str, counter: str, first: Value, last: Value) -> None:
        """The counter is a vector of all its values, so that the term is built just once."""
        start = self._whole(first, 0, MAX_TERMS)
        counts = tuple(map(number, range(start, self._whole(last, start, MAX_TERMS) + 1)))
        self._series, self.values = (kind, counter, self.place, self.values), self.values | {counter: counts}

    def _close_series(self, terms: Value) -> Node:
        assert self._series
        kind, counter, place, outer = self._series
        if isinstance(terms, Node):
            reason = _("The term of this sum does not use its counter {name}.").format(name=counter)
            raise self.source.fault(place, reason)
        self._series, self.values = None, outer
        return self._reduced(kind, [terms])

    def _reduced(self, name: str, args: list[Value]) -> Node:
        self.check_count(name, len(args), 2 if name == "dot" else 1)
        value = self.node("mul", "", args) if name == "dot" else args[0]
        items = value if isinstance(value, tuple) else (value,)
        total = partial(reduce, partial(self.operation, "add"))
        match name:
            case "sum" | "dot":
                return total(items)
            case "mean":
                return self.operation("div", total(items), number(len(items))) if items[1:] else items[0]
            case "norm" if items[1:]:
                norm = self.operation("sqrt", total(self.call("square", [item]) for item in items))
                self._norms.add(norm)
                return norm
            case "norm":
                return self.operation("abs", items[0])
            case "prod" | "min" | "max":
                return reduce(partial(self.operation, name.replace("prod", "mul")), items)
        return number(len(items))

    def misplaced(self, reduction: str) -> str:
        return _("Put the argument of {name} in brackets, as in {name}(x).").format(name=reduction)

    def not_one_number(self) -> Mistake:
        return self.refusal(_("This gives several numbers where one is needed. To add them up, use sum."))

    def node(self, kind: str, word: str, args: list[Any]) -> Any:
        sizes = {len(arg) for arg in args if isinstance(arg, tuple)}
        self._made += max(sizes, default=0)
        if self._made > _MAX_NODES_MADE:
            raise self.too_long()
        is_extreme = FUNCTIONS.get(word) in ("min", "max") and len(args) == 1 and sizes
        reduces = kind == "norm" or (kind == "call" and (word in REDUCTIONS or is_extreme))
        if self._series and (kind in ("range", "list") or (reduces and sizes)):
            raise self.refusal(_("One sum cannot stand inside another. Write out the inner one."))
        if reduces:
            return self._reduced("norm" if kind == "norm" else FUNCTIONS.get(word, word), args)
        match kind:
            case "variable":
                value = self.value_of(word)
                if self._series and word != self._series[1] and isinstance(value, tuple):
                    raise self.not_one_number()
                return value
            case "element":
                return self._indexed(*word.split())
            case "range":
                operation, counter = word.split()
                return self._open_series(operation, counter, *args)
            case "series":
                return self._close_series(args[1])
            case "list" if sizes:
                raise self.not_one_number()
            case "list":
                return tuple(args)
        if not sizes:
            return self._of_numbers(kind, word, args)
        if len(sizes) > 1:
            raise self.refusal(_("These vectors differ in length."))
        columns = [arg if isinstance(arg, tuple) else (arg,) * max(sizes) for arg in args]
        return tuple(self._of_numbers(kind, word, list(row)) for row in zip(*columns, strict=True))

    def _of_numbers(self, kind: str, word: str, args: list[Node]) -> Node:
        if kind == "subscript":
            return self._element(word, args[0], "_")
        if kind == "pow" and args[0] in self._norms and self.constant(args[1]) == 2:
            return args[0].args[0]  # ‖x‖² is smooth at 0, but the square of a root would have a tip there.
        return super().node(kind, word, args)
