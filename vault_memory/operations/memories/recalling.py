"""Recalling memories, from this vault, its parents and the global vault."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from vault_memory.errors import VaultError
from vault_memory.memory.global_vault import sources_of
from vault_memory.memory.memories import recall as pipeline
from vault_memory.memory.memories.conflicts import conflict_warnings
from vault_memory.memory.memories.lineage import bundle_of
from vault_memory.memory.memories.memory_table import counts_by, memory_table
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import ALWAYS, workplace_of
from vault_memory.memory.sessions.store import expire_idle
from vault_memory.memory.taxonomy import KINDS, LABELS, Category, Scope, Severity
from vault_memory.memory.utility.ranking import POOL
from vault_memory.memory.utility.service import count_retrievals
from vault_memory.model.caller import Caller
from vault_memory.model.times import parse_time
from vault_memory.notes.secrets import redact
from vault_memory.operations.elsewhere import arguments_of, pages_of, weights_by_words
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.memories.showing import RecalledMemory, RecallExplanation, Supporting, as_xml, summary_of
from vault_memory.operations.wire import Count, Moment, Request, Result, Share, Texts, Time, period
from vault_memory.vault.reading.parents import parents_of
from vault_memory.vault.vault import Vault

WHICH_PROJECT = "Whose memories, by its name or folder; * for all. By default the repository that you work in"
_MOST = 50
_SUPPORTING, _SUPPORTING_CHARACTERS = 5, 500
_SINGLE = ("category", "subtype", "topic", "role", "scope", "sensitivity", "severity", "branch", "agent")


class Sifted(Request):
    offset: Count = Field(0, title="How many to skip")
    kind: str | None = Field(None, description="Such as decision, or fact,lesson")
    category: Category | None = Field(None, title="Only with this category")
    subtype: str | None = Field(None, title="Only with this subtype")
    topic: str | None = Field(None, title="Only with this topic")
    role: str | None = Field(None, title="Only with this role")
    scope: Scope | None = Field(None, title="Only with this scope")
    sensitivity: str | None = Field(None, title="Only with this sensitivity")
    severity: Severity | None = Field(None, title="Only with this severity")
    branch: str | None = Field(None, title="Only with this branch")
    agent: str | None = Field(None, title="Only what this agent added")
    always: bool = Field(False, title="Only what always holds")
    tags: Texts | None = Field(None, title="Only with all of these tags")
    concepts: Texts | None = Field(None, title="Only with all of these concepts")
    entities: Texts | None = Field(None, title="Only with all of these entities")
    refs: Texts | None = Field(None, title="Only with all of these refs")
    since: Moment | None = Field(None, title="Only from this ISO date or time on, or such as 7d or today")
    until: Moment | None = Field(None, title="Only up to this ISO date or time, or such as 7d or today")
    as_of: Time | None = Field(None, description="What held at this ISO time")
    min_importance: Share | None = Field(None, title="The least importance")
    min_confidence: Share | None = Field(None, title="The least confidence")
    session_id: str | None = Field(None, title="Leave out the memories that go with other sessions")
    project: str | None = Field(None, description=WHICH_PROJECT)

    def sieve(self, vault: Vault, caller: Caller, *, archived: bool = False) -> Sieve:
        """Makes the filter that these arguments mean. Outside any project, the memories of all projects pass."""
        workplace = workplace_of(vault, caller, self.project)
        since, until = period(self.since, self.until)
        labels = {name: [value] for name in _SINGLE if (value := getattr(self, name))}
        labels |= {ALWAYS: ["true"]} if self.always else {}
        labels |= {name: values for name in ("concepts", "entities", "refs") if (values := getattr(self, name))}
        return Sieve(
            labels | ({"kind": self.kind.split(",")} if self.kind else {}),
            self.tags or (),
            since=since,
            until=until,
            as_of=parse_time(self.as_of, end_of_day=True) if self.as_of else None,
            min_importance=self.min_importance or 0,
            min_confidence=self.min_confidence or 0,
            session=self.session_id,
            archived=archived,
            workplace=workplace if workplace and workplace.names else None,
        )


class RecallRequest(Sifted):
    query: str = Field(description="A question or words; * for all")
    limit: int = Field(3, ge=1, le=_MOST, title="How many")
    min_similarity: Share | None = Field(None, title="The least cosine with the query")
    bundles: bool = Field(False, description="Add what each links to")
    explain: bool = Field(False, description="Show each score's parts")
    format: Literal["json", "context"] = Field("json", description="context adds XML for a prompt")


class RecallResult(Result):
    memories: list[RecalledMemory]
    total: int
    next_offset: int | None = None
    context: str | None = None


def recall(vault: Vault, caller: Caller, request: RecallRequest) -> RecallResult:
    """Get the few memories that bear on a question and still hold. To draw on other notes too, get a context."""
    expire_idle(vault)
    end, sieve = request.offset + request.limit, request.sieve(vault, caller)
    count = max(end, POOL * request.limit)
    found = pipeline.recall(vault, caller, request.query, sieve, count, min_similarity=request.min_similarity or 0)
    warnings, room = found.warnings, Room(caller)
    ours, is_search = found.best, request.query.strip() != pipeline.EVERYTHING
    if is_search:
        ours = pipeline.by_utility(vault, pipeline.reranked(vault, request.query, ours, warnings), request.limit)
    theirs, more = _from_other_vaults(vault, caller, request, sieve.as_of, warnings)
    weights = {"ours": 1.0, "theirs": 1.0}
    if ours and theirs and ours[0].similarity is None:
        own = [one.text for one in read_memories(vault, (one.card for one in ours[:POOL]))]
        weights = weights_by_words(request.query, {"ours": own, "theirs": [one.text for one in theirs[:POOL]]})
    page = _interleaved(ours, theirs, weights["theirs"] / weights["ours"])[request.offset : end]
    opened = {one.path: one for one in read_memories(vault, (r.card for r in page if isinstance(r, pipeline.Recalled)))}
    shown = (
        one if isinstance(one, RecalledMemory) else _shown(vault, caller, one, opened[one.card.path], request, sieve)
        for one in page
        if isinstance(one, RecalledMemory) or one.card.path in opened
    )
    # Escaping makes the XML longer than the JSON that it repeats.
    memories = room.take(shown, 0.4 if request.format == "context" else 1)
    total, given = found.total + more, {one.path for one in memories if not one.vault}
    # A child vault asks for more than it will show.
    if is_search and not caller.children:
        count_retrievals(vault, (one.card.key for one in opened.values() if one.path.wire in given), request.session_id)
    warnings += conflict_warnings(vault, (one.card for one in opened.values())) if sieve.as_of is None else []
    warnings += [*_unknown_kinds(vault, sieve), *_in_other_projects(vault, caller, request, sieve)] if not total else []
    if parents_of(vault, caller):
        for one in memories:
            one.vault = one.vault or str(vault.root)
    following = next_offset(request.offset, len(memories) if room.cut else len(page), total)
    return RecallResult(
        memories=memories,
        total=total,
        next_offset=following,
        context=as_xml(memories, request.offset, total, following) if request.format == "context" else None,
        warnings=list(dict.fromkeys(warnings)) or None,
        truncated=room.cut,
    )


def _unknown_kinds(vault: Vault, sieve: Sieve) -> list[str]:
    known = [*KINDS, *LABELS, *counts_by(vault, "kind")]
    unknown = [kind for kind in sieve.labels.get("kind", ()) if kind.strip().lower() not in known]
    return [f"There is no kind {kind[:40]!a}. The usual ones are {', '.join(KINDS)}." for kind in unknown[:1]]


def _in_other_projects(vault: Vault, caller: Caller, request: RecallRequest, sieve: Sieve) -> list[str]:
    if sieve.workplace is None or request.project:
        return []
    found = pipeline.recall(vault, caller, request.query, replace(sieve, workplace=None), request.limit).best
    names = ", ".join(sorted({one.card.project or "" for one in found[:5]}))
    return [f"Only other projects have such memories: {names}. Give project * for them."] * bool(names)


def _interleaved(
    ours: list[pipeline.Recalled], theirs: list[RecalledMemory], their_weight: float
) -> list[pipeline.Recalled | RecalledMemory]:
    """Merges our memories and other vaults' by score. Each list keeps its order, which an LLM may have chosen."""
    lists: list[Sequence[pipeline.Recalled | RecalledMemory]] = [ours, theirs]
    return list(
        heapq.merge(*lists, key=lambda one: -one.score * (their_weight if isinstance(one, RecalledMemory) else 1))
    )


