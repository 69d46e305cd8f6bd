"""Work on untrusted input in a process of its own, which that input cannot make hang, exhaust or crash the owner."""

import subprocess
import sys

from vault_memory.system.limits import confine

_MEMORY_BYTES = 2**30


class IsolatedFailure(Exception):
    """The process failed. The message is the last line of its complaint."""


def run_isolated(module: str, data: bytes, seconds: int) -> bytes:
    """What the module, run as a program, writes for this input. Raises IsolatedFailure or TimeoutError."""
    command = [sys.executable, "-P", "-m", module]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise IsolatedFailure(complaint or f"exit status {done.returncode}")
    return done.stdout


def limit_this_process(seconds: int) -> None:
    """Ends this process soon after that time, in case the owner has gone. On Linux, bounds its memory too."""
    confine(seconds + 1, _MEMORY_BYTES)
