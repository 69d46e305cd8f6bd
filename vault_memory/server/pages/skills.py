"""Skills. Saving one in the editor uploads a new version."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import InvalidQuery, VaultError
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.properties.header import BOM
from vault_memory.server.pages.site import show
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import notify, offset, require_writer, run

routes = Blueprint("skills", __name__)

_PAGE = 50
_BLANK = "---\nname: \ndescription: \n---\n\n"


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
def edit(name: str | None = None) -> str:
    require_writer()
    found = run("skill_read", name=name) if name else {"content": _BLANK}
    text = with_newline(found["content"].removeprefix(BOM))
    versions = run("skill_versions", name=name)["versions"] if name else []
    return render_template("edit_skill.html", name=name, text=text, base=versions[0]["version"] if versions else 0)


@routes.post("/edit-skill")
@routes.post("/edit-skill/<name>")
def save(name: str | None = None) -> ResponseReturnValue:
    text, base = with_newline(request.form["text"]), request.form["base"]
    is_renamed = name is not None and parse_document(text).properties.get("name") != name
    try:
        saved = run("skill_upload", content=text, baseVersion=0 if is_renamed else base)
    except VaultError as error:
        problem = error.message
        if (now := (error.details or {}).get("currentVersion")) is not None:
            base, problem = now, f"That skill is at version {now} by now. Save again to make this text the next one."
            name = str(parse_document(text).properties.get("name", name))
        return render_template("edit_skill.html", name=name, text=text, base=base, problem=problem), error.status
    done = "Nothing changed." if saved["action"] == "unchanged" else f"Saved as version {saved['version']}."
    notify(" ".join([done, *saved.get("warnings", ())]))
    return redirect(url("skills", saved["name"]), 303)
