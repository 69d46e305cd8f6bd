"""The candidates for a context: session items, memories, episodes, and statements of other notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any

import numpy as np

from vault_memory.errors import VaultError
from vault_memory.index.analysis import terms_of
from vault_memory.index.dates import day_named
from vault_memory.index.postings import Mask
from vault_memory.memory.context.evidence import evidence_in
from vault_memory.memory.context.needed import always_holding, bearing_on
from vault_memory.memory.context.packing import SESSION, Candidate
from vault_memory.memory.context.starter_notes import starter_notes_beside
from vault_memory.memory.episodes.episode_table import scope_of
from vault_memory.memory.episodes.recall import matches
from vault_memory.memory.episodes.telling import brief_of, read_episode
from vault_memory.memory.global_vault import GLOBAL, sources_of
from vault_memory.memory.inference.topics import content_terms
from vault_memory.memory.memories.bonuses import WORTH, score_of
from vault_memory.memory.memories.conflicts import conflict_warnings
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import Memory, read_memories, titled
from vault_memory.memory.memories.recall import Recalled
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.places import sessions_folder
from vault_memory.memory.projects import Workplace
from vault_memory.memory.sessions import store
from vault_memory.memory.taxonomy import Intent
from vault_memory.memory.utility.arithmetic import NEUTRAL
from vault_memory.memory.utility.service import rank
from vault_memory.model.caller import Caller
from vault_memory.model.passage import BELOW
from vault_memory.model.paths import note_file
from vault_memory.model.text import caseless
from vault_memory.notes.secrets import redact
from vault_memory.vault.search.search import Search, search
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

FOCUS = 0.3
_WORTH_GIVING = 0.5
"""The share of the best candidate's relevance that another needs. Room in the budget is no reason to fill it."""
_EPISODES, _FOCUSED = 9, 10
_GIVEN_EPISODES = 3
_LONGEST_NAME = 100
_MUST = ("constraint", "must")
_ORDINARY = (WORTH["importance"] / 2, WORTH["confidence"])
"""The bonuses of a memory that has nothing special to it, which put a passage on the same scale."""


def from_memories(
    vault: Vault, caller: Caller, query: str, sieve: Sieve, focus: Sequence[str], warnings: list[str]
) -> list[Candidate]:
    found = bearing_on(vault, caller, query, sieve, warnings, is_asked=True)
    recalled = {one.card.path: one for one in found}
    with memory_table(vault) as table:
        entities = [entity for entity in table.values_of("entities") if _matched([entity], "", focus)] if focus else []
        notes = np.flatnonzero(sieve.passing(vault, caller) & table.holding("entities", entities))
        about = [table.cards[note] for note in notes.tolist()]
    floor = _WORTH_GIVING * max((one.score for one in found), default=1)
    always = always_holding(vault, caller, sieve)
    for card in (*always, *sorted(about, key=lambda card: (-card.importance, -card.start))[:_FOCUSED]):
        recalled.setdefault(card.path, Recalled(card, 0, {}))
    memories = read_memories(vault, (one.card for one in recalled.values()))
    return [_of_memory(one, recalled[one.path], focus, floor, always=one.card in always) for one in memories]


def _of_memory(memory: Memory, recalled: Recalled, focus: Sequence[str], floor: float, *, always: bool) -> Candidate:
    card = memory.card
    must = (card.label("kind"), card.label("severity")) == _MUST
    what = "a constraint that must hold" if must else f"{card.label('kind')} ({card.label('subtype')})"
    why = ["it always holds" if always else what]
    why += [f"of the project {card.project}"] * bool(card.project)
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
        must=must or always,
        always=always,
        record=card.key,
    )
    return _focused(one, matched)


