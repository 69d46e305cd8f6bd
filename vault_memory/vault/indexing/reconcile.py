"""The one way into history, the catalog and the indexes: look at these files, and bring all four into line."""

import logging
import os
import stat
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from vault_memory.errors import Unavailable, VaultError
from vault_memory.index.keyword import KeywordIndex
from vault_memory.model.paths import NotePath
from vault_memory.model.times import to_milliseconds
from vault_memory.notes.formats import FORMATS
from vault_memory.system.placeholders import is_placeholder
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.markings import marking_in
from vault_memory.vault.catalog.portions import UNFINISHED, split, thin_out
from vault_memory.vault.catalog.records import bare_record, record_of
from vault_memory.vault.catalog.rows import Rows, rows_of
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.disk.files import Snapshot, decode, reported_for, snapshot
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.observer import Observer, Sightings
from vault_memory.vault.history.sessions import is_session, is_session_place
from vault_memory.vault.indexing.commits import Commits
from vault_memory.vault.indexing.document_texts import DocumentTexts
from vault_memory.vault.indexing.large_notes import LARGE_BYTES, LargeNotes
from vault_memory.vault.indexing.parser_process import Records, Source
from vault_memory.vault.indexing.survey import IN_THE_CLOUD, lasting_signature
from vault_memory.vault.indexing.vectors.meaning import Meaning

log = logging.getLogger(__name__)

_CONFLICT = "It is a conflict copy. Merge what you need into the original, then delete it."
_BATCH_BYTES = 2**18


@dataclass(frozen=True)
class _Sighting:
    path: NotePath
    status: os.stat_result | None = None
    """None if the file is gone or excluded."""
    content: Snapshot | None = None
    at: float = field(default_factory=time.time, kw_only=True)
    problem: str | None = None
    is_absent: bool = False
    is_passing: bool = False
    """Whether the problem may end with no change to the file, as when another program lets go of it."""


