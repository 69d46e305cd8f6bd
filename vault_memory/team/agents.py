"""The agent registry: a note for each agent.

Notes also arrive by git, so a note can only take rights away. A key counts once an admin has accepted it on this
server, and an agent that was disabled here stays so whatever its note comes to say.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, NotFound
from vault_memory.model.caller import BUILT_IN_SOURCES, Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import agent_folder, may_be_private
from vault_memory.model.text import caseless, nfc
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.vault.changes.protected import AGENT
from vault_memory.vault.changes.save import Saved, save
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.vault import Vault

Status = Literal["active", "disabled"]


@dataclass(frozen=True)
class Agent:
    id: str
    path: NotePath | None
    """The agent's note, or None if it has a token but no note."""
    properties: Stated = field(default_factory=Stated)


def notes_by_agent(vault: Vault) -> dict[str, NotePath]:
    """Returns each agent's note. Of two notes with one name, the one in the agents' folder counts."""
    vault.indexer.catch_up(patience=0)
    folder, paths = vault.settings.shared.folders.agents, map(NotePath, vault.catalog.having("type", AGENT))
    return {nfc(p.name): p for p in sorted(paths, key=lambda p: p.folder == folder) if not may_be_private(p)}


def _home(vault: Vault, agent: str) -> NotePath:
    return NotePath(f"{vault.settings.shared.folders.agents}/{agent}.md")


def read_agent(vault: Vault, agent: str) -> Agent | None:
    """Finds an agent by its id alone. Its usual place is tried on the disk, since indexing may not have reached it."""
    for path in filter(None, (_home(vault, agent), notes_by_agent(vault).get(nfc(agent)))):
        if (note := current(vault, path)) and caseless(type_of(document := parse_document(note.text))) == AGENT:
            return Agent(nfc(path.name), path, Stated(document.properties))
    return None


def token_holders(vault: Vault) -> set[str]:
    """Returns the agents that have tokens. Only an admin learns of them."""
    return {token.agent for token in vault.tokens.all()} if vault.is_admin else set()


def find_agent(vault: Vault, name: str) -> Agent:
    """Finds an agent by its id or an alias, or raises NotFound."""
    if agent := read_agent(vault, name):
        return agent
    if nfc(name) in token_holders(vault):
        return Agent(nfc(name), None)
    aliased = set(vault.catalog.having("alias", caseless(name)))
    for known, path in notes_by_agent(vault).items():
        if path in aliased and (agent := read_agent(vault, known)):
            return agent
    raise NotFound(f"There is no agent {name}. List the agents, or register it.")


def require_distinct(vault: Vault, agent: str) -> None:
    """Refuses a name that is built in, or that would share a private folder with another agent on some disk."""
    if agent_folder(agent).rpartition("/")[2] != agent:
        raise InvalidArgument(f"{agent} cannot be a folder's name, so no agent can have it. Choose a plainer name.")
    if caseless(agent) in BUILT_IN_SOURCES:
        raise InvalidArgument(
            f"History calls you, this program and other programs {', '.join(BUILT_IN_SOURCES)}, so no agent can be"
            " called so. Choose another name."
        )
    for other in (*token_holders(vault), *notes_by_agent(vault)):
        if other != agent and caseless(other) == caseless(agent):
            raise Conflict(f"The agent {other} differs from {agent} only by case. Use that spelling, or another name.")


def change_agent(vault: Vault, caller: Caller, agent: str, changes: Mapping[str, Any]) -> Saved:
    """Sets properties in an agent's note, which is made if need be."""
    path = (known.path if (known := read_agent(vault, agent)) else None) or vault.names.file(_home(vault, agent))
    if not known:
        require_distinct(vault, agent)

    def compute(note: Current | None) -> str:
        document = parse_document(note.text if note else "")
        if note and caseless(type_of(document)) != AGENT:
            step = document.problem or f"Move it, or give it the property type: {AGENT}."
            raise Conflict(f"{path.wire} is a note, but no agent. {step}")
        spelled = {name.lower(): name for name in document.properties}
        new = {} if note else {"type": AGENT, "status": "active"}
        return set_properties(document.text, new | {spelled.get(name, name): value for name, value in changes.items()})

    return save(vault, caller.agent, path, compute)


def set_status(vault: Vault, caller: Caller, agent: str, status: Status) -> None:
    """Disables or enables an agent on this server. The caller has the agent's note say the same."""
    if (status == "disabled") != vault.tokens.is_disabled(agent):
        vault.tokens.set_disabled(agent, disabled=status == "disabled")
        action = "agent.disabled" if status == "disabled" else "agent.enabled"
        vault.history.journal.append(Writer(caller.source), action, subject=agent)


def status_of(vault: Vault, agent: str) -> Status:
    catalog = vault.whole.catalog

    def by_their_notes() -> set[str]:
        statuses = catalog.facets_of(catalog.numbers_having("type", AGENT), [":status"])
        disabled = catalog.entries(note for note, _, status in statuses if status.strip() == "disabled")
        return {nfc(entry.path.name) for entry in disabled if not may_be_private(entry.path)}

    is_off = vault.tokens.is_disabled(agent)
    return "disabled" if is_off or agent in catalog.remembered("disabled agents", by_their_notes) else "active"


def require_enabled(vault: Vault, caller: Caller) -> None:
    """Refuses a token whose agent is disabled. The vault's own user is never locked out."""
    if caller.token and status_of(vault, caller.agent) == "disabled":
        raise Forbidden(f"The agent {caller.agent} is disabled. Ask an admin to enable it.")
