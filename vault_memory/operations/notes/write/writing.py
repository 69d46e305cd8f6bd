"""Changing a note's text and properties."""

from collections import Counter
from functools import partial
from typing import Literal

from pydantic import Field

from vault_memory.errors import Conflict, InvalidArgument, InvalidPath, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.model.days import local_now
from vault_memory.model.limits import CONTENT_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.text import counted, lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.compose import ChangeRequest, compose, is_appended_as_text
from vault_memory.notes.embedded_data import with_marks
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.sections import heading_key
from vault_memory.notes.structure import scan
from vault_memory.operations.notes.read.reading import is_cut_short
from vault_memory.operations.notes.write.base_files import checked_base, composed_base, require_text_only
from vault_memory.operations.notes.write.templating import template_text
from vault_memory.operations.wire import Count, Map, Request, Result, Shape, Texts
from vault_memory.team.keys import signing_writer
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.left_out import put_back
from vault_memory.vault.changes.llm_merge import Settler
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session_place
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.templates import find_template
from vault_memory.vault.reading.versions import require_same_note
from vault_memory.vault.vault import Vault


class CreateRequest(Request):
    path: str = Field(description="Such as /projects/plan; folders are created")
    content: str = Field(description="Markdown. Frontmatter in it is taken as properties")
    title: str | None = Field(None, description="Not needed with an opening # heading")
    tags: Texts | None = Field(None, description="Under replace they replace the tags property; else they join it")
    metadata: Map | None = Field(None, description="Properties to set; null removes one, and the rest stay")
    type: str | None = Field(None, description="The type property")
    source: str | None = Field(None, min_length=1, max_length=200, description="Who to name in history")
    signature: str | None = Field(
        None, max_length=200, title="Ed25519, in Base64, of SHA-256(path, a zero byte, content)"
    )


class WriteRequest(CreateRequest):
    content: str = Field(
        default_factory=str, description="Markdown; needed unless template is given. Frontmatter sets properties"
    )
    template: str | None = Field(
        None, description="A template's name or path. Content goes under its headings of the same name, else after it"
    )
    merge_strategy: Literal["replace", "merge", "append"] = Field(
        "replace", description="replace the body; append to its end; merge into it by heading, or from baseVersion"
    )
    base_version: Count | None = Field(
        None,
        description="The version you read. If it is stale, replace refuses and merge keeps both changes",
    )


class NextTask(Shape):
    line: int
    text: str


class WriteResult(Result):
    path: str
    version: int
    previous_version: int | None = None
    action: Literal["created", "updated", "unchanged"]
    lines_removed: int | None = None
    """By a replacement that named no version."""
    updated_links: list[str] | None = None
    """The other files whose links follow a heading that an edit has renamed."""
    line: int | None = None
    """Of a tick: where the task is in this version."""
    next: NextTask | None = None
    """Of a tick: the task that follows a recurring one."""


def written(saved: Saved) -> WriteResult:
    return WriteResult(
        path=saved.path.wire,
        version=saved.version,
        previous_version=saved.previous_version,
        action=saved.action,
        warnings=saved.warnings or None,
    )


def note_path(draft: Draft, text: str) -> NotePath:
    if not (path := draft.path_named(text)).is_note:
        raise InvalidPath(f"{path.wire} is not a Markdown note. For a note of that name, add .md.", path=path.wire)
    return path


def text_path(draft: Draft, text: str, request: Request) -> NotePath:
    """As `note_path`, but it may also be a base, if the request changes nothing but text."""
    if (path := draft.path_named(text)).kind != "base":
        return note_path(draft, text)
    require_text_only(path, request)
    return path


def require_small(*texts: str | None) -> None:
    if any(text and len(text.encode()) > CONTENT_BYTES for text in texts):
        raise TooLarge(f"The content is over {CONTENT_BYTES // 2**20} MB. Split it into several notes.")


def require_version(path: NotePath, note: Current | None, base: int | None) -> None:
    """Raises Conflict unless the note is at version `base`, if that is given. Version 0 is a missing note."""
    now = note.head.version if note else 0
    if base is None or base == now:
        return
    if note is None:
        message = f"{path.wire} was moved or deleted after version {base}. Find it, or write without baseVersion."
    elif base == 0:
        message = f"{path.wire} already exists. Read it and merge or append, or choose another path."
    else:
        message = (
            f"{path.wire} is at version {now}, not {base}. Read it again, or write with mergeStrategy merge and"
            f" baseVersion {base} to keep both changes."
        )
    raise Conflict(message, details={"currentVersion": now})


def _writer(vault: Vault, draft: Draft, caller: Caller, request: CreateRequest, path: NotePath) -> Writer:
    """Returns whom history names. A token's agent is its own, whatever the source; the user may sign for any agent."""
    if request.signature is None:
        return draft.writer._replace(source=request.source)
    agent = caller.agent if caller.token else request.source or caller.agent
    signer = signing_writer(vault, agent, dict.fromkeys([path.wire, request.path]), request.content, request.signature)
    return signer._replace(source=request.source or caller.agent, change=draft.writer.change)


