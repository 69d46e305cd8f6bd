"""What an LLM does for memories. Secrets are redacted before anything is sent, and any failure is `Unavailable`."""

import re
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, GetPydanticSchema
from pydantic_core.core_schema import literal_schema

from vault_memory.config.settings import LlmSettings
from vault_memory.errors import Unavailable
from vault_memory.index.analysis import terms_of
from vault_memory.llm.chat import ask
from vault_memory.memory.taxonomy import CATEGORIES, KINDS, SUBTYPES
from vault_memory.memory.tokens import count_tokens, head_within
from vault_memory.model.text import caseless
from vault_memory.notes.secrets import redact

_ROOM = 2400
"""Tokens of material in one request. Ollama silently cuts what is past its context, which is often 4,096."""
_LEAST_SHARE = 24
_SUMMARY_TOKENS = 1000
_PARTS = 8
_RERANKED = 20
_QUERY_TOKENS = 200
_ENTITY = re.compile(r"([a-z][a-z_]{0,19}): ?(\S.{0,99})", re.IGNORECASE)

_KINDS = (
    "Kinds: fact (something that is so), decision (a choice that was made), constraint (a rule that must hold), "
    "preference (how someone likes things done), artifact (describes a file, table or service), procedure (steps to "
    "follow), event (something that happened), lesson (learnt from a failure)."
)
_SUBTYPES = "; ".join(f"{category}: {', '.join(subtypes)}" for category, subtypes in SUBTYPES.items())
_CLASSIFY = (
    f"Classify `text`, a memory that a software team keeps. {_KINDS} "
    f"Subtypes, by category: {_SUBTYPES}. "
    "Entities are the things that the text names, each as type:name with the name as written, such as table:users, "
    "file:src/app.py or service:billing. Importance runs from 0 (trivia) through 0.5 to 1 (harmful to forget)."
)
_SUMMARISE = (
    "Summarise `texts` in their own language, in at most {} words. Keep decisions, rules, names, numbers and open "
    "tasks. Add nothing that they do not say."
)
_EXTRACT = (
    "List what in `text` is worth remembering for later work. Each memory is one statement that stands alone, in the "
    f"text's own words and language. Leave out small talk, and add nothing. {_KINDS}"
)
_RERANK = "Order the ids of all `candidates` by how well their text answers `query`, best first."

_Kind = Annotated[str, GetPydanticSchema(lambda *_: literal_schema(list(KINDS)))]
_Subtype = Annotated[str, GetPydanticSchema(lambda *_: literal_schema(list(CATEGORIES)))]


class Classified(NamedTuple):
    kind: str
    subtype: str
    entities: list[str]
    importance: float


class Proposal(NamedTuple):
    text: str
    kind: str


class _Classes(BaseModel):
    kind: _Kind
    subtype: _Subtype
    entities: list[str] = Field(json_schema_extra={"maxItems": 10})
    # llama.cpp holds a model to a list of numbers, but not to a range.
    importance: float = Field(ge=0, le=1, json_schema_extra={"enum": [tenths / 10 for tenths in range(11)]})


class _Summary(BaseModel):
    summary: str


class _Memory(BaseModel):
    text: str
    kind: _Kind


class _Memories(BaseModel):
    memories: list[_Memory] = Field(json_schema_extra={"maxItems": 20})


class _Order(BaseModel):
    order: list[int] = Field(json_schema_extra={"minItems": 1, "maxItems": _RERANKED})


def classify(settings: LlmSettings, text: str) -> Classified:
    """Judges a long text by its start. Entities that are not `type:name`, with a name in the text, are left out."""
    (text,) = _fitted([text], _ROOM)
    answer = ask(settings, _CLASSIFY, {"text": text}, _Classes, max_tokens=300)
    named = filter(None, (_ENTITY.fullmatch(entity.strip()) for entity in answer.entities))
    entities = dict.fromkeys(f"{entity[1].lower()}:{entity[2]}" for entity in named if _occurs(entity[2], text))
    return Classified(answer.kind, answer.subtype, list(entities), answer.importance)


def summarise(settings: LlmSettings, texts: list[str], most_tokens: int) -> str:
    """Returns a summary of at most `most_tokens`.

    If the texts do not fit in one request, the longest lose their ends.
    """
    if not (texts := [text for text in texts if text.strip()]):
        return ""
    most_tokens = min(most_tokens, _SUMMARY_TOKENS)
    instruction = _SUMMARISE.format(max(1, most_tokens // 2))
    answer = ask(settings, instruction, {"texts": _fitted(texts, _ROOM)}, _Summary, max_tokens=most_tokens + 200)
    if not (summary := head_within(answer.summary.strip(), most_tokens)):
        raise Unavailable("The LLM's summary is empty. Try another llm.model.")
    return summary


def extract(settings: LlmSettings, text: str) -> list[Proposal]:
    """Proposes memories from a text, with a request for each part. One is kept if half of its words are in its part."""
    rest, parts = redact(text)[0].strip(), list[str]()
    while rest:
        if len(parts) == _PARTS:
            raise Unavailable("The text is too long for the LLM to read. Extract from a part of it at a time.")
        parts.append(head_within(rest, _ROOM))
        rest = rest[len(parts[-1]) :].lstrip()
    proposals: dict[str, Proposal] = {}
    for part in parts:
        known = set(terms_of(part))
        memories = ask(settings, _EXTRACT, {"text": part}, _Memories, max_tokens=1200).memories
        grounded = [memory for memory in memories if _is_drawn_from(memory.text, known)]
        if memories and not grounded:
            raise Unavailable("The LLM proposed only what the text does not say. Try another llm.model.")
        for memory in grounded:
            proposals.setdefault(caseless(memory.text.strip()), Proposal(memory.text.strip(), memory.kind))
    return list(proposals.values())


def rerank(settings: LlmSettings, query: str, texts: list[str]) -> list[int]:
    """Returns every index of `texts` once, best first.

    The LLM sees the first 20; what it leaves out follows in order.
    """
    if len(texts) < 2:
        return list(range(len(texts)))
    shown = _fitted(texts[:_RERANKED], _ROOM - _QUERY_TOKENS)
    material = {
        "query": _fitted([query], _QUERY_TOKENS)[0],
        "candidates": [{"id": at, "text": text} for at, text in enumerate(shown)],
    }
    order = [at for at in ask(settings, _RERANK, material, _Order, max_tokens=200).order if 0 <= at < len(shown)]
    if not order:
        raise Unavailable("The LLM's ranking names none of the candidates. Try another llm.model.")
    return list(dict.fromkeys([*order, *range(len(texts))]))


def _fitted(texts: list[str], room: int) -> list[str]:
    """Redacts texts and then cuts them to fit, since half a secret is not recognised.

    Short texts leave their share of the room to the rest.
    """
    if len(texts) * _LEAST_SHARE > room:
        raise Unavailable(f"{len(texts)} texts are too many for the LLM. Give it {room // _LEAST_SHARE} at most.")
    texts = [redact(text)[0] for text in texts]
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: count_tokens(texts[at]))):
        texts[at] = head_within(texts[at], room // (len(texts) - done))
        room -= count_tokens(texts[at])
    return texts


def _occurs(name: str, text: str) -> bool:
    pattern = rf"(?<!\w){re.escape(caseless(name))}(?!\w)"
    return "REDACTED" not in name.upper() and bool(re.search(pattern, caseless(text), re.ASCII))


def _is_drawn_from(text: str, known: set[str]) -> bool:
    terms = set(terms_of(text))
    return bool(terms) and 2 * len(terms & known) >= len(terms)
