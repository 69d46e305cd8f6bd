"""The notes that a branch has taken over from its parent, each with the text that it started from."""

import zlib
from typing import NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.vault.history.history import History


class Heirloom(NamedTuple):
    path: NotePath
    note: int | None
    """Its id in the branch's history, which follows its moves. None once it is erased."""
    version: int
    """The version that the note had in the parent."""
    text: bytes


def keep_heirloom(history: History, one: Heirloom) -> None:
    history.database.run("REPLACE INTO inherited VALUES (?,?,?,?)", *one[:3], zlib.compress(one.text))


def drop_heirloom(history: History, path: NotePath) -> None:
    history.database.run("DELETE FROM inherited WHERE file = ?", path)


def heirlooms(history: History) -> list[Heirloom]:
    rows = history.database.rows("SELECT file, note, version, compressed FROM inherited ORDER BY file")
    return [Heirloom(NotePath(file), note, version, zlib.decompress(data)) for file, note, version, data in rows]


def heirloom_paths(history: History) -> list[str]:
    return history.database.column("SELECT file FROM inherited")


def is_heirloom(history: History, path: NotePath) -> bool:
    return history.database.row("SELECT 1 FROM inherited WHERE file = ?", path) is not None
