"""Windows apps that come as MSIX packages, as Claude Desktop does.

What such an app, or a program that it starts, newly puts in AppData goes to a folder of the package. Other programs do
not see it under its usual name.
"""

import os
import sys
from pathlib import Path


def claude_app_data() -> list[Path]:
    """The folders that take the place of AppData for Claude Desktop, each with its own `Local` and `Roaming`."""
    if sys.platform != "win32":
        return []
    return [package / "LocalCache" for package in sorted((_local_app_data() / "Packages").glob("Claude_*"))]


def windows_data_folder(name: str) -> Path | None:
    """Our folder, which is the same one inside Claude Desktop's package and outside it. None on other systems.

    A new one is outside AppData. One that is in AppData stays in use: once it really is there, writes to it are not
    redirected. If the package has its own, that hides the real one from it, so every program takes the package's.
    """
    if sys.platform != "win32":
        return None
    outside = Path.home() / ".local" / "share" / name
    redirected = [folder / "Local" / name for folder in claude_app_data()]
    return next(filter(os.path.isdir, [outside, *redirected, _local_app_data() / name]), outside)


def _local_app_data() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
