"""The drives that a vault is on. One that is unmounted leaves an empty folder, which is not a deletion."""

import json
import os
from contextlib import suppress
from pathlib import Path

from vault_memory.config.places import Places
from vault_memory.errors import Unavailable
from vault_memory.vault.disk.staging import write_whole


class Mounts:
    """The known mount points. They are stored beside the owner's lock, since an absent vault has no checkout id."""

    def __init__(self, root: Path, places: Places) -> None:
        self._root, self._file = root, places.seat(root) / "mounts.json"
        self._devices: set[int] = set()
        self._points: frozenset[Path] = frozenset()
        with suppress(OSError, ValueError, TypeError):
            self._points = frozenset(map(Path, json.loads(self._file.read_bytes())))
        self._inside = self._those_inside()

    def _those_inside(self) -> list[str]:
        return [point.relative_to(self._root).as_posix() for point in self._points if self._root in point.parents]

    def remember(self, file: Path | str, device: int) -> None:
        """Takes note of where the drive with this file or folder is mounted."""
        if device in self._devices:
            return
        self._devices.add(device)
        mounted = {folder for folder in (Path(file), *Path(file).parents[:-1]) if os.path.ismount(folder)}
        if (points := mounted | {point for point in self._points if not _is_in_other_use(point)}) != self._points:
            self._points = frozenset(points)
            self._inside = self._those_inside()
            with suppress(OSError):
                write_whole(self._file, json.dumps(sorted(map(str, points))).encode())

    def unmounted(self) -> list[str]:
        """The vault's subfolders that stand empty where a drive was."""
        return [folder for folder in self._inside if _is_bare(self._root / folder)]

    def require_mounted(self, path: str) -> None:
        for folder in self.unmounted():
            if f"{path}/".startswith(f"{folder}/"):
                raise Unavailable(
                    f"/{folder} is empty because its drive is not mounted. Mount it, or remove the folder."
                )

    def require_root_mounted(self) -> None:
        """Refuses to open a vault whose drive is away, so that a bare mount point is not taken for a new vault."""
        for point in self._points:
            if self._root.is_relative_to(point) and not os.path.ismount(point) and _has_no_notes(self._root):
                raise Unavailable(
                    f"{self._root} is empty, and the drive that was at {point} is not mounted. Mount it. To start a new"
                    " vault there instead, put a note in the folder."
                )


def _has_no_notes(folder: Path) -> bool:
    with suppress(OSError):
        return all(name.startswith(".") for name in os.listdir(folder))
    return False


def _is_bare(point: Path) -> bool:
    return not os.path.ismount(point) and _has_no_notes(point)


def _is_in_other_use(point: Path) -> bool:
    return not os.path.ismount(point) and not _has_no_notes(point)
