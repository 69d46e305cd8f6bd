"""Episodes: the timeline and its plots, one with its diff and chain, and voting."""

import re

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.server.pages.diffs import Row, diff_rows
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import context, notify, offset, run

routes = Blueprint("episodes", __name__)

_PAGE, _PLOTTED, _WEEKS = 50, 300, 16
_FILE = re.compile(r"^diff --git a/.* b/(.*)\n(?:(?!@@|diff ).*\n)*", re.MULTILINE)


@routes.get("/episodes")
def timeline() -> str:
    project, outcome = (request.args.get(name) or None for name in ("project", "outcome"))
    stats = run("episode_stats", project=project)
    found = run("episode_list", project=project, outcome=outcome, limit=_PAGE, offset=offset())
    return render_template(
        "episodes.html",
        found=found,
        stats=stats,
        projects=run("episode_stats")["projects"] if project else stats["projects"],
        weeks=stats["weeks"][-_WEEKS:],
        plotted=run("episode_list", project=project, limit=_PLOTTED)["episodes"],
        paging=(offset(), _PAGE, found["total"]),
    )


@routes.get("/episodes/<path:path>")
def episode(path: str) -> str:
    found = run("episode_show", id=f"/{path}")
    remarks, files = _files_in(found.get("diff", ""))
    return render_template("episode.html", path=found["path"], episode=found, remarks=remarks, files=files)


def _files_in(diff: str) -> tuple[str, list[tuple[str, list[Row]]]]:
    """What stands before the first file, and each file's name and rows."""
    remarks, *parts = _FILE.split(diff)
    files = [(name, diff_rows(f"---\n+++\n{hunks}")) for name, hunks in zip(parts[::2], parts[1::2], strict=True)]
    return re.sub(r"(?m)^# ", "", remarks).strip(), files


@routes.post("/vote/<path:path>")
def vote(path: str) -> ResponseReturnValue:
    """A visitor has one vote on each, which a later one replaces."""
    helpful = request.form.get("helpful") == "yes"
    run(
        "memory_feedback",
        ids=[f"/{path}"],
        helpful=helpful,
        sessionId=f"web {g.caller.agent} {context().vault.checkout.id}",
    )
    notify(f"Counted as {'helpful' if helpful else 'not helpful'}.")
    return redirect(url("episodes" if request.form.get("view") == "episodes" else "memories", path), 303)
