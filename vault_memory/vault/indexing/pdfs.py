"""Extracting the text of PDFs in the background, so that a slow one holds up no note."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.paths import NotePath
from vault_memory.notes.pdf import pdf_text
from vault_memory.vault.disk.files import snapshot
from vault_memory.vault.disk.staging import remove_abandoned, write_whole
from vault_memory.vault.store.worker import Worker


class PdfTexts:
    """Keeps each text under its PDF's digest."""

    def __init__(self, root: Path, cache: Path, done: Callable[[NotePath], None]) -> None:
        self._root, self._folder, self._done = root, cache / "pdf-texts", done
        remove_abandoned(self._folder)
        self._queue: dict[NotePath, bytes] = {}
        self.worker = Worker("pdf", self._step)

    @property
    def pending(self) -> int:
        return len(self._queue)

    def is_pending(self, path: NotePath) -> bool:
        return path in self._queue

    def text(self, path: NotePath, digest: bytes) -> str | None:
        """None until it has been extracted; `done` is then told. Raises InvalidArgument if it cannot be."""
        try:
            outcome = json.loads((self._folder / digest.hex()).read_bytes())
        except (OSError, ValueError):
            self._queue[path] = digest
            self.worker.wake()
            return None
        if "failure" in outcome:
            raise InvalidArgument(outcome["failure"])
        return str(outcome["text"])

    def keep_only(self, digests: Iterable[bytes | None]) -> None:
        """Forgets the texts of all other PDFs: those deleted, and the earlier states of those changed."""
        kept = {digest.hex() for digest in digests if digest}
        for stored in self._folder.glob("[!.]*"):
            if stored.name not in kept:
                stored.unlink(missing_ok=True)

    def _step(self) -> float | None:
        if not self._queue:
            return None
        path, digest = next(iter(self._queue.copy().items()))
        try:
            content = snapshot(self._root / path)
        except (OSError, VaultError):
            content = None
        if content and content.digest == digest:
            try:
                outcome = {"text": pdf_text(content.data)}
            except InvalidArgument as error:
                outcome = {"failure": error.message}
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._folder / digest.hex(), json.dumps(outcome).encode())
        self._done(path)
        if self._queue[path] == digest:
            del self._queue[path]
        return 0
