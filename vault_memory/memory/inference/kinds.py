"""A memory's kind, category, subtype, importance and severity, from its wording and its meaning."""

import logging
from typing import NamedTuple

from vault_memory.errors import InvalidArgument, Unavailable
from vault_memory.index.embedder import Embedder, Vectors
from vault_memory.memory.inference import cues
from vault_memory.memory.inference.entities import entities_in
from vault_memory.memory.inference.language import is_english
from vault_memory.memory.inference.prototypes import likeness
from vault_memory.memory.taxonomy import CATEGORIES, KINDS, SUBTYPES, Category, Severity

log = logging.getLogger(__name__)

_READ = 1000
_FACT = 1.0
"""The head start of the usual kind, which another kind's score must pass."""
_SURE = 2.0
"""The lead at which the embedder is not asked."""
_LIKENESS = 3.0
_SUBJECT = 1.6
_ARTIFACTS = ("file:", "table:", "endpoint:", "function:", "class:", "service:")
_LABEL_SUBTYPES = {
    **dict.fromkeys(("finding", "hypothesis", "goal", "subgoal", "question", "wonder", "idea"), "project"),
    **dict.fromkeys(("insight", "pattern"), "pattern"),
    **dict.fromkeys(("mistake", "correction"), "debugging"),
    **dict.fromkeys(("assumption-invalidated", "experiment", "task-complete", "surprise"), "outcome"),
    **dict.fromkeys(("strategy-shift", "reframe"), "decision"),
    **dict.fromkeys(("action", "checkpoint", "snapshot"), "event"),
    **dict.fromkeys(("handoff", "summary"), "conversation"),
    "plan": "workflow",
    "user-trait": "user",
    "relationship": "entity",
}
_DEFAULT_SUBTYPES = KINDS | _LABEL_SUBTYPES
_USUAL_KINDS: dict[str, str] = {
    "episodic": "event",
    "semantic": "fact",
    "procedural": "procedure",
    "preference": "preference",
}


class Inferred(NamedTuple):
    kind: str
    category: Category
    subtype: str
    importance: float
    severity: Severity | None


def infer(
    text: str,
    embedder: Embedder | None,
    *,
    kind: str | None = None,
    category: str | None = None,
    vector: Vectors | None = None,
) -> Inferred:
    """Classes a text by its first 1,000 characters. A given kind or category stands, and the subtype fits it.

    `vector` is the text's, by this embedder. If the embedder fails, the rules decide alone. Text that is not English is
    a fact. Raises InvalidArgument for an unknown kind or category.
    """
    if kind is not None and kind not in _DEFAULT_SUBTYPES:
        raise InvalidArgument(f"There is no kind {kind!r}. Use one of {', '.join(_DEFAULT_SUBTYPES)}.")
    if category is not None and category not in SUBTYPES:
        raise InvalidArgument(f"There is no category {category!r}. Use one of {', '.join(SUBTYPES)}.")
    text = text.lstrip()[:_READ].rstrip()
    if not is_english(text):
        text = ""
    lowered = text.lower().replace("’", "'")
    if kind is None:
        scores = _scores(text, lowered, category)
        first, second = sorted(scores.values(), reverse=True)[:2]
        if embedder and text and first - second < _SURE:
            alike = _likeness(text, embedder, vector)
            scores = {name: score + _LIKENESS * alike.get(name, 0) for name, score in scores.items()}
        kind = max(scores, key=scores.__getitem__)
    subtype = _subtype(text, lowered, kind, category)
    return Inferred(kind, CATEGORIES[subtype], subtype, _importance(lowered), _severity(lowered, kind))


def _scores(text: str, lowered: str, category: str | None) -> dict[str, float]:
    kinds = [kind for kind, subtype in KINDS.items() if category in (None, CATEGORIES[subtype])]
    scores = {kind: sum(w for cue, w in cues.KIND_CUES.get(kind, ()) if cue.search(lowered)) for kind in kinds}
    scores[_USUAL_KINDS[category or "semantic"]] += _FACT
    if "artifact" in scores and _names(" ".join(text.split()[:3]), *_ARTIFACTS):
        scores["artifact"] += _SUBJECT
    if "procedure" in scores and _names(" ".join(text.split()[:4]), "command:"):
        scores["procedure"] += _SUBJECT / 2
    return scores


def _names(text: str, *types: str) -> bool:
    return any(entity.startswith(types) for entity in entities_in(text))


def _likeness(text: str, embedder: Embedder, vector: Vectors | None) -> dict[str, float]:
    if not embedder.can_read(text):
        return {}
    try:
        return likeness(embedder, embedder.query(text) if vector is None else vector)
    except Unavailable as error:
        log.warning("A memory's kind was inferred by rules alone: %s", error.message)
        return {}


def _subtype(text: str, lowered: str, kind: str, category: str | None) -> str:
    """Chooses a subtype.

    If the category is not the kind's own, it is the one that the category's usual kind would get.
    """
    if category and CATEGORIES[_DEFAULT_SUBTYPES[kind]] != category:
        kind = _USUAL_KINDS[category]
    if kind == "procedure" and cues.SEQUENCE.search(lowered):
        return "workflow"
    if cued := next((name for name, cue in cues.SUBTYPE_CUES.get(kind, {}).items() if cue.search(lowered)), None):
        return cued
    if kind == "procedure" and _names(text, "command:") and "," not in text:
        return "tool_usage"
    if kind == "preference" and _names(text, "tool:", "command:"):
        return "tools"
    return _DEFAULT_SUBTYPES[kind]


def _importance(lowered: str) -> float:
    return 0.8 if cues.WEIGHTY.search(lowered) else 0.3 if cues.SLIGHT.search(lowered) else 0.5


def _severity(lowered: str, kind: str) -> Severity | None:
    if kind not in ("constraint", "preference"):
        return None
    if kind == "preference":
        return "prefer" if cues.OPTIONAL.search(lowered) else _strongest(lowered) or "prefer"
    return _strongest(lowered) or ("prefer" if cues.OPTIONAL.search(lowered) else "must")


def _strongest(lowered: str) -> Severity | None:
    return "must" if cues.FIRM.search(lowered) else "should" if cues.ADVISED.search(lowered) else None
