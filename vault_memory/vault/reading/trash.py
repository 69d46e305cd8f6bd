"""What is in the `.trash` folder, which Obsidian shares, and which note each file there was."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from vault_memory.config.places import TRASH
from vault_memory.errors import NotFound
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE
from vault_memory.model.text import nfc
from vault_memory.system.file_times import change_time
from vault_memory.system.names import is_link_at
from vault_memory.vault.disk import files
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.trashed import TrashRecord, trash_records
from vault_memory.vault.reading.readable import ReadableVault

_MOST_TWINS = 200


@dataclass(frozen=True)
class Trashed:
    path: NotePath
    """The path that the file had in the vault."""
    stored: NotePath
    """Where it is, from the vault's root."""
    at: float
    head: Head | None = None
    note: int | None = None
    """The id of the note, or of the attachment in the journal."""
    is_placed: bool = True
    """False if another program put it there from a folder that is not known."""

    @property
    def name(self) -> str:
        """Its path inside the trash, by which a caller tells it from others that had the same path."""
        return self.stored.removeprefix(f"{TRASH}/")


def trash_contents(vault: ReadableVault) -> list[Trashed]:
    """Lists what the caller can see in the trash. The last deleted comes first, also if the clock was set back."""
    # One from nowhere known may have been out of sight.
    is_open = vault.access.is_whole or (vault.access.folders is None and not (vault.root / PRIVATE).exists())
    return [item for item in _contents(vault.whole) if vault.access.sees(item.path) and (item.is_placed or is_open)]


def copies_of(items: list[Trashed], path: NotePath) -> list[Trashed]:
    """Picks the items that had this path, in order. A path with no extension may mean a note or an image."""
    notes = [item for item in items if nfc(item.path) == nfc(path)]
    return notes or [item for item in items if item.path.extension != ".md" and f"{nfc(item.path)}.md" == nfc(path)]


def copy_named(items: list[Trashed], path: NotePath, name: str) -> Trashed:
    """Finds the file that had this path and has this name in the trash."""
    for item in copies_of(items, path):
        if item.name == name:
            return item
    raise NotFound(f"The trash has no {name[:200]} from {path.wire}. List the trash for the names.", path=path.wire)


def _contents(vault: ReadableVault) -> list[Trashed]:
    if is_link_at(vault.root / TRASH):
        return []
    records = trash_records(vault.history)
    taken = {record.note for record in records.values()}
    items = []
    for stored in files_below(vault.root, TRASH):
        with suppress(OSError):
            items.append(_item(vault, stored, records.get(stored.removeprefix(f"{TRASH}/")), taken))
    # History knows the order in which the notes went. Only the files that it does not know go by the clock.
    notes = sorted((item for item in items if item.head), key=lambda item: item.head.sequence if item.head else 0)
    order = {name: at for at, name in enumerate(records)}
    others = sorted((item for item in items if not item.head), key=lambda item: (order.get(item.name, -1), item.at))
    ranked = [
        (at, rank, item)
        for group in (notes, [item for item in others if item.name in order])
        for rank, (item, at) in enumerate(zip(group, accumulate((item.at for item in group), max), strict=True))
    ]
    ranked += [(item.at, 0, item) for item in others if item.name not in order]
    return [item for *_, item in sorted(ranked, key=lambda one: (-one[0], -one[1], one[2].path))]


def _item(vault: ReadableVault, stored: NotePath, record: TrashRecord | None, taken: set[int | None]) -> Trashed:
    file, name = vault.root / stored, NotePath(stored.removeprefix(f"{TRASH}/"))
    changed, origin = change_time(file, file.stat()), None
    head = vault.history.head_by_id(record.note) if record else None
    # The trash may have been emptied since we put a file there, and the name taken again.
    if record and not record.is_of(file) and not (head and _is_version_of(vault, head, file)):
        origin = _origin(vault, name, file, taken)
        # No other program would hit on a name that we made up, so such a file has only been edited.
        is_ours = origin.id == record.note if origin else name != record.file or (head is None and record.stamp is None)
        record = record if is_ours else None
    if record:
        return Trashed(NotePath(record.file), stored, record.at, head, record.note)
    if origin := origin or _origin(vault, name, file, taken):
        return Trashed(NotePath(origin.file), stored, changed, origin, origin.id)
    return Trashed(name, stored, changed, is_placed=False)


def _is_version_of(vault: ReadableVault, head: Head, file: Path) -> bool:
    found = files.text_snapshot(file)
    return found is not None and any(change.digest == found.digest for change in vault.history.changes_of(head))


def _origin(vault: ReadableVault, name: NotePath, file: Path, taken: set[int | None]) -> Head | None:
    """The note whose file this is, or else a deleted one with these bytes. The watcher may not have missed it yet."""
    if not name.is_versioned or not (found := files.text_snapshot(file)):
        return None
    if same := vault.history.head_by_file_id(found.file_id):
        return same
    twins = vault.history.heads("digest = ? ORDER BY sequence DESC LIMIT ?", found.digest, _MOST_TWINS)
    twins = [one for one in twins if one.id not in taken and (found.data or NotePath(one.file).name == name.name)]
    twins.sort(key=lambda one: NotePath(one.file).name != name.name)
    return next((one for one in twins if one.state != "present" or not vault.names.exactly(one.file)), None)
