"""Which file is which from one commit to the next, as a commit's message states it. Git itself knows only paths."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from vault_memory.git.trees import Difference, Files, Place

_PATH = r'"(?:[^"\\]|\\.)*"'
_ID = "[0-9a-f]{40,64}"
_LINE = re.compile(
    rf"Moves-Since: (?P<parent>[0-9a-f]+)|Moved: (?P<old>{_PATH}) to (?P<new>{_PATH})|New: (?P<fresh>{_PATH})"
    rf"|Restored: (?P<back>{_PATH}) from (?P<blob>{_ID})"
    rf"|Deleted: (?P<gone>{_PATH}) as (?P<last>{_PATH}) in (?P<commit>{_ID}) with (?P<text>{_ID})"
)


class Restored(NamedTuple):
    """The origin of a file that had been deleted."""

    blob: str
    """The id of the content that the file had when it was deleted."""


Origin = str | Restored | None
"""The path that a file had, or None if it is new."""
Moves = dict[str, Origin]
"""The origin of each file, by its path. One that is left out has stayed, or is new at a path that was free."""


class Deletion(NamedTuple):
    """Where a file last was, and the blob that it had there."""

    place: Place
    blob: str


class Statement(NamedTuple):
    """What a commit says has happened since one of its parents."""

    moves: Moves
    deletions: dict[str, Deletion]
    """The files that a merge's other side changed and then deleted, by their paths in that parent."""


def moves_in(changes: list[Difference]) -> Moves:
    """Returns the moves that a commit must state for `paired` to give these changes."""
    deleted = {change.path for change in changes if not change.new}
    moves: Moves = {change.path: change.old_path for change in changes if change.is_move}
    for change in changes:
        if change.new and not change.old and (change.deleted_as or change.path in deleted):
            moves[change.path] = Restored(change.deleted_as) if change.deleted_as else None
    return moves


def paired(before: Files, after: Files, moves: Mapping[str, Origin]) -> list[Difference]:
    """Returns how these files have changed.

    A move from a path that had no file, or whose file is taken, counts as none.
    """
    left, changes = dict(before), []
    for path in sorted(after, key=lambda path: path not in moves):
        origin = moves.get(path, path)
        if isinstance(origin, str) and origin in left:
            changes.append(Difference(origin, path, left.pop(origin), after[path]))
        else:
            changes.append(
                Difference(path, path, None, after[path], origin.blob if isinstance(origin, Restored) else None)
            )
    changes += [Difference(path, path, entry, None, entry.blob) for path, entry in left.items()]
    changes = [change for change in changes if change.is_move or change.old != change.new]
    return sorted(changes, key=lambda change: (change.path, bool(change.new)))


def trailers(parent: str, statement: Statement) -> list[str]:
    """The lines that state all the moves since a parent. They name it, so that they do not outlive a rebase."""
    lines = [f"Moves-Since: {parent}"]
    for path, origin in sorted(statement.moves.items()):
        if isinstance(origin, str):
            lines.append(f"Moved: {_quoted(origin)} to {_quoted(path)}")
        else:
            lines.append(f"Restored: {_quoted(path)} from {origin.blob}" if origin else f"New: {_quoted(path)}")
    for path, (place, blob) in sorted(statement.deletions.items()):
        lines.append(f"Deleted: {_quoted(path)} as {_quoted(place.path)} in {place.commit} with {blob}")
    return lines


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=not path.isprintable())


def stated_in(message: str) -> dict[str, Statement]:
    """Returns what a commit's message states, for each parent that it names."""
    stated: dict[str, Statement] = {}
    moves, deletions = Statement({}, {})
    for line in filter(None, map(_LINE.fullmatch, message.split("\n"))):
        with suppress(ValueError):
            if line["parent"]:
                stated[line["parent"]] = Statement(moves := {}, deletions := {})
            elif line["gone"]:
                place = Place(line["commit"], json.loads(line["last"]))
                deletions[json.loads(line["gone"])] = Deletion(place, line["text"])
            elif line["old"]:
                moves[json.loads(line["new"])] = json.loads(line["old"])
            else:
                moves[json.loads(line["fresh"] or line["back"])] = Restored(line["blob"]) if line["blob"] else None
    return stated
