"""Memories, and each one's chain and relations."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, notify, offset

routes = Blueprint("memories", __name__)

_PAGE = 50


@routes.get("/memories")
def listing() -> str:
    chosen = {"kind": request.args.get("kind") or None, "audience": request.args.get("scope") or "all"}
    found = ask("recent", limit=_PAGE, offset=offset(), includeArchived="archived" in request.args, **chosen)
    return render_template("memories.html", found=found, paging=(offset(), _PAGE, found["total"]))


@routes.get("/memories/<path:path>")
def memory(path: str) -> str:
    found = ask("explain", id=f"/{path}")
    this = next(one for one in found["chain"] if one["path"] == found["path"])
    relations = [one for one in found["relations"] if one["kind"] != "supersedes" or "path" not in one]
    return render_template(
        "memory.html",
        path=found["path"],
        memory=this,
        chain=found["chain"],
        relations=relations,
        standing=found["standing"],
    )


@routes.post("/forget/<path:path>")
def forget(path: str) -> ResponseReturnValue:
    gone = ask("forget", id=f"/{path}")["path"]
    notify("The memory is in the trash.", url("restore", gone))
    return redirect(url("memories"), 303)
