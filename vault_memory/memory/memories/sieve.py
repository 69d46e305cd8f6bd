"""Which memories a request may be answered with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from vault_memory.index.postings import Mask
from vault_memory.index.query import Filter
from vault_memory.memory.memories.cards import LISTS
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.projects import Workplace
from vault_memory.model.caller import Caller
from vault_memory.model.privacy import agent_folder
from vault_memory.vault.search.selection import mask_of, matching
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Sieve:
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A memory needs all that is given of a list such as `entities`, and one of what is given of anything else."""
    tags: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    as_of: float | None = None
    min_importance: float = 0
    min_confidence: float = 0
    session: str | None = None
    """The caller's session. The memories that go with other sessions are left out."""
    archived: bool = False
    """Whether memories that no longer hold pass too."""
    workplace: Workplace | None = None
    """The caller's project. The memories of other projects are left out."""

    def passing(self, vault: Vault, caller: Caller) -> Mask:
        with memory_table(vault) as table:
            columns = table.columns
            mask = table.held.copy() if self.archived else table.valid(self.as_of)
            for name, values in self.labels.items():
                for choice in [[value] for value in values] if name in LISTS else [values]:
                    mask &= table.holding(name, choice)
            for tag in self.tags:
                mask &= mask_of(vault, matching(vault.catalog, Filter("tag", tag)))
            if self.since is not None:
                mask &= columns["happened"] >= self.since
            if self.until is not None:
                mask &= columns["happened"] <= self.until
            if self.session:
                mask &= ~table.holding("scope", ["session"]) | table.holding("session", [self.session])
            if self.workplace:
                mask &= table.holding_in(self.workplace)
            # The vault's own user sees an agent's memories by asking for that scope or agent.
            if caller.token or not self.labels.keys() & {"scope", "agent"}:
                own = f"{agent_folder(caller.agent)}/"
                for card in table.cards_with("scope", "agent"):
                    mask[card.entry.id] &= card.path.startswith(own)
            if self.min_importance or self.min_confidence:
                mask &= (columns["importance"] >= self.min_importance) & (columns["confidence"] >= self.min_confidence)
            return mask

    def takes_projects(self, vault: Vault, caller: Caller) -> bool:
        """Whether some memory that belongs to a project passes."""
        with memory_table(vault) as table:
            return bool((self.passing(vault, caller) & ~table.holding_in(Workplace())).any())

    def newest(self, vault: Vault, caller: Caller) -> list[int]:
        """The numbers of the memories that pass, newest first."""
        with memory_table(vault) as table:
            notes = np.flatnonzero(self.passing(vault, caller))
            order = np.lexsort((vault.keyword.stamps[notes], -table.columns["start"][notes]))
        numbers: list[int] = notes[order].tolist()
        return numbers
