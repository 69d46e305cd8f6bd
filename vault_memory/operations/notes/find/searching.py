"""Searching the notes, in this vault and its parents."""

from typing import Any, Literal

from pydantic import Field

from vault_memory.config.settings import NO_MODEL
from vault_memory.errors import VaultError
from vault_memory.index.cross_encoder import CrossEncoder
from vault_memory.index.snippets import highlights
from vault_memory.model.caller import Caller
from vault_memory.model.collation import natural_key
from vault_memory.operations.elsewhere import arguments_of, pages_of, weights_by_words
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.find.fields import SORTS, Fields, check_fields, fields_of
from vault_memory.operations.notes.find.filters import Filtered, folder_warning
from vault_memory.operations.wire import Result, Shape, Summary, summary_of
from vault_memory.vault.reading.parents import Parent, parents_to_search
from vault_memory.vault.search import hits
from vault_memory.vault.search import search as pipeline
from vault_memory.vault.search.ordering import by_keys, key_of_value, sort_property
from vault_memory.vault.search.reranking import reranked_search
from vault_memory.vault.vault import Vault


class SearchRequest(Filtered):
    query: str = Field(
        description='Words or a whole question. Operators: AND, OR, NOT, -word, "a phrase", prefix*, ( ), tag:, path:,'
        " file:, type:, task:, task-todo:, task-done:, [property], [property:value], [property:>5]"
    )
    limit: int = Field(10, ge=1, le=50, description="How many results")
    mode: Literal["auto", "keyword", "hybrid", "semantic"] = Field(
        "auto", description="keyword: every word must occur. semantic: by meaning. hybrid: by both. auto chooses"
    )
    sort: str = Field("relevance", description=f"Or {SORTS}")
    fields: Fields = None
    include_archived: bool = Field(False, description="Also search sessions and superseded memories")
    explain: bool = Field(False, description="Show why each result ranks where it does")
    rerank: bool = Field(False, description="Reorder the best ten with a slower, closer reading")
    highlight: bool = Field(False, description="Give the character spans of the matches")


class Signal(Shape):
    value: float
    contribution: float


class Match(Shape):
    term: str
    fields: list[str]


class Explanation(Shape):
    signals: dict[str, Signal]
    matches: list[Match]


class Highlights(Shape):
    title: list[list[int]]
    snippet: list[list[int]]


class Hit(Summary):
    snippet: str
    score: float
    heading: str | None = None
    line: int
    explanation: Explanation | None = None
    highlights: Highlights | None = None
    vault: str | None = None
    """Only in a vault that has parents."""
    metadata: dict[str, Any] | None = None
    """Those of `fields` that the note has."""


class SearchResult(Result):
    results: list[Hit]
    total: int
    mode: Literal["keyword", "hybrid", "semantic"]
    next_offset: int | None = None
    suggestion: str | None = None


def search(vault: Vault, caller: Caller, request: SearchRequest) -> SearchResult:
    """Find notes by words, by meaning or by both. Each result quotes the passage that matches, with its line."""
    if parents := parents_to_search(vault, caller, archived=request.include_archived):
        return _with_parents(vault, caller, request, parents)
    result = _here(vault, Room(caller), request)
    # A parent need not have the properties that its branch asks about.
    if caller.shadowed is None and (request.fields or sort_property(request.sort) is not None):
        result.warnings = [*(result.warnings or ()), *check_fields(vault, request.sort, request.fields)] or None
    return result


