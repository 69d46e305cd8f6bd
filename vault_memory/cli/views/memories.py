"""Memories."""

from vault_memory.cli.views.style import Views

VIEWS: Views = {}
