"""What tells one repository from another, alike in all its clones and worktrees."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vault_memory.errors import Unavailable
from vault_memory.git.command import Git

_SECONDS = 3
_MOST_CLONES = 4


class Identity(NamedTuple):
    names: tuple[str, ...]
    """The name of the repository's `origin`, if it has one, and then the name of its folder."""
    first_commits: tuple[str, ...]
    """The root commits of all branches, oldest first. It is empty if history is shallow or too long to walk."""


def checkout_at(folder: Path) -> Path | None:
    """The top of the checkout that holds this folder."""
    return next((place for place in (folder, *folder.parents) if os.path.lexists(place / ".git")), None)


def main_checkout(root: Path) -> Path:
    """The checkout that a worktree belongs to, or the folder of its bare repository."""
    try:
        pointer = (root / ".git").read_text("utf-8") if (root / ".git").is_file() else ""
    except (OSError, ValueError):
        return root
    store, found, _ = pointer.removeprefix("gitdir:").strip().rpartition("/worktrees/")
    if not found:
        return root
    main = Path(os.path.normpath(root / store))
    return main.parent if main.name.startswith(".") else main


def identity_of(root: Path) -> Identity:
    """Returns a checkout's identity.

    Git is asked again only once its settings have changed, or while it has no commit.
    """
    main = main_checkout(root)
    stamps = tuple(_stamp(main / ".git" / name) for name in ("config", "shallow"))
    known = _identity(main, stamps)
    return known if known.first_commits else _identity(main, (stamps, _stamp(main / ".git/refs/heads")))


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := file.stat()).st_ino, status.st_mtime_ns
    return None


@lru_cache(maxsize=256)
def _identity(main: Path, stamps: object) -> Identity:
    names = dict.fromkeys(name.removesuffix(".git") for name in (_origin_name(main), main.name))
    is_whole = _asked(main, "rev-parse", "--is-shallow-repository") == "false"
    roots = is_whole and _asked(main, "rev-list", "--first-parent", "--max-parents=0", "--branches", "--remotes=origin")
    return Identity(tuple(filter(None, names)), tuple(one[:12] for one in reversed((roots or "").split())))


def _origin_name(folder: Path) -> str:
    """Returns the name of a repository's `origin`. A clone of a clone on this machine has the name of the first."""
    name = ""
    for _ in range(_MOST_CLONES):
        if not (url := _asked(folder, "config", "--local", "--get", "remote.origin.url")):
            break
        place = re.sub(r"[/\\]\.git[/\\]*$|[/\\]+$", "", url.removeprefix("file://"))
        name = re.split(r"[/\\:]", place)[-1]
        if not os.path.lexists((folder := Path(os.path.normpath(folder / place))) / ".git"):
            break
    return name


def _asked(folder: Path, *arguments: str) -> str | None:
    with suppress(Unavailable):
        return Git(folder).run(*arguments, seconds=_SECONDS).text
    return None
