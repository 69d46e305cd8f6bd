"""Marks for the tests that a system cannot run. A reason starts with the system at fault: Wine is not Windows."""

import ctypes
import os
import sys
import tempfile
from contextlib import suppress

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
SYSTEM = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform.title())


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows: {reason}")


def not_under_wine(reason):
    return pytest.mark.skipif(WINE, reason=f"Wine: {reason}")


def only_on_windows(reason):
    return pytest.mark.skipif(not WINDOWS, reason=f"{SYSTEM}: {reason}")


def only_on_linux(reason):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"{SYSTEM}: {reason}")


def _makes_links():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("target", link := os.path.join(folder, "link"))
        return os.path.islink(link)
    return False


HAS_LINKS = _makes_links()
needs_links = pytest.mark.skipif(
    not HAS_LINKS,
    reason="Wine: it makes no symbolic links" if WINE else f"{SYSTEM}: this user may make no symbolic links",
)
needs_file_modes = not_on_windows("files have no POSIX modes")
needs_size_limit = not_on_windows("a process has no limit on file size, to stand in for a full disk")
needs_terminal = not_on_windows("Python has no pseudo-terminals")
needs_memory_limit = only_on_linux("no limit on memory is enforced")
needs_proc = only_on_linux("calls to the disk are intercepted through Linux's /proc")
needs_case_renames = not_under_wine("a rename that changes only case does nothing")
needs_deep_events = not_under_wine("no file events come from a subfolder that was there before the watch")
needs_shell = not_under_wine("the shell of Git for Windows does not run")
needs_creation_times = not_under_wine("a file's last change passes for its creation")


def has_mode(path, mode):
    """Whether the file has these permissions, as far as the system has any."""
    return WINDOWS or path.stat().st_mode & 0o777 == mode
