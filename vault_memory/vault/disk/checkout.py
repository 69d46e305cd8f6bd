"""Which checkout a folder is: a moved vault keeps its history, and a copy gets its own."""

import json
import math
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_memory.config.places import TRASH, VAULT_FOLDER, Places, path_digest, private_folder
from vault_memory.errors import Unavailable
from vault_memory.vault.disk.files import is_taken, snapshot
from vault_memory.vault.disk.mounts import Mounts
from vault_memory.vault.disk.staging import new_folders, remove_abandoned, sync_folder, write_whole

_FORMAT = 1
MARK = Path(VAULT_FOLDER, "local", "checkout-id")
_EVERYTHING = b"*\n"
_ID = re.compile(r"[0-9a-f]{24}")


@dataclass(frozen=True)
class Checkout:
    id: str
    data: Path
    cache: Path


def claim_checkout(root: Path, places: Places) -> Checkout:
    """Finds or makes the id and the data folders of the vault at `root`. The caller holds the vault's lock."""
    inode = root.stat().st_ino
    last_here = places.seat(root) / "checkout.json"
    marked = mark_in(root)
    if marked is None:
        Mounts(root, places).require_root_mounted()
    name = marked
    if name is None or _belongs_elsewhere(name, root, places):
        # The mark is git-ignored, so `git clean` removes it.
        remembered = _read(last_here)
        name = str(remembered["id"]) if remembered.get("inode") == inode else None
        if name is None or _belongs_elsewhere(name, root, places):
            name = None
    if name is None or name != marked:
        chosen = name or secrets.token_hex(12)
        with suppress(OSError):
            _leave_mark(root, chosen)
        name = chosen if mark_in(root) == chosen else name or path_digest(root)
    data = private_folder(places.data / "vaults" / name)
    if not (data / "checkout.json").exists():
        # Any of these may have only just been made. Those that are not ours to sync were not.
        for folder in {*root.parents, *data.parents, *last_here.parent.parents}:
            with suppress(OSError):
                sync_folder(folder)
    _write(data / "checkout.json", {"format": _FORMAT, "path": str(root)})
    _write(last_here, {"format": _FORMAT, "id": name, "inode": inode})
    # The survey of the notes, which removes the others, enters no hidden folder.
    ours = (Path(folder) for folder, _, _ in os.walk(root / VAULT_FOLDER))
    for folder in (data, last_here.parent, root / TRASH, *ours):
        if folder.resolve() == folder or not folder.is_relative_to(root):
            remove_abandoned(folder)
    return Checkout(name, data, private_folder(places.cache / "vaults" / name))


def mark_in(root: Path) -> str | None:
    try:
        found = _ID.fullmatch((root / MARK).read_text("ascii").strip())
    except (OSError, ValueError):
        return None
    return found[0] if found else None


def _belongs_elsewhere(name: str, root: Path, places: Places) -> bool:
    home = _read(places.data / "vaults" / name / "checkout.json").get("path")
    return isinstance(home, str) and mark_in(Path(home)) == name and not root.samefile(home)


def _leave_mark(root: Path, name: str) -> None:
    mark = root / MARK
    if mark.parent.resolve() != mark.parent:
        raise OSError(f"{mark.parent} is behind a symbolic link")
    keep_out_of_git(mark.parent)
    write_whole(mark, f"{name}\n".encode())


def keep_out_of_git(folder: Path) -> None:
    """Makes the folder if need be, with a `.gitignore`. Both are durable before anything is put there."""
    if not is_taken(ignore := folder / ".gitignore"):
        with new_folders(folder):
            write_whole(ignore, _EVERYTHING)


def let_into_git(folder: Path) -> None:
    """Undoes `keep_out_of_git`, unless someone has made the rules their own."""
    if (found := snapshot(ignore := folder / ".gitignore", math.inf)) and found.data == _EVERYTHING:
        ignore.unlink()
        sync_folder(folder)


def _read(path: Path) -> dict[str, object]:
    try:
        values = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    if isinstance(found := values.get("format"), int) and found > _FORMAT:
        raise Unavailable(f"{path} was written by a newer vault-memory, and is untouched. Upgrade.")
    return values


def _write(path: Path, values: dict[str, object]) -> None:
    if _read(path) != values:
        write_whole(path, json.dumps(values).encode())
