"""Running a query over the notes' properties, and giving its table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from vault_memory.errors import InvalidArgument, InvalidPath, NotFound
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.notes.code_blocks import code_blocks
from vault_memory.notes.document import parse_document
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.queries.query_results import QueryGroup, QueryResult, QueryRow
from vault_memory.operations.wire import Count, Request
from vault_memory.query.files import File
from vault_memory.query.limits import Budget
from vault_memory.query.run import Run, Table
from vault_memory.vault.reading.current import current
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.reading.parents import without_parents
from vault_memory.vault.reading.query_files import FileTable, QueryFiles
from vault_memory.vault.reading.references import find_reference
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault

if TYPE_CHECKING:
    from vault_memory.operations.notes.queries.note_queries import NoteQueries
    from vault_memory.query.bases.definition import Base

_DATAVIEW = re.compile(
    r"\s*(?:(?:TABLE|LIST|TASK|CALENDAR)(?:\s|$)|(?i:(?:table|list|task)\s(?:.*\s)?(?:from|where)\s))"
)
"""How a Dataview query begins that was given in place of a path."""


class QueryRequest(Request):
    path: str | None = Field(None, description="A .base file, such as Books.base#View, or a note that holds queries")
    base: str | None = Field(
        None,
        description="Or a base's YAML: {filters: 'file.hasTag(\"book\") && rating > 6', views: [{order: [file.name,"
        " rating], groupBy: {property: author}, sort: [{property: rating, direction: DESC}]}]}",
    )
    dql: str | None = Field(
        None, description="Or Dataview: TABLE rating FROM #book WHERE rating > 6 SORT author; or inline: = this.rating"
    )
    view: str | None = Field(None, description="A view's name or a query's number; by default the first")
    this_path: str | None = Field(None, description="The note that `this` means")
    limit: int = Field(100, ge=1, le=10_000, description="How many rows")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class _Answer(NamedTuple):
    table: Table
    views: Sequence[str] = ()
    """The names of a base's views."""
    line: int | None = None
    others: "NoteQueries | None" = None
    """The note's Dataview queries, if the rest of them are wanted too."""


def query(vault: Vault, caller: Caller, request: QueryRequest) -> QueryResult:
    """Filter, sort, group and sum up notes by their fields, with Dataview or an Obsidian base. Gives a table."""
    warnings = unfinished_warning(vault) + without_parents(vault, caller, "queried")
    files, run = started(vault, request)
    table, views, line, rest = answer_to(vault, files, request, run)
    room = Room(caller)
    groups = room.take(
        (QueryGroup(group=g.value, total=g.total, summaries=g.summaries or None) for g in table.groups), 0.2
    )
    rows = room.take(map(QueryRow.of, table.rows), 0.5 if rest else 1)
    return QueryResult(
        columns=table.columns,
        rows=rows,
        total=table.total,
        summaries=table.summaries or None,
        grouped_by=table.grouped_by,
        groups=groups or None,
        views=list(views) if len(views) > 1 else None,
        line=line,
        others=rest.others(room) if rest else None,
        next_offset=next_offset(request.offset, len(rows), table.total),
        warnings=warnings + run.warnings or None,
        truncated=room.cut,
    )


def started(vault: Vault, request: QueryRequest) -> tuple[QueryFiles, Run]:
    """Returns the files that the query will see, and its run, whose time starts now."""
    if [request.path, request.base, request.dql].count(None) != 2:
        raise InvalidArgument("Give one of path, base and dql.")
    budget = Budget()
    files = vault.kept(FileTable, lambda: FileTable(vault.whole)).seen_in(vault, budget)
    this = _file_at(vault, files, find_reference(vault, request.this_path).path) if request.this_path else None
    return files, Run(files, this, request.offset, request.limit, budget=budget)


def _file_at(vault: Vault, files: QueryFiles, path: NotePath) -> File:
    if file := files.at(path):
        return file
    raise missing(vault, path)


def answer_to(vault: Vault, files: QueryFiles, request: QueryRequest, run: Run) -> _Answer:
    # The parsers take a while to load, which an owner that is never queried is spared.
    from vault_memory.query.bases.definition import Base
    from vault_memory.query.dataview.engine import run_query
    from vault_memory.query.dataview.parser import parse_query

    if request.dql is not None:
        return _Answer(run_query(parse_query(request.dql), run))
    if request.path is None:
        return _base_answer(Base(request.base or ""), request.view, run)
    if _DATAVIEW.match(request.path) and not _is_a_file(vault, request.path):
        return _Answer(run_query(parse_query(request.path), run))
    path, view, _ = find_reference(vault, request.path)
    run.this = run.this or files.at(path)
    return _file_answer(vault, files, path, request.view or view, run)


def _base_answer(base: "Base", view: str | None, run: Run) -> _Answer:
    from vault_memory.query.bases.views import run_view

    return _Answer(run_view(base, view, run), base.view_names)


def _file_answer(vault: Vault, files: QueryFiles, path: NotePath, view: str, run: Run) -> _Answer:
    """Runs a file's query. A note's base comes before its Dataview queries, unless the view is the number of one."""
    from vault_memory.operations.notes.queries.note_queries import NoteQueries

    written = NoteQueries(parse_document(_text_at(vault, path) if path.is_note else ""), run)
    wants_all = not (view or run.offset)
    if view not in written and (found := _base_in(vault, files, path, view)):
        return _base_answer(*found, run)._replace(others=written if wants_all else None)
    if not written:
        message = f"{path.wire} has no base code block or Dataview query, and embeds no base. Give a .base file."
        raise InvalidArgument(message, path=path.wire)
    table, line = written.run(view)
    return _Answer(table, line=line, others=written if wants_all and len(written) > 1 else None)


def _text_at(vault: Vault, path: NotePath) -> str:
    if not (stored := current(vault, path)):
        raise missing(vault, path)
    return stored.text


def _is_a_file(vault: Vault, text: str) -> bool:
    with suppress(InvalidPath, NotFound):
        return vault.catalog.entry(find_reference(vault, text).path) is not None
    return False


def _base_in(vault: Vault, files: QueryFiles, path: NotePath, view: str) -> tuple["Base", str] | None:
    """A note gives the first of its `base` code blocks that has the view, or else the first base that it embeds."""
    from vault_memory.query.bases.definition import Base

    if path.kind not in ("base", "note"):
        raise InvalidArgument(f"{path.wire} is neither a .base file nor a note. Give one of those.", path=path.wire)
    text = _text_at(vault, path)
    if path.kind == "base":
        return Base(text, is_saved=True), view
    if blocks := [block for block in code_blocks(parse_document(text)) if block.language == "base"]:
        bases = (Base(block.text, block.line, is_saved=True) for block in blocks)
        having = (base for base in bases if not view or base.has_view(view))
        return next(having, None) or Base(blocks[0].text, blocks[0].line, is_saved=True), view
    for link in _file_at(vault, files, path).links:
        if link.embed and (embedded := files.resolve(link)) and embedded.extension == "base":
            return _base_in(vault, files, NotePath(embedded.path), view or link.fragment)
    return None
