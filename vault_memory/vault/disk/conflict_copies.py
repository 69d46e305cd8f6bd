"""The names of the files that keep the other side of a conflict, ours and other sync tools'."""

import os
import re
import time
from collections.abc import Iterator
from itertools import count

from vault_memory.model.paths import NotePath

_MARK = re.compile(r"\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?| ?\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)
_STEM_BYTES = 150
_NAMESAKE = "other note"


def is_conflict_copy(path: NotePath) -> bool:
    return _MARK.search(path.name) is not None


def is_namesake(path: NotePath) -> bool:
    """Whether it is no version of the file that it is named after, but another note that had to give up that name."""
    return any(_NAMESAKE in mark for mark in _MARK.findall(path.name))


def original_named_by(copy: NotePath) -> NotePath:
    folder, slash, name = copy.rpartition("/")
    return NotePath(folder + slash + _MARK.sub("", name))


def names_following(copy: NotePath, original: str) -> Iterator[NotePath]:
    """Those that a conflict copy may take when its original has moved to this path, the most like its own first."""
    parent, stem, extension = _parts(original)
    yield NotePath(parent + stem + "".join(_MARK.findall(copy.name)) + extension)
    yield from copy_names(original, "")


def _parts(path: str, *, folder: bool = False) -> tuple[str, str, str]:
    parent, slash, name = path.rpartition("/")
    stem, extension = (name, "") if folder else os.path.splitext(name)
    return parent + slash, os.fsencode(stem)[:_STEM_BYTES].decode(errors="ignore"), extension


def copy_names(path: str, whose: str, *, folder: bool = False, namesake: bool = False) -> Iterator[NotePath]:
    """`Prices (conflicted copy Ola 2031-05-04).md`, then numbered ones without end."""
    parent, stem, extension = _parts(path, folder=folder)
    # What Windows or a wikilink would trip over is left out.
    who = " ".join(re.findall(r"[\w-]+", whose))[:15].strip()
    label = " ".join(filter(None, ["conflicted copy", who, time.strftime("%Y-%m-%d")]))
    label += f", {_NAMESAKE}" * (
        namesake and not folder and NotePath(path).is_note and not is_conflict_copy(NotePath(path))
    )
    for number in count(1):
        yield NotePath(f"{parent}{stem} ({label}{f' {number}' * (number > 1)}){extension}")
