"""What not every writer may change: the agent registry and skills' versions."""

from vault_memory.errors import Forbidden
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.vault.reading.readable import ReadableVault

AGENT, SKILL_VERSION = "agent", "skill-version"
"""Their types."""
VERSIONS = "versions"
"""The folder, in a skill's own, that holds them."""


class Protected(Forbidden):
    """It takes an admin."""


def require_unprotected(vault: ReadableVault, path: NotePath, note_type: str) -> None:
    """Before a note of this type is made, changed, moved or deleted."""
    if not vault.is_admin and caseless(note_type) in (AGENT, SKILL_VERSION):
        message = f"Only an admin makes or changes a note of the type {caseless(note_type)}, as {path.wire} is."
        raise Protected(message, path=path.wire)


def require_changeable(vault: ReadableVault, path: NotePath, before: str | None, after: str | None = None) -> None:
    """Given the note's texts. None is no note."""
    may_be_version = f"/{VERSIONS}/" in path
    if not path.is_note or (vault is vault.whole and not may_be_version):
        return
    old, new = (parse_document(text or "") for text in (before, after))
    if caseless(type_of(old)) == SKILL_VERSION and after is not None and new.body != old.body:
        raise Forbidden(f"{path.wire} is a version of a skill, which never changes. Upload a new one.", path=path.wire)
    for document in (old, new):
        require_unprotected(vault, path, type_of(document))
