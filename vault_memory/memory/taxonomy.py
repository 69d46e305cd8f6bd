"""The words by which memories are classed."""

from typing import Literal, get_args

Category = Literal["episodic", "semantic", "procedural", "preference"]
Role = Literal["memory", "working", "summary", "compression", "checkpoint", "handoff", "audit", "retrospective"]
Scope = Literal["repo", "user", "agent", "session", "global"]
Sensitivity = Literal["public", "internal", "client", "secret"]
Severity = Literal["must", "should", "prefer"]
Intent = Literal["how_to", "what_happened", "what_is", "debug", "general"]
Relation = Literal[
    "supersedes",
    "references",
    "summarizes",
    "corrects",
    "invalidates",
    "caused_by",
    "supports",
    "contradicts",
    "derived_from",
    "continues_from",
    "related_to",
]
RELATIONS: tuple[Relation, ...] = get_args(Relation)

SUBTYPES: dict[Category, tuple[str, ...]] = {
    "episodic": ("event", "decision", "conversation", "outcome"),
    "semantic": ("user", "project", "environment", "domain", "entity"),
    "procedural": ("workflow", "pattern", "tool_usage", "debugging"),
    "preference": ("communication", "style", "tools", "boundaries"),
}
CATEGORIES = {subtype: category for category, subtypes in SUBTYPES.items() for subtype in subtypes}

KINDS = {
    "fact": "project",
    "decision": "decision",
    "constraint": "boundaries",
    "preference": "style",
    "artifact": "entity",
    "procedure": "workflow",
    "event": "event",
    "lesson": "debugging",
}
"""The kinds that are inferred, each with its default subtype."""

LABELS = (
    *("finding", "insight", "pattern", "hypothesis", "mistake", "correction", "assumption-invalidated"),
    *("goal", "subgoal", "plan", "strategy-shift", "question", "wonder", "idea", "experiment", "action"),
    *("task-complete", "checkpoint", "snapshot", "handoff", "summary", "surprise", "reframe"),
    *("user-trait", "relationship"),
)
"""The kinds that only a caller gives."""
