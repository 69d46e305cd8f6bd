"""Changing one part of a note."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument, InvalidPath
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.notes.editing.compose import ChangeRequest, compose
from vault_memory.notes.editing.edit import replace_section, replace_text, trimmed, without_heading
from vault_memory.notes.editing.headings import HeadingChange, rename_heading
from vault_memory.notes.editing.insert import insert
from vault_memory.operations.fitting import Room
from vault_memory.operations.notes.write.base_files import checked_base, edited_base
from vault_memory.operations.notes.write.writing import WriteResult, require_small, require_version, text_path, written
from vault_memory.operations.wire import Count, Map, Request, Texts
from vault_memory.system.names import HAS_WINDOWS_NAMES
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.heading_links import follow_headings, with_own_links
from vault_memory.vault.changes.left_out import put_back
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.versions import require_same_note
from vault_memory.vault.vault import Vault


class EditRequest(Request):
    path: str = Field(description="Such as /projects/plan")
    old_text: str | None = Field(None, description="Text that occurs exactly once in the body")
    new_text: str | None = Field(None, description="What replaces oldText")
    replace_all: bool = Field(False, description="Replace oldText wherever it occurs")
    section: str | None = Field(None, description="A heading (Vents, or Kiln#Vents), or a ^block-id")
    content: str | None = Field(None, description="The section's whole new text, unless position adds it")
    position: Literal["replace", "append", "prepend"] = Field(
        "replace", description="append and prepend keep what is there, and join a list or table"
    )
    heading: str | None = Field(None, max_length=1000, description="A new name for that heading. Links to it follow")
    metadata: Map | None = Field(None, description="Properties to set; null removes one")
    tags: Texts | None = Field(None, description="They replace the tags property")
    add_tags: Texts | None = Field(None, description="They join the tags property")
    base_version: Count | None = Field(None, description="Refuse if the note has changed since this version")


def edit(vault: Vault, caller: Caller, request: EditRequest) -> WriteResult:
    """Change part of a note and leave every other byte: some text, a section, its heading, properties or tags."""
    with nullcontext() if request.heading is None else vault.move_lock:
        return change(vault, Writer(caller.agent), partial(draft_edit, vault, caller, request))


def draft_edit(vault: Vault, caller: Caller, request: EditRequest, draft: Draft) -> WriteResult:
    """Adds an edit to the draft. If it renames a heading, the caller must hold the vault's move lock."""
    _require_sense(request)
    path, renamed, mistakes = _one_note(draft, request), list[HeadingChange](), list[str]()

    def compute(note: Current | None) -> str:
        if note is None:
            raise draft.missing(path)
        require_same_note(draft.numbers, note, request.base_version)
        require_version(path, note, request.base_version)
        if path.kind == "base":
            text = edited_base(note.text, request.old_text, request.new_text, everywhere=request.replace_all)
            mistakes[:] = checked_base(path, text)
            return text
        text = _edited_body(note.text, request, partial(put_back, draft, note))
        if request.section and request.heading is not None:
            renamed.append(HeadingChange(text, text := rename_heading(text, request.section, request.heading)))
            text = with_own_links(draft, path, renamed[0], text)
        text = compose(text, path.name, ChangeRequest(tags=request.tags, metadata=request.metadata), "replace")
        return compose(text, path.name, ChangeRequest(tags=request.add_tags), "append") if request.add_tags else text

    saved, room, updated = save_checked(draft, path, compute), Room(caller), None
    saved.warnings.extend(mistakes)
    if renamed and (file := draft.file(path)):
        relinked = follow_headings(draft, file, renamed[0], saved.warnings)
        updated = room.take(other.wire for other in relinked)
        if is_private(path) and (shared := [other.wire for other in relinked if not is_private(other)]):
            saved.warnings.append(f"Teammates will see the heading in the links of {', '.join(shared[:5])}.")
    return written(saved).model_copy(update={"updated_links": updated, "truncated": room.cut})


def _edited_body(text: str, request: EditRequest, unmarked: Callable[[str], str]) -> str:
    if request.old_text is not None and request.new_text is not None:
        text = replace_text(
            text, unmarked(request.old_text), unmarked(request.new_text), everywhere=request.replace_all
        )
    if request.content is None:
        return text
    content = unmarked(request.content)
    if request.heading:
        content = without_heading(trimmed(content), request.heading)
    if request.position == "replace":
        return replace_section(text, request.section or "", content)
    return insert(text, request.section, content, request.position)


def require_replacement(old: str | None, new: str | None) -> None:
    require_small(old, new)
    if (old is None) != (new is None):
        raise InvalidArgument("oldText and newText go together. To delete text, give an empty newText.")


def _one_note(draft: Draft, request: EditRequest) -> NotePath:
    """Returns the path of the note to edit. Someone who names a folder or a pattern is pointed to the bulk edit."""
    text = request.path
    if text.endswith("/") or ("*" in text and (HAS_WINDOWS_NAMES or not draft.has_had(draft.path_named(text)))):
        folder = "/" + re.split(r"[^/]*\*", text)[0].strip("/")
        step = f"To edit many, use memory_bulk_edit (the command bulk-edit) with the folder {folder}."
        raise InvalidPath(f"{text} is not one note. {step}", path=text)
    return text_path(draft, text, request)


def _require_sense(request: EditRequest) -> None:
    require_small(request.content)
    require_replacement(request.old_text, request.new_text)
    if request.replace_all and request.old_text is None:
        raise InvalidArgument("replaceAll goes with oldText and newText.")
    if request.heading is not None and not request.section:
        raise InvalidArgument("heading is the new name. Give the present one as section.")
    if request.position != "replace":
        if request.content is None:
            raise InvalidArgument(f"There is nothing to {request.position}. Give content.")
    elif (request.section is None) != (request.content is None and request.heading is None):
        raise InvalidArgument(
            "section and content go together, or section and heading. To replace the whole body, write the note."
        )
    parts = (request.old_text, request.content, request.heading, request.metadata, request.tags, request.add_tags)
    if all(part is None for part in parts):
        raise InvalidArgument(
            "There is nothing to change. Give oldText and newText, section and content, heading, metadata or tags."
        )
