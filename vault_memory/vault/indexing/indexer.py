"""Deciding what to reconcile next: our own saves and a person's edits first, then bulk work."""

import logging
import os
import threading
import time
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from vault_memory.git.command import Git
from vault_memory.index.damage import Damaged
from vault_memory.index.keyword import KeywordIndex
from vault_memory.model.paths import NotePath, folders_above, has_control_characters
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.disk.files import is_in_cloud
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.history.history import History
from vault_memory.vault.history.observer import Observer
from vault_memory.vault.indexing.commits import Commits
from vault_memory.vault.indexing.document_texts import DocumentTexts
from vault_memory.vault.indexing.large_notes import CALLER, Awaited, LargeNotes
from vault_memory.vault.indexing.parsers import LOOK_AHEAD, Parsers
from vault_memory.vault.indexing.reconcile import Reconciler
from vault_memory.vault.indexing.survey import IN_THE_CLOUD, Survey
from vault_memory.vault.indexing.vectors.loading import Loader
from vault_memory.vault.indexing.vectors.meaning import Meaning
from vault_memory.vault.store.database import is_damage
from vault_memory.vault.store.worker import Worker

log = logging.getLogger(__name__)

_BATCH = 50
_FEW = 50
"""More changes at once than this are bulk work, such as a pull."""
_FILES_A_SECOND = 500
"""More files than can be indexed in a second, so a longer backlog is not worth waiting for."""
_PATIENCE, _PATIENCE_FOR_SAVES = 2.0, 60.0
_TURNS = 8
"""Bulk work gets one batch in this many, at least."""
_COMMIT_AT = 300_000
_QUIET = 2.0
_SAVES_WAIT = 0.5
"""Seconds, at most, before our own saves are indexed with no search asking."""
_BETWEEN_PORTIONS = 0.01
"""Seconds in which searches get the view lock while a large note is stored. A lock is not taken in turns."""


