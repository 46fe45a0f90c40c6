"""The matrix product, for the small and often very thin matrices of a network.

A matrix is a pointer with the steps from one row and from one column to the next, so that a transpose
costs nothing. The work is done in tiles whose sums stay in registers.
"""

from typing import Any

import numpy as np
from numba import njit

from compute.fast.kernels import inlined, kernel
from compute.fast.vectors import (
    LANES,
    Pointer,
    lane_sum,
    load,
    multiply_add,
    pointer,
    scratch,
    spread,
    store,
    turn,
)

Matrix = tuple[Pointer, int, int]

ROWS = 4  # Of a tile.
COLUMNS: Any = np.intp(LANES)  # Numba would compile a function anew for a plain int.
DEPTH = 64  # Rows of B that are copied at a time, when they do not lie side by side.
_PANEL = DEPTH * LANES
_IN_ORDER = np.arange(LANES)


@njit(inline="always")  # Or the whole product would be compiled again for each mix of transposes.
def multiply(a: np.ndarray, b: np.ndarray, c: np.ndarray, add: bool) -> None:
    """C = AB, or C += AB with `add`. A and B may be transposed views."""
    _product(_matrix(a), _matrix(b), pointer(c, 0), c.shape[0], c.shape[1], a.shape[1], np.bool_(add))


@inlined
def _matrix(array: np.ndarray) -> Matrix:
    return pointer(array, 0), array.strides[0] // 8, array.strides[1] // 8


@inlined
def _from(matrix: Matrix, row: int, column: int) -> Matrix:
    start, down, across = matrix
    return pointer(start, row * down + column * across), down, across


@kernel
def _product(a: Matrix, b: Matrix, c: Pointer, m: int, n: int, k: int, add: Any) -> None:
    """A is m × k and B is k × n. Vectors run along whichever direction lies side by side in memory."""
    if n == 1 and a[1] == 1:  # A single column is the transpose of a single row.
        _tiles((b[0], b[2], b[1]), a[0], a[2], c, m, n, m, k, add)
    elif a[2] == 1 and b[1] == 1 and k > 1 and min(m, n) < ROWS:
        _dots(a, b, c, m, n, k, add)
    elif b[2] == 1:
        _tiles(a, b[0], b[1], c, n, m, n, k, add)
    else:
        panel = scratch(_PANEL)
        for top in range(0, k, DEPTH):
            for left in range(0, n, COLUMNS):
                depth, width = min(DEPTH, k - top), min(COLUMNS, n - left)
                turn(_from(b, top, left)[0], b[2], _IN_ORDER[:width], depth, panel, COLUMNS)
                out = pointer(c, left)
                _tiles(_from(a, 0, top), panel, COLUMNS, out, n, m, width, depth, add or top > 0)


@inlined
def _dots(a: Matrix, b: Matrix, c: Pointer, m: int, n: int, k: int, add: bool) -> None:
    """Two rows of A at a time, which share the loads of B. An odd last row is paired with itself."""
    whole = k - k % LANES
    for i in range(0, m, 2):
        other = min(i + 1, m - 1)
        for j in range(n):
            upper, lower, column = _from(a, i, 0)[0], _from(a, other, 0)[0], _from(b, 0, j)[0]
            first = second = spread(0.0)
            for p in range(0, whole, LANES):
                shared = load(column, p, LANES)
                first = multiply_add(load(upper, p, LANES), shared, first)
                second = multiply_add(load(lower, p, LANES), shared, second)
            if whole < k:
                shared = load(column, whole, k - whole)
                first = multiply_add(load(upper, whole, k - whole), shared, first)
                second = multiply_add(load(lower, whole, k - whole), shared, second)
            before = (c[i * n + j], c[other * n + j]) if add else (0.0, 0.0)
            c[i * n + j], c[other * n + j] = lane_sum(first) + before[0], lane_sum(second) + before[1]


@kernel
def _tiles(
    a: Matrix, b: Pointer, b_down: int, c: Pointer, c_down: int, m: int, n: int, k: int, add: bool
) -> None:
    for j in range(0, n, COLUMNS):
        columns, width = pointer(b, j), min(COLUMNS, n - j)
        # Each call is pasted in, so those with a constant width lose their masks.
        for i in range(0, m - m % ROWS, ROWS):
            if width == COLUMNS:
                _four_rows(
                    _from(a, i, 0), columns, b_down, pointer(c, i * c_down + j), c_down, COLUMNS, k, add
                )
            else:
                _four_rows(_from(a, i, 0), columns, b_down, pointer(c, i * c_down + j), c_down, width, k, add)
        for i in range(m - m % ROWS, m):
            if width == COLUMNS:
                _one_row(_from(a, i, 0), columns, b_down, pointer(c, i * c_down + j), COLUMNS, k, add)
            else:
                _one_row(_from(a, i, 0), columns, b_down, pointer(c, i * c_down + j), width, k, add)


@inlined
def _four_rows(a: Matrix, b: Pointer, b_down: int, c: Pointer, down: int, n: int, k: int, add: bool) -> None:
    c0 = c1 = c2 = c3 = spread(0.0)
    if add:
        c0, c1, c2, c3 = load(c, 0, n), load(c, down, n), load(c, 2 * down, n), load(c, 3 * down, n)
    for p in range(k):
        row, column = load(b, p * b_down, n), pointer(a[0], p * a[2])
        c0 = multiply_add(spread(column[0]), row, c0)
        c1 = multiply_add(spread(column[a[1]]), row, c1)
        c2 = multiply_add(spread(column[2 * a[1]]), row, c2)
        c3 = multiply_add(spread(column[3 * a[1]]), row, c3)
    store(c, 0, n, c0)
    store(c, down, n, c1)
    store(c, 2 * down, n, c2)
    store(c, 3 * down, n, c3)


@inlined
def _one_row(a: Matrix, b: Pointer, b_down: int, c: Pointer, n: int, k: int, add: bool) -> None:
    sums = load(c, 0, n) if add else spread(0.0)
    for p in range(k):
        sums = multiply_add(spread(a[0][p * a[2]]), load(b, p * b_down, n), sums)
    store(c, 0, n, sums)
