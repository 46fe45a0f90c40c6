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
from compute.fast.lanes import DOUBLE, WIDTH, Lanes, call, splat
from compute.fast.processor import has_masked_loads

Pointer = Any

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8  # Two registers' worth.
ALIGNMENT = 64  # Bytes in a cache line. A vector that straddles two is slower to load.

_SQUARE = 8  # Rows and columns that are transposed at once.
_PAGE = 4096  # Bytes in the smallest page of memory.
_INT32 = ir.IntType(32)


def register(element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, LANES if element == DOUBLE else 2 * LANES)


class _Vector(types.Type):
    """Numbers that are worked on at once: `LANES` doubles, or twice as many singles."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Vector({dtype})")
        self.dtype = dtype


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, register(manager[kind.dtype].get_value_type()))


def aligned_zeros(rows: int, length: int, dtype: Any = float) -> np.ndarray:
    """Rows of at least `length` numbers, each of which starts a cache line."""
    line = ALIGNMENT // np.dtype(dtype).itemsize
    length += -length % line
    memory = np.zeros(rows * length + line, dtype)
    start = -memory.ctypes.data % ALIGNMENT // memory.itemsize
    return memory[start : start + rows * length].reshape(rows, length)


@intrinsic
def lanes(typing: Any, start: Any) -> Any:
    """How many of a pointer's numbers a vector holds."""
    count = LANES * 64 // start.dtype.bitwidth
    return types.intp(start), lambda context, *_rest: context.get_constant(types.intp, count)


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
def scratch(typing: Any, like: Any, count: Any) -> Any:
    """Room on the stack for a constant count of vectors, of the numbers that `like` points to."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = context.get_value_type(like.dtype)
        room = cgutils.alloca_once(builder, element, size=count.literal_value * register(element).count)
        room.align = ALIGNMENT
        return room

    return like(like, count), build


def access(builder: Any, kind: Any, start: Any, offset: Any, count: Any, vector: Any = None) -> Any:
    """Load the first `count` lanes, or store those of `vector`. Only a part needs a mask, which is slow."""
    address = builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())
    name, loaded = f"v{kind.count}{kind.element.intrinsic_name}.p0", cgutils.alloca_once(builder, kind)
    with builder.if_else(builder.icmp_signed(">=", count, count.type(kind.count)), True) as (whole, part):
        with whole:
            if vector is None:
                builder.store(builder.load(address, align=4), loaded)
            else:
                builder.store(vector, address, align=4)
        with part:
            places = ir.Constant(ir.VectorType(_INT32, kind.count), list(range(kind.count)))
            mask = builder.icmp_signed(
                "<", places, splat(builder, builder.trunc(count, _INT32), kind.count).value
            )
            place = [address, _INT32(4), mask]
            if not has_masked_loads():
                _access_part(builder, address, count, mask, loaded, vector)
            elif vector is None:
                builder.store(call(builder, f"llvm.masked.load.{name}", kind, [*place, kind(None)]), loaded)
            else:
                call(builder, f"llvm.masked.store.{name}", ir.VoidType(), [vector, *place])
    return builder.load(loaded) if vector is None else None


def _access_part(builder: Any, address: Any, count: Any, mask: Any, loaded: Any, vector: Any) -> None:
    """Without masks. Reading a whole vector is safe if it lies in one page, since its first lane exists."""
    kind = address.type.pointee
    spare = cgutils.alloca_once(builder, kind)
    if vector is not None:
        builder.store(vector, spare)
        _copy_lanes(builder, spare, address, count)
        return
    size = kind.count * (8 if kind.element == DOUBLE else 4)
    into_page = builder.and_(builder.ptrtoint(address, count.type), count.type(_PAGE - 1))
    source = cgutils.alloca_once_value(builder, address)
    with builder.if_then(builder.icmp_unsigned(">", into_page, count.type(_PAGE - size)), likely=False):
        _copy_lanes(builder, address, spare, count)
        builder.store(spare, source)
    builder.store(builder.select(mask, builder.load(builder.load(source), align=4), kind(None)), loaded)


def _copy_lanes(builder: Any, source: Any, target: Any, count: Any) -> None:
    """One move for each binary digit of `count`, which is less than a whole vector."""
    kind = source.type.pointee
    for size in (1 << digit for digit in range(kind.count.bit_length() - 1)):
        with builder.if_then(cgutils.is_true(builder, builder.and_(count, count.type(size)))):
            first = builder.and_(count, count.type(-2 * size))
            piece = ir.VectorType(kind.element, size).as_pointer()
            here, there = (
                builder.bitcast(builder.gep(builder.bitcast(end, kind.element.as_pointer()), [first]), piece)
                for end in (source, target)
            )
            builder.store(builder.load(here, align=4), there, align=4)


@intrinsic
def nonzeros(typing: Any, start: Any, count: Any) -> Any:
    """A bit for each of up to 64 numbers that is not 0, and how many there are."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (start, count), kind = args, register(context.get_value_type(signature.args[0].dtype))
        found = cgutils.alloca_once_value(builder, count.type(0))
        with cgutils.for_range_slice(builder, count.type(0), count, count.type(kind.count)) as (
            offset,
            _turn,
        ):
            vector = access(builder, kind, start, offset, builder.sub(count, offset))
            flags = builder.bitcast(builder.fcmp_unordered("!=", vector, kind(None)), ir.IntType(kind.count))
            builder.store(
                builder.or_(builder.load(found), builder.shl(builder.zext(flags, count.type), offset)), found
            )
        bits = builder.load(found)
        return context.make_tuple(builder, signature.return_type, [bits, builder.ctpop(bits)])

    return types.UniTuple(types.int64, 2)(start, types.int64), build


