"""How each operation's result reads in a terminal."""

from vault_memory.cli.views import episodes, memories, notes, sessions, syncing, upkeep

VIEWS = notes.VIEWS | upkeep.VIEWS | syncing.VIEWS | memories.VIEWS | sessions.VIEWS | episodes.VIEWS
