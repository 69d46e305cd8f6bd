"""What a JSON file looked like before we added to it, so that taking our part out gives back the original bytes."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_memory.cli.install.edits import real
from vault_memory.cli.install.jsonc import Keys, find, is_empty
from vault_memory.cli.install.splice import remove, with_root
from vault_memory.config.places import Places, path_digest, private_folder

_FORMAT = 1


class Before(NamedTuple):
    """What a text with our part no longer shows: which of its empty places the user had, and how they were written."""

    brackets: dict[str, str]
    """The text of each empty object or list, by the keys that lead to it, joined with dots."""
    text: str | None = "{}"
    """The whole file if it held no value, and None if there was no file."""


def before_adding(text: str | None, places: Iterable[Keys]) -> Before:
    """`places` are the objects and lists that will hold our part."""
    rooted = with_root(text or "")
    brackets = {_dotted(keys): rooted[span] for keys in places if (span := _bare(rooted, keys))}
    return Before(brackets, text) if is_empty(text or "") else Before(brackets)


def as_before(text: str, places: Iterable[Keys], before: Before) -> str | None:
    """Takes out what was made to hold our part, the file included. The innermost of `places` come first."""
    for keys in places:
        if span := _bare(text, keys):
            brackets = before.brackets.get(_dotted(keys), None if keys else "{}")
            text = text[: span.start] + brackets + text[span.stop :] if brackets else remove(text, keys)
    return before.text if text == with_root(before.text or "") else text


class Receipt:
    """A file's `Before`, in the data folder."""

    def __init__(self, subject: str, path: Path) -> None:
        """`subject` is what we added: `hooks` or `servers`."""
        self._file = Places.of_user().data / subject / f"{path_digest(real(path))}.json"

    def keep(self, before: Before) -> None:
        private_folder(self._file.parent)
        self._file.write_bytes(json.dumps({"format": _FORMAT, **before._asdict()}).encode())

    def read(self) -> Before:
        with suppress(OSError, ValueError):
            if (receipt := json.loads(self._file.read_bytes()))["format"] == _FORMAT:
                return Before(receipt["brackets"], receipt["text"])
        return Before({})

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)


def _bare(text: str, keys: Keys) -> slice | None:
    """Where these brackets are, if they hold nothing but space."""
    node = find(text, keys)
    if node and node.value in ({}, []) and not text[node.start + 1 : node.end - 1].strip():
        return slice(node.start, node.end)
    return None


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
