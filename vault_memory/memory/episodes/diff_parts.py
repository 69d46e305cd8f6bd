"""Taking a diff apart by file, whether git wrote it or `diff -u`."""

import codecs
import re
from typing import NamedTuple

_NOTHING = "/dev/null"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_GIT_START, _PLAIN_START = re.compile(r"(?m)^(?=diff --git )"), re.compile(r"(?m)^(?=--- .*\n\+\+\+ )")
_HUNKS = re.compile(r"(?m)^@@")
_STATED = re.compile(r"(?m)^(---|\+\+\+|(?:rename|copy) (?:from|to)) ([^\t\r\n]+)")
_PAIR = re.compile(rf"diff --git ({_QUOTED}|.*?) ({_QUOTED}|b/.*)")
_EVENTS = {"new file": "added", "deleted file": "deleted", "rename from": "renamed", "copy from": "copied"}


class DiffPart(NamedTuple):
    """One file's part of a diff."""

    text: str
    path: str | None
    """The file's path, or None for text that names no file."""
    previous_path: str | None
    event: str | None
    """`added`, `deleted`, `renamed` or `copied`."""
    is_binary: bool
    hunks: str


def parts_of(diff: str) -> list[DiffPart]:
    start = _GIT_START if _GIT_START.search(diff) else _PLAIN_START
    return [_part(text) for text in start.split(diff) if text.strip()]


def _part(text: str) -> DiffPart:
    header = text[: found.start()] if (found := _HUNKS.search(text)) else text
    stated = {label.split()[-1]: _unquoted(name) for label, name in _STATED.findall(header)}
    old, new = (stated.get("---"), stated.get("+++")) if "+++" in stated else _names_in(header.partition("\n")[0])
    event = next((event for words, event in _EVENTS.items() if f"\n{words} " in header), None)
    event = event or ("added" if old == _NOTHING else "deleted" if new == _NOTHING else None)
    old, new = (None if name == _NOTHING else name and re.sub("^[ab]/", "", name) for name in (old, new))
    is_binary = "\nBinary files " in header or "\nGIT binary patch" in header
    return DiffPart(text, stated.get("to") or new or old, stated.get("from"), event, is_binary, text[len(header) :])


def _names_in(line: str) -> tuple[str | None, str | None]:
    """Returns the two paths in a `diff --git` line.

    Names may hold spaces, but unless the file was renamed the two are the same, and so are the line's halves.
    """
    names = line.rstrip("\r").removeprefix("diff --git ")
    old, new = _unquoted(names[: len(names) // 2]), _unquoted(names[len(names) // 2 + 1 :])
    if line.startswith("diff --git ") and old[1:] == new[1:]:
        return old, new
    return (_unquoted(pair[1]), _unquoted(pair[2])) if (pair := _PAIR.match(line.rstrip("\r"))) else (None, None)


def _unquoted(name: str) -> str:
    """Undoes git's quoting of a name that is not plain ASCII, which is C's, with the bytes in octal."""
    if not re.fullmatch(_QUOTED, name):
        return name
    data = re.sub(rb'\\([0-3][0-7]{2}|[abfnrtv"\\])', _unescaped, name[1:-1].encode())
    return data.decode(errors="replace")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")
