"""What a session changed in its project, according to git."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.memory.episodes.diffs import Diff
from vault_memory.memory.episodes.repository import FILE_BYTES, ProjectRepository
from vault_memory.model.paths import has_control_characters

_MOST_FILES = 300
_MOST_READ = 8 * 2**20
_CLOCK_SLACK = 2


@dataclass(frozen=True)
class Work:
    started: float
    files: Sequence[str]
    """The files that the transcript shows being changed."""
    commits: Sequence[str]
    """The full ids of the commits that the task made."""
    base: str | None
    """The commit that the task started from, if the transcript tells."""
    ran_commands: bool
    others: Sequence[str] = ()
    """The files that the session's earlier tasks changed."""


def add_commits(diff: Diff, repository: ProjectRepository, commits: Sequence[str]) -> None:
    if commits:
        paths = _usable(repository.changed_by(commits))
        _compare(diff, repository, repository.blobs(repository.parent(commits[0]), paths), commits[-1], paths)


def add_working_tree(diff: Diff, repository: ProjectRepository, work: Work, head: str | None) -> None:
    """Adds the working tree's changes, for a session that has only just ended.

    That takes in what commands changed, but not what was dirty before.
    """
    named = _usable(work.files)
    ignored = repository.ignored(named)
    own = _usable([*(path for path in named if path not in ignored), *repository.changed_by(work.commits)])
    base = (
        repository.parent(work.commits[0])
        if work.commits
        else work.base or repository.commit_before(work.started) or head
    )
    # Other files are compared with HEAD, so that what a pull or a checkout brought is not taken for work.
    touched = _touched(repository, work.started) if work.ran_commands else []
    others = _usable(path for path in touched if path not in own and path not in work.others)
    _compare(diff, repository, repository.blobs(base, own) | repository.blobs(head, others), None, [*own, *others])


def _usable(paths: Iterable[str]) -> list[str]:
    usable = (path for path in paths if not has_control_characters(path) and ".git" not in path.lower().split("/"))
    return list(dict.fromkeys(usable))[:_MOST_FILES]


def _touched(repository: ProjectRepository, since: float) -> list[str]:
    """Tracked files that were written or removed since then, the latest first."""
    times = {path: _modified(f"{repository.root}/{path}") for path in [*repository.staged(), *repository.tracked()]}
    return sorted((path for path, at in times.items() if at >= since - _CLOCK_SLACK), key=lambda path: -times[path])


def _modified(path: str) -> float:
    """Returns when a file was last changed, or its nearest folder if the file is gone."""
    while True:
        try:
            return os.lstat(path).st_mtime
        except OSError:
            if path == (path := os.path.dirname(path)):
                return 0


def _compare(
    diff: Diff, repository: ProjectRepository, old: dict[str, tuple[str, int]], commit: str | None, paths: list[str]
) -> None:
    """Adds how these files differ between the `old` blobs and a commit, or else the working tree."""
    new = repository.blobs(commit, paths)
    disk = {} if commit else {path: size for path in paths if (size := _size(repository.root, path)) is not None}
    if commit:
        paths = [path for path in paths if old.get(path) != new.get(path)]
    else:
        paths = [
            path for path in paths if path in disk or (path in old and not os.path.lexists(repository.root / path))
        ]
    filtered, room, readable = repository.filtered(paths), _MOST_READ, []
    for path in paths:
        sizes = [old[path][1] if path in old else 0, new[path][1] if path in new else disk.get(path, 0)]
        if path in filtered:
            diff.leave_out(path, "git stores it through a filter")
        elif max(sizes) <= FILE_BYTES and sum(sizes) <= room:
            room -= sum(sizes)
            readable.append(path)
        elif commit or sizes[0] != sizes[1]:
            diff.leave_out(path, "it is too large")
    stored = repository.contents([blobs[path][0] for path in readable for blobs in (old, new) if path in blobs])
    for path in readable:
        with suppress(OSError, KeyError):
            before = stored[old[path][0]] if path in old else None
            after = stored[new[path][0]] if path in new else _read(repository.root / path) if path in disk else None
            if before != after and b"\0" in (before or b"") + (after or b""):
                diff.leave_out(path, "it is binary")
            else:
                diff.add(path, _text(before), _text(after))


def _size(root: Path, path: str) -> int | None:
    """Returns a file's size, or None unless it is a regular file that is reached through no link."""
    try:
        status = os.lstat(root / path)
    except (OSError, ValueError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) and (root / path).resolve() == root / path else None


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(FILE_BYTES)


def _text(data: bytes | None) -> str | None:
    """Decodes a file with LF endings, since git may keep LF where the checkout has CRLF."""
    return None if data is None else data.decode(errors="replace").replace("\r\n", "\n")
