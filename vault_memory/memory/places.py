"""Where private records go."""

from vault_memory.model.caller import Caller
from vault_memory.model.privacy import PRIVATE, agent_folder


def private_folder(caller: Caller) -> str:
    return agent_folder(caller.agent) if caller.token else PRIVATE


def sessions_folder(caller: Caller) -> str:
    return f"{private_folder(caller)}/sessions"
