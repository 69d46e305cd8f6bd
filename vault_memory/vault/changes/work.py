"""What the steps of one change set share while it is carried out."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.staging import Staged, remove_temporary, sync_folder


class Interference(Exception):
    """A file is not as a step expects it, so the step has changed nothing."""


@dataclass
class Work:
    root: Path
    staged: dict[object, Staged] = field(default_factory=dict)
    """The temporary file of each step that has one."""
    placed: dict[object, Staged] = field(default_factory=dict)
    """The temporary files that have been renamed into place, by their steps."""
    made: dict[object, list[Path]] = field(default_factory=dict)
    """The folders that each step has made."""
    unsynced: set[str] = field(default_factory=set)
    """The folders whose entries have changed, and the files whose permissions have."""
    displaced: list[tuple[NotePath, BinaryIO, bytes]] = field(default_factory=list)
    """Each replaced file, still open, with its path and the bytes that it held."""
    notes: dict[NotePath, int] = field(default_factory=dict)
    """The id of the note that was last written at each path."""
    touched: dict[NotePath, None] = field(default_factory=dict)
    notices: list[tuple[NotePath, str]] = field(default_factory=list)
    """What the caller should know about a file."""

    def changed(self, *paths: NotePath) -> None:
        self.touched.update(dict.fromkeys(paths))
        self.unsynced.update(path.folder for path in paths)

    def follow_move(self, old: Path, new: Path) -> None:
        """Temporary files travel with their folder."""
        for step, staged in self.staged.items():
            if str(staged.path).startswith(f"{old}/".replace("/", os.sep)):
                self.staged[step] = staged._replace(path=new / staged.path.relative_to(old))

    def sync_folders(self) -> None:
        for folder in sorted(self.unsynced):
            sync_folder(f"{self.root}/{folder}")
            self.unsynced.remove(folder)

    def before_removing(self, path: NotePath) -> None:
        """A folder that a temporary file has just left can only be synced while it is at its path."""
        if any(f"{folder}/".startswith(f"{path}/") for folder in self.unsynced):
            self.sync_folders()

    def close(self) -> None:
        for staged in self.staged.values():
            remove_temporary(staged.path)
        for _, file, _ in self.displaced:
            file.close()
