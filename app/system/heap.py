"""Stops glibc from keeping the room of every large picture and result. Elsewhere it does nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_among_threads() -> None:
    """Call it before threads start. The end of a thread's own heap, up to 64 MB, is never trimmed."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
