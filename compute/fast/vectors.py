"""What Numba lacks for a fast matrix product: raw pointers, and the processor's vector registers.

Nothing here is about networks.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

from compute.fast.kernels import inlined
from compute.fast.lanes import DOUBLES, WIDTH, Lanes, call

Pointer = Any

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8  # Two registers' worth.
ALIGNMENT = 64  # Bytes in a cache line. A vector that straddles two is slower to load.

_SQUARE = 8  # Rows and columns that are transposed at once.
_DOUBLE, _INT32 = ir.DoubleType(), ir.IntType(32)
_REGISTER = ir.VectorType(_DOUBLE, LANES)


class _Vector(types.Type):
    """`LANES` numbers that are worked on at once."""


_VECTOR = _Vector("Vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _REGISTER)


def aligned_zeros(rows: int, length: int) -> np.ndarray:
    """Rows of at least `length` numbers, each of which starts a cache line."""
    line = ALIGNMENT // 8
    length += -length % line
    memory = np.zeros(rows * length + line)
    start = -memory.ctypes.data % ALIGNMENT // 8
    return memory[start : start + rows * length].reshape(rows, length)


@intrinsic
def pointer(typing: Any, array: Any, offset: Any) -> Any:
    """The address `offset` items into an array, or past another pointer."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = args[0]
        if isinstance(array, types.Array):
            start = context.make_array(array)(context, builder, start).data
        return builder.gep(start, [args[1]])

    return types.CPointer(array.dtype)(array, types.intp), build


@inlined
def borrowed(array: np.ndarray) -> np.ndarray:
    """The same memory with no reference count, which every slice would update. The caller keeps it alive."""
    return carray(pointer(array, 0), array.shape)


@intrinsic
def scratch(typing: Any, size: Any) -> Any:
    """Room on the stack for a constant count of numbers."""
    if not isinstance(size, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        room = cgutils.alloca_once(builder, _DOUBLE, size=size.literal_value)
        room.align = ALIGNMENT
        return room

    return types.CPointer(types.float64)(size), build


def _repeated(builder: Any, value: Any, lanes: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, lanes), None))


def _place(builder: Any, kind: Any, start: Any, offset: Any, count: Any) -> list[Any]:
    """An address, its alignment, and a mask of the first `count` lanes."""
    address = builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())
    lanes = ir.Constant(ir.VectorType(count.type, kind.count), list(range(kind.count)))
    return [address, _INT32(8), builder.icmp_signed("<", lanes, _repeated(builder, count, kind.count))]


def _load(builder: Any, kind: Any, *place: Any) -> Any:
    operands = [*_place(builder, kind, *place), ir.Constant(kind, None)]
    return call(builder, f"llvm.masked.load.v{kind.count}f64.p0", kind, operands)


def _store(builder: Any, vector: Any, *place: Any) -> None:
    operands = [vector, *_place(builder, vector.type, *place)]
    call(builder, f"llvm.masked.store.v{vector.type.count}f64.p0", ir.VoidType(), operands)


@intrinsic
def load(typing: Any, start: Any, offset: Any, count: Any) -> Any:
    """A vector from memory. Lanes from `count` on are not read, and hold 0."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(builder, _REGISTER, *args)

    return _VECTOR(start, types.intp, types.intp), build


@intrinsic
def store(typing: Any, start: Any, offset: Any, count: Any, vector: Any) -> Any:
    """Write the first `count` lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _store(builder, args[3], *args[:3])
        return context.get_dummy_value()

    return types.none(start, types.intp, types.intp, vector), build


def elementwise(reads: int) -> Callable[[Callable[..., tuple[Lanes, ...]]], Any]:
    """Makes a rule on numbers into a vectorised loop over contiguous arrays of one size.

    A kernel calls it with a tuple of arrays: the `reads` that it reads, then one for each result.
    """

    def decorate(rule: Callable[..., tuple[Lanes, ...]]) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            members = zip(signature.args[0], cgutils.unpack_tuple(builder, args[0]), strict=True)
            arrays = [context.make_array(kind)(context, builder, value) for kind, value in members]
            size = arrays[0].nitems
            with cgutils.for_range_slice(builder, size.type(0), size, size.type(WIDTH)) as (offset, _turn):
                place = offset, builder.sub(size, offset)
                given = [Lanes(builder, _load(builder, DOUBLES, x.data, *place)) for x in arrays[:reads]]
                for array, result in zip(arrays[reads:], rule(*given), strict=True):
                    _store(builder, result.value, array.data, *place)
            return context.get_dummy_value()

        return intrinsic(lambda typing, arrays: (types.none(arrays), build))

    return decorate


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return _VECTOR(types.float64), lambda context, builder, signature, args: _repeated(builder, args[0])


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c in each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{LANES}f64", _REGISTER, list(args))

    return _VECTOR(a, b, c), build


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{LANES}f64"
        return call(builder, name, _DOUBLE, [_DOUBLE(-0.0), args[0]], fastmath=("reassoc",))

    return types.float64(vector), build


@intrinsic
def _turn_square(typing: Any, source: Any, rows: Any, length: Any, target: Any, down: Any) -> Any:
    """`turn` for a whole square, in registers."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, rows, length, target, down = args
        kind, index = ir.VectorType(_DOUBLE, _SQUARE), length.type

        def address(start: Any, row: Any, step: Any) -> Any:
            return builder.bitcast(builder.gep(start, [builder.mul(row, step)]), kind.as_pointer())

        chosen = [builder.load(builder.gep(rows, [index(j)])) for j in range(_SQUARE)]
        vectors = [builder.load(address(source, row, length), align=8) for row in chosen]
        for gap in (1, 2, 4):  # Swap the corners of each block of this side.
            lower = [lane + _SQUARE - gap if lane & gap else lane for lane in range(_SQUARE)]
            masks = [
                ir.Constant(ir.VectorType(_INT32, _SQUARE), [lane + shift for lane in lower])
                for shift in (0, gap)
            ]
            vectors = [
                builder.shuffle_vector(vectors[j & ~gap], vectors[j | gap], masks[bool(j & gap)])
                for j in range(_SQUARE)
            ]
        for p, vector in enumerate(vectors):
            builder.store(vector, address(target, index(p), down), align=8)
        return context.get_dummy_value()

    return types.none(source, rows, types.intp, target, types.intp), build


@inlined
def turn(source: Pointer, length: int, rows: np.ndarray, depth: int, target: Pointer, down: int) -> None:
    """Copy the first `depth` numbers of the chosen rows, which are `length` apart, into columns."""
    wide, deep = len(rows) - len(rows) % _SQUARE, depth - depth % _SQUARE
    for j in range(0, wide, _SQUARE):
        for p in range(0, deep, _SQUARE):
            _turn_square(pointer(source, p), pointer(rows, j), length, pointer(target, p * down + j), down)
    for j in range(0 if deep < depth else wide, len(rows)):
        row = pointer(source, rows[j] * length)
        for p in range(deep if j < wide else 0, depth):
            target[p * down + j] = row[p]
