"""Agent memory, as conventions over notes."""
