"""What the catalog and the indexes keep of a file, worked out from its text."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from vault_memory.index.analysis import fold, words_of
from vault_memory.index.dates import day_named
from vault_memory.index.postings import Analysed, analyse
from vault_memory.model.passage import Passage
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless, first_lines
from vault_memory.notes.document import Document, newline_of, parse_document
from vault_memory.notes.embedded_data import data_by_mark, without_data
from vault_memory.notes.facts import Facts, describe, tag_warning
from vault_memory.notes.inline_fields import canonical_name, first_fields, listed_values
from vault_memory.notes.links.extract import note_links
from vault_memory.notes.passages import passages_of
from vault_memory.notes.properties.all_numbers import with_all_numbers
from vault_memory.notes.properties.dates import date_warning
from vault_memory.notes.properties.header import BOM
from vault_memory.notes.query_names import names_in_base, names_in_note
from vault_memory.notes.structure import Structure, scan
from vault_memory.query.list_entries import ListEntry, list_entries
from vault_memory.vault.catalog import memory_notes
from vault_memory.vault.catalog.markings import PRIVACY, privacy_of
from vault_memory.vault.catalog.task_records import TASK_TAG, TaskRecord, task_records_of
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.history import sessions

_CONTEXT = 200
FOREIGN, STEMMED = "foreign", "stemmed"
"""The facets of a note that is mostly not in English, and of one with words of a language that has a stemmer."""
EMBEDDED_DATA = "data"
"""The facet whose value is the mark of a `data:` address in the note."""
FIELD = "="
"""This starts the facet of an inline field. These are no properties, so no text can change how a note is treated."""
IN_QUERY = "query "
"""This starts the facet of a kind of name, such as `tag`, that a base or a query in the file has."""


class Facet(NamedTuple):
    kind: str
    """`tag`, `type`, `alias`, `name`, `day`, `session`, one above or in `memory_notes`, or `:` and a property."""
    value: str | None
    """The value, in caseless form."""
    label: str | None = None


class LinkRecord(NamedTuple):
    line: int
    target: str
    property: str | None
    context: str
    fragment: str
    style: str
    label: str
    embed: bool
    commented: bool


class Queried(NamedTuple):
    """What only queries read. With it, none has to open a file."""

    properties: dict[str, Any]
    inline_fields: list[tuple[str, str]]
    list_items: list[ListEntry]


@dataclass(frozen=True)
class Record:
    facts: Facts
    analysed: Analysed | None = None
    """None for a file that is not searched or listed."""
    passages: list[Passage] = field(default_factory=list)
    facets: list[Facet] = field(default_factory=list)
    links: list[LinkRecord] = field(default_factory=list)
    problem: str | None = None
    tasks: list[TaskRecord] = field(default_factory=list)
    queried: Queried | None = None


def name_key(text: str) -> str:
    """How a typed name compares with a note's: by its words alone, if it has any."""
    return " ".join(map(fold, words_of(text))) or text.strip()


def created_time(facts: Facts) -> float | None:
    return memory_notes.time_in(created) if isinstance(created := facts.metadata.get("created"), str) else None


def bare_record(path: NotePath, problem: str | None = None) -> Record:
    return Record(Facts(path.name, [], path.kind, [], {}), problem=problem)


def as_document(path: NotePath, text: str) -> Document:
    """A base, or the text taken out of a canvas or a document, has no header, however it starts."""
    if path.is_note:
        return parse_document(text)
    head = BOM * text.startswith(BOM)
    return Document(text, head, text[len(head) :], 1, {}, None, newline_of(text))


def facts_of(path: NotePath, document: Document, structure: Structure) -> Facts:
    return describe(document, path.name, structure) if path.is_note else bare_record(path).facts


