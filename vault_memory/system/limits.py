"""Bounds that a process sets for itself before it works on untrusted input."""

import faulthandler
import sys
from contextlib import suppress


def confine(seconds: float, memory: int) -> None:
    """Ends this process after that time, and on Linux keeps it within these bytes of memory."""
    # This timer runs outside the interpreter, so it also ends an engine that never returns to Python.
    faulthandler.dump_traceback_later(seconds, exit=True)
    if sys.platform != "win32":
        import resource

        # A core file would hold the notes. A limit is refused if a lower one is in force.
        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))
