"""A long program as a table of steps, and one short loop of machine code that works through it.

The time that LLVM takes over one function grows faster than the square of its length. The loop holds each
kind of operation once, so it compiles as fast for any program, and it rounds as the compiled program would.
"""

import operator
from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from compute.fast.elementary import LONG_FUNCTIONS, SHORT_FUNCTIONS
from compute.fast.lanes import DOUBLE, INTEGER, Lanes, Program, call, splat

_FUNCTIONS: dict[str, Callable[..., Lanes]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    **LONG_FUNCTIONS,
    **SHORT_FUNCTIONS,
}
_INDEX, _BYTE = ir.IntType(32), ir.IntType(8)


def _constant_array(builder: ir.IRBuilder, values: np.ndarray, kind: ir.Type) -> ir.Value:
    """As bytes, which LLVM reads much faster than a list of numbers."""
    data = cgutils.make_bytearray(values.tobytes())
    array = cgutils.global_constant(builder, builder.module.get_unique_name("table"), data)
    array.align = 8
    return builder.bitcast(array, kind.as_pointer())


def interpreted(program: Program, x: Lanes, y: Lanes) -> list[Lanes]:
    builder = x.builder
    names = [*program.constants, *program.arguments, *(result for _op, result, _args in program.steps)]
    slots = {name: slot for slot, name in enumerate(dict.fromkeys(names))}
    arities = {op: len(args) for op, _result, args in program.steps}
    codes = {op: code for code, op in enumerate(arities)}
    rows = [(codes[op], slots[result], slots[args[0]], slots[args[-1]]) for op, result, args in program.steps]
    steps = _constant_array(builder, np.array(rows, np.int32), _INDEX)
    constants = _constant_array(builder, np.array([*program.constants.values()], float), DOUBLE)
    # The values can take megabytes, which is more than the stack of a thread may hold.
    memory = call(builder, "PyMem_RawMalloc", _BYTE.as_pointer(), [INTEGER(8 * x.width * len(slots))])
    values = builder.bitcast(memory, x.floats.as_pointer())

    def load(slot: ir.Value) -> Lanes:
        return Lanes(builder, builder.load(builder.gep(values, [slot]), align=8))

    def store(slot: ir.Value, lanes: Lanes) -> None:
        builder.store(lanes.value, builder.gep(values, [slot]), align=8)

    with cgutils.for_range(builder, INTEGER(len(program.constants))) as loop:
        store(loop.index, splat(builder, builder.load(builder.gep(constants, [loop.index])), x.width))
    for name, lanes in zip(program.arguments, (x, y), strict=True):
        store(INTEGER(slots[name]), lanes)
    with cgutils.for_range(builder, INTEGER(len(rows))) as loop:
        row = builder.gep(steps, [builder.mul(loop.index, INTEGER(4))])
        code, result, *args = (builder.load(builder.gep(row, [INTEGER(column)])) for column in range(4))
        done = builder.append_basic_block()
        switch = builder.switch(code, done)
        for op, arity in arities.items():
            builder.position_at_end(case := builder.append_basic_block())
            switch.add_case(_INDEX(codes[op]), case)
            store(result, _FUNCTIONS[op](*map(load, args[:arity])))
            builder.branch(done)
        builder.position_at_end(done)
    outputs = [load(INTEGER(slots[name])) for name in program.outputs]
    call(builder, "PyMem_RawFree", ir.VoidType(), [memory])
    return outputs
