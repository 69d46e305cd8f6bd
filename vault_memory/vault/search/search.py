"""The search pipeline: parse, choose the mode, admit, rank, quote."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from vault_memory.index.dates import closeness, mentions
from vault_memory.index.postings import Floats, Ints, Mask
from vault_memory.index.query import Filter, Text, literal_query, parse_query
from vault_memory.index.ranking import Evidence, Ranking, put_first, rank, top
from vault_memory.model.text import abridged
from vault_memory.vault.catalog.records import name_key
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.search.by_meaning import Embedded, embedded, is_legible, language_warning, sense_of, standing_in
from vault_memory.vault.search.hits import Hit, hits_of, phrase_of, spelling_weights
from vault_memory.vault.search.interpreting import Lookup, as_meant, needs_meaning
from vault_memory.vault.search.ordering import in_order
from vault_memory.vault.search.query_terms import corrected, names_in, parts_of, subject_of, weighted_terms
from vault_memory.vault.search.selection import Scope, unknown_properties

Mode = Literal["keyword", "hybrid", "semantic"]
_FAINT = 0.01


@dataclass(frozen=True)
class Search:
    query: str
    scope: Scope = field(default_factory=Scope)
    mode: Mode | Literal["auto"] = "auto"
    sort: str = "relevance"
    offset: int = 0
    limit: int = 10
    """Zero for the ranking alone."""
    explain: bool = False
    literal: bool = False
    """The query is a text with no operators, such as the description of a task."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int
    mode: Mode
    terms: Mapping[str, float]
    """The weight of each term that was sought."""
    suggestion: str | None
    warnings: list[str]
    ranking: Ranking


def unfinished_warning(vault: ReadableVault) -> list[str]:
    """Waits for the index to catch up, and gives the warning to pass on if it has not."""
    if vault.indexer.catch_up(large="own"):
        large = abridged(sorted(path.wire for path in vault.indexer.large.paths if vault.access.sees(path)))
        return [f"Indexing is under way for {large}, so the latest text there may be missing."] if large else []
    if failure := vault.indexer.worker.failure:
        return [f"Indexing has stalled ({failure}), so recent changes may be missing. See the status."]
    return [f"Indexing is under way (files to go: {vault.indexer.pending:,}), so some notes may be missing."]


def search(vault: ReadableVault, request: Search) -> Found:
    found = _search(vault, request)
    # Should the watcher have missed a note's going, it is still no hit.
    if gone := [hit.entry.path for hit in found.hits if not os.path.lexists(f"{vault.root}/{hit.entry.path}")]:
        vault.indexer.saved(gone)
        return _search(vault, request)
    return found


def _search(vault: ReadableVault, request: Search) -> Found:
    typed, scope, mode = request.query, request.scope, request.mode
    query, warnings = parse_query(typed), unfinished_warning(vault)
    if request.literal:
        query = literal_query(typed)
    else:
        query = as_meant(vault, typed, query, scope, warnings, loose=mode != "keyword")
    if mode == "auto":
        mode = "hybrid" if needs_meaning(vault, query, scope) else "keyword"
    if not (wanted := query.wanted) or mode == "keyword":
        with vault.view_lock:
            return _run(vault, request, Lookup(vault, query, scope), wanted, None, warnings, loose=False)
    model = vault.meaning.catch_up()
    with vault.view_lock:
        lookup = Lookup(vault, query, scope)
        if corrections := lookup.corrections(typed, loose=True, literal=request.literal):
            wanted = [replace(text, text=corrected(text.text, corrections)) for text in wanted]
        text = " ".join(part.text for part in wanted)
        subject = subject_of(text, lookup.matcher) if mode == "hybrid" else text
    if meaning := embedded(vault, model, subject, warnings):
        warnings += language_warning(meaning.model, text)
    with vault.view_lock:
        found = _run(vault, request, Lookup(vault, query, scope, lookup), wanted, meaning, warnings, loose=True)
    return replace(found, suggestion=corrected(typed, corrections)) if corrections else found