def write(vault: Vault, caller: Caller, request: WriteRequest) -> WriteResult:
    """Create a note, or replace, append to or merge into one. Earlier versions stay in history."""
    settler = Settler(vault.settings.user.llm)
    return settler.saving(
        lambda: change(vault, Writer(caller.agent), partial(draft_write, vault, caller, request, settler=settler))
    )


def draft_write(
    vault: Vault, caller: Caller, request: WriteRequest, draft: Draft, settler: Settler | None = None
) -> WriteResult:
    """Adds a write to the draft. Without a `settler`, no LLM is asked, and a merge's conflict stays one."""
    require_small(request.content)
    path, strategy, base = text_path(draft, request.path, request), request.merge_strategy, request.base_version
    request = _with_template(draft, request, path)
    settler, writer = settler or Settler(vault.settings.user.llm), _writer(vault, draft, caller, request, path)
    warnings, removed = list[str](), 0

    def compute(note: Current | None) -> str:
        nonlocal removed
        require_same_note(draft.numbers, note, base)
        if strategy == "replace" or note is None:
            require_version(path, note, base)
        if note and strategy == "replace" and is_cut_short(vault, caller, note):
            warnings[:] = _checked_replacing_unseen(note, request)
        base_text = draft.text_at(note, base) if note and base and strategy == "merge" else None
        if path.kind == "base":
            text = composed_base(path, note.text if note else None, request.content, strategy, base_text)
            warnings.extend(checked_base(path, text))
        else:
            settle = settler.attempt(path, note.text if note else "", base_text or "", request.content)
            content = put_back(draft, note, request.content)
            wanted = ChangeRequest(content, request.title, request.tags, request.type, request.metadata)
            text = compose(note.text if note else None, path.name, wanted, strategy, base_text, settle)
        if note and strategy == "append" and is_appended_as_text(note.text, request.content):
            warnings[:] = [
                "The opening --- block has a # line that may be a heading, so it was appended as text. To set"
                " properties, give them in metadata."
            ]
        if note and strategy == "replace" and base is None and not is_session_place(path):
            removed = _lines_removed(note.text, text)
        return text

    saved = save_checked(draft, path, compute, writer=writer)
    if removed:
        warnings.append(
            f"It replaced the note, and {counted(removed, 'line')} went. To have them back, undo {draft.writer.change}"
            f" or restore version {saved.previous_version}."
        )
    name, _, heading = path.removesuffix(".md").partition("#")
    if heading and saved.action == "created" and vault.names.exactly(f"{name}.md"):
        warnings.append(f"It made a new note. To write under a heading of /{name}, undo this and edit that section.")
    saved.warnings[:] = [*settler.warnings, *saved.warnings, *warnings]
    result = written(saved)
    result.lines_removed = removed or None
    return result


def _with_template(draft: Draft, request: WriteRequest, path: NotePath) -> WriteRequest:
    """Returns the request, with a content that starts with its template if it names one."""
    if request.template is None:
        if "content" not in request.model_fields_set:
            raise InvalidArgument("content is required.", details={"arguments": ["content"]})
        return request
    if request.signature:
        raise InvalidArgument("A signature covers only the content. Give a template or a signature, not both.")
    note, is_replacing = draft.current(path), request.merge_strategy == "replace"
    if note and is_replacing and request.base_version is None:
        raise Conflict(
            f"{path.wire} already exists. Append the template to it or, to replace it, pass its baseVersion.",
            details={"currentVersion": note.head.version},
        )
    title = (request.title or "").strip() or path.name
    text = template_text(draft, find_template(draft.vault, request.template, path), title, local_now().date())
    if note and not is_replacing:
        # As in Obsidian, the note keeps the values that it has.
        text = set_properties(text, dict.fromkeys(parse_document(note.text).properties.keys() - {"tags"}))
    fills_sections = _headings(text) & _headings(request.content)
    wanted = ChangeRequest(request.content, tags=request.tags)
    text = compose(text, path.name, wanted, "merge" if fills_sections else "append")
    return request.model_copy(update={"content": text, "tags": None})


def _headings(text: str) -> set[str]:
    return {heading_key(heading.text) for heading in scan(parse_document(text).body).headings}


def _lines_removed(old: str, new: str) -> int:
    """Counts the lines of the old body that the new text lacks, leaving out blank ones."""
    before, after = (Counter(map(str.strip, lines_of(text))) for text in (parse_document(old).body, new))
    del before[""]
    return (before - after).total()


def _checked_replacing_unseen(note: Current, request: WriteRequest) -> list[str]:
    """Checks the replacing of a note that the caller can only have read in parts, and returns the warnings."""
    if request.base_version is None:
        raise Conflict(
            f"{note.path.wire} is too long for one read, so replacing it could drop what you have not seen. Use"
            " memory_edit, append or merge; or, to replace it all, pass its last version as baseVersion."
        )
    warning = (
        f"Most of the note is gone. If you meant to change one part, restore version {note.head.version} and edit."
    )
    return [warning] * (2 * len(request.content) < len(with_marks(note.text)))


def create(vault: Vault, caller: Caller, request: CreateRequest) -> WriteResult:
    """Create a note, unless one is already there."""
    return write(vault, caller, WriteRequest.model_validate({**dict(request), "baseVersion": 0}))
