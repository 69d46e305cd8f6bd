"""What must not leave this computer, and what must not be overwritten from outside."""

import hashlib
import os
import re
import stat
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from vault_memory.config.places import TRASH, VAULT_FOLDER
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath, has_control_characters, is_hidden
from vault_memory.model.privacy import PRIVATE
from vault_memory.notes.secrets import find_secrets
from vault_memory.system.names import is_link_at, length_fault
from vault_memory.system.placeholders import is_placeholder
from vault_memory.vault.catalog.markings import marking_in
from vault_memory.vault.catalog.memory_notes import PRIVATE_EXPORT

LOCAL_FOLDERS = (f"{PRIVATE}/", f"{TRASH}/", f"{VAULT_FOLDER}/local/")
_SHARED_DOT_FILES = (".gitignore", ".gitattributes", ".gitkeep")
_LITTER = re.compile(
    r"(?:^|/)(?:thumbs\.db|desktop\.ini|icon\r|~\$[^/]*|#[^/]*#)$|(?:~|\.part|\.tmp|\.crdownload)$", re.I
)
_LARGEST = 95 * 2**20
"""Hosts refuse files over 100 MB, and one such commit would block every later push."""


Shared = Callable[[], Iterable[bytes]]
"""Gives earlier texts of a file, whose credentials are in git already."""


class Hold(NamedTuple):
    reason: str
    marks: tuple[str, ...] = ()
    """The user lets the file through by allowing these marks. A hold that has none cannot be lifted that way."""


def is_local(path: str) -> bool:
    """Whether the path is in a folder that is never shared. Case is ignored, as a teammate's disk may do."""
    return f"{path.lower()}/".startswith(LOCAL_FOLDERS)


def is_worth_adding(path: str) -> bool:
    """Whether a file that git does not track yet is shared. Editors' own files, such as `.obsidian/`, are not."""
    folder, _, name = path.removeprefix(f"{VAULT_FOLDER}/").rpartition("/")
    return not (is_hidden(folder) or _LITTER.search(path)) and (not is_hidden(name) or name in _SHARED_DOT_FILES)


def hold_on(root: Path, path: str, allowed: Collection[str], shared: Shared) -> Hold | None:
    """Why the change to this file stays here, if it does."""
    file = root / path
    if path.endswith("/"):
        return Hold("It is a git repository of its own. To share its notes, remove its .git folder.")
    if has_control_characters(path):
        return Hold("Its name is not UTF-8 or holds a control character. Rename it.")
    if fault := length_fault(file):
        return Hold(f"It cannot be read: {fault}. Turn that on, or shorten the path.")
    try:
        if is_placeholder(status := file.lstat()):
            return Hold("It is in iCloud, OneDrive or the like but not downloaded, so it cannot be checked.")
        data = file.read_bytes() if stat.S_ISREG(status.st_mode) and may_be_text(path, status.st_size) else b""
    except (FileNotFoundError, NotADirectoryError):
        is_evicted = os.path.lexists(file.with_name(f".{file.name}.icloud"))
        return Hold("It is in iCloud but not downloaded, which is no deletion.") if is_evicted else _hold_on_place(path)
    except OSError as error:
        return Hold(f"It cannot be read: {error.strerror}. Check its permissions.")
    return hold_on_content(path, status.st_size, data, allowed, shared)


def _hold_on_place(path: str) -> Hold | None:
    return Hold("Its folder is never shared. To share it, move it out.") if is_local(path) else None


def hold_on_content(path: str, size: int, data: bytes, allowed: Collection[str], shared: Shared) -> Hold | None:
    """Says why a file with these bytes stays here, if it does. `data` is empty for a file that cannot be text."""
    if hold := _hold_on_place(path):
        return hold
    if size > _LARGEST and (mark := mark_of(f"size {path}")) not in allowed:
        return Hold("It is too large for most git hosts.", (mark,))
    text = _text(data)
    # An editor's backup of a note has another extension.
    if marking := marking_in(text):
        return Hold(f"It has `{marking}`. Any version that was shared before is still in git.")
    if PRIVATE_EXPORT.match(text):
        return Hold("It is an export with private memories in it. Move it out of the vault.")
    return hold_on_credentials(text, allowed, shared)


def hold_on_credentials(text: str, allowed: Collection[str], shared: Shared = tuple) -> Hold | None:
    found = {mark: where for mark, where in _credentials(text).items() if mark not in allowed}
    for earlier in shared() if found else ():
        known = _credentials(_text(earlier))
        found = {mark: where for mark, where in found.items() if mark not in known}
        if not found:
            break
    if not found:
        return None
    kind, start = next(iter(found.values()))
    line = text.count("\n", 0, start) + 1
    return Hold(f"It seems to hold a credential ({kind}, line {line}).", tuple(found))


def is_secret_note(path: str, data: bytes) -> bool:
    return NotePath(path).is_note and marking_in(_text(data)) is not None


def link_above(root: Path, path: str) -> str | None:
    """The folder on the way to this path that is a symbolic link, if one is."""
    return next((f.as_posix() for f in reversed(Path(path).parents[:-1]) if is_link_at(root / f)), None)


def may_be_text(path: str, size: int) -> bool:
    return size <= FILE_BYTES or NotePath(path).is_note or path.lower().endswith(".json")


def _text(data: bytes) -> str:
    """Decodes a file in UTF-8 or UTF-16 as far as it can. A binary file gives no text."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    return data.decode(errors="replace") if data.count(b"\0", 0, 8000) < 8 else ""


def _credentials(text: str) -> dict[str, tuple[str, int]]:
    return {mark_of(text[found.start : found.end]): (found.kind, found.start) for found in find_secrets(text)}


def mark_of(text: str) -> str:
    """Gives the hash that is stored in place of something that the user has allowed, such as a credential."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:32]