def _run(
    vault: ReadableVault,
    request: Search,
    lookup: Lookup,
    wanted: Sequence[Text],
    meaning: Embedded | None,
    warnings: list[str],
    *,
    loose: bool,
) -> Found:
    """Admits, ranks and quotes the notes. The caller holds the view lock."""
    mode: Mode = "keyword" if meaning is None else "semantic" if request.mode == "semantic" else "hybrid"
    query, matcher, text = lookup.query, lookup.matcher, " ".join(part.text for part in wanted)
    admitted, sense = lookup.admitted(loose=loose), None
    parts = parts_of(wanted, matcher, loose=loose)
    terms, absent_weight = weighted_terms(parts, matcher, names_in(text) if loose else ())
    if meaning and ((mode == "semantic" and terms) or is_legible(meaning.model, parts)):
        sense = sense_of(vault, meaning, admitted)
    evidence = Evidence(admitted, sense=sense)
    if mode != "semantic":
        shares = standing_in(vault, meaning.model, text) if meaning and sense else None
        evidence = Evidence(admitted, terms, absent_weight, _dates(vault, text) if loose else None, sense, shares)
    by_ranks = vault.settings.shared.search.fusion == "ranks"
    ranking = rank(evidence, vault.keyword.lengths, vault.keyword.stamps, by_ranks=by_ranks)
    if not loose:
        ranking.found = admitted
    elif query.strict:
        # One side of an OR may be a filter, which gives its notes no score.
        ranking.found |= lookup.admitted()
    name, among = (text, admitted) if query.leaves else (request.query, lookup.scope)
    if mode != "semantic" and (named := _named(vault, name, among)):
        put_first(ranking, named)
    hits = []
    if request.limit:
        page, phrase = _page(vault, request, ranking), phrase_of(wanted, matcher, loose=loose)
        hits = lookup.tasks.quoting(hits_of(vault.catalog, page, ranking, terms, phrase, explain=request.explain))
    filters = [leaf for leaf, _ in query.leaves if isinstance(leaf, Filter)]
    for name in unknown_properties(vault.catalog, filters):
        warnings.append(f'No note has a property named {name}. To search for that text, put it in "quotes".')
    warnings += [f"{prefix}* stands for too many words, so only some were used." for prefix in matcher.cut_prefixes]
    if not (request.literal or ranking.found.any()) and (flag := re.search(r"(?<!\S)-\w+", request.query)):
        warnings.append(f'{flag[0]} leaves out the notes that hold that word. To search for it, put it in "quotes".')
    suggestion = None
    if (
        absent_weight
        and not loose
        and (meant := lookup.corrections(request.query, loose=False, literal=request.literal))
    ):
        suggestion = corrected(request.query, meant)
    return Found(
        hits, int(np.count_nonzero(ranking.found)), mode, spelling_weights(terms), suggestion, warnings, ranking
    )


def _dates(vault: ReadableVault, text: str) -> Floats | None:
    """How near each note's own day is to those that the query names; None if that tells no note from another."""
    if not (wanted := list(mentions(text))):
        return None
    notes, days = vault.catalog.values("SELECT note, CAST(value AS INT) FROM facets WHERE kind = 'day'")
    near = np.zeros(len(vault.keyword.stamps))
    near[notes] = closeness(wanted, days.astype(np.int64))
    return near if near.max() > _FAINT else None


def _named(vault: ReadableVault, text: str, admitted: Mask) -> dict[int, bool]:
    rows = vault.catalog.database.rows(
        "SELECT note, label FROM facets WHERE kind = 'name' AND value = ?", name_key(text)
    )
    return {note: bool(label) for note, label in rows if admitted[note]} if text else {}


def _page(vault: ReadableVault, request: Search, ranking: Ranking) -> Ints:
    end, by_relevance = request.offset + request.limit, request.sort.removeprefix("-") == "relevance"
    if by_relevance and ranking.scores.any():
        return top(ranking.scores, np.flatnonzero(ranking.found), vault.keyword.stamps, end)[request.offset :]
    # A query of filters alone gives no reason to prefer a note.
    ordered = in_order(vault.catalog, "-updated" if by_relevance else request.sort)
    return ordered[ranking.found[ordered]][request.offset : end]
