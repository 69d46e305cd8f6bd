"""The `.trash` folder, which Obsidian shares. Nothing that goes in or comes out overwrites a file."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from vault_memory.config.places import TRASH
from vault_memory.errors import Conflict, Forbidden, InvalidArgument, InvalidPath, NotFound, TooLarge, VaultError
from vault_memory.model.paths import NotePath, has_control_characters
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import counted, nfc
from vault_memory.vault.catalog.records import VERSIONED, kind_of
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.changes.save import Saved, current, prepare_place
from vault_memory.vault.disk import files
from vault_memory.vault.disk.checkout import keep_out_of_git
from vault_memory.vault.history.history import Head
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.trash_plan import TrashPlan, carry_out, purge
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Trashed:
    path: NotePath
    """Where it was."""
    stored: Path
    at: float
    head: Head | None


def _bin(vault: Vault) -> Path:
    return vault.root / TRASH


def contents(vault: Vault) -> list[Trashed]:
    """Newest first. Of a file that another program put there, history may still know where it was."""
    # One from nowhere known may have been out of sight.
    is_open = vault.access.is_whole or (vault.access.folders is None and not (vault.root / PRIVATE).exists())
    return [item for item, placed in _contents(vault.whole) if vault.access.sees(item.path) and (placed or is_open)]


def _contents(vault: Vault) -> list[tuple[Trashed, bool]]:
    """Each with whether its former path is known."""
    if _bin(vault).is_symlink():
        return []
    history = vault.history
    recorded = {stored: rest for stored, *rest in history.database.rows("SELECT stored, file, note, at FROM trash")}
    found = []
    for folder, folders, names in os.walk(_bin(vault)):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for stored in (Path(folder, name) for name in names if not name.startswith(".")):
            relative = NotePath(stored.relative_to(_bin(vault)).as_posix())
            if stored.is_symlink():
                continue
            with suppress(OSError):
                file, note, at = recorded.get(relative, (None, None, None))
                if file and _is_still(vault, ours := Trashed(NotePath(file), stored, at, history.head_by_id(note))):
                    found.append((ours, True))
                elif not has_control_characters(relative):
                    head = _origin(vault, relative, stored)
                    item = Trashed(NotePath(head.file) if head else relative, stored, stored.stat().st_ctime, head)
                    found.append((item, head is not None))
    return sorted(found, key=lambda pair: (-pair[0].at, pair[0].path))


def _is_still(vault: Vault, item: Trashed) -> bool:
    """Whether it is what we put there. The trash may have been emptied since, and the name taken again."""
    if item.stored.stat().st_ctime <= item.at or (item.head and _is_version_of(vault, item.head, item.stored)):
        return True
    # No other program would hit on a name that we made up, so such a file has only been edited.
    is_made_up = item.stored != _bin(vault) / item.path
    return (item.head is None or is_made_up) and _origin(vault, item.path, item.stored) is None


def _is_version_of(vault: Vault, head: Head, file: Path) -> bool:
    found = files.text_snapshot(file)
    return found is not None and any(change.digest == found.digest for change in vault.history.changes_of(head))


def _origin(vault: Vault, path: NotePath, stored: Path) -> Head | None:
    with suppress(TooLarge):
        if path.is_note and (content := files.snapshot(stored)):
            return vault.history.vanished_twin(path, content.digest, vault.names.exactly)
    return None


def _copies(vault: Vault, path: NotePath) -> list[Trashed]:
    """A path without an extension of its own may mean a note or, say, an image."""
    items = contents(vault)
    notes = [item for item in items if nfc(item.path) == nfc(path)]
    return notes or [item for item in items if not item.path.is_note and f"{nfc(item.path)}.md" == nfc(path)]


def _require_file(vault: Vault, path: NotePath) -> None:
    if not (vault.names.exactly(path) and (vault.root / path).is_file()):
        raise missing(vault, path)


def trash(vault: Vault, source: str, path: NotePath) -> None:
    with files.reported_for(path.wire), vault.disk_lock:
        _require_file(vault, path)
        # A file that we cannot read is still the user's to throw away.
        with suppress(TooLarge, InvalidArgument):
            if kind_of(path) in VERSIONED and (note := current(vault, path)):
                require_changeable(vault, path, note.text)
        stored = _free_place(vault, path)
        keep_out_of_git(_bin(vault))
        carry_out(vault, TrashPlan("trashed", source, path, [path, _from_root(vault, stored)]))


def _from_root(vault: Vault, file: Path) -> str:
    return file.relative_to(vault.root).as_posix()


def _require_changeable(vault: Vault, path: NotePath, file: Path) -> None:
    with suppress(TooLarge):
        if path.is_note and (found := files.snapshot(file)):
            require_changeable(vault, path, found.data.decode(errors="replace"))


def _free_place(vault: Vault, path: NotePath) -> Path:
    place = _bin(vault)
    if place.is_symlink():
        raise InvalidPath("The vault's .trash is a symbolic link. Remove the link, then retry.")
    *folders, name = path.split("/")
    for folder in folders:
        options = (place / (folder if n == 1 else f"{folder} ({n})") for n in count(1))
        place = next(o for o in options if not os.path.lexists(o) or (o.is_dir() and not o.is_symlink()))
    stem, extension = os.path.splitext(name)
    stem = stem.encode()[:200].decode(errors="ignore")
    options = (place / (name if n == 1 else f"{stem} ({n}){extension}") for n in count(1))
    return next(option for option in options if not os.path.lexists(option))


def of_its_kind(vault: Vault, path: NotePath, to: NotePath | None) -> NotePath:
    """Where `path` is restored to: a new name keeps the file's extension."""
    name, extension = to or path, os.path.splitext(path)[1]
    stem = name if path.is_note else name.removesuffix(".md")
    return NotePath(vault.names.folder(stem if stem.lower().endswith(extension.lower()) else stem + extension))


