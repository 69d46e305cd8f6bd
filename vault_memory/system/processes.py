"""Starting and ending other programs."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

_OPEN_FILES = 10_240
"""This is the most open files that every macOS grants a process."""
Command = Sequence[str | os.PathLike[str]]

if sys.platform == "win32":
    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    # The second has git refuse a teammate's `aux.md` or `a:b.md`, which would be a device or a hidden stream here.
    GIT_OPTIONS: tuple[str, ...] = ("-c", "core.longpaths=true", "-c", "core.protectNTFS=true")
else:
    _APART: dict[str, Any] = {"start_new_session": True}
    GIT_OPTIONS: tuple[str, ...] = ()


def on_path(name: str, environment: Mapping[str, str]) -> str:
    """What starts the program of this name that is on that environment's PATH. It may raise FileNotFoundError.

    Windows would look in the working folder, where a teammate may have put a file, and then on our own PATH.
    """
    if sys.platform == "win32":
        files = (os.path.join(folder.strip('"'), f"{name}.exe") for folder in os.get_exec_path(environment))
        if found := next((file for file in files if os.path.isabs(file) and os.path.isfile(file)), None):
            return found
        raise FileNotFoundError(name)
    return name


def start_apart(command: Command, **options: Any) -> "subprocess.Popen[bytes]":
    """Starts a program that has no terminal to prompt on, opens no window and does not get our Ctrl+C."""
    return subprocess.Popen(command, **options, **_APART)


def start_detached(command: Command, **options: Any) -> "subprocess.Popen[bytes]":
    """As `start_apart`, for a program that is to outlive this one.

    On Windows it leaves our job object, which ends its members with us. A job that forbids that keeps it.
    """
    if sys.platform == "win32":
        with suppress(PermissionError):
            flags = _APART["creationflags"] | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(command, **options, creationflags=flags)
    return start_apart(command, **options)


def end_with_helpers(process: "subprocess.Popen[bytes]") -> None:
    """Ends a program that was started apart, and those that it started. Only Windows gives them no time to tidy up."""
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
            nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                start_apart([taskkill, "/F", "/T", "/PID", str(process.pid)], **nowhere).wait()
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGTERM)


def usable_cores() -> int:
    """How many of the computer's cores this process may run on."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def may_have_been_killed(exit_code: int) -> bool:
    """Whether something else may have ended the program. On Windows whoever ends it chooses the code."""
    return exit_code != 0 if sys.platform == "win32" else exit_code < 0


def allow_many_connections() -> None:
    """Raises this process's limit on open files, which starts at 256 on macOS and often at 1,024 on Linux."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, _OPEN_FILES) if hard > 0 else _OPEN_FILES, hard))


def as_typed(words: Sequence[str]) -> str:
    """A command as it is typed in this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
