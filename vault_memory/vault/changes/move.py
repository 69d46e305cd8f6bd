"""Moving a note, an attachment or a folder, with every link that this affects."""

from collections.abc import Mapping
from dataclasses import dataclass

from vault_memory.errors import Conflict, InvalidPath
from vault_memory.model.paths import NotePath, segments_of, with_needed_ending
from vault_memory.model.privacy import may_be_private
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.links import Linker, resolver_in
from vault_memory.vault.changes.draft import Draft, File, unrecorded_if_transient
from vault_memory.vault.changes.protected import require_unprotected
from vault_memory.vault.changes.relinking import AfterMove, links_as_catalogued, links_of
from vault_memory.vault.changes.take_over import parents_note, take_from_parent
from vault_memory.vault.changes.unseen_links import check_later
from vault_memory.vault.disk.files import reported_for
from vault_memory.vault.history.sessions import is_session
from vault_memory.vault.reading.parents import is_folder_of_origin


@dataclass(frozen=True)
class Moved:
    old: str
    """The old path as clients see it. So is `new`."""
    new: str
    relinked: list[NotePath]
    warnings: list[str]
    version: int | None
    """The version that a moved note has at its new path."""


def move(draft: Draft, path: str, to: str, *, is_alone: bool = False) -> Moved:
    """Drafts a move. A trailing slash on `path` picks the folder over a note; on `to`, it means into that folder.

    `is_alone` says that the draft will hold nothing else. In a large vault it is then spared comparing every file
    first, and `unseen_links` does that afterwards. The caller holds the vault's move lock.
    """
    trusts_events, warnings = is_alone and draft.vault.watcher.catch_up_by_events(), list[str]()
    links = links_as_catalogued(draft) if trusts_events else links_of(draft)
    old, is_folder = _origin(draft, path)
    wire = f"/{old}" if is_folder else old.wire
    with reported_for(wire):
        new = _destination(draft, old, to, is_folder)
        moving = [file for file in movable_files(draft, old) if not _is_carried_along(draft, file, old)]
        moved: dict[str, str] = {file.path: new + file.path[len(old) :] for file in moving}
        if trusts_events and not (_can_be_checked_later(draft, moved) and check_later(draft)):
            links.compare_with_disk()
        before, after = resolver_in(links), resolver_in(AfterMove(links, moved))
        rewrites: dict[File, bytes] = {}
        for file in links.affected(moving, [*moved, *moved.values()]):
            rewrites.pop(file, None)
            text = links.text_of(file, warnings)
            if text and (mended := links.mended(file, text, file.path, moved, before, after, warnings)) != text:
                rewrites[file] = mended.encode()
        warnings += links.unread_warnings()
        _relocate(draft, old, new, rewrites)
    if may_be_private(old) and not may_be_private(new):
        warnings.append("It is no longer private: a sync will share it. If it should not, move it back first.")
    relinked = sorted(file.path for file in rewrites if draft.vault.access.sees(file.path))
    head = None if is_folder else moving[0].head
    return Moved(wire, f"/{new}" if is_folder else new.wire, relinked, warnings, head.version if head else None)


def _can_be_checked_later(draft: Draft, moved: Mapping[str, str]) -> bool:
    """Whether the journal will show the move, and a link that it misses will lead nowhere, not to another file."""
    catalog = draft.vault.whole.catalog
    sessions, linker = set(catalog.sessions().tolist()), Linker(catalog)
    for old, new in moved.items():
        if not (entry := catalog.entry(old)) or entry.id in sessions or may_be_private(new):
            return False
        for name in {*linker.names_of([old]), link_name(new)}:
            if {*catalog.named(name), *catalog.aliased(name)} - {old}:
                return False
    return True


def movable_files(draft: Draft, path: NotePath) -> list[File]:
    """The file at this path, or those in the folder. Refuses if the caller may not move one of them."""
    files = [file] if (file := draft.file(path)) else draft.files_in(path)
    for file in files if not draft.vault.is_admin else ():
        is_unread = file.path != path and draft.is_installed(file)
        if file.path.is_note and not is_unread and (data := draft.read(file).data):
            require_unprotected(draft.vault, file.path, type_of(parse_document(data.decode())))
    return files


def _is_carried_along(draft: Draft, file: File, moved: NotePath) -> bool:
    """Whether the file is among installed packages that move whole."""
    packages = draft.vault.exclusions.packages_around(on_disk := file.origin or file.path)
    return packages is not None and len(on_disk) - len(packages) <= len(file.path) - len(moved)


def _relocate(draft: Draft, old: NotePath, new: NotePath, rewrites: dict[File, bytes]) -> None:
    def is_a_session(file: File) -> bool:
        return (head := draft.read(file).head) is not None and not head.id

    file = draft.file(old)
    moved = draft.move(old, new, writer=None if file and is_a_session(file) else draft.writer)
    # A session that is moved becomes a note like any other, made by whoever moved it.
    ordinary = {
        file: file.data for file in moved if file.data and is_a_session(file) and not is_session(file.path, file.data)
    }
    for file, data in (ordinary | rewrites).items():
        draft.put(file.path, data, mends_links=True, **unrecorded_if_transient(file.path, data))


def _origin(draft: Draft, text: str) -> tuple[NotePath, bool]:
    vault = draft.vault
    if not (folder := NotePath(vault.names.folder(with_needed_ending(text)))):
        raise InvalidPath("The vault's root cannot be moved. Name a note or a folder.")
    file = draft.path_named(text.rstrip("/"))
    vault.names.require_no_link(text)
    if not text.endswith("/"):
        take_from_parent(draft, file)
        if draft.file(file):
            return file, False
    if is_folder_of_origin(vault, folder):
        raise Conflict(f"/{folder} is the parent's, and a branch moves only notes. Move them one by one, or it there.")
    if not vault.access.sees(folder):
        raise vault.access.refusal(text)
    if draft.is_folder(folder):
        return folder, True
    raise draft.missing(file)


def _destination(draft: Draft, old: NotePath, text: str, is_folder: bool) -> NotePath:
    segments = segments_of(with_needed_ending(text) if old.extension == ".md" and not is_folder else text)
    into = draft.vault.names.folder(text) if text.endswith("/") else None
    # A folder takes a name that is free, slash or no slash, as it does with `mv`.
    if not segments or (into and (not is_folder or (draft.vault.access.sees(into) and draft.is_folder(into)))):
        segments.append(old.rpartition("/")[2])
    elif not is_folder:
        segments[-1] = old.renamed(segments[-1])
    new = NotePath(draft.vault.names.folder("/".join(segments)))
    if draft.vault.access.sees(new) and (draft.exists(new) or parents_note(draft, new)):
        raise Conflict(f"{new.wire} exists, and a move never overwrites. Choose another path.", path=new.wire)
    if new.startswith(f"{old}/"):
        raise InvalidPath(f"/{old} cannot be moved into itself. Choose another path.")
    draft.require_creatable(new, renaming=old if new.folder == old.folder else "")
    return new
