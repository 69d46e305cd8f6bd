"""From a name, whole or half typed, to a file."""

from pydantic import Field

from vault_memory.memory.memories.memory_table import is_id
from vault_memory.model.caller import Caller
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.catalog.completion import link_to, notes_named_like
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.supersession import holder_of
from vault_memory.vault.reading.parents import path_in_parents
from vault_memory.vault.vault import Vault


class Linking(Request):
    from_path: str = Field("", max_length=1024, description="The path of the note that holds the link")


class ResolveRequest(Linking):
    target: str = Field(description="A link's target, without its heading or label; or a memory's id")


class ResolveResult(Result):
    file: str | None = None
    """From the vault's root, with its extension."""


def resolve(vault: Vault, caller: Caller, request: ResolveRequest) -> ResolveResult:
    """Find the file that a link means, as Obsidian would."""
    # A child vault may have started this one just to ask.
    vault.indexer.catch_up(patience=5 if caller.children else 0)
    target, source = request.target, request.from_path.removeprefix("/")
    if file := Linker(vault.catalog)(target, source) or (is_id(target) and holder_of(vault.catalog, target.strip())):
        return ResolveResult(file=file)
    return ResolveResult(file=found[0] if target and (found := path_in_parents(vault, caller, target)) else None)


class CompleteRequest(Linking):
    text: str = Field("", max_length=200, description="Part of a name, title, alias or path; none for the newest notes")
    limit: int = Field(10, ge=1, le=50, description="How many notes")


class Completion(Shape):
    path: str
    title: str
    alias: str | None = None
    link: str
    """The Markdown that links to it from `fromPath`."""


class CompleteResult(Result):
    notes: list[Completion]


def complete(vault: Vault, caller: Caller, request: CompleteRequest) -> CompleteResult:
    """Complete a note's name, best fit first. It forgives a typing mistake."""
    vault.indexer.catch_up(patience=0)
    linker, source = Linker(vault.catalog), request.from_path.removeprefix("/")
    return CompleteResult(
        notes=[
            Completion(path=n.path.wire, title=n.title, alias=n.alias, link=link_to(linker, n.path, source))
            for n in notes_named_like(vault.catalog, request.text, request.limit)
        ]
    )
