"""Taking back one change, or all that an agent did since a time, after seeing what that would do."""

import time

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.model.text import counted
from vault_memory.model.times import iso, parse_moment
from vault_memory.server.pages.confirming import preview_or_do
from vault_memory.server.pages.display import who, writer_named
from vault_memory.server.pages.reader_time import as_moment
from vault_memory.server.pages.team.activity import writers
from vault_memory.server.pages.urls import here, url
from vault_memory.server.pages.visit import Wire, notify, require_writer, run, undo_address
from vault_memory.vault.history.history import EXTERNAL

routes = Blueprint("undoing", __name__)
routes.before_request(require_writer)


@routes.route("/undo/<change>", methods=["GET", "POST"])
def undo(change: str) -> ResponseReturnValue:
    """Undoes one change. The button in the notice after one's own change posts here without a preview."""
    try:
        made = run("journal_changes", key=change, fileLimit=0)["changes"][0]
    except NotFound:
        # It may be a change to a global memory, which the undo finds.
        made = None
    return _undo({"changeId": change}, made=made, back=url("activity"))


@routes.route("/undo", methods=["GET", "POST"])
def undo_since() -> ResponseReturnValue:
    # The form has a field for the time and buttons for the usual ones, which come after it.
    agent, typed = writer_named(request.args.get("agent", "").strip()), ["", *request.args.getlist("since")][-1]
    if not (agent and typed):
        return _ask_which(agent)
    try:
        since, until = _period(typed)
    except ValueError:
        return _ask_which(agent, "That is no time. Give a date, with a time of day if you like."), 400
    # The address fixes both ends, so that the preview's pages and its button all mean the same changes.
    if (since, until) != (typed, request.args.get("until")):
        return redirect(here(since=since, until=until), 303)
    try:
        later = run("journal_changes", agent=agent, since=iso(parse_moment(until) + 0.001), limit=1, fileLimit=0)
        which = {"agent": agent, "since": since, "until": until}
        return _undo(which, has_later=bool(later["changes"]), back=url("activity", agent=agent))
    except (InvalidArgument, NotFound) as error:
        return _ask_which(agent, error.message), error.status


def _period(typed: str) -> tuple[str, str]:
    """Gives the period's two ends as exact times. The second is never later than now."""
    since, until = as_moment(typed), as_moment(request.args.get("until"), end_of_day=True)
    now = time.time()
    return iso(parse_moment(since or "")), iso(min(parse_moment(until), now) if until else now)


def _ask_which(agent: str, problem: str | None = None) -> str:
    agents = [name for name in writers() if name != EXTERNAL]
    return render_template("undo_since.html", agents=agents, agent=agent, problem=problem)


def _undo(which: Wire, *, back: str, **more: object) -> ResponseReturnValue:
    left = request.args.getlist("exclude")
    page = {"which": which, "left": left, "back": back, **more}
    try:
        outcome = preview_or_do("undo", needs_preview="agent" in which, exclude=left, **which)
    except Conflict as error:
        if "conflicts" not in (details := error.details or {}):
            raise
        return render_template("undo.html", refusal=details, **page), error.status
    if not outcome.is_done:
        return render_template("undo.html", preview=outcome, **page), outcome.status
    found = outcome.result
    if "changeId" in found:
        later = f" What {who(which['agent'])} did after the preview stays." if more.get("has_later") else ""
        notify(f"Undone in {counted(len(found['paths']), 'file')}.{later}", undo_address(found))
    else:
        notify(" ".join(found.get("warnings", ["Nothing had to change."])))
    return redirect(back, 303)
