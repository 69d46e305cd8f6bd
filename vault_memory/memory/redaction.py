"""Telling a caller what was taken out of a record."""

from collections.abc import Collection

from vault_memory.notes.secrets import REDACTED


def redaction_warning(kinds: Collection[str]) -> list[str]:
    return [f"What looked like a secret ({', '.join(kinds)}) was replaced with {REDACTED}."] if kinds else []
