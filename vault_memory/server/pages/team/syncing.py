"""Syncing with the team."""

from contextlib import suppress
from dataclasses import replace

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, Forbidden, Unavailable
from vault_memory.model.text import counted
from vault_memory.operations.dispatch import call
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, context, notify, require_writer, run

routes = Blueprint("syncing", __name__)


@routes.get("/sync")
def state() -> str:
    return render_template("sync.html", sync=ask("status").get("sync"))


@routes.post("/sync")
def sync() -> ResponseReturnValue:
    require_writer()
    # The page shows why it failed.
    with suppress(Conflict, Forbidden, Unavailable):
        result = ask("sync")
        done = [f"Committed {counted(len(result['committed']), 'change')}."] * bool(result["committed"])
        done += [f"Received {counted(len(result['pulled']), 'change')}."] * bool(result["pulled"])
        done += ["Pushed."] * result["pushed"]
        notify(" ".join([*(done or ["Nothing to sync."]), *result.get("warnings", ())]))
    return redirect(url("sync"), 303)


@routes.post("/sync/auto")
def auto() -> ResponseReturnValue:
    # Set-up is for local clients because it can name a remote. This is only the switch; the role still counts.
    call(context().vault, replace(g.caller, local=True), "sync_setup", {"auto": request.form["auto"]})
    return redirect(url("sync"), 303)


@routes.post("/sync/allow")
def allow() -> ResponseReturnValue:
    path = run("sync_allow", path=request.form["path"])["path"]
    notify(f"The next sync lets {path[1:] or 'it'} through.")
    return redirect(url("sync"), 303)
