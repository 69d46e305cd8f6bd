"""How each operation's result reads in a terminal."""

from vault_memory.cli.views import notes, syncing, upkeep

VIEWS = notes.VIEWS | upkeep.VIEWS | syncing.VIEWS
