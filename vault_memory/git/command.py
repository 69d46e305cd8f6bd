"""One git command, with no terminal to prompt on and a limit on its time."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from vault_memory.errors import Unavailable

_SECONDS = 300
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


@dataclass(frozen=True)
class Done:
    code: int
    output: bytes
    complaint: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def items(self) -> list[str]:
        """Of a command that was given `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    def setting(self, **variables: str) -> "Git":
        return replace(self, environment={**self.environment, **variables})

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = _SECONDS) -> Done:
        """Raises Unavailable, with git's own words, unless it succeeds."""
        if (done := self.attempt(*arguments, stdin=stdin, seconds=seconds)).code:
            raise Unavailable(f"git {arguments[0]} failed: {done.complaint}")
        return done

    def value(self, *arguments: str) -> str | None:
        """What it prints, or None if it fails."""
        done = self.attempt(*arguments)
        return None if done.code else done.text

    def attempt(self, *arguments: str, stdin: bytes = b"", seconds: float = _SECONDS) -> Done:
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            process = subprocess.Popen(
                ["git", "-C", self.folder, *arguments],
                env={**inherited, **_UNATTENDED, **self.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # ssh asks on the controlling terminal, whatever its standard input is.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except FileNotFoundError:
            raise Unavailable("git is not installed, or not on the PATH. Install it, then retry.") from None
        with process:
            try:
                output, complaint = process.communicate(stdin, seconds)
            except subprocess.TimeoutExpired:
                _end(process)
                return Done(-1, b"", f"it gave no answer in {seconds:.0f} seconds")
        return Done(process.returncode, output, _gist(complaint.decode(errors="replace")))


def _end(process: "subprocess.Popen[bytes]") -> None:
    """With its helpers, and gently, so that git takes its lock files away."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGTERM)


def _gist(complaint: str) -> str:
    lines = [line.strip() for line in complaint.splitlines() if line.strip() and not line.startswith("hint:")]
    return " ".join(lines)[-600:]
