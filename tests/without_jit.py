"""A pytest plugin for the pass with the JIT off, in which coverage can see inside the kernels.

Machine code cannot be called from Python, so formulas and update rules run on NumPy here.
"""

import os

os.environ["NUMBA_DISABLE_JIT"] = "1"

import numpy as np

from compute.fast import blocks, update_loop
from compute.formula import compiled
from compute.optimizers import compiled as rules

programs = []


def block_function(formula, rows, _width=0):
    programs.append(formula.program(*range(rows)))
    return len(programs) - 1


def evaluate_block(address, points, out, count):
    rows = programs[address](points[0, :count], points[1, :count])
    out[: len(rows), :count] = rows


def rule_function(rule, _bits, keep):
    programs.append(rules.programs(rule))
    return -len(programs)


def call_update(address, theta, g, state, settings, eta, t):
    if address > 0:  # A rule that is written in Python.
        starts = (array.ctypes.data for array in (theta, g, state))
        update_loop.PythonUpdate(int(address))(
            *starts, state.shape[1], theta.size, settings.ctypes.data, eta, t
        )
        return
    once, each = programs[-address - 1]
    kept = state[: len(each.outputs) - 1, : theta.size]
    new = each(theta, g, *kept, *once(eta, t, t + 1, *settings[: len(once.inputs) - 3]))
    new = np.where(abs(new) < 1e-290, 0, new)
    theta[:], kept[:] = new[0], new[1:]


rules._cheaper = lambda node, _shared: node  # Its instructions exist only in vector code.
rules.rule_function, update_loop.call_update = rule_function, call_update
compiled.block_function = block_function
blocks.evaluate_block = compiled.evaluate_block = evaluate_block
np.seterr(all="ignore")
