"""A program as machine code for a block of points, which cached kernels call by its address."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import cfunc, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from compute.fast.elementary import LONG_FUNCTIONS, SHORT_FUNCTIONS
from compute.fast.interpreter import interpreted
from compute.fast.lanes import DOUBLE, INTEGER, WIDTH, Lanes, Program, splat, subroutine

# Points that fill four vector registers. Each operation waits for the last, and four such chains overlap.
WIDE = 32 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else WIDTH
MOST_TRACED_STEPS = 2500  # A longer program is interpreted: slower to run, but much quicker to compile.
_MOST_INLINED_CALLS = 12  # More are quicker to compile as subroutines, and hardly slower to run.
# The points and the doubles from one of their rows to the next; the same for the output; the count.
_DATA = types.CPointer(types.float64)
_SIGNATURE = types.void(_DATA, types.int64, _DATA, types.int64, types.int64)


def traced(program: Program, *inputs: Lanes) -> list[Lanes]:
    inline = sum(op in LONG_FUNCTIONS for op in program.operations) <= _MOST_INLINED_CALLS
    like, element = inputs[0].like, inputs[0].floats.element

    def short(function: Callable[..., Lanes]) -> Callable[..., Lanes]:
        return lambda *args: function(*map(like, args))

    def long(name: str, function: Callable[..., Lanes]) -> Callable[..., Lanes]:
        def call(*args: Any) -> Lanes:
            lanes = [like(arg).converted(DOUBLE) for arg in args]
            return (function(*lanes) if inline else subroutine(name, function, lanes)).converted(element)

        return call

    functions = {name: short(function) for name, function in SHORT_FUNCTIONS.items()}
    functions |= {name: long(name, function) for name, function in LONG_FUNCTIONS.items()}
    return [like(value) for value in program.using(functions)(*inputs)]


def _emit_loop(builder: ir.IRBuilder, program: Program, width: int, args: list[ir.Value]) -> None:
    """`width` points at a time, then the rest singly through the same code, so that they round alike."""
    points, point_stride, out, out_stride, count = args
    doubles = ir.VectorType(DOUBLE, width)
    position = cgutils.alloca_once_value(builder, INTEGER(0))
    inputs = [cgutils.alloca_once(builder, doubles) for _row in range(2)]
    test, body, end = (builder.append_basic_block() for _block in range(3))
    builder.branch(test)

    builder.position_at_end(test)
    index = builder.load(position)
    full = builder.icmp_signed("<=", builder.add(index, INTEGER(width)), count)
    builder.cbranch(builder.icmp_signed("<", index, count), body, end)

    def cell(data: ir.Value, stride: ir.Value, row: int, kind: ir.Type) -> ir.Value:
        offset = builder.add(builder.mul(stride, INTEGER(row)), index)
        return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())

    builder.position_at_end(body)
    with builder.if_else(full) as (many, one):
        with many:
            for row, slot in enumerate(inputs):
                builder.store(builder.load(cell(points, point_stride, row, doubles), align=8), slot)
        with one:
            for row, slot in enumerate(inputs):
                point = builder.load(cell(points, point_stride, row, DOUBLE))
                builder.store(splat(builder, point, width).value, slot)
    emit: Callable[..., list[Lanes]] = traced if len(program.steps) <= MOST_TRACED_STEPS else interpreted
    results = emit(program, *(Lanes(builder, builder.load(slot)) for slot in inputs))
    with builder.if_else(full) as (many, one):
        with many:
            for row, result in enumerate(results):
                builder.store(result.value, cell(out, out_stride, row, doubles), align=8)
        with one:
            for row, result in enumerate(results):
                value = builder.extract_element(result.value, INTEGER(0))
                builder.store(value, cell(out, out_stride, row, DOUBLE))
    builder.store(builder.add(index, builder.select(full, INTEGER(width), INTEGER(1))), position)
    builder.branch(test)
    builder.position_at_end(end)


def compile_block(program: Program, width: int) -> Any:
    @intrinsic
    def loop(_typing: Any, points: Any, point_stride: Any, out: Any, out_stride: Any, count: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, _signature: Any, args: list[ir.Value]) -> Any:
            _emit_loop(builder, program, width, args)
            return context.get_dummy_value()

        return _SIGNATURE, emit

    @cfunc(_SIGNATURE, error_model="numpy")
    def block(points: Any, point_stride: int, out: Any, out_stride: int, count: int) -> None:
        loop(points, point_stride, out, out_stride, count)

    return block


@intrinsic
def evaluate_block(_typing: Any, address: Any, points: Any, out: Any, count: Any) -> Any:
    """In a kernel: fill out[:, :count] for points[:, :count]. The last axis of each must be contiguous."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> Any:
        passed = []
        for kind, value in zip(signature.args[1:3], args[1:3], strict=True):
            array = context.make_array(kind)(context, builder, value)
            passed += [array.data, builder.ashr(builder.extract_value(array.strides, 0), INTEGER(3))]
        passed.append(args[3])
        function = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
        builder.call(builder.inttoptr(args[0], function.as_pointer()), passed)
        return context.get_dummy_value()

    if all(isinstance(a, types.Array) and a.ndim == 2 and a.dtype == types.float64 for a in (points, out)):
        return types.void(types.int64, points, out, types.int64), emit
    return None
