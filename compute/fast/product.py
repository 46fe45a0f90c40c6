"""The matrix product, for the small and often very thin matrices of a network.

A matrix is a pointer with the steps from one row and from one column to the next, so that a transpose
costs nothing. The work is done in tiles whose sums stay in registers.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from compute.fast.kernels import inlined, inner_kernel, pasted
from compute.fast.lanes import Lanes, splat
from compute.fast.vectors import (
    LANES,
    Pointer,
    access,
    lane_sum,
    lanes,
    load,
    multiply_add,
    nonzeros,
    pointer,
    register,
    scratch,
    turn,
    zeros,
)

Matrix = tuple[Pointer, int, int]

ROWS = 6  # Of a tile. With two registers to a row, that nearly fills the sixteen of AVX2.
DEPTH = 64  # Rows of B that are copied at a time, when they do not lie side by side.
STRIP = 4  # Vectors of B that one row of A is multiplied by at once, when its zeros are skipped.
_PANEL = DEPTH * STRIP
_IN_ORDER = np.arange(2 * LANES * STRIP)


@pasted  # Or the whole product would be compiled again for each mix of transposes.
def multiply(a: np.ndarray, b: np.ndarray, c: np.ndarray, add: bool) -> None:
    """C = AB, or C += AB with `add`. A and B may be transposed views."""
    _product(_matrix(a), _matrix(b), pointer(c, 0), c.shape[0], c.shape[1], a.shape[1], np.bool_(add))


@inlined
def _matrix(array: np.ndarray) -> Matrix:
    return pointer(array, 0), array.strides[0] // array.itemsize, array.strides[1] // array.itemsize


@inlined
def _from(matrix: Matrix, row: int, column: int) -> Matrix:
    start, down, across = matrix
    return pointer(start, row * down + column * across), down, across


@inner_kernel
def _product(a: Matrix, b: Matrix, c: Pointer, m: int, n: int, k: int, add: Any) -> None:
    """A is m × k and B is k × n. Vectors run along whichever direction lies side by side in memory."""
    if n == 1 and a[1] == 1:  # A single column is the transpose of a single row.
        _tiles((b[0], b[2], b[1]), a[0], a[2], c, m, n, m, k, add)
    elif a[2] == 1 and b[1] == 1 and k > 1 and min(m, n) < 4:
        _dots(a, b, c, m, n, k, add)
    elif b[2] == 1:
        _tiles(a, b[0], b[1], c, n, m, n, k, add)
    else:
        panel, strip = scratch(c, _PANEL), STRIP * lanes(c)
        in_strips = n - n % strip if n >= strip and a[2] == 1 and _has_many_zeros(a, m, k) else 0
        for top in range(0, k, DEPTH):
            left, depth = 0, min(DEPTH, k - top)
            while left < n:
                columns = strip if left < in_strips else lanes(c)
                width, out = min(columns, n - left), pointer(c, left)
                turn(_from(b, top, left)[0], b[2], _IN_ORDER[:width], depth, panel, columns)
                if left < in_strips:
                    for i in range(m):
                        row = _from(a, i, 0)[0]
                        _sparse_row(row, nonzeros(row, k)[0], panel, pointer(out, i * n), add)
                else:
                    _tiles(_from(a, 0, top), panel, columns, out, n, m, width, depth, add or top > 0)
                left += columns


@inlined
def _has_many_zeros(a: Matrix, m: int, k: int) -> bool:
    """Whether skipping them pays, as for ∂C/∂z at a ReLU. The sums come out the same either way."""
    if not 16 <= k <= DEPTH:
        return False
    count = 0
    for i in range(m):
        count += nonzeros(_from(a, i, 0)[0], k)[1]
    return count < m * (0.8 * k - 3)


@inlined
def _dots(a: Matrix, b: Matrix, c: Pointer, m: int, n: int, k: int, add: bool) -> None:
    """Two rows of A at a time, which share the loads of B. An odd last row is paired with itself."""
    width = lanes(c)
    whole = k - k % width
    for i in range(0, m, 2):
        other = min(i + 1, m - 1)
        for j in range(n):
            upper, lower, column = _from(a, i, 0)[0], _from(a, other, 0)[0], _from(b, 0, j)[0]
            first = second = zeros(c)
            for p in range(0, whole, width):
                shared = load(column, p, width)
                first = multiply_add(load(upper, p, width), shared, first)
                second = multiply_add(load(lower, p, width), shared, second)
            if whole < k:
                shared = load(column, whole, k - whole)
                first = multiply_add(load(upper, whole, k - whole), shared, first)
                second = multiply_add(load(lower, whole, k - whole), shared, second)
            before = (c[i * n + j], c[other * n + j]) if add else (0.0, 0.0)
            c[i * n + j], c[other * n + j] = lane_sum(first) + before[0], lane_sum(second) + before[1]


@inner_kernel
def _tiles(
    a: Matrix, b: Pointer, b_down: int, c: Pointer, c_down: int, m: int, n: int, k: int, add: bool
) -> None:
    # Each call is pasted in, so those with a constant width lose their masks.
    for j in range(0, n, lanes(c)):
        if n - j >= lanes(c):
            _column_of_tiles(a, pointer(b, j), b_down, pointer(c, j), c_down, m, lanes(c), k, add)
        else:
            _column_of_tiles(a, pointer(b, j), b_down, pointer(c, j), c_down, m, n - j, k, add)


@inlined
def _column_of_tiles(
    a: Matrix, b: Pointer, b_down: int, c: Pointer, down: int, m: int, n: int, k: int, add: bool
) -> None:
    i = 0
    while m - i >= ROWS and m - i != 8:  # Two tiles of four are quicker than one of six and one of two.
        _six_rows(_from(a, i, 0), b, b_down, pointer(c, i * down), down, n, k, add)
        i += ROWS
    while m - i >= 4:
        _four_rows(_from(a, i, 0), b, b_down, pointer(c, i * down), down, n, k, add)
        i += 4
    for last in range(i, m):
        _one_row(_from(a, last, 0), b, b_down, pointer(c, last * down), down, n, k, add)


def _tile(rows: int) -> Any:
    """The product of that many rows of A with one vector's width of B. Its sums never leave the registers."""

    @intrinsic
    def tile(typing: Any, a: Any, b: Any, b_down: Any, c: Any, down: Any, n: Any, k: Any, add: Any) -> Any:
        return types.none(a, b, types.intp, c, types.intp, types.intp, types.intp, types.boolean), build

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, b_down, c, down, n, k, add = args
        start, a_down, a_across = cgutils.unpack_tuple(builder, a)
        kind = register(context.get_value_type(signature.args[1].dtype))
        sums = [cgutils.alloca_once_value(builder, kind(None)) for _row in range(rows)]
        places = [(c, builder.mul(down, n.type(row)), n) for row in range(rows)]
        with builder.if_then(add):
            for total, place in zip(sums, places, strict=True):
                builder.store(access(builder, kind, *place), total)
        with cgutils.for_range(builder, k) as p:
            from_b = Lanes(builder, access(builder, kind, b, builder.mul(p.index, b_down), n))
            column = builder.gep(start, [builder.mul(p.index, a_across)])
            for row, total in enumerate(sums):
                from_a = builder.load(builder.gep(column, [builder.mul(a_down, n.type(row))]))
                so_far = Lanes(builder, builder.load(total))
                builder.store(
                    splat(builder, from_a, kind.count).intrinsic("fmuladd", from_b, so_far).value, total
                )
        for total, place in zip(sums, places, strict=True):
            access(builder, kind, *place, builder.load(total))
        return context.get_dummy_value()

    return tile


