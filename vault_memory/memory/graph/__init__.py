"""Read-only SPARQL over notes, properties and links."""

from vault_memory.memory.graph.query import Rows, rows_of

__all__ = ["Rows", "rows_of"]
