"""The search pipeline: parse, choose the mode, admit, rank, quote."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from vault_memory.errors import Unavailable
from vault_memory.index.embedder import Vectors
from vault_memory.index.matching import Matcher
from vault_memory.index.postings import Ints, Mask
from vault_memory.index.query import Filter, Query, leaves, parse_query
from vault_memory.index.ranking import Ranking, Sense, rank, top
from vault_memory.index.scoring import Pool, Term
from vault_memory.index.snippets import Snippet, snippet_of
from vault_memory.vault.catalog import Entry
from vault_memory.vault.meaning import Model
from vault_memory.vault.selection import Scope, in_scope, mask_of, matching, unknown_properties
from vault_memory.vault.similar import nearest_notes
from vault_memory.vault.vault import Vault
from vault_memory.vault.wording import wording_of

Mode = Literal["keyword", "hybrid", "semantic"]
_FEW_WORDS = 3


@dataclass(frozen=True)
class Search:
    query: str
    scope: Scope = field(default_factory=Scope)
    mode: Mode | Literal["auto"] = "auto"
    sort: str = "relevance"
    offset: int = 0
    limit: int = 10
    explain: bool = False


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float
    snippet: Snippet
    explanation: dict[str, Any] | None


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int
    mode: Mode
    terms: Mapping[str, float]
    """The weight of each term that was sought."""
    suggestion: str | None
    warnings: list[str]


def unfinished_warning(vault: Vault) -> list[str]:
    """Waits for the index to catch up, and gives the warning to pass on if it has not."""
    if vault.indexer.catch_up():
        return []
    if failure := vault.indexer.worker.failure:
        return [f"Indexing has stalled ({failure}), so recent changes may be missing. See the status."]
    return [f"Indexing is under way ({vault.indexer.pending:,} files to go), so some notes may be missing."]


def search(vault: Vault, request: Search) -> Found:
    query = parse_query(request.query)
    warnings = unfinished_warning(vault)
    mode = _choose_mode(vault, request, query)
    text = " ".join(wanted.text for wanted in query.wanted)
    meaning = _embed(vault, text, warnings) if mode != "keyword" and text else None
    with vault.view_lock:
        matcher, visible = _matcher(vault), in_scope(vault, request.scope)
        admitted = visible & matcher.admitted(query.root, loose=mode != "keyword")
        wording = wording_of(query.wanted, matcher, vault.catalog, visible, loose=mode != "keyword")
        ran: Mode = mode if meaning else "keyword"
        sense = _sense(vault, *meaning, admitted) if meaning else None
        ranking = rank(
            [] if ran == "semantic" else wording.terms,
            vault.keyword.lengths,
            vault.keyword.stamps,
            admitted,
            sense,
            exact=mode == "keyword" or not text,
            by_ranks=vault.settings.shared.search.fusion == "ranks",
        )
        page = _page(vault, request, ranking)
        weights = {spelling: term.weight for term in wording.terms for spelling in term.spellings}
        hits = _hits(vault, page, ranking, wording.terms, weights, explain=request.explain)
        filters = [leaf for leaf, _ in leaves(query.root) if isinstance(leaf, Filter)]
        for name in unknown_properties(vault.catalog, filters):
            warnings.append(f'No note has a property named {name}. To search for that text, put it in "quotes".')
    warnings += [f"{prefix}* stands for too many words, so only some were used." for prefix in matcher.cut_prefixes]
    suggestion = wording.corrected(request.query) if wording.corrections else None
    return Found(hits, int(ranking.found.sum()), ran, weights, suggestion, warnings)


def _matcher(vault: Vault) -> Matcher:
    return Matcher(vault.keyword, lambda one: mask_of(vault, matching(vault.catalog, one)))


def _choose_mode(vault: Vault, request: Search, query: Query) -> Mode:
    if request.mode != "auto":
        return request.mode
    if query.strict or not query.wanted:
        return "keyword"
    if sum(len(text.text.split()) for text in query.wanted) > _FEW_WORDS:
        return "hybrid"
    with vault.view_lock:
        held = in_scope(vault, request.scope) & _matcher(vault).admitted(query.root)
    return "keyword" if held.any() else "hybrid"


def _embed(vault: Vault, text: str, warnings: list[str]) -> tuple[Model, Vectors] | None:
    meaning = vault.meaning
    model = meaning.catch_up()
    reason = meaning.failure or f"Indexing is under way: {meaning.activity}"
    try:
        if model and not meaning.failure:
            vector = model.embedder.query(text)
            if meaning.building:
                warnings.append(f"Indexing by meaning is under way ({meaning.pending:,} notes to go).")
            return model, vector
    except Unavailable as error:
        reason = error.message
    warnings.append(f"{reason}. These results are ranked by keywords alone.")
    return None


def _sense(vault: Vault, model: Model, vector: Vectors, admitted: Mask) -> Sense:
    def vectors_of(notes: Collection[int]) -> Mapping[int, Vectors]:
        return model.store.of_notes(notes)

    return Sense(vector, nearest_notes(vault, model, vector, admitted), vectors_of, model.settings.floor)


def _page(vault: Vault, request: Search, ranking: Ranking) -> Ints:
    end = request.offset + request.limit
    if request.sort.endswith("relevance"):
        return top(ranking.scores, np.flatnonzero(ranking.found), vault.keyword.stamps, end)[request.offset :]
    ordered = vault.catalog.ordered(request.sort)
    return ordered[ranking.found[ordered]][request.offset : end]


def _hits(
    vault: Vault, page: Ints, ranking: Ranking, terms: list[Term], weights: Mapping[str, float], *, explain: bool
) -> list[Hit]:
    pool = Pool(np.sort(page), terms, np.zeros(len(page), np.int64))
    by_words = dict(zip(pool.notes.tolist(), np.split(pool.passage_scores(), pool.starts[1:]), strict=False))
    hits = []
    for entry in vault.catalog.entries(page.tolist()):
        passage = vault.catalog.passage(entry.id, ranking.passages.get(entry.id, int(by_words[entry.id].argmax())))
        snippet = snippet_of(passage, weights) if passage else Snippet("", 1, "")
        hits.append(Hit(entry, float(ranking.scores[entry.id]), snippet, None))
    return hits
