"""What differs between Linux, macOS and Windows. No other module asks which system it runs on."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    _T = TypeVar("_T")


def for_this_system(*, linux: "_T", macos: "_T", windows: "_T") -> "_T":
    """Picks a value from a table, such as where another program keeps its settings. Other Unixes count as Linux."""
    return {"darwin": macos, "win32": windows}.get(sys.platform, linux)
