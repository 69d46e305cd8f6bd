"""Making a branch, and naming parents."""

import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from vault_memory.client.seat import Seat
from vault_memory.config.places import VAULT_FOLDER
from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.vault.disk.checkout import claim_checkout
from vault_memory.vault.disk.files import reported_for
from vault_memory.vault.reading.family import Family
from vault_memory.vault.vault import Vault


def _require_apart(vault: Vault, other: Path) -> None:
    if other.is_relative_to(vault.root) or vault.root.is_relative_to(other):
        raise InvalidArgument(f"{other} and {vault.root} overlap, so one would index the other. Use a separate folder.")


def create_branch(vault: Vault, root: Path) -> None:
    _require_apart(vault, root)
    with reported_for(str(root)):
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise Conflict(f"{root} is not an empty folder, and a branch starts empty. Give a new one.")
        # What is on the disk now must be in history, which a merge asks for the notes as they were.
        vault.indexer.catch_up_with_disk()
        try:
            with Seat(root, vault.places).lock().acquire(timeout=1):
                (root / VAULT_FOLDER).mkdir(parents=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(vault.root / VAULT_FOLDER / "config.toml", root / VAULT_FOLDER / "config.toml")
                Family([str(vault.root)], now := time.time()).store(claim_checkout(root, vault.places).data)
        except Timeout:
            raise Conflict(f"{root} is open as a vault. Stop it first.") from None
    with Family.changing(vault.checkout.data) as family:
        family.branches[str(root)] = now


def add_parent(vault: Vault, root: Path, *, as_origin: bool) -> bool:
    """Adds a parent, and returns whether that changed anything.

    `as_origin` makes this vault a branch of that parent, in place of any other.
    """
    if not root.is_dir():
        raise NotFound(f"There is no folder at {root}. Check the path.")
    _require_apart(vault, root)
    with Family.changing(vault.checkout.data) as family:
        before = replace(family)
        if as_origin:
            others = family.parents[family.branched is not None :]
            # Nothing is known to be shared from before, so a merge drops nothing on that account.
            family.parents, family.branched = [str(root), *others], family.branched or 0
        family.parents = list(dict.fromkeys([*family.parents, str(root)]))
    return family != before


def remove_parent(vault: Vault, root: Path) -> None:
    with Family.changing(vault.checkout.data) as family:
        if str(root) not in family.parents:
            raise NotFound(f"{root} is no parent of this vault. See `vault-memory branch list`.")
        family.branched = None if family.parents[0] == str(root) else family.branched
        family.parents.remove(str(root))
