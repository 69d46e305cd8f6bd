"""What marks a note as not for others: for sync, which holds it back, and for the endpoints, which are not sent it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.privacy import Privacy, may_be_private
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.properties.header import BOM, json_header_length
from vault_memory.vault.catalog.memory_notes import PRIVATE_EXPORT, TYPE, private_marking

PRIVACY = "privacy"
"""The facet of a note that is not for others. Its value is the note's `Privacy`."""
_MARK_NAME = re.compile("sensitivity|scope", re.IGNORECASE)
_MARK_LINE = re.compile(r"^\W*(sensitivity|scope|type)\W+(\w+)", re.MULTILINE)


def marking_in(text: str) -> str | None:
    """The property that keeps a note on this computer, wherever it is filed."""
    if "sensitivity" not in (start := text[:FILE_BYTES].lower()) and "scope" not in start:
        return None
    return _marking(parse_document(text))


def privacy_of(path: str, document: Document) -> Privacy:
    """Says how private a note is. An export of private memories counts as secret, since some of them may be."""
    marking = _marking(document)
    if PRIVATE_EXPORT.match(document.text):
        return "secret"
    return "private" if (privacy := _privacy_by(marking)) == "shared" and may_be_private(path) else privacy


def privacy_given(properties: Mapping[str, Any]) -> Privacy:
    """Says how private a memory will be that is yet to be written with these properties."""
    return _privacy_by(private_marking({name: properties.get(name) for name in ("sensitivity", "scope")}))


def _privacy_by(marking: str | None) -> Privacy:
    """A sensitivity that is not known counts as secret, since it may be a slip for that."""
    return "shared" if marking is None else "secret" if marking.startswith("sensitivity") else "private"


def _marking(document: Document) -> str | None:
    header = document.head.removeprefix(BOM) or document.body[: json_header_length(document.body)]
    if not _MARK_NAME.search(header):
        return None
    if document.problem:
        # A header that cannot be parsed may still say so.
        stated: Iterable[tuple[str, Any]] = _MARK_LINE.findall(header.lower())
    else:
        stated = (json.loads(header) if header.startswith("{") else document.properties).items()
    marks = {(key.lower(), word) for key, value in stated for word in re.findall(r"\w+", str(value).lower())}
    if any(key == "sensitivity" and "secret" in word for key, word in marks):
        return "sensitivity: secret"
    return private_marking(dict(stated)) if ("type", TYPE) in marks else None
