"""Moving files into the trash and out of it. Neither ever overwrites a file."""

import os
from itertools import count

from vault_memory.config.places import TRASH
from vault_memory.errors import Conflict, InvalidPath
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.system.names import is_link_at
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.changes.steps import Restore, Trash
from vault_memory.vault.disk import files
from vault_memory.vault.history.history import Head
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.reading.trash import Trashed, copies_of, copy_named, trash_contents


def trash(draft: Draft, path: NotePath) -> None:
    with files.reported_for(path.wire):
        if not (file := draft.vault.access.sees(path) and draft.file(path)):
            raise draft.missing(path)
        # A file that we cannot read as text is still the user's to throw away.
        require_removable(draft.vault, path, draft.read(file).data)
        stored, is_session = _free_place(draft, path), file.head is not None and not file.head.id
        draft.steps.append(Trash(path=path, to=stored, digest=file.digest, writer=None if is_session else draft.writer))
        draft.remove(file)


def require_removable(vault: ReadableVault, path: NotePath, data: bytes | None) -> None:
    if data is not None:
        require_changeable(vault, path, data.decode(errors="replace"))


def _free_place(draft: Draft, path: NotePath) -> NotePath:
    root, place = draft.vault.root, TRASH
    taken: set[str] = draft.helpers.setdefault(TRASH, set())
    if is_link_at(root / TRASH):
        raise InvalidPath("The vault's .trash is a symbolic link. Remove the link, then retry.")

    def is_free(option: str) -> bool:
        return caseless(option) not in taken and not os.path.lexists(root / option)

    *folders, name = path.split("/")
    for folder in folders:
        options = (f"{place}/{folder}" + f" ({n})" * (n > 1) for n in count(1))
        place = next(o for o in options if is_free(o) or draft.vault.folder.kind_at(o) == "folder")
    stem, extension = os.path.splitext(name)
    stem = stem.encode()[:200].decode(errors="ignore")
    stored = next(filter(is_free, (f"{place}/{name if n == 1 else f'{stem} ({n}){extension}'}" for n in count(1))))
    taken.add(caseless(stored))
    return NotePath(stored)


def in_trash(draft: Draft) -> list[Trashed]:
    """What the caller can see in the trash, without what the draft has taken out. The last deleted comes first."""
    if trash_contents not in draft.helpers:
        draft.helpers[trash_contents] = trash_contents(draft.vault)
    items: list[Trashed] = draft.helpers[trash_contents]
    return items


def trashed_copy(draft: Draft, path: NotePath, name: str | None) -> Trashed | None:
    """The file that was deleted from this path last, or the one of that name in the trash."""
    items = in_trash(draft)
    return next(iter(copies_of(items, path)), None) if name is None else copy_named(items, path, name)


def of_its_kind(vault: ReadableVault, path: NotePath, to: NotePath | None) -> NotePath:
    """Where `path` is restored to: a new name keeps the file's extension."""
    name = to or path
    return NotePath(vault.names.folder(path.renamed(name if path.extension == ".md" else name.removesuffix(".md"))))


def require_vacant(draft: Draft, to: NotePath) -> None:
    if draft.vault.access.sees(to) and draft.exists(to):
        raise Conflict(f"{to.wire} exists, and a restore never overwrites. Restore to another path.", path=to.wire)


def restore(draft: Draft, item: Trashed, to: NotePath) -> Saved:
    vault = draft.vault
    with files.reported_for(item.path.wire):
        require_vacant(draft, to)
        # A name that the vault held before may come back, even if Windows would refuse it.
        draft.require_creatable(to, portable=to != item.path)
        if to.is_versioned:
            files.fetch(vault.root / item.stored)
        found = files.text_snapshot(vault.root / item.stored) if to.is_versioned else None
        require_removable(vault, to, found.data if found else None)
        head = settled_head(draft, item)
    file = draft.add(File(to, item.stored, found, found, head, is_read=True))
    if found:
        draft.give_version(file)
    draft.steps.append(Restore(path=item.stored, to=to, writer=draft.writer, note=item.note, digest=file.digest))
    in_trash(draft).remove(item)
    return Saved(to, "created", file.head.version if file.head else 1)


def settled_head(draft: Draft, item: Trashed) -> Head | None:
    """The note that a trashed file is. None if that note lives on, which makes the file only a copy of it."""
    vault = draft.vault.whole
    if item.head and item.head.state == "present":
        # Another program may have trashed it a moment ago, unseen.
        with vault.folder.disk_lock:
            vault.observer.look_at(NotePath(item.head.file))
    return head if (head := vault.history.head_by_id(item.note)) and head.state != "present" else None
