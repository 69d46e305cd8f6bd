"""Saving the editor's form. Whatever stops a save, the typed text is kept as a draft and is in the answer."""

from contextlib import suppress
from dataclasses import replace

from flask import get_template_attribute, redirect, render_template, request
from flask.typing import ResponseReturnValue

from vault_memory.errors import Conflict, NotFound, VaultError
from vault_memory.model.paths import NotePath
from vault_memory.server.pages.editing.choosing import Chooser
from vault_memory.server.pages.editing.editor import Editor, as_typed, base_of, editor_of, editor_page, started_from
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, from_script, notify, run

_FOLLOWING = {"followMoves": True, "revise": True}


class _Undecided(Conflict):
    """Passages conflict, and the form has no choice for each of them."""

    def __init__(self, chooser: Chooser, *, is_whole: bool) -> None:
        super().__init__("Choose what to keep.")
        self.chooser, self.is_whole = chooser, is_whole


def save_posted(path: str | None, kind: str = "note") -> ResponseReturnValue:
    """Saves the posted editor's text, and answers with the outcome. `path` is None for a new note or skill."""
    editor = Editor.posted(request.form, path, kind)
    try:
        saved = _saved(editor)
    except VaultError as error:
        return _refused(editor, error)
    # The note is saved, whatever becomes of the draft.
    with suppress(VaultError):
        editor.discard_draft()
    note, outcome = editor_of(saved), " ".join([_outcome(saved), *saved.get("warnings", ())])
    address = url("skills", saved["skill"]) if "skill" in saved else note.closing_address
    if "stay" not in request.form:
        notify(outcome)
    return for_script(note) | {"outcome": outcome, "url": address} if from_script() else redirect(address, 303)


def for_script(note: Editor) -> Wire:
    """Returns what an open editor's script needs to go on with this version of a note."""
    fields = {"text": note.text, "base": note.base, "origin": note.origin, "kind": note.kind, "editor": note.address}
    place = get_template_attribute("parts/editor.html", "place")(note)
    return fields | {"closing": note.closing_address, "place": place}


def _outcome(saved: Wire) -> str:
    done = "Saved"
    if "skillVersion" in saved:
        done = f"Saved as version {saved['skillVersion']}"
    elif "supersedes" in saved:
        done = "Saved as your correction"
    return f"{done}, and merged with changes made elsewhere." if saved.get("merged") else f"{done}."


def _saved(editor: Editor) -> Wire:
    if "apart" in request.form:
        name = request.form.get("name", "").strip().lstrip("/")
        return _created(replace(editor, path=name, kind="note"))
    if editor.is_new:
        return _created(editor)
    start = started_from(editor)
    if start and "-" in editor.base and base_of(start) != editor.base:
        return _settled(editor, start["path"], {})
    try:
        return ask("save", path=editor.origin, text=editor.text, baseVersion=editor.version, **_FOLLOWING)
    except Conflict as error:
        details = error.details or {}
        if "keepingCurrent" in details:
            return _settled(editor, error.path or editor.path, details)
        if details.get("noBase"):
            return _settled(editor, error.path or editor.path, {})
        raise


def _created(editor: Editor) -> Wire:
    if editor.kind == "skill":
        made = run("skill_upload", content=editor.text, baseVersion=0)
        skill = {"skill": made["name"], "skillVersion": made["version"], "warnings": made.get("warnings", ())}
        return ask("source", path=made["path"]) | skill
    try:
        return ask("save", path=f"/{editor.path}", text=editor.text, baseVersion=0)
    except Conflict:
        raise Conflict(f"{editor.path} already exists. Choose another name.") from None


def _settled(editor: Editor, path: str, conflict: Wire) -> Wire:
    """Saves what the form has chosen. With no `conflict`, nothing can be merged, so every difference is to choose."""
    if not (sides := conflict):
        now = ask("source", path=path)
        sides = {"keepingCurrent": now["text"], "keepingIncoming": editor.text, "currentVersion": now["version"]}
    theirs, mine = as_typed(sides["keepingCurrent"]), as_typed(sides["keepingIncoming"])
    chooser = Chooser(theirs, mine, is_note=NotePath(path).kind not in ("base", "canvas"))
    # Choices count only for the very passages that were shown.
    text = chooser.chosen(request.form if request.form.get("shown") == chooser.fingerprint else {})
    if text is None:
        raise _Undecided(chooser, is_whole=not conflict)
    return ask("save", path=path, text=text, baseVersion=sides["currentVersion"], **_FOLLOWING) | {"merged": True}


def _refused(editor: Editor, error: VaultError) -> ResponseReturnValue:
    with suppress(VaultError):
        editor.keep_draft()
    details, shown = error.details or {}, {"message": error.message, "editor": editor}
    if isinstance(error, _Undecided):
        is_again = request.form.get("shown") == error.chooser.fingerprint
        shown |= {"chooser": error.chooser, "is_whole": error.is_whole, "choices": request.form if is_again else {}}
    elif isinstance(error, NotFound) or details.get("deleted") or details.get("anotherNote"):
        shown |= {"is_gone": True, "is_displaced": details.get("anotherNote")}
    refusal = render_template("parts/refusal.html", **shown)
    return {"refusal": refusal} if from_script() else (editor_page(editor, refusal=refusal), error.status)
