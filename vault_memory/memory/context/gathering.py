"""The candidates for a context: session items, memories, and passages of other notes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from vault_memory.errors import VaultError
from vault_memory.index.analysis import terms_of, words_of
from vault_memory.index.postings import Mask
from vault_memory.index.ranking import POOL
from vault_memory.memory.context.packing import SESSION, Candidate
from vault_memory.memory.episodes.episode_table import scope_of
from vault_memory.memory.episodes.recall import matches
from vault_memory.memory.episodes.telling import brief_of, read_episode
from vault_memory.memory.global_vault import GLOBAL, sources_of
from vault_memory.memory.inference.topics import content_terms
from vault_memory.memory.memories.bonuses import WORTH, score_of
from vault_memory.memory.memories.conflicts import conflict_warnings
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import Memory, read_memories, titled
from vault_memory.memory.memories.recall import Recalled, recall
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.places import sessions_folder
from vault_memory.memory.sessions import store
from vault_memory.memory.taxonomy import Intent
from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.text import caseless
from vault_memory.notes.endings import with_newline
from vault_memory.notes.secrets import redact
from vault_memory.vault.search.search import Search, search
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

FOCUS = 0.3
_WORTH_GIVING = 0.5
"""Of the best candidate's relevance. Room in the budget is no reason to fill it."""
_PASSAGES, _EPISODES, _FOCUSED, _THEIRS = 8, 9, 10, 10
_THEIR_TOKENS = 8000
_GIVEN_EPISODES = 3
_MUST, _MUST_HOLD = ("constraint", "must"), "a constraint that must hold"
_ORDINARY = (WORTH["importance"] / 2, WORTH["confidence"])
"""The bonuses of a memory that has nothing special to it, which put a passage on the same scale."""


def from_memories(
    vault: Vault, caller: Caller, query: str, sieve: Sieve, focus: Sequence[str], warnings: list[str]
) -> list[Candidate]:
    found = recall(vault, caller, query, sieve, POOL, literal=True)
    warnings += found.warnings
    recalled = {one.card.path: one for one in found.best}
    with memory_table(vault) as table:
        entities = [entity for entity in table.values_of("entities") if _matched([entity], "", focus)] if focus else []
        notes = np.flatnonzero(sieve.passing(vault, caller) & table.holding("entities", entities))
        about = [table.cards[note] for note in notes.tolist()]
    floor = _WORTH_GIVING * max((one.score for one in found.best), default=1)
    for card in sorted(about, key=lambda card: (-card.importance, -card.start))[:_FOCUSED]:
        recalled.setdefault(card.path, Recalled(card, 0, {}))
    memories = read_memories(vault, (one.card for one in recalled.values()))
    return [_of_memory(memory, recalled[memory.path], focus, floor) for memory in memories]


def _of_memory(memory: Memory, recalled: Recalled, focus: Sequence[str], floor: float) -> Candidate:
    card = memory.card
    must = (card.label("kind"), card.label("severity")) == _MUST
    why = [_MUST_HOLD if must else f"{card.label('kind')} ({card.label('subtype')})"]
    why += [f"relevance {recalled.relevance:.2f}"] * bool(recalled.relevance)
    why += [f"the query names its {name}" for name in ("tag", "ref", "kind") if name in recalled.bonuses]
    why += [f"marked {mark}" for mark in ("client", "secret") if card.label("sensitivity") == mark]
    reasons = (f"Rationale: {text}" for text in memory.properties.texts("rationale"))
    content = "\n".join([titled(memory.title, memory.text), *reasons])
    matched = _matched(card.labels.get("entities", ()), content, focus)
    score = recalled.score if recalled.relevance or not matched else floor
    one = Candidate(
        memory.path.wire,
        "memory",
        content,
        score,
        card.label("subtype"),
        tuple(why),
        memory.id,
        must=must,
        record=card.key,
    )
    return _focused(one, matched)


def from_other_vaults(
    vault: Vault, caller: Caller, query: str, focus: Sequence[str], warnings: list[str]
) -> list[Candidate]:
    """Memories from the parents and the global vault, and passages from the parents."""
    candidates, words = list[Candidate](), " ".join(words_of(query)).lower()
    for other, filters, weight in sources_of(vault, caller) if words else ():
        asked = {"query": query, "tokenBudget": _THEIR_TOKENS, "focusEntities": list(focus), "preview": True}
        try:
            memories = other.ask("memory_recall", {"query": words, "limit": _THEIRS, **filters})["memories"]
            items = [] if filters else other.ask("memory_context", asked)["items"]
        except VaultError as error:
            warnings.append(other.missing(error))
            continue
        for memory in memories:
            must, name = (memory["kind"], memory.get("severity")) == _MUST, memory.get("vault", other.name)
            why = (_MUST_HOLD if must else memory["kind"], GLOBAL if filters else "from a parent vault")
            text = titled(memory.get("title"), memory["text"])
            one = Candidate(memory["path"], "memory", text, memory["score"] * weight, memory["subtype"], why)
            matched = _matched(map(caseless, memory.get("entities", ())), text, focus)
            candidates.append(_focused(replace(one, id=memory["id"], must=must, vault=name), matched))
        for item in (item for item in items if item["source"] == "note"):
            one = Candidate(item["path"], "note", item["content"], item["score"], "project", (item["why"],))
            candidates.append(replace(one, line=item.get("line"), vault=item.get("vault", other.name)))
    return candidates


