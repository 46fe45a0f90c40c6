"""A formula as machine code for a block of points, which cached kernels call by its address."""

from typing import Any

from compute.fast.blocks import WIDE, compile_block, evaluate_block
from compute.fast.lanes import WIDTH
from compute.formula.formula import GX, GY, HXX, HXY, HYY, VALUE, Formula

__all__ = ["GX", "GY", "HXX", "HXY", "HYY", "VALUE", "WIDE", "block_function", "evaluate_block"]


# Numba never unloads machine code, so nothing is gained by forgetting any.
COMPILED: dict[tuple[str, int], Any] = {}


def block_function(formula: Formula, rows: int, width: int = WIDTH) -> int:
    """The address to give to `evaluate_block`: 2 rows for the gradient, 3 with the value, 6 with H.

    It works on `width` points at once, which decides its speed but not its results.
    """
    program = formula.program(*range(rows))
    key = program.source, width
    if key not in COMPILED:
        COMPILED[key] = compile_block(program, width)
    return COMPILED[key].address
