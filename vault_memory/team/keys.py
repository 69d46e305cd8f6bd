"""Which of an agent's keys this server trusts, and what was signed with them."""

from collections.abc import Iterable
from typing import Literal

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, NotFound
from vault_memory.model.caller import Caller
from vault_memory.team.agents import Agent, change_agent, read_agent, status_of
from vault_memory.team.signatures import is_signed_by, key_id, key_in, signature_in, signed_digest
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault

KeyStatus = Literal["trusted", "untrusted", "revoked"]
_FAULTS = {"untrusted": "that no admin has accepted on this server", "revoked": "that was revoked"}


def _listed(agent: Agent, name: str) -> list[str]:
    return list(filter(None, map(key_in, agent.properties.texts(name))))


def keys_of(vault: Vault, agent: Agent) -> dict[str, KeyStatus]:
    known = vault.tokens.known_keys(agent.id)
    held: dict[str, KeyStatus] = {key: "trusted" if key in known else "untrusted" for key in _listed(agent, "keys")}
    revoked = [*_listed(agent, "revoked_keys"), *(key for key, is_revoked in known.items() if is_revoked)]
    return held | dict.fromkeys(revoked, "revoked")


def _key_named(vault: Vault, agent: Agent, text: str) -> str | None:
    return next((key for key in keys_of(vault, agent) if key_id(key) == text.strip()), None) or key_in(text)


def accept_key(vault: Vault, caller: Caller, agent: Agent, text: str) -> str:
    """Trusts a key on this server, and returns it.

    `text` is a public key, or the id of one that the agent's note lists.
    """
    if (key := _key_named(vault, agent, text)) is None:
        cause = "That is a private key, which stays with its agent" if "PRIVATE" in text else "That is no Ed25519 key"
        raise InvalidArgument(f"{cause}. Give the public key: its 32 bytes in Base64, or PEM.")
    if (status := keys_of(vault, agent).get(key)) == "revoked":
        raise Conflict(f"The key {key_id(key)} was revoked, which is for good. Make a new one.")
    if key not in _listed(agent, "keys"):
        change_agent(vault, caller, agent.id, {"keys": [*agent.properties.texts("keys"), key]})
    if status != "trusted":
        _record(vault, caller, agent, key, revoked=False)
    return key


def revoke_key(vault: Vault, caller: Caller, agent: Agent, text: str) -> str:
    if (key := _key_named(vault, agent, text)) is None or key not in keys_of(vault, agent):
        raise NotFound(f"{agent.id} has no such key. Give the id of one that the agent lists.")
    # The server first, so that it holds even if the note cannot be written.
    _record(vault, caller, agent, key, revoked=True)
    kept = [text for text in agent.properties.texts("keys") if key_in(text) != key]
    revoked = list(dict.fromkeys([*agent.properties.texts("revoked_keys"), key]))
    change_agent(vault, caller, agent.id, {"keys": kept or None, "revoked_keys": revoked})
    return key


def _record(vault: Vault, caller: Caller, agent: Agent, key: str, *, revoked: bool) -> None:
    vault.tokens.record_key(agent.id, key, revoked=revoked)
    action = "key.revoked" if revoked else "key.accepted"
    vault.history.journal.append(Writer(caller.source), action, subject=f"{key_id(key)} of {agent.id}")


def fault_of(vault: Vault, agent: str, key: str) -> str | None:
    """Why this agent's signature with this key does not count, if it does not."""
    known = read_agent(vault.whole, agent)
    status = keys_of(vault, known or Agent(agent, None)).get(key, "untrusted")
    if status != "trusted":
        return f"a key {_FAULTS[status]}"
    return "the key of an agent that is disabled" if status_of(vault, agent) == "disabled" else None


def signing_writer(vault: Vault, agent: str, paths: Iterable[str], content: str, signature: str) -> Writer:
    """Refuses a signature unless one of the agent's trusted keys made it, for one of these spellings of the path."""
    raw, paths = signature_in(signature), list(paths)
    keys = keys_of(vault, known) if (known := read_agent(vault.whole, agent)) else {}
    for digest in (signed_digest(path, content) for path in paths):
        for key in keys:
            if is_signed_by(key, digest, raw):
                if fault := fault_of(vault, agent, key):
                    raise Forbidden(f"The signature was made with {fault}, so nothing was written.")
                return Writer(agent, key, digest, raw)
    step = f"Sign the SHA-256 of {paths[0]}, a zero byte and the content." if keys else "An admin must add its key."
    raise Forbidden(f"The signature is not that of {agent}, so nothing was written. {step}")