class Indexer:
    def __init__(
        self,
        folder: VaultFolder,
        history: History,
        observer: Observer,
        catalog: Catalog,
        keyword: KeywordIndex,
        load: Loader,
    ) -> None:
        self._folder, self._history, self._catalog, self._keyword = folder, history, catalog, keyword
        self._observer, self._view_lock = observer, catalog.database.lock
        self.documents = DocumentTexts(folder.root, folder.checkout.cache, self.saved)
        self.commits = Commits(folder.root, catalog, self.hint)
        self.meaning = Meaning(folder, catalog, keyword, lambda: self.building, load)
        self.worker = Worker("indexer", self._step)
        self.large = LargeNotes(self.worker.wake)
        self._reconciler = Reconciler(
            folder, observer, catalog, keyword, self.documents, self.commits, self.meaning, self.large
        )
        self.listening = threading.Event()
        """The watcher sets it once no change can pass unnoticed."""
        self._changed = threading.Condition()
        self._saved: dict[NotePath, int] = {}
        self._edited: dict[NotePath, int] = {}
        self._backlog: dict[NotePath, int] = {}
        """Each queue gives a path the ticket of its oldest change that is not yet indexed."""
        self._savers: dict[NotePath, set[str | None]] = {}
        self._tickets = self._turn = 0
        self._round: int | None = None
        """The last ticket that there was when the worker woke. None while it rests."""
        self._in_hand: dict[NotePath, int | None] = {}
        """The paths being reconciled, with the ticket of any change that came meanwhile."""
        self._surveyed = False
        self._rebuild_wanted = False
        self._purges: list[threading.Event] = []
        self._strays: dict[str, str] = {}
        self.packages: frozenset[str] = frozenset()
        """The folders that are left out because they hold installed packages."""
        self.last_change = time.time()
        self.survey_cost = 0.0
        """The CPU seconds that it last took to compare every file."""
        self.committer = Worker("keyword commits", self._commit)
        self.parsers = Parsers(folder, self._reconciler.is_indexed, self.worker.wake)

    @property
    def pending(self) -> int:
        with self._changed:
            urgent = sum(path not in self._backlog for path in {*self._saved, *self._edited, *self.large.paths})
            return urgent + len(self._backlog) + self.documents.pending

    @property
    def building(self) -> bool:
        """Whether a search could miss more than the last moment's edits."""
        return not self._surveyed or self._rebuild_wanted or bool(self._backlog or self.documents.pending)

    @property
    def purging(self) -> bool:
        return bool(self._purges)

    @property
    def unindexed(self) -> list[NotePath]:
        with self._changed:
            return [*self._saved, *self._edited, *self._backlog, *self.large.paths]

    @property
    def problems(self) -> dict[str, str]:
        return dict(self._strays)

    def saved(self, paths: Iterable[NotePath]) -> None:
        """Queues the files that we changed. `catch_up` will not return before they are indexed."""
        with self._changed:
            self._enqueue(self._saved, paths := list(paths))
            for path in paths:
                self._savers.setdefault(path, set()).add(CALLER.get())

    def hint(self, paths: Iterable[str]) -> list[str]:
        """Something may have happened at these files or folders. Returns those that are folders."""
        stale, folders = [], []
        for path in dict.fromkeys(self._worth_a_look(paths)):
            is_folder = os.path.isdir(self._folder.root / path) and (not path or self._folder.names.exactly(path))
            if is_folder:
                folders.append(path)
            if path:
                stale.append(NotePath(path))
            exists = is_folder and not (path and self._folder.exclusions.matches(path, folder=True))
            try:
                stale += self._survey(path, self._catalog.signatures(path), exists=exists)
            except Exception as error:
                if not self.heal(error):
                    raise
                # The rebuild looks at every file.
                break
        # A file that has come may be one that has gone, under a new name.
        stale.sort(key=lambda path: not os.path.lexists(f"{self._folder.root}/{path}"))
        self._enqueue(self._edited if len(stale) <= _FEW else self._backlog, stale)
        if stale:
            self.worker.wake()
        return folders

    def _worth_a_look(self, paths: Iterable[str]) -> Iterator[str]:
        """A folder of packages stands for all that is in it, since any such change may make it one or end that."""
        for path in paths:
            # Our own save needs no hint, and indexing it now would only slow the next save down.
            if not (has_control_characters(path) or self._is_waiting(path)):
                known = (folder for folder in folders_above(path) if folder in self.packages)
                yield self._folder.exclusions.packages_around(path) or next(known, path)

    def _is_waiting(self, path: str) -> bool:
        if any(path in paths for paths in list(self._folder.being_changed.values())):
            return True
        with self._changed:
            return path in self._saved and path not in self._in_hand and os.path.isfile(f"{self._folder.root}/{path}")

    def _survey(self, folder: str, known: dict[str, str], *, exists: bool) -> list[NotePath]:
        survey, started = Survey(self._folder), time.thread_time()
        stale = survey.stale(known, folder, exists=exists)
        if not folder:
            self.survey_cost = time.thread_time() - started
        with self._changed:
            inside = f"{folder}/" if folder else ""
            self.packages = frozenset(p for p in self.packages if not f"{p}/".startswith(inside)) | survey.packages
            if self._strays or survey.problems:
                kept = {path: text for path, text in self._strays.items() if not f"{path}/".startswith(inside)}
                # An event for a file says nothing of whether it has come back from the cloud.
                if self._strays.get(folder) == IN_THE_CLOUD and is_in_cloud(self._folder.root / folder):
                    kept[folder] = IN_THE_CLOUD
                self._strays = kept | survey.problems
        return stale

    def _enqueue(self, queue: dict[NotePath, int], paths: Iterable[NotePath]) -> None:
        with self._changed:
            self._tickets += 1
            for path in paths:
                queue.setdefault(path, self._tickets)
                if path in self._in_hand:
                    self._in_hand[path] = self._in_hand[path] or self._tickets

    def catch_up(self, *, patience: float = _PATIENCE, large: Awaited = "saved") -> bool:
        """Waits for our own saves to be indexed, and some seconds for the rest. Returns whether nothing is missing.

        Of large notes, only those that `large` names are waited for, and count as missing.
        """
        is_caught_up = self._catch_up(patience)
        return self.large.wait(large, 0 if self.worker.failure else _PATIENCE_FOR_SAVES) and is_caught_up

    def _catch_up(self, patience: float) -> bool:
        with self._changed:
            if not (self._saved or self._edited or self.building):
                return True
            self.worker.wake()
            last = self._tickets

            def saves_indexed() -> bool:
                return bool(self.worker.failure) or min(self._saved.values(), default=last + 1) > last

            def idle() -> bool:
                # In a busy vault some later edit is always waiting.
                edits_indexed = min(self._edited.values(), default=last + 1) > last
                return self._surveyed and edits_indexed and not (self._rebuild_wanted or self._backlog)

            self._changed.wait_for(saves_indexed, _PATIENCE_FOR_SAVES)
            self._changed.wait_for(lambda: idle() or len(self._backlog) > _FILES_A_SECOND * patience, patience)
            return not self.building and not self.worker.failure

    def catch_up_with_disk(self) -> bool:
        """As `catch_up`, but it compares every file first, and waits longer."""
        self.hint([""])
        self._catch_up(_PATIENCE_FOR_SAVES)
        has_large = self.large.wait("all", 0 if self.worker.failure else _PATIENCE_FOR_SAVES)
        return has_large and self._surveyed and not (self._backlog or self._rebuild_wanted or self.worker.failure)

    def rebuild(self) -> None:
        """Throws away the catalog and the keyword index, and reads every file again."""
        self._rebuild_wanted = True
        self.worker.wake()

    def heal(self, error: BaseException) -> bool:
        """Starts a rebuild if the error is a damaged store's, and says whether it was."""
        if damaged := isinstance(error, Damaged) or is_damage(error):
            log.warning("Rebuilding the index: %s", error)
            self.rebuild()
        return damaged

    def purge(self) -> None:
        """Rids the catalog's and keyword index's files of removed text. In a large vault it finishes later."""
        self._catalog.database.scrub()
        self._purges.append(done := threading.Event())
        self.committer.wake()
        done.wait(_PATIENCE)

    def _step(self) -> float | None:
        try:
            return self._work()
        except Exception as error:
            self.heal(error)
            raise
        finally:
            with self._changed:
                self._changed.notify_all()

    def _work(self) -> float | None:
        if self._rebuild_wanted:
            self._surveyed = self._rebuild_wanted = False
            self.large.drop(self.large.paths)
            self._history.set_aside_if_damaged()
            self._keyword.reset()
            self._catalog.reset(self._history.identity)
            self.commits.follow(Git(self._folder.root, stopping=self.worker.stopping))
        if not self._surveyed:
            self.commits.wait()
            known = self._catalog.signatures("")
            disagreements = self._disagreements(known)
            # What changes before the watcher listens must be found by this survey.
            self.listening.wait()
            self._enqueue(self._backlog, [*self._survey("", known, exists=True), *disagreements])
            if not self._backlog:
                self._observer.end_first_scan()
            self._surveyed = True
            self.meaning.compare()
            return 0
        if has_advanced := self.large.advance():
            self.last_change = time.time()
            self.committer.wake()
        with self._changed:
            upcoming, backlog = list(islice(self._backlog, LOOK_AHEAD)), len(self._backlog)
        ready = [] if self.large.is_full else self.parsers.ready(upcoming, backlog)
        with self._changed:
            queue = self._next_queue(has_bulk=bool(ready))
            batch = list(islice(ready if queue is self._backlog else queue, _BATCH)) if self._goes_on() else []
            self._in_hand = dict.fromkeys(batch)
        if not batch:
            return _BETWEEN_PORTIONS if has_advanced else _SAVES_WAIT
        taken = self._reconciler.reconcile(batch, self.parsers.records(batch), urgent=queue is not self._backlog)
        if queue is self._backlog and taken == len(queue):
            self._observer.end_first_scan()
        with self._changed:
            for path in batch[:taken]:
                del queue[path]
                if queue is self._saved:
                    self.large.saved_by(path, self._savers[path] if self._in_hand[path] else self._savers.pop(path))
                if ticket := self._in_hand[path]:
                    queue[path] = ticket
        earlier, self.last_change = self.last_change, time.time()
        # Soon after another change, the committer is waiting for quiet and will look again by itself.
        if queue is self._backlog or not 0 <= self.last_change - earlier < _QUIET:
            self.committer.wake()
        if queue is self._backlog:
            self.parsers.forget(batch[:taken])
            if not queue:
                self.parsers.close()
            self._commit_if_full(2 * _COMMIT_AT)
        return 0

    def _goes_on(self) -> bool:
        """Saves that came during this round wait for the next, as indexing them one by one would slow their writer."""
        began = self._tickets if self._round is None else self._round
        is_due = bool(self._edited or self._backlog) or min(self._saved.values(), default=began + 1) <= began
        self._round = began if is_due else None
        return is_due

    def _next_queue(self, *, has_bulk: bool) -> dict[NotePath, int]:
        """By urgency, but saves that never stop must not keep the others waiting for ever."""
        waiting = [queue for queue in (self._saved, self._edited, self._backlog) if queue]
        self._turn = (self._turn + 1) % _TURNS if len(waiting) > 1 else 1
        if has_bulk and not self._turn:
            return self._backlog
        urgent = (queue for queue in waiting if queue is not self._backlog)
        return min(urgent, key=lambda queue: min(queue.values()), default=self._backlog)

    def _disagreements(self, known: Container[str]) -> list[NotePath]:
        """The files on which the stores differ, as after a crash or with the cache deleted."""
        with self._view_lock:
            notes, stamps = self._catalog.stamps()
            self._keyword.reserve(self._catalog.last_number + 1)
            held = self._keyword.stamps.copy()
            entries = self._catalog.entries(notes[held[notes] != stamps].tolist())
            held[notes] = 0
            for note in held.nonzero()[0].tolist():
                self._keyword.put(note, None)
        unknown = (NotePath(path) for path in self._history.present_files() if path not in known)
        return [*(entry.path for entry in entries), *unknown]

    def _commit_if_full(self, size: int) -> bool:
        with self._view_lock:
            full = self._keyword.uncommitted >= size
        if full:
            self._keyword.commit()
        return full

    def _commit(self) -> float | None:
        try:
            if purges := list(self._purges):
                self._keyword.commit(purge=True)
                for done in purges:
                    self._purges.remove(done)
                    done.set()
            if self._commit_if_full(_COMMIT_AT):
                return 0
            if (quiet := time.time() - self.last_change) < _QUIET:
                return min(_QUIET, _QUIET - quiet)
            self._keyword.commit()
        except Damaged as error:
            self.heal(error)
            raise
        return None
