"""Reading a note, whole or in part, now or as it was."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import Field

from vault_memory.converters.documents.extraction import Original, document_text
from vault_memory.errors import InvalidArgument, NotFound, Unavailable
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.text import lines_of
from vault_memory.model.times import iso, parse_time, to_milliseconds
from vault_memory.notes.document import Document
from vault_memory.notes.embedded_data import unmarked_length, with_marks
from vault_memory.notes.facts import Facts
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.sections import find_section
from vault_memory.notes.structure import scan
from vault_memory.operations.elsewhere import here_or_in_parents
from vault_memory.operations.fitting import ENVELOPE, Room, head_of, size_of
from vault_memory.operations.wire import Count, Ordinal, Request, Result, Shape, Time, VersionNumber
from vault_memory.vault.catalog.records import as_document, created_time, facts_of
from vault_memory.vault.disk.files import decode, reported_for, snapshot
from vault_memory.vault.history.history import EXTERNAL, Head
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.reading.lookup import known_head, missing
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.reading.references import find_reference
from vault_memory.vault.reading.versions import changes_with_commits, past_version, version_holder
from vault_memory.vault.vault import Vault

_LEFT_OUT = (
    "The data of embedded files is left out, and marked LEFT-OUT. Keep each mark exactly as it is: a write turns it"
    " back into the data."
)


class ReadRequest(Request):
    path: str = Field(description="Such as /projects/plan. Without the leading slash, also a note's name or alias")
    version: VersionNumber | None = Field(None, description="An earlier version, from its history")
    as_of: Time | None = Field(None, description="The version that was current at this ISO date or time")
    include_metadata: bool = Field(True, description="Include the properties")
    section: str | None = Field(None, description="Only this heading's section (Vents, or Kiln#Vents), or a ^block-id")
    start_line: Ordinal | None = Field(None, description="From this line of the file; pass nextLine to continue")
    end_line: Ordinal | None = Field(None, description="Up to and including this line")
    start_column: Count = Field(0, description="Characters to skip of the first line; pass nextColumn, if given")


class Heading(Shape):
    level: int
    text: str
    line: int


class ReadResult(Result):
    path: str
    title: str
    content: str
    tags: list[str]
    metadata: dict[str, Any] | None = None
    type: str
    source: str
    version: int | None = None
    created_at: str
    updated_at: str
    start_line: int | None = None
    next_line: int | None = None
    next_column: int | None = None
    outline: list[Heading] | None = None
    vault: str | None = None
    """The parent vault that it is from."""


@dataclass(frozen=True)
class _State:
    text: str
    version: int | None
    source: str
    first_seen: float
    updated: float
    digest: bytes | None = None


def read(vault: Vault, caller: Caller, request: ReadRequest) -> ReadResult:
    """Read a note. A long one is cut short and gives an outline: continue from nextLine, or read one section."""
    return here_or_in_parents(vault, caller, "memory_read", request, ReadResult, partial(_read, vault, caller, request))


def _read(vault: Vault, caller: Caller, request: ReadRequest) -> ReadResult:
    path, fragment, line = find_reference(vault, request.path)
    # An argument says more than the path does, so that `nextLine` continues a read of `Note:12`.
    place = {"section": request.section or fragment or None, "start_line": request.start_line or line}
    request = request.model_copy(update=place)
    with reported_for(path.wire):
        return _reading(vault, caller, request, path, _state(vault, caller, path, request))


def is_cut_short(vault: ReadableVault, caller: Caller, note: Current) -> bool:
    """Whether a plain read would give this caller only part of the note."""
    # A title and tags can each repeat the whole text.
    if caller.result_bytes is None or 4 * size_of(note.text) < caller.result_bytes:
        return False
    return bool(_reading(vault, caller, ReadRequest(path=note.path), note.path, _present(vault, note)).truncated)


def _present(vault: ReadableVault, note: Current) -> _State:
    head, file = note.head, note.file
    dates = vault.commits.dates(note.path, file.data, head.first_seen, file.stat.st_mtime)
    return _State(note.text, head.version, head.source, *dates, head.digest)


def _state(vault: Vault, caller: Caller, path: NotePath, request: ReadRequest) -> _State:
    if request.version and request.as_of:
        raise InvalidArgument("Give version or asOf, not both.")
    if path.kind == "file":
        readable = "notes, canvases, bases, PDFs, Word files and web pages that no tool generated"
        raise InvalidArgument(f"{path.wire} is an attachment. Only {readable} can be read.")
    vault.commits.wait()
    if request.version or request.as_of:
        head = known_head(vault, path)
        head, number = (
            (version_holder(vault, head, request.version), request.version)
            if request.version
            else _version_at(vault, head, request.as_of or "")
        )
        change, text = past_version(vault, head, number)
        first_seen, _ = vault.commits.dates(path, None, head.first_seen, change.at)
        return _State(text, change.version, change.source, first_seen, change.at)
    if path.is_document and (found := snapshot(vault.root / path)):
        extracted, changed = vault.documents.text(path, found.digest), found.stat.st_mtime
        dates = vault.commits.dates(path, found.data, changed, changed)
        text = document_text(Original(path, found.data)) if extracted is None else extracted
        return _State(text, None, EXTERNAL, *dates)
    try:
        if note := current(vault, path):
            return _present(vault, note)
    except Unavailable:
        # A full disk stops history, but need not stop a reader.
        vault.folder.require_present(path)
        if not (found := snapshot(vault.root / path)):
            raise
        return _State(decode(found.data), None, EXTERNAL, found.stat.st_mtime, found.stat.st_mtime)
    raise missing(vault, path)


def _version_at(vault: ReadableVault, head: Head, as_of: str) -> tuple[Head, int]:
    """Finds the version of that time: this note's, or else that of an earlier note that was deleted from its path."""
    moment = parse_time(as_of, end_of_day=True)
    for note in (head, *vault.history.deleted_from(head.file)):
        change = next((change for change in changes_with_commits(vault, note) if change.at <= moment), None)
        if change and change.action not in ("trashed", "deleted"):
            return note, change.version
    raise NotFound(f"History has no state of {NotePath(head.file).wire} at {as_of}. See its history for the times.")


