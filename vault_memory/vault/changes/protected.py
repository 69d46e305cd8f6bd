"""What not every writer may change: the agent registry, skills' versions, and the standing of records out of sight."""

from vault_memory.errors import Forbidden
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.facts import type_of
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.supersession import entry_named, targets_in
from vault_memory.vault.reading.readable import ReadableVault

AGENT, SKILL_VERSION = "agent", "skill-version"
"""Their types."""
_CLAIMS, _RECORDS = ("supersedes", "invalidates", "id"), ("memory", "episode")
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
    if not vault.access.is_whole:
        _require_in_sight(vault, path, _records_named(new) - _records_named(old))


def _records_named(document: Document) -> set[str]:
    """Those that a note retires, and the one whose votes it shares."""
    stated = (value for name, value in document.properties.items() if name.lower() in _CLAIMS)
    values = (item for value in stated for item in (value if isinstance(value, list) else [value]))
    return {target for value in values if isinstance(value, str) for target in targets_in(value)}


def _require_in_sight(vault: ReadableVault, path: NotePath, targets: set[str]) -> None:
    catalog = vault.whole.catalog
    if targets:
        vault.indexer.catch_up()
    for target in targets:
        entry = entry_named(catalog, Linker(catalog), target, path)
        if entry and caseless(entry.type) in _RECORDS and not vault.access.sees(entry.path):
            raise Forbidden(f"{path.wire} would act on {target}, which is out of this token's reach.", path=path.wire)
