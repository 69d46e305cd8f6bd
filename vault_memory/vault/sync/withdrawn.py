"""Whether a file in a commit has since been made private or erased, so that the commit must not go out unasked."""

import math
import os
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property

from vault_memory.git.trees import blob_names, checked_out_forms
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.files import digest_of, reported_for, snapshot
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.history.journal import Entry
from vault_memory.vault.history.whereabouts import notes_once_at
from vault_memory.vault.sync.guard import is_local, is_secret_note
from vault_memory.vault.sync.vanished import departure_from


class Withdrawn:
    """Asks the disk as well as history, since no owner need have seen a file as it was committed."""

    def __init__(self, vault: WritableVault) -> None:
        self._root, self._history = vault.root, vault.history
        self._is_private, self._private_texts = cache(self._is_private_now), cache(self._private_texts_from)

    def reason(self, path: str, blob: str, size: int, data: bytes) -> str | None:
        if has_control_characters(path):
            return None
        is_private = self._is_private(path) or not self._private_texts(path).isdisjoint(
            map(digest_of, checked_out_forms(data))
        )
        if not (is_private or os.path.lexists(self._root / path)):
            if (left := departure_from(self._history.journal, path)) and left.action == "erased":
                return "That file has been erased since."
            place = self._place_of(left) if left and left.previous_file else None
            is_private = self._is_private(place) if place else self._is_in_private_folder(NotePath(path), blob, size)
        return "That file has been made private since." if is_private else None

    def _place_of(self, move: Entry) -> str | None:
        """Where the file is now that this entry moved."""
        if head := self._history.head_by_id(move.note):
            return head.file
        later = self._history.journal.entries("note = ? AND note < 0", move.note, limit=1, newest_first=True)
        return next(iter(later), move).file

    def _is_private_now(self, path: str) -> bool:
        return is_local(path) or (NotePath(path).is_note and is_secret_note(path, self._content(NotePath(path))))

    def _content(self, path: NotePath) -> bytes:
        """Gives a file's bytes, or none if it cannot be opened. Raises NotDownloaded if it stays in the cloud."""
        with reported_for(path.wire), suppress(OSError):
            return found.data if (found := snapshot(self._root / path, math.inf)) else b""
        return b""

    def _private_texts_from(self, path: str) -> set[bytes | None]:
        """The digests of the versions of those notes that have had this path and are private now."""
        heads = (
            head for head in notes_once_at(self._history, path) if head.file != path and self._is_private(head.file)
        )
        return {change.digest for head in heads for change in self._history.changes_of(head)}

    @cached_property
    def _private_files(self) -> dict[str | int, list[NotePath]]:
        """Lists the files in `private/` under their names, and again under their sizes."""
        found: dict[str | int, list[NotePath]] = defaultdict(list)
        for path in files_below(self._root, PRIVATE):
            with suppress(OSError):
                found[path.name].append(path)
                found[(self._root / path).stat().st_size].append(path)
        return found

    def _is_in_private_folder(self, path: NotePath, blob: str, size: int) -> bool:
        """Whether a file in `private/` has the name or the bytes of this committed file."""
        same_size = self._private_files[size] if size else []
        return bool(self._private_files[path.name]) or any(
            blob in blob_names(self._content(one), blob) for one in same_size
        )
