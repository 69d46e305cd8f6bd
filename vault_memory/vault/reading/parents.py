"""Asking a vault's parents. Each has an owner of its own, which answers as it would answer the caller."""

import json
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from vault_memory.client.connection import Connection, only_reads
from vault_memory.client.owner import reach_owner
from vault_memory.client.seat import Seat
from vault_memory.config.obsidian import ObsidianSettings
from vault_memory.errors import NotFound, VaultError
from vault_memory.model.caller import Caller, Shadowed
from vault_memory.model.paths import NotePath
from vault_memory.vault.history.inheritance import heirloom_paths, is_heirloom
from vault_memory.vault.reading.family import Family
from vault_memory.vault.reading.readable import ReadableVault

Settings = TypeVar("Settings", bound=ObsidianSettings)
SOURCE = "parent"
"""History names this source for the version that a branch took over."""


class Elsewhere(Protocol):
    """Another vault, whose answers join this one's."""

    @property
    def name(self) -> str: ...

    def ask(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]: ...

    def missing(self, error: VaultError) -> str:
        """The warning for a result that lacks its answer."""


def ask_owner(seat: Seat, caller: Caller, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
    request = {"kind": "operation", "name": operation, "arguments": arguments, "for": caller.to_wire()}
    with closing(Connection(lambda: reach_owner(seat), caller.agent)) as connection:
        return dict(json.loads(connection.send(request, repeatable=only_reads(operation))))


@dataclass(frozen=True)
class Parent:
    name: str
    """The parent's root folder."""
    seat: Seat = field(compare=False)
    caller: Caller
    is_origin: bool
    """Whether the vault that asks is a branch of this parent."""

    def ask(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return ask_owner(self.seat, self.caller, operation, arguments)

    def missing(self, error: VaultError) -> str:
        return f"The parent vault {self.name} is missing from these results: {error.message}"


def parents_of(vault: ReadableVault, caller: Caller) -> list[Parent]:
    """Lists the vault's parents, without those that the request has come through already."""
    if not (family := Family.load(vault.checkout.data)).parents:
        return []
    asking = replace(caller, children=(*caller.children, str(vault.root)))
    return [
        Parent(name, Seat(Path(name), vault.places), asking, at == 0 and family.branched is not None)
        for at, name in enumerate(family.parents)
        if name not in asking.children
    ]


def origin_of(vault: ReadableVault, caller: Caller) -> Parent | None:
    """Gives the parent that this vault is a branch of, or None if it is no branch."""
    return next((parent for parent in parents_of(vault, caller) if parent.is_origin), None)


def without_parents(vault: ReadableVault, caller: Caller, verb: str) -> list[str]:
    """The warning of an operation that does not ask the parents, if there are any."""
    if not parents_of(vault, caller):
        return []
    return [f"Only this vault's own notes are {verb}, and not those of its parents."]


def settings_of(vault: ReadableVault, kind: type[Settings]) -> Settings:
    """One of Obsidian's settings files. A branch that has none of its own follows its parent's."""
    own = kind.read(vault.root)
    if own.is_present or own.fault or not (origin := origin_of(vault, Caller(SOURCE, "read"))):
        return own
    return kind.read(Path(origin.name))


def is_folder_of_origin(vault: ReadableVault, folder: str) -> bool:
    origin = origin_of(vault, Caller(SOURCE, "read"))
    return origin is not None and vault.access.sees(folder) and Path(origin.name, folder).is_dir()


def parents_to_search(
    vault: ReadableVault, caller: Caller, *, archived: bool, as_of: float | None = None
) -> list[Parent]:
    """Lists the parents, set to leave out what this vault shadows and, unless `archived`, what it retires."""
    if not (parents := parents_of(vault, caller)):
        return []
    vault.indexer.catch_up()
    taken = heirloom_paths(vault.history)
    with vault.view_lock:
        paths = vault.catalog.database.column("SELECT file FROM files WHERE digest NOT NULL")
        targets = [] if archived else vault.supersession.retired_elsewhere(as_of)
    earlier = caller.shadowed or Shadowed(frozenset(), frozenset())
    shadowed = Shadowed(earlier.paths.union(paths, taken), earlier.targets.union(targets))
    return [replace(parent, caller=replace(parent.caller, shadowed=shadowed)) for parent in parents]


def is_shadowed(vault: ReadableVault, path: NotePath) -> bool:
    """Whether the vault has its own note at this path, or has moved or deleted the one that it took over."""
    return vault.names.exactly(path) or is_heirloom(vault.history, path)


def inherited_version(vault: ReadableVault, path: NotePath, theirs: int) -> int:
    """What a parent's version is called in its branch, where the path may have a past of its own."""
    return theirs + vault.history.numbers.highest(path)


def path_in_parents(vault: ReadableVault, caller: Caller, name: str) -> tuple[NotePath, Parent] | None:
    """The note that a memory's id, a path or a name means there, unless this vault shadows it."""
    for parent in parents_of(vault, caller):
        with suppress(NotFound):
            path = NotePath(parent.ask("memory_resolve", {"target": name}).get("file") or "")
            if path:
                return None if is_shadowed(vault, path) else (path, parent)
    return None


class Inherited(NamedTuple):
    text: str
    version: int
    their_version: int


def inherited(vault: ReadableVault, path: NotePath) -> Inherited | None:
    """The note that a branch shows at this path, if that is its parent's."""
    origin = origin_of(vault, Caller(SOURCE, "read"))
    if origin is None or not path.is_note or is_shadowed(vault, path):
        return None
    try:
        found = origin.ask("memory_source", {"path": f"/{path}"})
    except NotFound:
        return None
    version = found.get("version", 1)
    return Inherited(found["text"], inherited_version(vault, path, version), version)
