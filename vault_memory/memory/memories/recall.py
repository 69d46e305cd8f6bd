"""The memories that answer a query, best first."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from vault_memory.errors import InvalidQuery, Unavailable
from vault_memory.git.head import branch_at
from vault_memory.index.postings import Floats, Mask
from vault_memory.index.query import parse_query
from vault_memory.index.ranking import POOL, Ranking, top
from vault_memory.llm.disclosure import may_send
from vault_memory.memory import assistant
from vault_memory.memory.inference.topics import telling_terms
from vault_memory.memory.memories.bonuses import Bonuses, score_of
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.newer_first import lifted
from vault_memory.memory.memories.note import read_memories
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.utility.ranking import Placed
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.vault.search.search import Search, search, unfinished_warning
from vault_memory.vault.search.selection import Scope
from vault_memory.vault.vault import Vault

EVERYTHING = "*"
_RERANKED = 20
_ALIKE = 0.27


@dataclass(frozen=True)
class Recalled:
    card: Card
    relevance: float
    bonuses: dict[str, float]
    signals: dict[str, float] = field(default_factory=dict)
    """What each signal of the search adds to the relevance."""
    similarity: float | None = None
    placed: Placed | None = None
    """The memory's place and score, once its utility has been weighed."""

    @property
    def score(self) -> float:
        return self.placed.score if self.placed else score_of(self.relevance, self.bonuses.values())


@dataclass(frozen=True)
class Recall:
    best: list[Recalled]
    total: int
    warnings: list[str]


def recall(
    vault: Vault,
    caller: Caller,
    query: str,
    sieve: Sieve,
    count: int,
    *,
    min_similarity: float = 0,
) -> Recall:
    """Finds at least the `count` best memories.

    Bonuses go to the `POOL` most relevant, so that all pages share one order.
    """
    if not query.strip():
        raise InvalidQuery(f"The query is empty. Give some words, or {EVERYTHING} for all that pass the filters.")
    parsed = parse_query(query)
    is_plain = parsed.is_plain and all(text.kind == "word" for text in parsed.wanted)
    branch = branch_at(caller.directory)
    bonuses = Bonuses(query, branch, time.time() if sieve.as_of is None else sieve.as_of)
    warnings, ranking = unfinished_warning(vault), None
    if query.strip() != EVERYTHING and sieve.passing(vault, caller).any():
        scope = Scope(only=lambda: sieve.passing(vault, caller))
        searched = search(vault, Search(query, scope, "hybrid", limit=0))
        warnings, ranking = searched.warnings, searched.ranking
    with memory_table(vault) as table:
        passing = sieve.passing(vault, caller)
        relevance, found = np.zeros(len(passing)), passing & (query.strip() == EVERYTHING)
        if ranking:
            relevance[: len(ranking.scores)] = ranking.scores.clip(0, 1)
            found[: len(ranking.found)] = ranking.found & (
                _similarity(ranking, min_similarity, warnings) >= min_similarity
            )
            found &= passing & (_is_on_the_subject(ranking, len(found)) if is_plain and not min_similarity else True)
        if ranking and is_plain and not (found.any() or min_similarity):
            found, relevance = passing & _named(vault, bonuses), np.zeros(len(passing))
        order = relevance if relevance[found].any() else table.columns["start"]
        notes = top(order, np.flatnonzero(found), vault.keyword.stamps, max(count, POOL)).tolist()
        cards = [table.cards[note] for note in notes]
    best = [
        Recalled(
            card,
            float(relevance[note]),
            bonuses.of(card) if at < POOL else {},
            _signals(ranking, note),
            ranking.similarity(note) if ranking else None,
        )
        for at, (note, card) in enumerate(zip(notes, cards, strict=True))
    ]
    best.sort(key=lambda one: -one.score)
    return Recall(newer_first(vault, query, best) if ranking else best, int(found.sum()), warnings)


def newer_first(vault: Vault, query: str, best: list[Recalled]) -> list[Recalled]:
    """Puts the newer of two memories on one subject first. What that adds to its score is the bonus `newer`."""
    branch = next((one.card.label("branch") for one in best if "branch" in one.bonuses), "")
    raised = lifted(vault, query, [one.card for one in best], [one.score for one in best], branch)
    best = [
        replace(one, bonuses=one.bonuses | {"newer": (raised[at] - one.score) / score_of(1, ())})
        if at in raised
        else one
        for at, one in enumerate(best)
    ]
    return sorted(best, key=lambda one: -one.score)


def _is_on_the_subject(ranking: Ranking, size: int) -> Mask:
    """Marks the memories that are about the query.

    Sharing a word that any sentence has, such as `use`, is not enough.
    """
    mask, evidence = np.zeros(size, bool), ranking.evidence
    telling = [term for term in evidence.terms if telling_terms(term.label)]
    for term in telling if telling or evidence.absent_weight else evidence.terms:
        mask[term.postings.notes] = True
    for name, least in (("meaning", _ALIKE), ("date", 1), ("exact name", 1)):
        if name in ranking.signals:
            mask[: len(ranking.scores)] |= ranking.signals[name] >= least
    return mask


def _signals(ranking: Ranking | None, note: int) -> dict[str, float]:
    return ranking.shares(note) if ranking and note < len(ranking.scores) else {}


def _similarity(ranking: Ranking, least: float, warnings: list[str]) -> Floats:
    if "meaning" in ranking.signals:
        return ranking.signals["meaning"]
    if least:
        warnings.append("Meaning was not compared, so minSimilarity was applied to the relevance of the words.")
    return ranking.scores


def _named(vault: Vault, bonuses: Bonuses) -> Mask:
    """The memories whose kind or file the query names. Their tags are among the words that are searched."""
    with memory_table(vault) as table:
        kinds = filter(bonuses.names_kind, table.values_of("kind"))
        return table.holding("kind", kinds) | table.holding("refs", filter(bonuses.names_file, table.values_of("refs")))


def by_utility(vault: Vault, best: list[Recalled], limit: int) -> list[Recalled]:
    """Reorders memories by their utility.

    An LLM may have chosen the order given, so the scores are dealt out by place.
    """
    scores = sorted((one.score for one in best), reverse=True)
    return [replace(best[p.index], placed=p) for p in rank(vault, [one.card.key for one in best], scores, limit)]


def reranked(vault: Vault, query: str, best: list[Recalled], warnings: list[str]) -> list[Recalled]:
    """Returns the memories in the LLM's order, if one is set to rerank.

    Those that it must not be sent keep their places.
    """
    llm = vault.settings.user.llm
    if not (llm.url and llm.rerank):
        return best
    cards = [one.card for one in best[:_RERANKED] if may_send(llm, vault.catalog.privacy(one.card.entry.id))]
    shown = read_memories(vault, cards)
    paths = {memory.path for memory in shown}
    places = [at for at, one in enumerate(best) if one.card.path in paths]
    try:
        order = assistant.rerank(llm, query, [memory.text for memory in shown])
    except Unavailable as error:
        warnings.append(f"{error.message} These results were not reranked by the LLM.")
        return best
    moved = dict(zip(places, (best[places[at]] for at in order), strict=True))
    return [moved.get(at, one) for at, one in enumerate(best)]
