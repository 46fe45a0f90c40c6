"""A pytest plugin for the pass with the JIT off, in which coverage can see inside the kernels.

Machine code cannot be called from Python, so formulas run on NumPy here.
"""

import os

os.environ["NUMBA_DISABLE_JIT"] = "1"

import numpy as np

from compute.fast import blocks
from compute.formula import compiled

programs = []


def block_function(formula, rows, _width=0):
    programs.append(formula.program(*range(rows)))
    return len(programs) - 1


def evaluate_block(address, points, out, count):
    rows = programs[address](points[0, :count], points[1, :count])
    out[: len(rows), :count] = rows


compiled.block_function = block_function
blocks.evaluate_block = compiled.evaluate_block = evaluate_block
np.seterr(all="ignore")
