"""Reading a note from the disk, and having history know that state."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass

from vault_memory.errors import Unavailable
from vault_memory.model.paths import NotePath
from vault_memory.vault.disk import files
from vault_memory.vault.history.history import EXTERNAL, Head
from vault_memory.vault.history.sessions import is_session, session_head
from vault_memory.vault.reading.readable import ReadableVault


@dataclass(frozen=True)
class Current:
    """A note as it is on disk, already in history unless it is a working-memory session."""

    path: NotePath
    text: str
    file: files.Snapshot
    head: Head


def current(vault: ReadableVault, path: NotePath, *, is_file: bool = False) -> Current | None:
    """Reads a note and has history record it. `is_file` says that the caller has just found a regular file there."""
    if not vault.access.sees(path):
        return None
    try:
        return _current(vault, path, is_file)
    except files.NotDownloaded:
        # Other notes must not wait for this one's download, so it happens outside the lock.
        with files.reported_for(path.wire):
            files.fetch(vault.root / path)
        return _current(vault, path, is_file)


def _current(vault: ReadableVault, path: NotePath, is_file: bool) -> Current | None:
    with files.reported_for(path.wire), vault.folder.disk_lock:
        found = files.snapshot(f"{vault.root}/{path}") if is_file else None
        if found is None and vault.folder.kind_at(path) == "file":
            found = files.snapshot(f"{vault.root}/{path}")
        if found is None:
            # The indexer records that later, if history cannot now.
            with suppress(sqlite3.Error):
                vault.observer.observe(path, None)
            return None
        text = files.decode(found.data)
        if is_session(path, found.data):
            return Current(path, text, found, session_head(path, found.data, EXTERNAL, found.stat.st_mtime))
        try:
            head = vault.observer.observe(path, found)
        except sqlite3.OperationalError as error:
            message = (
                f"History cannot record {path.wire}: {error}. Nothing was changed. Free some disk space and retry."
            )
            raise Unavailable(message) from error
        assert head
        return Current(path, text, found, head)
