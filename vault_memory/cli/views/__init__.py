"""How each operation's result reads in a terminal."""

from vault_memory.cli.views import changes, episodes, memories, notes, skills, syncing, team, upkeep

VIEWS = notes.VIEWS | changes.VIEWS | memories.VIEWS | episodes.VIEWS
VIEWS |= upkeep.VIEWS | syncing.VIEWS | skills.VIEWS | team.VIEWS