@intrinsic
def load(typing: Any, start: Any, offset: Any, count: Any) -> Any:
    """A vector from memory. Lanes from `count` on are not read, and hold 0."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return access(builder, context.get_value_type(signature.return_type), *args)

    return _Vector(start.dtype)(start, types.intp, types.intp), build


def elementwise(reads: int) -> Callable[[Callable[..., tuple[Lanes, ...]]], Any]:
    """Makes a rule on numbers into a vectorised loop over contiguous arrays of one size.

    A kernel calls it with a tuple of arrays: the `reads` that it reads, then one for each result.
    """

    def decorate(rule: Callable[..., tuple[Lanes, ...]]) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            members = zip(signature.args[0], cgutils.unpack_tuple(builder, args[0]), strict=True)
            arrays = [context.make_array(kind)(context, builder, value) for kind, value in members]
            size = arrays[0].nitems
            kind = ir.VectorType(context.get_value_type(signature.args[0][0].dtype), WIDTH)
            with cgutils.for_range_slice(builder, size.type(0), size, size.type(WIDTH)) as (offset, _turn):
                place = offset, builder.sub(size, offset)
                given = [Lanes(builder, access(builder, kind, x.data, *place)) for x in arrays[:reads]]
                for array, result in zip(arrays[reads:], rule(*given), strict=True):
                    access(builder, kind, array.data, *place, result.value)
            return context.get_dummy_value()

        return intrinsic(lambda typing, arrays: (types.none(arrays), build))

    return decorate


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """A vector of the numbers that `like` points to."""
    kind = _Vector(like.dtype)
    return kind(like), lambda context, *_rest: context.get_value_type(kind)(None)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c in each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Lanes(builder, args[0]).intrinsic("fmuladd", *(Lanes(builder, arg) for arg in args[1:])).value

    return a(a, b, c), build


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{args[0].type.count}{element.intrinsic_name}"
        return call(builder, name, element, [element(-0.0), args[0]], fastmath=("reassoc",))

    return vector.dtype(vector), build


@intrinsic
def _turn_square(typing: Any, source: Any, rows: Any, length: Any, target: Any, down: Any) -> Any:
    """`turn` for a whole square, in registers."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, rows, length, target, down = args
        kind, index = ir.VectorType(context.get_value_type(signature.args[0].dtype), _SQUARE), length.type

        def address(start: Any, row: Any, step: Any) -> Any:
            return builder.bitcast(builder.gep(start, [builder.mul(row, step)]), kind.as_pointer())

        chosen = [builder.load(builder.gep(rows, [index(j)])) for j in range(_SQUARE)]
        vectors = [builder.load(address(source, row, length), align=4) for row in chosen]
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
            builder.store(vector, address(target, index(p), down), align=4)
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