def record_of(path: NotePath, text: str, digest: bytes, *, listed: bool) -> Record:
    document = as_document(path, text)
    if marks := list(data_by_mark(document.body)):
        body = without_data(document.body)
        document = replace(document, text=document.head + body, body=body)
    structure = scan(document.body)
    facts = facts_of(path, document, structure)
    links = []
    if path.kind in ("note", "canvas") and (found := note_links(document, structure)):
        lines = first_lines(without_data(document.text), max(link.line for link in found))
        links = [
            LinkRecord(
                k.line,
                k.target,
                k.property,
                _context(lines[k.line - 1], k.target),
                k.fragment,
                k.style,
                without_data(k.label)[:_CONTEXT],
                k.embed,
                k.commented,
            )
            for k in found
        ]
    facets = [Facet("alias", caseless(alias)) for alias in facts.aliases]
    facets += [Facet(EMBEDDED_DATA, mark) for mark in marks]
    if sessions.is_session(path, document.head.encode()):
        facets.append(Facet(sessions.FACET, path.name))
    of_note = structure if path.is_note else Structure()
    fields, fields_problem = first_fields(document.body, of_note)
    queried = Queried(with_all_numbers(document), fields, list_entries(document, of_note))
    if not listed:
        return Record(facts, facets=facets, links=links, queried=queried)
    stem = path.name if path.is_note else path.name.rpartition(".")[0]
    names = {name_key(name): name for name in (facts.title, stem, *facts.aliases)}
    is_memory = memory_notes.is_memory(facts.type)
    facets += [
        Facet("type", caseless(facts.type)),
        *(Facet("name", key, "file" if key == name_key(stem) else None) for key in names),
        *(Facet("tag", caseless(tag), tag) for tag in facts.tags),
        *(Facet(f":{caseless(key)}", value) for key, item in document.properties.items() for value in _facets(item)),
    ]
    if (privacy := privacy_of(path, document)) != "shared":
        facets.append(Facet(PRIVACY, privacy))
    facets += _field_facets(queried.inline_fields)
    in_queries, names_problem = (names_in_base(document.body), None) if path.kind == "base" else names_in_note(of_note)
    facets += [Facet(IN_QUERY + kind, name) for kind, name in in_queries]
    if tasks := task_records_of(document, structure) if path.is_note else []:
        facets += [Facet(TASK_TAG, caseless(tag)) for tag in describe(document, path.name, Structure()).tags]
    if day := _day(path, facts):
        facets.append(Facet("day", str(day)))
    if is_memory:
        facets.append(Facet(memory_notes.TEXT, memory_notes.text_key(text[len(document.head) :])))
        facets += [
            Facet(memory_notes.ID_END, f.value[-memory_notes.NAME_END :]) for f in facets if f.kind == ":id" and f.value
        ]
        facets += [Facet(memory_notes.COPY, "")] * is_conflict_copy(path)
    elif memory_notes.is_export(document.body):
        facets.append(Facet(memory_notes.EXPORT, ""))
    unsearched = {"aliases", "tags", *(memory_notes.UNSEARCHED if is_memory else ())}
    searched = [value for key, value in document.properties.items() if key != "title" and key.lower() not in unsearched]
    values = [*facts.tags, *map(without_data, scalars_in(searched)), *([document.head] if document.problem else [])]
    passages = passages_of(document, structure)
    problem = document.problem or structure.problem or date_warning(document.properties) or tag_warning(facts.tags)
    problem = problem or (memory_notes.memory_problem(document.properties) if is_memory else None)
    titles = facts.aliases if memory_notes.is_untitled(facts.type, facts.title, path) else names.values()
    stamp = int.from_bytes(hashlib.sha256(path.encode() + digest).digest()[:8]) >> 1 | 1
    languages = (analysed := analyse(stamp, titles, values, passages)).languages
    facets += [Facet(FOREIGN, languages.main)] * languages.is_foreign + [Facet(STEMMED, languages.stemmed)] * bool(
        languages.stemmed
    )
    problem = " ".join(filter(None, (problem, analysed.problem, fields_problem, names_problem))) or None
    return Record(facts, analysed, passages, facets, links, problem, tasks, queried)


def _day(path: NotePath, facts: Facts) -> int | None:
    """The day that a note is about."""
    stated = facts.metadata.get("date") or facts.metadata.get("event_time")
    texts = (stated, path.name, facts.title, facts.metadata.get("created"))
    return next((day for text in texts if isinstance(text, str) and (day := day_named(text[:300]))), None)


def _context(line: str, target: str) -> str:
    start = max(0, line.find(target, 0, 20 * _CONTEXT) - _CONTEXT // 2) if len(line) > _CONTEXT else 0
    return line[start : start + _CONTEXT].strip()


def _field_facets(fields: list[tuple[str, str]]) -> set[Facet]:
    return {
        Facet(FIELD + caseless(name), value)
        for key, text in fields
        for name in {key, canonical_name(key) or key}
        for value in _facets(listed_values(text) or text or None)
    }


def _facets(value: Any) -> set[str | None]:
    return {None} if value is None else {caseless(text) for text in scalars_in(value)} or {""}


def scalars_in(value: Any) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars_in(item)
    elif value is not None:
        yield str(value).lower() if isinstance(value, bool) else str(value)
