"""A note's neighbours."""

from functools import partial
from itertools import islice

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.operations.elsewhere import here_or_in_parents
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.wire import Count, Request, Result, Shape
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.reading.parents import parents_of, path_in_parents
from vault_memory.vault.reading.references import find_reference
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.search.similar import related
from vault_memory.vault.vault import Vault

_RELATED = 8
_ASKED = 200
"""How many of a note's unresolved links are sought in the parents."""


class LinksRequest(Request):
    path: str = Field(description="Such as /projects/plan. Without the leading slash, also a note's name or alias")
    offset: Count = Field(0, description="How many to skip of each list; pass nextOffset")


class Outgoing(Shape):
    path: str
    line: int


class Backlink(Outgoing):
    context: str


class Related(Shape):
    path: str
    score: float


class LinksResult(Result):
    path: str
    outgoing: list[Outgoing]
    backlinks: list[Backlink]
    unresolved: list[str]
    related: list[Related]
    next_offset: int | None = None
    vault: str | None = None
    """The parent vault that it is from."""


def links(vault: Vault, caller: Caller, request: LinksRequest) -> LinksResult:
    """Show what a note links to, what links to it, its links that lead nowhere, and notes like it in meaning."""
    here = partial(_links, vault, caller, request)
    return here_or_in_parents(vault, caller, "memory_links", request, LinksResult, here)


def _links(vault: Vault, caller: Caller, request: LinksRequest) -> LinksResult:
    path = find_reference(vault, request.path).path
    if vault.names.exactly(path) and not vault.catalog.entry(path):
        vault.indexer.saved([path])
    warnings = unfinished_warning(vault)
    with vault.view_lock:
        entry, linker = vault.catalog.entry(path), Linker(vault.catalog)
        leaving, arriving = linker.leaving(path), linker.arriving(path)
    if entry is None:
        raise missing(vault, path)
    if parents_of(vault, caller):
        written = dict.fromkeys(edge.text for edge in leaving if not edge.target)
        theirs = {text: found[0] for text in islice(written, _ASKED) if (found := path_in_parents(vault, caller, text))}
        leaving = [edge._replace(target=edge.target or theirs.get(edge.text)) for edge in leaving]
    outgoing = list(dict.fromkeys((edge.target.wire, edge.line) for edge in leaving if edge.target))
    backlinks = list({(edge.source, edge.line): edge for edge in arriving}.values())
    unresolved = list(dict.fromkeys(edge.text for edge in leaving if not edge.target))
    room, at = Room(caller), request.offset
    result = LinksResult(
        path=path.wire,
        related=room.take(
            Related(path=e.path.wire, score=round(score, 4)) for e, score in related(vault, entry, _RELATED)
        ),
        unresolved=room.take(unresolved[at:], 0.2),
        outgoing=room.take((Outgoing(path=wire, line=line) for wire, line in outgoing[at:]), 0.4),
        backlinks=room.take(Backlink(path=e.source.wire, line=e.line, context=e.context) for e in backlinks[at:]),
    )
    pairs = [(result.outgoing, outgoing), (result.backlinks, backlinks), (result.unresolved, unresolved)]
    if cut := [len(shown) for shown, whole in pairs if next_offset(at, len(shown), len(whole))]:  # type: ignore[arg-type]
        # One offset serves all three lists, so each stops where the shortest cut does.
        for shown in (result.outgoing, result.backlinks, result.unresolved):
            del shown[min(cut) :]
        result.next_offset, result.truncated = at + min(cut), True
    if reason := vault.meaning.failure or ("Indexing by meaning is under way" if vault.meaning.building else None):
        warnings.append(f"{reason}, so related notes may be missing.")
    result.warnings = warnings or None
    return result
