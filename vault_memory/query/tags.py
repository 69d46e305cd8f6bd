"""Nested tags such as `a/b`, which also stand for the tags above them."""

from vault_memory.model.text import caseless

_LONGEST_PARENT = 1000
"""All the parents of a tag together grow with the square of its length, so longer ones are left out."""


def tag_key(tag: str) -> str:
    """Returns what two spellings of one tag share, whatever their case and with or without `#`."""
    return caseless(tag.removeprefix("#"))


def is_within(tag: str, outer: str) -> bool:
    """Says whether `tag` is `outer` or is nested under it."""
    return f"{tag_key(tag)}/".startswith(f"{tag_key(outer)}/")


def with_parents(tag: str) -> list[str]:
    """Returns the tag and then the tags above it: `a/b/c`, `a/b`, `a`."""
    ends = [place for place, character in enumerate(tag[:_LONGEST_PARENT]) if character == "/"]
    return [tag, *(tag[:end] for end in reversed(ends))]