def from_other_vaults(
    vault: Vault, caller: Caller, asked: Mapping[str, Any], focus: Sequence[str], warnings: list[str]
) -> list[Candidate]:
    """Returns the memories and notes in the parents' contexts, and the global memories in the global vault's."""
    candidates = []
    for other, filters, weight in sources_of(vault, caller):
        try:
            items = other.ask("memory_context", {**asked, **filters, "preview": True})["items"]
        except VaultError as error:
            warnings.append(other.missing(error))
            continue
        for item in (item for item in items if item["source"] in ("memory", "note")):
            why = (*item["why"].split("; "), GLOBAL if filters else "from a parent vault")
            candidates.append(
                Candidate(
                    item["path"],
                    item["source"],
                    item["content"],
                    item["score"] * weight,
                    item.get("subtype", "project"),
                    why,
                    item.get("id"),
                    item.get("line"),
                    must=bool(item.get("must")),
                    always=bool(item.get("always")),
                    focused=bool(_matched((), item["content"], focus)),
                    cut=bool(item.get("truncated")),
                    vault=item.get("vault", other.name),
                )
            )
    return candidates


def from_episodes(
    vault: Vault,
    caller: Caller,
    query: str,
    intent: Intent,
    workplace: Workplace | None,
    focus: Sequence[str],
    warnings: list[str],
) -> list[Candidate]:
    share, candidates = "debugging" if intent == "debug" else "outcome", []
    for match in matches(vault, caller, query, _EPISODES, warnings, workplace=workplace):
        episode, score = match.episode, score_of(match.relevance, _ORDINARY)
        content = brief_of(episode, read_episode(vault, episode))
        why = (f"an earlier task ({episode.outcome})", f"relevance {match.relevance:.2f}")
        one = Candidate(episode.path.wire, "episode", content, score, share, why, episode.id, record=episode.id)
        candidates.append(_focused(one, _matched((), content, focus)))
    return candidates


def from_notes(vault: Vault, query: str, budget: int, focus: Sequence[str], warnings: list[str]) -> list[Candidate]:
    def others() -> Mask:
        with memory_table(vault) as table:
            mask: Mask = ~table.held & ~in_scope(vault, scope_of()) & (vault.keyword.stamps != 0)
            mask[starter_notes_beside(vault.catalog, query)] = False
            return mask

    if not others().any():
        return []
    found = search(vault, Search(query, Scope(archived=False, only=others), "hybrid", limit=0, literal=True))
    warnings += found.warnings
    candidates, opening_of = [], cache(partial(_opening, vault))
    for quoted in evidence_in(vault, query, found.ranking, budget):
        entry, statement = quoted.entry, quoted.statement
        one = Candidate(
            entry.path.wire,
            "note",
            statement.text,
            score_of(quoted.relevance, _ORDINARY),
            "project",
            (f"relevance {quoted.relevance:.2f}",),
            line=statement.line,
            openings=((statement.section, opening_of(entry.id, entry.title, statement.headings)), *statement.leads),
            place=quoted.place,
        )
        candidates.append(_focused(one, _matched((), statement.text, focus)))
    return candidates


def _opening(vault: Vault, note: int, title: str, headings: str) -> str:
    """The note's title and the headings, with the day that the note is about unless they name it."""
    names = BELOW.join(dict.fromkeys(name[:_LONGEST_NAME] for name in (title, *headings.split(BELOW)) if name))
    day = next((value for _, _, value in vault.catalog.facets_of([note], ["day"])), None)
    return redact(f"# {names}")[0] + (f" ({date.fromordinal(int(day))})" if day and not day_named(names) else "")


def from_session(vault: Vault, caller: Caller, session_id: str, query: str, focus: Sequence[str]) -> list[Candidate]:
    """Returns every item of a session, newest first, scored by its stated relevance and the query's words in it."""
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
    """Returns a warning for each chosen memory that another memory is at odds with."""
    with memory_table(vault) as table:
        entries = (vault.catalog.entry(note_file(one.path)) for one in chosen if one.record and one.source == "memory")
        cards = [table.cards[entry.id] for entry in entries if entry and entry.id in table.cards]
    return conflict_warnings(vault, cards)


def worth_giving(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Drops the episodes that are far behind the best candidate, unless they are about a focus entity.

    The other candidates have passed bars of their own.
    """
    best, idle = max((one.score for one in candidates if not one.focused), default=0), score_of(0, _ORDINARY)
    floor = min(best, idle + _WORTH_GIVING * (best - idle))
    return [one for one in candidates if one.focused or one.source != "episode" or one.score >= floor]


def with_utility(vault: Vault, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Weighs memories and episodes by their utility. Only the most useful episodes stay, since each is long."""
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
