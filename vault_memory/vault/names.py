"""From a path as a client spells it to the file as the disk spells it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_memory.errors import InvalidPath, Unavailable
from vault_memory.model.paths import NotePath, require_portable, segments_of
from vault_memory.model.text import caseless, nfc

_CACHED_FOLDERS = 256


class Names:
    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._lock = threading.Lock()
        self._listings: dict[str, tuple[int, dict[str, list[str]]]] = {}

    def file(self, text: str) -> NotePath:
        """The note that `text` names, whether or not it exists; or else an existing file of another kind."""
        segments = segments_of(text)
        if not segments or text.endswith("/"):
            raise InvalidPath(f"{text or 'An empty path'} names no note. Give a path such as /projects/plan.")
        given = NotePath("/".join(segments))
        note = self._real(given if given.is_note else f"{given}.md")
        if given.is_note or os.path.lexists(self._full(note)):
            return note
        other = self._real(given)
        return other if os.path.isfile(self._full(other)) else note

    def folder(self, text: str) -> str:
        """The folder that `text` names, whether or not it exists; empty for the root."""
        return str(self._real("/".join(segments_of(text))))

    def exactly(self, path: str) -> bool:
        """Whether something is there under this very spelling, with no symbolic link on the way."""
        return os.path.lexists(self._full(path)) and self._spelled(path) == path and self._is_direct(path)

    def require_creatable(self, path: str, *, renaming: str = "", portable: bool = True) -> None:
        """Refuses a new name that is not portable, or that only case tells from an existing one."""
        segments = path.split("/")
        wire = NotePath(path).wire
        for depth, name in enumerate(segments):
            folder = "/".join(segments[:depth])
            here = "/".join(segments[: depth + 1])
            if self._spelling(folder, name) is not None:
                if here != path and not os.path.isdir(self._full(here)):
                    raise InvalidPath(f"Cannot create {wire}: /{here} is a file. Choose another folder.", path=wire)
                continue
            require_portable(segments, segments[depth:] if portable else [])
            for rival in self._listing(folder).get(caseless(name), ()):
                existing = "/".join([*segments[:depth], rival])
                if existing != renaming and os.path.lexists(self._full(existing)):
                    near = NotePath("/".join([existing, *segments[depth + 1 :]])).wire
                    raise InvalidPath(
                        f"Cannot create {wire}: /{existing} differs only by case, and macOS and Windows would take"
                        f" them for one. Use {near} or another name.",
                        path=wire,
                        details={"suggestion": near},
                    )
            break
        self.require_downloaded(NotePath(path))

    def require_no_link(self, text: str) -> None:
        """Moving or deleting a symbolic link must not do that to the file behind it."""
        given = "/".join(segments_of(text))
        for path in (f"{given}.md", given):
            if os.path.islink(self._full(self._spelled(path))):
                real = self._real(path).wire
                raise InvalidPath(f"/{given} is a symbolic link to {real}. Give that path, if you mean it.", path=text)
            if os.path.lexists(self._full(self._spelled(path))) and not text.endswith("/"):
                return

    def require_downloaded(self, path: NotePath) -> None:
        if self._spelling(path.folder, f".{path.rpartition('/')[2]}.icloud"):
            raise Unavailable(f"{path.wire} is in iCloud but not downloaded. Download it, then retry.", path=path.wire)

    @contextmanager
    def writing(self, path: NotePath) -> Iterator[None]:
        """Keeps the folder's listing through a save of our own, so that a save costs the same in any folder."""
        with self._lock:
            changed, listing = self._listings.get(path.folder, (None, {}))
        current = changed == self._changed(path.folder)
        yield
        name = path.rpartition("/")[2]
        if current and os.path.lexists(self._full(path)):
            with self._lock:
                listing[caseless(name)] = list({name, *listing.get(caseless(name), ())})
                self._listings[path.folder] = (self._changed(path.folder), listing)

    def _full(self, path: str) -> str:
        return os.path.join(self._root, *path.split("/")) if path else self._root

    def _is_direct(self, path: str) -> bool:
        while path and not _is_link(self._full(path)):
            path = path.rpartition("/")[0]
        return not path

    def _real(self, path: str) -> NotePath:
        path = self._spelled(path) if path else path
        if self._is_direct(path):
            return NotePath(path)
        real = Path(os.path.realpath(self._full(path)))
        if not real.is_relative_to(self._root) or any(p.startswith(".") for p in real.relative_to(self._root).parts):
            wire = NotePath(path).wire
            raise InvalidPath(f"{wire} is a symbolic link out of the vault's notes. Move the file in.", path=wire)
        return NotePath("/".join(real.relative_to(self._root).parts))

    def _spelled(self, path: str) -> str:
        spelled: list[str] = []
        for name in path.split("/"):
            spelled.append(self._spelling("/".join(spelled), name) or name)
        return "/".join(spelled)

    def _spelling(self, folder: str, name: str) -> str | None:
        """The entry of `folder` that equals `name` as NFC."""
        full = self._full(folder)
        exists = os.path.lexists(os.path.join(full, name))
        # An ASCII name has one spelling, so only a disk that ignores case could answer for another.
        if name.isascii() and not (
            exists and name.swapcase() != name and os.path.lexists(os.path.join(full, name.swapcase()))
        ):
            return name if exists else None
        entries = self._listing(folder).get(caseless(name), [])
        if exists and name not in entries:
            entries = self._listing(folder, refresh=True).get(caseless(name), [])
        if exists and name in entries:
            return name
        return next((e for e in entries if nfc(e) == nfc(name) and os.path.lexists(os.path.join(full, e))), None)

    def _changed(self, folder: str) -> int:
        try:
            return os.stat(self._full(folder)).st_mtime_ns
        except OSError:
            return -1

    def _listing(self, folder: str, *, refresh: bool = False) -> dict[str, list[str]]:
        changed = self._changed(folder)
        with self._lock:
            if refresh or self._listings.get(folder, (None,))[0] != changed:
                if len(self._listings) >= _CACHED_FOLDERS:
                    self._listings.clear()
                listing: dict[str, list[str]] = {}
                for name in os.listdir(self._full(folder)) if os.path.isdir(self._full(folder)) else ():
                    listing.setdefault(caseless(name), []).append(name)
                self._listings[folder] = (changed, listing)
            return self._listings[folder][1]


def _is_link(path: str) -> bool:
    # A Windows junction is no symbolic link to `islink`, yet leads elsewhere just the same.
    return os.path.islink(path) or (os.name == "nt" and os.path.realpath(path).lower() != path.lower())
