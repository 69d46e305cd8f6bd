"""The tags in a vault's catalog, for when no process owns the vault. It imports no engine."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from vault_memory.config.places import Places
from vault_memory.vault.disk.checkout import mark_in

_TAGS = "SELECT min(label) FROM facets WHERE kind = 'tag' GROUP BY value"


def stored_tags(root: Path) -> list[str]:
    """Gives the tags as the last owner left them, if there was one. The catalog is neither locked nor written to."""
    if name := mark_in(root):
        file = Places.of_user().cache / "vaults" / name / "catalog.sqlite"
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            return [tag for (tag,) in db.execute(_TAGS) if tag]
    return []
