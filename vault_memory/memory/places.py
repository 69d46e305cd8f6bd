"""Where private records go."""

import re

from vault_memory.model.caller import Caller
from vault_memory.model.paths import portable_name
from vault_memory.vault.save import PRIVATE

AGENTS = f"{PRIVATE}/agents"


def agent_folder(agent: str) -> str:
    name = re.sub(r"[][/#^]", " ", agent)[:60]
    return f"{AGENTS}/{portable_name(name)}"


def private_folder(caller: Caller) -> str:
    return agent_folder(caller.agent) if caller.token else PRIVATE


def sessions_folder(caller: Caller) -> str:
    return f"{private_folder(caller)}/sessions"