def _with_parents(vault: Vault, caller: Caller, request: SearchRequest, parents: list[Parent]) -> SearchResult:
    end, room = request.offset + request.limit, Room(caller)
    fields, by = request.fields, sort_property(request.sort)
    request = request.model_copy(update={"fields": [*(fields or ()), by]}) if by else request
    answers = {
        str(vault.root): [_here(vault, Room(Caller("")), request.model_copy(update={"offset": 0, "limit": end}))]
    }
    warnings = []
    for parent in parents:
        try:
            pages = pages_of(parent, "memory_search", arguments_of(request), end)
            answers[parent.name] = list(map(SearchResult.model_validate, pages))
        except VaultError as error:
            warnings.append(parent.missing(error))
    # Of one path, the nearest vault's note is the hit.
    hits: dict[str, Hit] = {}
    total, texts = (
        0,
        {name: [f"{h.title} {h.snippet}" for h in found[0].results[:5]] for name, found in answers.items()},
    )
    weights = weights_by_words(request.query, texts)
    for name, found in answers.items():
        theirs = [hit for page in found for hit in page.results]
        for hit in theirs:
            hit.vault = hit.vault or name
            hit.score = round(hit.score * (weights[name] if found[0].mode == "keyword" else 1), 4)
        total += found[0].total - sum(hit.path in hits for hit in theirs)
        hits |= {hit.path: hit for hit in theirs if hit.path not in hits}
    firsts = [found[0] for found in answers.values()]
    best = max(firsts, key=lambda one: (one.results[0].score if one.results else -1, one.suggestion is not None))
    if not total:
        warnings += [warning for one in firsts for warning in one.warnings or ()]
    else:
        warnings += [warning for one in firsts if one.total for warning in one.warnings or ()]
    ordered = _in_order(list(hits.values()), request.sort)[request.offset : end]
    for hit in ordered:
        hit.metadata = (
            {name: value for name, value in (hit.metadata or {}).items() if name in fields} if fields else None
        )
    results = room.take(ordered)
    return SearchResult(
        results=results,
        total=total,
        mode=best.mode,
        next_offset=next_offset(request.offset, len(results), total),
        suggestion=best.suggestion,
        warnings=list(dict.fromkeys(warnings)) or None,
        truncated=room.cut,
    )


def _in_order(found: list[Hit], sort: str) -> list[Hit]:
    """Sorts the hits of several vaults. A hit has no time of creation, so that order is one vault after another."""
    if (by := sort_property(sort)) is not None:
        keyed = [(hit, key_of_value((hit.metadata or {}).get(by))) for hit in found]
        return by_keys(keyed, descending=sort.startswith("-"))
    if sort.endswith("relevance"):
        return sorted(found, key=lambda hit: -hit.score)
    field = {"path": "path", "title": "title", "updated": "updated_at"}.get(sort.removeprefix("-"))
    return sorted(found, key=lambda hit: natural_key(getattr(hit, field)), reverse=sort[0] == "-") if field else found


def _here(vault: Vault, room: Room, request: SearchRequest) -> SearchResult:
    scope = request.scope(vault, archived=request.include_archived)
    asked = pipeline.Search(
        request.query, scope, request.mode, request.sort, request.offset, request.limit, request.explain
    )
    found = _reranked(vault, asked) if request.rerank and request.sort == "relevance" else pipeline.search(vault, asked)
    results = room.take(_hit(vault, hit, found, request) for hit in found.hits)
    return SearchResult(
        results=results,
        total=found.total,
        mode=found.mode,
        next_offset=next_offset(request.offset, len(results), found.total),
        suggestion=found.suggestion,
        warnings=found.warnings + folder_warning(vault, scope) or None,
        truncated=room.cut,
    )


def _reranked(vault: Vault, asked: pipeline.Search) -> pipeline.Found:
    settings = vault.settings.user.embedding
    if NO_MODEL not in (settings.model, settings.reranker):
        name = settings.reranker
        return reranked_search(vault, asked, vault.kept((CrossEncoder, name), lambda: CrossEncoder(name)))
    found = pipeline.search(vault, asked)
    found.warnings.append(f'The model is set to "{NO_MODEL}", so these results were not reranked.')
    return found


def _hit(vault: Vault, hit: hits.Hit, found: pipeline.Found, request: SearchRequest) -> Hit:
    result = Hit(
        **summary_of(hit.entry),
        snippet=hit.snippet.text,
        score=round(hit.score, 4),
        heading=hit.snippet.heading or None,
        line=hit.snippet.line,
        metadata=fields_of(vault, hit.entry.path, request.fields),
        explanation=Explanation.model_validate(hit.explanation) if hit.explanation else None,
    )
    if request.highlight:
        spans = {"title": highlights(result.title, found.terms), "snippet": highlights(result.snippet, found.terms)}
        result.highlights = Highlights.model_validate(spans)
    return result
