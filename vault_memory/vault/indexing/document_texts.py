"""Extracting the text of PDFs, Word files and web pages in the background, so that a slow one holds up no note."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vault_memory.converters.documents.extraction import Original, batches, convert_all
from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.files import snapshot
from vault_memory.vault.disk.staging import remove_abandoned, write_whole
from vault_memory.vault.store.worker import Worker

_MOST_AWAITED_PAGES = 100
"""More web pages than this were generated or mirrored, and no search waits for them."""


class DocumentTexts:
    """Keeps each text under its document's digest."""

    def __init__(self, root: Path, cache: Path, done: Callable[[list[NotePath]], None]) -> None:
        # Under another name, the texts that earlier releases kept here would outlast an erase.
        self._root, self._folder, self._done = root, cache / "pdf-texts", done
        remove_abandoned(self._folder)
        self._files: dict[NotePath, bytes] = {}
        self._pages: dict[NotePath, bytes] = {}
        self.worker = Worker("documents", self._step)

    @property
    def pending(self) -> int:
        """How many of the documents that a search should wait for have no text yet."""
        pages = len(self._pages)
        return len(self._files) + (pages if pages <= _MOST_AWAITED_PAGES else 0)

    def is_pending(self, path: NotePath) -> bool:
        return path in self._files or path in self._pages

    def text(self, path: NotePath, digest: bytes) -> str | None:
        """The document's text, or None until it is extracted; `done` is then told.

        Raises InvalidArgument if it fails.
        """
        try:
            outcome = json.loads(self._stored(path, digest).read_bytes())
        except (OSError, ValueError):
            (self._pages if path.kind == "html" else self._files)[path] = digest
            self.worker.wake()
            return None
        if "failure" in outcome:
            raise InvalidArgument(outcome["failure"])
        return str(outcome["text"])

    def keep_only(self, digests: Iterable[bytes | None]) -> None:
        """Forgets the texts of all other documents: those deleted, and the earlier states of those changed."""
        kept = {digest.hex() for digest in digests if digest}
        for stored in self._folder.glob("[!.]*"):
            if stored.stem not in kept:
                stored.unlink(missing_ok=True)

    def _stored(self, path: NotePath, digest: bytes) -> Path:
        """The same bytes have another text under another extension."""
        return self._folder / (digest.hex() + f".{path.kind}" * (path.kind != "pdf"))

    def _step(self) -> float | None:
        if not (queue := self._files or self._pages):
            return None
        taken: dict[NotePath, bytes] = {}

        def unchanged() -> Iterator[Original]:
            for path, digest in queue.copy().items():
                taken[path] = digest
                with suppress(OSError, VaultError):
                    if (content := snapshot(self._root / path)) and content.digest == digest:
                        yield Original(path, content.data)

        if batch := next(batches(unchanged()), None):
            self._folder.mkdir(parents=True, exist_ok=True)
            for (path, _), made in zip(batch, convert_all(batch), strict=True):
                outcome = {"failure": made.message} if isinstance(made, VaultError) else {"text": made.markdown}
                write_whole(self._stored(path, taken[path]), json.dumps(outcome).encode())
        self._done(list(taken))
        for path, digest in taken.items():
            if queue[path] == digest:
                del queue[path]
        return 0
