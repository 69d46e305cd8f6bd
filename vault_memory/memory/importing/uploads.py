"""The pictures and documents that ChatGPT's export has beside its conversations."""

import json
import re
from contextlib import suppress
from typing import Any

from vault_memory.converters.chats.conversation import map_of, text_of
from vault_memory.errors import VaultError
from vault_memory.memory.importing.origins import origin_key
from vault_memory.memory.importing.run import Run, Write
from vault_memory.memory.importing.source import Source
from vault_memory.model.paths import NotePath
from vault_memory.notes.links.resolve import link_name

UPLOAD = re.compile(r"file[-_][A-Za-z0-9]+")
"""The id with which the name of an uploaded file starts."""
_KEPT = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".pdf", ".docx")
"""The kinds of upload that are imported. A text file may hold credentials, which would reach the vault as they are."""
_REAL_NAMES = "conversation_asset_file_names.json"
"""Later exports call every upload `.dat`, and list the real names in this file."""


class Uploads:
    def __init__(self, run: Run, source: Source, folder: str) -> None:
        self._run, self._source, self._folder = run, source, folder
        self._files = {found[0]: name for name in source.sizes if (found := UPLOAD.match(name.name))}
        self._links: dict[str, str] = {}
        self._real_names: dict[str, Any] = {}
        if listing := next((name for name in source.sizes if name.name == _REAL_NAMES), None):
            with suppress(VaultError, ValueError, RecursionError):
                self._real_names = map_of(json.loads(source.read(listing)))

    def link_to(self, upload: str) -> str | None:
        """Brings in the file of this id, unless the vault has it, and gives its embed."""
        if upload not in self._links and (file := self._files.get(upload)) and (name := self._name_of(upload)):
            with self._run.leaving_out(file):
                self._links[upload] = f"![[{(self._in_vault(upload) or self._brought(file, name)).name}]]"
        return self._links.get(upload)

    def dealt_with(self) -> set[str]:
        """The files that this import or an earlier one has brought in."""
        return {file for upload, file in self._files.items() if upload in self._links or self._in_vault(upload)}

    def _name_of(self, upload: str) -> str | None:
        """The file's name in the vault, if it is of a kind that is brought in."""
        file = self._files[upload]
        extension = NotePath(text_of(self._real_names.get(file.name)) or file).extension
        return upload + extension if extension in _KEPT else None

    def _in_vault(self, upload: str) -> NotePath | None:
        if (name := self._name_of(upload)) is None:
            return None
        named = map(NotePath, self._run.vault.catalog.named(link_name(name)))
        return self._run.note_from(origin_key(name)) or next(named, None)

    def _brought(self, file: NotePath, name: str) -> NotePath:
        run, origin = self._run, origin_key(name)
        data = self._source.read(file)
        run.write(Write(file, path := run.paths.take(f"{self._folder}/attachments/{name}"), data, (origin,)))
        return path
