"""The notes that a new vault starts with. They are about vault-memory, and so are noise for any other task."""

import re
from functools import cache

from vault_memory.bundled import TEMPLATE
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.disk.files import digest_of

_NAMES_US = re.compile(r"\bvault|\bmemory_[a-z]+", re.IGNORECASE)
_ASKS_OF_NOTES = re.compile(r"(?is)\s*(?:how|can|what|where)\b.*\b(?:notes?|agents?|memory|memories|trash|search)\b")


@cache
def _digests() -> dict[str, bytes]:
    return {file.relative_to(TEMPLATE).as_posix(): digest_of(file.read_bytes()) for file in TEMPLATE.rglob("*.md")}


def starter_notes_beside(catalog: Catalog, task: str) -> list[int]:
    """Returns the file numbers of the starter notes, unless the task is about them.

    An example that has been edited is the user's, and is not among them.
    """
    if _NAMES_US.search(task) or _ASKS_OF_NOTES.match(task):
        return []
    entries = filter(None, map(catalog.entry, _digests()))
    # An earlier release's guides have other texts.
    return [entry.id for entry in entries if entry.digest == _digests()[entry.path] or entry.tags == ["guide"]]
