"""The places that are not shared."""

import re
from typing import Literal

from vault_memory.model.paths import portable_name
from vault_memory.model.text import nfc

PRIVATE = "private"
AGENTS = f"{PRIVATE}/agents"

Privacy = Literal["shared", "private", "secret"]


def is_private(path: str) -> bool:
    """Whether a file is in `private/`. The path may be in its wire form, with a leading slash."""
    return path.removeprefix("/").startswith(f"{PRIVATE}/")


def may_be_private(path: str) -> bool:
    """Whether a path is `private` or lies in it, in upper or lower case, since the disk may ignore case."""
    return f"{path}/".lower().startswith(f"{PRIVATE}/")


def agent_folder(agent: str) -> str:
    name = re.sub(r"[][/#^]", " ", agent)[:60]
    return f"{AGENTS}/{portable_name(name)}"


def agent_folder_of(path: str) -> str | None:
    """Returns the agent's private folder that holds this file, if there is one."""
    return nfc("/".join(path.split("/")[:3])) if path.startswith(f"{AGENTS}/") else None
