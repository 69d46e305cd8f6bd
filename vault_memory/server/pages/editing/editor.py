"""What the editor holds, whether of a note, a memory, a skill, a base or a canvas, and the page that shows it."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flask import render_template, request

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.facts import type_of
from vault_memory.notes.properties.header import BOM
from vault_memory.notes.properties.stated import Stated
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import Wire, ask, run
from vault_memory.vault.catalog.memory_notes import SUPERSEDED, is_memory
from vault_memory.vault.disk.files import digest_of

_BLANK_SKILL = "---\nname: \ndescription: \n---\n\n"
NEW = "0"
"""The base of a note that does not exist yet."""


@dataclass(frozen=True)
class Editor:
    """The fields of the editor's form."""

    text: str
    path: str = ""
    """Where the note is now; for a new note, its name so far."""
    origin: str = ""
    """Where the note was when `base` was read. The two tell which note is edited, wherever it moves."""
    base: str = NEW
    """The version that the text started from, and a checksum of that version, in case history has begun afresh."""
    kind: str = "note"
    """`note`, `memory`, `skill`, `base` or `canvas`."""
    draft: str = field(default_factory=lambda: secrets.token_hex(8))
    """The draft's id. Each opening of the editor has its own, so two tabs never write over each other's text."""
    revision: str = "0"
    replaces: str = ""
    """The id and revision of the draft that it was opened with, which its own takes the place of."""

    @staticmethod
    def posted(form: Mapping[str, str], path: str | None, kind: str = "note") -> "Editor":
        """Reads the editor's form as it was posted. `path` is None for a new note."""
        given = {name: form[name] for name in ("draft", "revision", "replaces", "kind") if form.get(name)}
        editor = Editor(as_typed(form["text"]), **{"kind": kind} | given)
        if path is None:
            return replace(editor, path=form.get("path", "").strip().lstrip("/"))
        return replace(editor, path=path, origin=form.get("origin") or path, base=form["base"])

    @property
    def is_new(self) -> bool:
        return not self.origin

    @property
    def is_superseded(self) -> bool:
        return self.kind == "memory" and bool(Stated(parse_document(self.text).properties).text(SUPERSEDED))

    @property
    def version(self) -> str:
        return self.base.partition("-")[0]

    @property
    def address(self) -> str:
        if self.is_new:
            return url("edit-skill" if self.kind == "skill" else "new")
        return url("edit", self.path)

    @property
    def closing_address(self) -> str:
        if self.is_new:
            return url("skills") if self.kind == "skill" else url()
        return url("memories" if self.kind == "memory" else "notes", self.path)

    def keep_draft(self) -> None:
        place = {"path": self.origin or self.path, "baseVersion": self.version}
        place |= {"baseDigest": self.base.partition("-")[2], "kind": "skill" if self.kind == "skill" else "note"}
        run("draft_keep", id=self.draft, revision=self.revision, text=self.text, **place)
        self._discard_replaced()

    def discard_draft(self) -> None:
        run("draft_discard", id=self.draft, revision=self.revision)
        self._discard_replaced()

    def _discard_replaced(self) -> None:
        if self.replaces:
            draft_id, _, revision = self.replaces.partition(":")
            run("draft_discard", id=draft_id, revision=revision)


def as_typed(text: str) -> str:
    """Returns a text as a browser's text area holds it: with no byte-order mark, and with LF as its line ending."""
    return with_newline(text.removeprefix(BOM))


def base_of(source: Wire) -> str:
    return f"{source['version']}-{digest_of(source['text'].encode()).hex()[:12]}"


def kind_of(path: str, text: str) -> str:
    if (file := NotePath(path)).kind in ("base", "canvas"):
        return file.kind
    document = parse_document(text)
    properties = Stated(document.properties)
    if is_memory(type_of(document)) and (properties.text("id") or properties.text("agent")):
        return "memory"
    return "skill" if path.endswith("/SKILL") and properties.text("description") else "note"


def editor_of(source: Wire) -> Editor:
    """Makes the editor for a file as `memory_source` or `memory_save` gives it."""
    path, text = source["path"], as_typed(source["text"])
    return Editor(text, path, path, base_of(source), kind_of(path, text))


def opened_note(path: str) -> Editor:
    """Makes the editor for the note that is at `path`, or has moved from there."""
    try:
        source = ask("source", path=path)
    except NotFound as error:
        if not (moved := (error.details or {}).get("movedTo")):
            raise
        source = ask("source", path=moved)
    if "text" not in source:
        raise InvalidArgument(f"{source['path']} is no note, base or canvas. Edit it in the program that made it.")
    if "\0" in source["text"]:
        raise InvalidArgument(f"{source['path']} holds NUL characters, which a browser would alter. Use a text editor.")
    return editor_of(source)


def started_from(editor: Editor) -> Wire | None:
    """Returns the version that the editor's text started from, with its note's present path, if history has it."""
    with suppress(NotFound):
        return ask("source", path=editor.origin, version=editor.version, followMoves=True)
    return None


def opened_new(kind: str) -> Editor:
    """Makes the editor for a new note or skill, or for the draft of one that the address names."""
    blank = Editor(_BLANK_SKILL if kind == "skill" else "", request.args.get("path", "").lstrip("/"), kind=kind)
    return opened_draft(draft) if (draft := draft_named(request.args.get("draft"))) else blank


def draft_named(draft_id: str | None) -> Wire | None:
    found: list[Wire] = run("draft_list", id=draft_id)["drafts"] if draft_id else []
    return next(iter(found), None)


def opened_draft(draft: Wire) -> Editor:
    editor = Editor(draft["text"], draft["path"], kind=draft["kind"], replaces=f"{draft['id']}:{draft['revision']}")
    if draft["state"] == "new":
        return editor
    base = "-".join(filter(None, [str(draft["baseVersion"]), draft.get("baseDigest")]))
    return replace(editor, origin=draft["basePath"], base=base, kind=kind_of(editor.path, editor.text))


def editor_page(editor: Editor, **shown: object) -> str:
    return render_template("edit.html", editor=editor, path="" if editor.is_new else editor.path, **shown)
