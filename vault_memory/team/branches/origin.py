"""The parent of a branch, as a merge reads and changes it."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_memory.errors import Conflict, InvalidPath, NotFound
from vault_memory.model.paths import NotePath, note_file
from vault_memory.model.times import iso
from vault_memory.vault.disk import files
from vault_memory.vault.reading.parents import Parent

_MOST_PLACES = 50


class Note(NamedTuple):
    data: bytes
    version: int


class Origin:
    def __init__(self, parent: Parent) -> None:
        self.name, self._ask = parent.name, parent.ask

    def note(self, path: NotePath, version: int | None = None) -> Note | None:
        with suppress(NotFound):
            found = self._ask("memory_source", {"path": f"/{path}", "version": version})
            return Note(found["text"].encode(), found.get("version", 0))
        return None

    def file(self, path: NotePath) -> bytes | None:
        return found.data if (found := files.snapshot(Path(self.name, path))) else None

    def text_as_of(self, path: NotePath, moment: float) -> bytes | None:
        """Returns a note's text at that moment, or None if it came to this path later, whatever its own dates say."""
        for action in ("created", "moved"):
            asked = {"path": f"/{path}", "action": action, "since": iso(moment)}
            if any(entry["path"] == path.wire for entry in self._ask("journal_list", asked)["entries"]):
                return None
        with suppress(NotFound):
            then = self._ask("memory_read", {"path": f"/{path}", "asOf": iso(moment)})
            return found.data if (found := self.note(path, then.get("version"))) else None
        return None

    def place_of(self, path: NotePath, version: int, text: bytes) -> NotePath | None:
        """Returns the present path of the note that had this version and text here.

        Another may have taken the path since.
        """
        places = [path]
        for place in places:
            if (now := self.note(place)) and text in (now.data, (self.note(place, version) or now).data):
                return place
            asked = {"path": f"/{place}", "action": "moved", "direction": "backward"}
            for entry in self._ask("journal_list", asked)["entries"] if len(places) < _MOST_PLACES else ():
                onward = note_file(entry["path"])
                places += [onward] * (entry["previousPath"] == place.wire and onward not in places)
        return None

    def save(self, path: NotePath, data: bytes, version: int) -> None:
        self._ask("memory_save", {"path": f"/{path}", "text": files.decode(data), "baseVersion": version})

    def attach(self, path: NotePath, data: bytes) -> NotePath:
        added = self._ask("memory_attach", {"path": f"/{path}", "data": base64.b64encode(data).decode()})
        return NotePath(added["path"][1:])

    def move(self, path: NotePath, to: NotePath) -> bool:
        with suppress(Conflict, InvalidPath):
            self._ask("memory_move", {"path": f"/{path}", "to": f"/{to}"})
            return True
        return False

    def delete(self, path: NotePath, text: bytes) -> bool:
        """Deletes the parent's note only if it still has this text, and returns whether it did."""
        if (now := self.note(path)) is None or now.data != text:
            return False
        self._ask("memory_delete", {"path": f"/{path}"})
        return True
