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


def recent_changes(vault: ReadableVault, limit: int) -> list[Change]:
    """The last change of each note, newest first, without excluded and erased notes."""
    changes = (Change(*row) for row in vault.history.database.rows(_LATEST, _CONSIDERED, 2 * limit))
    shown = (c for c in changes if not (vault.exclusions.ignores(c.file) or vault.exclusions.hides(c.file)))
    return [change for change in shown if vault.history.head(change.file)][:limit]
