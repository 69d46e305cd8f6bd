"""Which folders are surely a package manager's. A name that a person might choose too is not enough."""

import os
import re
from collections.abc import Iterable

_NAMES = frozenset(
    ("node_modules", "bower_components", "jspm_packages", "site-packages", "dist-packages", "__pypackages__")
)
_MARKS = ("pyvenv.cfg", "conda-meta/history")
_VENDOR_MARKS = (("autoload.php", "composer/installed.json"), ("modules.txt", "../go.mod"))
_SIGNS = frozenset(mark.partition("/")[0] for mark in (*_MARKS, *(marks[0] for marks in _VENDOR_MARKS)))


def may_hold_packages(folder: str, names: Iterable[str] = ()) -> bool:
    """Tells from a folder's name and its entries' names whether `holds_packages` need ask the disk at all."""
    return folder.rpartition("/")[2] in _NAMES or not _SIGNS.isdisjoint(names)


def holds_packages(folder: str) -> bool:
    """Whether the folder at this full path is a package manager's. `os.access` finds a missing file fastest."""
    if (name := folder.rpartition("/")[2]) in _NAMES:
        return True
    for mark in _MARKS:
        if os.access(f"{folder}/{mark}", os.F_OK):
            return True
    return name == "vendor" and any(all(os.path.isfile(f"{folder}/{m}") for m in marks) for marks in _VENDOR_MARKS)


def how_to_include(folder: str) -> str:
    """How to have this folder of the vault indexed."""
    pattern = re.sub(r"[\[\]*?\\]", r"\\\g<0>", folder)
    return f"If you want it searched, add '!/{pattern}/' to exclude in config.toml."
