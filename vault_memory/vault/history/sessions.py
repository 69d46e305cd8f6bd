"""Working-memory sessions: notes that change too often and last too briefly for history and vectors."""

import re

from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.files import digest_of
from vault_memory.vault.history.history import Head

FACET = "session"
"""The catalog marks a session with this facet."""
MARKER, NAME = "working_memory", "session"
"""The properties that hold the version of its format, and its id."""

_PLACE = re.compile(r"private/(?:agents/[^/]+/)?sessions/[^/]+\.md")
_HEADER = re.compile(rb"(?s)(?:\xef\xbb\xbf)?---[ \t]*\r?(\n.{0,8000}?\n)---[ \t]*(?:\r?\n|\Z)")
# The lines are matched, not parsed, so that a typing mistake elsewhere in the header does not put it into history.
_MARKED = re.compile(rf"""(?mi)^{MARKER}:[ \t]*["']?\d""".encode())
_NAMED = re.compile(rf"""(?mi)^{NAME}:[ \t]*["']?([^\s"']+)""".encode())


def is_session_place(path: NotePath) -> bool:
    return _PLACE.fullmatch(path) is not None


def is_session(path: NotePath, data: bytes) -> bool:
    """Whether the note is in a sessions folder, has the marker and is named for its id. A moved one is ordinary."""
    if not is_session_place(path) or not (header := _HEADER.match(data)) or not _MARKED.search(header[1]):
        return False
    return (named := _NAMED.search(header[1])) is not None and named[1] == path.name.encode()


def session_head(path: NotePath, data: bytes, source: str, at: float) -> Head:
    """Makes up a session's head. Its version is a checksum, so that a stale `baseVersion` is still refused."""
    digest = digest_of(data)
    return Head(0, path, "present", 1 + int.from_bytes(digest[:3]), digest, source, at, at)
