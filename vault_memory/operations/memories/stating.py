"""The arguments that describe a memory, which adding and updating share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.alias_generators import to_camel, to_snake

from vault_memory.memory.memories.adding import NewMemory
from vault_memory.memory.sessions.store import require_id
from vault_memory.memory.taxonomy import KINDS, RELATIONS, Category, Role, Scope, Sensitivity, Severity
from vault_memory.notes.syntax.inlines import is_tag
from vault_memory.operations.wire import Map, Phrases, Request, Share, Texts, Time, listed, mapped
from vault_memory.vault.catalog.memory_notes import VERSION_OF

_OURS = ("type", "id", "agent", VERSION_OF)
_AS_IN_A_NOTE = ("valid_from", "valid_to", "event_time", "created", "branch", "agent", "source_episode", *RELATIONS)
_LISTS = ("alternatives", "tags", "concepts", "entities", "refs")
_CLEARABLE = ("valid_from", "valid_to", "event_time", "severity", "topic", "role", "rationale", "always", *_LISTS)
"""What a null in `metadata` removes. A stray null must never share a memory, so scope and sensitivity stay."""
_MOST_RELATIONS = 200


def _relations(value: Any) -> Any:
    """Reads a list of relations. One may also be `kind:target` or `kind=target`, as on a command line."""
    value = listed(value)
    if not isinstance(value, list):
        return [value]
    return [
        dict(zip(("kind", "target"), re.split("[:=]", one, maxsplit=1), strict=False)) if isinstance(one, str) else one
        for one in value
    ]


def _known_relations(relations: list[dict[str, str]]) -> list[dict[str, str]]:
    if not all(one.keys() == {"kind", "target"} and one["kind"] in RELATIONS for one in relations):
        raise ValueError(f"each needs a target, and a kind out of {', '.join(RELATIONS)}")
    return relations


def _as_tags(texts: list[str]) -> list[str]:
    tags = ["-".join(text.removeprefix("#").split()) for text in texts]
    if faulty := [tag for tag in tags if not is_tag(tag)]:
        raise ValueError(f"{faulty[0][:40]!a} is no tag. Use letters, digits, _, - and /, or put it in concepts")
    return tags


def _word(text: str | None) -> str | None:
    return (text or "").strip().lower() or None


Relations = Annotated[
    list[dict[str, str]],
    BeforeValidator(_relations),
    AfterValidator(_known_relations),
    Field(max_length=_MOST_RELATIONS),
]


class Stated(Request):
    kind: str | None = Field(None, description=f"{', '.join(KINDS)}, or a label such as plan")
    category: Category | None = Field(None, title="Its category; inferred if left out")
    subtype: str | None = Field(None, title="Its subtype, such as workflow")
    topic: str | None = Field(None, title="Any finer label")
    role: Role | None = Field(None, title="What it is kept for")
    scope: Scope | None = Field(None, description="Who gets it. repo, the default, is shared with the team")
    sensitivity: Sensitivity | None = Field(None, description="secret is never shared")
    severity: Severity | None = Field(None, title="How firm a rule it is")
    project: str | None = Field(
        None, description="* if it holds everywhere. By default the repository that you work in"
    )
    always: bool | None = Field(None, description="Put it in every context of its project")
    importance: Share | None = Field(None, title="From 0 to 1; 0.5 is usual")
    confidence: Share | None = Field(None, title="From 0 to 1; 1 is sure")
    tags: Annotated[Texts, AfterValidator(_as_tags)] | None = Field(None, title="Its tags")
    concepts: Texts | None = Field(None, title="More words to find it by")
    entities: Texts | None = Field(None, description="Such as table:users")
    refs: Texts | None = Field(None, description="File paths")
    rationale: str | None = Field(None, title="Why it was decided")
    alternatives: Phrases | None = Field(None, title="What was rejected")
    valid_from: Time | None = Field(None, title="The ISO date or time from which it holds")
    valid_to: Time | None = Field(None, title="The ISO date or time up to which it holds")
    event_time: Time | None = Field(None, title="The ISO date or time at which it happened")
    relations: Relations | None = Field(None, description='[{"kind":"supports","target":ID or path}]')
    session_id: str | None = Field(None, title="The session that it comes from")
    metadata: Map | None = Field(None, title="Other properties")

    @model_validator(mode="before")
    @classmethod
    def _lift(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """Turns known properties that come in `metadata`, or by their names in a note, into checked arguments."""
        try:
            metadata = mapped(arguments.get("metadata") or {})
        except ValueError:
            return arguments
        if not isinstance(metadata, dict):
            return arguments
        metadata = metadata | {name: arguments[name] for name in _AS_IN_A_NOTE if arguments.get(name) is not None}
        arguments = {name: value for name, value in arguments.items() if name not in _AS_IN_A_NOTE}
        lifted, rest, relations = {}, dict[str, Any](), []
        for key, value in metadata.items():
            name = to_snake(key).replace(" ", "_")
            if name in RELATIONS:
                relations += [{"kind": name, "target": one} for one in (value if isinstance(value, list) else [value])]
            elif value is None and name in _CLEARABLE:
                rest[name] = None
            elif name == "session" or (name in Stated.model_fields and name not in ("metadata", "relations")):
                lifted[to_camel("session_id" if name == "session" else name)] = value
            else:
                rest[name if name in (*_OURS, "created", "branch", "source_episode") else key] = value
        if relations:
            arguments = arguments | {"relations": [*_relations(arguments.get("relations", [])), *relations]}
        return lifted | arguments | {"metadata": rest}

    def draft(self, text: str, warnings: list[str]) -> NewMemory:
        metadata = dict(self.metadata or {})
        if ignored := [name for name in _OURS if metadata.pop(name, None) is not None]:
            warnings.append(f"The vault sets a memory's {' and '.join(ignored)} itself, so that was ignored.")
        if self.session_id is not None:
            require_id(self.session_id)
        names = [name for name in Stated.model_fields if name not in ("relations", "session_id", "metadata")]
        given = {name: getattr(self, name) for name in names} | {"session": self.session_id}
        given |= {"kind": _word(self.kind), "subtype": _word(self.subtype)}
        properties = metadata | {name: value for name, value in given.items() if value is not None}
        return NewMemory(text, properties, [(one["kind"], one["target"]) for one in self.relations or ()])
