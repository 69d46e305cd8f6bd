"""Following the vault's git repository, for the dates of its files. A checkout gives them all the same one."""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from vault_memory.errors import VaultError
from vault_memory.git.command import Git, without_credentials
from vault_memory.git.identity import checkout_at
from vault_memory.git.log import changes_between
from vault_memory.git.remote import Remote
from vault_memory.git.repository import Repository
from vault_memory.git.trees import blob_names, entries
from vault_memory.model.paths import has_control_characters
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.store.worker import Worker

log = logging.getLogger(__name__)

_TICK = 2.0
_PATIENCE = 5.0
_WATCHED = ("HEAD", "logs/HEAD", "index", "config")


@dataclass(frozen=True)
class Home:
    """The repository that the vault is in."""

    repository: Repository
    branch: str | None
    remote: str | None
    """The remote's address, without any credentials."""


class Commits:
    def __init__(self, root: Path, catalog: Catalog, redated: Callable[[Iterable[str]], object]) -> None:
        """`redated` is told of the files whose dates have changed."""
        self._root, self._catalog, self._redated = root, catalog, redated
        self._lock = threading.Lock()
        self._stamp: object = None
        self._looked = threading.Event()
        self.home: Home | None = None
        self.worker = Worker("commits", self._step)

    def wait(self) -> None:
        """Waits for the first look at the repository.

        In a long history that may end later, and the dates then follow.
        """
        if not self._looked.wait(_PATIENCE):
            self._looked.set()

    def dates(self, path: str, data: bytes | None, first_seen: float, changed: float) -> tuple[float, float]:
        """When the file was created and last changed. What git wrote dates from its commit."""
        row = self._catalog.database.row("SELECT created, updated, blob FROM commits WHERE file = ?", path)
        if row is None:
            return first_seen, changed
        created, updated, blob = row
        is_committed = data is not None and blob in blob_names(data, blob)
        return min(first_seen, created), min(changed, updated) if is_committed else changed

    def _step(self) -> float:
        if self._current_stamp() != self._stamp:
            self.follow(Git(self._root, stopping=self.worker.stopping))
        return _TICK

    def _current_stamp(self) -> object:
        if self.home is None:
            root = self._root
            return checkout_at(root) is not None, os.path.lexists(root / ".git" / "config")
        found = (self.home.repository.own_folder / name for name in _WATCHED)
        return [os.path.exists(file) and file.stat().st_mtime_ns for file in found]

    def follow(self, git: Git) -> None:
        with self._lock:
            try:
                self._stamp, repository = self._current_stamp(), Repository.around(git)
                self.home = _home_in(repository) if repository else None
                self._learn(repository, repository.head() if repository else None)
            except VaultError as error:
                log.info("The dates of commits are not known: %s", error)
            finally:
                self._looked.set()

    def _learn(self, repository: Repository | None, head: str | None) -> None:
        database = self._catalog.database
        if (last := database.value("SELECT commit_id FROM basis")) == head:
            return
        before = {row[0]: row for row in database.rows("SELECT file, created, updated, blob FROM commits")}
        after = {}
        if repository and head:
            onward = last and repository.common_ancestor(last, head) == last
            dates = {file: (row[1], row[2]) for file, row in before.items()} if onward else {}
            after = _rows(repository, last if onward else None, head, dates)
        changed = [file for file in before.keys() | after.keys() if before.get(file) != after.get(file)]
        with database.transaction():
            database.run_each("DELETE FROM commits WHERE file = ?", ([file] for file in changed))
            database.run_each("INSERT INTO commits VALUES (?,?,?,?)", (after[f] for f in changed if f in after))
            # Without its signature a file is looked at again, even after a crash.
            database.run_each("UPDATE files SET signature = '' WHERE file = ?", ([file] for file in changed))
            database.run("UPDATE basis SET commit_id = ?", head)
        if self._looked.is_set():
            self._redated(file for file in changed if self._catalog.entry(file))


def _home_in(repository: Repository) -> Home:
    branch = repository.branch()
    remote = Remote.of(repository, branch) if branch and not repository.prefix else None
    return Home(repository, branch, without_credentials(remote.url) if remote else None)


def _rows(
    repository: Repository, last: str | None, head: str, dates: dict[str, tuple[int, int]]
) -> dict[str, tuple[str, int, int, str]]:
    cut = len(repository.prefix)
    for commit in changes_between(repository.git, last, head, repository.pathspec):
        at, arrived = commit.at, {}
        for change in (change for change in commit.changes if change.new):
            created, updated = dates.get(change.old_path[cut:], (at, at)) if change.old else (at, at)
            arrived[change.path[cut:]] = (min(created, at), updated if change.old == change.new else max(updated, at))
        dates |= arrived
    files = {path[cut:]: entry for path, entry in entries(repository.git, head, repository.pathspec).items()}
    known = (file for file in files if file in dates and not has_control_characters(file))
    return {file: (file, *dates[file], files[file].blob) for file in known}
