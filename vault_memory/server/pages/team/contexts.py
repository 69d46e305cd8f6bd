"""A preview of the context that an agent would be given."""

from dataclasses import replace

from flask import Blueprint, g, render_template, request

from vault_memory.errors import Forbidden, InvalidArgument, InvalidQuery, NotFound
from vault_memory.memory.context.packing import SHARES
from vault_memory.memory.projects import EVERY
from vault_memory.model.caller import BUILT_IN_SOURCES, Caller
from vault_memory.model.limits import MCP_RESULT_BYTES
from vault_memory.operations.dispatch import call
from vault_memory.server.pages.team.activity import writers
from vault_memory.server.pages.visit import ask, context, filled_in, is_admin, run

routes = Blueprint("contexts", __name__)

_BUDGET = 2000
_NO_PROJECT = "/"
"""No project's name has a slash."""


@routes.get("/context")
def preview() -> str:
    given = filled_in(request.args, "task", "budget", "intent", "focus", "project", "session", "as")
    if given["as"] and not is_admin():
        raise Forbidden("Only an admin can preview what another agent would be given.")
    budget, found, problem = given["budget"] or _BUDGET, None, None
    arguments = {
        "query": given["task"],
        "tokenBudget": budget,
        "intent": given["intent"],
        "focusEntities": given["focus"],
        "project": None if given["project"] == _NO_PROJECT else given["project"] or EVERY,
        "sessionId": given["session"],
        "preview": True,
    }
    if given["task"]:
        try:
            found = call(context().vault, _asker(given["as"]), "memory_context", arguments)
        except (Forbidden, InvalidArgument, InvalidQuery, NotFound) as error:
            problem = error.message
    remembered = ask("recent", audience="all", limit=1)["counts"]["project"]
    return render_template(
        "context.html",
        found=found,
        problem=problem,
        budget=budget,
        intents=list(SHARES),
        no_project=_NO_PROJECT,
        projects=sorted({*remembered, *run("episode_stats")["projects"]}),
        tokens=run("token_list")["tokens"] if is_admin() else [],
        local_agents=_local_agents() if g.caller.token is None else [],
    )


def _asker(choice: str | None) -> Caller:
    """Gives the caller that `token:NAME` or `agent:NAME` stands for, or else the visitor."""
    visitor: Caller = g.caller
    kind, _, name = (choice or "").partition(":")
    if choice is None:
        return visitor
    if kind == "token" and (token := context().vault.tokens.named(name)):
        return replace(token.caller, result_bytes=MCP_RESULT_BYTES)
    if kind != "agent" or not name:
        raise NotFound(f"There is no token named {name or kind}. Choose one from the list.")
    # Such an agent sees the user's private notes and global memories, which no token may.
    if visitor.token:
        raise Forbidden("Only the vault's own user can preview as an agent that has no token.")
    return Caller(name, "read", result_bytes=MCP_RESULT_BYTES)


def _local_agents() -> list[str]:
    """Gives the agents that may connect with no token: those that are registered, or that the journal knows."""
    known = {*writers(), *(one["id"] for one in run("agent_list", limit=1000)["agents"])}
    with_token = {token.agent for token in context().vault.tokens.all()}
    return sorted(known - with_token - (set(BUILT_IN_SOURCES) - {"mcp", "cli", "python"}))
