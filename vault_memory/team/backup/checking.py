"""Reading a backup from end to end before anything is written. It may be damaged, or made to do harm."""

import hashlib
import json
import os
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from vault_memory.errors import InvalidArgument, NotFound, TooLarge
from vault_memory.model.paths import windows_fault
from vault_memory.system.names import HAS_WINDOWS_NAMES
from vault_memory.team.backup import layout

_LIST_BYTES = 256 * 2**20
_OWN = (layout.MARK, layout.SUMS, layout.HISTORY, layout.RETRIEVALS, layout.SETTINGS)


def _refusal(archive: Path, cause: str) -> InvalidArgument:
    return InvalidArgument(f"{archive} {cause}, so nothing was restored. Use another backup.")


@contextmanager
def opened(archive: Path) -> Iterator[tarfile.TarFile]:
    if not archive.is_file():
        raise NotFound(f"There is no file {archive}. Check the path.")
    try:
        with tarfile.open(archive, "r:gz") as tar:
            yield tar
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise _refusal(archive, f"is damaged, or is no backup ({error})") from None


def content_of(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    content = tar.extractfile(member)
    assert content is not None
    return content


def path_in_vault(member: tarfile.TarInfo) -> str | None:
    """Returns a member's path in the vault, or None for the backup's own files and for history."""
    return member.name.partition("/")[2] if member.name.startswith(f"{layout.NOTES}/") else None


def check(archive: Path, tar: tarfile.TarFile, room: int) -> None:
    """Refuses an archive that is damaged, unsafe or larger than `room`, the bytes that the disk can take."""
    sums: dict[str, str] = {}
    lists: dict[str, Any] = {}
    folders: set[str] = set()
    for member in tar:
        if fault := _fault_of(member) or ("is there twice" if member.name in sums else None):
            raise _refusal(archive, f"holds {member.name[:200]!a}, which {fault}")
        if (room := room - member.size) < 0:
            raise TooLarge(
                f"{archive} holds more than the disk has room for, so nothing was restored. Free some space."
            )
        names = member.name.split("/")
        folders.update("/".join(names[:depth]) for depth in range(1, len(names) + member.isdir()))
        if member.name in (layout.MARK, layout.SUMS) and member.isreg():
            data = content_of(tar, member).read(_LIST_BYTES)
            sums[member.name], lists[member.name] = hashlib.sha256(data).hexdigest(), _object_in(data)
            _require_known_format(archive, lists)
        elif member.isreg():
            sums[member.name] = hashlib.file_digest(content_of(tar, member), "sha256").hexdigest()  # type: ignore[call-overload]
    if len(lists) < 2 or layout.HISTORY not in sums:
        raise _refusal(archive, "is cut short, or is no backup")
    if both := folders & sums.keys():
        raise _refusal(archive, f"holds {min(both)[:200]!a} as a file and as a folder")
    del sums[layout.SUMS]
    stated = lists[layout.SUMS]
    if wrong := [name for name in sums.keys() | stated.keys() if sums.get(name) != stated.get(name)]:
        raise _refusal(archive, f"is damaged: {min(wrong)[:200]!a} is not as it was saved")


def _object_in(data: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        return {}


def _require_known_format(archive: Path, lists: dict[str, Any]) -> None:
    if layout.MARK in lists and (found := lists[layout.MARK].get("format")) != layout.FORMAT:
        if isinstance(found, int) and found > layout.FORMAT:
            raise InvalidArgument(f"{archive} was made by a newer vault-memory, so nothing was restored. Upgrade.")
        raise _refusal(archive, "is no backup")


def _fault_of(member: tarfile.TarInfo) -> str | None:
    names = member.name.split("/")
    if member.issparse() or not (member.isreg() or member.isdir()) or member.size < 0:
        return "is a link or a special file"
    if {"", ".", ".."} & set(names) or "\0" in member.name or (HAS_WINDOWS_NAMES and any(map(windows_fault, names))):
        return "could lead out of the vault"
    if any(len(os.fsencode(name)) > 255 for name in names):
        return "has too long a name"
    if (path := path_in_vault(member)) is not None:
        return None if layout.is_backed_up(path) else "no backup does"
    return None if member.name in (("data", layout.NOTES) if member.isdir() else _OWN) else "no backup does"
