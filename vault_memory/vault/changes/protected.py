"""What not every writer may change: the agent registry and skills' versions."""

from vault_memory.errors import Forbidden
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.vault.reading.readable import ReadableVault

AGENT, SKILL_VERSION = "agent", "skill-version"
"""These are the `type` properties of the notes that are protected."""
VERSIONS = "versions"
"""A skill keeps its versions in this subfolder."""


class Protected(Forbidden):
    """Only an admin may make this change."""


def require_unprotected(vault: ReadableVault, path: NotePath, note_type: str) -> None:
    """Refuses anyone but an admin who would make, change, move or delete a note of a protected type."""
    if not vault.is_admin and caseless(note_type) in (AGENT, SKILL_VERSION):
        message = f"Only an admin makes or changes a note of the type {caseless(note_type)}, as {path.wire} is."
        raise Protected(message, path=path.wire)


def require_changeable(vault: ReadableVault, path: NotePath, before: str | None, after: str | None = None) -> None:
    """Refuses a change that protection forbids, given the note's text before and after. None means no note."""
    may_be_version = f"/{VERSIONS}/" in path
    if not path.is_note or (vault is vault.whole and not may_be_version):
        return
    old, new = (parse_document(text or "") for text in (before, after))
    if caseless(type_of(old)) == SKILL_VERSION and after is not None and new.body != old.body:
        raise Forbidden(f"{path.wire} is a version of a skill, which never changes. Upload a new one.", path=path.wire)
    for document in (old, new):
        require_unprotected(vault, path, type_of(document))
