"""The feedback logs: a file for each checkout, only ever appended to, so that git never has to merge one."""

import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path

from vault_memory.config.places import VAULT_FOLDER
from vault_memory.errors import Forbidden
from vault_memory.memory.utility.entries import LogEntry, NewerFormat, parse_entry
from vault_memory.memory.utility.ledger import Ledger
from vault_memory.model.privacy import PRIVATE
from vault_memory.system.durability import sync_file
from vault_memory.vault.changes.change_set import present_receipt
from vault_memory.vault.disk import files
from vault_memory.vault.disk.checkout import keep_out_of_git
from vault_memory.vault.disk.staging import new_folders, sync_again, sync_folder

SHARED_LOGS = f"{VAULT_FOLDER}/feedback"
PRIVATE_LOGS = f"{PRIVATE}/.feedback"


@dataclass
class _Read:
    """What a file held when it was last looked at."""

    signature: tuple[int, ...] = ()
    length: int = 0
    checksum: int = 0
    entries: list[LogEntry] = field(default_factory=list)
    newer: int = 0


class Logs:
    """Reads and appends to a vault's feedback logs. It is not for several threads at once."""

    def __init__(self, root: Path, checkout: str) -> None:
        self._root, self._name = root, f"{checkout}.jsonl"
        self._read: dict[str, _Read] = {}
        self._ledger = Ledger()

    def ledger(self) -> Ledger:
        """Returns the ledger of the logs as they are on disk now.

        Only what was appended since the last call is parsed.
        """
        found = self._signatures()
        rewritten, added = bool(self._read.keys() - found.keys()), []
        self._read = {name: self._read.get(name) or _Read() for name in found}
        for name, signature in found.items():
            if signature == self._read[name].signature:
                continue
            try:
                data = (self._root / name).read_bytes()
            except OSError:
                continue
            if not _extends(data, self._read[name]):
                rewritten, self._read[name] = True, _Read()
            added += _take(data, self._read[name], signature)
        if rewritten:
            self._ledger = Ledger(entry for read in self._read.values() for entry in read.entries)
        elif added:
            self._ledger.add(added)
        return self._ledger

    @property
    def warnings(self) -> list[str]:
        if newer := sum(read.newer for read in self._read.values()):
            return [f"{newer:,} lines of feedback are from a newer vault-memory, and do not count here. Upgrade."]
        return []

    def append(self, entry: LogEntry, *, private: bool) -> None:
        """Adds an entry to this checkout's log. It is on the disk when this returns."""
        name = f"{PRIVATE_LOGS if private else SHARED_LOGS}/{self._name}"
        path = self._root / name
        with files.reported_for(f"/{name}"):
            if path.resolve() != self._root.resolve() / name:
                raise Forbidden(f"/{name} is behind a symbolic link, so no feedback is kept. Remove the link.")
            sync_again(self._root)
            if private:
                keep_out_of_git(self._root / PRIVATE)
            with new_folders(path.parent), path.open("a+b", buffering=0) as file:
                file.seek(max(0, file.tell() - 1))
                if not (last := file.read(1)):
                    sync_folder(path.parent)
                # A line that a crash cut short must not take this one with it.
                _add(file, (b"" if last in (b"", b"\n") else b"\n") + entry.to_line(), f"/{name}")
        present_receipt().has_changed_files = True

    def _signatures(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        for folder in (SHARED_LOGS, PRIVATE_LOGS):
            with suppress(OSError), os.scandir(f"{self._root}/{folder}") as listing:
                for item in listing:
                    with suppress(OSError):
                        if item.name.endswith(".jsonl") and item.is_file(follow_symlinks=False):
                            status = item.stat()
                            found[f"{folder}/{item.name}"] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return found


def _add(file: FileIO, data: bytes, wire: str) -> None:
    """Appends and syncs a line. What the disk does not confirm is taken off again, or a retry would count twice."""
    end = file.tell()
    try:
        while data:
            data = data[file.write(data) :]
        sync_file(file.fileno())
    except OSError as error:
        try:
            file.truncate(end)
        except OSError:
            if len(data) <= len(b"\n"):
                raise files.unconfirmed(wire, error) from error
        raise


def _extends(data: bytes, read: _Read) -> bool:
    """Whether all that was read still stands, and its last line has not grown."""
    end = read.length
    ends_a_line = end in (0, len(data)) or b"\n" in data[end - 1 : end + 1]
    return ends_a_line and zlib.crc32(memoryview(data)[:end]) == read.checksum


def _take(data: bytes, read: _Read, signature: tuple[int, ...]) -> list[LogEntry]:
    """The entries past those already read. A torn line, or a conflict marker, costs only itself."""
    entries = []
    for line in data[read.length :].splitlines():
        try:
            entries.append(parse_entry(line))
        except ValueError as error:
            read.newer += isinstance(error, NewerFormat)
    read.signature, read.length, read.checksum = signature, len(data), zlib.crc32(data)
    read.entries += entries
    return entries
