"""The steps of a change set. This is the one package that changes the vault's notes and attachments.

A step knows how to change the disk, how to tell history, whether a killed process got to it, and what to do instead if
another program has changed its file. The committer decides when each of these is called.
"""

from vault_memory.vault.changes.steps.erase import PURGE, Erase
from vault_memory.vault.changes.steps.moves import Move, Restore, Trash
from vault_memory.vault.changes.steps.put import Put
from vault_memory.vault.changes.steps.step import Step
from vault_memory.vault.changes.steps.unjournalled import Link, RemoveFolder, SetExecutable

__all__ = ["PURGE", "Erase", "Link", "Move", "Put", "RemoveFolder", "Restore", "SetExecutable", "Step", "Trash"]
