"""Making writes survive a power cut. On macOS `fsync` alone leaves them in the drive's cache, in any order."""

import os
import sys

from vault_memory.system.files import where_supported

_F_FULLFSYNC, _F_BARRIERFSYNC = 51, 85


def sync_file(descriptor: int) -> None:
    """Returns when what was written to this open file is durable."""
    _sync(descriptor, _F_FULLFSYNC)


def sync_before_rename(descriptor: int) -> None:
    """Sees to it that the file's bytes reach the disk before any later change does.

    On macOS that spares emptying the drive's cache for each file: `sync_entries` does so once, after the renames.
    """
    _sync(descriptor, _F_BARRIERFSYNC, _F_FULLFSYNC)


def sync_entries(folder: str | os.PathLike[str]) -> None:
    """Returns when the names in a folder are durable. Windows and some network file systems offer no way to."""
    if sys.platform != "win32":
        with where_supported():
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                sync_file(descriptor)
            finally:
                os.close(descriptor)


def _sync(descriptor: int, *commands: int) -> None:
    """On macOS it uses the first of these commands that the file system has."""
    if sys.platform == "darwin":
        import fcntl

        for command in commands:
            with where_supported():
                fcntl.fcntl(descriptor, command)
                return
    os.fsync(descriptor)
