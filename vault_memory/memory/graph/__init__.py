"""Read-only SPARQL over notes, properties and links."""

from vault_memory.memory.graph.dataset import notes_in_graph
from vault_memory.memory.graph.query import MOST_ROWS, Rows, rows_of

__all__ = ["MOST_ROWS", "Rows", "notes_in_graph", "rows_of"]
