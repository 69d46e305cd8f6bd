"""Damage that SQLite passes over in silence: it takes an emptied file for a new one, and drops a log it cannot read."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from vault_memory.system.durability import sync_file
from vault_memory.system.holds import patiently

_LOG_MAGIC = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_LOG_HEADER, _FRAME_HEADER, _SECTOR = 32, 24, 512


def set_aside_in(folder: Path, name: str = "") -> list[Path]:
    """The damaged databases and logs that were kept in this folder, or those of one name."""
    return sorted(folder.glob(f"{name}*.damaged-*[0-9]"))


def lost_in(folder: Path, name: str = "") -> list[Path]:
    """The files that stand for deleted databases in this folder, or those of one name."""
    return sorted(folder.glob(f"{name}*.lost-*[0-9]"))


def discard(path: Path, *, keep: bool) -> None:
    """Takes a closed database out of the way, with its log."""
    aside = _aside(path)
    _witness(path).unlink(missing_ok=True)
    for suffix in ("-wal", "-shm", ""):
        file = Path(f"{path}{suffix}")
        if keep and file.exists():
            patiently(partial(file.rename, f"{aside}{suffix}"))
        patiently(partial(file.unlink, missing_ok=True))


def prepare(path: Path) -> None:
    """Keeps what SQLite would throw away. It is called before a database that cannot be rebuilt is opened."""
    log, witness = Path(f"{path}-wal"), _witness(path)
    if witness.exists() and not path.exists() and not _size(log):
        witness.rename(f"{path}.lost-{time.time_ns()}")
    if _size(log) and not path.exists():
        log.rename(_aside(log))
    if path.exists() and not _size(path):
        discard(path, keep=True)
    if not path.exists():
        _create(path)
    elif (usable := _usable_bytes(log)) < _size(log):
        shutil.copyfile(log, _aside(log))
        os.truncate(log, usable)


def leave_witness(path: Path) -> None:
    """An empty file beside a database says that it was made, so that its deletion is not taken for a first start.

    It must follow the first commit, which makes the database's name durable.
    """
    if not (witness := _witness(path)).exists():
        witness.touch()


def _create(path: Path) -> None:
    """Makes a database under another name first, so that no crash leaves an empty file that passes for damage."""
    discard(new := path.with_suffix(".new"), keep=False)
    with closing(sqlite3.connect(new)) as connection:
        connection.executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=OFF; PRAGMA journal_mode=WAL")
    # Commits are synced in the log alone, which is of no use if a power cut empties this file.
    with new.open("r+b") as file:
        sync_file(file.fileno())
    patiently(lambda: new.replace(path))


def _usable_bytes(log: Path) -> int:
    """Gives the log's length if it ends where a crash or a full disk can leave it, or else that of its whole frames."""
    if not (size := _size(log)):
        return 0
    with log.open("rb") as file:
        header = file.read(_LOG_HEADER)
    if not header.startswith(_LOG_MAGIC) or size < _LOG_HEADER:
        return 0
    rest = (size - _LOG_HEADER) % (_FRAME_HEADER + int.from_bytes(header[8:12]))
    return size if rest in (0, _FRAME_HEADER) or not size % _SECTOR else size - rest


def _witness(path: Path) -> Path:
    return path.with_name(f".{path.name}.made")


def _aside(path: Path) -> Path:
    return Path(f"{path}.damaged-{time.time_ns()}")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
