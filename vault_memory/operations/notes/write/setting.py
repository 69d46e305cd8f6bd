"""Setting one property from a cell of a table, which may be older than the note."""

from functools import partial

from pydantic import Field

from vault_memory.errors import Conflict
from vault_memory.model.caller import Caller
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.splice import require_readable, with_properties
from vault_memory.notes.properties.typed_text import FieldType, typed_text, typed_value
from vault_memory.notes.properties.yaml_reader import same_value
from vault_memory.operations.notes.read.source import base_text
from vault_memory.operations.notes.write.writing import WriteResult, note_path, require_small, written
from vault_memory.operations.wire import Ordinal, Request
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.versions import require_same_note
from vault_memory.vault.vault import Vault


class SetPropertyRequest(Request):
    path: str = Field(description="Such as /projects/plan")
    name: str = Field(max_length=1024, description="The property, as the note spells it")
    text: str = Field(description="Its value as typed, with a list's items on lines. Blank leaves it with no value")
    type: FieldType = Field("text", description="What the text stands for")
    base_version: Ordinal = Field(description="The version in which the old value was seen")


def set_property(vault: Vault, caller: Caller, request: SetPropertyRequest) -> WriteResult:
    """Set one property, unless that property has changed since baseVersion. Other changes to the note stay."""
    require_small(request.text)
    return change(vault, Writer(caller.agent), partial(_draft_property, request))


def _draft_property(request: SetPropertyRequest, draft: Draft) -> WriteResult:
    path, name = note_path(draft, request.path), request.name

    def compute(note: Current | None) -> str:
        if note is None:
            raise draft.missing(path)
        require_same_note(draft.numbers, note, request.base_version)
        require_readable(document := parse_document(note.text))
        seen = parse_document(base_text(draft, note, request.base_version)).properties.get(name)
        present, wanted = document.properties.get(name), typed_value(request.text, request.type, seen)
        if same_value(present, wanted) or (present is None and wanted == []):
            return note.text
        if not same_value(present, seen):
            typed = typed_text(present, request.type)
            details = {"currentVersion": note.head.version, "currentText": typed and typed[1]}
            raise Conflict(f"Someone else has changed {name[:80]} in {path.wire}, so it was not set.", details=details)
        return with_properties(document, {**document.properties, name: wanted})

    return written(save_checked(draft, path, compute))
