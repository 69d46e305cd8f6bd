"""A file of JSON lines, read in bounded memory however long a line is."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

_CHUNK = 2**20
_MOST_KEPT = 2 * 2**20
"""The most bytes that are kept of one line. Parsed, JSON can take 25 times its size."""
_EDGE = 2**15
"""What is kept of each end of a long string, in a line longer than a chunk."""
_IN_STRING = re.compile(rb'(?:[^"\\]+|\\.){0,4096}', re.DOTALL)
_BREAK = rb"\n"


def objects_in(file: BinaryIO) -> Iterator[dict[str, Any]]:
    """Yields the object on each line that holds a whole JSON object."""
    while line := file.readline(_CHUNK):
        if len(line) == _CHUNK and not line.endswith(b"\n"):
            line = _shortened(line, file)
        if found := decoded(line.decode("utf-8", "replace").removeprefix("\ufeff")):
            yield found


def decoded(value: object) -> dict[str, Any]:
    """Returns the value if it is a dict, or the object that it is the JSON of, or else an empty dict."""
    if isinstance(value, str):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return mapping(value)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(content: object) -> list[str]:
    """Returns the texts of a message's content, which is one string or a list of blocks."""
    return [content] if isinstance(content, str) else [string(block.get("text")) for block in mappings(content)]


def _shortened(chunk: bytes, file: BinaryIO) -> bytes:
    """The rest of the line, less the middle of its long strings: a test run's verdict is at the end of its output."""
    shortener = _Shortener()
    while chunk:
        shortener.feed(chunk)
        chunk = b"" if chunk.endswith(b"\n") else file.readline(_CHUNK)
    return bytes(shortener.kept) if len(shortener.kept) <= _MOST_KEPT else b""


class _Shortener:
    def __init__(self) -> None:
        self.kept = bytearray()
        self._string: bytearray | None = None
        """The two ends of the string that is open."""
        self._cut = False
        self._half_escape = b""

    def feed(self, chunk: bytes) -> None:
        chunk, self._half_escape, at = self._half_escape + chunk, b"", 0
        while at < len(chunk) and len(self.kept) <= _MOST_KEPT:
            if self._string is not None:
                at = self._continue_string(self._string, chunk, at)
            elif (quote := chunk.find(b'"', at)) < 0:
                self.kept += chunk[at:]
                return
            else:
                self.kept += chunk[at : quote + 1]
                self._string, self._cut, at = bytearray(), False, quote + 1

    def _continue_string(self, held: bytearray, chunk: bytes, at: int) -> int:
        found = _IN_STRING.match(chunk, at)
        end = found.end() if found else at
        held += chunk[at:end]
        if len(held) > 2 * _EDGE:
            del held[_EDGE:-_EDGE]
            self._cut = True
        if chunk[end : end + 1] == b'"':
            self.kept += (_whole_lines(held) if self._cut else held) + b'"'
            self._string = None
            return end + 1
        if end == len(chunk) - 1 and chunk.endswith(b"\\"):
            self._half_escape = b"\\"
            return end + 1
        return end


def _whole_lines(ends: bytearray) -> bytearray:
    """Joins a long string's two ends at line breaks.

    A cut elsewhere could split an escape, or part a secret from what marks it as one.
    """
    head, tail = ends[:_EDGE], ends[_EDGE:]
    last, first = head.rfind(_BREAK), tail.find(_BREAK)
    head = head[: last + len(_BREAK)] if last >= 0 else head[: head.rfind(b" ") + 1]
    return head + "…".encode() + _BREAK + (tail[first + len(_BREAK) :] if first >= 0 else b"")