@intrinsic
def _sparse_row(typing: Any, a: Any, chosen: Any, panel: Any, c: Any, add: Any) -> Any:
    """The product of a row of A with a strip of B, over only the entries whose bits are set in `chosen`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, chosen, panel, c, add = args
        kind, index = register(context.get_value_type(signature.args[0].dtype)), chosen.type
        places = [(index(part * kind.count), index(kind.count)) for part in range(STRIP)]
        sums = [cgutils.alloca_once_value(builder, kind(None)) for _part in places]
        with builder.if_then(add):
            for total, place in zip(sums, places, strict=True):
                builder.store(access(builder, kind, c, *place), total)
        left = cgutils.alloca_once_value(builder, chosen)
        with cgutils.for_range(builder, builder.ctpop(chosen)):
            bits = builder.load(left)
            p = builder.cttz(bits, cgutils.true_bit)
            builder.store(builder.and_(bits, builder.sub(bits, index(1))), left)
            from_a = splat(builder, builder.load(builder.gep(a, [p])), kind.count)
            row = builder.gep(panel, [builder.mul(p, index(STRIP * kind.count))])
            for total, place in zip(sums, places, strict=True):
                from_b, so_far = Lanes(builder, access(builder, kind, row, *place)), builder.load(total)
                builder.store(from_a.intrinsic("fmuladd", from_b, Lanes(builder, so_far)).value, total)
        for total, place in zip(sums, places, strict=True):
            access(builder, kind, c, *place, builder.load(total))
        return context.get_dummy_value()

    return types.none(a, types.int64, panel, c, types.boolean), build


_six_rows, _four_rows, _one_row = _tile(6), _tile(4), _tile(1)