class Reconciler:
    def __init__(
        self,
        folder: VaultFolder,
        observer: Observer,
        catalog: Catalog,
        keyword: KeywordIndex,
        documents: DocumentTexts,
        commits: Commits,
        meaning: Meaning,
        large: LargeNotes,
    ) -> None:
        self._folder, self._observer, self._catalog, self._keyword = folder, observer, catalog, keyword
        self._documents, self._commits, self._meaning, self._large = documents, commits, meaning, large

    def reconcile(self, paths: Sequence[NotePath], parsed: Records, *, urgent: bool) -> int:
        """Takes the paths in order until it has read a batch's worth, and gives how many it took. For one thread.

        `parsed` has the records that were made ahead. A large note that has none is left to `LargeNotes`.
        """
        sightings, size, taken = [], 0, 0
        with self._folder.disk_lock:
            ignored = self._folder.exclusions.ignored_among(paths)
            while taken < len(paths) and size <= _BATCH_BYTES:
                if sighting := self._look(paths[taken], ignored):
                    sightings.append(sighting)
                    size += len(sighting.content.data) if sighting.content else 0
                taken += 1
            heads = self._observer.observe_all(_for_history(sightings))
        # A file that has gone to the cloud stays in the indexes as it was.
        sightings = [one for one in sightings if one.problem != IN_THE_CLOUD or not self._catalog.entry(one.path)]
        small = []
        for sighting in sightings:
            if sighting.content and (source := self._large_source(sighting.path, sighting.content, parsed)):
                self._large.add(source, sighting.content.data, partial(self._index_large, sighting, heads, urgent))
            else:
                small.append(sighting)
        self._index(small, heads, urgent, parsed)
        self._large.drop(sighting.path for sighting in small)
        return taken

    def _large_source(self, path: NotePath, content: Snapshot, parsed: Records) -> Source | None:
        """None for a file to be indexed at once. That includes one that has just been hidden or marked as secret."""
        if len(content.data) < LARGE_BYTES or not path.is_versioned:
            return None
        source = Source(path, content.digest, not self._folder.exclusions.hides(path))
        if source in parsed or self.is_indexed(source):
            return None
        if (entry := self._catalog.entry(path)) and entry.stamp:
            is_marked = self._catalog.privacy(entry.id) == "shared" and marking_in(decode(content.data))
            return None if is_marked or not source.listed else source
        return source

    def _index(
        self, sightings: list[_Sighting], heads: dict[NotePath, Head | None], urgent: bool, parsed: Records
    ) -> None:
        records = [self._record(sighting, parsed) for sighting in sightings]
        with self._catalog.database.transaction():
            for sighting, record in zip(sightings, records, strict=True):
                self._publish(sighting, heads.get(sighting.path), record, urgent)

    def _index_large(
        self, sighting: _Sighting, heads: dict[NotePath, Head | None], urgent: bool, parsed: Records
    ) -> Iterator[None]:
        """As `_index`, but it yields between portions of the note's rows, and may be given up there."""
        catalog, path, record = self._catalog, sighting.path, self._record(sighting, parsed)
        if not (record and record.analysed):
            with catalog.database.transaction():
                self._publish(sighting, heads.get(path), record, urgent)
            return
        if (entry := catalog.entry(path)) and entry.stamp:
            yield from thin_out(catalog, entry.id)
        first, rest = split(record)
        with catalog.database.transaction():
            self._publish(sighting, heads.get(path), first, urgent)
            entry = catalog.entry(path)
            assert entry
            catalog.restamp(entry.id, UNFINISHED)
        for portion in rest:
            yield
            catalog.add_rows(entry.id, portion)
        with catalog.database.transaction():
            catalog.restamp(entry.id, record.analysed.stamp)
            self._meaning.changed(entry.id, urgent=urgent)

    def _look(self, path: NotePath, ignored: set[str]) -> _Sighting | None:
        """None if it cannot be told whether the file is there. Nothing then changes, and the survey says why."""
        folder, file = self._folder, f"{self._folder.root}/{path}"
        try:
            status = os.stat(file) if folder.kind_at(path) == "file" else None
        except FileNotFoundError:
            return self._look(path, ignored)
        except (OSError, Unavailable):
            return None
        if status is None or not stat.S_ISREG(status.st_mode):
            return _Sighting(path, is_absent=True)
        if path in ignored:
            return _Sighting(path)
        folder.mounts.remember(file.rpartition("/")[0], status.st_dev)
        if path.kind == "file":
            return _Sighting(path, status)
        if is_placeholder(status):
            return _Sighting(path, status, problem=IN_THE_CLOUD, is_passing=True)
        try:
            with reported_for(path.wire):
                content = snapshot(file)
            if content is None:
                return self._look(path, ignored)
            if path.is_versioned:
                decode(content.data)
        except VaultError as error:
            return _Sighting(path, status, problem=error.message, is_passing=isinstance(error, Unavailable))
        return _Sighting(path, content.stat, content)

    def is_indexed(self, source: Source) -> bool:
        """Whether the catalog and the keyword index already have this content."""
        with self._catalog.database.lock:
            if not (entry := self._catalog.entry(source.path)):
                return False
            stamp = self._keyword.stamps[entry.id] if source.listed else 0
        return (entry.stamp, entry.digest, bool(entry.stamp)) == (stamp, source.digest, source.listed)

    def _record(self, sighting: _Sighting, parsed: Records) -> Rows | None:
        """None if the catalog already has this content, or the file is gone."""
        path, content = sighting.path, sighting.content
        if content is None:
            return sighting.status and _bare(path, sighting.problem or (_CONFLICT if is_conflict_copy(path) else None))
        listed = not self._folder.exclusions.hides(path)
        if self.is_indexed(source := Source(path, content.digest, listed)):
            return None
        try:
            if not (record := parsed.get(source)):
                text = self._text_of(path, content) if listed or not path.is_document else None
                made = bare_record(path) if text is None else record_of(path, text, content.digest, listed=listed)
                record = rows_of(path, made)
        except VaultError as error:
            return _bare(path, error.message if listed else None)
        except Exception as error:
            # One file that trips a parser must not stop the rest from being indexed.
            log.exception("Cannot index %s", path)
            return _bare(path, f"It could not be indexed ({error!r}). Please report this.")
        return record._replace(problem=_CONFLICT) if is_conflict_copy(path) and not record.problem else record

    def _text_of(self, path: NotePath, content: Snapshot) -> str | None:
        """None for a document whose text is still being extracted."""
        if path.is_document:
            return self._documents.text(path, content.digest)
        return FORMATS[path.kind].as_markdown(decode(content.data))

    def _publish(self, sighting: _Sighting, head: Head | None, record: Rows | None, urgent: bool) -> None:
        path, status, catalog = sighting.path, sighting.status, self._catalog
        if status is None:
            note = catalog.remove(path)
        else:
            signature = lasting_signature(status, sighting.at, hidden=self._folder.exclusions.hides(path))
            changed, data = to_milliseconds(status.st_mtime), sighting.content.data if sighting.content else None
            first_seen, updated = self._commits.dates(path, data, head.first_seen if head else changed, changed)
            if record is None:
                if entry := catalog.entry(path):
                    catalog.touch(entry.id, signature, updated, first_seen)
                return
            digest = sighting.content.digest if sighting.content else None
            awaited = self._documents.is_pending(path) and not record.analysed
            signature = "" if awaited or sighting.is_passing else signature
            note = catalog.put(path, record, digest, signature, updated, first_seen)
        if note is not None:
            self._keyword.reserve(note + 1)
            analysed = record.analysed if record else None
            if analysed or self._keyword.stamps[note]:
                self._keyword.put(note, analysed)
                self._meaning.changed(note, urgent=urgent)


def _bare(path: NotePath, problem: str | None) -> Rows:
    return rows_of(path, bare_record(path, problem))


def _for_history(sightings: list[_Sighting]) -> Sightings:
    def has_history(path: NotePath, data: bytes) -> bool:
        # An editor that saves a session in place empties it first.
        return not (is_session(path, data) or (not data and is_session_place(path)))

    return {
        one.path: one.content
        for one in sightings
        if one.path.is_versioned and (one.is_absent or (one.content and has_history(one.path, one.content.data)))
    }