def _from_other_vaults(
    vault: Vault, caller: Caller, request: RecallRequest, as_of: float | None, warnings: list[str]
) -> tuple[list[RecalledMemory], int]:
    """Returns the other vaults' memories that could be on the page or before it, best first, and their total."""
    memories: dict[tuple[str, str], RecalledMemory] = {}
    total, arguments = 0, arguments_of(request) | {"format": "json"}
    for other, filters, weight in sources_of(vault, caller, as_of=as_of, scope=request.scope):
        try:
            pages = pages_of(other, "memory_recall", arguments | filters, request.offset + request.limit)
            answers = list(map(RecallResult.model_validate, pages))
        except VaultError as error:
            warnings.append(other.missing(error))
            continue
        total += answers[0].total
        for one in (one for answer in answers for one in answer.memories):
            one.score, one.vault = round(one.score * weight, 4), one.vault or other.name
            # Two of them may be one vault, or have a parent in common.
            total -= memories.setdefault((one.id, one.path), one) is not one
    return sorted(memories.values(), key=lambda one: -one.score), total


def _shown(
    vault: Vault, caller: Caller, one: pipeline.Recalled, memory: Memory, request: RecallRequest, sieve: Sieve
) -> RecalledMemory:
    shown = RecalledMemory(**summary_of(memory), score=round(one.score, 4))
    if request.explain:
        shown.explanation = RecallExplanation(
            relevance=round(one.relevance, 4),
            signals={name: round(value, 4) for name, value in one.signals.items()},
            bonuses={name: round(value, 4) for name, value in one.bonuses.items()},
            utility=round(one.placed.utility, 4) if one.placed else None,
            on_trial=(one.placed and one.placed.on_trial) or None,
        )
    if request.bundles:
        shown.supporting = _supporting(vault, caller, memory, sieve)
    return shown


def _supporting(vault: Vault, caller: Caller, memory: Memory, sieve: Sieve) -> list[Supporting]:
    ties = [(tie.kind, tie.entry) for tie in bundle_of(vault, memory) if tie.entry]
    with memory_table(vault) as table:
        holding = Sieve(as_of=sieve.as_of, session=sieve.session, workplace=sieve.workplace).passing(vault, caller)
        ties = [(kind, entry) for kind, entry in ties if entry.id not in table.cards or holding[entry.id]][:_SUPPORTING]
        cards = [table.cards[entry.id] for _, entry in ties if entry.id in table.cards]
    memories, supporting = {one.path: one for one in read_memories(vault, cards)}, []
    for kind, entry in ties:
        other, opening = memories.get(entry.path), vault.catalog.passage(entry.id, 0)
        text = other.text if other else redact(opening.prose if opening else entry.title)[0]
        name = other.id if other else entry.path.wire
        supporting.append(Supporting(id=name, path=entry.path.wire, text=text[:_SUPPORTING_CHARACTERS], relation=kind))
    return supporting
