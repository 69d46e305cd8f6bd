"""Agents, their keys, and tokens."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, InvalidArgument, InvalidPath
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import filled_in, is_admin, notify, offset, run

routes = Blueprint("agents", __name__)

_PAGE, _RECENT = 100, 5
_MENDABLE = (Conflict, InvalidArgument, InvalidPath)


def _everyone(**more: object) -> str:
    found = run("agent_list", limit=_PAGE, offset=offset())
    tokens = run("token_list")["tokens"] if is_admin() else None
    return render_template("agents.html", found=found, tokens=tokens, paging=(offset(), _PAGE, found["total"]), **more)


@routes.get("/agents")
def listing() -> str:
    return _everyone()


@routes.post("/agents")
def create_token() -> ResponseReturnValue:
    """Makes a token and shows it, with no redirect, since no later page can know its secret."""
    given = filled_in(request.form, "name", "role", "folder", "agent")
    try:
        return _everyone(made=run("token_create", **given))
    except _MENDABLE as error:
        return _everyone(problem=error.message), error.status


@routes.post("/revoke-token")
def revoke_token() -> ResponseReturnValue:
    notify(f"Revoked the token {run('token_revoke', name=request.form['name'])['name']}.")
    return redirect(url("agents"), 303)


def _one(name: str, **more: object) -> str:
    agent = run("agent_get", id=name)
    recent = run("journal_changes", agent=agent["id"], limit=_RECENT)["changes"]
    return render_template("agent.html", agent=agent, recent=recent, **more)


@routes.get("/agents/<name>")
def agent(name: str) -> str:
    return _one(name)


@routes.post("/agents/<name>")
def change(name: str) -> ResponseReturnValue:
    form = request.form
    try:
        if "publicKey" in form:
            notify(f"The key {run('agent_add_key', id=name, publicKey=form['publicKey'])['keyId']} is trusted.")
        elif "keyId" in form:
            notify(f"Revoked the key {run('agent_revoke_key', id=name, keyId=form['keyId'])['keyId']}.")
        else:
            fields = ("displayName", "owner", "description", "aliases", "status")
            saved = run("agent_upsert", id=name, **{field: form[field].strip() for field in fields if field in form})
            notify(f"{name} is {saved['status']}." if "status" in form else "Saved.")
    except _MENDABLE as error:
        return _one(name, problem=error.message), error.status
    return redirect(url("agents", name), 303)
