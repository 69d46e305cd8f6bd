"""Logseq's graphs of Markdown files, as notes that Obsidian and vault-memory read alike."""
