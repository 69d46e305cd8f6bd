"""Where a program's data folder usually is, for those who cannot wait for `platformdirs` to load."""

import os
import sys


def usual_data_folder(name: str) -> str:
    """Gives the usual data folder. A rare setup makes it wrong, so it is a place to look and never one to write."""
    folder = os.path.expanduser(f"~/.local/share/{name}")
    if sys.platform == "win32":
        if os.path.isdir(folder):
            return folder
        from vault_memory.system.packaged_apps import windows_data_folder

        return str(windows_data_folder(name))
    if shared := os.environ.get("XDG_DATA_HOME"):
        return os.path.join(shared, name)
    return os.path.expanduser(f"~/Library/Application Support/{name}") if sys.platform == "darwin" else folder
