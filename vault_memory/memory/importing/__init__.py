"""Bringing in what other programs hold. `converters` makes the texts, and this drafts them into the vault."""
