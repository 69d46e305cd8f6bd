"""Changing another program's file: whole or not at all, through its symlink, and never over a newer save."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from vault_memory.cli.install.text import Unusable
from vault_memory.errors import Conflict, Forbidden, InvalidArgument, TooLarge
from vault_memory.model.limits import FILE_BYTES
from vault_memory.vault.disk import files
from vault_memory.vault.disk.replacing import put_in_place
from vault_memory.vault.disk.staging import confirm, new_folders, staged

Action = Literal["created", "updated", "removed", "unchanged"]
T = TypeVar("T")
_TRIES = 5


@dataclass(frozen=True)
class Edit:
    path: Path
    rewrite: Callable[[str | None], str | None]
    """Makes the new text from the old, which has no BOM. None stands for no file. It may raise Unusable."""
    shown: str
    """What the edit puts there, for display. Never any of the file's own text, which may hold secrets."""
    private: bool = False
    """Whether a new file is closed to other users."""
    has_secret: bool = False
    """Whether the edit stores a secret, so that even a file that exists is closed to other users."""
    beforehand: Callable[[], None] = lambda: None
    """What `apply` does first."""

    def foresee(self) -> Action:
        """What `apply` would do now. Raises what it would, and writes nothing."""
        with _reported(self.path):
            return self._outcome()[0]

    def apply(self) -> Action:
        """Starts from the file as it is now, since a running client saves it at any time."""
        with _reported(self.path):
            self.beforehand()
            for _ in range(_TRIES):
                action, found, data = self._outcome()
                if action == "unchanged" or self._replace(found, data):
                    return action
        raise Conflict(f"Another program keeps saving {self.path}, so it was not changed. Close that and retry.")

    def _outcome(self) -> tuple[Action, files.Snapshot | None, bytes | None]:
        found = _snapshot(self.path)
        text = self.rewrite(_text(found))
        bom = BOM_UTF8 if found and found.data.startswith(BOM_UTF8) else b""
        data = None if text is None else bom + text.encode()
        if data == (found and found.data):
            return "unchanged", found, data
        target = real(self.path)
        folder = next(folder for folder in target.parents if folder.exists())
        if found and not (found.stat.st_mode & 0o222 and os.access(target, os.W_OK)):
            raise Forbidden(f"{self.path} is read-only, so it was not changed. Make it writable first.")
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise Forbidden(f"Cannot write {self.path}, since {folder} is not a writable folder. Make it one first.")
        return "removed" if data is None else "updated" if found else "created", found, data

    def _replace(self, found: files.Snapshot | None, data: bytes | None) -> bool:
        target = real(self.path)
        if data is None:
            target.unlink()
            return True
        with new_folders(target.parent), staged(target, data, target if found else None) as temporary:
            if self.has_secret or (self.private and not found):
                temporary.chmod(0o600)
            done = put_in_place(temporary, target, found.digest if found else None)
        if done:
            confirm(target)
        return done


def read_with(path: Path, reader: Callable[[str | None], T]) -> T:
    """What `reader` makes of the file's text. Fails as an edit would."""
    with _reported(path):
        return reader(_text(_snapshot(path)))


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, it leaves a loop of links for the read to report."""
    return Path(os.path.realpath(path))


def _snapshot(path: Path) -> files.Snapshot | None:
    try:
        found = files.snapshot(path)
    except TooLarge:
        raise Unusable(f"it is over {FILE_BYTES // 2**20} MB") from None
    if found is None and path.exists():
        raise Unusable("it is not a regular file")
    return found


def _text(found: files.Snapshot | None) -> str | None:
    try:
        return found.data.decode().removeprefix("\ufeff") if found else None
    except UnicodeDecodeError as error:
        raise Unusable("it is not UTF-8", error.object.count(b"\n", 0, error.start) + 1) from None


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    with files.reported_for(str(path)):
        try:
            yield
        except Unusable as fault:
            where = f"{path}, line {fault.line}" if fault.line else path
            message = f"Cannot change {where}: {fault.reason}. It was left as it is. Mend it and retry."
            raise InvalidArgument(message, details={"line": fault.line} if fault.line else None) from None
        except UnicodeEncodeError:
            message = f"The path of the vault or of Python is not UTF-8, so {path} cannot hold it. Rename that folder."
            raise InvalidArgument(message) from None
