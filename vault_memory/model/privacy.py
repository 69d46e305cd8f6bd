"""The places that are not shared."""

import re
from typing import Literal

from vault_memory.model.paths import portable_name
from vault_memory.model.text import nfc

PRIVATE = "private"
AGENTS = f"{PRIVATE}/agents"

Privacy = Literal["shared", "private", "secret"]


def is_private(path: str) -> bool:
    """Of a file's path or its wire form."""
    return path.removeprefix("/").startswith(f"{PRIVATE}/")


def may_be_private(path: str) -> bool:
    """In any case, since the disk may ignore it."""
    return f"{path}/".lower().startswith(f"{PRIVATE}/")


def agent_folder(agent: str) -> str:
    name = re.sub(r"[][/#^]", " ", agent)[:60]
    return f"{AGENTS}/{portable_name(name)}"


def agent_folder_of(path: str) -> str | None:
    """The one that holds this file, if one does."""
    return nfc("/".join(path.split("/")[:3])) if path.startswith(f"{AGENTS}/") else None
