"""The bulk edit: one edit made to many notes, as one change."""

import os
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from vault_memory.errors import Forbidden, InvalidArgument, NotFound, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.text import abridged, counted
from vault_memory.notes.editing.bulk import BulkEdit, Pair
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.bulk.bulk_guard import require_harmless
from vault_memory.operations.notes.bulk.bulk_selection import Chosen, choose
from vault_memory.operations.notes.bulk.outdated_queries import after_property_rename, after_tag_rename
from vault_memory.operations.notes.bulk.previews import Diff, PreviewId, diffs_of, preview_id_of, require_as_previewed
from vault_memory.operations.notes.find.filters import Selecting, folder_warning
from vault_memory.operations.notes.write.editing import require_replacement
from vault_memory.operations.wire import Map, Result, Shape, Texts, decoded
from vault_memory.vault.catalog.lookups import with_inline_field
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.protected import require_changeable
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import without_parents
from vault_memory.vault.search.selection import Scope
from vault_memory.vault.vault import Vault

_TRIES = 3
_BUSY = "Another program was changing it just then. Make the edit again."


def _renaming(value: Any) -> Any:
    """Reads a renaming as an object with `from` and `to`, or as `old=new`, which is easier to type in a shell."""
    if isinstance(value := decoded(value), str) and value.count("=") == 1:
        value = dict(zip(("from", "to"), value.split("="), strict=True))
    if not isinstance(value, dict) or value.keys() != {"from", "to"}:
        raise ValueError('give {"from": "old", "to": "new"}, or old=new')
    if not all(isinstance(name, str) and name.strip(" #/") for name in value.values()):
        raise ValueError("from and to must both be names")
    return value


Renaming = Annotated[dict[str, str], BeforeValidator(_renaming)]


class BulkEditRequest(Selecting):
    query: str | None = Field(
        None, description="Only notes that match, as in search, but by exact words and whole values"
    )
    metadata: Map | None = Field(None, description="Properties to set; null removes one")
    add_tags: Texts | None = Field(None, description="They join the tags property")
    remove_tags: Texts | None = Field(None, description="They go from the property and the text")
    rename_tag: Renaming | None = Field(None, description='{"from":"a","to":"b"}: inline, nested and in properties')
    rename_property: Renaming | None = Field(None, description='{"from":"a","to":"b"}')
    old_text: str | None = Field(None, description="Text to replace wherever a body has it")
    new_text: str | None = Field(None, description="What replaces oldText")
    dry_run: bool = Field(False, description="Change nothing, and give the diffs")
    preview_id: PreviewId = None


class Skipped(Shape):
    path: str
    reason: str


class BulkEditResult(Result):
    paths: list[str]
    total: int
    """How many notes are changed, whether or not all their paths fit."""
    skipped: list[Skipped]
    diffs: list[Diff] | None = None
    preview_id: str | None = None


def bulk_edit(vault: Vault, caller: Caller, request: BulkEditRequest) -> BulkEditResult:
    """Edit many notes as one change, with one undo. Filters choose the notes; with none, it takes them all."""
    edit, scope = _edit_of(request), _scope_of(vault, request)

    def fill(draft: Draft) -> tuple[Draft, Chosen]:
        chosen = _chosen_as_read(vault, draft, request.query, scope, edit)
        for path in chosen.notes:
            _draft_note(draft, path, edit, chosen)
        require_as_previewed(draft, request.preview_id)
        return draft, chosen

    # No note may move between being chosen and being written.
    with vault.move_lock:
        draft, chosen = change(vault, Writer(caller.agent), fill, dry_run=request.dry_run)
    room, changed = Room(caller), [file.path.wire for file in draft.touched]
    skipped = (Skipped(path=path.wire, reason=reason) for path, reason in sorted(chosen.skipped.items()))
    result = BulkEditResult(
        warnings=room.take(_warnings(vault, caller, edit, chosen, len(changed)), 0.1),
        skipped=room.take(skipped, 0.3),
        paths=room.take(changed, 0.3 if request.dry_run else 1),
        total=len(changed),
        diffs=diffs_of(draft, room) if request.dry_run else None,
        preview_id=preview_id_of(draft) if request.dry_run else None,
        truncated=room.cut,
    )
    if room.cut and result.warnings is not None:
        counts = f"{counted(len(changed), 'note')} to change and {len(chosen.skipped):,} skipped"
        result.warnings.append(f"The edit has {counts}, but not all of the answer fits.")
    return result


