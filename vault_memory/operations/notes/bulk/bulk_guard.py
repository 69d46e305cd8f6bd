"""What an edit of many notes must not do to one of them in passing."""

from vault_memory.errors import InvalidArgument
from vault_memory.memory.episodes.note import TYPE as EPISODE
from vault_memory.memory.taxonomy import RELATIONS
from vault_memory.model.text import caseless
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.properties.tagging import tag_keys
from vault_memory.vault.catalog.markings import marking_in
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, UNSEARCHED, VERSION_OF, is_memory
from vault_memory.vault.changes.protected import AGENT, SKILL_VERSION

_IDENTITY = frozenset(("type", "id", "supersedes", "invalidates", SUPERSEDED, VERSION_OF))
_OF_MEMORIES = UNSEARCHED.union(RELATIONS, ("kind", "topic", "rationale", "refs", "entities"))


def require_harmless(before: str, after: str) -> None:
    """Raises the reason to skip a note that would come to be shared, or a memory or the like that would break."""
    if (old := parse_document(before)).head == (new := parse_document(after)).head:
        return
    if (marking := marking_in(before)) and not marking_in(after):
        raise InvalidArgument(f"Without `{marking}` a sync would share it. If it should, edit this note by itself.")
    was, now = ({caseless(name): value for name, value in one.properties.items()} for one in (old, new))
    if own := _own_properties(old):
        changed = {name for name in _IDENTITY if was.get(name) != now.get(name)}
        if broken := (own & was.keys()) - now.keys() | changed:
            kind = caseless(type_of(old))
            raise InvalidArgument(f"As a note of the type {kind}, it needs its {min(broken)} as it is.")


def _own_properties(document: Document) -> frozenset[str]:
    """Returns the properties that a memory or the like works by. An episode with no `id` is a note like any other."""
    kind = caseless(type_of(document))
    if is_memory(kind):
        return _OF_MEMORIES
    if kind in (AGENT, SKILL_VERSION) or (kind == EPISODE and "id" in document.properties):
        return frozenset(map(caseless, document.properties.keys() - tag_keys(document.properties)))
    return frozenset()
