"""Where compiled kernels are kept, and when they are stale.

This stands in for Numba's own cache, which misses a change in a function that a kernel calls, loads a
damaged file without checking it, and shares an index that two processes can mix up. Here each compiled
signature is one file that starts with a seal: a hash of its code and of the sources that it came from.
A file that is stale, damaged or half written fails the same check, and is compiled again.
"""

import hashlib
import os
import pickle
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

_FROZEN = getattr(sys, "frozen", False)
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (compute[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_TOOLS = f"{sys.version} {sys.platform} {numba.__version__} {llvmlite.__version__} {np.__version__}"
_SEAL_BYTES = hashlib.sha256().digest_size
_FILLED = "filled"
_X86_64_V3 = "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"

# A release comes with this folder filled, and never writes to it.
beside_sources = _ROOT / "compute" / "__pycache__" / "kernels"


def _folders(writing: bool) -> Iterator[Path]:
    if not (_FROZEN and writing):
        yield beside_sources
    from platformdirs import user_cache_path

    yield user_cache_path("Slopewise", appauthor=False) / "kernels"


def _write(name: str, content: bytes) -> None:
    for folder in _folders(writing=True):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            return


@cache
def _imported_by(source: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(source.read_text("utf-8")):
        base = _ROOT.joinpath(*module.split("."))
        found += [base.with_suffix(".py"), base / "__init__.py"]
        found += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [path for path in found if path.is_file()]


@cache
def _stamp(source: Path) -> bytes:
    """A hash of a file, of all that it imports from `compute`, and of the compiler."""
    sources = [source]
    for path in sources:
        sources += [other for other in _imported_by(path) if other not in sources]
    return hashlib.sha256(b"".join([_TOOLS.encode(), *(path.read_bytes() for path in sources)])).digest()


class KernelCache(NullCache):
    def __init__(self, function: Any, key: str = "") -> None:
        """A `key` stands for what the function closes over, if that cannot be pickled."""
        self.name = re.sub("[<>]", "", f"{function.__module__}.{function.__qualname__}")
        self._closure = key or [dumps(cell.cell_contents) for cell in function.__closure__ or ()]
        self.digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        self._stamp = _stamp(Path(function.__globals__["__file__"]))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name = self._file_name(signature, context.codegen())
        for folder in _folders(writing=False):
            try:
                content = (folder / name).read_bytes()
            except OSError:
                continue
            seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
            if seal == self._seal(name, code):
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return  # It holds addresses that mean nothing to another process.
        name, code = self._file_name(signature, compiled.codegen), dumps(compiled._reduce())
        _write(name, self._seal(name, code) + code)

    def _file_name(self, signature: Any, codegen: Any) -> str:
        # Not the whole target, which on macOS changes with each update of the system.
        _target, *processor = codegen.magic_tuple()
        key = hashlib.sha256(repr((signature, processor, self._closure)).encode())
        return f"{self.name}-{key.hexdigest()[:12]}"

    def _seal(self, name: str, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + name.encode() + code).digest()


@cache
def _seal_of_everything() -> bytes:
    sources = [path.read_bytes() for path in sorted((_ROOT / "compute").rglob("*.py"))]
    processor = llvmlite.binding.get_host_cpu_name()
    return hashlib.sha256(b"".join([_TOOLS.encode(), processor.encode(), *sources])).digest()


def is_filled() -> bool:
    """Whether `mark_filled` was called with the present sources."""
    seal, marks = _seal_of_everything(), (folder / _FILLED for folder in _folders(writing=False))
    return any(mark.is_file() and mark.read_bytes() == seal for mark in marks)


def mark_filled() -> None:
    _write(_FILLED, _seal_of_everything())


def compile_for_most_processors() -> None:
    """Aim at the processors that a release's kernels suit. An older one is left to compile its own."""
    if platform.machine().lower() in ("arm64", "aarch64"):
        name = "apple-m1" if sys.platform == "darwin" else "generic"
    elif all(map(llvmlite.binding.get_host_cpu_features().get, _X86_64_V3)):
        name = "x86-64-v3"
    else:
        return
    os.environ.update(NUMBA_CPU_NAME=name, NUMBA_CPU_FEATURES="")
    numba.config.reload_config()


def attached(kernel: Any) -> Any:
    """Give one kernel this cache. With the JIT off it is a plain function, and needs none."""
    if not numba.config.DISABLE_JIT:
        kernel._cache = KernelCache(kernel.py_func)
    return kernel


if _FROZEN:
    compile_for_most_processors()
