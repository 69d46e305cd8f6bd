"""The one way onto the disk for a note's text."""

import logging
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

from vault_memory.errors import Conflict, InvalidPath, TooLarge, Unavailable
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE, is_private
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.disk import files
from vault_memory.vault.disk.checkout import keep_out_of_git
from vault_memory.vault.history.history import EXTERNAL, Head
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session, is_session_place, session_head
from vault_memory.vault.reading.parents import SOURCE, Inherited, inherited, take_over

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_TRIES = 20
_TAKING_OVER = "inherited"


class Outrun(Conflict):
    """The file changed during every try. A later one may succeed."""


@dataclass(frozen=True)
class Current:
    """A note as it is on disk, already in history unless it is a working-memory session."""

    path: NotePath
    text: str
    file: files.Snapshot
    head: Head


@dataclass(frozen=True)
class Saved:
    path: NotePath
    action: Literal["created", "updated", "unchanged"]
    version: int
    previous_version: int | None = None
    warnings: list[str] = field(default_factory=list)
    head: Head | None = None
    """None if history has not recorded it."""


def current(vault: "Vault", path: NotePath) -> Current | None:
    with files.reported_for(path.wire), vault.disk_lock:
        found = files.snapshot(vault.root / path) if vault.names.exactly(path) else None
        if found is None:
            vault.require_root()
            return None
        text = files.decode(found.data)
        if is_session(path, found.data):
            return Current(path, text, found, session_head(path, found.data, EXTERNAL, found.stat.st_mtime))
        try:
            return Current(path, text, found, vault.history.observe(path, found, vault.names.exactly))
        except sqlite3.OperationalError as error:
            message = (
                f"History cannot record {path.wire}: {error}. Nothing was changed. Free some disk space and retry."
            )
            raise Unavailable(message) from error


def prepare_place(vault: "Vault", path: str) -> None:
    """Before anything new lands at `path`."""
    if is_private(path):
        keep_out_of_git(vault.root / PRIVATE)
    if (folder := NotePath(path).folder) and vault.exclusions.ignores(folder, folder=True):
        # No survey comes here to clean up after a write that was killed. That was an earlier owner's, so once will do.
        swept: set[str] = vault.kept(prepare_place, set)
        if folder not in swept:
            files.remove_abandoned(vault.root / folder)
            swept.add(folder)


def put_attachment(
    vault: "Vault", source: str, path: NotePath, data: bytes, before: files.Snapshot | None = None
) -> bool:
    """Writes a file that is no note. False if it is no longer as `before` found it; None expects no file."""
    if before is None:
        vault.names.require_creatable(path)
    prepare_place(vault, path)
    target = vault.root / path
    with (
        files.new_folders(target.parent),
        files.staged(target, data, before.stat if before else None) as temporary,
        vault.disk_lock,
    ):
        written = files.put_in_place(temporary, target, before.data if before else None)
        files.sync_folder(target.parent)
        if written and path.lower().endswith(".canvas") and data.decode(errors="replace").encode() == data:
            vault.history.record(path, data, source)
        elif written:
            action = "updated" if before else "created"
            vault.history.journal.append(Writer(source), action, path, digest=files.digest_of(data))
    return written


def save(
    vault: "Vault",
    source: str,
    path: NotePath,
    compute: Callable[[Current | None], str],
    *,
    action: str | None = None,
    writer: Writer | None = None,
) -> Saved:
    """Gives the note the text that `compute` makes of its current state. It may be called again if that changes.

    In a branch, a note that only the parent has starts from the parent's text.
    """
    with files.reported_for(path.wire), vault.note_lock(path):
        for _ in range(_TRIES):
            before = current(vault, path)
            if before is None:
                if vault.names.exactly(path) and not (vault.root / path).is_file():
                    raise InvalidPath(f"/{path} is a folder or a special file. Choose another name.")
                vault.names.require_creatable(path)
            origin = None if before or is_session_place(path) else inherited(vault, path)
            basis = _as_current(vault, path, origin) if origin else before
            data = (text := compute(basis)).encode()
            if basis and data == basis.file.data and not (origin and action == _TAKING_OVER):
                return Saved(path, "unchanged", basis.head.version, head=basis.head)
            if len(data) > FILE_BYTES:
                raise TooLarge(f"{path.wire} would grow past {FILE_BYTES // 2**20} MB. Start another note.")
            require_changeable(vault, path, basis.text if basis else None, text)
            if saved := _commit(vault, source, path, data, before, origin, action, writer):
                vault.indexer.saved([path])
                return saved
        raise Outrun(f"Another program keeps changing {path.wire}, so nothing was written. Retry in a moment.")


def _as_current(vault: "Vault", path: NotePath, origin: Inherited) -> Current:
    file, now = files.Snapshot(origin.text.encode(), vault.root.stat()), time.time()
    return Current(path, origin.text, file, Head(0, path, "present", origin.version, file.digest, SOURCE, now, now))


def take_from_parent(vault: "Vault", source: str, path: NotePath) -> None:
    """Gives a branch its own copy of a note that only its parent has, so that it can be moved or deleted."""
    if not is_session_place(path) and (origin := inherited(vault, path)):
        save(vault, source, path, lambda note: note.text if note else origin.text, action=_TAKING_OVER)


def _commit(
    vault: "Vault",
    source: str,
    path: NotePath,
    data: bytes,
    before: Current | None,
    origin: Inherited | None,
    action: str | None,
    writer: Writer | None,
) -> Saved | None:
    """None if the file is no longer as `before` found it."""
    target = vault.root / path
    if before:
        files.require_writable(target, before.file.stat)
    prepare_place(vault, path)
    with (
        files.new_folders(target.parent),
        vault.names.writing(path),
        files.staged(target, data, before.file.stat if before else None) as temporary,
        vault.disk_lock,
    ):
        keep, written = partial(vault.stragglers.watch, path), temporary.stat().st_mtime
        if not files.put_in_place(temporary, target, before.file.data if before else None, keep):
            return None
        files.sync_folder(target.parent)
        previous = before.head.version if before else origin.version if origin else None
        saved = Saved(path, "updated" if previous else "created", (previous or 0) + 1, previous)
        if is_session(path, data):
            return Saved(path, saved.action, session_head(path, data, source, time.time()).version, previous)
        try:
            with vault.history.database.transaction():
                if origin:
                    take_over(vault, path, origin)
                head = vault.history.record(
                    path, data, source, action=action or saved.action, writer=writer, written=written
                )
        except sqlite3.Error as error:
            log.exception("Cannot record %s", path)
            saved.warnings.append(f"The note is saved, but history could not record it yet: {error}.")
            return saved
    if vault.exclusions.ignores(path) or vault.exclusions.hides(path):
        saved.warnings.append("The note is saved, but it is excluded from search and listings.")
    return Saved(path, saved.action, head.version, previous, saved.warnings, head)
