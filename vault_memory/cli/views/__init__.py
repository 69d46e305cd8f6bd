"""How each operation's result reads in a terminal."""

from vault_memory.cli.views import memories, notes, syncing, upkeep

VIEWS = notes.VIEWS | memories.VIEWS | upkeep.VIEWS | syncing.VIEWS
