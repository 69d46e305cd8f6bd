"""A file's record as the rows of the catalog's tables.

A parser's process makes them, which leaves the owner only to store them. Plain tuples are also the quickest to send.
"""

import json
from typing import Any, NamedTuple

from vault_memory.index.postings import Analysed
from vault_memory.model.collation import natural_key
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.records import Record, created_time

DESCRIBED = "title, tags, type, folder, name, path_order, title_order, path_rank, title_rank"
"""The columns of `files` that depend only on the file's path and text."""
Tables = dict[str, list[tuple[Any, ...]]]


class Rows(NamedTuple):
    described: tuple[str, ...]
    """The values of `DESCRIBED`."""
    tables: Tables
    """The rows of each other table that has any, without the file's number."""
    stated_created: float | None
    analysed: Analysed | None
    problem: str | None


def rows_of(path: NotePath, record: Record) -> Rows:
    facts, sorted_by = record.facts, (path.wire, record.facts.title)
    described = (facts.title, json.dumps(facts.tags), facts.type, path.folder, link_name(path))
    tables: Tables = {
        "properties": [tuple(map(json.dumps, record.queried))] if record.queried and any(record.queried) else [],
        "facets": list(map(tuple, record.facets)),
        "links": [(*link, link_name(link.target)) for link in record.links],
        "passages": [
            (number, one.text, one.line, one.heading, json.dumps([one.headings, one.muted, one.outer]))
            for number, one in enumerate(record.passages)
        ],
        "tasks": list(map(tuple, record.tasks)),
    }
    return Rows(
        (*described, *map(caseless, sorted_by), *map(natural_key, sorted_by)),
        {table: rows for table, rows in tables.items() if rows},
        created_time(facts),
        record.analysed,
        record.problem,
    )
