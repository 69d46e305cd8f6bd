"""Read-only SPARQL over notes, properties and links."""

from vault_memory.memory.graph.dataset import visible_to
from vault_memory.memory.graph.query import MOST_ROWS, Rows, rows_of

__all__ = ["MOST_ROWS", "Rows", "rows_of", "visible_to"]
