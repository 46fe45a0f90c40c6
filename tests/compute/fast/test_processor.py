"""The code for processors that lack an instruction, compiled for this one."""

import ctypes
import mmap
import os
import platform
import subprocess
import sys

import numba
import numpy as np
import pytest

from compute.fast import elementary, vectors
from compute.formula import parse
from compute.formula.compiled import VALUE
from tests.compute.formula.test_compiled import assert_within_ulps, compiled, doubles


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="It names x86 processors.")
@pytest.mark.parametrize(("name", "has"), [("goldmont", "False False"), ("x86-64-v3", "True True")])
def test_what_a_processor_has_follows_from_its_name(name, has):
    code = "from compute.fast.processor import *; print(has_fused_multiply_add(), has_masked_loads())"
    environment = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": ""}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == has


@pytest.mark.parametrize("text", ["sin(x)", "cos(x)", "tan(x)", "x^y", "exp(x)", "log(x)", "tanh(x)"])
def test_functions_keep_their_digits_without_fused_multiply_add(text, monkeypatch):
    cache = {}
    monkeypatch.setattr("compute.formula.compiled.COMPILED", cache)
    monkeypatch.setattr(elementary, "has_fused_multiply_add", lambda: False)
    monkeypatch.setattr(elementary, "_mul_add", lambda a, b, c: a * b + c)
    x, y = doubles(3, 30_000), doubles(4, 30_000)
    assert_within_ulps(compiled(text, x, y)[VALUE], parse(text).value(x, y), 4)
    assert not any("llvm.fma" in block.inspect_llvm() for block in cache.values())


@pytest.mark.skipif(sys.platform == "win32", reason="It needs mprotect.")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_part_of_a_vector_touches_nothing_else_without_masked_loads(dtype, monkeypatch):
    monkeypatch.setattr(vectors, "has_masked_loads", lambda: False)
    doubled = vectors.elementwise(reads=1)(lambda x: (2 * x,))
    double = numba.njit(lambda x, out: doubled((x, out)))
    pages = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), dtype).reshape(2, -1)
    pages[0] = np.arange(pages.shape[1])
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages[1].ctypes.data), mmap.PAGESIZE, 0) == 0
    for count in range(1, 40):
        for x in pages[0, 3 : 3 + count], pages[0, -count:]:  # Reading past the second would crash.
            out = np.full(60, -1, dtype)
            double(x, out[1 : 1 + count])
            assert out.tolist() == [-1, *2 * x, *[-1] * (59 - count)]
