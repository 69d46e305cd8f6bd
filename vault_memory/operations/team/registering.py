"""The agent registry."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.text import nfc
from vault_memory.model.times import iso
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.team.access import NAME
from vault_memory.operations.wire import Count, Request, Result, Shape, Texts
from vault_memory.team import agents, keys
from vault_memory.team.agents import Status
from vault_memory.team.signatures import key_id
from vault_memory.vault.history.change_sets import activity_of
from vault_memory.vault.vault import Vault


class AgentKey(Shape):
    id: str
    public_key: str
    status: keys.KeyStatus


class Activity(Shape):
    changes: int
    last_change_at: str | None = None


class Agent(Shape):
    id: str
    status: Status
    aliases: list[str]
    keys: list[AgentKey]
    activity: Activity
    path: str | None = None
    """None if it has a token but no note."""
    display_name: str | None = None
    owner: str | None = None
    description: str | None = None


class AgentResult(Agent, Result):
    pass


def _shown(vault: Vault, agent: agents.Agent) -> Agent:
    changes, last = activity_of(vault.history, agent.id)
    return Agent(
        id=agent.id,
        status=agents.status_of(vault, agent.id),
        aliases=agent.properties.texts("aliases"),
        keys=[AgentKey(id=key_id(k), public_key=k, status=state) for k, state in keys.keys_of(vault, agent).items()],
        activity=Activity(changes=changes, last_change_at=iso(last) if last else None),
        path=agent.path.wire if agent.path else None,
        display_name=agent.properties.text("title") or None,
        owner=agent.properties.text("owner") or None,
        description=agent.properties.text("description") or None,
    )


def _as_it_is(vault: Vault, name: str) -> dict[str, object]:
    vault.indexer.catch_up(patience=0)
    return vars(_shown(vault, agents.find_agent(vault, name)))


class AgentRequest(Request):
    id: str = Field(pattern=NAME, description="The agent's id, or an alias")


def get(vault: Vault, caller: Caller, request: AgentRequest) -> AgentResult:
    """Show an agent, with its keys and how much it has changed."""
    return AgentResult.model_validate(_as_it_is(vault, request.id))


class UpsertRequest(Request):
    id: str = Field(pattern=NAME, description="As its tokens name it")
    display_name: str | None = Field(None, max_length=200, description="For people. An empty text removes it")
    owner: str | None = Field(None, max_length=200, description="Who answers for it")
    description: str | None = Field(None, max_length=2000, description="What it does")
    aliases: Texts | None = Field(None, max_length=50, description="Other names to find it by")
    status: Status | None = Field(None, description="A disabled agent's tokens and signatures are refused")


class AgentUpsertResult(AgentResult):
    action: Literal["created", "updated", "unchanged"]


def upsert(vault: Vault, caller: Caller, request: UpsertRequest) -> AgentUpsertResult:
    """Register an agent, or change it. What is left out stays as it is."""
    name, given = nfc(request.id), request.model_dump(exclude_none=True, exclude={"id"})
    if request.status == "disabled" and caller.token and name == caller.agent:
        raise InvalidArgument("That is your own agent, and you would be locked out. Have another admin disable it.")
    before, action, warnings = agents.status_of(vault, name), "unchanged", None
    has_token = name in agents.token_holders(vault)
    changes = {"title" if field == "display_name" else field: value or None for field, value in given.items()}
    try:
        action = agents.change_agent(vault, caller, name, changes).action
    except VaultError as error:
        # Any writer can put a note in the way, which must not keep an admin from disabling an agent.
        if not (has_token and changes.keys() == {"status"}):
            raise
        warnings = [f"It is {request.status} on this server, but has no note that says so. {error.message}"]
    if request.status:
        agents.set_status(vault, caller, name, request.status)
    action = "updated" if action == "unchanged" and request.status not in (None, before) else action
    return AgentUpsertResult.model_validate(_as_it_is(vault, name) | {"action": action, "warnings": warnings})


def disable(vault: Vault, caller: Caller, request: AgentRequest) -> AgentUpsertResult:
    """Refuse an agent's tokens and signatures, at once. agent_upsert with the status active undoes it."""
    return upsert(vault, caller, UpsertRequest(id=agents.find_agent(vault, request.id).id, status="disabled"))


class AgentsRequest(Request):
    limit: int = Field(100, ge=1, le=1000, description="How many")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class AgentListResult(Result):
    agents: list[Agent]
    total: int
    next_offset: int | None = None


def list_agents(vault: Vault, caller: Caller, request: AgentsRequest) -> AgentListResult:
    """List the agents with their activity. An admin also gets those that have a token but no note."""
    vault.indexer.catch_up()
    names, room = sorted({*agents.notes_by_agent(vault), *agents.token_holders(vault)}), Room(caller)
    page = (agents.read_agent(vault, n) or agents.Agent(n, None) for n in names[request.offset :][: request.limit])
    shown = room.take(_shown(vault, agent) for agent in page)
    following = next_offset(request.offset, len(shown), len(names))
    return AgentListResult(agents=shown, total=len(names), next_offset=following, truncated=room.cut)


class AddKeyRequest(AgentRequest):
    public_key: str = Field(
        max_length=5000, description="Ed25519, in Base64 or PEM; or the id of an untrusted key, to accept it"
    )


class AgentKeyResult(AgentResult):
    key_id: str


def add_key(vault: Vault, caller: Caller, request: AddKeyRequest) -> AgentKeyResult:
    """Trust a public key for an agent's signatures."""
    key = keys.accept_key(vault, caller, agent := agents.find_agent(vault, request.id), request.public_key)
    return AgentKeyResult.model_validate(_as_it_is(vault, agent.id) | {"key_id": key_id(key)})


class RevokeKeyRequest(AgentRequest):
    key_id: str = Field(max_length=5000, description="The key's id, or the public key")


def revoke_key(vault: Vault, caller: Caller, request: RevokeKeyRequest) -> AgentKeyResult:
    """Refuse a key's signatures from now on, for good."""
    key = keys.revoke_key(vault, caller, agent := agents.find_agent(vault, request.id), request.key_id)
    return AgentKeyResult.model_validate(_as_it_is(vault, agent.id) | {"key_id": key_id(key)})
