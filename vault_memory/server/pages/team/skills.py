"""Skills. Saving one in the editor makes a new version."""

from dataclasses import replace

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidQuery
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.diff import unified_diff
from vault_memory.server.pages.diffs import diff_rows
from vault_memory.server.pages.editing.editor import as_typed, editor_page, opened_new, opened_note
from vault_memory.server.pages.editing.saving import save_posted
from vault_memory.server.pages.rendering.site import show
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import notify, offset, require_writer, run

routes = Blueprint("skills", __name__)

_PAGE = 50


@routes.get("/skills")
def listing() -> str:
    query = request.args.get("q", "").strip()
    options = {"limit": _PAGE, "offset": offset(), "includeRevoked": True}
    try:
        found = run("skill_search", query=query, **options) if query else run("skill_list", **options)
    except InvalidQuery as error:
        return render_template("skills.html", problem=error.message)
    return render_template("skills.html", found=found, paging=(offset(), _PAGE, found["total"]))


@routes.get("/skills/<name>")
def skill(name: str) -> str:
    found = run("skill_read", name=name, version=request.args.get("version") or None)
    shown = show(parse_document(found["content"]), f"{found['path'][1:]}.md")
    return render_template(
        "skill.html", skill=found, shown=shown, versions=run("skill_versions", name=name)["versions"]
    )


@routes.post("/skills/<name>")
def withdraw(name: str) -> ResponseReturnValue:
    operation = "skill_revoke" if request.form["status"] == "revoked" else "skill_deprecate"
    notify(f"{name} is {run(operation, name=name, reason=request.form.get('reason'))['status']}.")
    return redirect(url("skills", name), 303)


@routes.get("/edit-skill")
@routes.get("/edit-skill/<name>")
def edit(name: str | None = None) -> ResponseReturnValue:
    require_writer()
    if name is None:
        return editor_page(opened_new("skill"))
    path = run("skill_read", name=name)["path"]
    if not (version := request.args.get("version")):
        return redirect(url("edit", path), 303)
    past, editor = run("skill_read", name=name, version=version), opened_note(path)
    text = as_typed(past["content"])
    # Saving it takes back what came later, which is therefore shown.
    taken_back = diff_rows(unified_diff(editor.text, text, "", ""))
    return editor_page(replace(editor, text=text), past_version=past["version"], taken_back=taken_back)


@routes.post("/edit-skill")
@routes.post("/edit-skill/<name>")
def save(name: str | None = None) -> ResponseReturnValue:
    require_writer()
    return save_posted(run("skill_read", name=name)["path"] if name else None, "skill")
