"""Episodes: the timeline and its plots, one with its diff and chain, and voting."""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.memory.episodes.diff_parts import parts_of
from vault_memory.memory.episodes.diffs import left_out_in
from vault_memory.notes.document import parse_document
from vault_memory.server.pages.diffs import diff_rows
from vault_memory.server.pages.rendering.site import show
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import context, notify, offset, run

routes = Blueprint("episodes", __name__)

_PAGE, _PLOTTED, _WEEKS = 50, 300, 16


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
    parts = parts_of(found.get("diff", ""))
    left_out, remarks = left_out_in("".join(part.text for part in parts if part.path is None and not part.hunks))
    return render_template(
        "episode.html",
        path=found["path"],
        episode=found,
        shown=show(parse_document(f"\n{found['content']}"), f"{found['path'][1:]}.md"),
        remarks=remarks,
        files=[(part, diff_rows(f"---\n+++\n{part.hunks}")) for part in parts if part.path or part.hunks],
        left_out=left_out,
    )


@routes.post("/vote/<path:path>")
def vote(path: str) -> ResponseReturnValue:
    """Counts a vote on an episode or a memory. A visitor has one vote on each, which a later one replaces."""
    helpful = request.form.get("helpful") == "yes"
    run(
        "memory_feedback",
        ids=[f"/{path}"],
        helpful=helpful,
        sessionId=f"web {g.caller.agent} {context().vault.checkout.id}",
    )
    notify(f"Counted as {'helpful' if helpful else 'not helpful'}.")
    return redirect(url("episodes" if request.form.get("view") == "episodes" else "memories", path), 303)
