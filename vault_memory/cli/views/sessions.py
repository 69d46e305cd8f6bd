"""Working memory, context and the graph."""

from vault_memory.cli.views.style import Views

VIEWS: Views = {}
