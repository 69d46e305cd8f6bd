"""The names of the files that keep the other side of a conflict, ours and other sync tools'."""

import os
import re
import time
from collections.abc import Iterator
from itertools import count
from typing import Literal, get_args

from vault_memory.model.paths import NotePath

_MARK = re.compile(r"\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?| ?\([^()]*conflicted copy[^()]*\)", re.IGNORECASE)
_STEM_BYTES = 150

Detachment = Literal["other note", "note deleted"]
"""Why a copy is no version of whatever note has its name. Every clone goes by that name, so the name says so."""
_DETACHMENT = re.compile(rf", (?:{'|'.join(get_args(Detachment))})(?=(?: \d+)?\))")


def is_conflict_copy(path: NotePath) -> bool:
    return _MARK.search(path.name) is not None


def is_detached(copy: NotePath) -> bool:
    return _DETACHMENT.search(_marks(copy)) is not None


def is_attached_copy(path: NotePath) -> bool:
    """Whether its name says that it is a version of the file that it is named after."""
    return is_conflict_copy(path) and not is_detached(path)


def original_named_by(copy: NotePath) -> NotePath:
    folder, slash, name = copy.rpartition("/")
    return NotePath(folder + slash + _MARK.sub("", name))


def names_following(copy: NotePath, original: str | None) -> Iterator[NotePath]:
    """Gives the names that a copy may take when its original is at this path, or deleted, the nearest first."""
    if original is not None and not is_conflict_copy(NotePath(original)):
        parent, stem, extension = _parts(original)
        yield NotePath(parent + stem + _DETACHMENT.sub("", _marks(copy)) + extension)
        yield from copy_names(original, "")
    elif is_detached(copy) or not copy.is_note:
        yield copy
    else:
        why: Detachment = "other note" if original else "note deleted"
        parent, stem, extension = _parts(named := original_named_by(copy))
        if (marks := _marks(copy)).endswith(")"):
            yield NotePath(f"{parent}{stem}{marks[:-1]}, {why}){extension}")
        yield from copy_names(named, "", detached=why)


def _marks(copy: NotePath) -> str:
    return "".join(_MARK.findall(copy.name))


def _parts(path: str, *, folder: bool = False) -> tuple[str, str, str]:
    parent, slash, name = path.rpartition("/")
    stem, extension = (name, "") if folder else os.path.splitext(name)
    return parent + slash, os.fsencode(stem)[:_STEM_BYTES].decode(errors="ignore"), extension


def copy_names(
    path: str, whose: str, *, folder: bool = False, detached: Detachment | None = None
) -> Iterator[NotePath]:
    """Gives names such as `Prices (conflicted copy Ola 2031-05-04).md`, and then numbered ones without end."""
    parent, stem, extension = _parts(path, folder=folder)
    # What Windows or a wikilink would trip over is left out.
    who = " ".join(re.findall(r"[\w-]+", whose))[:15].strip()
    label = " ".join(filter(None, ["conflicted copy", who, time.strftime("%Y-%m-%d")]))
    if detached and not folder and NotePath(path).is_note:
        label += f", {detached}"
    for number in count(1):
        yield NotePath(f"{parent}{stem} ({label}{f' {number}' * (number > 1)}){extension}")
