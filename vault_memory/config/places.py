"""The per-user folders. Nothing here touches a vault."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from vault_memory.config.locating import VAULT_FOLDER as VAULT_FOLDER
from vault_memory.system.packaged_apps import windows_data_folder

TRASH = ".trash"


@dataclass(frozen=True)
class Places:
    data: Path
    cache: Path

    @staticmethod
    def of_user() -> "Places":
        if home := os.environ.get("VAULT_MEMORY_HOME"):
            return Places.under(Path(home).expanduser().resolve())
        if folder := windows_data_folder("vault-memory"):
            return Places(folder, folder / "Cache")
        folders = platformdirs.PlatformDirs("vault-memory", appauthor=False)
        return Places(folders.user_data_path, folders.user_cache_path)

    @staticmethod
    def under(home: Path) -> "Places":
        return Places(home / "data", home / "cache")

    @property
    def settings(self) -> Path:
        return self.data / "settings.toml"

    def seat(self, root: Path) -> Path:
        """Returns the folder with the lock, address and log of the process that owns the vault at this path."""
        return private_folder(self.data / "owners" / path_digest(root))


def path_digest(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:24]


def private_folder(path: Path) -> Path:
    """Makes the folder if need be, closed to other users."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
