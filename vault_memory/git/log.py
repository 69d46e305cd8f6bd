"""Who changed which file, and when."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_memory.git.command import Git
from vault_memory.git.moves import Moves, Restored, paired, stated_in
from vault_memory.git.trees import Difference, difference_in, sides_of

_MARK = "\x01"
_PLAIN = ("-z", "--no-abbrev", "--no-color", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
_FORMAT = "--format=%x01%H %at %P%n%aN%n%B"
_CHANGES = ("--raw", "--root", "-M", "-l5000", "--no-rename-empty")


class Commit(NamedTuple):
    id: str
    at: int
    parents: list[str]
    author: str
    message: str
    changes: list[Difference]
    """The files that the commit changed. The list is empty unless the changes were asked for."""

    @property
    def stated_moves(self) -> Moves | None:
        """The moves since the first parent that the commit's message states, or None if it states nothing."""
        statement = stated_in(self.message).get(self.parents[0]) if self.parents else None
        return statement.moves if statement else None


class Touch(NamedTuple):
    """One commit's change to one file."""

    commit: str
    at: int
    author: str
    difference: Difference


def _log(git: Git, *arguments: str) -> list[Commit]:
    items, commits = iter(git.run("-c", "diff.relative=false", "log", *_PLAIN, _FORMAT, *arguments).items), []
    for item in items:
        if item.startswith(_MARK):
            header, author, message = item[1:].encode(errors="replace").decode().split("\n", 2)
            commit, at, *parents = header.split(" ")
            commits.append(Commit(commit, int(at or 0), list(filter(None, parents)), author, message, []))
        else:
            commits[-1].changes.append(difference_in(item, items))
    return commits


def commits_in(git: Git, *revisions: str) -> list[Commit]:
    """Returns the commits that these revisions select, each after its parents."""
    return _log(git, "--reverse", "--topo-order", *revisions, "--")


def changes_between(git: Git, old: str | None, new: str, pathspec: str) -> Iterator[Commit]:
    """The commits with their changes, oldest first. Merges have none, and git guesses the moves that are not stated."""
    # With `log.follow` set, git would take a lone folder for a file to follow.
    order = ("--no-follow", "--full-history", "--reverse", "--topo-order")
    for commit in _log(git, *_CHANGES, *order, f"{old}..{new}" if old else new, "--", pathspec):
        moves = commit.stated_moves
        yield commit if moves is None else commit._replace(changes=paired(*sides_of(commit.changes), moves))


def touches_of(git: Git, path: str, most: int, start: str = "HEAD") -> list[Touch]:
    """Returns the commits' changes to one file, newest first and through its renames.

    Git follows renames by likeness, and is put right by what a commit states.
    """
    touches = []
    for commit in _log(git, *_CHANGES, "--follow", f"--max-count={most}", start, "--", path) if most > 0 else ():
        for change in commit.changes:
            touches.append(touch := Touch(commit.id, commit.at, commit.author, change))
            if (moves := commit.stated_moves) is None or not change.new:
                continue
            has_stayed = change.old and not change.is_move and change.path not in moves.values()
            origin = moves.get(change.path, change.path if has_stayed else None)
            if not isinstance(origin, Restored) and not (change.old and origin == change.old_path):
                earlier = touches_of(git, origin, most - len(touches), commit.parents[0]) if origin else []
                old = earlier[0].difference.new if earlier else None
                traced = change._replace(old_path=origin or change.path, old=old)
                return [*touches[:-1], touch._replace(difference=traced), *earlier]
    return touches
