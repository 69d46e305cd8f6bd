"""Asking a project's git about its history without ever running anything that the project configures.

`git diff` and `git status` would run its filters, diff drivers and file monitor. So git is only asked for names and
stored objects, and the working tree is read here.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from vault_memory.git.command import Done, Git
from vault_memory.git.trees import objects_in_batch

FILE_BYTES = 2**19
_SECONDS = 20
_COMMIT = re.compile(r"[0-9a-f]{7,64}|HEAD")
# A partial clone would fetch a missing object, through whatever command its settings name.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class ProjectRepository:
    """The read-only questions that a capture asks a project's git. What git cannot answer comes back empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._git = Git(root, _OFFLINE)

    def commits(self, names: Sequence[str]) -> list[str]:
        """Returns the full id of each of these commits that exists here."""
        asked = [f"{name}^{{commit}}" for name in names if _COMMIT.fullmatch(name)]
        return [found[0] for found in self._look_up(asked) if found]

    def parent(self, commit: str) -> str | None:
        found = self._look_up([f"{commit}^"])[0]
        return found[0] if found else None

    def commit_before(self, moment: float) -> str | None:
        return (
            self._ask("rev-list", "-1", "--first-parent", f"--min-age={max(0, int(moment))}", "HEAD", "--").text or None
        )

    def changed_by(self, commits: Sequence[str]) -> list[str]:
        options = ("--stdin", "--root", "--no-commit-id", "-r", "--name-only", "-z")
        return self._ask("diff-tree", *options, stdin="".join(f"{commit}\n" for commit in commits)).items

    def tracked(self) -> list[str]:
        """Returns the tracked files, without those that a sparse checkout leaves out."""
        return [item[2:] for item in self._ask("ls-files", "-t", "-z").items if item.startswith("H ")]

    def staged(self) -> list[str]:
        return self._ask("diff-index", "--cached", "--ignore-submodules", "--name-only", "-z", "HEAD", "--").items

    def ignored(self, paths: Sequence[str]) -> set[str]:
        # The command refuses to take paths literally, and `./` keeps a colon from meaning anything.
        git = self._git.setting(GIT_LITERAL_PATHSPECS="0")
        stdin = "".join(f"./{path}\0" for path in paths)
        return {path[2:] for path in self._ask("check-ignore", "--stdin", "-z", stdin=stdin, git=git).items}

    def filtered(self, paths: Sequence[str]) -> set[str]:
        """Returns the files that git stores otherwise than they are on disk: encrypted, or as a pointer."""
        items = self._ask("check-attr", "--stdin", "-z", "filter", stdin="".join(f"{path}\0" for path in paths)).items
        return {
            path for path, value in zip(items[::3], items[2::3], strict=False) if value not in ("unspecified", "unset")
        }

    def blobs(self, commit: str | None, paths: Sequence[str]) -> dict[str, tuple[str, int]]:
        """The id and size of each of these files that the commit holds."""
        found = self._look_up([f"{commit}:{path}" for path in paths]) if commit else []
        return {path: (one[0], one[2]) for path, one in zip(paths, found, strict=False) if one and one[1] == "blob"}

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        output = self._ask("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs)).output if blobs else b""
        return objects_in_batch(output)

    def _look_up(self, names: Sequence[str]) -> list[tuple[str, str, int] | None]:
        asked = "".join(f"{name}\n" for name in names)
        lines = self._ask("cat-file", "--batch-check", stdin=asked).text.split("\n") if names else []
        found = [re.fullmatch(r"([0-9a-f]{40,64}) (\w+) (\d+)", line) for line in lines]
        return [(one[1], one[2], int(one[3])) if one else None for one in found]

    def _ask(self, *arguments: str, stdin: str = "", git: Git | None = None) -> Done:
        given = os.fsencode(stdin)
        done = (git or self._git).attempt("-c", "core.fsmonitor=", *arguments, stdin=given, seconds=_SECONDS)
        return Done(done.code, b"", done.complaint) if done.code else done
