"""Who changed which file, and when."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_memory.git.command import Git
from vault_memory.git.trees import RENAMES, Difference, difference_in, differences

_MARK = "\x01"
_PLAIN = ("--raw", "-z", "--root", "--no-abbrev", "--no-color", "--no-show-signature", "--encoding=UTF-8")


class Touch(NamedTuple):
    """One commit's change to one file."""

    commit: str
    at: int
    author: str
    difference: Difference


def _touches(git: Git, *arguments: str) -> Iterator[Touch]:
    done = git.run("-c", "diff.relative=false", "log", *_PLAIN, *RENAMES, "--format=%x01%H %at %aN", *arguments)
    items, commit, at, author = iter(done.items), "", "0", ""
    for item in items:
        if item.startswith(_MARK):
            commit, at, author = item[1:].encode(errors="replace").decode().split(" ", 2)
        else:
            yield Touch(commit, int(at or 0), author, difference_in(item, items))


def touches_between(git: Git, old: str | None, new: str, pathspec: str) -> Iterator[Touch]:
    """Oldest first. Merges are left out."""
    # With `log.follow` set, git would take a lone folder for a file to follow.
    return _touches(git, "--no-follow", "--reverse", "--topo-order", f"{old}..{new}" if old else new, "--", pathspec)


def touches_of(git: Git, path: str, most: int) -> Iterator[Touch]:
    """Newest first, through its renames."""
    return _touches(git, "--follow", f"--max-count={most}", "HEAD", "--", path)


def traced_differences(git: Git, old: str | None, new: str) -> list[Difference]:
    """With the renames that only the commits in between show, since the file has changed too much for git to tell."""
    found = differences(git, old or git.run("mktree").text, new)
    if all(change.old for change in found) or all(change.new for change in found):
        return found
    steps = (touch.difference for touch in touches_between(git, old, new, "."))
    return with_moves(found, ((step.old_path, step.path) for step in steps if step.old_path != step.path))


def with_moves(changes: list[Difference], moves: Iterable[tuple[str, str]]) -> list[Difference]:
    """Each deletion and addition that these moves, oldest first, lead between becomes one rename."""
    origins: dict[str, str] = {}
    for before, after in moves:
        origins[after] = origins.pop(before, before)
    deleted = {change.path: change for change in changes if not change.new}
    joined = [
        change._replace(old_path=origin.path, old=origin.old)
        if not change.old and (origin := deleted.pop(origins.get(change.path, ""), None))
        else change
        for change in changes
        if change.new
    ]
    return sorted([*joined, *deleted.values()], key=lambda change: change.path)
