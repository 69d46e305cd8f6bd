"""How each operation's result reads in a terminal."""

from vault_memory.cli.views import episodes, memories, notes, skills, syncing, team, upkeep

VIEWS = notes.VIEWS | memories.VIEWS | episodes.VIEWS | upkeep.VIEWS | syncing.VIEWS | skills.VIEWS | team.VIEWS
