"""Files outside the vault, which only local clients may name."""

import os
from pathlib import Path

from vault_memory.errors import InvalidArgument
from vault_memory.model.caller import Caller
from vault_memory.model.paths import has_control_characters


def local_path(caller: Caller, text: str) -> Path:
    """Returns the real path of a file that a local client names. A relative one starts where the client works."""
    if not text or has_control_characters(text):
        raise InvalidArgument(f"{text[:200]!a} is no path. Name a file or a folder.")
    return Path(os.path.realpath(Path(caller.directory or "", os.path.expanduser(text))))
