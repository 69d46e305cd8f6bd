"""The one way into history, the catalog and the indexes: look at these files, and bring all four into line."""

import logging
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.model.times import to_milliseconds
from vault_memory.notes.canvas import canvas_text
from vault_memory.vault.catalog.records import Record, bare_record, kind_of, record_of
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.disk.files import Snapshot, decode, reported_for, snapshot
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.sessions import is_session, is_session_place
from vault_memory.vault.indexing.survey import lasting_signature

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)

_CONFLICT = "It is a conflict copy. Merge what you need into the original, then delete it."
_BATCH_BYTES = 2**18


@dataclass(frozen=True)
class _Sighting:
    path: NotePath
    status: os.stat_result | None = None
    """None if it is gone."""
    content: Snapshot | None = None
    first_seen: float | None = None
    problem: str | None = None


def reconcile(vault: "Vault", paths: Sequence[NotePath], *, urgent: bool) -> int:
    """Takes the paths in order until it has read a batch's worth, and returns how many it took. For one thread only."""
    sightings, size = [], 0
    with vault.disk_lock, vault.history.database.transaction():
        for path in paths:
            sightings.append(sighting := _look(vault, path))
            size += len(sighting.content.data) if sighting.content else 0
            if size > _BATCH_BYTES:
                break
    records = [_record(vault, sighting) for sighting in sightings]
    with vault.catalog.database.transaction():
        for sighting, record in zip(sightings, records, strict=True):
            _publish(vault, sighting, record, urgent)
    return len(sightings)


def _look(vault: "Vault", path: NotePath) -> _Sighting:
    try:
        status = os.stat(vault.root / path) if vault.names.exactly(path) else None
    except OSError:
        status = None
    if status is None or not stat.S_ISREG(status.st_mode):
        vault.require_root()
        vault.history.removed(path, EXTERNAL)
        return _Sighting(path)
    if vault.exclusions.ignores(path):
        return _Sighting(path)
    if kind_of(path) == "file":
        return _Sighting(path, status)
    try:
        with reported_for(path.wire):
            content = snapshot(vault.root / path)
        if content is None:
            return _look(vault, path)
        if kind_of(path) == "pdf":
            return _Sighting(path, content.stat, content)
        decode(content.data)
    except VaultError as error:
        return _Sighting(path, status, problem=error.message)
    # An editor that saves a session in place empties it first.
    if is_session(path, content.data) or (not content.data and is_session_place(path) and not vault.history.head(path)):
        return _Sighting(path, content.stat, content)
    return _Sighting(path, content.stat, content, vault.history.observe(path, content, vault.names.exactly).first_seen)


def _record(vault: "Vault", sighting: _Sighting) -> Record | None:
    """None if the catalog already has this content, or the file is gone."""
    path, content = sighting.path, sighting.content
    if content is None:
        return sighting.status and bare_record(
            path, sighting.problem or (_CONFLICT if is_conflict_copy(path) else None)
        )
    listed = not vault.exclusions.hides(path)
    with vault.view_lock:
        entry = vault.catalog.entry(path)
        indexed = entry and entry.stamp == (vault.keyword.stamps[entry.id] if listed else 0)
    if entry and indexed and entry.digest == content.digest and bool(entry.stamp) == listed:
        return None
    try:
        text = text_of(vault, path, content) if listed or kind_of(path) != "pdf" else None
        record = bare_record(path) if text is None else record_of(path, text, content.digest, listed=listed)
    except VaultError as error:
        return bare_record(path, error.message if listed else None)
    except Exception as error:
        # One file that trips a parser must not stop the rest from being indexed.
        log.exception("Cannot index %s", path)
        return bare_record(path, f"It could not be indexed ({error!r}). Please report this.")
    return replace(record, problem=_CONFLICT) if is_conflict_copy(path) and not record.problem else record


def text_of(vault: "Vault", path: NotePath, content: Snapshot) -> str | None:
    """None for a PDF whose text is still being extracted."""
    if kind_of(path) == "pdf":
        return vault.pdfs.text(path, content.digest)
    return decode(content.data) if path.is_note else canvas_text(decode(content.data))


def _publish(vault: "Vault", sighting: _Sighting, record: Record | None, urgent: bool) -> None:
    path, status, catalog = sighting.path, sighting.status, vault.catalog
    if status is None:
        note = catalog.remove(path)
    else:
        signature = lasting_signature(status, hidden=vault.exclusions.hides(path))
        changed, data = to_milliseconds(status.st_mtime), sighting.content.data if sighting.content else None
        first_seen, updated = vault.commits.dates(path, data, sighting.first_seen or changed, changed)
        if record is None:
            if entry := catalog.entry(path):
                catalog.touch(entry.id, signature, updated, first_seen)
            return
        digest = sighting.content.digest if sighting.content else None
        awaited = vault.pdfs.is_pending(path) and not record.analysed
        note = catalog.put(path, record, digest, "" if awaited else signature, updated, first_seen)
    if note is not None:
        vault.keyword.reserve(note + 1)
        analysed = record.analysed if record else None
        if analysed or vault.keyword.stamps[note]:
            vault.keyword.put(note, analysed)
            vault.meaning.changed(note, urgent=urgent)
