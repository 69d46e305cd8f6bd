"""Giving memory that the process has freed back to the system."""

import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    """glibc keeps what loading a model or indexing has freed. Other systems' allocators give it back unasked."""
    if _TRIM:
        _TRIM(0)
