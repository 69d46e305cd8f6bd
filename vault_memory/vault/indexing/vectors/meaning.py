"""Keeping the vector index in step with the catalog: recent edits at once, the rest in resumable batches."""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from vault_memory.config.settings import NO_MODEL, EmbeddingSettings, VectorSettings
from vault_memory.errors import Unavailable
from vault_memory.index.condensing import LEAST_PASSAGES
from vault_memory.index.embedder import Embedder, Vectors
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.ranking import rescaled
from vault_memory.llm.disclosure import may_send
from vault_memory.llm.endpoint import Busy
from vault_memory.model.passage import Passage
from vault_memory.notes.passages import LONGEST_HEADING
from vault_memory.notes.secrets import redact
from vault_memory.system.memory import release_freed_memory
from vault_memory.vault.catalog.catalog import Catalog, CatalogEntry
from vault_memory.vault.catalog.memory_notes import is_untitled
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.indexing.vectors.chroma_collections import claim_collections
from vault_memory.vault.indexing.vectors.embeddings import Embedded, Embeddings, sample_to_fit, text_digest
from vault_memory.vault.indexing.vectors.loading import Loaded, Loader, Loading, Wish
from vault_memory.vault.indexing.vectors.refusals import Refusal, embed_each, rows_for
from vault_memory.vault.store.worker import Worker

if TYPE_CHECKING:
    from vault_memory.vault.indexing.vectors.remote_vectors import RemoteVectors

log = logging.getLogger(__name__)

_NOTES_AT_ONCE = 64
_TEXTS_AT_ONCE = 8
_MOST_URGENT_TEXTS = 100
_LONG_WORDS = 50_000
"""No search waits for so many to be embedded, and a note that has them is embedded after others, on its own."""
_THREADS = min(4, os.cpu_count() or 1)
_PATIENCE, _PATIENCE_FOR_LOADING = 2.0, 8.0
_HEAD_START = 0.3
"""Seconds for the first keyword search, before the heavy imports compete with it."""
_FIRST_RETRY, _LAST_RETRY = 5.0, 600.0
_EDITS_WAIT = 1.0
"""Seconds, at most, before an edit is embedded with no search asking. Editors save far more often."""
_SPARE_TEXTS = 20_000
_LOADING = "the model is loading"


@dataclass(frozen=True)
class Model:
    """An embedder with the vectors that it made. They change together or not at all."""

    settings: EmbeddingSettings
    embedder: Embedder
    store: Embeddings
    refusals: dict[int, Refusal] = field(default_factory=dict)
    """By note. Such a note is stored under a stamp that is not its own, so that the next start asks again."""

    def similarity(self, vectors: Vectors, other: Vectors) -> Vectors:
        """The vectors' cosines, on a scale on which unrelated texts have about none, whatever the model."""
        return rescaled(vectors @ other, self.settings.baseline)


def embedded_texts(entry: CatalogEntry, passages: list[Passage]) -> list[str]:
    """Each passage under its note's title and its heading, which tell what it is about."""
    title, texts = "" if is_untitled(entry.type, entry.title, entry.path) else entry.title, []
    for passage in passages:
        prose = passage.prose
        names = dict.fromkeys((title[:LONGEST_HEADING], passage.heading))
        context = [name for name in names if name not in prose[: len(name) + 8]]
        texts.append(" ".join([*(f"{name}:" for name in context), prose]))
    return texts or [entry.title]