def restore(vault: Vault, source: str, path: NotePath, to: NotePath | None) -> Saved:
    """Brings back the copy that was trashed last."""
    with files.reported_for(path.wire), vault.disk_lock:
        if not (copies := _copies(vault, path)):
            head = vault.history.head(path)
            step = f"Give a version, up to {head.version}, to restore from history." if head else "List the trash."
            raise NotFound(f"{path.wire} is not in the trash. {step}")
        item = copies[0]
        to = of_its_kind(vault, item.path, to)
        if vault.names.exactly(to):
            raise Conflict(f"{to.wire} exists, and a restore never overwrites. Restore to another path.", path=to.wire)
        # A name that the vault held before may come back, even if Windows would refuse it.
        vault.names.require_creatable(to, portable=to != item.path)
        _require_changeable(vault, to, item.stored)
        prepare_place(vault, to)
        found = files.text_snapshot(item.stored) if kind_of(to) in VERSIONED else None
        digest = found.digest.hex() if found else None
        ends = [_from_root(vault, item.stored), to]
        carry_out(vault, TrashPlan("restored", source, to, ends, item.head.id if item.head else None, digest))
        head = vault.history.head(to) if digest else None
    return Saved(to, "created", head.version if head else 1, head=head)


def erase(vault: Vault, source: str, path: NotePath, warnings: list[str]) -> NotePath:
    """Deletes the file with its trashed copies, its history and its index entries."""
    with files.reported_for(path.wire), vault.disk_lock:
        exists = vault.names.exactly(path) and (vault.root / path).is_file()
        own = _lineage(vault, path) if exists else None
        namesakes = _copies(vault, path)
        copies = [item for item in namesakes if not exists or _is_copy_of(vault, path, own, item)]
        if not (exists or copies or vault.history.head(path)):
            raise missing(vault, path)
        for file in (vault.root / path, *(item.stored for item in copies)):
            _require_changeable(vault, path, file)
        path = path if exists or not copies else copies[0].path
        _require_seen_throughout(vault, path, own)
        doomed = [path] * exists + [_from_root(vault, item.stored) for item in copies]
        carry_out(vault, TrashPlan("erased", source, path, doomed, own.id if own else None))
    if exists and copies:
        warnings.append(f"With it went {counted(len(copies), 'earlier file')} of that path in the trash.")
    if spared := sum(nfc(item.path) == nfc(path) for item in namesakes if item not in copies):
        warnings.append(f"The trash keeps {counted(spared, 'file')} of that path, perhaps another note's. Check it.")
    purge(vault)
    return path


def _require_seen_throughout(vault: Vault, path: NotePath, own: Head | None) -> None:
    """Erasing takes every version, also those from where the caller may not look."""
    which, value = ("id = ?", own.id) if own else ("file = ?", path)
    sql = f"SELECT DISTINCT file FROM changes WHERE note IN (SELECT id FROM notes WHERE {which})"
    if not all(map(vault.access.sees, vault.whole.history.database.column(sql, value))):
        raise Forbidden(f"{path.wire} has versions that this token cannot see. Move it to the trash, or ask an admin.")


def _lineage(vault: Vault, path: NotePath) -> Head | None:
    with suppress(VaultError):
        if kind_of(path) in VERSIONED:
            current(vault, path)
    return vault.history.head(path)


def _is_copy_of(vault: Vault, path: NotePath, own: Head | None, item: Trashed) -> bool:
    """Another note may have gone to the trash from this path before this one moved in."""
    if nfc(item.path) != nfc(path):
        return False
    if own is None:
        return item.head is None
    return item.head.id == own.id if item.head else _is_version_of(vault, own, item.stored)