def _edit_of(request: BulkEditRequest) -> BulkEdit:
    def tag(name: str) -> str:
        return name.strip().removeprefix("#").rstrip("/")

    def pair(renaming: dict[str, str] | None, cleaned: Callable[[str], str]) -> Pair | None:
        return (cleaned(renaming["from"]), cleaned(renaming["to"])) if renaming else None

    require_replacement(request.old_text, request.new_text)
    edit = BulkEdit(
        renamed_property=pair(request.rename_property, str.strip),
        renamed_tag=pair(request.rename_tag, tag),
        removed_tags=tuple(filter(None, map(tag, request.remove_tags or ()))),
        added_tags=tuple(map(tag, request.add_tags or ())),
        metadata=request.metadata or {},
        replaced_text=None if request.old_text is None else (request.old_text, request.new_text or ""),
    )
    edit.require_sense()
    return edit


def _scope_of(vault: Vault, request: BulkEditRequest) -> Scope:
    """Reads the filters. An empty one is likely a variable that was never set, and must not mean every note."""
    given = {"query": request.query, "folder": request.folder, "tags": request.tags, "properties": request.properties}
    for name, value in given.items():
        if value is not None and not (value.strip() if isinstance(value, str) else value):
            raise InvalidArgument(f"{name} is empty. To take the notes whatever their {name}, leave it out.")
    for name, value in (request.properties or {}).items():
        items = value if isinstance(value, list) else [value]
        if not items or any(item is None or not str(item).strip() for item in items):
            raise InvalidArgument(
                f"properties has no value for {name[:80]}. For the notes with or without it, give the query"
                f" [{name[:80]}] or -[{name[:80]}]."
            )
    scope = request.scope(vault, archived=False)
    if missing := folder_warning(vault, scope):
        raise NotFound(missing[0])
    return scope


def _chosen_as_read(vault: Vault, draft: Draft, query: str | None, scope: Scope, edit: BulkEdit) -> Chosen:
    """Chooses the notes by the index. Where a file differs from the index, the index is told and chooses again."""
    for _ in range(_TRIES):
        chosen = choose(vault, query, scope, edit)
        if not (stale := [path for path, digest in chosen.notes.items() if _has_changed(draft, path, digest)]):
            break
        vault.indexer.saved(stale)
    for path in stale:
        del chosen.notes[path]
        chosen.skipped[path] = _BUSY
    return chosen


def _has_changed(draft: Draft, path: NotePath, digest: bytes | None) -> bool:
    if (file := draft.file(path)) is None:
        return True
    file.is_read &= file.digest == digest
    try:
        return draft.read(file).digest != digest
    except Forbidden:
        return True


def _draft_note(draft: Draft, path: NotePath, edit: BulkEdit, chosen: Chosen) -> None:
    def compute(note: Current | None) -> str:
        assert note
        try:
            text = edit.applied(note.text, path.name)
        except TooLarge as error:
            # The limit of one note, unlike that of the change set, does not refuse the others.
            raise InvalidArgument(error.message) from None
        if text == note.text:
            return text
        require_changeable(draft.vault, path, note.text, text)
        require_harmless(note.text, text)
        if not os.access(draft.vault.root / path.folder, os.W_OK):
            raise Forbidden("Its folder is read-only, so it was not changed. Make that writable first.")
        return text

    try:
        chosen.warnings += (f"{path.wire}: {warning}" for warning in save_checked(draft, path, compute).warnings)
    except (InvalidArgument, Forbidden) as error:
        chosen.skipped[path] = error.message


def _warnings(vault: Vault, caller: Caller, edit: BulkEdit, chosen: Chosen, changed: int) -> list[str]:
    warnings = []
    if chosen.loose:
        named = abridged([path.wire for path in chosen.loose])
        warnings.append(
            f"Left alone: {counted(len(chosen.loose), 'note')} with only another form of a word, or a longer value"
            f" ({named}). To take those too, name that word or value with OR."
        )
    if not (changed or chosen.skipped or chosen.loose):
        warnings.append("No note had to change." if chosen.matches_any else "No note matches, so nothing was changed.")
    if changed and edit.renamed_tag:
        warnings += after_tag_rename(vault, *edit.renamed_tag)
    if changed and edit.renamed_property:
        warnings += after_property_rename(vault, *edit.renamed_property)
    return warnings + _fields_left(vault, chosen, edit) + without_parents(vault, caller, "edited") + chosen.warnings


def _fields_left(vault: Vault, chosen: Chosen, edit: BulkEdit) -> list[str]:
    """Warns of inline fields that have a set property's name, since queries and filters then see both values."""
    with vault.view_lock:
        having = {name: with_inline_field(vault.catalog, name) for name in edit.metadata}
    return [
        f"The inline field {name[:80]}:: stays as it is in {named}. Change that with oldText and newText."
        for name, files in having.items()
        if (named := abridged([path.wire for path in files if path in chosen.notes]))
    ]
