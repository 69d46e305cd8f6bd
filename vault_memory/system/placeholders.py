"""Files whose bytes iCloud, OneDrive or the like keep in the cloud only. Reading one waits for its download."""

import os
import threading
from contextlib import suppress

_SF_DATALESS, _RECALL_ON_DATA_ACCESS = 0x40000000, 0x400000
_PATIENCE = 10.0
_DOWNLOADS: dict[str, threading.Thread] = {}
_STARTING = threading.Lock()


def is_placeholder(status: os.stat_result) -> bool:
    """Whether this file or folder is not on this computer. Its size and dates are the true ones all the same."""
    return bool(
        getattr(status, "st_flags", 0) & _SF_DATALESS
        or getattr(status, "st_file_attributes", 0) & _RECALL_ON_DATA_ACCESS
    )


def download(path: str) -> None:
    """Has a placeholder fetched, and waits for a while. The read cannot be interrupted, so it gets its own thread."""
    with _STARTING:
        if (thread := _DOWNLOADS.get(path)) is None:
            thread = _DOWNLOADS[path] = threading.Thread(target=_read, args=(path,), name="download", daemon=True)
            thread.start()
    thread.join(_PATIENCE)


def _read(path: str) -> None:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        while file.read(2**20):
            pass
    with _STARTING:
        del _DOWNLOADS[path]
