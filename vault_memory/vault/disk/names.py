"""From a path as a client spells it to the file as the disk spells it."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vault_memory.errors import InvalidPath, Unavailable
from vault_memory.model.paths import NotePath, require_portable, segments_of, with_needed_ending
from vault_memory.model.text import caseless, nfc
from vault_memory.system.names import is_link, is_link_at

_CACHED_FOLDERS = 256


class Names:
    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._ignores_case: dict[str, bool] = {}
        self._lock = threading.Lock()
        self._listings: dict[str, tuple[int, dict[str, list[str]]]] = {}

    def file(self, text: str) -> NotePath:
        """The note that `text` names, whether or not it exists; or else an existing file of another kind.

        `page.mdx` is that file, unless only `page.mdx.md` is there.
        """
        segments = segments_of(with_needed_ending(text))
        if not segments or text.endswith("/"):
            raise InvalidPath(f"{text or 'An empty path'} names no note. Give a path such as /projects/plan.")
        given = NotePath("/".join(segments))
        if given.is_full_name:
            named = self._real(given)
            if given.extension == ".md" or self._is_file(named):
                return named
            return note if self._is_file(note := self._real(f"{given}.md")) else named
        note, exists = self._resolved(f"{given}.md")
        if exists:
            return note
        if given.isascii() and not os.path.lexists(self._full(given)):
            return note
        other = self._real(given)
        return other if self._is_file(other) else note

    def folder(self, text: str) -> str:
        """The folder that `text` names, whether or not it exists; empty for the root."""
        return str(self._real("/".join(segments_of(text))))

    def exactly(self, path: str) -> bool:
        """Whether something is there under this very spelling, with no symbolic link on the way."""
        return self._walk(path) == (path, True, True)

    def stored(self, path: str) -> str:
        """How the disk spells what it would open for this path. Names that open nothing stay as they are."""
        spelled = ""
        for name in path.split("/"):
            spelled = f"{spelled}/" * bool(spelled) + (self._stored_name(spelled, name) or name)
        return spelled

    def forget(self, folders: Iterable[str]) -> None:
        """Drops these folders' listings: a folder's time may not show a rename just after it was listed."""
        with self._lock:
            for folder in folders:
                self._listings.pop(folder, None)

    def require_creatable(
        self, path: str, is_gone: Callable[[str], bool] = lambda _: False, *, portable: bool = True
    ) -> None:
        """Refuses a new name that is not portable, or that only case tells from an existing one.

        `is_gone` tells the files and folders that will have left their paths by then.
        """
        segments = path.split("/")
        wire = NotePath(path).wire
        for depth, name in enumerate(segments):
            folder = "/".join(segments[:depth])
            here = "/".join(segments[: depth + 1])
            if self._spelling(folder, name) is not None and not is_gone(here):
                if here != path and not os.path.isdir(self._full(here)):
                    raise InvalidPath(f"Cannot create {wire}: /{here} is a file. Choose another folder.", path=wire)
                continue
            require_portable(segments, segments[depth:] if portable else [])
            for rival in self._listing(folder).get(caseless(name), ()):
                existing = "/".join([*segments[:depth], rival])
                # Another writer may have made this very name since we looked.
                if existing != here and os.path.lexists(self._full(existing)) and not is_gone(existing):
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
        given = "/".join(segments_of(with_needed_ending(text)))
        for path in (given, f"{given}.md") if NotePath(given).is_full_name else (f"{given}.md", given):
            if is_link_at(self._full(self._spelled(path))):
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
        return f"{self._root}/{path}" if path else self._root

    def _is_file(self, path: str) -> bool:
        """Whether a file has this very name. A disk that ignores case would also answer for another name."""
        return os.path.isfile(self._full(path)) and self._walk(path)[1]

    def _stored_name(self, folder: str, name: str) -> str | None:
        """Gives the name as the disk spells it, or None for an alias such as Windows' short `VAULT-~1`."""
        full = self._full(folder)
        if not (status := _status(f"{full}/{name}")):
            return name
        for refresh in (False, True):
            entries = self._listing(folder, refresh=refresh).get(caseless(name), [])
            for entry in [name] if name in entries else entries:
                if (found := _status(f"{full}/{entry}")) and os.path.samestat(found, status):
                    return entry
        return None if _status(f"{full}/{name}") else name

    def _require_no_alias(self, path: str) -> None:
        """Refuses a path with an alias in it, which could reach a hidden or private folder by a harmless name."""
        folder = ""
        for name in path.split("/"):
            if (stored := self._stored_name(folder, name)) is None:
                wire = NotePath(path).wire
                raise InvalidPath(f"This disk takes {name} in {wire} for another name. Use that name.", path=wire)
            folder = f"{folder}/" * bool(folder) + stored

    def _real(self, path: str) -> NotePath:
        return self._resolved(path)[0]

    def _resolved(self, path: str) -> tuple[NotePath, bool]:
        """The path as the disk spells it, behind any symbolic links, and whether something is there."""
        path, exists, direct = self._walk(path)
        if not exists and (not path.isascii() or "~" in path):
            self._require_no_alias(path)
        if direct:
            return NotePath(path), exists
        real = Path(os.path.realpath(self._full(path)))
        if not real.is_relative_to(self._root) or any(p.startswith(".") for p in real.relative_to(self._root).parts):
            wire = NotePath(path).wire
            raise InvalidPath(f"{wire} is a symbolic link out of the vault's notes. Move the file in.", path=wire)
        target = NotePath("/".join(real.relative_to(self._root).parts))
        return target, self._walk(target)[1]

    def _spelled(self, path: str) -> str:
        return self._walk(path)[0]

    def _walk(self, path: str) -> tuple[str, bool, bool]:
        """The path as the disk spells it, whether it exists, and whether it is free of symbolic links."""
        spelled, exists, direct = "", True, True
        for name in path.split("/") if path else ():
            found = self._spelling(spelled, name) if exists else None
            spelled = f"{spelled}/" * bool(spelled) + (found[0] if found else name)
            exists, direct = found is not None, direct and not (found and is_link(found[1]))
        return spelled, exists, direct

    def _spelling(self, folder: str, name: str) -> tuple[str, os.stat_result] | None:
        """The entry of `folder` that equals `name` as NFC."""
        full = self._full(folder)
        status = _status(f"{full}/{name}")
        # An ASCII name has one spelling, so only a disk that ignores case could answer for another.
        if name.isascii() and not (status and self._may_ignore_case(full, name)):
            return status and (name, status)
        entries = self._listing(folder).get(caseless(name), [])
        if status and name not in entries:
            entries = self._listing(folder, refresh=True).get(caseless(name), [])
        if status and name in entries:
            return name, status
        return next(((e, found) for e in entries if nfc(e) == nfc(name) and (found := _status(f"{full}/{e}"))), None)

    def _may_ignore_case(self, folder: str, name: str) -> bool:
        if name.swapcase() == name:
            return False
        if folder not in self._ignores_case:
            answers = bool(_status(f"{folder}/{name.swapcase()}"))
            # It may only have been removed just now.
            if not (answers or _status(f"{folder}/{name}")):
                return False
            self._ignores_case[folder] = answers
        return self._ignores_case[folder]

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


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None