def _reading(vault: ReadableVault, caller: Caller, request: ReadRequest, path: NotePath, state: _State) -> ReadResult:
    document = as_document(path, FORMATS[path.kind].as_markdown(state.text) if path.is_versioned else state.text)
    facts = _facts(vault, path, state, document)
    first, content = _part(document, request)
    created = created_time(facts)
    result = ReadResult(
        path=path.wire,
        title=facts.title,
        content=content,
        tags=facts.tags,
        metadata=facts.metadata if request.include_metadata else None,
        type=facts.type,
        source=state.source,
        version=state.version,
        created_at=iso(to_milliseconds(state.first_seen) if created is None else created),
        updated_at=iso(to_milliseconds(state.updated)),
        start_line=first if request.section or request.start_line or request.end_line else None,
        warnings=[document.problem] if document.problem else None,
    )
    if caller.result_bytes and (marked := with_marks(content)) != content:
        result.content, result.warnings = marked, [*(result.warnings or []), _LEFT_OUT]
    if caller.result_bytes and size_of(result) > caller.result_bytes - 100:
        _cut(result, document, content, first, request.start_column, caller)
    return result


def _facts(vault: ReadableVault, path: NotePath, state: _State, document: Document) -> Facts:
    """Returns a note's facts. They come from the catalog if it has this very text, which saves parsing the body."""
    entry = vault.catalog.entry(path) if state.digest else None
    if entry and entry.stamp and entry.digest == state.digest:
        metadata = {key: value for key, value in document.properties.items() if key not in ("title", "tags", "type")}
        return Facts(entry.title, entry.tags, entry.type, [], metadata)
    return facts_of(path, document, scan(document.body))


def _part(document: Document, request: ReadRequest) -> tuple[int, str]:
    """Returns the line of the file at which the wanted text starts, and that text."""
    if not (request.section or request.start_line or request.end_line):
        return document.body_line, document.body[request.start_column :]
    lines = lines_of(document.body)
    final = document.body_line + len(lines) - 1
    first, last = find_section(document, request.section) if request.section else (document.body_line, final)
    if (request.start_line or 0) > max(min(last, request.end_line or last), first if not request.end_line else 0):
        raise InvalidArgument(
            f"startLine is past the last line wanted ({min(last, request.end_line or last)}). Lower it."
        )
    first, last = max(first, request.start_line or 0), min(last, request.end_line or last)
    chosen = lines[first - document.body_line : max(0, last - document.body_line + 1)]
    return first, "".join(chosen)[request.start_column :]


def _cut(result: ReadResult, document: Document, content: str, first: int, column: int, caller: Caller) -> None:
    """Cuts a result to fit, and adds an outline. It drops the version, so that a part is no base for a replacement."""
    size = caller.result_bytes or 0
    marked, result.content, result.version, result.truncated = result.content, "", None, True
    if size_of(result.metadata) > size // 2:
        result.metadata = None
        result.warnings = [*(result.warnings or []), "The properties are too long to send. Use the CLI or REST."]
    result.title, result.type = result.title[:500], result.type[:200]
    result.tags = Room(caller).take((tag[:200] for tag in result.tags), 0.1)
    headings = scan(document.body).headings
    outline = (Heading(level=h.level, text=h.text[:200], line=document.body_line + h.line) for h in headings)
    result.outline = Room(caller).take(outline, 0.15)
    if (fitting := head_of(marked, size - size_of(result) - ENVELOPE)) == marked:
        result.content = marked
        return
    shown = "".join(lines_of(fitting)[:-1]) or fitting
    lines = lines_of(taken := content[: unmarked_length(content, len(shown))])
    result.content = with_marks(taken)
    if lines == lines_of(content[: len(taken) + 1])[:-1]:
        result.next_line = first + max(len(lines), 1)
    else:
        result.next_line, result.next_column = first + len(lines) - 1, column * (len(lines) == 1) + len(lines[-1])
