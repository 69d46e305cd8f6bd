"""A checkout's parents and branches. They are kept in the data folder, so nothing that arrives by git names one."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vault_memory.errors import Unavailable
from vault_memory.vault.disk.staging import write_whole

_FILE, _FORMAT = "family.json", 1
_CHANGING = threading.Lock()


@dataclass
class Family:
    parents: list[str] = field(default_factory=list)
    """The parents' root folders. An earlier parent's notes shadow a later one's."""
    branched: float | None = None
    """When it was made from its first parent, or last merged into it. None if it is no branch."""
    branches: dict[str, float] = field(default_factory=dict)
    """The time at which each branch was made, by its root folder."""

    @staticmethod
    def load(data: Path) -> "Family":
        # Nearly every vault has none, and each new note asks.
        if not os.access(f"{data}/{_FILE}", os.F_OK):
            return Family()
        try:
            values = json.loads((data / _FILE).read_bytes())
            if values.pop("format") == _FORMAT:
                return Family(**values)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise Unavailable(f"{data / _FILE} is damaged ({error}). Delete it, and add the parents again.") from None
        raise Unavailable(f"{data / _FILE} was written by a newer vault-memory, and is untouched. Upgrade.")

    @staticmethod
    @contextmanager
    def changing(data: Path) -> Iterator["Family"]:
        """Lends the family for changing, and stores it unless the block fails."""
        with _CHANGING:
            yield (family := Family.load(data))
            family.store(data)

    def store(self, data: Path) -> None:
        write_whole(data / _FILE, json.dumps({"format": _FORMAT, **vars(self)}).encode())
