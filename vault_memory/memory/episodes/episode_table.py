"""The episodes of a vault, as the catalog knows them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast, get_args

from vault_memory.errors import InvalidPath, NotFound
from vault_memory.memory.episodes.episode import Outcome
from vault_memory.memory.episodes.note import TYPE
from vault_memory.memory.episodes.project import project_named
from vault_memory.memory.memories.memory_table import is_id
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.catalog import CatalogEntry
from vault_memory.vault.reading import lookup
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault

_FACETS = ("type", ":id", ":outcome", ":project", ":task_type")
_SAID_OTHERWISE = {"succeeded": "success", "successful": "success", "failed": "failure", "fail": "failure"}


@dataclass(frozen=True)
class EpisodeRow:
    entry: CatalogEntry
    id: str
    """The episode's id, or its wire path if it was written by hand and has none."""
    outcome: Outcome
    project: str
    """The project's name in its caseless form."""
    task_type: str

    @property
    def path(self) -> NotePath:
        return self.entry.path


def is_episode_id(text: str) -> bool:
    return caseless(text).strip().startswith(f"{TYPE}:")


def outcome_named(text: object) -> Outcome:
    word = caseless(str(text)).strip()
    word = _SAID_OTHERWISE.get(word, word)
    return cast(Outcome, word) if word in get_args(Outcome) else "unknown"


def scope_of(project: str | None = None, directory: str | None = None) -> Scope:
    """Returns the search scope of all episodes, or of those of `project`, which is a name or a folder."""
    name = project and project_named(project, directory).name.replace('"', '\\"')
    return Scope(type=TYPE, properties={"project": f'"{name}"'} if name else {})


def episodes_among(vault: Vault, entries: Sequence[CatalogEntry]) -> list[EpisodeRow]:
    """Returns the entries that are episodes, in the order given."""
    facets: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for note, kind, value in vault.catalog.facets_of((entry.id for entry in entries), _FACETS):
        facets[note][kind] = value
    return [_row(entry, facets[entry.id]) for entry in entries if facets[entry.id].get("type") == TYPE]


def _row(entry: CatalogEntry, facets: dict[str, str]) -> EpisodeRow:
    name = facets.get(":id", "")
    return EpisodeRow(
        entry,
        name if is_episode_id(name) else entry.path.wire,
        outcome_named(facets.get(":outcome")),
        facets.get(":project", ""),
        facets.get(":task_type", ""),
    )


def all_episodes(vault: Vault, caller: Caller, project: str | None = None) -> list[EpisodeRow]:
    """Returns the episodes that the caller sees, newest first."""
    scope = scope_of(project, caller.directory)
    vault.indexer.catch_up()
    with vault.view_lock:
        newest = vault.catalog.ordered("-created")
        return episodes_among(vault, vault.catalog.entries(newest[in_scope(vault, scope)[newest]].tolist()))


def episodes_at(vault: Vault, paths: Iterable[str]) -> list[EpisodeRow]:
    return episodes_among(vault, [entry for path in paths if (entry := vault.catalog.entry(path))])


def episode_named(vault: Vault, id_or_path: str) -> EpisodeRow | None:
    vault.indexer.catch_up()
    paths: list[str] = []
    if is_episode_id(id_or_path):
        paths = vault.catalog.having(":id", caseless(id_or_path).strip())
    elif not is_id(id_or_path):
        with suppress(InvalidPath):
            paths = [lookup.find(vault, id_or_path)]
    return next(iter(episodes_at(vault, paths)), None)


def find_episode(vault: Vault, id_or_path: str) -> EpisodeRow:
    if found := episode_named(vault, id_or_path):
        return found
    raise NotFound(f"There is no episode {id_or_path[:200]}. List the episodes, and give an id or a path.")
