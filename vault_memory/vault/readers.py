"""Which note each agent last found at a path.

Versions count from 1 in every note, so a `baseVersion` alone cannot tell that another note has taken the path.
"""

import threading

from vault_memory.errors import Conflict
from vault_memory.index.cache import Cache
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.save import Current
from vault_memory.vault.history.history import Head
from vault_memory.vault.vault import Vault

_REMEMBERED = 10_000
_NONE = (0, 0.0)


class _Readers:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.found: Cache[tuple[int, float]] = Cache(_REMEMBERED, lambda _: 1)


def _identity(head: Head | None) -> tuple[int, float]:
    """An erased note's id is used again. A session, or a parent's note, has none."""
    return (head.id, head.first_seen) if head and head.id else _NONE


def note_reading(vault: Vault, caller: Caller, path: NotePath, head: Head | None) -> None:
    """Whenever a caller is told a version, by a read or by a write that succeeds."""
    with (readers := vault.kept(_Readers, _Readers)).lock:
        readers.found.put((caller.agent, path), _identity(head))


def require_same_note(vault: Vault, caller: Caller, path: NotePath, note: Current | None, base: int | None) -> None:
    with (readers := vault.kept(_Readers, _Readers)).lock:
        known = readers.found.peek((caller.agent, path)) or _NONE
    if base and note and _NONE != known != _identity(note.head) != _NONE:
        message = f"Another note has taken the place of the one that you read at {path.wire}. Read it again."
        raise Conflict(message, details={"currentVersion": note.head.version})