class Meaning:
    def __init__(
        self,
        folder: VaultFolder,
        catalog: Catalog,
        keyword: KeywordIndex,
        is_indexing: Callable[[], bool],
        load: Loader,
    ) -> None:
        self._folder, self._catalog, self._keyword, self._view_lock = folder, catalog, keyword, catalog.database.lock
        self._is_indexing, self._loading = is_indexing, Loading(catalog, keyword, folder.checkout.cache, load)
        self.loaded: Loaded | None = None
        self._changed = threading.Condition()
        self._urgent: set[int] = set()
        self._backlog: set[int] = set()
        self._wanted = threading.Event()
        self._since = time.monotonic()
        self._distrust, self._purges = False, 0
        self._purge_mark = folder.checkout.cache / "purge-vectors"
        self._retry, self._is_paused = _FIRST_RETRY, False
        self._server = VectorSettings()
        self.model: Model | None = None
        self.activity: str | None = _LOADING
        self._failure: str | None = None
        self.download: tuple[int, int] | None = None
        self.worker = Worker("vectors", self._step)
        self.express = Worker("fresh vectors", self._step_urgent)

    @property
    def _remote(self) -> "RemoteVectors | None":
        return model.store.remote if (model := self.model) else None

    @property
    def failure(self) -> str | None:
        """Why there is no search by meaning. Embedding goes on while only a Chroma server is at fault."""
        return self._failure or (remote.failure if (remote := self._remote) else None)

    @property
    def pending(self) -> int:
        if self.model is None:
            return 0 if self.failure else int(np.count_nonzero(self._keyword.stamps))
        return len(self._urgent) + len(self._backlog) + (remote.pending if (remote := self._remote) else 0)

    @property
    def building(self) -> bool:
        # In the order that work passes through them, so that none is missed on its way.
        return not self.failure and bool(
            self._is_indexing()
            or self.activity
            or self._distrust
            or self._backlog
            or ((remote := self._remote) and remote.building)
        )

    def refusals(self) -> dict[str, str]:
        """By file, what is wrong with each note of which the endpoint refused a passage."""
        refusals = dict(model.refusals) if (model := self.model) else {}
        return {
            entry.path: f"The embedding endpoint answered {refusals[entry.id].reason} to a passage of it, which only"
            " keywords will find. Shorten or reword it, or choose another embedding.model."
            for entry in self._catalog.entries(refusals)
        }

    def changed(self, note: int, *, urgent: bool) -> None:
        if self.model:
            urgent = urgent and not self._are_long([note])
            with self._changed:
                (self._urgent if urgent else self._backlog).add(note)
            if not urgent:
                self.worker.wake()

    def compare(self) -> None:
        """Queues every note on which the catalog and the vectors disagree."""
        with self._view_lock:
            if model := self.model:
                notes, stamps = self._catalog.stamps()
                wanted, held = dict(zip(notes.tolist(), stamps.tolist(), strict=True)), dict(model.store.stamps)
                held |= {note: refusal.stamp for note, refusal in dict(model.refusals).items()}
                for note in self._left_out(model):
                    wanted.pop(note, None)
                with self._changed:
                    self._backlog |= {
                        note for note in wanted.keys() | held.keys() if wanted.get(note) != held.get(note)
                    }
        self.worker.wake()

    def catch_up(self) -> Model | None:
        """Waits briefly for a model that is at hand to load, and for recent edits to be embedded."""
        self._wanted.set()
        if self._urgent:
            self.express.wake()
        with self._changed:
            left = self._since + _PATIENCE_FOR_LOADING - time.monotonic()
            self._changed.wait_for(lambda: self.activity != _LOADING or self.failure, max(left, 0))
            if self.model and not self.failure and not self._is_indexing():
                self._changed.wait_for(lambda: self._is_paused or self._is_caught_up(), _PATIENCE)
        return self.model

    def _is_caught_up(self) -> bool:
        """A long backlog is not worth waiting for."""
        return not self._urgent and (not 0 < len(self._backlog) <= 100 or self._are_long(list(self._backlog)))

    def _are_long(self, notes: list[int]) -> bool:
        return bool(self._keyword.lengths.take(notes, mode="clip").sum() > _LONG_WORDS)

    def rebuild(self) -> None:
        """Fills a new Chroma store from the kept embeddings."""
        self._distrust = True
        self.worker.wake()

    def purge(self) -> None:
        """Forgets the embeddings of removed text, if need be after the next start."""
        with self._changed, suppress(OSError):
            self._purges += 1
            self._purge_mark.touch()
        self.worker.wake()

    def close(self) -> None:
        self._wanted.set()
        # A download cannot be interrupted, and has nothing to finish.
        ended = [worker.stop(10 if self.model else 0.1) for worker in (self.worker, self.express)]
        if self.model and all(ended):
            self.model.store.close()

    def _announce(self, activity: str | None) -> None:
        with self._changed:
            self.activity = activity
            self._changed.notify_all()

    def _step(self) -> float | None:
        user = self._folder.settings.user
        try:
            if self.model is None or self._server != user.vectors or self._distrust or self._wants_another():
                return self._open(user.embedding, user.vectors)
            rest = self._step_backlog(self.model)
        except Busy as busy:
            # The vectors that there are can still be searched.
            self._failure, self._is_paused = None if self.model else busy.message, True
            self._announce(None)
            return busy.seconds or _FIRST_RETRY
        except Exception as error:
            log.warning("The vector index failed: %r", error, exc_info=not isinstance(error, Unavailable))
            self._distrust |= not isinstance(error, Unavailable)
            self._failure = error.message if isinstance(error, Unavailable) else f"The vector index failed ({error!r})"
            self._announce(None)
            self._retry = min(2 * self._retry, _LAST_RETRY)
            return self._retry
        self._failure, self._retry, self._is_paused = None, _FIRST_RETRY, False
        return rest

    def _wish(self) -> Wish:
        return self._loading.wish(self._folder.settings.user.embedding, is_indexing=self._is_indexing())

    def _wants_another(self) -> bool:
        """The notes' languages are weighed only once they have all been read."""
        if self.loaded is None or self.loaded.wish.settings != self._folder.settings.user.embedding:
            return True
        return not self._is_indexing() and self.loaded.wish != self._wish()

    def _open(self, settings: EmbeddingSettings, server: VectorSettings) -> float | None:
        previous, self.model = self.model, None
        self._since = time.monotonic()
        self._announce(_LOADING)
        if previous:
            previous.store.close()
        collections = claim_collections(self._folder.checkout.data, server, self._server)
        self._server = server
        if settings.model == NO_MODEL:
            self._failure = f'The embedding model is set to "{NO_MODEL}"'
            self._announce(None)
            return None
        while self._is_indexing() and time.monotonic() < self._since + 2 and not self._wanted.wait(0.05):
            pass
        self._wanted.wait(_HEAD_START)
        wish = self._wish()
        loaded, self.loaded = (
            self.loaded if self.loaded and self.loaded.wish == wish and not self._distrust else None,
            None,
        )
        del previous
        try:
            if loaded is None and not self.worker.stopping.is_set():
                loaded = self._loading.load(wish, partial(self._downloading, wish))
        finally:
            self.download = None
        if loaded is None or self.worker.stopping.is_set():
            return None
        self.loaded, embedder = loaded, loaded.embedder
        self._announce(_LOADING)
        distrust, self._distrust = self._distrust, False
        store = Embeddings(self._folder.checkout.cache / "vectors", embedder.identity, collections, distrust=distrust)
        with self._view_lock:
            self.model = Model(loaded.settings, embedder, store)
            self.compare()
        self._failure = None
        self._announce(None)
        return 0

    def _downloading(self, wish: Wish, name: str, done: int, total: int) -> None:
        self.download = (done, total)
        how_far = f" ({done * 100 // total}% of {total / 1e6:,.0f} MB)" if total else ""
        why = ", since the notes are largely not in English" * wish.many_languages
        self._announce(f"the model {name} is downloading{how_far}{why}")

    def _step_backlog(self, model: Model) -> float | None:
        if self._is_indexing():
            return 0.1
        sample = self._sample_to_condense_by(model)
        with self._changed:
            notes = list(islice(self._backlog.intersection(sample), _NOTES_AT_ONCE))
        if sample and not notes and (axes := model.store.axes_of(sample)) is not None:
            with self._view_lock:
                model.store.condense(axes)
                model.refusals.clear()
                self.compare()
        with self._changed:
            notes = notes or list(islice(self._backlog, _NOTES_AT_ONCE))
        if notes:
            if self._are_long(notes):
                notes = [note for note in notes if not self._are_long([note])] or notes[:1]
            with ThreadPoolExecutor(_THREADS, "embedding") as pool:
                self._mirror(model, notes, self._backlog, pool)
            return 0
        if self._urgent:
            return 0.1
        asked, purge = self._purges, self._purge_mark.exists()
        model.store.drop_unused(beyond=0 if purge else _SPARE_TEXTS)
        with self._changed:
            if purge and asked == self._purges:
                self._purge_mark.unlink(missing_ok=True)
        release_freed_memory()
        return 3600

    def _sample_to_condense_by(self, model: Model) -> list[int]:
        """Notes from all over a vault that has outgrown whole vectors, to be embedded first. Otherwise none."""
        if not (index := model.store.index) or index.is_condensed or self._catalog.passage_count < LEAST_PASSAGES:
            return []
        notes = np.setdiff1d(np.flatnonzero(self._keyword.stamps), self._left_out(model))
        return sample_to_fit(notes.tolist())

    def _step_urgent(self) -> float | None:
        with self._changed:
            notes = list(islice(self._urgent, _NOTES_AT_ONCE))
        if not notes:
            return _EDITS_WAIT
        try:
            is_usable = not self._failure and not self._wants_another()
            if (model := self.model) and is_usable and self._mirror(model, notes, self._urgent, None):
                return 0
        except Exception as error:
            log.info("Leaving recent edits to the backlog: %r", error)
        with self._changed:
            self._urgent.difference_update(notes)
            self._backlog.update(notes)
            self._changed.notify_all()
        self.worker.wake()
        return 0

    def _left_out(self, model: Model) -> list[int]:
        """Sessions, and the notes that an endpoint must not be sent."""
        catalog = self._catalog
        withheld = [catalog.with_privacy(one) for one in ("private", "secret") if not may_send(model.settings, one)]
        notes: list[int] = np.concatenate([catalog.sessions(), *withheld]).tolist()
        return notes

    def _stamps(self, model: Model, notes: list[int]) -> dict[int, int]:
        """Each note's stamp in the catalog, or zero for a note that should have no vectors."""
        catalog = self._catalog
        embedded = set(notes).difference(self._left_out(model))
        return dict.fromkeys(notes, 0) | {entry.id: entry.stamp for entry in catalog.entries(embedded)}

    def _mirror(self, model: Model, notes: list[int], queue: set[int], pool: ThreadPoolExecutor | None) -> bool:
        """Embeds and stores the notes. Without a pool, it gives False for work that would keep a search waiting."""
        catalog = self._catalog
        with self._view_lock:
            stamps = self._stamps(model, notes)
            sources = {e.id: (e, catalog.passages(e.id)) for e in catalog.entries(notes) if stamps[e.id]}
        texts = {note: embedded_texts(*source) for note, source in sources.items()}
        if model.settings.url:
            texts = {note: [redact(text)[0] for text in own] for note, own in texts.items()}
        digests = {note: [text_digest(text) for text in texts.get(note, ())] for note in notes}
        wanted = {digest: text for note in texts for digest, text in zip(digests[note], texts[note], strict=True)}
        vectors = model.store.of_texts(wanted)
        missing = [digest for digest in wanted if digest not in vectors]
        if pool is None and len(missing) > _MOST_URGENT_TEXTS:
            return False

        refused: dict[bytes, str] = {}

        def embed(start: int) -> dict[bytes, Vectors]:
            batch = missing[start : start + _TEXTS_AT_ONCE]
            if self.worker.stopping.is_set():
                return {}
            answers = dict(zip(batch, embed_each(model.embedder, [wanted[digest] for digest in batch]), strict=True))
            refused.update({digest: one for digest, one in answers.items() if isinstance(one, str)})
            made = {digest: one for digest, one in answers.items() if not isinstance(one, str)}
            model.store.keep_texts(made)
            return made

        for made in (pool.map if pool else map)(embed, range(0, len(missing), _TEXTS_AT_ONCE)):
            vectors |= made
        if self.worker.stopping.is_set():
            return True
        embedded = {}
        for note in notes:
            if reason := next(filter(None, map(refused.get, digests[note])), None):
                model.refusals[note] = Refusal(stamps[note], reason)
            else:
                model.refusals.pop(note, None)
            embedded[note] = Embedded(stamps[note] - bool(reason), digests[note], rows_for(digests[note], vectors))
        model.store.mirror(embedded)
        with self._view_lock, self._changed:
            now = self._stamps(model, notes)
            queue.difference_update(note for note in notes if now[note] == stamps[note])
            self._changed.notify_all()
        return True
