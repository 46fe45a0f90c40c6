"""Numbers that write machine code: arithmetic on `Lanes` emits one vector instruction for many points.

Running a formula's program on these, in place of arrays, compiles it. The result is vectorised by
construction, and Numba has no long function to infer types for.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from llvmlite import ir
from numba.core import cgutils

WIDTH = 16  # Points at a time, as a rule. More than one register's worth, so that their chains overlap.

DOUBLE, SINGLE, INTEGER = ir.DoubleType(), ir.FloatType(), ir.IntType(64)


class Program(Protocol):
    """Straight-line code, as `compute.formula.program` makes it."""

    steps: list[tuple[str, str, list[str]]]
    constants: dict[str, float]
    arguments: list[str]
    outputs: list[str]
    source: str

    @property
    def operations(self) -> list[str]: ...
    def using(self, functions: Mapping[str, Callable[..., Any]]) -> Callable[..., list[Any]]: ...


def _binary(for_doubles: str, for_integers: str = "", swapped: bool = False) -> Callable[..., "Lanes"]:
    def method(self: "Lanes", other: Any) -> "Lanes":
        instruction = getattr(self.builder, for_doubles if self.holds_floats else for_integers)
        operands = [self.value, self.like(other).value]
        return Lanes(self.builder, instruction(*operands[:: -1 if swapped else 1]), self.floats)

    return method


def _comparison(sign: str) -> Callable[..., "Lanes"]:
    def method(self: "Lanes", other: Any) -> "Lanes":
        compare = self.builder.fcmp_ordered if self.holds_floats else self.builder.icmp_signed
        return Lanes(self.builder, compare(sign, self.value, self.like(other).value), self.floats)

    return method


class Lanes:
    """A vector of floats, integers or truth values. Floats are of the type `floats`."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value, floats: ir.Type | None = None) -> None:
        self.builder = builder
        self.value = value
        self.width = value.type.count
        self.holds_floats = isinstance(value.type.element, ir.DoubleType | ir.FloatType)
        self.floats = value.type if self.holds_floats else floats or ir.VectorType(DOUBLE, self.width)
        self.single = self.floats.element == SINGLE
        self.integers = ir.VectorType(ir.IntType(32) if self.single else INTEGER, self.width)

    def converted(self, element: ir.Type) -> "Lanes":
        """To single or double precision."""
        if element == self.floats.element:
            return self
        convert = self.builder.fpext if element == DOUBLE else self.builder.fptrunc
        return Lanes(self.builder, convert(self.value, ir.VectorType(element, self.width)))

    def like(self, other: Any, kind: ir.Type | None = None) -> "Lanes":
        """A Python number in every lane."""
        if isinstance(other, Lanes):
            return other
        kind = kind or self.value.type
        number = float(other) if kind == self.floats else other
        return Lanes(self.builder, _Splat(kind, number), self.floats)

    __add__ = __radd__ = _binary("fadd", "add")
    __mul__ = __rmul__ = _binary("fmul", "mul")
    __sub__, __rsub__ = _binary("fsub", "sub"), _binary("fsub", "sub", swapped=True)
    __truediv__, __rtruediv__ = _binary("fdiv"), _binary("fdiv", swapped=True)
    __and__, __or__, __xor__ = _binary("", "and_"), _binary("", "or_"), _binary("", "xor")
    __lshift__, __rshift__ = _binary("", "shl"), _binary("", "lshr")
    __lt__, __le__, __gt__, __ge__ = (_comparison(sign) for sign in ("<", "<=", ">", ">="))
    equals = _comparison("==")

    def __neg__(self) -> "Lanes":
        return Lanes(self.builder, self.builder.fneg(self.value))

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def __abs__(self) -> "Lanes":
        return self.intrinsic("fabs")

    def bits(self) -> "Lanes":
        return Lanes(self.builder, self.builder.bitcast(self.value, self.integers), self.floats)

    def from_bits(self) -> "Lanes":
        return Lanes(self.builder, self.builder.bitcast(self.value, self.floats))

    def is_number(self) -> "Lanes":
        return self.equals(self)

    def intrinsic(self, name: str, *others: Any) -> "Lanes":
        """One of LLVM's own functions, such as sqrt or fma."""
        args = [self.value, *(self.like(other).value for other in others)]
        name = f"llvm.{name}.v{self.width}{self.floats.element.intrinsic_name}"
        return Lanes(self.builder, call(self.builder, name, self.floats, args))


class _Splat(ir.Constant):
    """One constant in every lane, written in LLVM's short form, which is quicker to print and parse."""

    def __init__(self, kind: ir.VectorType, value: Any) -> None:
        self.type = kind
        self.constant = kind.element(value)

    def _get_reference(self) -> str:
        return f"splat ({self.constant})"


def splat(builder: ir.IRBuilder, number: ir.Value, width: int) -> Lanes:
    """One computed number in every lane."""
    first = builder.insert_element(ir.VectorType(number.type, width)(ir.Undefined), number, INTEGER(0))
    everywhere = ir.VectorType(ir.IntType(32), width)([0] * width)
    return Lanes(builder, builder.shuffle_vector(first, first, everywhere))


def where(condition: Lanes, yes: Any, no: Any) -> Lanes:
    choices = [condition.like(choice, condition.floats).value for choice in (yes, no)]
    return Lanes(condition.builder, condition.builder.select(condition.value, *choices))


def call(
    builder: ir.IRBuilder, name: str, result: ir.Type, args: Sequence[ir.Value], **options: Any
) -> ir.Value:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def unless(hard: Lanes, fast: Lanes, name: str, *args: Lanes) -> Lanes:
    """`fast`, except in the rare `hard` lanes, which are left to the C library's function `name`."""
    builder, mask = hard.builder, ir.IntType(hard.width)
    any_hard = builder.icmp_unsigned("!=", builder.bitcast(hard.value, mask), mask(0))
    usual = builder.block
    with builder.if_then(any_hard, likely=False):
        mended = where(hard, subroutine(f"library_{name}", lambda *args: _each(name, args), args), fast)
        rare = builder.block
    result = builder.phi(fast.floats)
    result.add_incoming(fast.value, usual)
    result.add_incoming(mended.value, rare)
    return Lanes(builder, result)


def _each(name: str, args: Sequence[Lanes]) -> Lanes:
    builder = args[0].builder
    results = cgutils.alloca_once(builder, args[0].floats)
    with cgutils.for_range(builder, INTEGER(args[0].width)) as lane:
        value = call(builder, name, DOUBLE, [builder.extract_element(arg.value, lane.index) for arg in args])
        builder.store(builder.insert_element(builder.load(results), value, lane.index), results)
    return Lanes(builder, builder.load(results))


def subroutine(name: str, function: Callable[..., Lanes], args: Sequence[Lanes]) -> Lanes:
    """Emit `function` once and call it, which keeps the code of a long formula short."""
    builder, doubles = args[0].builder, args[0].floats
    name = f"lanes_{name}_{args[0].width}"
    if name not in builder.module.globals:
        routine = ir.Function(builder.module, ir.FunctionType(doubles, [doubles] * len(args)), name)
        routine.linkage = "internal"
        routine.attributes.add("noinline")
        inside = ir.IRBuilder(routine.append_basic_block())
        inside.ret(function(*(Lanes(inside, arg) for arg in routine.args)).value)
    return Lanes(builder, builder.call(builder.module.globals[name], [arg.value for arg in args]))
