"""An optimizer's step as machine code, which cached kernels call by its address."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.extending import intrinsic

from compute.fast.blocks import traced
from compute.fast.kernel_cache import KernelCache
from compute.fast.lanes import DOUBLE, INTEGER, SINGLE, Lanes, Program, splat, where
from compute.fast.vectors import LANES

# θ, g and the state; the numbers from one row of the state to the next; the count of g; the settings;
# η and t; some factors and their count. The gradient is each factor in turn times all of g.
_SIGNATURE = types.void(*[types.int64] * 6, types.float64, types.float64, types.int64, types.int64)
# A rule that is written in Python never gets factors, so it leaves out the last two.
PythonUpdate = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 6, ctypes.c_double, ctypes.c_double)
# What decays towards zero would become subnormal, and many times slower.
_NEGLIGIBLE = {64: 1e-290, 32: 1e-34}


def _emit(
    builder: ir.IRBuilder, once: Program, each: Program, bits: int, flush_theta: bool, args: list[ir.Value]
) -> None:
    theta, g, state, stride, count, settings, eta, t, factors, factor_count = args
    kind = DOUBLE if bits == 64 else SINGLE

    def cell(start: ir.Value, offset: ir.Value, element: ir.Type, width: int) -> ir.Value:
        address = builder.gep(builder.inttoptr(start, element.as_pointer()), [offset])
        return builder.bitcast(address, ir.VectorType(element, width).as_pointer())

    given = [splat(builder, value, 1) for value in (eta, t, builder.fadd(t, DOUBLE(1)))]
    for place in range(len(once.arguments) - len(given)):
        given.append(Lanes(builder, builder.load(cell(settings, INTEGER(place), DOUBLE, 1), align=8)))
    shared = [
        builder.extract_element(value.converted(kind).value, INTEGER(0)) for value in traced(once, *given)
    ]

    def loop(turn: ir.Value, first: ir.Value, last: ir.Value, width: int) -> None:
        spread = [splat(builder, value, width) for value in shared]
        factor = builder.extract_element(builder.load(cell(factors, turn, kind, 1), align=4), INTEGER(0))
        with cgutils.for_range_slice(builder, first, last, INTEGER(width)) as (place, _turn):
            index = builder.add(builder.mul(turn, count), place)
            rows = (
                builder.add(index, builder.mul(stride, INTEGER(row))) for row in range(len(each.outputs) - 1)
            )
            cells = [cell(theta, index, kind, width), *(cell(state, row, kind, width) for row in rows)]
            old = [Lanes(builder, builder.load(place, align=bits // 8)) for place in cells]
            slope = Lanes(builder, builder.load(cell(g, place, kind, width), align=bits // 8))
            slope *= splat(builder, factor, width)
            for row, new in enumerate(traced(each, old[0], slope, *old[1:], *spread)):
                kept = where(abs(new) < _NEGLIGIBLE[bits], 0, new) if row or flush_theta else new
                builder.store(kept.value, cells[row], align=bits // 8)

    width = LANES * 64 // bits
    whole = builder.and_(count, INTEGER(-width))
    with cgutils.for_range(builder, factor_count) as turn:
        loop(turn.index, INTEGER(0), whole, width)
        loop(turn.index, whole, count, 1)


def compile_update(once: Program, each: Program, bits: int, keep: bool, flush_theta: bool) -> Any:
    @intrinsic
    def loop(_typing: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, _signature: Any, args: list[ir.Value]) -> Any:
            _emit(builder, once, each, bits, flush_theta, cgutils.unpack_tuple(builder, args[0]))
            return context.get_dummy_value()

        return types.void(arguments), emit

    def step(
        theta: int,
        g: int,
        state: int,
        stride: int,
        count: int,
        settings: int,
        eta: float,
        t: float,
        factors: int,
        factor_count: int,
    ) -> None:
        loop((theta, g, state, stride, count, settings, eta, t, factors, factor_count))

    return _compiled(step, f"{once.source}{each.source}{bits}" if keep else "")


def _compiled(function: Callable[..., None], key: str) -> Any:
    if key:  # Numba names a function's code by a count, which differs from one process to the next.
        cache = KernelCache(function, key)
        function.__qualname__ += cache.digest
    compiled = CFunc(function, (_SIGNATURE.args, types.void), {}, {"error_model": "numpy"})
    if key:
        compiled._cache = cache
    compiled.compile()
    return compiled


def _call(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> Any:
    arrays = [
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, args, strict=True)
        if isinstance(kind, types.Array)
    ]
    theta, g, state, settings, *factors = arrays
    number = signature.args[1].dtype
    stride = builder.sdiv(builder.extract_value(state.strides, 0), INTEGER(number.bitwidth // 8))
    if factors:
        count, ending = g.nitems, [factors[0].data, factors[0].nitems]
    else:
        one = cgutils.alloca_once_value(builder, context.get_constant(number, 1))
        count, ending = theta.nitems, [one, INTEGER(1)]
    given = [theta.data, g.data, state.data, stride, count, settings.data, *args[5:7], *ending]
    passed = [
        builder.ptrtoint(each, INTEGER) if isinstance(each.type, ir.PointerType) else each for each in given
    ]
    function = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
    builder.call(builder.inttoptr(args[0], function.as_pointer()), passed)
    return context.get_dummy_value()


@intrinsic
def call_update(
    _typing: Any, address: Any, theta: Any, g: Any, state: Any, settings: Any, eta: Any, t: Any
) -> Any:
    """In a kernel: take one step in place. The last axis of each array must be contiguous."""
    return types.void(types.int64, theta, g, state, settings, types.float64, types.float64), _call


@intrinsic
def call_outer_update(
    _typing: Any, address: Any, theta: Any, g: Any, state: Any, settings: Any, eta: Any, t: Any, factors: Any
) -> Any:
    """The same for a matrix whose gradient, the outer product of `factors` and `g`, is never stored."""
    return types.void(types.int64, theta, g, state, settings, types.float64, types.float64, factors), _call
