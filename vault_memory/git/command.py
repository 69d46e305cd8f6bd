"""One git command, with no terminal to prompt on and a limit on its time."""

import errno
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from vault_memory.errors import Unavailable
from vault_memory.system.processes import GIT_OPTIONS, end_with_helpers, on_path, start_apart

_SECONDS, _TICK = 300, 0.5
_NAMES = (sys.getfilesystemencoding(), "surrogateescape")
"""How file names are encoded. A teammate's can be any bytes, which `os.fsdecode` refuses on Windows."""
# A git hook that starts us has these set for its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_EDITOR": "false",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
}


def joined(items: Iterable[str]) -> bytes:
    """Returns these items as the input of a command that is given `-z`."""
    return "".join(f"{item}\0" for item in items).encode(*_NAMES)


@dataclass(frozen=True)
class Done:
    code: int
    output: bytes
    complaint: str

    @property
    def text(self) -> str:
        return self.output.decode(*_NAMES).removesuffix("\n")

    @property
    def items(self) -> list[str]:
        """The items in the output of a command that was given `-z`."""
        return self.output.decode(*_NAMES).split("\0")[:-1]


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    inherited: Mapping[str, str] | None = None
    """The environment of the user who asked, with their PATH and SSH agent; by default this process's."""
    stopping: threading.Event = field(default_factory=threading.Event)

    def within(self, folder: Path) -> "Git":
        return replace(self, folder=folder)

    def setting(self, **variables: str) -> "Git":
        return replace(self, environment={**self.environment, **variables})

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = _SECONDS) -> Done:
        """Runs a command. If it fails, this raises Unavailable with git's own words."""
        if (done := self.attempt(*arguments, stdin=stdin, seconds=seconds)).code:
            raise Unavailable(f"git {arguments[0]} failed: {done.complaint}")
        return done

    def value(self, *arguments: str) -> str | None:
        """Returns what a command prints, or None if it fails."""
        done = self.attempt(*arguments)
        return None if done.code else done.text

    def attempt(self, *arguments: str, stdin: bytes = b"", seconds: float = _SECONDS) -> Done:
        inherited = {name: value for name, value in (self.inherited or os.environ).items() if name not in _INHERITED}
        try:
            # From a file, since `communicate` stops feeding a pipe after its first time-out.
            with tempfile.TemporaryFile() if stdin else open(os.devnull, "w+b") as given:
                given.write(stdin)
                given.seek(0)
                # ssh asks on the controlling terminal, whatever its standard input is.
                process = start_apart(
                    [on_path("git", inherited), *GIT_OPTIONS, "-C", self.folder, *arguments],
                    env={**inherited, **_UNATTENDED, **self.environment},
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                )
        except FileNotFoundError:
            raise Unavailable("git is not installed, or not on the PATH. Install it, then retry.") from None
        deadline = time.monotonic() + seconds
        with process:
            while not self.stopping.is_set() and (left := deadline - time.monotonic()) > 0:
                with suppress(subprocess.TimeoutExpired):
                    output, complaint = process.communicate(timeout=min(left, _TICK))
                    return Done(process.returncode, output, _gist(complaint.decode(errors="replace")))
            end_with_helpers(process)
        if self.stopping.is_set():
            raise Unavailable("The vault is closing, so git was stopped. Retry.")
        return Done(-1, b"", f"it gave no answer in {seconds:.0f} seconds")


def _gist(complaint: str) -> str:
    lines = [line.strip() for line in complaint.splitlines() if line.strip() and not line.startswith("hint:")]
    return without_credentials(" ".join(lines))[-600:]


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def is_disk_full(complaint: str) -> bool:
    return os.strerror(errno.ENOSPC) in complaint or "quota exceeded" in complaint
