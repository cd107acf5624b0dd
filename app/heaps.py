"""Keep glibc from holding on to freed memory. With another C library these do nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def limit(count: int) -> None:
    """Have at most this many heaps. There would be eight a core, each at its own peak."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, count)


def trim() -> None:
    """Give the heaps' free pages back to the system. A large block is mapped apart, and cannot reuse them."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
