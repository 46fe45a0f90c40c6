"""What the processor that kernels are compiled for can do. Its name often implies it, so LLVM is asked."""

import re
from functools import cache

from llvmlite import binding
from numba.core.registry import cpu_target


def _assembly(function: str) -> str:
    return cpu_target.target_context.codegen()._tm.emit_assembly(binding.parse_assembly(function))


@cache
def has_fused_multiply_add() -> bool:
    """Without it, `llvm.fma` calls the C library, which takes a hundred times as long."""
    code = _assembly("""define double @probe(double %a) {
        %b = call double @llvm.fma.f64(double %a, double %a, double %a)
        ret double %b }""")
    return not re.search(r"\b_?fma\b", code)


@cache
def has_masked_loads() -> bool:
    """Without them, as on ARM, LLVM tests and loads each lane by itself."""
    code = _assembly("""define <4 x double> @probe(ptr %a, <4 x i1> %mask) {
        %b = call <4 x double> @llvm.masked.load.v4f64.p0(ptr %a, i32 4, <4 x i1> %mask, <4 x double> poison)
        ret <4 x double> %b }""")
    return "vmaskmov" in code or "{%k" in code