def from_episodes(
    vault: Vault, caller: Caller, query: str, intent: Intent, focus: Sequence[str], warnings: list[str]
) -> list[Candidate]:
    share, candidates = "debugging" if intent == "debug" else "outcome", []
    for match in matches(vault, caller, query, _EPISODES, warnings):
        episode, score = match.episode, score_of(match.relevance, _ORDINARY)
        content = brief_of(episode, read_episode(vault, episode))
        why = (f"an earlier task ({episode.outcome})", f"relevance {match.relevance:.2f}")
        one = Candidate(episode.path.wire, "episode", content, score, share, why, episode.id, record=episode.id)
        candidates.append(_focused(one, _matched((), content, focus)))
    return candidates


def from_notes(vault: Vault, query: str, focus: Sequence[str], warnings: list[str]) -> list[Candidate]:
    """The best passage of each."""

    def others() -> Mask:
        with memory_table(vault) as table:
            mask: Mask = ~table.held & ~in_scope(vault, scope_of()) & (vault.keyword.stamps != 0)
            return mask

    if not others().any():
        return []
    found = search(vault, Search(query, Scope(archived=False, only=others), "hybrid", limit=_PASSAGES, literal=True))
    warnings += found.warnings
    candidates = []
    for hit in found.hits:
        if passage := vault.catalog.passage(hit.entry.id, found.ranking.passages.get(hit.entry.id, 0)):
            content = redact(with_newline(passage.text).strip())[0]
            why = (
                redact(f"from {' › '.join(dict.fromkeys(filter(None, (hit.entry.title, passage.heading))))}")[0],
                f"relevance {hit.score:.2f}",
            )
            score = score_of(hit.score, _ORDINARY)
            one = Candidate(hit.entry.path.wire, "note", content, score, "project", why, line=passage.line)
            candidates.append(_focused(one, _matched((), content, focus)))
    return candidates


def from_session(vault: Vault, caller: Caller, session_id: str, query: str, focus: Sequence[str]) -> list[Candidate]:
    """Every item, newest first, scored by its stated relevance and by the query's words that it holds."""
    path, candidates = f"/{sessions_folder(caller)}/{session_id}", []
    asked = content_terms(query)
    for item in reversed(store.read(vault, caller, session_id).items):
        shared = len(asked.intersection(terms_of(item.content)))
        why = ["pinned in the session" if item.pinned else "in the session"]
        why += [f"holds {shared} of the query's {len(asked)} words"] * bool(shared)
        score = (item.relevance + shared / max(len(asked), 1)) / 2
        one = Candidate(
            path, "session", redact(item.content)[0], score, SESSION, tuple(why), item.id, pinned=item.pinned
        )
        candidates.append(_focused(one, _matched((), item.content, focus)))
    return candidates


def conflicts_among(vault: Vault, chosen: Iterable[Candidate]) -> list[str]:
    """A warning for each of these that another memory is at odds with."""
    with memory_table(vault) as table:
        entries = (vault.catalog.entry(f"{one.path[1:]}.md") for one in chosen if one.record and one.source == "memory")
        cards = [table.cards[entry.id] for entry in entries if entry and entry.id in table.cards]
    return conflict_warnings(vault, cards)


def worth_giving(candidates: Sequence[Candidate]) -> list[Candidate]:
    """What is about a focus entity stays in any case."""
    best, idle = max((one.score for one in candidates if not one.focused), default=0), score_of(0, _ORDINARY)
    floor = min(best, idle + _WORTH_GIVING * (best - idle))
    return [one for one in candidates if one.focused or one.score >= floor]


def with_utility(vault: Vault, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Only the most useful episodes stay, since each is long."""
    records = sorted((one for one in candidates if one.record), key=lambda one: -one.score)
    weighed = []
    for placed in rank(vault, [one.record or "" for one in records], [one.score for one in records], len(records)):
        one = records[placed.index]
        why = (*one.why, f"utility {placed.utility:.2f}")
        weighed.append(one if placed.utility == NEUTRAL else replace(one, score=placed.score, why=why))
    spare = [one for one in weighed if one.source == "episode"][_GIVEN_EPISODES:]
    return [one for one in candidates if not one.record] + [one for one in weighed if one not in spare]


def _matched(entities: Iterable[str], text: str, focus: Sequence[str]) -> list[str]:
    """The focus entities that are among `entities`, or whose names the text holds."""
    held = {name for entity in entities for name in (entity, entity.partition(":")[2])}
    terms = f" {' '.join(terms_of(text))} " if focus else ""
    names = {entity: " ".join(terms_of(entity.partition(":")[2] or entity)) for entity in focus}
    return [entity for entity, name in names.items() if caseless(entity) in held or (name and f" {name} " in terms)]


def _focused(one: Candidate, matched: list[str]) -> Candidate:
    if not matched:
        return one
    why = (*one.why, f"about {', '.join(matched)}")
    return replace(one, score=one.score * (1 + FOCUS * len(matched)), why=why, focused=True)
