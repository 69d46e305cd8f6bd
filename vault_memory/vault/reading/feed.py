"""What has changed lately, for those who watch the vault."""

from vault_memory.vault.history.history import CHANGE_COLUMNS, Change
from vault_memory.vault.reading.readable import ReadableVault

_CONSIDERED = 20_000
# A first scan records files in no useful order, each at its own time.
_LATEST = f"""
SELECT {CHANGE_COLUMNS} FROM changes WHERE sequence IN (
    SELECT max(sequence) FROM changes WHERE sequence > (SELECT max(sequence) FROM changes) - ? GROUP BY note
) ORDER BY at DESC, sequence DESC LIMIT ?
"""
_MOVED = """
SELECT notes.file FROM changes JOIN notes ON notes.id = note
WHERE changes.sequence > (SELECT max(sequence) FROM changes) - ? AND previous_file = ? AND state = 'present'
ORDER BY changes.sequence DESC LIMIT 1
"""


def recent_changes(vault: ReadableVault, limit: int) -> list[Change]:
    """The last change of each note, newest first, without excluded and erased notes."""
    changes = (Change(*row) for row in vault.history.database.rows(_LATEST, _CONSIDERED, 2 * limit))
    shown = (c for c in changes if not (vault.exclusions.ignores(c.file) or vault.exclusions.hides(c.file)))
    return [change for change in shown if vault.history.head(change.file)][:limit]


def moved_to(vault: ReadableVault, path: str) -> str | None:
    """Where the note that lately left this path is now."""
    file: str | None = vault.history.database.value(_MOVED, _CONSIDERED, path)
    return file
