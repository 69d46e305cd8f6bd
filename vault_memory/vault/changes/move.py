"""Planning the move of a note, attachment or folder, with every link that it affects."""

import os
from dataclasses import dataclass

from vault_memory.errors import Conflict, InvalidArgument, InvalidPath, TooLarge, Unavailable, VaultError
from vault_memory.model.paths import NotePath, segments_of
from vault_memory.model.privacy import is_private, may_be_private
from vault_memory.notes.canvas import relink_canvas
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.links.relink import relink
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.records import VERSIONED, kind_of
from vault_memory.vault.changes.protected import Protected, require_unprotected
from vault_memory.vault.changes.save import current
from vault_memory.vault.disk.files import reported_for
from vault_memory.vault.move_plan import MovePlan, carry_out, identity_of
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.reading.parents import inherited, is_folder_of_origin
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Moved:
    old: str
    """As clients see it."""
    new: str
    relinked: list[NotePath]
    warnings: list[str]


def move(vault: Vault, source: str, path: str, to: str) -> Moved:
    """A trailing slash on `path` picks the folder over a note of its name; on `to`, it means into that folder."""
    with vault.move_lock:
        # A link typed a moment ago must be rewritten too.
        if not vault.indexer.catch_up_with_disk():
            failure = vault.indexer.worker.failure
            step = f"It has stalled ({failure}): check the disk and its free space." if failure else "Retry then."
            raise Unavailable(f"Not every link is known until indexing ends, so nothing was moved. {step}")
        with vault.without_saves():
            vault.indexer.catch_up()
            with vault.disk_lock:
                return _move(vault, source, path, to)


def _move(vault: Vault, source: str, path: str, to: str) -> Moved:
    old, is_folder = _origin(vault, path)
    wire = f"/{old}" if is_folder else old.wire
    with reported_for(wire):
        new = _destination(vault, old, to, is_folder)
        # Asked before the catalog is, so that a file which is indexed in between is in one or the other.
        unindexed = vault.indexer.unindexed
        inside = vault.catalog.signatures(old) if is_folder else [old]
        moved: dict[str, str] = {file: new + file[len(old) :] for file in inside}
        for entry in filter(None, map(vault.catalog.entry, moved)):
            require_unprotected(vault, entry.path, entry.type)
        rewrites, warnings = _rewrites(vault, moved, unindexed)
        skipped = _carry_out(vault, MovePlan(source, old, new, identity_of(vault.root / old), moved, rewrites))
    warnings += [f"{note.wire} changed during the move, so its links were left. Check them." for note in skipped]
    if may_be_private(old) and not may_be_private(new):
        warnings.append("It is no longer private: a sync will share it. If it should not, move it back first.")
    relinked = {NotePath(moved.get(file, file)) for file in rewrites if vault.access.sees(file)}
    return Moved(wire, f"/{new}" if is_folder else new.wire, sorted(relinked.difference(skipped)), warnings)


def _carry_out(vault: Vault, plan: MovePlan) -> list[NotePath]:
    """Links are mended in notes that the caller cannot see too, but none of those is named."""
    try:
        return list(filter(vault.access.sees, carry_out(vault.whole, plan)))
    except VaultError as error:
        if error.path is None or vault.access.sees(error.path[1:]):
            raise
        raise Conflict(
            "A link to it cannot be mended just now, so nothing was moved. Retry, or ask an admin."
        ) from None


def _origin(vault: Vault, text: str) -> tuple[NotePath, bool]:
    folder = NotePath(vault.names.folder(text))
    if not folder:
        raise InvalidPath("The vault's root cannot be moved. Name a note or a folder.")
    file = vault.names.file(text.rstrip("/"))
    vault.names.require_no_link(text)
    if not text.endswith("/") and vault.names.exactly(file) and (vault.root / file).is_file():
        return file, False
    if is_folder_of_origin(vault, folder):
        raise Conflict(f"/{folder} is the parent's, and a branch moves only notes. Move them one by one, or it there.")
    if vault.names.exactly(folder) and (vault.root / folder).is_dir():
        return folder, True
    raise missing(vault, file) if vault.access.sees(folder) else vault.access.refusal(text)


def _destination(vault: Vault, old: NotePath, text: str, is_folder: bool) -> NotePath:
    segments = segments_of(text)
    if not segments or (text.endswith("/") and not is_folder):
        segments.append(old.rpartition("/")[2])
    elif not is_folder and not segments[-1].lower().endswith(extension := os.path.splitext(old)[1].lower()):
        segments[-1] += extension
    new = NotePath(vault.names.folder("/".join(segments)))
    if vault.names.exactly(new) or (vault.access.sees(new) and inherited(vault, new)):
        raise Conflict(f"{new.wire} exists, and a move never overwrites. Choose another path.", path=new.wire)
    if new.startswith(f"{old}/"):
        raise InvalidPath(f"/{old} cannot be moved into itself. Choose another path.")
    vault.names.require_creatable(new, renaming=old if new.folder == old.folder else "")
    return new


def _rewrites(
    vault: Vault, moved: dict[str, str], unindexed: list[NotePath]
) -> tuple[dict[str, tuple[str, str]], list[str]]:
    """Also in notes that the caller cannot see, unless that would tell their readers a private name."""
    whole, sight = vault.whole, vault.access
    linker, after = Linker(whole.catalog), Linker(whole.catalog, moved)
    affected = {*map(NotePath, moved), *linker.mentioning([*moved, *moved.values()]), *unindexed}
    goes_private = any(map(is_private, moved.values()))

    def in_sight(target: str, source: str) -> NotePath | None:
        """A note that the caller can read gets no link spelled out to one that the caller cannot."""
        return file if (file := linker(target, source)) and sight.sees(file) else None

    rewrites, warnings = {}, []
    for path in sorted(affected):
        if kind_of(path) not in VERSIONED or (path not in moved and vault.exclusions.ignores(path)):
            continue
        rewrite = relink if path.is_note else relink_canvas
        if not (is_seen := sight.sees(path)) and goes_private:
            continue
        try:
            if not (note := current(whole, path)):
                continue
            with reported_for(path.wire):
                text = rewrite(note.text, path, moved.get(path, path), moved, in_sight if is_seen else linker, after)
            if text != note.text:
                require_unprotected(vault, path, type_of(parse_document(note.text)))
                rewrites[str(path)] = (note.text, text)
        except (TooLarge, InvalidArgument, Protected) as error:
            warnings += [f"The links in {path.wire} were left. {error.message}"] * is_seen
    return rewrites, warnings
