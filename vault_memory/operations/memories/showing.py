"""A memory in a result, and in a prompt."""

import re
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from vault_memory.memory.memories.note import Memory
from vault_memory.memory.projects import ALWAYS, PROJECT
from vault_memory.model.times import iso
from vault_memory.operations.wire import Shape

_LONGEST = 8000
"""The most characters that a result has of a memory's text. `memory_read` gives the rest."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class MemorySummary(Shape):
    id: str
    path: str
    text: str
    kind: str
    category: str
    subtype: str
    scope: str
    importance: float
    confidence: float
    created: str
    title: str | None = None
    sensitivity: str | None = None
    """Unless it is `internal`, as usual."""
    severity: str | None = None
    project: str | None = None
    """Unless it holds in every project."""
    always: bool | None = None
    rationale: str | None = None
    alternatives: list[str] | None = None
    tags: list[str] | None = None
    entities: list[str] | None = None
    refs: list[str] | None = None
    valid_to: str | None = None
    truncated: bool | None = None


class Supporting(Shape):
    id: str
    path: str
    text: str
    relation: str


class RecallExplanation(Shape):
    relevance: float
    signals: dict[str, float]
    bonuses: dict[str, float]
    utility: float | None = None
    on_trial: bool | None = None


class RecalledMemory(MemorySummary):
    score: float
    vault: str | None = None
    explanation: RecallExplanation | None = None
    supporting: list[Supporting] | None = None


def summary_of(memory: Memory) -> dict[str, Any]:
    """The fields of a `MemorySummary`."""
    card, text = memory.card, memory.text
    return {
        "id": memory.id,
        "path": memory.path.wire,
        "text": text[:_LONGEST],
        **{name: card.label(name) or None for name in ("kind", "category", "subtype", "scope", "severity")},
        "project": card.project and ", ".join(memory.items(PROJECT)),
        "always": bool(card.label(ALWAYS)) or None,
        "importance": card.importance,
        "confidence": card.confidence,
        "created": iso(card.entry.created),
        "title": memory.title,
        "sensitivity": marking if (marking := card.label("sensitivity")) not in ("", "internal") else None,
        "rationale": "\n".join(memory.properties.texts("rationale"))[:_LONGEST] or None,
        "alternatives": memory.properties.texts("alternatives") or None,
        "tags": card.entry.tags or None,
        **{name: memory.items(name) or None for name in ("entities", "refs")},
        "valid_to": iso(card.valid_to) if card.valid_to != float("inf") else None,
        "truncated": len(text) > _LONGEST or None,
    }


def _element(name: str, inner: str | None = None, /, **attributes: object) -> str:
    """Writes an XML element. The attributes are escaped, and `inner` must be XML already."""
    given = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items() if value is not None)
    return f"<{name}{given}/>" if inner is None else f"<{name}{given}>{inner}</{name}>"


def quoted_xml(name: str, text: str, /, **attributes: object) -> str:
    return _NOT_IN_XML.sub("\ufffd", _element(name, escape(text), **attributes))


def memory_xml(memory: MemorySummary) -> str:
    texts = {"title": memory.title, "content": memory.text, "rationale": memory.rationale}
    lists = {"alternatives": memory.alternatives, "tags": memory.tags, "refs": memory.refs}
    texts |= {name: ("; " if name == "alternatives" else ", ").join(items or ()) for name, items in lists.items()}
    parts = [_element(name, escape(text)) for name, text in texts.items() if text]
    if isinstance(memory, RecalledMemory):
        parts += [_element("supporting", escape(s.text), id=s.id, relation=s.relation) for s in memory.supporting or ()]
    inner = "".join(f"\n    {part}" for part in parts) + "\n  "
    marks = {"severity": memory.severity, "sensitivity": memory.sensitivity, "project": memory.project}
    return _element("memory", inner, id=memory.id, kind=memory.kind, **marks, created=memory.created[:10])


def as_xml(memories: Sequence[MemorySummary], offset: int, total: int, next_offset: int | None) -> str:
    paging = _element("pagination", None, offset=offset, shown=len(memories), total=total, nextOffset=next_offset)
    inner = "".join(f"\n  {part}" for part in (*map(memory_xml, memories), paging)) + "\n"
    return _NOT_IN_XML.sub("\ufffd", _element("memory-context", inner))
