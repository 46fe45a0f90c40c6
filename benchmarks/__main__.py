"""Run the benchmarks that are named, or all of them, and print a Markdown table.

A name is a module, such as `race`, or one of its parts, such as `race.against_jax`. `peers` stands for the
basin maps and the training against JAX. Kernels are those of the installers, unless NUMBA_CPU_NAME is set.
"""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

GROUPS = {"peers": ["race.against_jax", "training.momentum_against_jax"]}


def _choose_kernels() -> str:
    """Child processes inherit the choice. Says what it was."""
    import numba

    from compute.fast.kernel_cache import compile_for_most_processors

    if "NUMBA_CPU_NAME" in os.environ:
        return f"Kernels are compiled for {numba.config.CPU_NAME}, as NUMBA_CPU_NAME asks."
    compile_for_most_processors()
    if numba.config.CPU_NAME:
        return f"Kernels are compiled for {numba.config.CPU_NAME}, like those of the installers."
    return "Kernels are compiled for this processor, which is too old for those of the installers."


def _measure(name: str) -> None:
    module, _dot, part = name.partition(".")
    for row in getattr(importlib.import_module(f"benchmarks.{module}"), part or "measure")():
        limits = (("≥", row.at_least), ("≤", row.at_most))
        target = ", ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
        figure = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.3g}"
        missed = "" if row.met else " **missed**"
        print(f"| {row.what} | {figure} {row.unit} | {target}{missed} | {row.detail} |", flush=True)


def main() -> None:
    if sys.argv[1:2] == ["--here"]:
        print(f"\n### {sys.argv[2]}\n\n| What | Measured | Target | Notes |\n|---|---|---|---|", flush=True)
        _measure(sys.argv[2])
        return
    print(_choose_kernels(), flush=True)
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    names = sys.argv[1:] or [name for name in found if name not in ("__main__", "harness")]
    # A process each, so that one benchmark's threads and memory cannot weigh on the next.
    for name in (each for given in names for each in GROUPS.get(given, [given])):
        subprocess.run([sys.executable, "-m", "benchmarks", "--here", name], check=True)


if __name__ == "__main__":
    main()
