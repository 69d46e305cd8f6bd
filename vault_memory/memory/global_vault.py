"""The user's default vault, which holds the memories that apply in every other. It has an owner of its own."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.settings import load_settings
from vault_memory.config.vaults import copy_template, default_vault
from vault_memory.errors import Forbidden, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.reading.parents import Elsewhere, ask_owner, parents_to_search
from vault_memory.vault.vault import Vault

GLOBAL = "global"
_WEIGHT = 0.8


def is_global(vault: Vault) -> bool:
    return default_vault().resolve() == vault.root


def is_worth_asking(vault: Vault, caller: Caller) -> bool:
    """Whether to recall from the global vault. That starts its owner, so it must have a folder of memories."""
    root = default_vault()
    if caller.token or caller.children or not root.is_dir() or is_global(vault):
        return False
    folder = load_settings(root, Places.of_user()).shared.folders.memory
    return (root / folder).is_dir() or (root / PRIVATE / folder).is_dir()


@dataclass(frozen=True)
class GlobalVault:
    caller: Caller
    name = GLOBAL

    def ask(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Runs an operation in the global vault, which is made on first use. The result is in its wire form."""
        if self.caller.token:
            raise Forbidden("Global memories are the user's own, and no token reaches them. Use another scope.")
        if not (root := default_vault()).exists():
            copy_template(root)
        caller = replace(self.caller, result_bytes=None)
        return ask_owner(Seat(root.resolve(), Places.of_user()), caller, operation, arguments)

    def missing(self, error: VaultError) -> str:
        return f"Global memories are missing from these results: {error.message}"


class Source(NamedTuple):
    """Another vault to recall from."""

    vault: Elsewhere
    filters: dict[str, str]
    weight: float


def sources_of(vault: Vault, caller: Caller, *, as_of: float | None = None, scope: str | None = None) -> list[Source]:
    """Returns the other vaults that a recall asks: the parents, then the global vault."""
    sources = [Source(one, {}, 1) for one in parents_to_search(vault, caller, archived=False, as_of=as_of)]
    if scope in (None, GLOBAL) and is_worth_asking(vault, caller):
        sources.append(Source(GlobalVault(caller), {"scope": GLOBAL}, _WEIGHT))
    return sources
