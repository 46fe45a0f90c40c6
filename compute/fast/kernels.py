"""How every kernel is compiled: one set of options, and a cache on disk."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.core import event

from compute.core.jobs import Update
from compute.fast import kernel_cache

F = TypeVar("F", bound=Callable[..., Any])

# Fused multiply-add is allowed; the flags that assume away NaN and infinity are not.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "nogil": True}


def kernel(function: F, **options: Any) -> F:
    return kernel_cache.attached(numba.njit(**(OPTIONS | options))(function))


def parallel_kernel(function: F) -> F:
    """A kernel whose `prange` loops use every core. Keep it thin: it compiles slowly."""
    return kernel(function, parallel=True)


def summing_kernel(function: F) -> F:
    """A kernel whose sums may be reordered, which lets them vectorise."""
    return kernel(function, fastmath={"contract", "reassoc", "nsz"})


def borrowing_kernel(function: F) -> F:
    """A kernel that makes no arrays, and so need not count references to the ones that it is lent."""
    return kernel(function, _nrt=False)


def inner_kernel(function: F) -> F:
    """A kernel that only other kernels call. With no entry for Python, it compiles sooner."""
    return kernel(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def inlined(function: F) -> F:
    """A small function that LLVM pastes into its callers, so that their loops still vectorise."""
    return numba.njit(forceinline=True, **OPTIONS)(function)


def pasted(function: F) -> F:
    """A function that Numba pastes into its caller. With one caller, that compiles it once, not twice."""
    return numba.njit(inline="always")(function)


def on_compile(notify: Callable[[], None]) -> None:
    """Call `notify` whenever something is compiled, as opposed to loaded from the cache."""

    class Listener(event.Listener):
        def on_start(self, _event: event.Event) -> None:
            notify()

        def on_end(self, _event: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())


def describe() -> Iterator[Update[str]]:
    """A job that says how kernels run here."""
    cores = numba.get_num_threads()  # This also chooses the threading layer.
    yield Update(f"Numba {numba.__version__}: {cores} cores, {numba.threading_layer()} threads")
